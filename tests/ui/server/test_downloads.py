import re

import pytest

from kernelfoundry_gui.ui.server.downloads import file_name
from tests.ui.helpers import eventually, request, temporary_files


def links(app, page="/"):
    found = re.finditer(r"/_kernelfoundry/download/[\w-]{32}/([\w.]+)", request(app, page).text)
    return {match[1]: match[0] for match in found}


def test_content_is_written_for_each_request_and_not_before(app):
    before = app.stdout.count("writing")
    path = links(app)["write_greeting.html"]
    for _ in range(2):
        response = request(app, path)
        assert (response.status, response.text) == (200, "grüß\n")
    assert response.headers["Content-Disposition"] == 'attachment; filename="write_greeting.html"'
    assert response.headers["Cache-Control"] == "no-store"
    eventually(lambda: app.stdout.count("writing") == before + 2 and not temporary_files(app))


def test_an_input_error_is_plain_text_and_leaves_no_file(app):
    response = request(app, links(app)["write_and_fail.html"])
    assert (response.status, response.text) == (422, "<b>run.csv</b>: is gone. Open it again.")
    assert response.headers["Content-Type"].startswith("text/plain")
    assert not temporary_files(app)


def test_links_differ_by_tab_and_go_with_it(app):
    first, second = (links(app)["write_and_fail.html"] for _ in range(2))
    assert first != second
    request(app, "/forget")
    response = request(app, first)
    assert response.status == 404
    assert "has expired" in response.text


def test_a_tab_keeps_only_its_newest_links(app):
    paths = links(app, "/many")
    assert [request(app, paths[f"{number}.txt"]).status for number in (0, 1, 64)] == [404, 200, 200]


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("softmax #2.json", "softmax _2.json"),
        ('../k<T>:"a"\r\n.csv', "_k_T_a_.csv"),
        ("größe", "größe"),
        ("..", "download"),
        ("ü" * 5000 + ".html", "ü" * 50 + ".html"),
    ],
    ids=["hash", "markup and path", "letters", "dots", "long"],
)
def test_names_become_safe_file_names(name, safe):
    assert file_name(name) == safe
