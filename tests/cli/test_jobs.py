"""Jobs of several ranks. Each step is a GEMM and then an all-reduce, which ends at once on every rank."""

import csv
import io

import pytest

from tests.readers.pytorch.traces import B580, event, kernel, launch, op, relu, saved

STEPS = 6
EVEN, SLOW_2 = [100, 100, 100, 100], [100, 100, 130, 100]


def job(folder, work, transfer=20, late=lambda step, rank: 0):
    """Write a trace per rank. `work` has each rank's GEMM in µs, and `late` says how long its host stalls."""
    folder.mkdir()
    for rank, own in enumerate(work):
        events = []
        for step in range(STEPS):
            at, number = 1000 + 1000 * step, 2 * step + 1
            start = at + 20 + late(step, rank)
            end = at + 20 + max(late(step, other) + time for other, time in enumerate(work)) + transfer
            events += [event("user_annotation", f"ProfilerStep#{step}", at, 1000)]
            events += [op("aten::mm", start - 15, 5, [[8, 8], [8, 8]]), launch(start - 14, number)]
            events += [kernel("gemm", start, own, number)]
            if transfer:
                events += [op("c10d::allreduce_", start - 8, 5, [[8]]), launch(start - 7, number + 1)]
                events += [kernel("ring", start + own, end - start - own, number + 1)]
        saved(folder / f"rank{rank}.json", events, deviceProperties=B580)
    return folder


@pytest.fixture
def slow(tmp_path):
    return job(tmp_path / "new", SLOW_2), "--reference", job(tmp_path / "old", EVEN)


def stragglers(document):
    runs = document["runs"]
    return {
        run["unit"]: one["message"] for run in runs for one in run["findings"] if one["id"] == "straggler"
    }


def test_the_straggler_is_a_finding_of_its_own_run(as_json, slow):
    document = as_json("summary", slow[0])
    assert stragglers(document) == {
        "rank 2": "The other ranks wait 30.0 µs for rank 2, whose own GPU work takes 1.30× as long as theirs."
    }
    side = document["jobs"][0]["custom"]
    assert side["time_ns"] == pytest.approx(150_000)
    assert [rank["waiting_ns"] for rank in side["ranks"]] == pytest.approx([30_000, 30_000, 0, 30_000])
    assert stragglers(as_json("summary", slow[2])) == {}


def test_the_speed_up_is_the_jobs_and_each_rank_keeps_its_entry(as_json, slow):
    document = as_json("compare", *slow)
    (found,) = document["jobs"]
    assert document["geometric_mean"] == found["speedup"] == pytest.approx(120 / 150)
    assert (found["custom"]["stragglers"], found["reference"]["stragglers"]) == (["rank 2"], [])
    assert sorted(one["unit"] for one in document["comparisons"]) == [f"rank {rank}" for rank in range(4)]


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_compare_leads_with_the_job_and_details_the_straggler(cli, slow, form):
    out = cli("compare", *slow, "--format", form).out
    assert "The job of 4 ranks: 1.25× slower in GPU time, 150 µs against 120 µs." in out.splitlines()[0]
    assert "wait 30.0 µs for rank 2" in out and "· rank 2" in out and "· rank 1" not in out


