"""Fills a template and writes it as SVG that is also safe inside an HTML page."""

import hashlib
import math
from collections.abc import Mapping
from xml.etree.ElementTree import Element, tostring

from kernelfoundry_gui.figures.diagram.allowed import PROPERTIES, declarations, safe_value
from kernelfoundry_gui.figures.diagram.document import read_document
from kernelfoundry_gui.figures.diagram.errors import TemplateError
from kernelfoundry_gui.figures.diagram.expressions import UNDEFINED
from kernelfoundry_gui.figures.diagram.html_labels import pixels
from kernelfoundry_gui.figures.diagram.placeholders import fill_text, parse_text
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.text import drawable
from kernelfoundry_gui.support.units import NOT_COLLECTED

SEE_DOCS = "docs/templates.md describes templates."

_LARGEST_SCALE = 1.8
_LAYOUT = "display: block; width: 100%; height: auto; margin: 0 auto; overflow: hidden"
_WHITE_PAGE = "background: #fff; border-radius: 6px"
_FALSE = ("", "0", "0.0", "False", NOT_COLLECTED, UNDEFINED)
# On the outermost element these would draw outside the diagram's box, or change how the page lays it out.
_ROOT_PROPERTIES = PROPERTIES - {"filter", "display", "clip-path"}


class Template:
    """An SVG template that is checked once and then filled any number of times."""

    def __init__(self, source: str | bytes, origin: object = "The template") -> None:
        try:
            self._root = read_document(source)
            self._view_box = _view_box(self._root)
            for element in self._root.iter():
                for text in (element.text, element.tail, *element.attrib.values()):
                    parse_text(text or "")
        except TemplateError as error:
            raise InputError(origin, str(error), SEE_DOCS) from error
        self._follows_theme = any(
            "currentcolor" in value.lower()
            for element in self._root.iter()
            for value in element.attrib.values()
        )

    def fill(self, values: Mapping[str, object], pipe_pct: Mapping[str, float | None]) -> str:
        """Fill it with `values`, by placeholder name, and each pipe's utilisation from 0 to 100."""
        root = _filled(self._root, values)
        for element in root.iter():
            if (pipe := element.get("data-XVE")) is not None:
                _scale_bar(element, pipe_pct.get(pipe))
        self._frame(root)
        ids = _unique_ids(root)
        _, _, width, height = self._view_box
        own_style = safe_value("style", root.attrib.pop("style"), ids)
        styles = [_LAYOUT, f"max-width: {width * _LARGEST_SCALE:g}px", own_style]
        if not self._follows_theme:
            styles.append(_WHITE_PAGE)
        for element in root.iter():
            safe = {name: safe_value(name, value, ids) for name, value in element.items()}
            element.attrib = {name: value for name, value in safe.items() if value is not None}
        frame = {"xmlns": "http://www.w3.org/2000/svg", "width": f"{width:g}", "height": f"{height:g}"}
        root.attrib = frame | {"style": "; ".join(filter(None, styles))} | root.attrib
        return drawable(tostring(root, "unicode", short_empty_elements=False))

    def _frame(self, root: Element) -> None:
        styles = declarations(root.get("style", "")).items()
        root.attrib = {k: v for k, v in root.items() if k in _ROOT_PROPERTIES or k == "aria-label"}
        root.set("style", ";".join(f"{name}:{value}" for name, value in styles if name in _ROOT_PROPERTIES))
        root.set("viewBox", " ".join(f"{number:g}" for number in self._view_box))


def _view_box(root: Element) -> list[float]:
    given = [pixels(number, math.nan) for number in root.get("viewBox", "").replace(",", " ").split()]
    # Without a size, a browser gives an SVG 300 x 150 pixels.
    box = given or [0, 0, pixels(root.get("width"), 300), pixels(root.get("height"), 150)]
    if len(box) != 4 or any(map(math.isnan, box)) or min(box[2:]) <= 0:
        raise TemplateError("its viewBox or size is not a rectangle")
    return box


def _filled(element: Element, values: Mapping[str, object]) -> Element:
    copy = Element(element.tag, {name: fill_text(value, values) for name, value in element.items()})
    copy.text, copy.tail = (fill_text(text or "", values) for text in (element.text, element.tail))
    if copy.attrib.pop("data-if", "1").strip() in _FALSE:
        # Of an element without a tag, only the text after it is written.
        copy.tag, copy.attrib, copy.text = None, {}, ""  # type: ignore[assignment]
    else:
        copy.extend([_filled(child, values) for child in element])
    return copy


def _scale_bar(holder: Element, pct: float | None) -> None:
    """Scale the holder's first rectangle from its lower edge, or make it a dashed outline without `pct`."""
    bar = next(holder.iter("rect"), None)
    if bar is None:
        return
    if pct is None or not math.isfinite(pct):
        bar.set("style", "fill: none; stroke: gray; stroke-dasharray: 4 3; pointer-events: all")
        bar[:] = [title := Element("title")]
        title.text = NOT_COLLECTED
        return
    full = pixels(bar.get("height"))
    height = full * min(max(pct / 100, 0), 1)
    bar.attrib |= {"y": f"{pixels(bar.get('y')) + full - height:g}", "height": f"{height:g}"}


def _unique_ids(root: Element) -> dict[str, str]:
    """Map each id to a name with the drawing's hash. Ids are page-wide, so drawings must not clash."""
    names = [name for element in root.iter() if (name := element.get("id"))]
    if not names:
        return {}
    content = ascii([(element.attrib, element.text, element.tail) for element in root.iter()])
    digest = hashlib.sha256(content.encode()).hexdigest()[:12]
    return {name: f"diagram-{digest}-{index}" for index, name in enumerate(names)}
