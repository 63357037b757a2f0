"""An FP32 transpose whose unpadded SLM tile puts every column in one bank."""

from dataclasses import replace

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import Traffic, slots_for, streaming
from devtools.samples.records import Attempt, Job, record
from devtools.samples.stories.code import edited

N = 4096
_TILE = 32
_MATRIX_BYTES = 4 * N * N
_BENCHMARK = "test_transpose.py::test_bench[4096]"

PADDED = streaming(
    "TransposePadded",
    groups=(N // _TILE, N // _TILE, 1),
    local=(_TILE, 8, 1),
    slots=slots_for(N * N, INT32=9),
    traffic=Traffic(_MATRIX_BYTES, _MATRIX_BYTES),
    slm=Traffic(_MATRIX_BYTES, _MATRIX_BYTES),
    slm_per_group=4 * _TILE * (_TILE + 1),
    barriers=1,
).running_at(B580, "DRAM", 0.85)

UNPADDED = replace(PADDED, name="Transpose", slm_per_group=4 * _TILE * _TILE).with_conflicts(
    B580, _MATRIX_BYTES, ways=16
)

_PADDED_CODE = """\
#include <sycl/sycl.hpp>

constexpr int kTile = 32;

void transpose(sycl::queue& q, const float* in, float* out, size_t n) {
  const sycl::nd_range<2> range({n / 4, n}, {8, kTile});
  q.submit([&](sycl::handler& h) {
    sycl::local_accessor<float, 2> tile({kTile, kTile + 1}, h);
    h.parallel_for<class TransposePadded>(range, [=](sycl::nd_item<2> it) {
      const int top = it.get_group(0) * kTile, left = it.get_group(1) * kTile;
      const int x = it.get_local_id(1);
      for (int y = it.get_local_id(0); y < kTile; y += 8) tile[y][x] = in[(top + y) * n + left + x];
      sycl::group_barrier(it.get_group());
      for (int y = it.get_local_id(0); y < kTile; y += 8) out[(left + y) * n + top + x] = tile[x][y];
    });
  });
}
"""
_UNPADDED_CODE = edited(_PADDED_CODE, ("kTile + 1", "kTile"), ("TransposePadded", "Transpose"))


def write(root):
    job = Job(3, "transpose", {_BENCHMARK: [PADDED]}, _PADDED_CODE, groups=tuple(B580.groups))
    attempt = Attempt(9, _UNPADDED_CODE, {_BENCHMARK: [UNPADDED]})
    write_json(root / "transpose" / "transpose.json", record(job, attempt))
