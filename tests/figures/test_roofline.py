"""What the roofline and the bars draw, for launches whose figures are easy to work out."""

import math

import pytest
from plotly.graph_objects import Figure

from kernelfoundry_gui.estimate import estimate_graph, manual_graph
from kernelfoundry_gui.figures.bars import alu_bars, bar_scale, segments
from kernelfoundry_gui.figures.launches import MOST_POINTS, launch_series
from kernelfoundry_gui.figures.roofline.drawing import fit_axes, roofline_figure
from kernelfoundry_gui.figures.roofline.plot import RooflineOptions, side_plots, with_ideal
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace

# 160 XVEs at 2 GHz for 100,000 ns.
PEAK_SLOTS = 32_000_000
OPS = RooflineOptions("ops")


@pytest.fixture
def analyse(tmp_path):
    def run(times=(100_000,), dram=10_000_000, l3=0, **slots):
        slots = {"ALU0_ALL": 0, "ALU1_ALL": 0, "ALU2_ALL": 0} | slots
        columns = {f"XVE_INST_EXECUTED_{name}[events]": count for name, count in slots.items()}
        columns |= {"GPU_MEMORY_BYTE_READ[bytes]": dram, "GPU_MEMORY_BYTE_WRITE[bytes]": 0}
        columns |= {"L3_READ[events]": l3 // 64, "L3_WRITE[events]": 0}
        lines = [f"Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],GpuCoreClocks[cycles],{','.join(columns)}"]
        lines += [
            f"k,{n},0,{t},{2 * t},{','.join(map(str, columns.values()))}" for n, t in enumerate(times, 1)
        ]
        (tmp_path / "m.csv").write_text("\n".join(lines) + "\n")
        workspace = Workspace([str(tmp_path / "m.csv")], device="arc-b580")
        return workspace.pair(Selection(workspace.sources.page()[0][0].id)).custom.analysis

    return run


def metrics_of(analysis):
    return analysis.metrics(analysis.main_kernel)


def plot_of(analysis, options=None):
    return side_plots({"custom": metrics_of(analysis)}, options or RooflineOptions("slots"))["custom"]


def test_the_default_leaves_out_idle_pipes_and_caches(analyse):
    analysis = analyse(ALU0_ALL=16_000_000, ALU1_ALL=100_000, l3=64_000_000)
    assert [(p.name, p.level, p.intensity, p.per_ns) for p in plot_of(analysis).points] == [
        ("ALU0", "DRAM", 1.6, 160)
    ]
    assert [p.name for p in plot_of(analysis, RooflineOptions("slots", all_pipes=True)).points] == [
        "ALU0",
        "ALU1",
    ]


def test_without_dram_traffic_the_cache_carries_the_point(analyse):
    plot = plot_of(analyse(ALU0_ALL=16_000_000, dram=0, l3=64_000_000))
    assert [(point.level, point.intensity) for point in plot.points] == [("L3", 0.25)]
    assert "No DRAM traffic, so it has no points." in plot.notes
    assert {c.name: c.roof.estimate for c in plot.ceilings} == {"ALU0": False, "DRAM": False, "L3": True}


def test_a_pure_copy_is_explained(analyse):
    plot = plot_of(analyse(dram=22_800_000))
    assert plot.points == ()
    assert "22.8 MB at 228.0 GB/s, 50.0 % of the DRAM roof" in plot.notes[0]


def test_an_integer_kernel_is_drawn_in_slots_and_explained_in_flops(analyse):
    analysis = analyse(ALU1_ALL=24_000_000)
    assert [point.roof_pct for point in plot_of(analysis).points] == [75]
    assert plot_of(analysis, OPS).points == ()
    assert "ALU1 (75 % busy) has no FLOPs" in plot_of(analysis, OPS).notes[0]


def test_mixed_types_stand_under_the_roof_of_their_mix(analyse):
    (point,) = plot_of(analyse(ALU0_ALL=PEAK_SLOTS, FP16=PEAK_SLOTS // 2, FP32=PEAK_SLOTS // 2), OPS).points
    assert (point.per_ns, point.roof_pct) == pytest.approx((160 * 64 + 160 * 32, 100))


def test_an_assumed_type_is_named(analyse):
    (point,) = plot_of(analyse(ALU2_ALL=8_000_000), OPS).points
    assert (point.name, point.per_ns, point.roof_pct) == ("XMX as FP16", 80 * 512, 50)


def test_a_point_above_its_roof_stays_in_view(analyse):
    analysis = analyse(ALU0_ALL=3 * PEAK_SLOTS)
    plot = plot_of(analysis)
    assert 10 ** fit_axes([plot]).y[1] > plot.points[0].per_ns == 960
    assert bar_scale([metrics_of(analysis)]) == 300


def test_roofs_meet_at_the_ridge_and_span_the_axes(analyse):
    plot = plot_of(analyse(ALU0_ALL=1_000_000))
    axes = fit_axes([plot])
    figure = roofline_figure(plot, axes)
    slope, flat = (trace for trace in Figure(figure).data if trace.mode == "lines")
    assert (slope.x[-1], slope.y[-1]) == pytest.approx((320 / 456, 320)) == (flat.x[0], flat.y[0])
    assert math.log10(flat.x[-1]) == pytest.approx(axes.x[1], abs=1e-5)
    assert min(axes.x_share(slope.x[0]), axes.y_share(slope.y[0])) == pytest.approx(0, abs=1e-5)
    assert "DRAM 456 GB/s" in figure["layout"]["shapes"][0]["label"]["text"]


def test_bars_stack_types_and_leave_the_rest_as_other(analyse):
    metrics = metrics_of(analyse(ALU0_ALL=16_000_000, FP32=8_000_000, FP16=3_200_000, ALU2_ALL=1_600_000))
    assert {part.name: part.pct for part in segments(metrics.pipes["ALU0"])} == pytest.approx(
        {"FP32": 25, "FP16": 10, "other": 15}
    )
    drawn = Figure(alu_bars({"custom": metrics}, 100)).data
    assert [bar.name for bar in drawn if bar.meta["pipe"] == "ALU0"] == ["FP32", "FP16", "other"]


def test_the_bars_show_send_and_dram_and_mark_what_is_attainable(analyse):
    figure = Figure(alu_bars({"custom": metrics_of(analyse(SEND_ALL=8_000_000, dram=22_800_000))}, 100))
    assert {bar.meta["pipe"]: bar.x[0] for bar in figure.data} == {"SEND": 25, "DRAM": 50}
    # At 2 GHz, XMX cannot reach the card's 93 TFLOP/s.
    marks = [shape.x0 for shape in figure.layout.shapes if shape.type == "line"]
    assert marks == pytest.approx([97, 100 * 410 / 456])


def test_overlaid_sides_share_a_row_for_each_unit(analyse):
    sides = {
        role: metrics_of(analyse(dram=moved))
        for role, moved in (("custom", 22_800_000), ("reference", 11_400_000))
    }
    layout = alu_bars(sides, 100)["layout"]
    assert "<b>DRAM</b>  50.00 %     <b>ref.</b>  25.00 %" in [one["text"] for one in layout["annotations"]]
    assert layout["height"] <= 200


def test_send_that_was_not_counted_is_not_zero(analyse):
    captions = [
        one["text"] for one in alu_bars({"custom": metrics_of(analyse())}, 100)["layout"]["annotations"]
    ]
    assert "<b>SEND</b>  not collected" in captions


def test_only_roofs_with_an_attainable_rate_are_shaded(analyse):
    plot = plot_of(analyse(ALU0_ALL=1_000_000))
    (band,) = (trace for trace in Figure(roofline_figure(plot, fit_axes([plot]))).data if trace.fill)
    assert [y / x for x, y in zip(band.x, band.y, strict=True)] == pytest.approx([456, 456, 410, 410])


def test_thinned_launches_keep_their_outliers(analyse):
    times = [100_000] * 5000
    times[1234], times[4321] = 900_000, 10_000
    series = launch_series(analyse(times).main_kernel, None)
    assert series.is_thinned
    assert len(series.shown) <= MOST_POINTS + 1
    assert {1234, 4321} <= set(series.shown)


@pytest.mark.parametrize(
    ("slots", "unit"),
    [
        ({"ALU0_ALL": 9_000_000, "ALU1_ALL": 4_000_000}, "ops"),
        ({"ALU0_ALL": 4_000_000, "ALU1_ALL": 9_000_000}, "slots"),
        ({"ALU2_ALL": 4_000_000, "ALU1_ALL": 9_000_000}, "ops"),
        ({"ALU2_ALL": 4_000, "ALU1_ALL": 9_000_000}, "slots"),
        ({}, "slots"),
    ],
)
def test_the_unit_is_flops_where_they_are_the_load(analyse, slots, unit):
    assert plot_of(analyse(**slots), RooflineOptions()).unit == unit


def test_a_side_without_flops_keeps_both_in_slots(analyse):
    sides = {"custom": metrics_of(analyse(ALU0_ALL=9_000_000)), "reference": metrics_of(analyse(ALU1_ALL=9))}
    assert {plot.unit for plot in side_plots(sides, RooflineOptions()).values()} == {"slots"}


@pytest.mark.parametrize(("dtype", "name", "per_clock"), [("i8", "XMX INT8", 512), ("f16", "XMX FP16", 256)])
def test_a_floor_stands_under_the_roof_of_its_own_type(analyse, dtype, name, per_clock):
    analysis = analyse(ALU0_ALL=16_000_000)
    floor = estimate_graph(manual_graph(1e12, dtype, 1e6, matrix=True), analysis.gpu, 2.0)
    plot = with_ideal(plot_of(analysis, OPS), floor, {"custom": analysis.time_ns})
    highest = max((c for c in plot.ceilings if not c.is_memory), key=lambda ceiling: ceiling.roof.per_ns)
    assert (highest.name, highest.roof.per_ns) == (name, 160 * 2 * per_clock)
    assert plot.points[-1].per_ns == pytest.approx(160 * 2 * per_clock)


def test_the_star_is_above_a_point_by_the_runs_distance_from_its_floor(analyse):
    analysis = analyse(ALU0_ALL=16_000_000)
    plot, time_ns = plot_of(analysis, OPS), analysis.time_ns
    # Far fewer FLOPs than were executed, and bytes that take 80 % of the time at 456 GB/s.
    floor = estimate_graph(manual_graph(1000, "f32", round(0.8 * 456 * time_ns), False), analysis.gpu, 2.0)
    *points, star = with_ideal(plot, floor, {"custom": time_ns}).points
    assert star.per_ns == pytest.approx(points[0].per_ns / 0.8)
    assert star.per_ns / star.intensity == pytest.approx(456)
