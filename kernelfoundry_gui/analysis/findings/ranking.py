"""From what the rules found to a diagnosis: causes before their symptoms, one figure to win, and when to stop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kernelfoundry_gui.analysis.findings.finding import Finding, Subject
from kernelfoundry_gui.analysis.findings.floor import EXCESS
from kernelfoundry_gui.analysis.findings.limits import may_reread
from kernelfoundry_gui.support.units import megahertz

SLOW_CLOCK_SHARE = 0.8
AT_THE_FLOOR = "at its floor"
_SCRATCH = ("register-spills", "private-memory")
# A finding that can be the mere effect of other causes, and those causes. A symptom can be that of any.
_EFFECT_OF = {
    "dram-saturated": ("partial-writes", "extra-traffic"),
    "pipe-saturated": ("integer-heavy", "fp64-slow"),
    "pipes-share-load": ("integer-heavy", "fp64-slow"),
    "extra-traffic": ("partial-writes",),
    "narrow-access": ("partial-writes", "atomics", "tiny-groups"),
    "load-unit-held": ("partial-writes", "atomics", "slm-bank-conflicts", *_SCRATCH),
    "poor-cache-reuse": _SCRATCH,
    "partial-simd": ("tiny-groups",),
}


class Diagnosis(NamedTuple):
    findings: list[Finding]
    is_done: bool | None = None
    """None where the counters or the device that would tell are missing, or in doubt."""
    gain: float | None = None
    """The one figure for how much faster the kernel could be. The leading finding carries it too."""
    condition: str = ""


def diagnosis_of(subject: Subject, causes: Sequence[Finding], others: Sequence[Finding]) -> Diagnosis:
    """Return the diagnosis, from the notable causes and every other finding."""
    doubts = [one for one in others if one.casts_doubt]
    if not doubts and not causes and (bound := _finished_bound(subject, others)):
        # Gaps that were measured without counters are real, and no fault of the kernel's.
        gaps = [one for one in others if one.id == "launch-gaps" and subject.analysis.run.is_timed_apart]
        clock = "".join(f"\n{one.message}" for one in others if one.id == "throttled-clock")
        return _with_figure(subject, [replace(bound, evidence=bound.evidence + clock), *gaps], True)
    ranked = sorted(
        _without_effects(causes, others),
        key=lambda one: (
            not one.casts_doubt,
            not one.explains_bound,
            one.is_symptom and not one.explains_bound,
            -one.weight,
        ),
    )
    return _with_figure(subject, ranked, None if doubts or subject.metrics.bound is None else False)


def _finished_bound(subject: Subject, found: Sequence[Finding]) -> Finding | None:
    """Return the finding of a unit that runs at its attainable rate, on no more work than is known to be needed."""
    for name, unit in (("pipe-saturated", subject.metrics.bound), ("dram-saturated", "DRAM")):
        finding = next((one for one in found if one.id == name), None)
        # ALU1's work is rarely the work that a kernel is there for.
        if finding and unit and unit != "ALU1" and subject.is_attained(unit):
            is_needed = (subject.excess(unit) or 1) <= EXCESS and not (unit == "DRAM" and may_reread(subject))
            return replace(finding, explains_bound=True) if is_needed else None
    return None


def _without_effects(causes: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """Return the findings, with each effect moved into the evidence of a cause that explains half of it."""
    kept = {one.id: one for one in (*causes, *others)}
    heaviest_first = sorted(causes, key=lambda one: -one.weight)
    for effect in (*causes, *others):
        for cause in heaviest_first:
            is_its_effect = effect.is_symptom or cause.id in _EFFECT_OF.get(effect.id, ())
            if is_its_effect and cause.id in kept and 2 * cause.weight >= effect.weight:
                kept[cause.id] = replace(
                    kept[cause.id], evidence=f"{kept[cause.id].evidence}\n{effect.message}"
                )
                del kept[effect.id]
                break
    return list(kept.values())


def _with_figure(subject: Subject, ranked: list[Finding], is_done: bool | None) -> Diagnosis:
    """Return the diagnosis with the floor's figure, else the leading finding's, else the bound's."""
    lead = next((one for one in ranked if not one.casts_doubt), None)
    floor_gain = subject.floor.gain if subject.floor else None
    if floor_gain:
        gain, condition = floor_gain, AT_THE_FLOOR
    elif is_done or lead is None or subject.metrics.bound is None:
        gain, condition = None, ""
    else:
        gain, condition = (lead.gain, lead.gain_reason) if lead.gain else subject.headroom()
    findings = [replace(one, gain=None, gain_reason="") for one in ranked]
    if lead:
        has_clock_finding = any(one.id == "throttled-clock" for one in ranked)
        findings[ranked.index(lead)] = replace(
            lead,
            message=lead.message + ("" if has_clock_finding else _slow_clock(subject)),
            gain=gain if lead.id != "launch-gaps" else None,
            gain_reason=condition,
            is_ceiling=bool(floor_gain),
        )
    return Diagnosis(findings, is_done, gain, condition)


def _slow_clock(subject: Subject) -> str:
    """Return a sentence on a clock far below the rated one, unless DRAM's rate shows that it did no harm."""
    ghz, rated = subject.metrics.clock.value, subject.metrics.gpu.rated_ghz
    if not (ghz and rated) or ghz >= SLOW_CLOCK_SHARE * rated or subject.is_attained("DRAM"):
        return ""
    return f" The clock was only {1000 * ghz:,.0f} of the rated {megahertz(rated)}."
