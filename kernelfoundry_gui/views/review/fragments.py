"""Review's views as HTML."""

from collections.abc import Sequence

from markupsafe import Markup

from kernelfoundry_gui.analysis.review.results import Benchmark, Contender
from kernelfoundry_gui.model.catalog import Catalog, Entry
from kernelfoundry_gui.support.errors import AccessError, InputError
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.review.failures import EVERY_FAILURE, MOST_FAILURES, FailureRow
from kernelfoundry_gui.views.review.matrix import Matrix, compiled_words, parameter_matrix
from kernelfoundry_gui.views.review.steps import best_lineage, lineage_steps
from kernelfoundry_gui.views.review.task import OUTCOMES, Remark, TaskView, speedup_tone, split_remarks
from kernelfoundry_gui.workspace.review.reviewer import Reviewer
from kernelfoundry_gui.workspace.review.tasks import Task

_MOST_PARAMETER_ROWS = 200


def tasks_table(
    views: Sequence[TaskView], waiting: Sequence[Task], opened: TaskView | None, is_suite: bool = False
) -> Markup:
    """Return a row for each task. `waiting` are not ranked yet, and `opened` is the one shown in full."""
    bests = [view.best for view in views if view.best]
    columns = {
        "task": opened is None or len(views) > 1,
        "model": is_suite,
        "best": not (is_suite and all(view.review.task.is_lone for view in views)),
        "worst": any(view.worst_case for view in views),
        "compile": any(best.entry.over_compile for best in bests),
        "floor": any(view.above_floor for view in views),
        "curve": any(view.curve for view in views),
    }
    shared, remarks = split_remarks(views)
    return render(
        "review_tasks",
        views=views,
        waiting=waiting,
        opened=opened,
        has=columns,
        shared=shared,
        remarks={view: [one for one in remarks[view] if not _is_in_row(one, view)] for view in views},
        marks_modelled=not all(view.modelled for view in views),
        outcomes=[outcome for outcome in OUTCOMES if any(view.by_outcome[outcome] for view in views)],
        tone=speedup_tone,
    )


def _is_in_row(remark: Remark, view: TaskView) -> bool:
    return remark.kind == "loss" and view.worst_case is not None and remark.link == view.worst_case.link


def matrix_table(
    view: TaskView, matrix: Matrix, rows: Sequence[Contender], column: Benchmark, picked: str | None
) -> Markup:
    """Return these rows of the matrix. `picked` is the item whose cell in `column` waits for a reference."""
    custom = next(
        (one for one in matrix.rows if column in one.results and one.results[column].item == picked), None
    )
    compiled = {one: compiled_words(one.results[column].facts) for one in rows if column in one.results}
    return render(
        "review_matrix",
        view=view,
        matrix=matrix,
        rows=rows,
        column=column,
        custom=custom,
        winners={winner.benchmark: winner.one for winner in view.winners},
        marks=matrix.marks(rows),
        compiled=compiled if any(compiled.values()) else {},
    )


def parameters_table(catalog: Catalog, entry: Entry) -> Markup:
    """Return a templated kernel's results by parameter, or nothing for any other kernel."""
    try:
        results = catalog.parameter_results(entry.key)
    except AccessError:
        raise
    except InputError as error:
        return notices([str(error)])
    if not results:
        return Markup()
    matrix = parameter_matrix(results)
    ranked = set(matrix.rows)
    rows = [*matrix.rows, *(one for one in matrix.ranking.contenders if one not in ranked)]
    return render("review_parameters", entry=entry, matrix=matrix, rows=rows, most=_MOST_PARAMETER_ROWS)


def steps_list(reviewer: Reviewer, view: TaskView) -> Markup:
    steps = lineage_steps(reviewer, view)
    if len(steps) < 2 and not any(step.explanation for step in steps):
        return Markup()
    return render("review_steps", view=view, steps=steps, generations=len(best_lineage(view)))


def failures_table(rows: Sequence[FailureRow], in_full: bool = False) -> Markup:
    most = len(rows) if in_full else MOST_FAILURES
    if not (rows or in_full):
        return Markup()
    return render("review_failures", rows=rows[:most], rest=rows[most:], in_full=in_full, every=EVERY_FAILURE)
