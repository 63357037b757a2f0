"""The source of each softmax attempt. A child is its parent with edits, so that their diff is small."""

from devtools.samples.stories.code import edited

_START = """\
#include <sycl/sycl.hpp>

constexpr int kCols = 4096;
constexpr int kGroup = 256;

"""

REFERENCE = (
    _START
    + """\
void softmax(sycl::queue& q, const float* x, float* y, float* top, float* total, size_t rows) {
  const sycl::nd_range<1> group_per_row(rows * kGroup, kGroup);
  q.parallel_for<class RowMax>(group_per_row, [=](sycl::nd_item<1> it) {
    const float* in = x + it.get_group(0) * kCols;
    const float m = sycl::joint_reduce(it.get_group(), in, in + kCols, sycl::maximum<float>());
    if (it.get_local_id(0) == 0) top[it.get_group(0)] = m;
  });
  q.parallel_for<class ExpAndRowSum>(group_per_row, [=](sycl::nd_item<1> it) {
    const size_t row = it.get_group(0);
    float sum = 0;
    for (int c = it.get_local_id(0); c < kCols; c += kGroup)
      sum += y[row * kCols + c] = sycl::exp(x[row * kCols + c] - top[row]);
    sum = sycl::reduce_over_group(it.get_group(), sum, sycl::plus<float>());
    if (it.get_local_id(0) == 0) total[row] = sum;
  });
  q.parallel_for<class DivideByRowSum>(sycl::nd_range<1>(rows * kCols, kGroup), [=](sycl::nd_item<1> it) {
    y[it.get_global_id(0)] /= total[it.get_global_id(0) / kCols];
  });
}
"""
)

ITEM_PER_ROW = (
    _START
    + """\
void softmax(sycl::queue& q, const float* x, float* y, size_t rows) {
  q.submit([&](sycl::handler& h) {
    h.parallel_for<class Softmax>(sycl::nd_range<1>(rows, kGroup), [=](sycl::nd_item<1> it) {
      const size_t row = it.get_global_id(0);
      const float* in = x + row * kCols;
      float* out = y + row * kCols;

      float top = -INFINITY;
      for (int c = 0; c < kCols; ++c) top = sycl::fmax(top, in[c]);

      float sum = 0;
      for (int c = 0; c < kCols; ++c) sum += sycl::exp(in[c] - top);

      for (int c = 0; c < kCols; ++c) out[c] = sycl::exp(in[c] - top) / sum;
    });
  });
}
"""
)

_TREE = """\
template <class Op>
float tree_reduce(sycl::nd_item<1> it, sycl::local_accessor<float> scratch, float value, Op op) {
  const int id = it.get_local_id(0);
  sycl::group_barrier(it.get_group());
  scratch[id] = value;
  for (int step = kGroup / 2; step > 0; step /= 2) {
    sycl::group_barrier(it.get_group());
    if (id < step) scratch[id] = op(scratch[id], scratch[id + step]);
  }
  sycl::group_barrier(it.get_group());
  return scratch[0];
}

"""
_SCRATCH = "    sycl::local_accessor<float> scratch(kGroup, h);\n"
_STRIDED = "for (int c = id; c < kCols; c += kGroup)"
_CHUNKED = "for (int c = id * kChunk; c < (id + 1) * kChunk; ++c)"

GROUP_PER_ROW = edited(
    ITEM_PER_ROW,
    ("void softmax", _TREE + "void softmax"),
    ("    h.parallel_for", _SCRATCH + "    h.parallel_for"),
    ("(rows, kGroup)", "(rows * kGroup, kGroup)"),
    ("it.get_global_id(0);", "it.get_group(0);\n      const int id = it.get_local_id(0);"),
    ("for (int c = 0; c < kCols; ++c)", _STRIDED),
    ("in[c]);\n", "in[c]);\n      top = tree_reduce(it, scratch, top, sycl::maximum<float>());\n"),
    ("- top);\n", "- top);\n      sum = tree_reduce(it, scratch, sum, sycl::plus<float>());\n"),
)

ROW_IN_SLM = edited(
    GROUP_PER_ROW,
    ("kGroup = 256;\n", "kGroup = 256;\nconstexpr int kChunk = kCols / kGroup;\n"),
    (_SCRATCH, _SCRATCH + "    sycl::local_accessor<float> tile(kCols, h);\n"),
    ("in[c]", "tile[c]"),
    (f"{_STRIDED} top", f"{_CHUNKED} top"),
    (f"{_STRIDED} sum", f"{_CHUNKED} sum"),
    (
        "      float top",
        f"      {_STRIDED} tile[c] = in[c];\n      sycl::group_barrier(it.get_group());\n\n      float top",
    ),
)

PADDED_SLM = edited(ROW_IN_SLM, ("tile(kCols, h)", "tile(kCols + kGroup, h)"), ("tile[c]", "tile[padded(c)]"))


def _undeclared(source, name):
    errors = [
        f"softmax.cpp:{number}:{line.index(name) + 1}: error: use of undeclared identifier '{name}'\n"
        for number, line in enumerate(source.splitlines(), 1)
        if name in line
    ]
    return "".join(errors) + f"{len(errors)} errors generated.\n"


BUILD_ERROR = _undeclared(PADDED_SLM, "padded")

GROUP_REDUCTION = edited(
    GROUP_PER_ROW,
    (_TREE, ""),
    (_SCRATCH, ""),
    ("tree_reduce(it, scratch,", "sycl::reduce_over_group(it.get_group(),"),
)

_UNROLLED = "for (int i = 0; i < kVectors; ++i)"

ROW_IN_REGISTERS = edited(
    GROUP_REDUCTION,
    ("kGroup = 256;\n", "kGroup = 256;\nconstexpr int kVectors = kCols / (4 * kGroup);\n"),
    (
        "const float* in = x + row * kCols",
        "auto* in = reinterpret_cast<const sycl::float4*>(x + row * kCols)",
    ),
    (
        "float* out = y + row * kCols;\n",
        "auto* out = reinterpret_cast<sycl::float4*>(y + row * kCols);\n\n"
        f"      sycl::float4 v[kVectors];\n      {_UNROLLED} v[i] = in[i * kGroup + id];\n",
    ),
    (
        f"{_STRIDED} top = sycl::fmax(top, in[c]);",
        f"{_UNROLLED}\n        for (int k = 0; k < 4; ++k) top = sycl::fmax(top, v[i][k]);",
    ),
    (
        f"{_STRIDED} sum += sycl::exp(in[c] - top);",
        f"{_UNROLLED}\n"
        "        for (int k = 0; k < 4; ++k) sum += v[i][k] = sycl::native::exp(v[i][k] - top);",
    ),
    (
        f"{_STRIDED} out[c] = sycl::exp(in[c] - top) / sum;",
        f"const float scale = 1 / sum;\n      {_UNROLLED} out[i * kGroup + id] = v[i] * scale;",
    ),
)

HALF_OF_EACH_ROW = edited(ROW_IN_REGISTERS, ("(4 * kGroup)", "(8 * kGroup)"))
# Half of each row is never written, and the other half is divided by half the sum.
WRONG_VALUES = """\
E   AssertionError: Tensor-likes are not close!
E   Mismatched elements: 8388608 / 8388608 (100.0%)
FAILED test_softmax.py::test_correctness
1 failed
"""
