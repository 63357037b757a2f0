"""Redraws the HTML labels that draw.io puts in `<foreignObject>` as SVG text."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from kernelfoundry_gui.figures.diagram.allowed import declarations

_LINE_HEIGHT = 1.2
_BASELINE = 0.95
_BLOCKS = ("div", "p", "br", "li", "tr", "h1", "h2", "h3")
_UNSEEN = ("script", "style")
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def pixels(length: str | None, default: float = 0) -> float:
    match = re.fullmatch(r"\s*(-?\d{0,9}\.?\d+)(px)?\s*", length or "")
    return float(match[1]) if match else default


def as_svg_text(foreign: Element) -> Element:
    """Redraw a label with its lines, place, size and colour. Long lines are not wrapped."""
    style: dict[str, str] = {}
    # The outer blocks place the label and the inner ones style it.
    for block in reversed(list(foreign.iter())):
        found = declarations(block.get("style", ""))
        style |= found if "justify-content" in found else {k: v for k, v in found.items() if k not in style}
    lines = [" ".join(line.split()) for line in "".join(_words(foreign)).split("\n") if line.strip()]
    size = pixels(style.get("font-size"), 12)
    across, down = _alignment(style.get("justify-content")), _alignment(style.get("align-items"))

    width = pixels(style.get("width"), pixels(foreign.get("width")))
    height = pixels(style.get("height"), pixels(foreign.get("height")))
    x = pixels(foreign.get("x")) + pixels(style.get("margin-left")) + across * width
    top = pixels(foreign.get("y")) + pixels(style.get("padding-top"))
    top += down * (height - len(lines) * size * _LINE_HEIGHT)

    text = Element("text", {"font-size": f"{size:g}", "text-anchor": _ANCHORS[across]})
    text.set("fill", style.get("color", "currentColor"))
    text.attrib |= {name: style[name] for name in ("font-family", "font-weight") if name in style}
    for index, line in enumerate(lines):
        y = top + size * (index * _LINE_HEIGHT + _BASELINE)
        SubElement(text, "tspan", x=f"{x:g}", y=f"{y:g}").text = line
    return text


def _alignment(value: str | None) -> float:
    return 0.5 if "center" in (value or "") else 1 if "end" in (value or "") else 0


def _words(element: Element) -> Iterator[str]:
    """Yield the element's text, with a line feed wherever HTML would break the line."""
    edge = "\n" if element.tag in _BLOCKS else ""
    yield edge + (element.text or "").replace("\n", " ")
    for child in element:
        if child.tag not in _UNSEEN:
            yield from _words(child)
        yield (child.tail or "").replace("\n", " ")
    yield edge
