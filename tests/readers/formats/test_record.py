import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtools.harness import PATIENCE_SECONDS
from kernelfoundry_gui.model.catalog import Entry, SourceCode
from kernelfoundry_gui.readers.files import InputFile
from kernelfoundry_gui.readers.formats.record.file import RecordFile, looks_like_record
from kernelfoundry_gui.support.bundled import MODELLED_MARK
from kernelfoundry_gui.support.errors import InputError
from tests.readers.formats.support import (
    AXPY,
    B580,
    DEVICE,
    EPOCH_NS,
    RANGE,
    detail,
    event,
    metrics,
    record_file,
    slices,
    times,
    trace_text,
    unitrace,
)
from tests.readers.support import open_sources

EPOCH_US = EPOCH_NS // 1000
SEGMENTS = {
    "t.py::b[small]": {
        "time_range": [EPOCH_US, EPOCH_US + 2],
        "ComputeBasic.metrics.1": metrics((AXPY, 1, 100)),
    },
    "t.py::b[large]": {"time_range": [EPOCH_US + 2, None], "ComputeBasic.metrics.1": metrics((AXPY, 2, 800))},
}
SEGMENTED = {"ComputeBasic.metrics.segmented": metrics((AXPY, 1, 100), (AXPY, 2, 800))}
ROW = {
    "id": 3,
    "task_name": "axpy",
    "status": "correct",
    "profiler_data": {"bmg": {"unitrace": {"segments": SEGMENTS, **SEGMENTED}}},
    "profiler_data_detail": detail(DEVICE, event(AXPY, 1999, 100, 1), event(AXPY, 2000, 800, 2)),
}
COUNTERS = {"relu": {"Computing Task:Total Time": "0.004", "Computing Task:Instance Count": "1,000"}}


@pytest.fixture
def load(tmp_path):
    return lambda content: record_file(tmp_path, content).record().profile()


def test_segments_stay_apart_each_with_its_part_of_the_trace(load):
    small, large = load(ROW).runs
    assert (small.benchmark, small.arch) == ("t.py::b[small]", "bmg")
    assert times([small, large]) == [[100], [800]]
    assert slices(small.trace.read()) == [(AXPY, 1999, 100, 1)]
    assert slices(large.trace.preview()) == [(AXPY, 2000, 800, 2)]
    assert large.trace.preview().device_names == (B580,)


