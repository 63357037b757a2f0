"""Which of the machine's GPUs the program gets, and their metric groups."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from kernelfoundry_gui.collect import requirements
from kernelfoundry_gui.collect.groups import GROUP_WITHOUT_STALL_SAMPLING, GroupSet, choose_groups
from kernelfoundry_gui.collect.unitrace import Reply, Unitrace, groups_in
from kernelfoundry_gui.hardware.devices import Device, builtin_devices
from kernelfoundry_gui.hardware.identify import identify
from kernelfoundry_gui.hardware.platforms import Platform
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.readers.formats.worker_info import ListedGpu, listed_gpus
from kernelfoundry_gui.support.errors import InputError

MASK_VARIABLE = "ZE_AFFINITY_MASK"
INTEGRATED_ADDRESS = "0:0:2.0"
PCI_DEVICES, CPU_INFO = "sys/bus/pci/devices", "proc/cpuinfo"

_PROCESSOR = re.compile(r"^model name[^:\n]*: *(.*)", re.MULTILINE)


@dataclass(frozen=True)
class GpuChoice:
    gpus: Sequence[ListedGpu]
    """Those that the program can use. Empty if unitrace lists none."""
    device_list: Reply
    """The list as the program sees it, with its own numbers."""
    metric_list: Reply
    groups: GroupSet
    variables: Mapping[str, str] = field(default_factory=dict)
    """What hides the other GPUs from the program."""
    note: str | None = None

    @property
    def can_sample_stalls(self) -> bool:
        return self.groups[0] != GROUP_WITHOUT_STALL_SAMPLING


def choose_gpus(unitrace: Unitrace, wanted: str | None) -> GpuChoice:
    """Return the wanted GPU, or else every GPU that has the groups of the first discrete one."""
    device_list = unitrace.ask("--device-list")
    every = listed_gpus(device_list.stdout.encode())
    if not every:
        # The first pass shows whether unitrace works all the same.
        metrics = unitrace.metric_list(0)
        mask = _mask([int(wanted)], unitrace.environment) if wanted and wanted.isdecimal() else {}
        return GpuChoice((), device_list, metrics, choose_groups(groups_in(metrics), None), mask)
    offered = [_wanted(every, wanted)] if wanted is not None else every
    one_of_each = {gpu.name: gpu for gpu in reversed(offered)}
    lists = {name: unitrace.metric_list(gpu.number) for name, gpu in one_of_each.items()}
    groups = {name: choose_groups(groups_in(answer), _platform(name)) for name, answer in lists.items()}
    main = min(offered, key=lambda gpu: (not groups_in(lists[gpu.name]), _is_integrated(gpu)))
    # A query sets its group up on every GPU in sight, and fails if one of them lacks it.
    gpus = [
        gpu for gpu in offered if set(groups[main.name]) <= {*groups[gpu.name], *groups_in(lists[gpu.name])}
    ]
    if len(gpus) == len(every):
        return GpuChoice(gpus, device_list, lists[main.name], groups[main.name])
    mask = _mask([gpu.number for gpu in gpus], unitrace.environment)
    hidden = ", ".join(describe(gpu) for gpu in offered if gpu not in gpus)
    note = f"The program does not see {hidden}, which has other metric groups. Choose it with --device."
    visible = unitrace.ask("--device-list", **mask)
    if (left := listed_gpus(visible.stdout.encode())) and main.address not in [gpu.address for gpu in left]:
        remedy = f"Set {MASK_VARIABLE} yourself, until `unitrace --device-list` shows only that GPU."
        raise InputError(MASK_VARIABLE, f"{mask[MASK_VARIABLE]} does not leave {describe(main)}", remedy)
    return GpuChoice(gpus, visible, lists[main.name], groups[main.name], mask, note if hidden else None)


def describe(gpu: ListedGpu) -> str:
    return f"GPU {gpu.number} ({gpu.name})"


def device_description(device_list: str) -> str:
    """Return unitrace's list, then each GPU's PCI id and the processor, since integrated GPUs share one name."""
    lines = [device_list.rstrip("\n")]
    for gpu in listed_gpus(device_list.encode()):
        with suppress(OSError, ValueError):
            domain, bus, slot, function = (int(part, 16) for part in re.split("[:.]", gpu.address))
            folder = requirements.ROOT / PCI_DEVICES / f"{domain:04x}:{bus:02x}:{slot:02x}.{function:x}"
            lines.append(f"PCI id #{gpu.number}: {(folder / 'device').read_text(encoding='utf-8').strip()}")
    with suppress(OSError, ValueError):
        if processor := _PROCESSOR.search((requirements.ROOT / CPU_INFO).read_text(encoding="utf-8")):
            lines.append(f"Processor: {processor[1]}")
    return "\n".join(lines) + "\n"


def _wanted(gpus: Sequence[ListedGpu], wanted: str) -> ListedGpu:
    for gpu in gpus:
        if wanted == str(gpu.number) or [wanted] == [device.id for device in _devices(gpu.name)]:
            return gpu
    remedy = f"Give the number of {' or '.join(map(describe, gpus))}."
    raise InputError("--device", f"unitrace lists no GPU {wanted!r}", remedy)


def _mask(numbers: Sequence[int], environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variable that leaves these GPUs. Their numbers count among those that the user's own leaves."""
    own = [entry.strip() for entry in environment.get(MASK_VARIABLE, "").split(",") if entry.strip()]
    return {MASK_VARIABLE: ",".join(own[number] if number < len(own) else str(number) for number in numbers)}


def _devices(name: str) -> Sequence[Device]:
    """Return the devices of our table that have this name, or none if the name tells nothing."""
    table = builtin_devices()
    gpu = identify(Run(None, worker={"gpu_name": name}), table, None)
    is_narrowed = not gpu.unlisted and len(gpu.candidates) < len(table)
    return [gpu.device] if gpu.device else gpu.candidates if is_narrowed else ()


def _platform(name: str) -> Platform | None:
    platforms = {device.chip for device in _devices(name)}
    return platforms.pop() if len(platforms) == 1 else None


def _is_integrated(gpu: ListedGpu) -> bool:
    return gpu.address == INTEGRATED_ADDRESS or {device.chip.integrated for device in _devices(gpu.name)} == {
        True
    }
