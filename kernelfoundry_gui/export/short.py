"""Documents cut to what a coding agent needs first. A profile's names keep to their own fields."""

from collections.abc import Sequence
from typing import Any

from kernelfoundry_gui.export.documents import Json, run_finding_json
from kernelfoundry_gui.export.privacy import base_names
from kernelfoundry_gui.model.catalog import FAILURE_REMEDIES, FAILURE_SENTENCES
from kernelfoundry_gui.model.names.cpp import clipped
from kernelfoundry_gui.views.answer import Answer
from kernelfoundry_gui.views.comparison import side_findings
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.narrowing import Narrowing

_LONGEST_TEXT = 600
_RUN = "side label id benchmark arch unit scope device failure time_ns efficiency left_out"
_KERNEL = "display_name calls time_ns counted bound done"
_OPERATOR = "name shapes dtype calls time_ns floor_ns"
_COMPARISON = "label id benchmark arch unit scope speedup verdict failure doubts left_out"
_CODE = "name side dump simd grf spill_bytes instructions samples findings"
_LINE = "file line instructions loads stores spills samples caused_samples"
_FINDING = "id message advice quoted max_kernel_gain gain_condition saving_ns lines where"
_BEST = (
    "id label speedup basis worst_speedup worst_benchmark over_compile time_ns bound above_floor "
    "worst_operator within_noise_of doubts"
)


def _only(document: Json, keys: str) -> Json:
    return {key: document[key] for key in keys.split() if key in document}


def shortened(value: Any, most: int) -> Any:
    """Return the value without what is unknown or empty, with four digits, and with `most` rows in a list.

    Beside a list that is cut, `left_out` counts the rows that it lost.
    """
    if isinstance(value, dict):
        kept, left_out = {}, {name: count for name, count in value.get("left_out", {}).items() if count}
        for key, item in value.items():
            if (
                isinstance(item, list)
                and len(item) > most
                and key not in ("shapes", "checks", "deeper", "log")
            ):
                left_out[key], item = left_out.get(key, 0) + len(item) - most, item[:most]
            if key != "left_out" and item not in (None, [], {}):
                kept[key] = item if key in ("shapes", "code", "deeper") else shortened(item, most)
        return kept | ({"left_out": left_out} if left_out else {})
    if isinstance(value, list | tuple):
        return [shortened(item, most) for item in value]
    if isinstance(value, float):
        return round(value) if 1000 <= abs(value) < 2**63 else float(f"{value:.4g}")
    # Paths are cut first, since a part of one would no longer be recognised.
    return clipped(base_names(value), _LONGEST_TEXT) if isinstance(value, str) else value


def without_names_in_advice(value: Any) -> Any:
    """Return the document with each finding's advice pointing to its field `quoted`, in place of holding it."""
    if isinstance(value, list):
        return [*map(without_names_in_advice, value)]
    if not isinstance(value, dict):
        return value
    if "quoted" in value:
        return value | {"advice": "<quoted>".join(value["advice"].rsplit(value["quoted"], 1))}
    return {key: without_names_in_advice(item) for key, item in value.items()}


def answer_json(answer: Answer, narrowing: Narrowing) -> Json:
    """Return the verdict, why, and the findings. They stand for the Next line, which has names in its advice."""
    side = answer.pair.left
    is_worth_tuning = side in answer.pair.profiled_sides and answer.pair.item.entry.correct is not False
    found = side_findings(side, narrowing) if side and is_worth_tuning else []
    keys = f"{_FINDING} evidence" if narrowing.name else _FINDING
    failure = answer.pair.item.entry.failure
    return {
        "verdict": answer.how_much,
        "why": f"{FAILURE_SENTENCES[failure]}." if failure else answer.why_line,
        "advice": failure and FAILURE_REMEDIES[failure],
        "log": list(answer.pair.log),
        "doubts": doubts_words(answer.pair.doubts),
        "findings": [
            {"kernel": one.kernel and one.kernel.display_name(), **_only(run_finding_json(one.finding), keys)}
            for one in found
        ],
    }


def run_json(run: Json, has_rows: bool, has_counters: bool) -> Json:
    if not has_rows:
        return _only(run, _RUN.removesuffix("left_out"))
    kernels = [one if has_counters else _only(one, _KERNEL) for one in run["kernels"]]
    rows = {
        "kernels": [{key: one[key] for key in one if key not in ("findings", "name")} for one in kernels],
        "operators": [
            # Beside the floor of one call, the time of all would read as a gap.
            _only(one | {"time_ns": one["total_ns"] / one["calls"] if one["calls"] else None}, _OPERATOR)
            for one in run["operators"]
        ],
    }
    return _only(run, _RUN) | rows | {"transfers": [_only(one, _KERNEL) for one in run["transfers"]]}


def comparison_json(comparison: Json, has_rows: bool) -> Json:
    keys = f"{_COMPARISON} reasons targets changes" if has_rows else _COMPARISON.removesuffix("left_out")
    return _only(comparison, keys)


def code_json(kernel: Json) -> Json:
    """Return a kernel with its lines, those with the most samples or else instructions first."""
    lines = sorted(kernel["lines"], key=lambda one: (-(one["samples"] or 0), -(one["instructions"] or 0)))
    findings = [_only(one, _FINDING) for one in kernel["findings"]]
    return _only(kernel, _CODE) | {"findings": findings, "lines": [_only(one, _LINE) for one in lines]}


def tasks_json(tasks: Sequence[Json]) -> list[Json]:
    return [
        task
        | {
            "best": task["best"] and _only(task["best"], _BEST),
            "winners": [_only(one, "benchmark id label time_ns doubts") for one in task["winners"]],
        }
        for task in tasks
    ]
