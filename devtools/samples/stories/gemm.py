"""An FP16 GEMM on XMX, against a naive one that spends its time on index arithmetic."""

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import WAITS_FOR_PIPES, ModelledKernel, Traffic, slots_for
from devtools.samples.records import Attempt, Job, record

N = 2048
_MULTIPLY_ADDS = N * N * N
_MATRIX_BYTES = 2 * N * N
_XMX_OPS_PER_SLOT = 512
_BENCHMARK = "test_gemm.py::test_bench[2048]"


def _tiled(rows, columns):
    """Each tile of the result reads its rows of A and its columns of B once."""
    return Traffic((N // rows) * (N // columns) * (rows + columns) * N * 2, _MATRIX_BYTES)


XMX = ModelledKernel(
    "GemmXmx",
    groups=(N // 128, N // 128, 1),
    local=(64, 4, 1),
    simd=16,
    slots={
        "XMX_FP16": 2 * _MULTIPLY_ADDS // _XMX_OPS_PER_SLOT,
        # Each sub-group moves six tile addresses for every step of 16 along K.
        "INT32": (N // 32) * (N // 32) * (N // 16) * 6 * 2,
        **slots_for(N * N, FP32=2),
    },
    l1=_tiled(32, 32),
    l3=_tiled(128, 128),
    # The three matrices overflow L3 by a third, so some of A and B is read twice.
    dram=Traffic(2 * _MATRIX_BYTES * 5 // 4, _MATRIX_BYTES),
    stalls=WAITS_FOR_PIPES,
).running_at(B580, "ALU2", 0.74)

NAIVE = ModelledKernel(
    "GemmNaive",
    groups=(N // 32, N // 16, 1),
    local=(32, 16, 1),
    # Two conversions and one multiply-add, for two 64-bit addresses and the loop counter.
    slots=slots_for(_MULTIPLY_ADDS, FP32=3, INT32=4, INT64=4),
    l1=_tiled(1, 32),
    l3=_tiled(16, 32),
    dram=Traffic(2 * _MATRIX_BYTES * 3 // 2, _MATRIX_BYTES),
    arguments=4,
    stalls=WAITS_FOR_PIPES,
).running_at(B580, "ALU1", 0.78)

_NAIVE_CODE = """\
#include <sycl/sycl.hpp>

using sycl::half;

void gemm(sycl::queue& q, const half* a, const half* b, half* c, size_t n) {
  q.parallel_for<class GemmNaive>(sycl::nd_range<2>({n, n}, {16, 32}), [=](sycl::nd_item<2> it) {
    const size_t row = it.get_global_id(0), col = it.get_global_id(1);
    float sum = 0;
    for (size_t k = 0; k < n; ++k) sum += float(a[row * n + k]) * float(b[k * n + col]);
    c[row * n + col] = sum;
  });
}
"""
_XMX_CODE = """\
#include <sycl/sycl.hpp>

using sycl::half;
using namespace sycl::ext::oneapi::experimental::matrix;
template <class T, use Use, int Rows, layout Layout = layout::row_major>
using Tile = joint_matrix<sycl::sub_group, T, Use, Rows, 16, Layout>;

template <class T> auto global(T* p) {
  return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(p);
}

// A sub-group computes 32 x 32 results, and a work-group 128 x 128.
void gemm(sycl::queue& q, const half* a, const half* b, half* c, size_t n) {
  const sycl::nd_range<2> range({n / 32, n / 2}, {4, 64});
  q.parallel_for<class GemmXmx>(range, [=](sycl::nd_item<2> it) [[sycl::reqd_sub_group_size(16)]] {
    const auto sg = it.get_sub_group();
    const int row = it.get_global_id(0) * 32, col = it.get_global_id(1) / 16 * 32;
    Tile<float, use::accumulator, 8, layout::dynamic> sum[4][2];
    for (auto& pair : sum) for (auto& tile : pair) joint_matrix_fill(sg, tile, 0.0f);

    for (int k = 0; k < n; k += 16) {
      Tile<half, use::a, 8> left[4];
      Tile<half, use::b, 16> right[2];
      for (int i = 0; i < 4; ++i) joint_matrix_load(sg, left[i], global(a + (row + 8 * i) * n + k), n);
      for (int j = 0; j < 2; ++j) joint_matrix_load(sg, right[j], global(b + k * n + col + 16 * j), n);
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 2; ++j) joint_matrix_mad(sg, sum[i][j], left[i], right[j], sum[i][j]);
    }
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 2; ++j) {
        Tile<half, use::accumulator, 8, layout::dynamic> out;
        joint_matrix_copy(sg, sum[i][j], out);
        joint_matrix_store(sg, out, global(c + (row + 8 * i) * n + col + 16 * j), n, layout::row_major);
      }
  });
}
"""


def write(root):
    job = Job(2, "gemm", {_BENCHMARK: [NAIVE]}, _NAIVE_CODE)
    write_json(root / "gemm" / "gemm.json", record(job, Attempt(8, _XMX_CODE, {_BENCHMARK: [XMX]})))
