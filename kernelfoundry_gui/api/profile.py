"""Our own API for notebooks and scripts: the commands' results, as Python values."""

import os
from typing import TYPE_CHECKING, Any, Literal

from kernelfoundry_gui.api.messages import for_python, python_errors, warn
from kernelfoundry_gui.api.standalone import standalone
from kernelfoundry_gui.export.page.charts import Column, columns
from kernelfoundry_gui.export.page.shown import Focus, Shown, caption, kernel_id, show
from kernelfoundry_gui.export.summary import compare_json, summary_json
from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.figures.roofline import RooflineOptions
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.units import listed
from kernelfoundry_gui.workspace.choose import Chosen, Request, choosing
from kernelfoundry_gui.workspace.matching import is_benchmark
from kernelfoundry_gui.workspace.selection import Pair, Side, run_label

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Source = str | os.PathLike[str]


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
) -> "Profile":
    """Read files, folders or databases. Each keyword is the command line's flag of that name."""
    if not sources:
        raise InputError("load()", "no source was given", "Name a file, a folder or a database.")
    counts = iterations if isinstance(iterations, tuple) else (iterations,)
    request = Request(
        [os.fspath(source) for source in sources],
        row_id=None if id is None else int(id),
        reference=None if reference is None else os.fspath(reference),
        reference_id=None if reference_id is None else int(reference_id),
        device=None if device is None else os.fspath(device),
        benchmark=benchmark,
        arch=arch,
        unit=unit,
        iterations=None if iterations is None else ",".join(map(str, counts)),
        totals=totals,
    )
    with python_errors(), choosing(request) as chosen:
        profile = Profile(chosen)
    warn(profile.warnings)
    return profile


class Profile:
    """What `load` read: runs beside their references. It holds no file or connection open."""

    def __init__(self, chosen: Chosen) -> None:
        self._label, self._pairs, self._source_warnings = chosen.label, chosen.pairs, chosen.warnings

    def __repr__(self) -> str:
        return f"<Profile of {self._label}: {_runs(self._pairs)}>"

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting the figures."""
        return list(self.analyse()["warnings"])

    def analyse(self) -> dict[str, Any]:
        """Every run and kernel, as `kernelfoundry-gui summary --format json` gives them."""
        return _reworded(summary_json(self._pairs, self._source_warnings))

    def compare(self) -> dict[str, Any]:
        """The speed-up of each benchmark, as `kernelfoundry-gui compare --format json` gives them."""
        if not any(pair.reference_runs for pair in self._pairs):
            cause = "there is no reference profile to compare with"
            raise InputError(self._label, cause, "Load it with `reference` or `reference_id`.")
        document = _reworded(compare_json(self._pairs, self._source_warnings))
        warn([*document["warnings"], *(doubt for pair in self._pairs for doubt in pair.doubts)])
        return document

    def to_dataframe(self) -> "pd.DataFrame":
        """One row per kernel and run, with the columns of `kernelfoundry-gui summary --format csv`."""
        import pandas as pd

        return pd.DataFrame(summary_rows(self.analyse()))

    def roofline(
        self,
        *,
        benchmark: str | None = None,
        kernel: str | None = None,
        reference_kernel: str | None = None,
        flops: bool = False,
    ) -> "Figure":
        """A kernel and the reference's on one roofline, in slots or in FLOPs."""
        from plotly.graph_objects import Figure

        pair = self._pair(benchmark)
        shown = _shown(pair, kernel, reference_kernel)
        column = _column(pair, shown, RooflineOptions("ops" if flops else "slots"))
        return Figure(standalone(column.roofline, _title(pair, shown), column.plot.notes))

    def bars(
        self, *, benchmark: str | None = None, kernel: str | None = None, reference_kernel: str | None = None
    ) -> "Figure":
        """The pipes of a kernel and of the reference's, in percent of peak."""
        from plotly.graph_objects import Figure

        pair = self._pair(benchmark)
        shown = _shown(pair, kernel, reference_kernel)
        return Figure(standalone(_column(pair, shown, RooflineOptions()).bars, _title(pair, shown)))

    def diagram(
        self,
        *,
        benchmark: str | None = None,
        kernel: str | None = None,
        side: Literal["custom", "reference"] = "custom",
    ) -> str:
        """The memory diagram of one side's kernel, as SVG."""
        pair = self._pair(benchmark)
        sides = {one.role: one for one in pair.profiled_sides}
        if side not in sides:
            raise InputError(self._label, f"has no side {side!r}", f"It has: {', '.join(sides)}.")
        return _column(pair, [_show(sides[side], kernel)], RooflineOptions()).diagram

    def _pair(self, benchmark: str | None) -> Pair:
        pairs = [
            p for p in self._pairs if p.own and (benchmark is None or is_benchmark(p.own.run, benchmark))
        ]
        if len(pairs) != 1:
            cause = f"{len(pairs)} runs match, and a figure shows one"
            how = "Choose with `benchmark`, or load with `id`, `arch` or `unit`"
            raise InputError(self._label, cause, f"{how}: {_runs(pairs or self._pairs)}.")
        if not pairs[0].profiled_sides:
            raise InputError(pairs[0].item.entry.label, pairs[0].why_empty or "has no profile")
        return pairs[0]


def _reworded(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"warnings": [for_python(warning) for warning in document["warnings"]]}


def _runs(pairs: list[Pair]) -> str:
    return listed([f"{pair.own.label} ({run_label(pair.own.run)})" for pair in pairs if pair.own])


def _shown(pair: Pair, kernel: str | None, reference_kernel: str | None) -> list[Shown]:
    if reference_kernel is not None and pair.reference not in pair.profiled_sides:
        raise InputError("`reference_kernel`", "there is no reference profile")
    return [
        _show(side, kernel if side.role == "custom" else reference_kernel) for side in pair.profiled_sides
    ]


def _show(side: Side, name: str | None) -> Shown:
    if name is None:
        return show(side, Focus())
    kernels = [*side.analysis.kernels, *side.analysis.transfers]
    named = [k for k in kernels if k.kernel.full_name == name]
    named = named or [k for k in kernels if k.display_name() == name]
    named = named or [k for k in kernels if name in (k.name, k.kernel.short_name)]
    # Where one name and shape has several kernels, the name alone stands for the largest.
    if len({k.kernel for k in named}) != 1:
        names = listed([repr(k.kernel.full_name) for k in named or kernels])
        raise InputError(side.label, f"{len(named)} kernels are named {name!r}", f"Give one of {names}.")
    return show(side, Focus(kernel_id(named[0])))


def _column(pair: Pair, shown: list[Shown], options: RooflineOptions) -> Column:
    return columns(pair, shown, Templates(), options, overlay=True)[0]


def _title(pair: Pair, shown: list[Shown]) -> str:
    return f"{caption(pair, *pair.sides)}: {' against '.join(one.metrics.name for one in shown)}"
