"""Which dump belongs to which kernel, side and run, and where source text comes from."""

import os

import pytest

from devtools.samples.kernels import Traffic
from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.sources import code_handles
from kernelfoundry_gui.support.bundled import SAMPLES
from tests.lines.dumps import (
    ISA,
    NAIVE,
    OTHER_BUILD,
    SHAPES,
    STALLS,
    copied,
    edited,
    listing_in,
    write_profile,
)

LISTING = listing_in(NAIVE)


def sides(document):
    return [(kernel["side"], kernel["instructions"]) for kernel in document["kernels"]]


def named_lines(run):
    return [line["line"] for finding in run["kernels"][0]["findings"] for line in finding["lines"]]


@pytest.mark.parametrize("place", ["profile", "profile/dumps", "elsewhere"])
def test_a_profile_takes_the_dumps_in_or_beside_it(as_json, tmp_path, place):
    write_profile(tmp_path / "profile", dram=Traffic(10**6, 0))
    copied(NAIVE, tmp_path / place)
    for sources in ([tmp_path], dict.fromkeys([tmp_path / "profile", tmp_path / place.partition("/")[0]])):
        summary = as_json("summary", *sources)
        assert ([named_lines(run)[:2] for run in summary["runs"]], summary["warnings"]) == ([[8, 9]], [])
        assert sides(as_json("lines", *sources)) == [("custom", 66)]


def test_only_dumps_of_launched_kernels_are_borrowed_and_none_is_listed_twice(as_json, tmp_path):
    write_profile(tmp_path / "run", "scale_float")
    kernels = as_json("lines", tmp_path / "run", ISA / "double_literal")["kernels"]
    assert [(one["label"], one["name"]) for one in kernels] == [
        ("run", "scale_float"),
        ("double_literal", "scale_double"),
    ]


def test_two_builds_are_compared_without_a_profile(as_json, tmp_path):
    copied(NAIVE, tmp_path / "custom")
    copied(OTHER_BUILD, tmp_path / "reference" / "dump")
    both = [("custom", 66), ("reference", 71)]
    assert (
        sides(as_json("lines", tmp_path))
        == sides(as_json("lines", NAIVE, "--reference", OTHER_BUILD))
        == both
    )


@pytest.mark.parametrize("command", ["summary", "compare"])
def test_dumps_alone_have_no_times(cli, command):
    result = cli(command, NAIVE)
    assert result.code == 2 and "The lines command reads them" in result.err


def test_a_profile_without_dumps_says_how_to_get_them(cli, tmp_path):
    result = cli("lines", write_profile(tmp_path))
    assert result.code == 2 and "IGC_ShaderDumpEnable=1" in result.err


def test_an_unknown_kernel_or_dump_is_an_error(cli):
    assert "one of these: 'gemm_naive'" in cli("lines", NAIVE, "--kernel", "softmax").err
    assert "no dump's path ends with 'x.asm'" in cli("lines", NAIVE, "--dump", "x.asm").err


def test_a_dump_that_both_sides_could_claim_is_only_offered(cli, as_json, tmp_path):
    for side in ("custom", "reference"):
        write_profile(tmp_path / side)
    copied(NAIVE, tmp_path / "dumps")
    result = cli("lines", tmp_path)
    assert result.code == 2 and "may be from another run or the other side" in result.err
    assert sides(as_json("lines", tmp_path, "--dump", LISTING.name)) == [("custom", 66), ("reference", 66)]


def test_dumps_of_the_reference_are_never_the_custom_sides(as_json, tmp_path):
    write_profile(tmp_path / "custom")
    copied(NAIVE, tmp_path / "reference")
    assert [kernel["label"] for kernel in as_json("lines", tmp_path)["kernels"]] == ["reference"]


def test_each_kernel_of_the_sample_finds_its_dump_by_name(as_json):
    kernels = as_json("lines", SAMPLES / "gemm")["kernels"]
    assert [(kernel["side"], kernel["name"], kernel["simd"]) for kernel in kernels] == [
        ("custom", "GemmXmx", 16),
        ("reference", "GemmNaive", 32),
    ]
    assert all(kernel["samples"] and kernel["modelled"] for kernel in kernels)


@pytest.mark.parametrize(
    ("simd", "dump", "name", "said"),
    [
        (16, NAIVE, "gemm_naive", "it is SIMD32, and the kernel was launched as SIMD16"),
        (32, ISA / "divmod_pvc", "divmod", "it is for PVCXT, which is not the GPU of this profile"),
    ],
)
def test_a_dump_that_cannot_have_run_is_not_used(cli, tmp_path, simd, dump, name, said):
    write_profile(copied(dump, tmp_path), name, simd)
    result = cli("lines", tmp_path)
    assert result.code == 2 and said in result.err


