"""An FP16 GEMM on XMX, against a naive one that spends its time on index arithmetic.

`gemm_dumps/` has both kernels' OpenCL source, and what ocloc 26.27 with IGC 2.40.14 made of it for Battlemage,
with only the path changed. The slots here are counted from those listings.
"""

from pathlib import Path

from devtools.samples.files import write_json, write_lines, write_marked
from devtools.samples.gpus import B580
from devtools.samples.kernels import WAITS_FOR_PIPES, ModelledKernel, Traffic
from devtools.samples.records import Attempt, Job, record

N = 2048
_MULTIPLY_ADDS = N * N * N
_MATRIX_BYTES = 2 * N * N
_XMX_OPS_PER_SLOT = 512
_BENCHMARK = "test_gemm.py::test_bench[2048]"
_DUMPS = Path(__file__).with_name("gemm_dumps")
_XMX_THREADS, _NAIVE_THREADS = (N // 32) * (N // 32), N * N // 32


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
        # The loop takes steps of 16 along K. The second term is the code around it.
        "INT32": _XMX_THREADS * (4 * N // 16 + 221),
        "FP32": _XMX_THREADS * 102,
    },
    l1=_tiled(32, 32),
    l3=_tiled(128, 128),
    # The three matrices overflow L3 by a third, so some of A and B is read twice.
    dram=Traffic(2 * _MATRIX_BYTES * 5 // 4, _MATRIX_BYTES),
    arguments=4,
    stalls=WAITS_FOR_PIPES,
).running_at(B580, "ALU2", 0.74)

NAIVE = ModelledKernel(
    "GemmNaive",
    groups=(N // 32, N // 16, 1),
    local=(32, 16, 1),
    # Two conversions and one multiply-add, for two 64-bit addresses and the loop counter.
    slots={
        kind: _NAIVE_THREADS * N * count
        for kind, count in {"FP32": 6, "INT16": 2, "INT32": 17, "INT64": 16}.items()
    },
    l1=_tiled(1, 32),
    l3=_tiled(16, 32),
    dram=Traffic(2 * _MATRIX_BYTES * 3 // 2, _MATRIX_BYTES),
    arguments=4,
    stalls=WAITS_FOR_PIPES,
).running_at(B580, "ALU1", 0.78)

_REASONS = ("Active", "PSDepStall", "ControlStall", "PipeStall", "SendStall", "DistStall", "SbidStall")
_REASONS += ("SyncStall", "InstrFetchStall", "OtherStall")
_NAIVE_ADDRESS_OFFSETS = (*range(0x1C0, 0x1F8, 8), 0x200, 0x210, 0x220, *range(0x230, 0x250, 8))
# Made-up samples, on the instructions that would get them: those of a busy pipe, and those that wait for a load.
_SAMPLES = {
    "GemmXmx": {
        0x680: {"Active": 12, "DistStall": 20},
        0x690: {"Active": 12, "SendStall": 6},
        0x6C8: {"SbidStall": 110},
        0x6D8: {"Active": 70, "PipeStall": 20, "SbidStall": 60},
        **{offset: {"Active": 70, "PipeStall": 26} for offset in range(0x6E0, 0x718, 8)},
        0x718: {"Active": 6, "ControlStall": 12},
    },
    "GemmNaive": {
        0x1A8: {"Active": 200, "ControlStall": 90, "DistStall": 120},
        0x1B8: {"Active": 200, "PipeStall": 60},
        **{offset: {"Active": 380, "PipeStall": 110, "DistStall": 40} for offset in _NAIVE_ADDRESS_OFFSETS},
        0x250: {"Active": 90, "DistStall": 80},
        0x260: {"Active": 90, "DistStall": 110},
        0x270: {"Active": 190},
        0x280: {"Active": 380, "DistStall": 60},
        0x290: {"Active": 190, "SbidStall": 210},
        0x2A0: {"Active": 190, "SbidStall": 640},
        **{offset: {"Active": 130, "DistStall": 30} for offset in (0x2B0, 0x2C0, 0x2D0)},
    },
}


def _stall_lines():
    yield "=== Device #0 Metrics ==="
    yield ""
    yield ", ".join(["Kernel", "IP[Address]", *(f"{reason}[Events]" for reason in _REASONS)])
    for name, rows in _SAMPLES.items():
        for offset, counts in rows.items():
            yield ", ".join(
                [f'"{name}"', f"{offset:x}", *(str(counts.get(reason, 0)) for reason in _REASONS)]
            )


def write(root):
    naive, xmx = ((_DUMPS / name).read_text(encoding="utf-8") for name in ("gemm_naive.cl", "gemm_xmx.cl"))
    job = Job(2, "gemm", {_BENCHMARK: [NAIVE]}, naive, reference_language="opencl")
    write_json(
        root / "gemm" / "gemm.json", record(job, Attempt(8, xmx, {_BENCHMARK: [XMX]}, language="opencl"))
    )
    write_marked(root / "gemm" / "stalls.csv", _stall_lines())
    for dump in _DUMPS.glob("*.asm"):
        write_lines(root / "gemm" / "dumps" / dump.name, dump.read_text(encoding="utf-8").splitlines())
