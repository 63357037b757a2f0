from contextlib import ExitStack, closing

import pytest
from pytest import approx

from kernelfoundry_gui.model.bundled import SAMPLES
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.workspace import sources
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Selection
from kernelfoundry_gui.workspace.workspace import Workspace
from tests.cli.profiles import write_attempt, write_metrics


@pytest.fixture
def opened(monkeypatch):
    """Opens sources, and gives the workspace and its items."""
    monkeypatch.setattr(sources, "_POLL_SECONDS", 0)
    with ExitStack() as stack:

        def open_(*paths, **options):
            workspace = stack.enter_context(closing(Workspace(list(map(str, paths)), **options)))
            return workspace, workspace.sources.page(among=workspace.given)[0]

        yield open_


def test_a_changed_file_is_read_again_and_an_unchanged_one_is_not(opened, tmp_path):
    reference = write_metrics(tmp_path / "old.csv", [400_000] * 3)
    workspace, (item,) = opened(write_metrics(tmp_path / "new.csv"), reference=str(reference))
    first, version = workspace.pair(Selection(item.id)), workspace.sources.version()
    assert workspace.gpu_speedup(item) == approx(4)
    assert workspace.pair(Selection(item.id)).custom.analysis is first.custom.analysis
    assert workspace.sources.version() == version

    for path, times, speedup in ((tmp_path / "new.csv", [200_000] * 6, 2), (reference, [600_000] * 4, 3)):
        write_metrics(path, times)
        assert workspace.sources.version() != version
        version = workspace.sources.version()
        assert workspace.pair(Selection(item.id)).comparison.speedup == speedup
        assert workspace.gpu_speedup(item) == approx(speedup)


def test_new_and_removed_records_show_in_the_list(opened, tmp_path):
    first = write_attempt(tmp_path / "1.json", 1, {"a": 1e5}, {"a": 2e5})
    workspace, (item,) = opened(tmp_path)
    write_attempt(tmp_path / "2.json", 2, {"a": 1e5})
    first.unlink()
    workspace.sources.version()
    assert [other.entry.row_id for other in workspace.sources.page()[0]] == [2]
    assert workspace.gpu_speedup(item) is None
    with pytest.raises(InputError):
        workspace.pair(Selection(item.id))


def test_pages_run_on_across_sources_and_ids_survive_a_restart(opened):
    folders = SAMPLES / "softmax", SAMPLES / "gemm", SAMPLES / "transpose"
    workspace, items = opened(*folders)
    assert workspace.sources.page(offset=6, limit=2) == (items[6:8], 9)
    assert [item.entry.row_id for item in items] == list(range(1, 10))
    assert opened(folders[1])[1][0].id == items[7].id


def test_the_stored_reference_can_be_replaced_dropped_and_swapped(opened, tmp_path):
    write_attempt(tmp_path / "1.json", 1, {"a": 1e5}, {"a": 2e5})
    write_attempt(tmp_path / "2.json", 2, {"a": 5e5}, status="compiled")
    workspace, (first, second) = opened(tmp_path)

    def pair(**choices):
        return workspace.pair(Selection(first.id, **choices))

    assert pair().comparison.speedup == approx(2, rel=0.02)
    assert pair(reference=second.id).comparison.speedup == approx(5, rel=0.02)
    assert pair(reference=NO_REFERENCE).reference is None
    swapped = pair(reference=second.id, swapped=True)
    assert swapped.comparison.speedup == approx(0.2, rel=0.02)
    assert (swapped.custom.correct, swapped.own.label) == (False, "scale #1")


def test_a_chosen_device_fills_in_only_where_the_reference_names_none(opened, tmp_path):
    named = write_attempt(tmp_path / "1.json", 1, {"a": 1e5})
    workspace, (raw, record) = opened(write_metrics(tmp_path / "run.csv"), named)

    def devices(item, **choices):
        sides = workspace.pair(Selection(item.id, **choices)).sides
        return [side.analysis.gpu.device and side.analysis.gpu.device.id for side in sides]

    assert devices(raw, reference=record.id) == [None, "arc-b580"]
    assert devices(raw, reference=record.id, device="arc-pro-b60") == ["arc-pro-b60", "arc-b580"]
    workspace.device_choices = {raw.id: "arc-pro-b60", record.id: "arc-pro-b60"}
    assert devices(raw, reference=record.id) == ["arc-pro-b60", "arc-b580"]


def test_a_reference_must_be_one_profile(opened):
    with pytest.raises(InputError, match=r"holds 7 profiles.*--reference-id"):
        opened(SAMPLES / "gemm", reference=str(SAMPLES / "softmax"))


def test_the_default_source_is_the_searchs_database_or_else_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sources.default_sources() == [str(SAMPLES)]
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "kernels.sqlite3").touch()
    assert [tmp_path / source for source in sources.default_sources()] == [
        tmp_path / "runs" / "kernels.sqlite3"
    ]
