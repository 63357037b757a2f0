"""The layouts that the committed samples do not use."""

import csv
import random
from dataclasses import replace

import pytest

from devtools.samples.gpus import B580
from devtools.samples.launches import run_program
from devtools.samples.metric_text import metric_lines
from devtools.samples.stories.gemm import XMX
from devtools.samples.vtune_report import vtune_lines

LAUNCHES = list(run_program([XMX] * 3, random.Random(1)))


def column(lines, label):
    values, index = [], None
    for cells in csv.reader(lines, skipinitialspace=True):
        if label in cells:
            index, width = cells.index(label), len(cells)
        elif index is not None and len(cells) == width:
            values.append(float(cells[index]))
    return values


@pytest.mark.parametrize("layout", "ABC")
def test_a_query_has_a_row_for_each_launch(layout):
    times = column(metric_lines(B580, "ComputeBasic", LAUNCHES, layout), "GpuTime[ns]")
    assert times == [launch.time_ns for launch in LAUNCHES]
    assert times[0] > 1.1 * max(times[1:])


@pytest.mark.parametrize("layout", "BC")
def test_samples_add_up_to_their_launches(layout):
    lines = list(metric_lines(B580, "ComputeBasic", LAUNCHES, layout, sample_ns=50_000))
    assert max(column(lines, "GpuTime[ns]")) == 50_000
    assert sum(column(lines, "GpuTime[ns]")) == sum(launch.time_ns for launch in LAUNCHES)
    assert sum(column(lines, "XVE_INST_EXECUTED_ALU2_ALL[events]")) * 512 == 3 * 2 * 2048**3


def test_a_report_with_commas_quotes_the_names_that_hold_them():
    rates = column(vtune_lines(B580, LAUNCHES, delimiter=","), "GPU Memory Bandwidth, GB/sec:Write")
    assert rates == [pytest.approx(3 * 2 * 2048**2 / sum(launch.time_ns for launch in LAUNCHES), rel=1e-4)]


def test_a_kernel_cannot_be_modelled_above_a_roof():
    launches = run_program([replace(XMX, time_ns=XMX.time_ns / 2)], random.Random(1))
    with pytest.raises(ValueError, match="cannot do its work"):
        list(metric_lines(B580, "ComputeBasic", launches))
