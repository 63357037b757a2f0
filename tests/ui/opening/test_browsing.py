import os
from contextlib import closing

import pytest

from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.scratch import scratch_path
from kernelfoundry_gui.support.settings import load_settings, remember_source
from kernelfoundry_gui.ui.opening import uploads
from kernelfoundry_gui.ui.opening.places import Browser, without_password
from kernelfoundry_gui.workspace.workspace import Workspace
from tests.ui.helpers import write_chrome_trace
from tests.waiting import run_coroutine


@pytest.fixture
def workspace(tmp_path):
    for name in (
        "given/run-10/t.json",
        "given/run-2/t.json",
        "given-not/t.json",
        "loose/a.json",
        "loose/b.json",
    ):
        write_chrome_trace(tmp_path / name, 3)
    with closing(Workspace([str(tmp_path / "given"), str(tmp_path / "loose/a.json")])) as opened:
        yield opened


def names(listing):
    return [place.name for place in listing.places]


def test_folders_come_first_in_natural_order_without_hidden_files(workspace, tmp_path):
    (tmp_path / "given/.hidden").touch()
    (tmp_path / "given/a.txt").write_bytes(b"12345")
    listing = Browser(workspace, confined=False).listing(str(tmp_path / "given"))
    assert [(place.name, place.size) for place in listing.places] == [
        ("run-2", ""),
        ("run-10", ""),
        ("a.txt", "5 B"),
    ]


def test_opened_sources_are_remembered_by_absolute_path(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    browser = Browser(workspace, confined=False)
    browser.open([browser.typed(' "given-not" ', "")])
    browser.open(["loose/a.json", "loose/b.json"])
    with pytest.raises(InputError):
        browser.open(["missing"])
    assert browser.recent() == [str(tmp_path / "loose"), str(tmp_path / "given-not")]


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("postgresql://team:hunter2@db:5432/runs", "postgresql://team@db:5432/runs"),
        ("postgres://team:hun@ter2@db/runs?sslmode=require", "postgresql://team@db/runs?sslmode=require"),
        ("postgresql://db/runs?user=team&password=hunter2&sslpassword=hunter2", "postgresql://team@db/runs"),
        ("postgresql:///runs?host=/run/db", "postgresql:///runs?host=%2Frun%2Fdb"),
    ],
)
def test_a_url_is_stored_without_its_password(url, stored):
    assert without_password(url) == stored


def test_confined_it_lists_and_opens_what_was_given_even_once_closed(workspace, tmp_path):
    remember_source("/elsewhere")
    Browser(workspace, confined=True)
    workspace.sources.close()
    browser = Browser(workspace, confined=True)
    assert names(browser.first_listing()) == [str(tmp_path / "given"), str(tmp_path / "loose/a.json")]
    assert [step.name for step in browser.listing(str(tmp_path / "given/run-2")).trail] == ["given", "run-2"]
    assert len(browser.open([str(tmp_path / "given/run-2"), str(tmp_path / "loose/a.json")])) == 2
    assert browser.recent() == []
    assert load_settings().recent == ("/elsewhere",)


@pytest.mark.parametrize("path", [".", "given-not", "given/../given-not", "loose", "loose/b.json", "missing"])
def test_confined_it_refuses_everything_else(workspace, tmp_path, path):
    browser = Browser(workspace, confined=True)
    for attempt in (browser.listing, browser.is_folder, lambda source: browser.open([source])):
        with pytest.raises(InputError, match="outside the given sources"):
            attempt(str(tmp_path / path))


def test_confined_it_refuses_urls(workspace, tmp_path):
    with pytest.raises(InputError, match="Database URLs"):
        Browser(workspace, confined=True).open([f"sqlite:///{tmp_path}/given/kernels.sqlite3"])


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_confined_it_does_not_follow_a_link_out(workspace, tmp_path):
    browser = Browser(workspace, confined=True)
    (tmp_path / "given/out").symlink_to(tmp_path / "given-not")
    assert names(browser.listing(str(tmp_path / "given"))) == ["run-2", "run-10"]
    with pytest.raises(InputError, match="outside the given sources"):
        browser.open([str(tmp_path / "given/out/t.json")])


@pytest.fixture
def upload():
    upload = uploads.Upload()
    yield upload
    upload.discard()


def send(upload, name, *chunks, announced=0):
    async def content():
        for chunk in chunks:
            yield chunk

    run_coroutine(upload.add(name, announced, content()))


@pytest.mark.parametrize("name", ["", "/a", "../a", "run/../../a", "run//a", "..\\a", "a\0", "d/" * 20 + "a"])
def test_a_dropped_name_cannot_leave_its_folder(upload, name):
    scratch = scratch_path().parent
    before = set(scratch.rglob("*"))
    with pytest.raises(InputError, match=r"not a usable file name|nested"):
        send(upload, name, b"x")
    assert set(scratch.rglob("*")) == before


def test_a_drop_is_limited_by_what_is_announced_and_by_what_arrives(upload, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES", 10)
    send(upload, "run/ü.csv", b"123", b"456")
    with pytest.raises(InputError, match="dropped twice"):
        send(upload, "run/ü.csv")
    with pytest.raises(InputError, match="over the limit"):
        send(upload, "announced.csv", announced=5)
    with pytest.raises(InputError, match="over the limit"):
        send(upload, "unannounced.csv", b"1234", b"5")
