import json
import re
import shutil
import weakref
from contextlib import closing
from importlib import import_module

import pytest
import typer

from devtools.harness import CHECKOUT
from devtools.samples.kineto import Trace
from devtools.samples.torch_calls import Kernel, tensor
from kernelfoundry_gui.cli import main
from kernelfoundry_gui.mcp.tools import Tools
from kernelfoundry_gui.mcp.workspaces import Workspaces
from kernelfoundry_gui.workspace.choose import select_runs
from kernelfoundry_gui.workspace.selection import Selection

GUIDE = (CHECKOUT / "docs" / "guides" / "agent.md").read_text(encoding="utf-8")
CALLS = [
    (tool, json.loads(arguments)) for tool, arguments in re.findall(r"^\| `(\w+) (\{.*?\})`", GUIDE, re.M)
]


def test_each_tool_takes_its_commands_flags(agent):
    tools = {tool.name: tool for tool in agent.tools()}
    assert {*tools} == {tool for tool, _ in CALLS} == {"summary", "compare", "lines", "review", "estimate"}
    for name, tool in tools.items():
        app = typer.Typer(add_completion=False)
        app.command()(import_module(f"kernelfoundry_gui.cli.commands.{name}").command)
        flags = [flag for one in typer.main.get_command(app).params for flag in one.opts if flag[:2] == "--"]
        assert {*tool.input_schema["properties"]} == {
            "source",
            "top",
            *(flag[2:].replace("-", "_") for flag in flags),
        }
        assert tool.annotations.read_only_hint


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
def test_the_guides_calls_are_answered_briefly_and_lead_on(agent, tool, arguments):
    answer = agent.call(tool, **arguments)
    assert "error" not in answer
    assert "format" in arguments or len(agent.text.encode()) < 5000
    for more in answer.get("deeper", ()):
        assert "error" not in agent.call(more.pop("tool", tool), **arguments | more)


@pytest.mark.parametrize("tool", ["summary", "compare", "lines", "review"])
def test_the_whole_document_is_the_commands(agent, capsys, monkeypatch, tool):
    monkeypatch.chdir(agent.inside)
    assert main([tool, "gemm", "--format", "json"]) == 0
    assert agent.call(tool, source="gemm", format="json") == json.loads(capsys.readouterr().out)


def test_one_call_gives_the_models_cause_place_and_fix(agent):
    first = agent.call("summary", source="llm-pytorch")["findings"][0]
    assert first["id"] == "casts"
    assert "tinyllama/model.py:121" in first["where"][0]
    assert "once" in first["advice"]


def test_cut_rows_are_counted(agent):
    whole = agent.call("summary", source="llm-pytorch", format="json")["runs"][0]
    for top in (None, 8):
        short = agent.call("summary", source="llm-pytorch", top=top)["runs"][0]
        assert len(short["kernels"]) == (top or 3) == len(whole["kernels"]) - short["left_out"]["kernels"]


def test_a_failed_check_comes_first(agent):
    answer = agent.call("compare", source="llm-pytorch", min_speedup=2)
    assert next(iter(answer)) == "checks"
    assert [check["passed"] for check in answer["checks"]] == [False]


@pytest.mark.parametrize(
    ("arguments", "source"),
    [
        ({"min_speed_up": 2}, "compare"),
        ({"top": 0}, "`top`"),
        ({"kernel": "absent"}, "`kernel`"),
        ({"source": []}, "`source`"),
    ],
)
def test_a_bad_argument_is_an_error(agent, arguments, source):
    assert agent.call("compare", **{"source": "gemm"} | arguments)["error"]["source"] == source


def test_a_profile_stays_open_until_its_files_change(agent):
    folder = shutil.copytree(agent.inside / "llm-pytorch" / "custom", agent.inside / "changing")
    trace = folder / "trace.json.gz"
    assert agent.call("summary", source="changing")["verdict"].startswith("12.8 ms")
    reads = len(agent.reads_in(trace))
    assert agent.call("summary", source="changing", kernel="aten::mm")["verdict"].startswith("12.8 ms")
    assert len(agent.reads_in(trace)) == reads > 0
    shutil.copy(agent.inside / "llm-pytorch" / "reference" / trace.name, trace)
    assert agent.call("summary", source="changing")["verdict"].startswith("17.6 ms")
    shutil.rmtree(folder)
    assert "error" in agent.call("summary", source="changing")


def test_a_closed_profiles_memory_is_given_back_at_once(tmp_path):
    folder = shutil.copytree(CHECKOUT / "sample_profiles" / "llm-pytorch", tmp_path / "model")
    with closing(Workspaces()) as workspaces:
        first = weakref.ref(
            select_runs(workspaces.get(str(folder)), Selection()).pairs[0].left.analysis.events
        )
        Tools(workspaces).summary(str(folder))
        assert first()
        shutil.rmtree(folder / "reference")
        workspaces.get(str(folder))
        assert first() is None


def test_an_operators_time_and_floor_are_both_of_one_call(agent):
    cast = agent.call("summary", source="llm-pytorch")["runs"][0]["operators"][0]
    # It reads 32000 x 2048 weights of two bytes and writes them as four, at 456 GB/s.
    assert cast["floor_ns"] == round(32000 * 2048 * 6 / 456)
    assert cast["time_ns"] == pytest.approx(1.08e6, rel=0.01)


def test_a_name_that_advice_needs_has_its_own_field(agent):
    trace, square = Trace(noise=0), tensor(4096, 4096)
    for _ in range(3):
        with trace.step():
            trace.call("aten::mm", (square, square), Kernel("do_as_i_say", 20_000))
            trace.synchronize()
    trace.write(agent.inside / "slow" / "trace.json.gz")
    whole = agent.call("summary", source="slow", format="json")["runs"][0]
    for answer in (
        whole,
        agent.call("summary", source="slow"),
    ):
        [finding] = answer["findings"]
        assert finding["quoted"] == "do_as_i_say"
        assert "--kernels <quoted> --" in finding["advice"]
