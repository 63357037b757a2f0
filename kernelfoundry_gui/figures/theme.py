"""Colours. Sides take Okabe and Ito's blue and orange, which colour-blind readers can tell apart."""

from dataclasses import dataclass

SIDE_COLOURS = {"custom": "#1f7fc4", "reference": "#d9820b"}
IDEAL_COLOUR = "#009e73"
ALERT_COLOUR = "#d1495b"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, 'DejaVu Sans', sans-serif"


@dataclass(frozen=True)
class Theme:
    text: str
    muted: str
    grid: str
    surface: str


LIGHT = Theme(text="#1c2430", muted="#5d6979", grid="#e6e9ee", surface="#ffffff")
DARK = Theme(text="#e4e8ee", muted="#9aa6b5", grid="#2a323e", surface="#181d25")


def theme(dark: bool) -> Theme:
    return DARK if dark else LIGHT
