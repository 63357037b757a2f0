"""The commands on a folder that has been profiled into more than once."""

from tests.reprofiling import Profiler


def test_the_newest_runs_are_compared_though_they_are_not_the_slowest(as_json, tmp_path):
    Profiler(tmp_path / "custom").profile(9000).profile(2000)
    Profiler(tmp_path / "reference").profile(50_000).profile(6000)
    document = as_json("compare", tmp_path)
    assert [one["speedup"] for one in document["comparisons"]] == [3]
    assert sum("profiled 2 times, and the newest is used" in text for text in document["warnings"]) == 2


def test_an_earlier_run_is_chosen_by_its_process(as_json, tmp_path):
    Profiler(tmp_path).profile(9000).profile(2000)
    assert any("--unit 'process 5203'" in text for text in as_json("summary", tmp_path)["warnings"])
    for unit, time in (("process 5203", 9000), ("process 5212", 2000)):
        assert [run["time_ns"] for run in as_json("summary", tmp_path, "--unit", unit)["runs"]] == [time]


def test_a_rank_is_the_newest_runs_unless_its_process_is_named(as_json, tmp_path):
    Profiler(tmp_path).profile(9000, 9100, ranked=True).profile(2000, 2100, ranked=True)
    for unit, times in (("rank 1", [2100]), ("rank 1, process 5206", [9100]), ("process 5203", [9100, 9000])):
        assert [run["time_ns"] for run in as_json("summary", tmp_path, "--unit", unit)["runs"]] == times


def test_a_check_does_not_pass_on_the_run_before_a_crash(cli, tmp_path):
    custom = Profiler(tmp_path / "custom").profile(2000)
    Profiler(tmp_path / "reference").profile(6000)
    assert cli("compare", tmp_path, "--min-speedup", 2).code == 0
    custom.crash()
    result = cli("compare", tmp_path, "--min-speedup", 2, "--format", "json")
    assert result.code == 1
    assert "The newest run left no profile" in result.json["comparisons"][0]["doubts"][0]
    assert "The newest run left no profile" in cli("summary", tmp_path).err
