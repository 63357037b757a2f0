"""A real server's password, followed through every command, the window and the settings."""

import json
from urllib.parse import quote

import pytest

from devtools.harness import Launcher
from kernelfoundry_gui.cli import main
from tests.cli.profiles import attempt
from tests.readers.sources.database.databases import COLUMNS, PASSWORD
from tests.ui.helpers import request

# Its start is the same in every encoding.
SECRET = PASSWORD[:4]
# The app puts into a page's HTML only what loads at once. This one waits, however busy the machine is.
# The list's speed-ups wait for a browser, which would make NiceGUI send the page there and then.
PATIENT_APP = """
import asyncio
from kernelfoundry_gui.cli import main
from kernelfoundry_gui.ui.window import sidebar, window
window._FIRST_LOAD_SECONDS = None
sidebar.KernelList._fill_speedups = lambda *_: asyncio.sleep(0)
main()
"""


@pytest.fixture
def source(postgres):
    assert SECRET in postgres.source and quote(SECRET) == SECRET
    row = attempt(1, {"a": 1e5}, {"a": 2e5})
    postgres.add(1, **{name: cell for name, cell in row.items() if name in COLUMNS})
    postgres.add(2, task_name="damaged", profiler_data={"bmg": {"unitrace": {"a.metrics.1": "nonsense"}}})
    return postgres.source


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("summary {0}", 0),
        ("summary {0} --format csv", 0),
        ("summary {0} --id 2", 2),
        ("summary {0} --id 3", 2),
        ("compare {0} --format json --min-speedup 1", 1),
        ("compare {0} --id 1 --reference {0} --reference-id 1 --format markdown", 0),
        ("compare {0} --reference {0}", 2),
        ("trace {0} --id 1 -o {1}", 0),
        ("report {0} --id 1 -o {1}", 0),
        ("report {0} -o {1}", 0),
    ],
)
def test_commands_and_their_files(source, tmp_path, capsys, line, code):
    out = tmp_path / "out"
    assert main([word.format(source, out) for word in line.split()]) == code
    shown = "".join(capsys.readouterr()) + (out.read_text(encoding="utf-8") if out.exists() else "")
    assert shown and SECRET not in shown


def test_the_window_its_log_and_its_settings(source, server, tmp_path_factory):
    with Launcher(tmp_path_factory) as launch:
        app = launch.python("-c", PATIENT_APP, source, "--port", "0", "--no-browser")
        pages = [request(app, f"/?id={row}").text for row in (1, 2, 3)]
        server.stop()
        try:
            pages.append(request(app, "/?id=1").text)
        finally:
            server.start()
        app.stop()
    place = f"127.0.0.1:{server.port}/postgres"
    assert "2.00× faster" in pages[0] and all(place in page for page in pages[2:])
    assert "cannot reach the database" in pages[3]
    settings = (app.config / "settings.json").read_text(encoding="utf-8")
    assert json.loads(settings)["recent"] == [f"postgresql://team@{place}"]
    assert SECRET not in "".join([*pages, app.output, settings])
