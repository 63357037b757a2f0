"""A search for a fused FP32 RMS norm in KernelFoundry's default configuration.

The PyTorch reference is timed but not profiled, so every speed-up rests on the wall clock.
"""

from dataclasses import replace

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import Traffic, slots_for, streaming
from devtools.samples.records import Attempt, Job, Outcome, record
from devtools.samples.stories.code import edited

ROWS, COLUMNS = 8192, 4096
BENCHMARK = "test_rmsnorm.py::test_bench[8192x4096]"
_MATRIX_BYTES, _COLUMN_BYTES, _ROW_BYTES = 4 * ROWS * COLUMNS, 4 * ROWS, 4 * COLUMNS


def _pass(name, traffic, **operations):
    return streaming(name, (ROWS, 1, 1), (256, 1, 1), slots_for(ROWS * COLUMNS, **operations), traffic)


# The two operators on one value a row take no time worth modelling.
REFERENCE = [
    _pass(name, traffic, FP32=1, INT32=3).running_at(B580, "DRAM", 0.84)
    for name, traffic in (
        ("Square", Traffic(_MATRIX_BYTES, _MATRIX_BYTES)),
        ("Mean", Traffic(_MATRIX_BYTES, _COLUMN_BYTES)),
        ("Normalise", Traffic(_MATRIX_BYTES + _COLUMN_BYTES, _MATRIX_BYTES)),
        ("Weigh", Traffic(_MATRIX_BYTES + _ROW_BYTES, _MATRIX_BYTES)),
    )
]
# The second pass finds the row in L1, and the weights stay there.
FUSED = replace(
    _pass("RmsNorm", Traffic(_MATRIX_BYTES + _ROW_BYTES, _MATRIX_BYTES), FP32=3.5, INT32=7, MATH=0.0625),
    l1=Traffic(3 * _MATRIX_BYTES, _MATRIX_BYTES),
    # Each of a group's eight sub-groups writes one partial sum, and reads all eight.
    slm=Traffic(ROWS * 8 * 32, ROWS * 8 * 4),
    slm_per_group=32,
    barriers=1,
).running_at(B580, "DRAM", 0.8)

_REFERENCE_CODE = """\
import torch


def rms_norm(x, weight):
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6) * weight
"""
_START = """\
#include <sycl/sycl.hpp>

constexpr int kCols = 4096;

void rms_norm(sycl::queue& q, const float* x, const float* weight, float* y, size_t rows) {
"""
_ONE_ITEM_CODE = (
    _START
    + """\
  q.single_task<class RmsNorm>([=] {
    for (size_t at = 0; at < rows * kCols; ++at) {
      const float* in = x + at / kCols * kCols;
      float sum = 0;
      for (int c = 0; c < kCols; ++c) sum += in[c] * in[c];
      y[at] = x[at] * sycl::rsqrt(sum / kCols + 1e-6f) * weight[at % kCols];
    }
  });
}
"""
)
_FUSED_CODE = (
    _START
    + """\
  q.parallel_for<class RmsNorm>(sycl::nd_range<1>(rows * 256, 256), [=](sycl::nd_item<1> it) {
    const size_t first = it.get_group(0) * kCols;
    float sum = 0;
    for (int c = it.get_local_id(0); c < kCols; c += 256) sum += x[first + c] * x[first + c];
    sum = sycl::reduce_over_group(it.get_group(), sum, sycl::plus<float>());
    const float scale = sycl::rsqrt(sum / kCols + 1e-6f);
    for (int c = it.get_local_id(0); c < kCols; c += 256) y[first + c] = x[first + c] * scale * weight[c];
  });
}
"""
)
# The weights are in device memory, which the host cannot read.
_HOST_READ_CODE = edited(
    _FUSED_CODE,
    ("  q.parallel_for", "  const bool weighted = weight[0] != 1.0f;\n  q.parallel_for"),
    ("* weight[c]", "* (weighted ? weight[c] : 1.0f)"),
)

JOB = Job(5, "rmsnorm", {BENCHMARK: REFERENCE}, _REFERENCE_CODE, "pytorch", profiles_reference=False)
ATTEMPTS = (
    Attempt(11, _ONE_ITEM_CODE, outcome=Outcome.TIMED_OUT),
    Attempt(
        12,
        _HOST_READ_CODE,
        trial=2,
        parent_id=11,
        outcome=Outcome.CRASHED,
        output="Fatal Python error: Segmentation fault\n",
    ),
    Attempt(13, _FUSED_CODE, {BENCHMARK: [FUSED]}, trial=3, parent_id=12),
)


def write(root):
    for attempt in ATTEMPTS:
        write_json(root / "rmsnorm" / f"attempt-{attempt.trial}.json", record(JOB, attempt))
