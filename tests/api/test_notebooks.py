"""What a notebook gets beside the kernels: other tables, a review, a model's roofline and the three lines."""

import json
import shutil

import pytest
from pytest import approx

from kernelfoundry_gui import InputError, ProfileWarning, load, review
from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.workspace import workspace
from tests.cli.profiles import attempt

pytestmark = pytest.mark.filterwarnings("ignore::kernelfoundry_gui.ProfileWarning")


def test_a_real_models_events_and_operators(shared):
    profile = load(shared / "traces/h100-qwen/trace.json.gz")
    events = profile.to_dataframe("events")
    step = events[events.loop_calls > 0]
    assert step.time_ns.sum() == approx(31_905.5e3, abs=100)
    assert (events.time_ns.sum() - step.time_ns.sum()) == approx(13_742e3, abs=1e3)
    assert step[step.module.str.contains("RMSNorm", na=False)].time_ns.sum() == approx(7_378e3, abs=100)
    assert step.start_ns.notna().all() and not events.modelled.any()
    assert profile.to_dataframe("operators").run_ns.sum() == approx(31_905.5e3, abs=100)


def test_the_changes_add_up_to_the_difference(shared):
    ours, theirs = (
        shared / "traces" / name / "trace.json.gz" for name in ("mi300-bert-small", "h100-bert-small")
    )
    changes = load(ours, reference=theirs).to_dataframe("changes")
    assert changes.delta_ns.sum() == approx(390_748 - 309_437, abs=10)


def test_counters_keep_the_files_columns_and_do_not_overflow(shared):
    counters = load(shared / "captures/pvc-fp16-gemm", device="max-1550").to_dataframe("counters")
    assert 4_733_040 in counters.time_ns.tolist()
    assert (counters["GPU_MEMORY_BYTE_READ[bytes]"] * 2**40 > 2**63).any()


def test_an_averaged_table_has_calls_and_no_starts():
    events = load(SAMPLES / "layernorm-vtune").to_dataframe("events")
    assert events.start_ns.isna().all() and events.calls.max() > 1 and events.operator.isna().all()


def test_lines_of_both_sides():
    lines = load(SAMPLES / "relu-unitrace").to_dataframe("lines")
    stores = lines[lines.stores > 0]
    assert set(stores.side) == {"custom", "reference"} and lines.modelled.all()
    assert ("relu_scalar.cl", 6) in zip(stores.file, stores.line, strict=True)
    assert lines.slots_ALU1.sum() > 0


@pytest.mark.parametrize(
    ("table", "words"),
    [("operators", "a PyTorch trace"), ("lines", "IGC_"), ("kernel", "kernels, operators")],
)
def test_a_missing_table_says_what_it_takes(table, words):
    with pytest.raises(InputError, match=words):
        load(SAMPLES / "layernorm-vtune").to_dataframe(table)


def test_a_trace_has_its_operators_roofline():
    figure = load(SAMPLES / "llm-pytorch", scope="decode").roofline()
    assert "modelled" in figure.layout.title.text
    assert any("aten::mm" in str(trace.to_plotly_json()) for trace in figure.data)


def test_a_review():
    [task] = review(SAMPLES / "softmax").to_dict("records")
    assert (task["task"], task["speedup"], task["modelled"]) == ("softmax", approx(2.67, abs=0.01), True)


def test_jupyter_shows_the_three_lines_and_a_hidden_loss():
    shown = load(SAMPLES / "llm-pytorch")._repr_html_()
    for text in ("1.37× faster", "slower in decode", "Why:", "Next:", "modelled"):
        assert text in shown


def test_scopes_are_compared_only_when_shown_and_need_no_files(tmp_path, monkeypatch):
    cut, scoped = [], workspace.scoped
    monkeypatch.setattr(workspace, "scoped", lambda events, name: cut.append(name) or scoped(events, name))
    with pytest.warns(ProfileWarning, match="modelled"):
        profile = load(shutil.copytree(SAMPLES / "llm-pytorch", tmp_path / "model"))
    assert cut == []
    shutil.rmtree(tmp_path / "model")
    assert "1.63× slower in decode" in profile._repr_html_()
    assert set(cut) == {"prefill", "decode"}


def test_names_stay_text_in_jupyter(tmp_path):
    row = attempt(1, {"a": 1e5}, {"a": 2e5}) | {"task_name": "<script>x</script>"}
    (tmp_path / "row.json").write_text(json.dumps(row))
    shown = load(tmp_path / "row.json")._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown
