"""A search for a fused FP32 softmax, against a reference of three kernels."""

from dataclasses import replace

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import WAITS_AT_BARRIERS, ModelledKernel, Traffic, slots_for, streaming
from devtools.samples.records import Attempt, Job, Outcome, record
from devtools.samples.stories import softmax_code as code

COLUMNS = 4096
GROUP_SIZE = 256
ROWS = {"test_softmax.py::test_bench[small]": 2048, "test_softmax.py::test_bench[large]": 16384}
_LOCAL = (GROUP_SIZE, 1, 1)


def _matrix_bytes(rows):
    return 4 * rows * COLUMNS


def _sub_group_partials(rows, reductions):
    """Each of a group's eight sub-groups writes one value, and reads all eight."""
    return Traffic(reductions * rows * 8 * 32, reductions * rows * 8 * 4)


def reference(rows):
    elements, size, per_row = rows * COLUMNS, _matrix_bytes(rows), 4 * rows
    reducing = {"slm": _sub_group_partials(rows, 1), "slm_per_group": 32, "barriers": 1}
    row_max = streaming(
        "RowMax", (rows, 1, 1), _LOCAL, slots_for(elements, FP32=1.5, INT32=3), Traffic(size, per_row)
    )
    exp_and_sum = streaming(
        "ExpAndRowSum",
        (rows, 1, 1),
        _LOCAL,
        slots_for(elements, FP32=6.5, INT32=4, MATH=1),
        Traffic(size + per_row, size + per_row),
    )
    divide = streaming(
        "DivideByRowSum",
        (elements // GROUP_SIZE, 1, 1),
        _LOCAL,
        slots_for(elements, FP32=3, INT32=6, MATH=1),
        Traffic(size + per_row, size),
    )
    return [
        replace(row_max, **reducing).running_at(B580, "DRAM", 0.86),
        replace(exp_and_sum, **reducing).running_at(B580, "DRAM", 0.81),
        divide.running_at(B580, "DRAM", 0.84),
    ]


def item_per_row(rows):
    """Every row is in flight at once, so no cache holds one between the three passes."""
    size = _matrix_bytes(rows)
    kernel = ModelledKernel(
        "Softmax",
        (rows // GROUP_SIZE, 1, 1),
        _LOCAL,
        slots_for(rows * COLUMNS, FP32=14, INT32=5, MATH=3),
        l1=Traffic(3 * size, size),
        l3=Traffic(3 * size, size),
        dram=Traffic(3 * size, size),
    )
    # More threads hide more of the latency.
    return [kernel.running_at(B580, "DRAM", 0.16 + 0.7 * kernel.threads / B580.thread_slots)]


def group_per_row(rows):
    """The second and third pass find the row in L1 or L3. Two trees of eight steps reduce in SLM."""
    size = _matrix_bytes(rows)
    trees = 2 * rows * 4 * GROUP_SIZE
    kernel = ModelledKernel(
        "Softmax",
        (rows, 1, 1),
        _LOCAL,
        slots_for(rows * COLUMNS, FP32=14.5, INT32=13, MATH=3),
        l1=Traffic(3 * size, size),
        l3=Traffic(size * 3 // 2, size),
        dram=Traffic(size, size),
        slm=Traffic(3 * trees, 2 * trees),
        slm_per_group=4 * GROUP_SIZE,
        barriers=20,
        stalls=WAITS_AT_BARRIERS,
    )
    return [kernel.running_at(B580, "DRAM", 0.52)]


def row_in_slm(rows):
    """Neighbouring items read 16 floats apart in two of the passes, so all of them meet in one bank."""
    size = _matrix_bytes(rows)
    (parent,) = group_per_row(rows)
    kernel = replace(
        parent,
        l1=parent.dram,
        l3=parent.dram,
        slm=Traffic(parent.slm.read + 3 * size, parent.slm.write + size),
        slm_per_group=4 * (COLUMNS + GROUP_SIZE),
        barriers=21,
    )
    return [kernel.with_conflicts(B580, 2 * size, ways=16)]


def group_reduction(rows):
    (parent,) = group_per_row(rows)
    kernel = replace(
        parent,
        slots=slots_for(rows * COLUMNS, FP32=15, INT32=9, MATH=3),
        slm=_sub_group_partials(rows, 2),
        slm_per_group=64,
        barriers=2,
    )
    return [kernel.running_at(B580, "DRAM", 0.71)]


def row_in_registers(rows):
    elements = rows * COLUMNS
    kernel = streaming(
        "Softmax",
        (rows, 1, 1),
        _LOCAL,
        slots_for(elements, FP32=6, INT32=1.5, MATH=1.0625),
        Traffic(4 * elements, 4 * elements),
        slm=_sub_group_partials(rows, 2),
        slm_per_group=64,
        barriers=2,
    )
    return [kernel.running_at(B580, "DRAM", 0.89)]


def _benchmarks(model):
    return {label: model(rows) for label, rows in ROWS.items()}


JOB = Job(1, "softmax", _benchmarks(reference), code.REFERENCE)
ATTEMPTS = (
    Attempt(1, code.ITEM_PER_ROW, _benchmarks(item_per_row)),
    Attempt(2, code.GROUP_PER_ROW, _benchmarks(group_per_row), trial=2, parent_id=1),
    Attempt(3, code.ROW_IN_SLM, _benchmarks(row_in_slm), trial=3, parent_id=2),
    Attempt(4, code.GROUP_REDUCTION, _benchmarks(group_reduction), trial=4, parent_id=2),
    Attempt(5, code.PADDED_SLM, trial=5, parent_id=3, outcome=Outcome.DID_NOT_BUILD, output=code.BUILD_ERROR),
    Attempt(
        6, code.HALF_OF_EACH_ROW, trial=6, parent_id=4, outcome=Outcome.WRONG_VALUES, output=code.WRONG_VALUES
    ),
    Attempt(7, code.ROW_IN_REGISTERS, _benchmarks(row_in_registers), trial=7, parent_id=4),
)


def write(root):
    for attempt in ATTEMPTS:
        write_json(root / "softmax" / f"attempt-{attempt.trial}.json", record(JOB, attempt))
