"""VTune's rows, one per computing task and shape, to launches."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.launches import NO_ID, Floats, Launches
from kernelfoundry_gui.model.profile import KernelProperties
from kernelfoundry_gui.model.quantities import column_key
from kernelfoundry_gui.model.units import plural
from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.contents import Contents, DeviceTable
from kernelfoundry_gui.readers.delimited import is_total_row
from kernelfoundry_gui.readers.groups import VTUNE
from kernelfoundry_gui.readers.numbers import NumberStyle

EXPORT_COMMAND = (
    "vtune -report hotspots -result-dir RESULT -group-by computing-task "
    "-format csv -csv-delimiter tab > hotspots.tsv"
)

NAME_KEYS = ("COMPUTINGTASK", "SOURCECOMPUTINGTASK", "COMPUTINGTASK(GPU)")
TOTAL, AVERAGE, CALLS, _SIMD = "TOTALTIME", "AVERAGETIME", "INSTANCECOUNT", "SIMDWIDTH"
_SPILL, _REGISTERS = "SPILLMEMORYSIZE", "GENERALREGISTERFILESIZE"
_GLOBAL, _LOCAL, _IDLE = "WORKSIZE:GLOBAL", "WORKSIZE:LOCAL", "XVEARRAY:IDLE"
_DEVICE_KEYS = ("GPUADAPTER", "GPUSTACK")
_RATE = re.compile(r"%|/s|bandwidth|ratio|rate\b|average|occupancy|utiliz|frequency", re.IGNORECASE)
# VTune knows these without sampling.
_UNSAMPLED = re.compile(rf"{TOTAL}|{AVERAGE}|{CALLS}|{_SIMD}|{_SPILL}|{_REGISTERS}|TRANSFERSIZE|PEAK")

Row = tuple[str, dict[str, str]]


def task_key(label: str) -> str:
    return column_key(label).removeprefix("COMPUTINGTASK:").removesuffix("(S)")


def task_contents(rows: Sequence[Row], style: NumberStyle, origin: str, warnings: list[str]) -> Contents:
    rows = [row for row in rows if not row[0].lower().startswith("[outside any task")]
    labels: dict[str, str] = {}
    for _, cells in rows:
        for label in cells:
            labels.setdefault(task_key(label), label)
    if len(labels) > limits.COLUMNS or 8 * len(labels) * len(rows) > limits.TABLE_MEMORY_BYTES:
        raise InputError(origin, "has more columns and rows than the limits allow")
    keyed = [{task_key(label): cell for label, cell in reversed(cells.items()) if cell} for _, cells in rows]
    columns = {}
    for key, label in labels.items():
        if key and key not in (_GLOBAL, _LOCAL, *NAME_KEYS, *_DEVICE_KEYS):
            plain = [style.plain(cells.get(key, ""), label) for cells in keyed]
            values = np.array([float(cell or "nan") for cell in plain])
            if np.isfinite(values).any():
                columns[key] = np.where(np.isfinite(values), values, np.nan)
                if None in plain:
                    warnings.append(
                        f"{origin}: {plural(plain.count(None), 'cell')} of text under {label}, left out."
                    )
    with np.errstate(all="ignore"):
        usable = _complete_times(columns, labels, len(rows), origin, warnings)
        if is_total_row(rows[usable[-1]][0], columns[TOTAL][usable]):
            usable.pop()
        _blank_unsampled(columns, len(rows))
        names = [
            _printed_name(name, cells, _whole(columns, _SIMD, at))
            for at, ((name, _), cells) in enumerate(zip(rows, keyed, strict=True))
        ]
        devices: dict[tuple[str, ...], dict[str, list[int]]] = {}
        for at in usable:
            device = tuple(keyed[at].get(key, "") for key in _DEVICE_KEYS)
            devices.setdefault(device, {}).setdefault(names[at], []).append(at)
        tables = [
            DeviceTable(
                _launches(devices[device], columns, labels, origin), number if len(devices) > 1 else None
            )
            for number, device in enumerate(sorted(devices))
        ]
    properties = {
        names[at]: KernelProperties(
            simd=_whole(columns, _SIMD, at),
            spill_bytes=_whole(columns, _SPILL, at),
            registers=_whole(columns, _REGISTERS, at) or None,
        )
        for at in usable
    }
    return Contents(VTUNE, tables, (), properties, (*warnings, *style.warnings()))


def _complete_times(
    columns: dict[str, Floats], labels: dict[str, str], count: int, origin: str, warnings: list[str]
) -> list[int]:
    """Fill in the total time and the calls, either of which the average can give. Returns the usable rows."""
    unknown: Floats = np.full(count, np.nan)
    total, average, calls = (columns.get(key, unknown) for key in (TOTAL, AVERAGE, CALLS))
    calls = np.where(np.isnan(calls), total / average, calls).round()
    if count and CALLS not in columns:
        how = "worked out from the average time" if AVERAGE in columns else "taken as one launch each"
        warnings.append(f"{origin}: there is no Instance Count, so the kernels' calls are {how}.")
        calls = np.where(np.isfinite(calls), calls, 1)
    total = np.where(np.isnan(total), average * calls, total)
    usable = (calls >= 1) & (calls < 1e12) & (total >= 0) & (total * 1e9 <= calls * limits.LONGEST_LAUNCH_NS)
    if not usable.any():
        raise InputError(origin, "has no computing task with a time", f"Export it with: {EXPORT_COMMAND}")
    if left_out := int((~usable & ~((calls == 0) & (total == 0))).sum()):
        warnings.append(
            f"{origin}: {plural(left_out, 'row')} with a missing or impossible time or count, left out."
        )
    columns[TOTAL], columns[CALLS] = total, calls
    labels.setdefault(TOTAL, "Computing Task:Total Time")
    labels.setdefault(CALLS, "Computing Task:Instance Count")
    return [int(at) for at in np.flatnonzero(usable)]


def _blank_unsampled(columns: dict[str, Floats], count: int) -> None:
    """A kernel that ran between two samples shows 100 % idle and zeros, which are not measurements."""
    sampled = [key for key in columns if not _UNSAMPLED.match(key)]
    never = columns.get(_IDLE, np.zeros(count)) == 100
    for key in sampled:
        if key != _IDLE:
            never &= np.nan_to_num(columns[key]) == 0
    for key in sampled:
        columns[key][never] = np.nan


def _whole(columns: Mapping[str, Floats], key: str, at: int) -> int | None:
    return int(columns[key][at]) if key in columns and 0 <= columns[key][at] < 1e12 else None


def _printed_name(name: str, cells: Mapping[str, str], simd: int | None) -> str:
    """With the shape as unitrace would print it."""
    kernel = parse_kernel(name)
    grid, local = _sizes(cells.get(_GLOBAL, "")), _sizes(cells.get(_LOCAL, ""))
    if kernel.is_transfer or kernel.suffix or not (simd or grid):
        return name
    width = "?" if not simd or simd > 999 else simd
    return f"{name}[SIMD{width}{grid}{local if grid else ''}]"


def _sizes(cell: str) -> str:
    """`1024 x 16` as ` {1024; 16; 1}`."""
    if re.fullmatch(r"[0-9]{1,3}(?:[,.'’ \u00a0\u202f][0-9]{3})+", cell):
        cell = re.sub(r"[^0-9]", "", cell)
    elif re.fullmatch(r"[0-9]{1,18}[.,]0+", cell):
        cell = re.split(r"[.,]", cell)[0]
    sizes = re.findall(r"[0-9]{1,18}", cell)
    return " {" + "; ".join([*sizes, "1", "1"][:3]) + "}" if 1 <= len(sizes) <= 3 else ""


def _launches(
    rows: Mapping[str, list[int]], columns: Mapping[str, Floats], labels: Mapping[str, str], origin: str
) -> Launches:
    """Rows of one name and shape become one: times and counts add up, and rates are weighted by time."""
    order = np.concatenate(list(rows.values()))
    lengths = np.array([len(own) for own in rows.values()])
    starts = np.cumsum(lengths) - lengths
    times = columns[TOTAL][order]
    total, calls = np.add.reduceat(times, starts), np.add.reduceat(columns[CALLS][order], starts)
    merged = {}
    for key, column in columns.items():
        values = column[order]
        known = ~np.isnan(values)
        # What the sampled rows show stands for the rows that were not sampled.
        known_time = np.add.reduceat(times * known, starts)
        if key == AVERAGE:
            result = total / calls
        elif key in (_SIMD, _SPILL, _REGISTERS):
            result = np.fmax.reduceat(values, starts)
        elif _RATE.search(labels[key]):
            result = np.add.reduceat(np.where(known, values * times, 0), starts) / known_time
        else:
            complete = np.logical_and.reduceat(known, starts)
            result = np.add.reduceat(np.where(known, values, 0), starts) * np.where(
                complete, 1, total / known_time
            )
        result = np.where(lengths == 1, values[starts], result)
        merged[labels[key]] = np.where(np.isfinite(result), result, np.nan)
    return Launches(
        group=VTUNE,
        mode="vtune",
        origin=origin,
        names=tuple(rows),
        name_index=np.arange(len(rows), dtype=np.int64),
        time_ns=np.round(total * 1e9, 3) / calls,
        instance_id=np.full(len(rows), NO_ID, dtype=np.int64),
        counters=merged,
        calls=calls.astype(np.int64),
        grid_unit="items",
    )
