"""The few components that the pages are made of."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import msgspec
from nicegui import ui

from kernelfoundry_gui.export.tables import to_csv
from kernelfoundry_gui.figures.plotly_parts import Figure
from kernelfoundry_gui.support.text import searchable
from kernelfoundry_gui.ui.server.downloads import download
from kernelfoundry_gui.ui.window.links import following
from kernelfoundry_gui.ui.window.state import Go, State
from kernelfoundry_gui.ui.window.styling import plotly_url
from kernelfoundry_gui.views.fragments import paged
from kernelfoundry_gui.views.rows import Row

_Row = TypeVar("_Row")

_ROWS_PER_PAGE = 25
_EMIT_ACTION = """(event) => {
  const target = event.target.closest("button[data-act]");
  if (target) emit(target.dataset.act, target.dataset.arg ?? "");
}"""
# The page's sanitizer trims an attribute, and drops one that holds `-->`, `]>` or `</style`, as a name may.
# An invisible character at those places keeps the value whole.
_JOINER = "\u2060"
_ATTRIBUTE_VALUE = re.compile(r'(?:(?<= data-arg=")|(?<= title=")|(?<= aria-label="))[^"]*')
_FRAGILE_PLACE = re.compile(r"(?<=[-!\]])(?=&gt;)|(?<=&lt;)(?=/)|^(?=\s)|(?<=\s)\Z")


class Widget(Protocol):
    def show(self, content: Any, /) -> None: ...


Contents = dict[Widget, Any]
"""What each widget is to show. None is nothing."""


def show_all(contents: Contents) -> None:
    """Put contents, which a worker thread has worked out, on the page."""
    for widget, content in contents.items():
        widget.show(content)


class Box(ui.element):
    def show(self, content: object) -> None:
        """Hide the box unless there is content for it."""
        self.set_visibility(bool(content))


def box(classes: str = "", tag: str = "div") -> Box:
    return Box(tag).classes(classes)


class Note(ui.label):
    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.classes("kf-muted kf-small")

    def show(self, text: str | None) -> None:
        self.set_text(text or "")


class Fragment(ui.html):
    """HTML from our templates. A button in it with `data-act` and `data-arg` calls `on_action`."""

    def __init__(self, on_action: Callable[[str, str], object] | None = None, tag: str = "div") -> None:
        super().__init__(tag=tag)
        self.classes("kf-fragment")
        if on_action:
            self.on(
                "click",
                lambda event: on_action(*(str(text).replace(_JOINER, "") for text in event.args)),
                js_handler=_EMIT_ACTION,
            )

    def show(self, html: str | None) -> None:
        self.set_content(
            _ATTRIBUTE_VALUE.sub(lambda value: _FRAGILE_PLACE.sub(_JOINER, value[0]), html or "")
        )


def links(go: Go) -> Fragment:
    """Add a fragment whose buttons change the window's state."""
    return Fragment(lambda action, argument: go(**following(action, argument)))


class Chart(ui.element, component="../assets/chart.js"):
    def __init__(self, name: str, on_pick: Callable[[Any], object] | None = None) -> None:
        super().__init__()
        self.props["library"] = plotly_url()
        self.props["name"] = name
        if on_pick:
            self.on("pick", lambda event: None if event.args in (None, "", []) else on_pick(event.args))

    def show(self, figure: Figure | None) -> None:
        self.set_visibility(figure is not None)
        # The figure is sent as text, which spares both Python and Vue from watching every number in it.
        text = msgspec.json.encode(figure).decode() if figure else None
        if figure and text != self.props.get("figure"):
            self.props.update({"figure": text, "layoutHeight": figure["layout"]["height"]})


class Choice(Fragment):
    """A row of buttons, of which one or several are pressed."""

    def __init__(self, label: str, options: Mapping[Any, str], on_choice: Callable[[Any], object]) -> None:
        self.options = dict(options)
        self.pressed: Collection[object] = ()
        by_text = {str(value): value for value in options}
        super().__init__(lambda _, text: on_choice(by_text[text]) if text in by_text else None)
        self.classes("kf-choice").props.update({"role": "group", "aria-label": label, "title": label})

    def show(self, pressed: Collection[object] | None) -> None:
        """Draw the buttons with these values pressed. None hides them all, and a dict those that it lacks."""
        self.set_visibility(pressed is not None)
        self.pressed = values = pressed or ()
        states = values if isinstance(values, dict) else {value: value in values for value in self.options}
        button = '<button data-act="choose" data-arg="{}" aria-pressed="{}">{}</button>'
        shown = ((value, text) for value, text in self.options.items() if value in states)
        super().show("".join(button.format(value, str(states[value]).lower(), text) for value, text in shown))


class Select(ui.select):
    """A drop-down that calls `on_choice` for the user's choices, but not for values that `show` sets."""

    least = 2
    _offering = False

    def __init__(self, label: str | None, on_choice: Callable[[Any], object], classes: str = "") -> None:
        super().__init__({}, label=label, on_change=lambda event: self._offering or on_choice(event.value))
        self.props("dense outlined options-dense stack-label").classes(f"kf-select {classes}")

    def show(self, menu: tuple[Mapping[Any, str], object]) -> None:
        """Set the options and the value. With fewer options than `least`, the drop-down is hidden."""
        options, value = menu
        self.set_visibility(len(options) >= self.least)
        if (list(options.items()), value) != (list(dict(self.options).items()), self.value):
            self._offering = True
            self.set_options(dict(options), value=value if value in options else None)
            self._offering = False


