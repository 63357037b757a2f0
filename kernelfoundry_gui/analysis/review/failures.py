"""Failed attempts, grouped by what their logs say."""

import re
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from kernelfoundry_gui.model.catalog import Failure

Member = TypeVar("Member")

# The same fault is reported from another temporary file, at another line, and with other values.
_PLACE = re.compile(r"^\S+?:\d+(?::\d+)?:\s*")
_NUMBER = re.compile(r"(?<![\w.])-?(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan|inf)\b", re.I)
_ANY_NUMBER = "…"


class FailureGroup(NamedTuple, Generic[Member]):
    failure: Failure
    message: str | None
    """Numbers that differ within the group are left out. None where the logs give no reason."""
    members: list[Member]


def grouped_failures(failed: Iterable[tuple[Member, Failure, str | None]]) -> list[FailureGroup[Member]]:
    """Group (member, failure, reason) by the reason without its place and numbers, the largest group first."""
    groups: dict[tuple[Failure, str], list[tuple[Member, str]]] = {}
    for member, failure, reason in failed:
        message = _PLACE.sub("", reason or "")
        groups.setdefault((failure, _NUMBER.sub(_ANY_NUMBER, message)), []).append((member, message))
    found = [
        FailureGroup(failure, _shared([text for _, text in members]), [member for member, _ in members])
        for (failure, _), members in groups.items()
    ]
    return sorted(found, key=lambda group: -len(group.members))


def _shared(messages: list[str]) -> str | None:
    numbers = zip(*map(_NUMBER.findall, set(messages)), strict=False)
    kept = (values[0] if len(set(values)) == 1 else _ANY_NUMBER for values in numbers)
    return _NUMBER.sub(lambda _: next(kept, _ANY_NUMBER), messages[0]) or None
