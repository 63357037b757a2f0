"""The tools. Each takes its command's flags by their names, and its docstring is what an agent reads."""

from typing import Annotated, Literal

from pydantic import Field

from kernelfoundry_gui.analysis.timing.speedup import ReadingName
from kernelfoundry_gui.export import short
from kernelfoundry_gui.export.documents import Json, compare_json, summary_json
from kernelfoundry_gui.export.estimate import estimate_json, projection_json
from kernelfoundry_gui.export.lines import lines_json
from kernelfoundry_gui.export.review import review_json
from kernelfoundry_gui.mcp.deeper import Deeper, into_runs, into_tasks
from kernelfoundry_gui.mcp.workspaces import Workspaces, checked_path
from kernelfoundry_gui.views.answer import leading_answer
from kernelfoundry_gui.views.checks import checked_runs
from kernelfoundry_gui.views.comparison import losing_scopes
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.estimate import estimated, is_trace, projected
from kernelfoundry_gui.views.job import detailed_sets
from kernelfoundry_gui.views.lines.selected import code_of_sources
from kernelfoundry_gui.views.narrowing import Narrowing, narrowed
from kernelfoundry_gui.views.review.whole import reviewed, winners_code
from kernelfoundry_gui.views.summary import RunView, summarise
from kernelfoundry_gui.workspace.choose import SelectedRuns, select_runs, with_scopes
from kernelfoundry_gui.workspace.device_choice import load_devices
from kernelfoundry_gui.workspace.pair import Pair
from kernelfoundry_gui.workspace.review.tasks import DEFAULT_NESTING, Nesting
from kernelfoundry_gui.workspace.selection import Selection

_ROWS = 3
_LEAST_IN_OTHER_LISTS = 5

Source = Annotated[str | list[str], Field(description="A file, folder, zip or SQLite database, or several.")]
Format = Annotated[Literal["short", "json"], Field(description="json is the whole document, often 100 kB.")]
Top = Annotated[int | None, Field(ge=1, description="How many rows of each list.")]
Kernel = Annotated[str | None, Field(description="Only kernels or operators whose names hold this.")]
Device = Annotated[
    str | None, Field(description="An id such as arc-b580, or a TOML file, if the profile names no GPU.")
]


