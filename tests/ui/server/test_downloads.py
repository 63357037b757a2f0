import pytest

from kernelfoundry_gui.ui.server.downloads import MOST_PER_TAB, file_name
from tests.ui.helpers import TINY_APP, links, request, temporary_files, used_link
from tests.waiting import eventually


@pytest.fixture
def app(app):
    """Return the shared server, and close the test's tabs afterwards, which removes their files."""
    yield app
    request(app, "/forget")
    eventually(lambda: not temporary_files(app))


def test_content_is_written_once_for_each_request_and_not_for_a_button(launch):
    app = launch.python(TINY_APP)
    assert "Save" in request(app).text
    path = links(app, "/link/write_greeting")["write_greeting.html"]
    for _ in range(2):
        response = request(app, path)
        assert (response.status, response.text) == (200, "grüß\n")
    assert response.headers["Content-Disposition"] == 'attachment; filename="write_greeting.html"'
    assert response.headers["Cache-Control"] == "no-store"
    eventually(lambda: not temporary_files(app))
    app.stop()
    assert app.stdout.count("writing") == 2


def test_an_input_error_is_plain_text_and_leaves_no_file(app):
    response = request(app, used_link(app, "write_and_fail"))
    assert (response.status, response.text) == (422, "<b>run.csv</b>: is gone. Open it again.")
    assert response.headers["Content-Type"].startswith("text/plain")
    assert not temporary_files(app)


def test_links_differ_by_tab_and_go_with_it(app):
    first, second = (links(app, "/link/write_greeting")["write_greeting.html"] for _ in range(2))
    assert first != second
    assert len(temporary_files(app)) == 2
    request(app, "/forget")
    response = request(app, first)
    assert response.status == 404
    assert "has expired" in response.text
    assert not temporary_files(app)


def test_a_tab_keeps_only_its_newest_links_and_their_files(app):
    oldest, *kept = links(app, "/many").values()
    assert len(temporary_files(app)) == len(kept) == MOST_PER_TAB
    assert [request(app, path).status for path in (oldest, kept[0], kept[-1])] == [404, 200, 200]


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
