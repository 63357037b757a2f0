"""Files and folders that are named by themselves keep the GPU that their parent folder names."""

import pytest

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.sources.opening import open_with_paths
from tests.readers.support import GROUP_COLUMNS, metrics, only_run, write

DEVICES = "Device #0: [0:3:0.0] Arc A\n"


@pytest.mark.parametrize(
    "name", ["p.csv", "ComputeBasic/p.csv", "Custom/ComputeBasic/p.csv", "app.41/metrics/metrics_0.csv"]
)
def test_a_file_or_its_folder_finds_a_device_list_of_any_name(tmp_path, name):
    write(tmp_path / "saved.out", DEVICES)
    path = write(tmp_path / name, metrics())
    assert only_run(path).worker == only_run(path.parent).worker == {"gpu_name": "Arc A"}


def test_a_run_of_its_own_takes_no_gpu_from_above(tmp_path):
    write(tmp_path / "devices.txt", DEVICES)
    path = write(tmp_path / "other/p.csv", metrics())
    assert only_run(path).worker == only_run(path.parent).worker == only_run(tmp_path).worker == {}


def test_the_search_is_bounded_and_starts_with_likely_names(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NEIGHBOURS", 2)
    path, listed = write(tmp_path / "a.csv", metrics()), write(tmp_path / "z.txt", DEVICES)
    write(tmp_path / "b.txt", "notes")
    assert only_run(path).worker == {}
    listed.rename(tmp_path / "z-devices.txt")
    assert only_run(path).worker == {"gpu_name": "Arc A"}


def test_ticked_folders_are_joined_only_where_they_are_one_run(tmp_path):
    write(tmp_path / "devices.txt", DEVICES)
    passes = [
        write(tmp_path / f"pass{n}/p.csv", metrics(group)).parent for n, group in enumerate(GROUP_COLUMNS)
    ]
    (source,) = open_with_paths([str(path) for path in passes[:2]], join_folders=True)
    (run,) = source.catalog.load(".").runs
    assert ([table.group for table in run.groups], run.worker) == (
        [*GROUP_COLUMNS][:2],
        {"gpu_name": "Arc A"},
    )
    again = write(tmp_path / "again/p.csv", metrics()).parent
    assert len(open_with_paths([str(passes[0]), str(again)], join_folders=True)) == 2
