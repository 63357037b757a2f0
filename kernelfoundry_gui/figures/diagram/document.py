"""Reads a template's XML into a tree of the elements that we draw."""

from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from kernelfoundry_gui.figures.diagram.allowed import ELEMENTS, TEXT_ONLY, is_allowed_attribute
from kernelfoundry_gui.figures.diagram.errors import TemplateError
from kernelfoundry_gui.figures.diagram.html_labels import as_svg_text

LARGEST_TEMPLATE = 2_000_000
_DEEPEST_NESTING = 100


def read_document(source: str | bytes) -> Element:
    if len(source) > LARGEST_TEMPLATE:
        raise TemplateError(
            f"larger than {LARGEST_TEMPLATE // 1_000_000} MB, which is too large for a template"
        )
    root = _parse(source)
    if root.tag != "svg":
        raise TemplateError(f"not an SVG: it starts with <{root.tag[:40]}>")
    return _drawable(root)


def _parse(source: str | bytes) -> Element:
    builder, depth = TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > _DEEPEST_NESTING:
            raise TemplateError(f"its elements are nested more than {_DEEPEST_NESTING} deep")
        builder.start(tag.removeprefix("svg:"), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.removeprefix("svg:"))

    def doctype(_name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise TemplateError("its DOCTYPE declares entities or attributes, which templates may not do")

    # Expat loads no external DTD unless it is given a handler for one.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = doctype
    parser.SkippedEntityHandler = lambda name, _: builder.data(html5.get(f"{name};", ""))
    try:
        parser.Parse(source.lstrip("\ufeff \t\r\n") if isinstance(source, str) else source.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise TemplateError(f"not well-formed XML ({error})") from error
    return builder.close()


def _drawable(element: Element) -> Element:
    attributes = {name.removeprefix("xlink:"): value for name, value in element.items()}
    kept = Element(element.tag, {k: v for k, v in attributes.items() if is_allowed_attribute(element.tag, k)})
    if element.tag in TEXT_ONLY:
        kept.text = "".join(element.itertext())
        return kept
    holds_text = element.tag in ("text", "tspan")
    kept.text = element.text if holds_text else None
    for child in element:
        tail = (child.tail or "") if holds_text else ""
        child = _stand_in(child, holds_text)
        if child.tag in ELEMENTS:
            kept.append(_drawable(child))
        if len(kept):
            kept[-1].tail = (kept[-1].tail or "") + tail
        elif tail:
            kept.text = (kept.text or "") + tail
    return kept


def _stand_in(element: Element, in_text: bool) -> Element:
    """Return a drawable stand-in for a `foreignObject`, `switch` or link, and other elements unchanged."""
    if element.tag == "foreignObject":
        return as_svg_text(element)
    if element.tag == "switch":
        del element[1:]
    if element.tag in ("a", "switch"):
        element.tag = "tspan" if in_text else "g"
    return element
