"""A 4-bit decode GEMV with an add epilogue, against dequantising, multiplying and adding apart."""

from dataclasses import replace

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import ModelledKernel, Traffic, slots_for, streaming
from devtools.samples.records import Attempt, Job, record

REDUCE, OUTPUTS = 11008, 4096
_WEIGHTS = REDUCE * OUTPUTS
_QUANTISED_BYTES = _WEIGHTS // 2 + 2 * _WEIGHTS // 32
_INPUT_BYTES, _OUTPUT_BYTES = 2 * REDUCE, 2 * OUTPUTS
_GROUPS = OUTPUTS // 16
_BENCHMARK = "test_gemv.py::test_bench[11008x4096]"


def _gemv(name, slots, streamed_bytes):
    """Every group reads the whole input vector; each Xe-core fetches it once, and DRAM delivers it once."""

    def traffic(input_copies):
        return Traffic(streamed_bytes + input_copies * _INPUT_BYTES, _OUTPUT_BYTES)

    partial_sums = _GROUPS * 256 * 4
    return ModelledKernel(
        name,
        groups=(_GROUPS, 1, 1),
        local=(16, 16, 1),
        simd=16,
        slots=slots,
        l1=traffic(_GROUPS),
        l3=traffic(B580.xe_cores),
        dram=traffic(1),
        slm=Traffic(partial_sums, partial_sums),
        slm_per_group=1024,
        barriers=1,
        arguments=5,
    )


FUSED = _gemv(
    "DecodeGemvAdd", slots_for(_WEIGHTS, FP32=2.25, INT32=3.25), _QUANTISED_BYTES + _OUTPUT_BYTES
).running_at(B580, "DRAM", 0.82)

DEQUANTISE = streaming(
    "Dequantise",
    groups=(_WEIGHTS // 8 // 256, 1, 1),
    local=(256, 1, 1),
    slots=slots_for(_WEIGHTS, FP16=2, INT32=5),
    traffic=Traffic(_QUANTISED_BYTES, 2 * _WEIGHTS),
).running_at(B580, "DRAM", 0.78)
GEMV = _gemv("Gemv", slots_for(_WEIGHTS, FP32=2.1, INT32=2), 2 * _WEIGHTS).running_at(B580, "DRAM", 0.87)
# Too small to be anything but the cost of a launch. One operand is still in L3.
ADD = replace(
    streaming(
        "Add",
        groups=(OUTPUTS // 256, 1, 1),
        local=(256, 1, 1),
        slots=slots_for(OUTPUTS, FP16=1, INT32=8),
        traffic=Traffic(2 * _OUTPUT_BYTES, _OUTPUT_BYTES),
        time_ns=2600,
    ),
    dram=Traffic(_OUTPUT_BYTES, _OUTPUT_BYTES),
)

_START = """\
#include <sycl/sycl.hpp>

using sycl::half;
constexpr int kReduce = 11008, kOutputs = 4096;

// packed is [kReduce / 8][kOutputs], eight 4-bit weights a word; scales is [kReduce / 32][kOutputs].
"""
_FUSED_CODE = (
    _START
    + """\
void decode(sycl::queue& q, const uint32_t* packed, const half* scales, const half* x,
            const half* residual, half* y) {
  const sycl::nd_range<2> range({16, kOutputs}, {16, 16});
  q.submit([&](sycl::handler& h) {
    sycl::local_accessor<float, 2> partial({16, 16}, h);
    h.parallel_for<class DecodeGemvAdd>(range, [=](sycl::nd_item<2> it) [[sycl::reqd_sub_group_size(16)]] {
      const int slice = it.get_local_id(0), lane = it.get_local_id(1), out = it.get_global_id(1);
      float sum = 0;
      for (int block = slice; block < kReduce / 32; block += 16) {
        float dot = 0;
        for (int word = 4 * block; word < 4 * block + 4; ++word) {
          const uint32_t bits = packed[word * kOutputs + out];
          for (int i = 0; i < 8; ++i) dot += (int(bits >> 4 * i & 15) - 7) * float(x[8 * word + i]);
        }
        sum += dot * float(scales[block * kOutputs + out]);
      }
      partial[slice][lane] = sum;
      sycl::group_barrier(it.get_group());
      if (slice != 0) return;
      for (int other = 1; other < 16; ++other) sum += partial[other][lane];
      y[out] = sum + float(residual[out]);
    });
  });
}
"""
)
_REFERENCE_CODE = (
    _START
    + """\
void decode(sycl::queue& q, const uint32_t* packed, const half* scales, const half* x,
            const half* residual, half* weights, half* y) {
  q.parallel_for<class Dequantise>(sycl::nd_range<1>(kReduce / 8 * kOutputs, 256), [=](sycl::nd_item<1> it) {
    const int word = it.get_global_id(0) / kOutputs, out = it.get_global_id(0) % kOutputs;
    const uint32_t bits = packed[word * kOutputs + out];
    const half scale = scales[word / 4 * kOutputs + out];
    for (int i = 0; i < 8; ++i)
      weights[(8 * word + i) * kOutputs + out] = half(int(bits >> 4 * i & 15) - 7) * scale;
  });
  const sycl::nd_range<2> range({16, kOutputs}, {16, 16});
  q.submit([&](sycl::handler& h) {
    sycl::local_accessor<float, 2> partial({16, 16}, h);
    h.parallel_for<class Gemv>(range, [=](sycl::nd_item<2> it) [[sycl::reqd_sub_group_size(16)]] {
      const int slice = it.get_local_id(0), lane = it.get_local_id(1), out = it.get_global_id(1);
      float sum = 0;
      for (int k = slice; k < kReduce; k += 16) sum += float(weights[k * kOutputs + out]) * float(x[k]);
      partial[slice][lane] = sum;
      sycl::group_barrier(it.get_group());
      if (slice != 0) return;
      for (int other = 1; other < 16; ++other) sum += partial[other][lane];
      y[out] = sum;
    });
  });
  q.parallel_for<class Add>(sycl::nd_range<1>(kOutputs, 256), [=](sycl::nd_item<1> it) {
    y[it.get_global_id(0)] += residual[it.get_global_id(0)];
  });
}
"""
)


def write(root):
    job = Job(4, "gemv-q4", {_BENCHMARK: [DEQUANTISE, GEMV, ADD]}, _REFERENCE_CODE)
    write_json(root / "gemv-q4" / "gemv.json", record(job, Attempt(10, _FUSED_CODE, {_BENCHMARK: [FUSED]})))
