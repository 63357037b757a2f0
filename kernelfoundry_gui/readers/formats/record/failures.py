"""Why an attempt failed, in the words of its log."""

import re

from kernelfoundry_gui.model.catalog import FAILURE_SENTENCES, Failure
from kernelfoundry_gui.model.names.cpp import clipped

_LONGEST_REASON = 400
_LINES_BEFORE = 2
_MOST_LINES = 10
_ANY_ERROR = re.compile(r"\w(?:Error|Exception)\b|\berror\b|\bfailed\b", re.I)
_PYTEST_MARK = re.compile(r"^E\s+")
_MISMATCH = re.compile(r"AssertionError|mismatch|not close|abs(?:olute)? diff", re.I)
_TELLING_LINES: dict[Failure, re.Pattern[str]] = {
    "did not build": re.compile(r"\berror\s*:", re.I),
    "crashed": re.compile(r"\bfatal\b|segmentation fault|\baborted\b|DEVICE_LOST|\bsignal \d", re.I),
    "wrong shape": re.compile(r"\bshapes?\b.*(?:match|differ|expected|!=)", re.I),
    "wrong values": _MISMATCH,
    "wrong results": _MISMATCH,
    "timed out": re.compile(r"time[d ]*out", re.I),
}


def failure_reason(failure: Failure, log: str | None) -> str | None:
    """Return the log's first line that tells of this kind of failure, or else its first error."""
    reason = _telling_line(failure, _lines(log))
    return reason and clipped(reason, _LONGEST_REASON)


def failure_log(failure: Failure, log: str | None) -> tuple[str, ...]:
    """Return the lines around the reason, or else the log's last."""
    lines = _lines(log)
    reason = _telling_line(failure, lines)
    start = lines.index(reason) - _LINES_BEFORE if reason else len(lines) - _MOST_LINES
    return tuple(clipped(line, _LONGEST_REASON) for line in lines[max(start, 0) :][:_MOST_LINES])


def _lines(log: str | None) -> list[str]:
    return [_PYTEST_MARK.sub("", line.strip()) for line in (log or "").splitlines() if line.strip()]


def _telling_line(failure: Failure, lines: list[str]) -> str | None:
    # A build or a crash ends the log. After other failures it goes on, so its last line is no reason.
    last = lines[-1:] if failure in ("did not build", "crashed") else []
    # An uncaught C++ exception ends in a bare "Aborted". Its message comes a line earlier.
    thrown = [line for line in lines if line.startswith("what():") and failure == "crashed"]
    reasons = [
        *thrown,
        *filter(_TELLING_LINES[failure].search, lines),
        *filter(_ANY_ERROR.search, lines),
        *last,
    ]
    return reasons[0] if reasons else None


def failure_sentence(failure: Failure, log: str | None) -> str:
    if reason := failure_reason(failure, log):
        return f"{FAILURE_SENTENCES[failure]}: {reason}"
    return FAILURE_SENTENCES[failure] + ("." if log and log.strip() else ", and no log was stored.")
