"""JSON opened one level at a time, so that timelines and unused texts are never decoded."""

import re
from typing import Any

import msgspec
from msgspec import Raw

Members = dict[str, Raw]

_MEMBERS: msgspec.json.Decoder[Members | str | None] = msgspec.json.Decoder(Members | str | None)
# A JSON column can hold a string that holds the JSON, and an export can wrap that once more.
_MOST_WRAPPINGS = 3
_STRING_OR_CONSTANT = re.compile(rb'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)|NaN|-?Infinity', re.S)
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.I)


class BadJson(ValueError):
    """Unusable JSON. The message says what is wrong, worded as the end of a sentence."""


def members(text: bytes | Raw | None) -> Members:
    """Return the members of an object, undecoded. JSON's `null` and SQL's NULL have none."""
    for _ in range(_MOST_WRAPPINGS + 1):
        if text is None or not len(text):
            return {}
        found = _decode(text, _MEMBERS)
        if not isinstance(found, str):
            return found or {}
        text = found.strip().encode()
    raise BadJson("is a string, not an object")


def elements(text: bytes) -> list[Raw]:
    return list(_decode(text, msgspec.json.Decoder(list[Raw])))


def value(text: bytes | Raw | None) -> Any:
    return None if text is None or not len(text) else _decode(text, msgspec.json.Decoder())


def is_string(text: Raw) -> bool:
    return start_of(text, 1) == b'"'


def start_of(text: Raw, length: int) -> bytes:
    return bytes(memoryview(text)[:length])


def _decode(text: bytes | Raw, decoder: msgspec.json.Decoder[Any]) -> Any:
    try:
        try:
            return decoder.decode(text)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeDecodeError):
            return decoder.decode(_standardised(bytes(text)))
    except msgspec.ValidationError as error:
        raise BadJson(f"has an unexpected shape ({error})") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cut_off = "truncated" in str(error)
        raise BadJson("is cut off" if cut_off else f"is not valid JSON ({error})") from error
    except RecursionError as error:
        raise BadJson("is nested too deeply") from error


def _standardised(text: bytes) -> bytes:
    """Replace what Python's `json` writes beyond the standard: NaN, Infinity and lone surrogates."""

    def token(match: re.Match[bytes]) -> bytes:
        found = match.group()
        if not found.startswith(b'"'):
            return b"null"
        if b"\\ud" in found or b"\\uD" in found:
            return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape.group(), found)
        return found

    if not text.isascii():
        text = text.decode(errors="replace").encode()
    return _STRING_OR_CONSTANT.sub(token, text.rstrip(b"\0"))