def test_different_builds_are_asked_about_and_equal_ones_are_not(cli, as_json, tmp_path):
    write_profile(tmp_path)
    for folder in ("a", "b"):
        copied(LISTING, tmp_path / folder)
    assert (sides(same := as_json("lines", tmp_path)), same["warnings"]) == ([("custom", 66)], [])
    copied(OTHER_BUILD, tmp_path / "c")
    unclear = as_json("lines", tmp_path)
    assert sorted(sides(unclear)) == [("custom", 66), ("custom", 71)]
    assert "nothing tells which one ran" in unclear["warnings"][0]
    assert named_lines(as_json("summary", tmp_path)["runs"][0]) == []
    assert sides(as_json("lines", tmp_path, "--dump", f"c{os.sep}{LISTING.name}")) == [("custom", 71)]


@pytest.mark.parametrize(("description_bytes", "count"), [(10**6, 1), (100, 2)])
def test_a_programs_description_tells_which_recompile_was_kept(
    as_json, tmp_path, monkeypatch, description_bytes, count
):
    monkeypatch.setattr(limits, "ZEINFO_BYTES", description_bytes)
    retry = LISTING.name.replace("_simd", "_1_simd")
    edited(listing_in(OTHER_BUILD), copied(NAIVE, tmp_path), ("numGRF=128", "numGRF=256"), name=retry)
    found = sides(as_json("lines", tmp_path))
    assert ("custom", 66) in found and len(found) == count


def test_each_run_in_a_folder_has_the_dump_of_its_time(cli, as_json, tmp_path):
    def at(path, seconds):
        os.utime(path, (1.7e9 + seconds,) * 2)

    at(write_profile(tmp_path, pid=100), 0)
    at(copied(listing_in(OTHER_BUILD), tmp_path / "old"), -2)
    at(write_profile(tmp_path, pid=200), 3600)
    assert "may be from another run" in cli("lines", tmp_path).err
    at(copied(LISTING, tmp_path / "new"), 3598)
    assert sides(as_json("lines", tmp_path)) == [("custom", 66)]


def test_only_the_shown_kernels_dump_is_parsed(as_json, tmp_path):
    write_profile(copied(SHAPES, tmp_path), "nested")
    before = code_handles._read_listing.cache_info().misses
    as_json("summary", tmp_path)
    assert code_handles._read_listing.cache_info().misses == before + 1


def test_samples_in_a_folder_of_their_own_join_the_dumps_beside_it(kernel_of, tmp_path):
    copied(NAIVE, tmp_path / "dump")
    copied(STALLS, tmp_path / "stalls")
    assert kernel_of(tmp_path)["samples"] == 2000


def report_of(cli, tmp_path, *sources):
    path = tmp_path / "report.html"
    assert cli("report", *sources, "-o", path).code == 0
    return path.read_text(encoding="utf-8")


UNQUOTED = "float acc = 0.0f;"


def test_source_text_never_comes_from_the_path_that_a_dump_names(cli, tmp_path):
    source = copied(NAIVE / "gemm_naive.cl", tmp_path / "private")
    dump = edited(LISTING, tmp_path / "dump", ("/home/me/out/kernels/gemm_naive.cl", str(source))).parent
    alone = report_of(cli, tmp_path, dump)
    assert "acc += x * y;" in alone and UNQUOTED not in alone
    assert UNQUOTED in report_of(cli, tmp_path, dump, source)


def test_a_source_file_that_was_edited_or_is_too_large_is_not_shown(cli, tmp_path, monkeypatch):
    folder = copied(NAIVE, tmp_path / "dump")
    assert UNQUOTED in report_of(cli, tmp_path, folder)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SOURCE_BYTES", 100)
        assert UNQUOTED not in report_of(cli, tmp_path, folder)
    edited(folder / "gemm_naive.cl", folder, ("x * y", "x + y"))
    assert UNQUOTED not in report_of(cli, tmp_path, folder)


def test_text_in_a_dump_stays_text(cli, tmp_path):
    path = edited(
        LISTING, tmp_path / "dump", ("acc += x * y;", "<img src=x>\x1b]0;title\x07"), ("gemm_naive", "<i>k")
    )
    page = report_of(cli, tmp_path, path)
    assert "&lt;img src=x&gt;" in page and "<img src=x" not in page and "<i>k" not in page
    assert "\x1b" not in cli("lines", path).out


@pytest.mark.parametrize(
    ("change", "is_stale"),
    [(("k * n + col", "col * n + k"), True), (("__kernel", "// Moved down.\\n\\n  __kernel"), False)],
)
def test_a_dump_of_other_code_than_the_record_stores_gives_no_findings(as_json, tmp_path, change, is_stale):
    copied(SAMPLES / "gemm" / "dumps", tmp_path / "dumps")
    edited(SAMPLES / "gemm" / "gemm.json", tmp_path, change)
    document = as_json("lines", tmp_path, "--kernel", "GemmNaive")
    assert bool(document["kernels"][0]["findings"]) != is_stale
    assert any("lacks its line 9 of gemm_naive.cl" in text for text in document["warnings"]) == is_stale