class Tools:
    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces

    def summary(
        self,
        source: Source,
        id: int | None = None,
        kernel: Kernel = None,
        top: Top = None,
        device: Device = None,
        benchmark: str | None = None,
        arch: str | None = None,
        unit: str | None = None,
        scope: str | None = None,
        iterations: int | str | None = None,
        totals: bool = False,
        format: Format = "short",
    ) -> Json:
        """Start here: a GPU profile's time, what limits it, where, and what to change."""
        selection = Selection(benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals)
        selection = selection.counting(None if iterations is None else str(iterations))
        workspace = self._workspaces.get(source, device=device)
        runs = with_scopes(workspace, selection, select_runs(workspace, selection, id, needs_profile=True))
        narrowing = narrowed(runs.pairs, top or (_ROWS if format == "short" else None), kernel)
        summary = summarise(runs.pairs, [*runs.warnings, *_unread_graphs(runs)], narrowing)
        document = summary_json(summary)
        if format == "json":
            return _whole(document)
        lead, head = _lead(runs, narrowing)
        document["runs"] = [
            short.run_json(run, lead is not None and view.side is lead.left, kernel is not None)
            | {"doubts": _doubts_of(view, lead)}
            for view, run in zip(summary.runs, document["runs"], strict=True)
        ]
        document["runs"].sort(key=lambda run: ("kernels" not in run, not run["doubts"], run["side"]))
        return _short(head | document, top, into_runs("summary", workspace, runs.pairs, lead, kernel))

    def compare(
        self,
        source: Source,
        reference: str | None = None,
        id: int | None = None,
        reference_id: int | None = None,
        kernel: Kernel = None,
        top: Top = None,
        device: Device = None,
        min_speedup: Annotated[float | None, Field(gt=0, allow_inf_nan=False)] = None,
        max_slowdown: Annotated[
            float | None, Field(ge=0, allow_inf_nan=False, description="Percent.")
        ] = None,
        strict: bool = False,
        reading: ReadingName | None = None,
        benchmark: str | None = None,
        arch: str | None = None,
        unit: str | None = None,
        scope: str | None = None,
        iterations: int | str | None = None,
        totals: bool = False,
        format: Format = "short",
    ) -> Json:
        """Whether it is faster than its stored or given reference, why, and whether the checks pass."""
        selection = Selection(
            benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals, reading=reading
        ).counting(None if iterations is None else str(iterations))
        workspace = self._workspaces.get(source, reference, device, reference_id)
        runs, checks = checked_runs(workspace, selection, id, min_speedup, max_slowdown, strict)
        narrowing = narrowed(runs.pairs, top or (_ROWS if format == "short" else None), kernel)
        warnings = [*runs.warnings, *losing_scopes(runs.scopes), *_unread_graphs(runs)]
        document = compare_json(runs.pairs, warnings, checks, narrowing)
        if format == "json":
            return document
        lead, head = _lead(runs, narrowing)
        # What is left out must not be what speaks against the kernel.
        rows = sorted(document["comparisons"], key=lambda one: (not one["doubts"], one["speedup"] or 0))
        document["comparisons"] = [
            short.comparison_json(one, lead is not None and _is_of(one, lead)) for one in rows
        ]
        document["comparisons"].sort(key=lambda one: "changes" not in one)
        return _short(
            {"checks": None} | head | document, top, into_runs("compare", workspace, runs.pairs, lead, kernel)
        )

    def lines(
        self,
        source: Source,
        kernel: Kernel = None,
        dump: str | None = None,
        id: int | None = None,
        reference: str | None = None,
        device: Device = None,
        top: Top = None,
        format: Format = "short",
    ) -> Json:
        """The source lines that spill, stall or hold most instructions. It needs compiler dumps or stall samples."""
        workspace = self._workspaces.get(source, reference, device)
        document = lines_json(*code_of_sources(workspace, id, kernel, dump))
        if format == "json":
            return document
        return _short(document | {"kernels": [*map(short.code_json, document["kernels"])]}, top)

    def review(
        self,
        source: Source,
        device: Device = None,
        nesting: Nesting = DEFAULT_NESTING,
        top: Top = None,
        format: Format = "short",
    ) -> Json:
        """Each task's best believable attempt in a search, sweep or suite. The whole document has its code."""
        workspace = self._workspaces.get(source, device=device)
        views = reviewed(workspace, nesting)
        document = review_json(views, workspace.sources.warnings(), winners_code(workspace, views))
        if format == "json":
            return document
        deeper = into_tasks(document["tasks"])
        return _short(document | {"tasks": short.tasks_json(document["tasks"])}, top, deeper)

    def estimate(
        self,
        source: Annotated[
            str, Field(description="A .pt2 archive, TVMScript, or a PyTorch trace with shapes.")
        ],
        device: Annotated[str | list[str] | None, Field(description="A trace takes several.")] = None,
        unit: str | None = None,
        scope: str | None = None,
        strict: bool = False,
        top: Top = None,
        format: Format = "short",
    ) -> Json:
        """How fast a graph or a traced model could run on a GPU, such as arc-b580."""
        path, selection = checked_path(source), Selection(unit=unit, scope=scope)
        choices = [device] if isinstance(device, str) else device or []
        devices = [found for choice in choices if (found := load_devices(choice)[1])]
        if is_trace(path):
            document = projection_json(
                *projected(self._workspaces.get(source), path, devices, selection, strict)
            )
        else:
            document = estimate_json(*estimated(path, devices, selection, strict))
        return document if format == "json" else _short(document, top)


def _unread_graphs(runs: SelectedRuns) -> list[str]:
    """Return why graphs beside the profiles were not read, since the command line may read them."""
    return list(dict.fromkeys(problem for pair in runs.pairs for problem in pair.computation.problems))


def _lead(runs: SelectedRuns, narrowing: Narrowing) -> tuple[Pair | None, Json]:
    """Return the pair that is shown in detail and its answer, unless the runs are of several kernels."""
    sets = detailed_sets(runs.pairs)
    if len(sets) != 1:
        return None, {}
    answer = leading_answer(sets[0], runs.scopes)
    return answer.pair, short.answer_json(answer, narrowing)


def _doubts_of(run: RunView, lead: Pair | None) -> list[str]:
    """Return a pair's doubts on its first side, unless they already head the answer."""
    return doubts_words(run.pair.doubts) if run.side is run.pair.left and run.pair is not lead else []


def _is_of(comparison: Json, pair: Pair) -> bool:
    run = pair.sides[0].run
    return (comparison["benchmark"], comparison["arch"], comparison["unit"]) == (
        pair.benchmark,
        run.arch,
        run.unit,
    )


def _whole(document: Json) -> Json:
    answer: Json = short.without_names_in_advice(document)
    return answer


def _short(document: Json, top: int | None, deeper: Deeper | None = None) -> Json:
    (calls, choices), most = deeper or Deeper(), max(top or 0, _LEAST_IN_OTHER_LISTS)
    further = {
        "deeper": [*calls, *choices[:most], {"format": "json"}],
        "left_out": {"deeper": len(choices[most:])},
    }
    answer: Json = short.shortened(_whole(document) | further, most)
    return answer