RAW = "hello\n\n=== Device #0 Metrics ===\n\n" + metrics((AXPY, 1, 100), (AXPY, 2, 800))
SHAPES = {
    "segmented only": {"profiler_data": {"bmg": {"unitrace": SEGMENTED}}},
    "empty segments": {"profiler_data": {"bmg": {"unitrace": {"segments": {}, **SEGMENTED}}}},
    "raw text": {"profiler_data": {"bmg": {"unitrace": {"trace.metrics.4": RAW, "trace.metrics.5": ""}}}},
    "no architecture": {"profiler_data": {"unitrace": SEGMENTED}},
    "under custom": {"profiler_data": {"unitrace": {"custom": SEGMENTED}}},
    "as a string": {"profiler_data": json.dumps({"bmg": {"unitrace": SEGMENTED}})},
    "null beside it": {"profiler_data": {"bmg": {"vtune": None, "unitrace": SEGMENTED}, "lnl": None}},
    "null reference": {"profiler_data": {"unitrace": SEGMENTED}, "profiler_data_reference": "null"},
    "nan": {"runtime": float("nan"), "trial": float("-inf"), "profiler_data": {"unitrace": SEGMENTED}},
    "lone surrogate": {"eval_log": "\udcff", "profiler_data": {"unitrace": SEGMENTED}},
    "bare": {"bmg": {"unitrace": SEGMENTED}},
    "bare, no architecture": {"unitrace": SEGMENTED},
    "bare texts": SEGMENTED,
    "in a list": [{"profiler_data": {"unitrace": SEGMENTED}}],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_launches(load, shape):
    assert looks_like_record(json.dumps(SHAPES[shape]).encode())
    profile = load(SHAPES[shape])
    assert times(profile.runs) == [[100, 800]]
    assert (profile.reference_runs, profile.warnings, profile.why_empty) == ((), (), None)


def test_several_rows_in_a_file_are_refused_by_name(load):
    with pytest.raises(InputError, match="list of 2 records"):
        load([ROW, ROW])


def test_a_record_is_known_by_a_head_of_only_code_or_log():
    for key in ("input_code", "output_code", "eval_log", "prompt", "answer"):
        assert looks_like_record(json.dumps({key: 'a "b"\n' * 20_000, **ROW}).encode()[:65536])
    others = [trace_text([DEVICE]), '{"name": "x"}', '{"prompt": "hi"}', '{"note": "\\"profiler_data\\": 1"}']
    assert not any(looks_like_record(text.encode()) for text in others)


def test_old_row_with_its_reference_and_timeline_beside_the_counters(load):
    data = unitrace(100) | {"unitrace_ref": unitrace(300)["unitrace"]}
    data["unitrace"]["custom"] = {"timeline": trace_text([event(AXPY, 5, 100, 1)])}
    profile = load({"profiler_data": data, "gpu_arch": "bmg", "eval_worker_info": {"gpu_name": "B580"}})
    assert (times(profile.runs), times(profile.reference_runs)) == ([[100]], [[300]])
    assert (profile.reference_runs[0].arch, profile.reference_runs[0].worker) == ("bmg", {"gpu_name": "B580"})
    assert slices(profile.runs[0].trace.read()) == [(AXPY, 5, 100, 1)]
    assert profile.reference_runs[0].trace is None


def test_old_row_with_benchmark_ranges_is_split(load):
    ranges = [event(RANGE + label, start, 1000, host=True) for label, start in (("a", 0), ("b", 1000))]
    timeline = trace_text([event(AXPY, 5, 100, 1), event(AXPY, 1005, 800, 2), *ranges])
    runs = load({"unitrace": {"trace.metrics.4": RAW, "timeline": timeline}}).runs
    assert ([run.benchmark for run in runs], times(runs)) == (["a", "b"], [[100], [800]])


def test_each_architecture_has_its_own_worker_time_and_trace(load):
    lnl, ptl = load(
        {
            "profiler_data": {"lnl": unitrace(100), "ptl": unitrace(70)},
            "profiler_data_detail": detail(event(AXPY, 0, 70, 1)).replace("bmg", "ptl"),
            "eval_worker_info": {"lnl": {"cpu_info": {"model": "258V", "cores": 8}, "driver": None}},
            "runtime_stats": {"lnl": {"b": {"mean": 0.5}}, "ptl": {"b": {"mean": 0.25}}},
        }
    ).runs
    assert (lnl.worker, ptl.worker) == ({"cpu_info.model": "258V", "cpu_info.cores": "8"}, {})
    assert (lnl.wall_clock_ns, ptl.wall_clock_ns) == (500_000, 250_000)
    assert (len(lnl.trace.read()), len(ptl.trace.read())) == (0, 1)


@pytest.mark.parametrize(
    ("stats", "expected"),
    [
        ({"mean": 0.5}, 500_000),
        ({"b": {"mean": 0.5}}, 500_000),
        ({"bmg": {"b": {"mean": 0.5}}}, 500_000),
        ('{"mean": 0.5}', 500_000),
        ({"mean": -1}, None),
        ({"mean": 1e308}, None),
        ({"mean": float("nan")}, None),
        ({"lnl": {"b": {"mean": 0.5}}}, None),
        ({"lnl": {"mean": 0.5}}, None),
        ({"timed_out_test": {"mean": 1000}}, None),
    ],
)
def test_wall_clock_of_an_unlabelled_run(load, stats, expected):
    run, *others = load({"profiler_data": {"bmg": unitrace(100)}, "runtime_stats": stats}).runs
    assert run.wall_clock_ns == expected
    assert not any(other.is_profiled for other in others)


def test_one_profile_of_two_benchmarks_is_listed_under_each_as_mixed(load):
    stats = {"a": {"mean": 0.5}, "b": {"mean": 2}}
    runs = load({"profiler_data": {"bmg": unitrace(100)}, "runtime_stats": stats}).runs
    assert [(run.benchmark, run.wall_clock_ns, run.mixes_sizes) for run in runs] == [
        ("a", 500_000, True),
        ("b", 2_000_000, True),
    ]


def test_a_benchmark_without_a_segment_keeps_its_wall_clock_on_both_sides(load):
    stats = {label: {"mean": 1, "ref_speed": 3} for label in (*SEGMENTS, "t.py::b[huge]")}
    profile = load(ROW | {"runtime_stats": {"bmg": stats}})
    assert [(run.benchmark[7:], run.is_profiled) for run in profile.runs] == [
        ("[small]", True),
        ("[large]", True),
        ("[huge]", False),
    ]
    assert [(run.wall_clock_ns, run.is_profiled) for run in profile.reference_runs] == [(3e6, False)] * 3


@pytest.mark.parametrize(
    ("columns", "failure", "reason"),
    [
        (
            {"status": "error", "eval_log": "make\nk.cpp:3: error: no tile\nstop"},
            "did not build",
            "k.cpp:3: error: no tile",
        ),
        ({"status": "compiled", "score": 2, "eval_log": "start\nKilled"}, "crashed", "Killed"),
        (
            {
                "status": "compiled",
                "score": 2,
                "eval_log": "  what():  Too many\nFatal Python error: Aborted",
            },
            "crashed",
            "what():  Too many",
        ),
        (
            {"status": "compiled", "score": 3, "eval_log": "Shapes differ\n1 failed"},
            "wrong shape",
            "Shapes differ",
        ),
        (
            {"status": "compiled", "score": "4", "eval_log": "1 failed\n\x1b[31mE   AssertionError: 0.3"},
            "wrong values",
            "AssertionError: 0.3",
        ),
        ({"status": "compiled", "eval_log": "the build is done"}, "wrong results", None),
        ({"status": "correct", "runtime": 1e11, "improve_over_native": 1e-9}, "timed out", None),
        ({"status": "correct", "runtime": 60_000, "score": 5}, None, None),
    ],
)
def test_how_and_why_an_attempt_failed(tmp_path, columns, failure, reason):
    file = record_file(tmp_path, {"task_name": "axpy", **columns})
    assert (file.entry().failure, file.record().profile().failure_reason) == (failure, reason)
    assert file.entry().wall_clock_speedup is None


def test_wall_clock_by_benchmark_on_both_sides(load):
    row = ROW | {"profiler_data_reference": ROW["profiler_data"]}
    stats = {"t.py::b[large]": {"mean": 2, "ref_speed": 3}, "t.py::b[small]": {"mean": 1, "speedup": 0.001}}
    profile = load(row | {"runtime_stats": stats})
    assert [run.wall_clock_ns for run in profile.runs + profile.reference_runs] == [1e6, 2e6, None, 3e6]
    assert [run.wall_clock_ns for run in load(row | {"runtime_stats": {"mean": 1}}).runs] == [None, None]


@pytest.mark.parametrize(
    "data",
    [
        {"counters": COUNTERS},
        {"counters.json": json.dumps(COUNTERS)},
        {"vtune_counters.json": json.dumps(COUNTERS)},
    ],
)
def test_vtune(load, data):
    profile = load({"profiler_data": {"bmg": {"vtune": data, "vtune_ref": data}}})
    assert times(profile.runs + profile.reference_runs) == [[4000], [4000]]


def test_vtune_segments(load):
    slower = {"relu": COUNTERS["relu"] | {"Computing Task:Total Time": "0.008"}}
    runs = load({"vtune": {"counters": COUNTERS, "segments": {"a": COUNTERS, "b": slower}}}).runs
    assert ([run.benchmark for run in runs], times(runs)) == (["a", "b"], [[4000], [8000]])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"profiler_data": {"Hopper": {"ncu": {"report.csv": "ID"}}}}, "ncu data is not read"),
        (
            {"status": "error", "eval_log": "FAILED: k.o\nk:3: \x1b[31merror:\x1b[0m no x\n1 error"},
            "k:3: error: no x",
        ),
        ({"status": "error", "eval_log": "building\ntimed out\n"}, "did not build: timed out"),
        ({"status": "error"}, "no log was stored"),
        ({"status": "correct", "profiler_data": None}, "No profiler data"),
    ],
)
def test_why_there_are_no_runs(load, row, reason):
    profile = load(row)
    assert profile.runs == ()
    assert reason in profile.why_empty


