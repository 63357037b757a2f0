"""A link to a profile that is not followed is a warning."""

import stat
import tarfile
import zipfile

import pytest

from tests.readers.support import metrics, open_sources, write


def with_link(tmp_path, link):
    write(tmp_path / "job/custom/p.csv", metrics())
    for name in (link, "bin/python"):
        (tmp_path / "job" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "job" / name).symlink_to("../../baseline.csv")
    return tmp_path / "job"


def as_tar(folder):
    with tarfile.open(folder.with_suffix(".tgz"), "w:gz") as tar:
        tar.add(folder, folder.name)
    return folder.with_suffix(".tgz")


def as_zip(folder):
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for path in folder.rglob("*"):
            info = zipfile.ZipInfo(str(path.relative_to(folder.parent)))
            if path.is_symlink():
                info.external_attr = stat.S_IFLNK << 16
                archive.writestr(info, str(path.readlink()))
            elif path.is_file():
                archive.writestr(info, path.read_bytes())
    return folder.with_suffix(".zip")


@pytest.mark.parametrize("link", ["reference/p.csv", "reference"])
@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        (as_tar, "is a link, and was not followed"),
        (as_zip, "is a link"),
        (lambda folder: folder, "no such file"),
    ],
)
def test_a_linked_reference(tmp_path, link, pack, cause):
    (catalog,) = open_sources([str(pack(with_link(tmp_path, link)))])
    (entry,) = catalog.entries()
    profile = catalog.load(entry.key)
    warnings = [*catalog.warnings(), *profile.warnings]
    assert warnings and all(f"job/{link}: {cause}" in warning for warning in warnings)
    assert len(profile.runs) == 1 and not profile.reference_runs
