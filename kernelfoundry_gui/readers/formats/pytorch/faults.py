"""What is wrong with a trace's device events, with the causes that are known."""

import re

import numpy as np

from kernelfoundry_gui.model.launches import NO_ID
from kernelfoundry_gui.readers.formats.chrome_trace.columns import untimed_faults
from kernelfoundry_gui.readers.formats.pytorch.attribution import GRAPH_LAUNCH
from kernelfoundry_gui.readers.formats.pytorch.events import DEVICE_ROLES, Role
from kernelfoundry_gui.readers.formats.pytorch.slices import SliceColumns
from kernelfoundry_gui.readers.runs.contents import Absence
from kernelfoundry_gui.support.arrays import NONE, look_up
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.units import plural

_LAUNCH = re.compile(rf"KernelLaunch|Launch\w*Kernel|{GRAPH_LAUNCH.pattern}")
_LOST_KERNELS = (
    "Known causes are graph replay before PyTorch 2.15, PTI 0.17 on Battlemage, the LTS2 driver with "
    "oneAPI 2026.1, and old IPEX without IPEX_ZE_TRACING=1"
)


def faults_of(slices: SliceColumns) -> dict[str, bool]:
    """Return each fault as the rest of a sentence about the trace, with whether it may have cost time."""
    faults = {}
    lost, graphs = _launches_without_events(slices), _launches_without_events(slices, GRAPH_LAUNCH)
    if lost and not len(slices.rows(Role.KERNEL)):
        faults[f"has {plural(lost, 'launch')} but no kernel. {_LOST_KERNELS}"] = True
    elif lost:
        if graphs:
            why = "PyTorch before 2.15 loses a replayed graph's work: upgrade, or profile without the graph"
            faults[f"has no kernel for {plural(graphs, 'graph launch')}. {why}"] = True
        if lost > graphs:
            why = "Graph capture runs none; otherwise, synchronise before the profiler stops"
            faults[f"has no kernel for {plural(lost - graphs, 'launch')}. {why}"] = True
    faults |= untimed_faults(sum(slices.untimed[role] for role in DEVICE_ROLES), slices.untimed.total())
    if instant := int(np.count_nonzero(slices.on_device & (slices.duration_ns == 0))):
        faults[f"has {plural(instant, 'device event')} of zero duration, whose time is unknown"] = False
    if repeated := _repeated_times(slices):
        fault = f"gives {plural(repeated, 'kernel')} the very times of another on the same queue"
        faults[f"{fault}, a fault of PyTorch 2.10"] = False
    return faults


def absence_of_work(slices: SliceColumns, origin: str, is_damaged: bool) -> Absence | None:
    """Return why the trace has no device events, or None if it has some."""
    if slices.on_device.any():
        return None
    if is_damaged:
        cause = "is a PyTorch trace that is cut off or damaged, and no GPU work is left in it"
        remedy = "Check that the program ends normally, then profile again."
    elif lost := _launches_without_events(slices):
        cause = f"is a PyTorch trace with {plural(lost, 'launch')} but no GPU work"
        remedy = f"{_LOST_KERNELS}."
    else:
        cause = "is a PyTorch trace with no GPU work"
        remedy = (
            "Add ProfilerActivity.XPU to the profiler's activities, and check that the model is on the GPU."
        )
    return Absence(InputError(origin, cause, remedy), is_damaged=is_damaged)


def _launches_without_events(slices: SliceColumns, call: re.Pattern[str] = _LAUNCH) -> int:
    is_launch = [kind.role == Role.RUNTIME and bool(call.search(kind.name)) for kind in slices.kinds]
    launched = slices.correlation[(slices.per_row(is_launch) > 0) & (slices.correlation != NO_ID)]
    return len(np.unique(launched[look_up(launched, slices.correlation[slices.on_device]) == NONE]))


def _repeated_times(slices: SliceColumns) -> int:
    rows = np.flatnonzero((slices.role == Role.KERNEL) & (slices.duration_ns > 0))
    starts = np.sort(slices.start_ns[rows])
    rows = rows[np.isin(slices.start_ns[rows], starts[1:][np.diff(starts) == 0])]
    columns = np.stack([slices.duration_ns[rows], slices.start_ns[rows], slices.thread[rows]])
    return int(np.count_nonzero(~np.diff(columns[:, np.lexsort(columns)]).any(axis=0)))