def test_damage_to_one_part_leaves_the_rest(load):
    segments = SEGMENTS | {"t.py::b[large]": {"ComputeBasic.metrics.1": "no table"}}
    data = {"profiler_data": {"unitrace": {"segments": segments}}, "profiler_data_detail": '{"bmg": {'}
    profile = load(data | {"profiler_data_reference": [1], "eval_worker_info": "{oops"})
    assert times(profile.runs) == [[100]]
    segment, reference, worker = profile.warnings
    assert ("b[large]" in segment, "reference" in reference, "eval_worker_info" in worker) == (True,) * 3
    assert "cut off" in profile.runs[0].trace.preview().warnings[0]


def test_no_truncation_gives_a_traceback(load):
    text = json.dumps(ROW)
    for length in range(1, len(text), 7):
        with pytest.raises(InputError, match=r"record\.json: the record is"):
            load(text[:length])


def places(node, path=()):
    yield path
    for key, child in node.items() if isinstance(node, dict) else ():
        yield from places(child, (*path, key))


def with_value(node, path, value):
    return node | {path[0]: with_value(node[path[0]], path[1:], value)} if path else value


FULL_ROW = ROW | {
    "profiler_data_detail": json.loads(ROW["profiler_data_detail"]),
    "profiler_data_reference": {"bmg": {"vtune": {"counters": COUNTERS}}},
    "eval_worker_info": {"bmg": {"gpu_name": "B580"}},
    "runtime_stats": {"bmg": {"t.py::b[small]": {"mean": 1}}},
}
SCALARS = st.sampled_from([None, True, -1, 10**400, 1e308, float("nan"), "", "null", "{", "\udcff"])
ANYTHING = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.just("mean"), inner))


