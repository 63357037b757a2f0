import pytest

from kernelfoundry_gui.model.kernel import parse_kernel

LEVEL_ZERO = "Barrier MemoryRangesBarrier EventReset SignalEvent WaitOnEvents WriteGlobalTimestamp"
OPENCL = "Barrier BarrierWithWaitList Marker MarkerWithWaitList"


@pytest.mark.parametrize(
    "name",
    [
        *(f"zeCommandListAppend{command}" for command in LEVEL_ZERO.split()),
        *(f"clEnqueue{command}" for command in OPENCL.split()),
    ],
)
def test_commands_that_only_order_work(name):
    kernel = parse_kernel(name)
    assert kernel.is_synchronisation and kernel.is_transfer


@pytest.mark.parametrize(
    ("name", "is_transfer"),
    [
        ("zeCommandListAppendMemoryCopy(M2D)[4]", True),
        ("zeCommandListAppendMemoryFill(D)", True),
        ("clEnqueueReadBuffer", True),
        ("clEnqueueNDRangeKernel", False),
        ("BarrierReduce<float>[SIMD16 {1; 1; 1} {8; 1; 1}]", False),
        ("gemm<cutlass::arch::NamedBarrier>", False),
    ],
)
def test_copies_and_kernels_are_work_whatever_they_are_called(name, is_transfer):
    kernel = parse_kernel(name)
    assert (kernel.is_synchronisation, kernel.is_transfer) == (False, is_transfer)
