"""Tars are read as zips are."""

import gzip
import io
import os
import random
import tarfile
import time
import zipfile

import pytest

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.progress import Cancelled, counting_files
from kernelfoundry_gui.support.scratch import scratch_path
from tests.readers.support import metrics, only_run, open_sources, write

PACKINGS = ["", "gz", "bz2", "xz"]
WRITTEN = 1_700_000_000


def write_tar(path, members, packing="gz", others=()):
    with tarfile.open(path, f"w:{packing}") as tar:
        for info in others:
            tar.addfile(info)
        for name, content in members.items():
            data = content if isinstance(content, bytes) else content.encode()
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(data), WRITTEN
            tar.addfile(info, io.BytesIO(data))
    return path


def catalog_of(path):
    (catalog,) = open_sources([str(path)])
    return catalog


def times(catalog):
    return {e.key: catalog.load(e.key).runs[0].groups[0].time_ns[0] for e in catalog.entries(limit=1000)}


def scratch_files():
    return set(scratch_path().parent.iterdir())


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_tar_of_any_name_is_a_subfolder(tmp_path, packing):
    members = {
        "./a/p.csv": metrics(time=100),
        "./b/p.csv.gz": gzip.compress(metrics(time=200).encode()),
        "./c/p.csv": ("program output\n" * 30_000 + metrics(time=300)).encode("utf-16"),
        "./weights": random.Random(1).randbytes(600_000),
    }
    path = write_tar(tmp_path / "download", members, packing)
    assert times(catalog_of(path)) == {"a": 100, "b": 200, "c": 300}
    assert times(catalog_of(tmp_path)) == {"download/a": 100, "download/b": 200, "download/c": 300}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("packing", ["", "gz"])
def test_links_devices_and_names_that_lead_out_are_harmless(tmp_path, packing):
    outside = write(tmp_path / "outside.csv", metrics(time=1))
    others = [tarfile.TarInfo(f"odd{number}/p.csv") for number in range(4)]
    for info, kind in zip(
        others, (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE), strict=True
    ):
        info.type, info.linkname = kind, str(outside)
    members = {
        "../up.csv": metrics(time=2),
        f"{tmp_path}/new/p.csv": metrics(time=3),
        "ok/p.csv": metrics(time=4),
    }
    path = write_tar(tmp_path / "runs.tar", members, packing, others)
    assert sorted(times(catalog_of(path)).values()) == [3, 4]
    assert set(tmp_path.iterdir()) == {outside, path}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_tar_is_refused_alone_and_a_warning_in_a_folder(tmp_path, packing, damage):
    path = write_tar(tmp_path / "runs.tar", {f"{n}/p.csv": metrics(time=n + 1) for n in range(40)}, packing)
    data = bytearray(path.read_bytes())
    # In a plain tar this is where a header starts, which `tarfile` would take for the end.
    at = len(data) // 2 if packing else 20 * 1024
    data[at] ^= 0xFF
    path.write_bytes(data[:at] if damage == "cut" else data)
    with pytest.raises(InputError, match=r"runs\.tar: cannot be unpacked .* Copy or pack it again"):
        catalog_of(path)
    write(tmp_path / "good/p.csv", metrics(time=7))
    before, folder = scratch_files(), catalog_of(tmp_path)
    assert (times(folder), len(folder.warnings()), scratch_files() - before) == ({"good": 7}, 1, set())


@pytest.mark.parametrize("name", ["p.csv", ".hidden"])
def test_a_tar_that_unpacks_to_too_much_is_refused(tmp_path, name):
    path = write_tar(tmp_path / "runs.tgz", {name: "\n" * 9_000_000})
    with pytest.raises(InputError, match="unpacks to more than 500 times its size"):
        catalog_of(path)


def test_the_limit_on_files_and_nested_archives(tmp_path, monkeypatch):
    inner = write_tar(tmp_path / "inner.tgz", {"p.csv": metrics()}).read_bytes()
    members = {"a/p.csv": metrics(time=1), "a/inner.tgz": inner, "b/p.csv": metrics(), "c/p.csv": metrics()}
    monkeypatch.setattr(limits, "FOLDER_FILES", 2)
    catalog = catalog_of(write_tar(tmp_path / "runs.tgz", members))
    too_many, nested = catalog.warnings()
    assert (catalog.count(), "more than 2 files" in too_many, "is a tar inside a tar" in nested) == (
        1,
        True,
        True,
    )


def test_a_packed_tar_is_unpacked_once_however_many_members_are_loaded(tmp_path, monkeypatch):
    path = write_tar(tmp_path / "runs.tgz", {f"{n}/p.csv": metrics(time=n + 1) for n in range(300)})
    size, unpacked, read = len(gzip.decompress(path.read_bytes())), [], gzip.GzipFile.read
    monkeypatch.setattr(gzip.GzipFile, "read", lambda *given: unpacked.append(read(*given)) or unpacked[-1])
    before, catalog = scratch_files(), catalog_of(path)
    catalog.version()
    assert times(catalog) == {str(n): n + 1 for n in range(300)}
    assert size <= sum(map(len, unpacked)) < 2 * size
    assert len(scratch_files() - before) == 1
    del catalog
    assert scratch_files() <= before


def test_a_cancelled_tar_leaves_no_copy(tmp_path):
    path, before = (
        write_tar(tmp_path / "runs.tgz", {f"{n}/p.csv": metrics() for n in range(9)}),
        scratch_files(),
    )

    def stop_once_copying(_count):
        if scratch_files() - before:
            raise Cancelled

    with pytest.raises(Cancelled), counting_files(stop_once_copying):
        catalog_of(path)
    assert scratch_files() <= before


def test_a_member_has_its_own_time(tmp_path):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("p.csv", time.localtime(WRITTEN)[:6]), metrics())
    write_tar(tmp_path / "runs.tgz", {"p.csv": metrics()})
    os.utime(write(tmp_path / "p.csv", metrics()), (WRITTEN, WRITTEN))
    files = [found.file for found in catalog_of(tmp_path).scan.files]
    assert [file.written_ns for file in files] == [WRITTEN * 10**9] * 3
    assert [file.changed for file in files] == [file.path.stat().st_mtime_ns for file in files]


def test_a_tar_is_named_without_its_suffixes(tmp_path):
    path = write_tar(tmp_path / "gemm.tar.gz", {"p.csv": metrics(time=9)})
    assert (catalog_of(path).entries()[0].task, only_run(path).groups[0].time_ns[0]) == ("gemm", 9)