@given(st.sampled_from(list(places(FULL_ROW))), ANYTHING)
def test_any_value_anywhere_gives_a_profile_or_a_message(tmp_path_factory, path, value):
    record = record_file(tmp_path_factory.mktemp("record"), json.dumps(with_value(FULL_ROW, path, value)))
    with suppress(InputError):
        profile = record.record().profile()
        assert record.entry().title
        assert any(run.is_profiled for run in profile.runs) != bool(profile.why_empty)
        assert all(len(run.trace.preview()) <= 2 for run in profile.runs if run.trace)


def test_deep_nesting_is_refused(load):
    with pytest.raises(InputError, match="nested too deeply"):
        load('{"profiler_data": ' + "[" * 200_000 + "]" * 200_000 + "}")


def test_entry_and_source_code(tmp_path):
    row = {"note": MODELLED_MARK, **ROW, "job_id": "4", "trial": 2.0, "improve_over_native": -1}
    record = record_file(
        tmp_path, row | {"output_code": "NaN ü", "output_language": "sycl", "x": float("nan")}
    )
    expected = Entry("", "axpy", "#3", 3, job_id=4, trial=2, status="correct")
    assert record.entry() == expected
    assert open_sources([str(tmp_path)])[0].entries()[0].modelled
    assert record.source_code() == SourceCode(custom="NaN ü", language="sycl")
    assert record_file(tmp_path, unitrace(1), "bare.json").entry() == Entry("", "bare.json", "bare.json")


def test_a_whole_row_as_a_file(either_database):
    file = InputFile.from_path(either_database.with_name("kernel-1.json"))
    profile = RecordFile(file).record().profile()
    assert [sorted(each)[2] for each in times(profile.runs)] == [250_000, 2_000_000]
    assert [len(run.groups) for run in profile.reference_runs] == [3, 3]


def test_sqlalchemy_is_not_imported():
    code = "import sys, kernelfoundry_gui.readers.formats.record; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False, timeout=PATIENCE_SECONDS).returncode == 0


def test_a_row_without_segments_is_split_by_its_stored_timeline_and_listed_once(load):
    text = metrics((AXPY, 1, 100), (AXPY, 2, 800))
    ranges = [event(f"{RANGE}{label}", at, 900, host=True) for label, at in (("s", 0), ("l", 1000))]
    row = {
        "profiler_data": {"bmg": {"unitrace": {"ComputeBasic.metrics.100": text, **SEGMENTED}}},
        "profiler_data_detail": detail(DEVICE, *ranges, event(AXPY, 10, 100, 1), event(AXPY, 1010, 800, 2)),
    }
    runs = load(row).runs
    assert ([run.benchmark for run in runs], times(runs)) == (["s", "l"], [[100], [800]])