def test_the_summary_its_csv_and_the_report_name_the_straggler(cli, slow, tmp_path):
    assert "for rank 2" in cli("summary", slow[0]).out.splitlines()[1]
    rows = csv.DictReader(io.StringIO(cli("summary", slow[0], "--format", "csv").out))
    assert {(round(float(row["job_time_ns"])), row["job_stragglers"]) for row in rows} == {
        (150_000, "rank 2")
    }
    cli("report", *slow, "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "The job of 4 ranks has the same result as the straggler, rank 2" in page
    assert "1.25× slower" in page and 'data-finding="straggler"' in page


def test_the_terminal_gives_a_jobs_verdict_once(cli, slow):
    assert cli("compare", *slow).out.count("1.25× slower in GPU time") == 1


def test_a_rank_that_waits_is_not_blamed_for_its_collective(cli, slow):
    result = cli("compare", *slow, "--max-slowdown", 10)
    assert result.code == 1 and "aten::mm" in result.err and "the job is 25 % slower" in result.err
    assert "allreduce" not in result.err
    result = cli("compare", *slow, "--unit", "rank 1", "--max-slowdown", 10)
    assert "waits 30.0 µs longer for rank 2" in result.out and "allreduce" not in result.err
    assert "Look at rank 2" in result.out and "Start with" not in result.out


def test_a_collective_that_is_slower_on_every_rank_is_blamed(cli, as_json, tmp_path):
    new = job(tmp_path / "new", EVEN, transfer=50)
    result = cli("compare", new, "--reference", job(tmp_path / "old", EVEN), "--max-slowdown", 10)
    assert "is 150 % slower" in result.err and "waits" not in result.out
    assert stragglers(as_json("summary", new)) == {}


def test_a_slow_host_is_told_from_a_slow_gpu(as_json, tmp_path):
    folder = job(tmp_path / "new", EVEN, late=lambda step, rank: 40 * (rank == 1))
    assert "wait 40.0 µs for rank 1, which launches late" in stragglers(as_json("summary", folder))["rank 1"]


@pytest.mark.parametrize(
    ("work", "late", "expected"),
    [
        ([100, 130], lambda step, rank: 0, {"rank 1"}),
        ([100, 130, 128, 100], lambda step, rank: 0, {"rank 1", "rank 2"}),
        ([130, 130, 130, 100], lambda step, rank: 0, set()),
        ([100, 100, 103, 100], lambda step, rank: 0, set()),
        (EVEN, lambda step, rank: 300 * (rank == 3 and step in (0, 3)), set()),
        (EVEN, lambda step, rank: 50 * (rank == step % 4), set()),
    ],
    ids=["of two", "two of four", "one is fast", "slight", "late twice", "in turns"],
)
def test_who_is_a_straggler(as_json, tmp_path, work, late, expected):
    assert set(stragglers(as_json("summary", job(tmp_path / "job", work, late=late)))) == expected


def test_the_check_judges_the_job_and_not_a_rank_that_took_over_work(cli, as_json, tmp_path):
    sides = job(tmp_path / "new", [150, 150], 0), "--reference", job(tmp_path / "old", [100, 200], 0)
    assert as_json("compare", *sides)["geometric_mean"] == pytest.approx(200 / 150)
    assert cli("compare", *sides, "--min-speedup", 1.3).code == 0
    assert cli("compare", *sides, "--min-speedup", 1.4).err.count("failed") == 1
    assert cli("compare", *sides, "--min-speedup", 1.3, "--unit", "rank 0").code == 1


def test_the_references_slowest_rank_counts_without_a_counterpart(as_json, tmp_path):
    new, old = job(tmp_path / "new", [100, 100], 0), job(tmp_path / "old", [100, 100, 100, 300], 0)
    (found,) = as_json("compare", new, "--reference", old)["jobs"]
    assert (found["speedup"], found["in_doubt"]) == (pytest.approx(3), True)
    assert found["verdict"].startswith("The job of 2 ranks against 4 ranks")


@pytest.mark.parametrize("flag", ["--benchmark", "--scope"])
def test_each_of_sglangs_stages_is_a_job_that_can_be_picked(as_json, tmp_path, flag):
    for rank in range(2):
        for stage, dur in (("EXTEND", 500), ("DECODE", 10)):
            step = event("user_annotation", f"step[{stage} bs=1]", 90, 600)
            saved(tmp_path / f"1790000000.5-TP-{rank}-{stage}.trace.json", [step, *relu(dur + rank)])
    times = {one["benchmark"]: one["custom"]["time_ns"] for one in as_json("summary", tmp_path)["jobs"]}
    assert times == {"prefill": 501_000, "decode": 11_000}
    assert [one["custom"]["time_ns"] for one in as_json("summary", tmp_path, flag, "decode")["jobs"]] == [
        11_000
    ]
