"""Stall sampling in its layouts, joined with a dump or alone."""

import os

import pytest

from kernelfoundry_gui.readers import limits
from tests.cli.profiles import write_timing
from tests.lines.dumps import (
    ISA,
    NAIVE,
    OTHER_BUILD,
    STALLS,
    by_line,
    copied,
    edited,
    listing_in,
    write_profile,
)

LAYOUTS = sorted((ISA / "stalls").iterdir())
LISTED = ISA / "stalls" / "sections_with_source.csv"
SAMPLES, CAUSED = {7: 0, 8: 20, 9: 50, 10: 1930}, {7: 0, 8: 700, 9: 1200, 10: 0}


def loop_lines(kernel):
    return kernel["loops"][0]["lines"]


@pytest.mark.parametrize("path", LAYOUTS, ids=lambda path: path.stem)
def test_every_layout_gives_the_same_lines_and_causes(kernel_of, path):
    lines = loop_lines(kernel_of(NAIVE, path))
    assert (by_line(lines, "samples"), by_line(lines, "caused_samples")) == (SAMPLES, CAUSED)
    assert by_line(lines, "samples_by_reason")[9] == {"active": 30, "pipe": 15, "control": 5}


@pytest.mark.parametrize(
    "pairs",
    [
        [(",", ";"), ("1200", "1.200")],
        [(",", "\t")],
        [("1200", "1200.0"), ("700", "700.00")],
        [("1200", '"1,200"')],
        [('"gemm_naive",         290', 'Result: 3, 4 passed\n"gemm_naive",         290')],
    ],
    ids=["semicolons", "tabs", "decimals", "thousands", "program output"],
)
def test_untidy_files_give_the_same(kernel_of, tmp_path, pairs):
    assert by_line(loop_lines(kernel_of(NAIVE, edited(STALLS, tmp_path, *pairs))), "samples") == SAMPLES


def test_a_template_name_with_commas_survives_the_unquoted_layout(kernel_of, tmp_path):
    path = edited(ISA / "stalls/name_in_the_address.csv", tmp_path, ("gemm_naive", "Gemm<float, 16>"))
    kernel = kernel_of(path)
    assert (kernel["name"], kernel["samples"]) == ("Gemm<float, 16>", 2000)


def test_devices_are_added_up(kernel_of, tmp_path):
    text = STALLS.read_text(encoding="utf-8")
    (path := tmp_path / "two.csv").write_text(text + text.replace("#0", "#1"), encoding="utf-8")
    assert kernel_of(NAIVE, path)["samples"] == 4000


@pytest.mark.parametrize("output_lines", [0, 9000])
def test_a_log_gives_both_its_times_and_its_samples(as_json, kernel_of, tmp_path, output_lines):
    log = write_timing(copied(NAIVE, tmp_path) / "run.log")
    parts = [
        log.read_text(encoding="utf-8"),
        "the program's output\n" * output_lines,
        STALLS.read_text(encoding="utf-8"),
    ]
    log.write_text("".join(parts), encoding="utf-8")
    assert as_json("summary", tmp_path)["runs"][0]["total_ns"] == 400_000
    assert kernel_of(tmp_path)["samples"] == 2000


def test_the_empty_log_of_a_sampling_pass_is_no_crash(as_json, tmp_path):
    os.utime(write_profile(tmp_path), (1.7e9, 1.7e9))
    edited(STALLS, tmp_path, name="stalls.metrics.200.csv")
    (tmp_path / "stalls.200.csv").touch()
    assert as_json("summary", tmp_path)["warnings"] == []


def test_without_samples_their_figures_are_null(kernel_of):
    assert {(line["samples"], line["caused_samples"]) for line in kernel_of(NAIVE)["lines"]} == {(None, None)}


def test_the_newest_layout_alone_has_lines_and_causes_but_no_counts(kernel_of):
    lines = kernel_of(LISTED)["lines"]
    assert by_line(lines, "samples") == {8: 20, 9: 50, 10: 1930}
    assert by_line(lines, "caused_samples") == {8: 700, 9: 1200, 10: 0}
    assert {(line["instructions"], line["slots"]) for line in lines} == {(None, None)}


def test_bare_offsets_ask_for_the_dump(cli):
    result = cli("lines", STALLS, "--format", "json")
    ((line,),) = [kernel["lines"] for kernel in result.json["kernels"]]
    assert (line["line"], line["samples"], line["caused_samples"]) == (None, 2000, None)
    assert "Open the dump" in result.err


@pytest.mark.parametrize(
    ("dump", "source", "pairs", "reason"),
    [
        (OTHER_BUILD, STALLS, [], ""),
        (NAIVE, STALLS, [("  250", "  254")], "no instruction that runs starts at the sampled offset 0x254"),
        (NAIVE, STALLS, [("  290", "  270")], "63 % of the scoreboard stalls are on instructions without a token"),
        (NAIVE, STALLS, [("  250", "  1a8")], "two kernels share this name"),
        (NAIVE, LISTED, [("(W) mul", "(W) shl")], "the samples have shl at 0x1a8, where the dump has mul"),
    ],
)  # fmt: skip
def test_a_dump_that_does_not_fit_is_refused(cli, tmp_path, dump, source, pairs, reason):
    result = cli("lines", dump, edited(source, tmp_path, *pairs), "--format", "json")
    (kernel,) = result.json["kernels"]
    assert "is refused for the stall samples" in result.err and reason in result.err
    assert (kernel["dump"] is None or kernel["samples"] is None) and kernel["findings"] == []


def test_samples_pick_their_own_build_among_several(kernel_of, tmp_path):
    copied(STALLS, copied(NAIVE, tmp_path))
    edited(listing_in(OTHER_BUILD), tmp_path, name="OCL_asm0123456789abcdef_simd32_entry_0001.asm")
    kernel = kernel_of(tmp_path)
    assert (kernel["instructions"], kernel["samples"]) == (66, 2000)


def test_a_cut_off_file_says_so(cli, tmp_path):
    (path := tmp_path / "cut.csv").write_bytes(STALLS.read_bytes()[:-70])
    result = cli("lines", NAIVE, path, "--format", "json")
    assert result.json["kernels"][0]["samples"] == 1270 and "cut off" in result.err


@pytest.mark.parametrize(
    ("pairs", "said"),
    [
        ([("1200", "12e2")], "line 7 is not a row of stall samples: '12e2' is not a count"),
        ([("  1a8", "1.00E+08")], "line 5 is not a row of stall samples"),
        ([('"gemm_naive",', "== ")], "holds no rows"),
    ],
)
def test_a_damaged_file_is_refused(cli, tmp_path, pairs, said):
    result = cli("lines", edited(STALLS, tmp_path, *pairs))
    assert result.code == 2 and said in result.err


def test_the_limit_on_rows(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STALL_ROWS", 3)
    assert "more than 3 rows, the limit" in cli("lines", copied(STALLS, tmp_path)).err
