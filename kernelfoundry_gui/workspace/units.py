"""Finding a process's counterpart in another profile, where its id is another and some may be missing."""

from collections.abc import Sequence

from kernelfoundry_gui.model.profile import Run


def counterpart(run: Run, runs: Sequence[Run], others: Sequence[Run]) -> Run:
    """Return the one of `others` that stands for `run`. `runs` are those beside it, and `others` is not empty."""
    ours, theirs = _peers(run, runs), list(others)
    for field in ("arch", "unit", "is_part", "profiler", "rank"):
        alike = [other for other in theirs if getattr(other, field) == getattr(run, field)]
        theirs = alike or theirs
    ours = [one for one in ours if one.rank == run.rank]
    # A program starts its processes in the same order each time, whichever of them is the busiest.
    if len(ours) == len(theirs) and all(one.process_id for one in (*ours, *theirs)):
        return _by_start(theirs)[[one.unit for one in _by_start(ours)].index(run.unit)]
    return max(theirs, key=lambda other: _shared_kernels(run, other))


def unit_doubt(run: Run, reference: Run, runs: Sequence[Run], references: Sequence[Run]) -> str | None:
    """Return the doubt that arises where the two units may not have done the same part of the work."""
    ours, theirs = _peers(run, runs), _peers(reference, references)
    compared = f"{_name(run)} is set against {_name(reference)}"
    if len(ours) != len(theirs):
        return (
            f"The sides ran in different numbers of processes or devices, {len(ours):,} and {len(theirs):,}, "
            f"and {compared}. If one crashed, or the work is shared out differently, "
            "that is not the program's speed-up. Check the others, and that both programs ended normally."
        )
    fits_another = any(_shared_kernels(run, other) for other in theirs)
    if run.unit != reference.unit and fits_another and not _shared_kernels(run, reference):
        return (
            f"By the order in which they started, {compared}, but its kernels are those of another process."
        )
    return None


def _peers(run: Run, runs: Sequence[Run]) -> list[Run]:
    """Return the units that shared the run's work. Another profiler's are the same work again."""
    place = run.benchmark, run.arch, run.is_part, run.profiler
    return [one for one in runs if (one.benchmark, one.arch, one.is_part, one.profiler) == place]


def _by_start(runs: Sequence[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run.process_id, run.unit or ""))


def _name(run: Run) -> str:
    return f"“{run.unit}”" if run.unit else "the only one" if run.rank is None else f"rank {run.rank}"


def _shared_kernels(run: Run, other: Run) -> int:
    return len(_kernel_names(run) & _kernel_names(other))


def _kernel_names(run: Run) -> set[str]:
    table = run.groups[0] if run.groups else run.timing
    return set() if table is None else {name.partition("[SIMD")[0] for name in table.names}
