"""The parts of a C++ kernel name: the function that does the work, its scopes and its arguments."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

LONGEST_LABEL = 72

_DEEPEST_WRAPPING = 8
_STEPS = np.zeros(256, np.int32)
_STEPS[list(b"(<{[")], _STEPS[list(b")>}]")] = 1, -1
_HIDDEN = ord("~")

_NOISE = re.compile(r"\b\w+::|\((?:unsigned )?(?:int|long|bool)\)")
_UNNAMED_SCOPES = ("{", "'", "operator()", "$_")
_LAMBDA = re.compile(r"\{lambda.*#(\d{1,9})\}|'lambda(\d{0,9})'.*|\$_(\d{1,9})")
# These launchers name no parameter by which they could be recognised.
_LAUNCHER = re.compile(r"(?:^|::)(?:cutlass::(?:device_kernel|Kernel2?)|__pf_kernel_wrapper\w*)$")
_TYPE_NAME = re.compile(r"[A-Za-z_]")


@dataclass(frozen=True)
class CppName:
    """A kernel's name, taken apart around the function or class that does the work."""

    whole: str
    """The demangled name with its launch wrappers."""
    scopes: tuple[str, ...]
    """The namespaces, classes and functions around the head, outermost first."""
    head: str
    arguments: str
    """The head's template arguments in their angle brackets, or nothing."""
    parameters: str
    lambda_mark: str
    """The number of the lambda within the head, such as ` #2`. The first lambda has no mark."""
    is_wrapped: bool = False

    @property
    def label(self) -> str:
        """Return the name without namespaces and parameters, cut to fit a list."""
        room = LONGEST_LABEL - len(self.lambda_mark)
        # A label never shows more than this slice, and CUTLASS's arguments run to 10,000 characters.
        name = self.head + without_namespaces(self.arguments[: 20 * LONGEST_LABEL])
        if len(name) > room and self.is_wrapped:
            # A wrapped kernel's arguments are pages of types, and their start tells the reader nothing.
            name = self.head
        return clipped(name, room) + self.lambda_mark


def clipped(text: str, length: int = LONGEST_LABEL) -> str:
    """Return the text, cut to `length` characters with an ellipsis where it is longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def without_namespaces(text: str) -> str:
    """Return the text without namespaces and without the casts on integer arguments."""
    return _NOISE.sub("", text)


@lru_cache(maxsize=4096)
def parse_cpp_name(name: str) -> CppName:
    """Take a name apart, looking through the templates that only launch another function or class."""
    if name.isidentifier():
        return CppName(name, (), name, "", "", "", is_wrapped=False)
    whole = name.replace("(anonymous namespace)::", "")
    parsed = _parse(whole, whole, is_wrapped=False)
    for _ in range(_DEEPEST_WRAPPING):
        inner = _wrapped(parsed)
        if not inner:
            break
        parsed = _parse(whole, inner, is_wrapped=True)
    return parsed


def _parse(whole: str, name: str, is_wrapped: bool) -> CppName:
    scopes = _split(name.removeprefix("void "), "::")
    named = [i for i, (scope, _) in enumerate(scopes) if scope and not scope.startswith(_UNNAMED_SCOPES)]
    if not named:
        return CppName(whole, (), name, "", "", "", is_wrapped)
    scope, outline = scopes[named[-1]]
    call = re.search(r"(?<=.)\(~*\)(?: const)?$", outline)
    end = call.start() if call else len(scope)
    start = outline.find("<", 1, end)
    start = end if start < 0 else start
    outer = tuple(text for text, _ in scopes[: named[-1]])
    mark = _lambda_mark([text for text, _ in scopes[named[-1] + 1 :]])
    return CppName(whole, outer, scope[:start], scope[start:end], scope[end:], mark, is_wrapped)


def _wrapped(name: CppName) -> str | None:
    """Return what the template launches, or None if it is a kernel in its own right.

    A launcher's first argument is a function's address, or else its only argument is a class from which
    it also takes its only parameter, as in `launch<Gemm>(Gemm::Params)`.
    """
    if not name.arguments or name.lambda_mark:
        return None
    inside = name.arguments[1:].removesuffix(">").strip()
    is_launcher = _LAUNCHER.search("::".join((*name.scopes[-1:], name.head)))
    if not (inside.startswith("&") or is_launcher or name.parameters.startswith(f"({inside}::")):
        return None
    first, *others = (text.strip() for text, _ in _split(inside, ","))
    if first.startswith("&"):
        return first[2:].removesuffix(")") if first.startswith("&(") else first[1:]
    has_one_parameter = len(_split(name.parameters[1:-1], ",")) == 1
    return first if _TYPE_NAME.match(first) and not others and has_one_parameter else None


def _lambda_mark(scopes: list[str]) -> str:
    """Return the numbers of the nested lambdas, without the trailing 1s that every kernel has."""
    numbers = []
    for match in filter(None, map(_LAMBDA.fullmatch, scopes)):
        gnu, llvm, unnamed = match.groups()
        numbers.append(int(gnu) if gnu else int(unnamed) + 1 if unnamed else int(llvm or -1) + 2)
    while numbers and numbers[-1] == 1:
        numbers.pop()
    return f" #{'.'.join(map(str, numbers[-4:]))}" if numbers else ""


def _split(text: str, separator: str) -> list[tuple[str, str]]:
    """Return the parts between separators outside any bracket, each with its outline."""
    parts, start = [], 0
    for part in outline_of(text).split(separator):
        parts.append((text[start : start + len(part)], part))
        start += len(part) + len(separator)
    return parts


def outline_of(text: str) -> str:
    """Return the text with a tilde for each character inside brackets. A stray closing one is ignored."""
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8).copy()
    steps = _STEPS.take(codes)
    depth = steps.cumsum()
    if len(depth) and depth.min() < 0:
        depth -= np.minimum.accumulate(np.minimum(depth, 0))
    codes[depth > (steps > 0)] = _HIDDEN
    return codes.tobytes().decode()
