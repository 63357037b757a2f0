"""What a diagram may hold: shapes, text and their looks. Nothing that runs, loads or reaches the page."""

import re

GRADIENTS = ("linearGradient", "radialGradient")
REFERABLE = (*GRADIENTS, "clipPath", "marker")
# An HTML parser reads the children of these two as HTML.
TEXT_ONLY = ("title", "desc")
ELEMENTS = frozenset(
    {"svg", "g", "defs", "text", "tspan", "rect", "circle", "ellipse", "line", "polyline", "polygon", "path"}
    | {"stop", *REFERABLE, *TEXT_ONLY}
)

PROPERTIES = frozenset(
    {"fill", "fill-opacity", "fill-rule", "opacity", "color", "color-scheme", "display", "visibility"}
    | {f"stroke{part}" for part in ("", "-width", "-opacity", "-dasharray", "-dashoffset")}
    | {"stroke-linecap", "stroke-linejoin", "stroke-miterlimit", "stop-color", "stop-opacity"}
    | {f"font-{part}" for part in ("family", "size", "weight", "style", "variant-numeric")}
    | {"text-anchor", "text-decoration", "dominant-baseline", "letter-spacing", "paint-order"}
    | {"clip-path", "clip-rule", "marker-start", "marker-mid", "marker-end", "pointer-events", "filter"}
)
_GEOMETRY = frozenset(
    {"x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "fx", "fy", "dx", "dy", "r", "rx", "ry", "d", "points"}
    | {"width", "height", "viewBox", "preserveAspectRatio", "transform", "textLength", "lengthAdjust"}
    | {"offset", "gradientUnits", "gradientTransform", "spreadMethod", "clipPathUnits"}
    | {"markerWidth", "markerHeight", "markerUnits", "refX", "refY", "orient"}
)
LABELS = frozenset({"data-figure", "data-link", "data-bar", "data-XVE", "aria-label"})
"""Plain text that nothing interprets."""

_FUNCTIONS = frozenset(
    {"rgb", "rgba", "hsl", "hsla", "light-dark", "var", "drop-shadow"}
    | {"translate", "scale", "rotate", "matrix", "skewx", "skewy"}
)
# No backslash, colon or slash, so no CSS escape, URL or comment.
_PLAIN = re.compile(r"""[\w\s#%.,+\-()'"]*""")
_CALL = re.compile(r"(?<![\w-])([\w-]*)\(")
_LOCAL_URL = re.compile(r"""\s*url\(\s*["']?#([^"'()\s]+)["']?\s*\)\s*""")


def is_allowed_attribute(tag: str, name: str) -> bool:
    if name in ("id", "href"):
        return tag in (REFERABLE if name == "id" else GRADIENTS)
    return name in PROPERTIES or name in _GEOMETRY or name in LABELS or name in ("style", "data-if")


def declarations(style: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs if value.strip()}


def safe_value(name: str, value: str, ids: dict[str, str]) -> str | None:
    """Return `value` in a safe form, or None to drop it. `ids` maps the template's ids to new names."""
    if name in LABELS:
        return value
    if name == "id":
        return ids.get(value)
    if name == "href":
        return f"#{ids[value[1:]]}" if value.startswith("#") and value[1:] in ids else None
    if name == "style":
        styles = {
            key: safe_value(key, text, ids) for key, text in declarations(value).items() if key in PROPERTIES
        }
        return "; ".join(f"{key}: {text}" for key, text in styles.items() if text) or None
    if reference := _LOCAL_URL.fullmatch(value):
        return f"url(#{ids[reference[1]]})" if reference[1] in ids else None
    calls = {call.lower() for call in _CALL.findall(value)}
    return value if _PLAIN.fullmatch(value) and calls <= _FUNCTIONS else None
