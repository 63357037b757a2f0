"""The values with which a template styles a figure's text and a link's arrow."""

from kernelfoundry_gui.figures.theme import ALERT_COLOUR, FONT

COMMON = {"font": FONT, "alert": ALERT_COLOUR}

_THINNEST, _THICKEST = 1.5, 10
_SMALLEST_HEAD = 7


def text_looks(name: str, text: str, title: str, known: bool) -> dict[str, object]:
    return {
        name: text,
        f"{name}.title": title,
        f"{name}.weight": 600 if known else 400,
        f"{name}.ink": 1 if known else 0.66,
    }


def link_looks(name: str, weight: float, colour: str | None, dashed: bool) -> dict[str, object]:
    """Style an arrow by `weight`, from 0 to 1. Without `colour` it is faint, in the text's colour."""
    width = _THINNEST + (_THICKEST - _THINNEST) * min(weight, 1)
    return {
        f"{name}.width": round(width, 2),
        f"{name}.head": round(_SMALLEST_HEAD + (width - _THINNEST), 2),
        f"{name}.dash": "4 3" if dashed else "none",
        f"{name}.colour": colour or "currentColor",
        f"{name}.opacity": 1 if colour else 0.35,
    }
