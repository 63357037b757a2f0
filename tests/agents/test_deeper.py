import json
import shutil
from pathlib import Path

from devtools.samples.kineto import Trace
from devtools.samples.torch_calls import Kernel, tensor


def offered(answer, key):
    return [call[key] for call in answer["deeper"] if key in call]


def write_trace(path, us):
    trace, square = Trace(noise=0), tensor(64, 64)
    for _ in range(3):
        with trace.step():
            trace.call("aten::mm", (square, square), Kernel("product", us))
            trace.synchronize()
    trace.write(path)


def test_a_folder_of_several_runs_leads_to_each(agent):
    for number in range(1, 8):
        write_trace(agent.inside / "several" / f"try-{number}" / "trace.json.gz", 100 * number)
    answer = agent.call("summary", source="several")
    assert (len(offered(answer, "source")), answer["left_out"]["deeper"]) == (5, 2)
    sources = offered(agent.call("summary", source="several", top=7), "source")
    verdicts = [agent.call("summary", source=source)["verdict"][:6] for source in sources]
    assert verdicts == [f"{number}00 µs" for number in range(1, 8)]


def test_traces_in_one_folder_lead_to_each(agent):
    write_trace(agent.inside / "loose" / "a.json.gz", 100)
    write_trace(agent.inside / "loose" / "b.json.gz", 200)
    units = offered(agent.call("summary", source="loose"), "unit")
    verdicts = {agent.call("summary", source="loose", unit=unit)["verdict"][:6] for unit in units}
    assert verdicts == {"100 µs", "200 µs"}


def test_the_other_benchmark_is_offered(agent):
    answer = agent.call("summary", source="softmax/attempt-1.json")
    [other] = offered(answer, "benchmark")
    assert other != answer["runs"][0]["benchmark"]
    lead = agent.call("summary", source="softmax/attempt-1.json", benchmark=other)["runs"][0]
    assert (lead["benchmark"], "kernels" in lead) == (other, True)


def test_a_search_leads_to_its_review(agent):
    assert agent.call("summary", source="softmax")["deeper"][0] == {"tool": "review"}


def test_a_review_leads_on_from_a_best_that_was_only_timed(agent):
    record = json.loads((agent.inside / "softmax" / "attempt-7.json").read_text(encoding="utf-8"))
    (agent.inside / "timed").mkdir()
    (agent.inside / "timed" / "row.json").write_text(json.dumps(record | {"profiler_data": None}))
    call = agent.call("review", source="timed")["deeper"][0]
    assert "by wall clock" in agent.call(call.pop("tool"), source="timed", **call)["verdict"]


def test_a_short_review_keeps_what_speaks_against_the_best(agent):
    record = json.loads((agent.inside / "gemm" / "gemm.json").read_text(encoding="utf-8"))
    (agent.inside / "compiled").mkdir()
    (agent.inside / "compiled" / "row.json").write_text(json.dumps(record | {"improve_over_compile": 0.5}))
    assert agent.call("review", source="compiled")["tasks"][0]["best"]["over_compile"] == 0.5


def test_a_wrong_path_is_told_what_lies_near_it(agent):
    def choices(source):
        return [Path(one).as_posix() for one in agent.call("summary", source=source)["error"]["choices"]]

    assert choices("llm-pytorch/costum/x") == ["llm-pytorch/custom", "llm-pytorch/reference"]
    assert "gemm" in choices("gem")
    assert choices("../served-not/gem") == []


def test_a_summary_of_several_runs_leads_with_those_in_doubt(agent, shared):
    shutil.copy(shared / "kernelfoundry" / "search.sqlite3", agent.inside)
    answer = agent.call("summary", source="search.sqlite3")
    assert answer["runs"][0]["id"] == offered(answer, "id")[0] == 24
    assert answer["runs"][0]["doubts"][0].startswith("Too good to be true")


def test_an_unknown_device_is_told_the_ids(agent):
    assert "max-1550" in agent.call("summary", source="gemm", device="zzz")["error"]["remedy"]
