"""Our own API for notebooks and scripts: the commands' results, as Python values. It needs no NiceGUI."""

import html
import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Literal, get_args

from kernelfoundry_gui.analysis.timing.speedup import ReadingName
from kernelfoundry_gui.export.documents import compare_json, summary_json
from kernelfoundry_gui.export.review import review_rows, review_warnings
from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.figures.roofline.plot import RooflineOptions
from kernelfoundry_gui.figures.standalone import standalone
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import options_as_keywords
from kernelfoundry_gui.support.units import listed
from kernelfoundry_gui.support.warnings import ProfileWarning, warn
from kernelfoundry_gui.views.answer import Answer, leading_answer
from kernelfoundry_gui.views.charts import ChartColumn, columns
from kernelfoundry_gui.views.comparison import comparison_title, doubt_lines
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.job import detailed_sets, job_views
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.operators import operators_roofline
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.review.whole import reviewed
from kernelfoundry_gui.views.summary import Summary, summarise
from kernelfoundry_gui.workspace.choose import SelectedRuns, select_runs
from kernelfoundry_gui.workspace.matching import is_benchmark
from kernelfoundry_gui.workspace.no_profile import no_profile
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import Selection, run_label
from kernelfoundry_gui.workspace.workspace import Workspace, scope_times

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

__all__ = ["InputError", "Profile", "ProfileWarning", "load", "review"]

Source = str | os.PathLike[str]
_MOST_ANSWERS = 10


def load(
    *sources: Source,
    id: int | None = None,
    reference: Source | None = None,
    reference_id: int | None = None,
    device: Source | None = None,
    benchmark: str | None = None,
    arch: str | None = None,
    unit: str | None = None,
    iterations: int | tuple[int, int] | None = None,
    totals: bool = False,
    scope: str | None = None,
    reading: ReadingName | None = None,
) -> "Profile":
    """Read files, folders or databases. Each keyword is the command line's flag of that name."""
    if not sources:
        raise InputError("load()", "no source was given", "Name a file, a folder or a database.")
    if reading not in (None, *get_args(ReadingName)):
        raise InputError("`reading`", f"{reading!r} is no reading", "Give 'gpu', 'elapsed' or 'same-work'.")
    counts = iterations if isinstance(iterations, tuple) else (iterations,)
    selection = Selection(
        benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals, reading=reading
    )
    other, gpu = (None if path is None else os.fspath(path) for path in (reference, device))
    row_id, other_id = (None if number is None else int(number) for number in (id, reference_id))
    with options_as_keywords():
        selection = selection.counting(None if iterations is None else ",".join(map(str, counts)))
        with closing(Workspace([os.fspath(source) for source in sources], other, gpu, other_id)) as workspace:
            profile = Profile(select_runs(workspace, selection, row_id))
    warn(profile.warnings)
    return profile


def review(*sources: Source, device: Source | None = None) -> "pd.DataFrame":
    """Return each task's best attempt, or each model of a suite, as the CSV of the `review` command."""
    import pandas as pd

    if not sources:
        raise InputError("review()", "no source was given", "Name a folder or a database.")
    paths, gpu = [os.fspath(source) for source in sources], None if device is None else os.fspath(device)
    with options_as_keywords(), closing(Workspace(paths, device=gpu)) as workspace:
        views = reviewed(workspace)
        warn(review_warnings(views, workspace.sources.warnings()))
    return pd.DataFrame(map(dict, review_rows(views)))