class SearchBox(ui.input):
    """A field that calls `on_search` for what the user types, but not for the text that `show` sets."""

    _showing = False

    def __init__(self, label: str, on_search: Callable[[str], object]) -> None:
        super().__init__(
            placeholder=label, on_change=lambda event: self._showing or on_search(event.value or "")
        )
        self.props("dense outlined clearable debounce=150").classes("kf-search").props["aria-label"] = label

    def show(self, text: str) -> None:
        if text != (self.value or ""):
            self._showing = True
            self.set_value(text)
            self._showing = False


def icon_button(icon: str, label: str, on_click: Callable[[], object]) -> ui.button:
    button = ui.button(icon=icon, color=None, on_click=on_click).props("flat dense round").classes("kf-icon")
    button.props.update({"aria-label": label, "title": label})
    return button


def flat_button(
    text: str, on_click: Callable[[], object] | None, icon: str | None = None, title: str | None = None
) -> ui.button:
    button = ui.button(text, icon=icon, color=None, on_click=on_click).props("flat no-caps dense")
    button.props["title"] = title
    return button.classes("kf-button")


def text_button(text: str, label: str, on_click: Callable[[], object] | None = None) -> ui.element:
    button = ui.html(text, tag="button").classes("kf-link kf-small")
    button.props.update({"aria-label": label, "title": label})
    return button.on("click", on_click) if on_click else button


def download_csv(name: str, rows: Callable[[], Iterable[Row]]) -> None:
    """Call `rows` in a worker thread, and save them. Without a BOM, Excel reads the local code page."""
    download(f"{name}.csv", lambda out: out.write(to_csv(rows()).encode("utf-8-sig", "replace")))


class CsvButton:
    def __init__(self, name: str, text: str = "CSV") -> None:
        self._name = name
        self._rows: Callable[[], Iterable[Row]] = tuple
        text_button(text, f"Download {name} as CSV", self._save)

    def show(self, rows: Callable[[], Iterable[Row]]) -> None:
        """Offer these rows. They are worked out anew for each request, since a browser may ask twice."""
        self._rows = rows

    def _save(self) -> None:
        if next(iter(self._rows()), None) is None:
            ui.notify("There is nothing here to save.")
        else:
            download_csv(self._name, self._rows)


class Section(Box):
    """A titled box, which passes what it is to show on to its `body`, if it has one.

    The `controls` stand beside the title. Then comes a button for the rows, if their `csv` file has a name.
    """

    def __init__(
        self, title: str, body: Fragment | Chart | None = None, *controls: ui.element, csv: str = ""
    ) -> None:
        super().__init__("section")
        with self.classes("kf-section"), box(tag="header") as self.header:
            self.title = Fragment(tag="h3")
            for control in controls:
                control.move(self.header)
            if csv:
                self.csv = CsvButton(csv)
        self.title.show(title)
        self._body = body
        if body:
            body.move(self)

    def show(self, content: Any) -> None:
        super().show(content)
        if self._body:
            self._body.show(content)

    def columns(self) -> Box:
        with self:
            return box("kf-columns")


def chart_menu(label: str) -> Box:
    """Add a menu for the controls of a chart that few people change, and return the box that holds them."""
    with box("kf-menu", "details"):
        ui.html("⋯", tag="summary").props.update({"aria-label": label, "title": label})
        return box()


class NumberField(ui.element):
    """A small field for a count from 1 up. Any other input is reported as None."""

    def __init__(self, suffix: str, label: str, on_change: Callable[[int | None], object]) -> None:
        super().__init__("label")
        self._label, self._on_change, self._shown = label, on_change, ""
        with self.classes("kf-count"):
            self._holder = box().style("display: contents")
            ui.label(suffix)
        self.props["title"] = label

    def _changed(self, text: str) -> None:
        self._shown = text
        self._on_change(int(text) or None if text.isascii() and text.isdigit() and len(text) < 12 else None)

    def show(self, number: int | None) -> None:
        self.set_visibility(number is not None)
        if number is None or self._shown == str(number):
            return
        self._shown = str(number)
        # Vue writes `value` back on every redraw of the page, even over what is being typed.
        with self._holder.clear():
            field = box(tag="input").props("type=number min=1 step=1")
        field.props.update({"defaultValue": self._shown, "aria-label": self._label})
        field.on("change", lambda e: self._changed(str(e.args)), js_handler="(e) => emit(e.target.value)")


class PagedTable(Section):
    """A searchable table that sends the browser only one page of rows at a time."""

    def __init__(self, title: str, search_label: str, csv_name: str, go: Go) -> None:
        self._search, self._table = SearchBox(search_label, lambda text: go(search=text)), links(go)
        super().__init__(title, None, self._search, csv=csv_name)
        self._table.move(self)

    def contents(
        self,
        state: State,
        rows: Sequence[_Row],
        text: Callable[[_Row], str],
        table: Callable[[Sequence[_Row]], str],
    ) -> Contents:
        """`text` gives a row's searchable text, and `table` renders a page of rows."""
        words = searchable(state.search).split()
        found = [row for row in rows if all(word in searchable(text(row)) for word in words)]
        part, pager = paged(len(found), state.page, _ROWS_PER_PAGE)
        return {self._search: state.search, self._table: str(table(found[part])) + str(pager)}
