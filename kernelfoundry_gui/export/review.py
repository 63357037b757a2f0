"""Reviews laid out as JSON, as CSV rows, and as the cells of a table."""

from collections.abc import Iterator, Mapping, Sequence

from kernelfoundry_gui.export.documents import Json
from kernelfoundry_gui.export.json_text import SCHEMA
from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.support.units import DASH, duration, percent, ratio
from kernelfoundry_gui.views.review.failures import MOST_FAILURES, FailureRow, failure_rows
from kernelfoundry_gui.views.review.matrix import Matrix, compiled_words
from kernelfoundry_gui.views.review.suite import Suite, has_models
from kernelfoundry_gui.views.review.task import OUTCOMES, TaskView, titles
from kernelfoundry_gui.views.rows import Row

FAILURES_HEADER = ("Attempts", "Failure", "Message", "First")
_ALWAYS_SHOWN = ("Task", "Best", "Speed-up")
_MODEL_KEYS = ("efficiency", "reference_efficiency", "worst_operator", "worst_operator_saving_ns")


def review_json(
    views: Sequence[TaskView], source_warnings: Sequence[str], code: Mapping[str, str | None]
) -> Json:
    return {
        "schema": SCHEMA,
        "warnings": review_warnings(views, source_warnings),
        "tasks": [_task(view, code) for view in views],
        "targets": [
            {"name": one.name, "models": [view.name for view in one.models], "saving_ns": one.saving_ns}
            for one in Suite(views).targets
        ],
    }


def review_warnings(views: Sequence[TaskView], source_warnings: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*source_warnings, *(warning for view in views for warning in view.warnings)]))


def _task(view: TaskView, code: Mapping[str, str | None]) -> Json:
    counts = {
        outcome.replace(" ", "_"): len(view.by_outcome[outcome]) if view.has_outcomes else None
        for outcome in OUTCOMES
    }
    return {
        "task": view.review.task.name + view.origin,
        "arch": view.review.arch,
        "modelled": view.modelled,
        "attempts": len(view.ranking.contenders),
        **counts,
        "suspicious": [_id_or_title(one.entry) for one in view.suspicious],
        "unchecked": [_id_or_title(one.entry) for one in view.unchecked],
        "best": view.best and _best(view, view.best.entry) | {"code": code.get(view.item(view.best))},
        "winners": [
            {
                "benchmark": winner.benchmark,
                "id": winner.one.entry.row_id,
                "label": winner.one.entry.label,
                "time_ns": winner.time_ns,
                **_ties([one.entry for one in winner.tied_with]),
                "doubts": list(winner.doubts),
                "code": code.get(view.item(winner.one)),
            }
            for winner in view.winners
        ],
        "remarks": [remark.text for remark in view.remarks],
        "failures": [
            {"failure": row.failure, "message": row.message, "attempts": row.attempts}
            for row in failure_rows([view])
        ],
    }


def _id_or_title(entry: Entry) -> int | str:
    return entry.title if entry.row_id is None else entry.row_id


def _ties(entries: Sequence[Entry]) -> Json:
    labels = [entry.label for entry in entries]
    return {"within_noise_of": next(iter(labels), None), "within_noise": labels}


def _best(view: TaskView, best: Entry) -> Json:
    worst_benchmark, worst_speedup = view.worst or (None, None)
    worst_operator, saving_ns = view.worst_operator or (None, None)
    facts = view.main[1].facts if view.main else None
    return {
        "id": best.row_id,
        "label": best.label,
        "speedup": view.speedup,
        "basis": view.ranking.basis,
        "worst_speedup": worst_speedup,
        "over_compile": best.over_compile,
        "worst_benchmark": worst_benchmark,
        "time_ns": view.time_ns,
        "bound": facts and facts.bound,
        "above_floor": view.above_floor,
        "efficiency": view.model and view.model.efficiency,
        "reference_efficiency": view.model and view.model.reference_efficiency,
        "worst_operator": worst_operator,
        "worst_operator_saving_ns": saving_ns,
        **_ties([one.entry for one in view.tied_with]),
        "doubts": view.doubts,
    }


def review_rows(views: Sequence[TaskView]) -> Iterator[Row]:
    """Yield a row for each task or, for a sweep, one for each size, and then a suite's targets.

    All have the same columns.
    """
    if not has_models(views):
        yield from _task_rows(views, ())
        return
    rows = list(_task_rows(views, _MODEL_KEYS))
    yield from ({**row, "target": None, "saving_ns": None, "models": None} for row in rows)
    for target in Suite(views).targets:
        models = ", ".join(view.name for view in target.models)
        yield dict.fromkeys(rows[0]) | {
            "target": target.name,
            "saving_ns": target.saving_ns,
            "models": models,
        }


