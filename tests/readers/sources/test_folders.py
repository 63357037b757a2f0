"""Which entries a folder lists, and how its catalog follows changes."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.sources import walk
from kernelfoundry_gui.support.bundled import MODELLED_MARK
from kernelfoundry_gui.support.errors import InputError
from tests.readers.support import (
    GROUP_COLUMNS,
    metrics,
    only_run,
    open_sources,
    profile_of,
    runs_of,
    trace,
    write,
)


def catalog_of(path):
    (catalog,) = open_sources([str(path)])
    return catalog


def keys(catalog, **query):
    return [entry.key for entry in catalog.entries(**query)]


def record(time, reference=None, **columns):
    def side(time):
        return time and {"bmg": {"unitrace": {"ComputeBasic.metrics.1": metrics(time=time)}}}

    row = {"task_name": "scale", "status": "correct", "job_id": 1, **columns}
    return json.dumps(row | {"profiler_data": side(time), "profiler_data_reference": side(reference)})


@pytest.mark.parametrize(
    "layout", ["{group}/p.csv", "pass{index}/p.csv", "{group}/app.4{index}/metrics/metrics_0.csv"]
)
def test_per_group_subfolders_are_one_run(tmp_path, layout):
    for index, group in enumerate(GROUP_COLUMNS):
        write(tmp_path / "gemm" / layout.format(group=group, index=index), metrics(group, device=None))
    (entry,) = catalog_of(tmp_path).entries()
    assert (entry.key, entry.task, entry.title, entry.modelled) == ("gemm", "gemm", "gemm", False)
    assert [table.group for table in only_run(tmp_path).groups] == list(GROUP_COLUMNS)


def test_result_dir_with_two_devices(tmp_path):
    for device in (0, 1):
        write(tmp_path / f"app.41/metrics/metrics_{device}.csv", metrics(time=10 + device, device=None))
    write(tmp_path / "app.41/chrome_trace.json", trace(2))
    write(tmp_path / "devices.txt", "Device #0: [0:3:0.0] Arc A\nDevice #1: [0:4:0.0] Arc B\n")
    runs = runs_of(tmp_path)
    assert [(run.unit, run.worker["gpu_name"], len(run.trace.read())) for run in runs] == [
        ("device 1", "Arc B", 1),
        ("device 0", "Arc A", 1),
    ]


def test_other_subfolders_are_entries(tmp_path):
    for name in ("naive/p.csv", "tiled/p.csv", "old/tiled/p.csv", ".cache/p.csv", "stray.csv"):
        write(tmp_path / name, metrics())
    assert [entry.task for entry in catalog_of(tmp_path).entries()] == [
        "naive",
        "old/tiled",
        "stray.csv",
        "tiled",
    ]


@pytest.mark.parametrize("packed", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_custom_and_reference_are_one_entry(tmp_path, packed):
    folder = tmp_path / "blur"
    write(folder / "custom/ComputeBasic/p.csv", f"# {MODELLED_MARK}\n" + metrics(time=100))
    write(folder / "reference/p.csv", metrics(time=300))
    write(folder / "worker_info.json", '{"gpu_name": "Arc A", "cores": 8}')
    write(folder / "reference/worker_info.json", '{"bmg": {"gpu_name": "Arc B"}}')
    graph = write(folder / "blur.mlir", "module {}")
    source = shutil.make_archive(str(tmp_path / "download"), packed, tmp_path, "blur") if packed else folder
    (entry,) = catalog_of(source).entries()
    assert (entry.task, entry.modelled, entry.graphs) == ("blur", True, () if packed else (graph,))
    profile = profile_of(source)
    assert [(run.groups[0].time_ns[0], run.worker) for run in (*profile.runs, *profile.reference_runs)] == [
        (100, {"gpu_name": "Arc A", "cores": "8"}),
        (300, {"gpu_name": "Arc B"}),
    ]


def test_loose_file_finds_worker_info_and_graphs_beside_it(tmp_path):
    write(tmp_path / "worker_info.json", '{"gpu_name": "Arc A"}')
    graph, path = write(tmp_path / "k.tvmscript", ""), write(tmp_path / "p.csv", metrics())
    assert only_run(path).worker == {"gpu_name": "Arc A"}
    assert catalog_of(path).entries()[0].graphs == (graph,)
    assert set(catalog_of(path).inputs()) == {path, graph, tmp_path / "worker_info.json"}


def test_records_of_a_job_share_a_reference(tmp_path):
    write(tmp_path / "b.json", record(100, 400, id=1, trial=0, improve_over_native=2.0))
    write(tmp_path / "a.json", record(50, id=2, trial=1, improve_over_native=3.0))
    write(tmp_path / "c.json", record(10, id=3, job_id=2, improve_over_native=9.0, status="compiled"))
    catalog = catalog_of(tmp_path)
    assert [entry.key for entry in catalog.job("a.json")] == ["b.json", "a.json"]
    assert catalog.load("a.json").reference_runs[0].groups[0].time_ns.tolist() == [400]
    assert catalog.load("c.json").reference_runs == ()
    assert keys(catalog, order="speedup") == ["a.json", "b.json", "c.json"]
    assert keys(catalog, offset=1, limit=1) == ["a.json"]
    assert (keys(catalog, search="SCALE compiled"), catalog.count("correct")) == (["c.json"], 2)
    assert (catalog.entry_by_id(2).key, catalog.entry_by_id(9)) == ("a.json", None)
    os.utime(tmp_path / "b.json", (4e9, 4e9))
    stamps = [catalog.stamp(key) for key in ("a.json", "c.json")]
    catalog.version()
    assert [catalog.stamp("a.json") == stamps[0], catalog.stamp("c.json") == stamps[1]] == [False, True]
    assert keys(catalog, order="newest")[0] == "b.json"


def test_graphs_go_to_their_own_task(tmp_path):
    one = write(tmp_path / "one.json", record(10, task_name="blur"))
    write(tmp_path / "two.json", record(10, task_name="gemm"))
    graphs = [write(tmp_path / name, "") for name in ("blur_large.mlir", "one.pt2", "two.mlir")]
    assert catalog_of(tmp_path).entry("one.json").graphs == tuple(graphs[:2])
    assert catalog_of(one).entry("one.json").graphs == tuple(graphs[:2])


def test_each_kind_of_source_is_a_catalog(tmp_path):
    write(tmp_path / "runs/a/p.csv", metrics())
    with closing(sqlite3.connect(tmp_path / "runs/search.db")) as database, database:
        database.execute("create table kernels (id integer primary key, task_name text, profiler_data text)")
        database.execute("insert into kernels values (5, 'stored', null)")
    loose = [write(tmp_path / f"{group}.csv", metrics(group)) for group in GROUP_COLUMNS]
    sources = [write(tmp_path / "row", record(10)), loose[0], tmp_path / "runs", *loose[1:]]
    catalogs = open_sources([str(source) for source in sources])
    assert [[entry.task for entry in c.entries()] for c in catalogs] == [
        ["scale"],
        [tmp_path.name],
        ["a"],
        ["stored"],
    ]
    for catalog in catalogs:
        catalog.close()


def test_changes_show_up_and_only_changed_files_are_opened(tmp_path, monkeypatch):
    first = write(tmp_path / "a/p.csv", metrics(time=100))
    catalog, opened = catalog_of(tmp_path), []
    detect = walk.detect
    monkeypatch.setattr(walk, "detect", lambda file, *rest: opened.append(file.path) or detect(file, *rest))
    version, stamp = catalog.version(), catalog.stamp("a")
    assert (catalog.version(), opened) == (version, [])

    half = write(tmp_path / "b.json", record(10)[:90])
    assert catalog.version() != version
    assert (keys(catalog), len(catalog.warnings()), opened, catalog.stamp("a")) == (["a"], 1, [half], stamp)

    write(half, record(10))
    write(first, metrics(time=2000))
    catalog.version()
    assert (keys(catalog), catalog.warnings()) == (["a", "b.json"], ())
    assert catalog.stamp("a") != stamp and catalog.load("a").runs[0].groups[0].time_ns[0] == 2000

    shutil.rmtree(tmp_path)
    catalog.version()
    assert catalog.count() == 0
    with pytest.raises(InputError, match="no such file or folder"):
        catalog.load("a")


def test_symlink_loops(tmp_path):
    write(tmp_path / "run/p.csv", metrics())
    try:
        for name, target in [("run/up", tmp_path), ("latest", tmp_path / "run"), ("self", tmp_path / "self")]:
            (tmp_path / name).symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("symbolic links are not allowed here")
    assert keys(catalog_of(tmp_path)) == ["run"]


@pytest.mark.parametrize(
    ("limit", "cause"), [("FOLDER_DEPTH", "folders deep"), ("FOLDER_FILES", "more than 2 files")]
)
def test_folder_limits(monkeypatch, tmp_path, limit, cause):
    write(tmp_path / "a/p.csv", metrics())
    write(tmp_path / "b/c/d/p.csv", metrics())
    monkeypatch.setattr(limits, limit, 2)
    catalog = catalog_of(tmp_path)
    assert keys(catalog) == ["a"]
    assert [cause in warning for warning in catalog.warnings()] == [True]


@pytest.mark.parametrize("names", [["custom/p.csv", "reference/p.csv"], ["custom/p.csv"], ["p.csv"]])
def test_an_open_profile_whose_only_file_is_emptied_says_so(tmp_path, names):
    for name in names:
        write(tmp_path / name, metrics())
    (catalog,) = open_sources([str(tmp_path)])
    (key,) = keys(catalog)
    write(tmp_path / names[0], "")
    catalog.version()
    with pytest.raises(InputError, match=f"{names[0]}: is empty"):
        catalog.load(key)