class Profile:
    """What `load` read: runs beside their references. It holds no file or connection open."""

    def __init__(self, runs: SelectedRuns) -> None:
        self._runs, self._label, self._pairs = runs, runs.label, runs.pairs

    def __repr__(self) -> str:
        return f"<Profile of {self._label}: {listed(_runs(self._pairs))}>"

    def _repr_html_(self) -> str:
        """Return the window's three lines for each kernel, which Jupyter shows."""
        kernels = detailed_sets(self._pairs)
        with options_as_keywords():
            answers = [
                (comparison_title(pairs), self._answer(pairs), doubt_lines(pairs))
                for pairs in kernels[:_MOST_ANSWERS]
            ]
            jobs = [" ".join([job.sentence, *job.stragglers]) for job in job_views(self._pairs)]
            return str(render("notebook", jobs=jobs, answers=answers, more=len(kernels) - len(answers)))

    @property
    def warnings(self) -> list[str]:
        """The sentences to read before trusting the figures, such as that the data is modelled."""
        return self._summary().warnings

    def analyse(self) -> dict[str, Any]:
        """Return every run and kernel, as `kernelfoundry-gui summary --format json` gives them."""
        return summary_json(self._summary())

    def compare(self) -> dict[str, Any]:
        """Return each benchmark's speed-up, as `kernelfoundry-gui compare --format json` gives it."""
        self._runs.require_reference("Load it with `reference` or `reference_id`.")
        document = compare_json(self._pairs, self._runs.warnings)
        warn([*document["warnings"], *(text for pair in self._pairs for text in doubts_words(pair.doubts))])
        return document

    def to_dataframe(self, table: str = "kernels") -> "pd.DataFrame":
        """Return a table of all the runs: kernels, operators, changes, events, counters or lines."""
        from kernelfoundry_gui.export.frames import frame_of

        with options_as_keywords():
            return frame_of(self._runs, table)

    def roofline(
        self,
        *,
        benchmark: str | None = None,
        kernel: str | None = None,
        reference_kernel: str | None = None,
        flops: bool = False,
    ) -> "Figure":
        """Return one roofline with a kernel of each side, in slots or, with `flops`, in FLOPs.

        A trace without counters has its operators' roofline in that place.
        """
        from plotly.graph_objects import Figure

        pair, options = self._pair(benchmark), RooflineOptions("ops" if flops else "slots")
        column = _both_sides(pair, kernel, reference_kernel, options)
        if not column.plot.points:
            names = zip(pair.profiled_sides, (kernel, reference_kernel), strict=False)
            operators, notes = operators_roofline(pair, [_show(side, name) for side, name in names if name])
            if operators:
                title = html.unescape(operators["layout"]["meta"]["caption"])
                return Figure(standalone(operators, title, notes))
        return Figure(standalone(column.roofline, column.caption, column.plot.notes))

    def bars(
        self, *, benchmark: str | None = None, kernel: str | None = None, reference_kernel: str | None = None
    ) -> "Figure":
        """Return a bar chart of the pipes of a kernel of each side, in percent of peak."""
        from plotly.graph_objects import Figure

        column = _both_sides(self._pair(benchmark), kernel, reference_kernel, RooflineOptions())
        return Figure(standalone(column.bars, column.caption))

    def diagram(
        self,
        *,
        benchmark: str | None = None,
        kernel: str | None = None,
        side: Literal["custom", "reference"] = "custom",
    ) -> str:
        """Return the memory diagram of one side's kernel, as SVG."""
        pair = self._pair(benchmark)
        sides = {one.role: one for one in pair.profiled_sides}
        if side not in sides:
            raise InputError(self._label, f"has no side {side!r}", "Give one of these.", choices=sides)
        return columns(pair, [_show(sides[side], kernel)], Templates(), RooflineOptions())[0].diagram

    def _answer(self, pairs: Sequence[Pair]) -> Answer:
        return leading_answer(pairs, {pair: scope_times(pair, self._runs.selection) for pair in pairs})

    def _summary(self) -> Summary:
        with options_as_keywords():
            return summarise(self._pairs, self._runs.warnings)

    def _pair(self, benchmark: str | None) -> Pair:
        pairs = [
            p
            for p in self._pairs
            if p.custom and (benchmark is None or is_benchmark(p.custom.run, benchmark))
        ]
        if len(pairs) != 1:
            cause = f"{len(pairs)} runs match, and a figure shows one"
            how = "Choose with `benchmark`, or load with `id`, `arch` or `unit`."
            raise InputError(self._label, cause, how, choices=_runs(pairs or self._pairs))
        if not pairs[0].profiled_sides:
            raise no_profile(pairs[0])
        return pairs[0]


def _runs(pairs: list[Pair]) -> list[str]:
    return [f"{pair.custom.label} ({run_label(pair.custom.run)})" for pair in pairs if pair.custom]


def _both_sides(
    pair: Pair, kernel: str | None, reference_kernel: str | None, options: RooflineOptions
) -> ChartColumn:
    if reference_kernel is not None and pair.right not in pair.profiled_sides:
        raise InputError("`reference_kernel`", "there is no reference profile")
    names = {"custom": kernel, "reference": reference_kernel}
    shown = [_show(side, names[side.role]) for side in pair.profiled_sides]
    return columns(pair, shown, Templates(), options, overlay=True)[0]


def _show(side: Side, name: str | None) -> KernelView:
    if name is None:
        return KernelView(side, side.analysis.main_kernel)
    kernels = [*side.analysis.kernels, *side.analysis.transfers]
    named = [k for k in kernels if k.kernel.full_name == name]
    named = named or [k for k in kernels if k.display_name() == name]
    named = named or [k for k in kernels if name in (k.name, k.kernel.short_name)]
    # Where one name and shape has several kernels, the name alone stands for the largest.
    if len({k.kernel for k in named}) != 1:
        cause, names = (
            f"{len(named)} kernels are named {name!r}",
            (k.kernel.full_name for k in named or kernels),
        )
        raise InputError(side.label, cause, "Give one of these.", choices=names)
    return KernelView(side, named[0])
