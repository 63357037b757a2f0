"""A document as the JSON that leaves the program, and the document for an error."""

import json
import math
import re
from typing import Any

from kernelfoundry_gui.export.privacy import base_names
from kernelfoundry_gui.support.errors import InputError

SCHEMA = 1
_MOST_CHOICES = 30
_NOT_ASCII = re.compile("[^ -~]")


def json_text(document: object) -> str:
    return json.dumps(_exported(document), indent=2, allow_nan=False)


def compact_json_text(document: object) -> str:
    """Return the JSON in as few bytes as will do. Only what cannot be printed is escaped."""
    text = json.dumps(_exported(document), separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return _NOT_ASCII.sub(
        lambda found: found[0] if found[0].isprintable() else json.dumps(found[0])[1:-1], text
    )


def error_json(error: InputError) -> dict[str, object]:
    # The colon that follows the source in a message marks it as a path, whatever its folders are called.
    source = base_names(f"{error.source}:").removesuffix(":")
    choices = error.choices[:_MOST_CHOICES]
    told = {"source": source, "cause": error.cause, "remedy": error.remedy or None}
    more = {"left_out": {"choices": error.count - len(choices)}} if error.count > len(choices) else {}
    return {"schema": SCHEMA, "error": told | {"choices": choices, "log": error.log} | more}


def _exported(value: Any) -> Any:
    """Return the value with base names for paths, and null for the numbers that JSON lacks."""
    if isinstance(value, str):
        return base_names(value)
    if isinstance(value, dict):
        return {key: _exported(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_exported(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
