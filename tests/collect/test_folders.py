"""Reading a collected folder that has been damaged, pruned or packed since."""

import shutil
from pathlib import Path

import pytest

from devtools.harness import CHECKOUT
from tests.collect.bench import STALLS, STEP_NS


@pytest.fixture
def run(machine, cli):
    assert cli("collect", "--passes", 2, *machine.program()).code == 0
    return next(Path("profile/custom").iterdir())


def figures(document):
    (run,) = document["runs"]
    return run["time_ns"], run["kernels"][0]["memory"]["DRAM"]["read_bytes"]


@pytest.mark.parametrize("lost", ["times/*.json", "times/*.csv", "devices.txt"])
def test_either_of_the_trace_and_the_timing_table_gives_the_times(run, summary, lost):
    next(run.glob(lost)).unlink()
    assert figures(summary()) == (STEP_NS, 4_000_000)


def test_a_trace_that_is_cut_off_gives_way_to_the_timing_table(run, summary):
    trace = next(run.glob("times/*.json"))
    trace.write_bytes(trace.read_bytes()[:1500])
    document = summary()
    assert (*figures(document), document["runs"][0]["total_ns"]) == (STEP_NS, 4_000_000, 6 * STEP_NS)


def test_without_its_first_pass_a_run_has_the_counters_times(run, summary):
    shutil.rmtree(run / "times")
    # Two kernels take 30 µs longer each.
    assert figures(summary()) == (STEP_NS + 60_000, 4_000_000)


def test_a_launchers_idle_files_are_no_process(run, summary):
    (run / "times" / "sh.7.json").write_text('{ "traceEvents":[\n]}\n')
    (run / "times" / "times.7.csv").touch()
    document = summary()
    assert figures(document) == (STEP_NS, 4_000_000)
    assert not any(".7." in warning for warning in document["warnings"])


def test_a_half_written_line_of_the_log_costs_nothing(run, summary):
    with (run / "run.jsonl").open("a") as log:
        log.write('{"pass":"Memo')
    assert figures(summary()) == (STEP_NS, 4_000_000)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_gives_the_same(run, summary, kind):
    assert figures(summary(shutil.make_archive("packed", kind, base_dir="profile"))) == (STEP_NS, 4_000_000)


def test_one_runs_folder_opens_alone(run, summary):
    assert figures(summary(run)) == (STEP_NS, 4_000_000)


def test_each_run_has_its_own_dumps_and_stalls(machine, cli):
    dumps = [str(path) for path in (CHECKOUT / "sample_profiles" / "gemm" / "dumps").iterdir()]
    for active in (70, 30):
        # The first instruction of any kernel is at offset 0.
        stalls = STALLS.replace(
            '"gemm",         290,             12,               772', f'"GemmXmx", 0, {active}, 0'
        )
        machine.has(dumps=dumps, stalls=stalls)
        assert cli("collect", "--stalls", "--passes", 1, *machine.program([["GemmXmx", 9000]])).code == 0
        (kernel,) = cli("lines", "profile", "--kernel", "GemmXmx", "--format", "json").json["kernels"]
        assert sum(line["samples"] or 0 for line in kernel["lines"]) == active
