import csv
import io
import re

import pytest
from markdown_it import MarkdownIt

from kernelfoundry_gui.export.tables import to_csv, to_markdown


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", "a\t=1", "a\n=1", 'a;"=1']
)
def test_no_cell_starts_a_formula_under_any_separator(text):
    written = to_csv([{text: text}])
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if re.match(r'[\s"]*[=+\-@]', cell)]


def test_numbers_stay_numbers_and_the_unknown_is_empty():
    rows = [{"name": 'f<a, "b">', "x": -1.5, "y": 4e15}, {"name": "é", "x": float("nan"), "z": None}]
    assert to_csv(rows) == 'name,x,y,z\n"f<a, ""b"">",-1.5,4000000000000000,\né,,,\n'


@pytest.mark.parametrize(
    "text", ["a|b", "<img src=x>", "[a](b) ![c](d)", "__GEMM__ *x* `y` ~~z~~", "&lt; \\", "a\\|b"]
)
def test_markdown_cells_stay_text(text):
    tokens = (
        MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(["one", "two"], [[text, "x\ny"]]))
    )
    cells = [[(child.type, child.content) for child in token.children] for token in tokens if token.children]
    assert cells[2:] == [[("text", text)], [("text", "x y")]]
