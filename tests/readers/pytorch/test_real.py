"""Real traces against answers that were worked out apart, and against TraceLens's tables."""

import csv
import json

import numpy as np
import pytest

from kernelfoundry_gui.model.kernel import parse_kernel
from tests.readers.pytorch.traces import device_names, operator_names, operators
from tests.readers.support import only_run

OTHER_VENDORS = ["h100-bert-small", "mi300-bert-small", "mi300-compiled-block"]


def read(folder):
    return only_run(*folder.glob("trace.json*")).trace.read()


def totals(timeline, chosen):
    """Return the microseconds, calls and number of the chosen device events."""
    rows = np.flatnonzero(timeline.on_device)[np.array(chosen)]
    return timeline.duration_ns[rows].sum() / 1000, len(set(timeline.launchers.call[rows])), len(rows)


@pytest.mark.parametrize("name", ["b70-graph-replay", *OTHER_VENDORS])
def test_the_answers(shared, name):
    timeline = read(shared / "traces" / name)
    answers = json.loads((shared / "traces" / name / "answers.json").read_text())
    copies = np.array([parse_kernel(one).is_transfer for one in device_names(timeline)])
    assert totals(timeline, ~copies)[::2] == (answers["kernel_us"], answers["kernels"])
    assert totals(timeline, copies)[::2] == (answers["copy_us"], answers["copies"])
    starts, durations = timeline.start_ns[timeline.on_device], timeline.duration_ns[timeline.on_device]
    assert ((starts + durations).max() - starts.min()) / 1000 == answers["span_us"]
    names = [one or "(none)" for one in operator_names(timeline)]
    assert set(names) == {row["op"] for row in answers["operators"]}
    for row in answers["operators"]:
        us, calls, events = totals(timeline, [one == row["op"] for one in names])
        assert (us, row["calls"] and calls, events) == (row["us"], row["calls"], row["device_events"])
    for row in answers["gemms"]:
        wanted = row["op"], tuple(map(tuple, row["dims"])), "bf16"
        chosen = [(one.name, one.shapes, one.dtype) == wanted for one in operators(timeline)]
        assert totals(timeline, chosen) == (row["us"], row["calls"], row["device_events"])
    assert {one for one in timeline.ranges if "Step" in one} == {step["name"] for step in answers["steps"]}
    assert (timeline.is_other_vendor, timeline.warnings) == (name in OTHER_VENDORS, ())
    assert (timeline.count_devices(), len(timeline.device_names)) == (1, 1)


@pytest.mark.parametrize("name", OTHER_VENDORS)
def test_operator_times_agree_with_tracelens(shared, name):
    timeline = read(shared / "traces" / name)
    names = operator_names(timeline)
    table = (shared / "traces" / name / "tracelens/ops_summary.csv").read_text()
    rows = list(csv.DictReader(table.splitlines()))
    assert {row["name"] for row in rows} == set(names)
    for row in rows:
        us, calls, _ = totals(timeline, [one == row["name"] for one in names])
        assert us == pytest.approx(float(row["total_direct_kernel_time_sum"]), abs=0.005)
        assert calls == int(row["Count"])
