"""A page's choices in its URL."""

from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

Choices = TypeVar("Choices", bound=msgspec.Struct)


def from_query(kind: type[Choices], query: Mapping[str, str]) -> Choices:
    """Read choices from URL parameters. An invalid value falls back on its default."""
    usable = {}
    for name in set(query) & set(kind.__struct_fields__):
        try:
            usable[name] = getattr(msgspec.convert({name: query[name]}, kind, strict=False), name)
        except msgspec.ValidationError:
            continue
    return kind(**usable)


def to_query(choices: msgspec.Struct) -> str:
    values = {name: int(v) if isinstance(v, bool) else v for name, v in msgspec.to_builtins(choices).items()}
    return urlencode(values, safe=":/", errors="replace")
