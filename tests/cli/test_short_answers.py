import csv
import io

import pytest

from kernelfoundry_gui.support.bundled import SAMPLES

MODEL = SAMPLES / "llm-pytorch"


@pytest.mark.parametrize(
    "source",
    [SAMPLES, *(path for path in sorted(SAMPLES.iterdir()) if path.is_dir())],
    ids=lambda path: path.name,
)
def test_markdown_is_under_4_kb(cli, source):
    result = cli("summary", source, "--format", "markdown")
    assert result.code == 0
    assert 100 < len(result.out.encode()) < 4000


def test_markdown_has_the_three_lines_and_then_findings_with_their_places(cli):
    blocks = cli("summary", MODEL, "--format", "markdown").out.split("\n\n")
    assert blocks[0].startswith("**1.37× faster")
    assert [block[:4] for block in blocks[1:4]] == ["Why:", "Next", "Find"]
    assert "tinyllama/model.py:" in blocks[4]


def test_top_keeps_the_largest_rows_and_counts_the_rest(as_json):
    whole, short = (as_json("summary", MODEL, *more)["runs"][0] for more in ((), ("--top", 2)))
    assert short["operators"] == whole["operators"][:2]
    assert short["kernels"] == whole["kernels"][:2]
    assert short["time_ns"] == whole["time_ns"]
    assert "left_out" not in whole
    for name in ("kernels", "transfers", "operators", "modules", "steps"):
        assert len(short[name]) + short["left_out"][name] == len(whole[name])


def test_a_whole_name_wins_over_names_that_hold_it(as_json):
    def operators(name):
        return {one["name"] for one in as_json("summary", MODEL, "--kernel", name)["runs"][0]["operators"]}

    assert operators("aten::mm") == {"aten::mm"}
    assert {"aten::mm", "aten::mul"} <= operators("ATEN::M")


def test_every_format_of_summary_says_what_it_left_out(cli, as_json):
    runs = as_json("summary", MODEL)["runs"]
    counts = [len(run["kernels"]) - 1 for run in runs]
    table, markdown, rows = (
        cli("summary", MODEL, "--top", 1, "--format", form) for form in ("table", "markdown", "csv")
    )
    assert f"Left out by --top: {counts[0]} kernels" in table.out
    assert f"And {counts[0] + len(runs[0]['transfers'])} more kernels" in markdown.out
    assert len(list(csv.DictReader(io.StringIO(rows.out)))) == 2
    assert f"Left out by --top: {sum(counts)} kernels." in rows.err


def test_compare_is_narrowed_in_every_format(cli, as_json):
    narrow = ("--kernel", "aten::mm", "--top", 1)
    whole, short = (as_json("compare", MODEL, *more)["comparisons"][0] for more in ((), narrow))
    assert short["changes"] == [one for one in whole["changes"] if one["name"].startswith("aten::mm")][:1]
    assert short["left_out"]["changes"] == len(whole["changes"]) - 1
    assert short["speedup"] == whole["speedup"]
    for form in ("table", "markdown"):
        lines = cli("compare", MODEL, *narrow, "--format", form).out.partition("Status")[2].splitlines()
        assert "aten::mm" in lines[2]
        assert " more" in lines[3]


def test_checks_judge_what_is_left_out(cli):
    whole, short = (
        cli("compare", MODEL, "--max-slowdown", 5, "--format", "json", *more)
        for more in ((), ("--kernel", "aten::silu", "--top", 1))
    )
    assert whole.code == short.code == 1
    assert short.json["checks"] == whole.json["checks"]


@pytest.mark.parametrize(
    ("arguments", "source", "cause"),
    [
        (["summary", "/secret-folder/of/mine", "--format", "json"], "mine", "no such file"),
        (
            ["summary", MODEL, "--format=json", "--kernel", "nothing-like-it"],
            "--kernel",
            "no kernel or operator",
        ),
        (["summary", MODEL, "--top", "0", "--format", "json"], "the command line", "--top"),
        (["compare", "--format", "json"], "the command line", "SOURCE"),
        (
            ["devices", "postgresql://me:secret@localhost/db", "--format", "json"],
            "the command line",
            "extra argument",
        ),
    ],
)
def test_an_error_is_json(cli, arguments, source, cause):
    result = cli(*arguments)
    assert (result.code, result.json["schema"], result.json["error"]["source"]) == (2, 1, source)
    assert cause in result.json["error"]["cause"]
    assert result.json["error"]["remedy"]
    assert "secret" not in result.out
    assert result.err.startswith("error: ")


def test_an_unexpected_failure_is_json(cli, monkeypatch):
    def fail(*_):
        raise ValueError("cannot use /home/me/run.csv")

    monkeypatch.setattr("kernelfoundry_gui.cli.commands.summary.summarise", fail)
    assert cli("summary", MODEL, "--format", "json").json["error"]["cause"].endswith("cannot use run.csv")


def test_only_the_last_format_counts(cli):
    assert not cli("summary", "missing", "--format", "json", "--format", "csv").out


def test_compares_table_says_that_it_left_out_the_modules(cli):
    whole, short = (cli("compare", MODEL, *more).out for more in ((), ("--top", 2)))
    assert "OutputHead" in whole
    assert "Left out" not in whole
    assert "Left out by --top: the table of modules." in short


def test_markdown_says_that_findings_were_sought_in_one_kernel_only(cli):
    out = cli("summary", MODEL, "--kernel", "Memcpy", "--format", "markdown").out
    assert "Findings, only in Memcpy: none." in out


def test_markdown_says_whose_reference_a_row_is(cli):
    out = cli("summary", SAMPLES / "softmax", "--format", "markdown").out
    rows = [line for line in out.splitlines() if "| reference |" in line]
    assert rows
    assert all(row.startswith("| softmax") for row in rows)


def test_a_wrong_name_in_a_model_is_offered_its_operators(cli):
    result = cli("summary", MODEL, "--kernel", "aten::cpy_", "--format", "json")
    assert {"aten::copy_", "aten::mm"} <= set(result.json["error"]["choices"])
