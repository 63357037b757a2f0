"""Which operator a device event gets, and with which arguments."""

import pytest

from kernelfoundry_gui.model.operators import Argument
from tests.readers.pytorch.traces import event, kernel, launch, op, operator_names, operators, timeline_of


def test_the_innermost_operator_on_the_launchs_thread(tmp_path):
    events = [
        kernel("a", 500, 5, 1),
        kernel("b", 510, 5, 2),
        kernel("c", 520, 5, 3),
        kernel("d", 530, 5, 4),
        op("inner", 100, 20, [[2]]),
        op("outer", 100, 100, [[1]]),
        op("backward", 104, 200, [[3]], tid=2),
        *(launch(105, 1), launch(120, 2), launch(250, 3), launch(250, 4, tid=2)),
    ]
    timeline = timeline_of(tmp_path, events)
    assert operator_names(timeline) == ["inner", "outer", None, "backward"]
    assert timeline.launchers.launched_ns[timeline.on_device].tolist() == [105_000, 120_000, 250_000, 250_000]


def test_shapeless_wrappers_are_climbed_and_their_events_share_a_call(tmp_path):
    events = []
    for at in (100, 200):
        events += [op("aten::linear", at, 90, [[9]]), op("aten::mm", at + 1, 80, [[2, 3], [3, 4]])]
        events += [
            op("onednn_mm", at + 2, 50),
            op("xetla", at + 3, 5),
            launch(at + 4, at),
            launch(at + 20, at + 1),
        ]
        events += [kernel("fill", at + 30, 1, at), kernel("gemm_kernel", at + 40, 5, at + 1)]
    timeline = timeline_of(tmp_path, events)
    (operator,) = timeline.launchers.operators
    assert (operator.name, operator.shapes) == ("aten::mm", ((2, 3), (3, 4)))
    first, second, third, fourth = timeline.launchers.call[timeline.on_device]
    assert first == second != third == fourth


def test_without_any_shapes_the_innermost_is_kept(tmp_path):
    events = [op("aten::linear", 1, 90), op("aten::mm", 2, 50), launch(5, 1), kernel("k", 60, 5, 1)]
    (operator,) = operators(timeline_of(tmp_path, events))
    assert (operator.name, operator.arguments) == ("aten::mm", None)


def test_the_external_id_counts_only_without_a_launch_and_unless_it_is_the_correlation(tmp_path):
    linked = {"External id": 5}
    events = [op("aten::mm", 10, 10, [[1]], more=linked), op("wrapper", 11, 2, more={"External id": 6})]
    events += [launch(50, 9), kernel("a", 100, 1, 8, more=linked), kernel("b", 110, 1, 5, more=linked)]
    events += [kernel("c", 120, 1, 9, more=linked), kernel("d", 130, 1, more={"External id": 6})]
    timeline = timeline_of(tmp_path, events)
    assert operator_names(timeline) == ["aten::mm", None, None, "aten::mm"]
    assert timeline.launchers.launched_ns[timeline.on_device][0] == 100_000


def test_the_spellings_of_2021(tmp_path):
    events = [
        event("Operator", "ProfilerStep#1", 1, 90, tid="1"),
        event("Operator", "aten::mm", 2, 50, {"Input dims": [[2, 2]], "External id": 3}, tid="1"),
        event("Runtime", "cudaLaunchKernel", 5, 1, {"correlation": 8}),
        event("Kernel", "k", 60, 5, {"correlation": 8}, 0, "stream 7"),
        event("Memcpy", "Memcpy HtoD", 70, 5, {"external id": 3}, 0, "stream 7"),
    ]
    timeline = timeline_of(tmp_path, events)
    assert [(one.name, one.shapes) for one in operators(timeline)] == [("aten::mm", ((2, 2),))] * 2
    assert (timeline.ranges, timeline.is_other_vendor) == ({"ProfilerStep#1"}, True)


def launched_by(tmp_path, args, on_kernel=None):
    events = [op("f", 1, 9, more=args), launch(2, 1), kernel("k", 20, 5, 1, more=on_kernel)]
    return operators(timeline_of(tmp_path, events))[0]


def test_arguments(tmp_path):
    recorded = {
        "Input Dims": [[4, 8], [], [[1, 2], [3]], [], [], [], [2], [2]],
        "Input Strides": [[0, 1], [], [[2, 1], [1]], [], [], [], [1], [1]],
        "Input type": [
            *("c10::Half", "long int", "TensorList", "TensorList", "ScalarList", ""),
            *("struct c10::Float8_e4m3fn", "__int64"),
        ],
        "Concrete Inputs": ["", "", "", "", "[0, 1]", "", "", ""],
    }
    assert launched_by(tmp_path, recorded).arguments == (
        *(Argument("f16", (4, 8), (0, 1)), Argument("i64", (), ()), Argument(tensors=((1, 2), (3,)))),
        *(Argument(tensors=()), Argument(value="[0, 1]"), Argument()),
        *(Argument("f8e4m3fn", (2,), (1,)), Argument("i64", (2,), (1,))),
    )


@pytest.mark.parametrize("dims", ["x", [3], [[10**30]], []])
def test_senseless_shapes_are_no_shapes(tmp_path, dims):
    assert launched_by(tmp_path, {"Input Dims": dims}).arguments is None


@pytest.mark.parametrize(
    ("on_operator", "on_kernel", "expected"),
    [
        ({"kernel_flop": 64, "kernel_num_gb": 0.5}, {"kernel_flop": 99}, (64, 5e8)),
        ({}, {"kernel_flop": "32", "kernel_num_gb": 2}, (32, 2e9)),
        ({"kernel_flop": 0, "kernel_num_gb": "n/a"}, {}, (None, None)),
    ],
)
def test_what_inductor_states(tmp_path, on_operator, on_kernel, expected):
    operator = launched_by(tmp_path, on_operator, on_kernel)
    assert (operator.stated_flops, operator.stated_bytes) == expected