def _task_rows(views: Sequence[TaskView], of_models: Sequence[str]) -> Iterator[Row]:
    for view in views:
        task = _task(view, {})
        best, winners = task.pop("best") or {}, task.pop("winners")
        del task["failures"]
        row = task | {key: " ".join(map(str, task[key])) for key in ("suspicious", "unchecked", "remarks")}
        row |= {f"best_{key}": best.get(key) for key in ("id", "label")}
        row |= {key: best.get(key) for key in ("speedup", "basis", "worst_speedup", "worst_benchmark")}
        row |= {key: best.get(key) for key in ("over_compile", "bound", "above_floor", *of_models)}
        for winner in (winners if view.review.task.has_sizes else None) or [{}]:
            yield row | {f"winner_{key}": winner.get(key) for key in ("benchmark", "label", "time_ns")}


def matrix_rows(view: TaskView) -> Iterator[Row]:
    matrix = Matrix(view.ranking, view.review.is_settled)
    for one, benchmark in ((one, benchmark) for one in matrix.rows for benchmark in matrix.columns):
        if cell := matrix.cell(one, benchmark):
            facts = cell.result.facts
            yield {
                **{"task": view.name, "attempt": one.entry.title, "rank": matrix.ranks.get(one)},
                **{"benchmark": benchmark, "basis": view.ranking.basis, "time_ns": cell.time_ns},
                **{"over_best": cell.over_best, "winner": cell.is_winner, "speedup": cell.speedup},
                **{name: facts and getattr(facts, name) for name in ("simd", "registers", "spill_bytes")},
                **{"too_good": cell.over_best is None and bool(one.too_good), "modelled": one.entry.modelled},
                "unchecked": cell.over_best is None and bool(one.unchecked),
            }


def _filled(rows: Sequence[Mapping[str, str | None]], gap: str) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows, without the columns that no row fills."""
    names = rows[0] if rows else ()
    header = [name for name in names if name in _ALWAYS_SHOWN or any(row[name] for row in rows)]
    return header, [[row[name] or gap for name in header] for row in rows]


def tasks_table(views: Sequence[TaskView]) -> tuple[list[str], list[list[str]]]:
    all_modelled = all(view.modelled for view in views)
    rows = [_cells(view, view.modelled and not all_modelled) for view in views]
    noun = "Task"
    if has_models(views):
        if all(view.review.task.is_lone for view in views):
            noun, rows = "Model", list(map(_without_attempts, views, rows))
        rows = [row | _model_cells(view) for view, row in zip(views, rows, strict=True)]
    header, cells = _filled(rows, DASH)
    return [f"{noun} (modelled)" if all_modelled else noun, *header[1:]], cells


def _without_attempts(view: TaskView, cells: Mapping[str, str | None]) -> dict[str, str | None]:
    return {
        "Task": cells["Task"],
        "Speed-up": cells["Speed-up"] if view.best else view.why_no_best,
        "Time": duration(view.time_ns) if view.best else None,
        "By": cells["By"],
        "Worst": cells["Worst"],
    }


def _model_cells(view: TaskView) -> dict[str, str | None]:
    model, worst = view.model, view.worst_operator
    operator = f"{worst[0]}, by {duration(worst[1])}" if worst else view.why_no_worst_operator
    shares = (model.efficiency, model.reference_efficiency) if model else (None, None)
    ours, theirs = (percent(100 * share, 0) if share else None for share in shares)
    return {"Efficiency": ours, "Reference's": theirs, "Worst operator": operator if model else None}


def _cells(view: TaskView, is_marked: bool) -> dict[str, str | None]:
    best, worst = view.best, view.worst_case
    counts = [f"{len(found)} {outcome}" for outcome in OUTCOMES if (found := view.by_outcome[outcome])]
    return {
        "Task": f"{view.name} (modelled)" if is_marked else view.name,
        "Best": best.entry.title if best else view.why_no_best,
        "Speed-up": view.speedup_text if view.speedup else None,
        "Time (geometric mean)": None if view.speedup else view.speedup_text,
        "By": view.basis_words if best else None,
        "Worst": f"{ratio(worst.speedup)} on {worst.name}" if worst else None,
        "Over torch.compile": ratio(best.entry.over_compile) if best and best.entry.over_compile else None,
        "Bound": f"{view.bound} on {view.names[view.main[0]]}"
        if view.main and view.bounds_differ
        else view.bound,
        "Floor": view.main[1].facts.floor_words if view.main and view.main[1].facts else None,
        "Attempts": f"{len(view.ranking.contenders):,}" + (f": {', '.join(counts)}" if counts else ""),
    }


def winners_table(view: TaskView) -> tuple[list[str], list[list[str]]]:
    """Return each benchmark's winner, or no rows where the best attempt of a search wins them all."""
    rows = [
        {
            "Benchmark": view.names[winner.benchmark],
            "Winner": winner.one.entry.title,
            "Time": duration(winner.time_ns) + ("?" if winner.doubts else ""),
            "Compiled as": compiled_words(winner.one.results[winner.benchmark].facts),
            "Within noise of": titles(winner.tied_with),
        }
        for winner in view.winners
    ]
    says_more = view.review.task.has_sizes or any(winner.one is not view.best for winner in view.winners)
    return _filled(rows if says_more else [], "")


def failures_table(rows: Sequence[FailureRow]) -> list[list[str]]:
    return [
        [f"{row.attempts:,}", row.failure, row.message or "The log gives no reason.", row.examples[0][0]]
        for row in rows[:MOST_FAILURES]
    ]
