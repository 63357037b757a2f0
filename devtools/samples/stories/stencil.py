"""Raw unitrace folders from a Max 1550 tile: a seven-point FP64 stencil, tiled in SLM and naive."""

from devtools.samples.files import write_unitrace_folder
from devtools.samples.gpus import MAX_1550
from devtools.samples.kernels import ModelledCopy, ModelledKernel, Traffic, slots_for, streaming
from devtools.samples.launches import ITERATIONS

N = 512
_POINTS = N * N * N
_GRID_BYTES = 8 * _POINTS
_PLANE_BYTES = 8 * N * N
# Five additions, a multiplication and a multiply-add for each point, 16 lanes to a slot.
_FP64 = {"FP64": 7 * _POINTS // 16}

# A 32 x 8 tile marches through 128 planes. It loads its rim too, and keeps the z neighbours in registers.
_WITH_RIM = _GRID_BYTES * (32 * 8 + 2 * 32 + 2 * 8) // (32 * 8)
TILED = ModelledKernel(
    "heat::StencilTiled<double, 32, 8>",
    groups=(N // 32, N // 8, 4),
    local=(32, 8, 1),
    slots=_FP64 | slots_for(_POINTS, INT32=9),
    l1=Traffic(_WITH_RIM, _GRID_BYTES),
    l3=Traffic(_WITH_RIM, _GRID_BYTES),
    dram=Traffic(_GRID_BYTES + 6 * _PLANE_BYTES, _GRID_BYTES),
    slm=Traffic(4 * _GRID_BYTES, _WITH_RIM),
    slm_per_group=8 * 34 * 10,
    barriers=2 * 128,
).running_at(MAX_1550, "DRAM", 0.7)

# One item a point: it divides its index into three, and only its x neighbours hit in L1.
NAIVE = ModelledKernel(
    "heat::StencilNaive<double>",
    groups=(_POINTS // 256, 1, 1),
    local=(256, 1, 1),
    slots=_FP64 | slots_for(_POINTS, INT32=84, MATH=2),
    l1=Traffic(7 * _GRID_BYTES, _GRID_BYTES),
    l3=Traffic(5 * _GRID_BYTES, _GRID_BYTES),
    dram=Traffic(_GRID_BYTES, _GRID_BYTES),
).running_at(MAX_1550, "DRAM", 0.38)

INITIALISE = streaming(
    "heat::Initialise<double>",
    groups=(_POINTS // 256, 1, 1),
    local=(256, 1, 1),
    slots={"FP64": 2 * _POINTS // 16} | slots_for(_POINTS, INT32=12),
    traffic=Traffic(_PLANE_BYTES, _GRID_BYTES),
).running_at(MAX_1550, "DRAM", 0.55)


def write(root):
    boundary, result = (ModelledCopy(way, _PLANE_BYTES, gb_per_s=38) for way in ("M2D", "D2M"))
    for side, kernel, pid in (("custom", TILED, 5200), ("reference", NAIVE, 5300)):
        steps = [boundary, INITIALISE, *[kernel] * ITERATIONS, result]
        write_unitrace_folder(root / "stencil-unitrace" / side, MAX_1550, "stencil", steps, pid)
