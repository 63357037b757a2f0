"""The Device Timing Summary and Kernel Properties tables."""

import re
from collections.abc import Sequence

import numpy as np

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.launches import NO_ID, GridUnit, Launches
from kernelfoundry_gui.model.profile import KernelProperties
from kernelfoundry_gui.model.units import plural
from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.delimited import Header
from kernelfoundry_gui.readers.numbers import NumberStyle, is_number

_PROPERTIES = {
    "simd": "SIMD",
    "slm_bytes": "SLMPERWORKGROUP",
    "private_bytes": "PRIVATEMEMORYPERTHREAD",
    "spill_bytes": "SPILLMEMORYPERTHREAD",
    "registers": "REGISTERFILESIZEPERTHREAD",
}
_WORDS = ("JIT", "AOT", "ANY")
_SPACED_NUMBERS = re.compile(r"[0-9]+(?: +[0-9]+)+")

Row = tuple[str, dict[str, str]]


class Summaries:
    """Collects the lines of one file's summary tables."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self.backends: set[str] = set()
        self.seen = False
        self._processes: list[list[Row]] = [[]]
        self._properties: list[Row] = []
        self._table: tuple[Header, list[Row]] | None = None
        self._rows = self._damaged = 0
        self._native = True

    def start_process(self) -> None:
        if self._processes[-1]:
            self._processes.append([])

    def start_table(self, kind: str, header: Header) -> None:
        self.seen = True
        self._table = header, self._processes[-1] if kind == "timing" else self._properties

    def end_table(self) -> None:
        self._table = None

    def add_line(self, line: str) -> bool:
        """False for a damaged row. Lines of other kinds are passed over."""
        if self._table is None:
            return True
        header, rows = self._table
        name, _, last = line.rpartition(header.delimiter)
        if rows is self._properties and _SPACED_NUMBERS.fullmatch(last.strip()):
            # Old versions put no commas between the properties.
            line = header.delimiter.join([name, *last.split()])
        if not (split := header.split(line, _fits)):
            damaged = re.search(rf'(?:"|\]|^ +\S+)[{header.delimiter}] +[0-9]', line) is not None
            self._damaged += damaged
            return not damaged
        self._native &= header.delimiter == "," and not any("," in cell for cell in split[1])
        rows.append((split[0], dict(zip(header.value_keys[::-1], split[1][::-1], strict=True))))
        self._rows += 1
        if self._rows > limits.KERNEL_NAMES:
            raise InputError(self._origin, f"has more than {limits.KERNEL_NAMES:,} timing rows, the limit")
        return True

    def add_last_line(self, line: str) -> bool:
        """False if it is a row that was cut off."""
        damaged = self._damaged
        whole = self.add_line(line)
        self._damaged = damaged
        return whole

    def timings(self, style: NumberStyle) -> tuple[list[Launches], list[str]]:
        """One table per process, in which the rows of one name are merged; and warnings."""
        every_row = [row for rows in (*self._processes, self._properties) for row in rows]
        style.learn((cell for _, row in every_row for cell in row.values()), "." if self._native else None)
        tables, unusable = [], self._damaged
        for rows in self._processes:
            merged: dict[str, tuple[int, float]] = {}
            for name, cells in rows:
                calls = _whole(style.plain(cells["CALLS"], "Calls"))
                total = float(style.plain(cells["TIME(NS)"], "Time (ns)") or "nan")
                if calls and 0 <= total <= calls * limits.LONGEST_LAUNCH_NS:
                    before = merged.get(name, (0, 0.0))
                    merged[name] = before[0] + calls, before[1] + total
                else:
                    unusable += 1
            if merged:
                tables.append(self._launches(merged))
        warning = f"{self._origin}: {plural(unusable, 'row')} of the summary tables damaged, and left out."
        return tables, [warning] if unusable else []

    def _launches(self, merged: dict[str, tuple[int, float]]) -> Launches:
        calls = np.array([calls for calls, _ in merged.values()], dtype=np.int64)
        grid_unit: GridUnit = (
            "items" if self.backends == {"CL"} else "groups" if self.backends == {"L0"} else "unknown"
        )
        return Launches(
            group="timing",
            mode="timing",
            origin=self._origin,
            names=tuple(merged),
            name_index=np.arange(len(merged), dtype=np.int64),
            time_ns=np.array([total for _, total in merged.values()]) / calls,
            instance_id=np.full(len(merged), NO_ID, dtype=np.int64),
            calls=calls,
            grid_unit=grid_unit,
        )

    def properties(self, style: NumberStyle) -> dict[str, KernelProperties]:
        found: dict[str, dict[str, int | None]] = {}
        for name, cells in self._properties:
            values = {
                field: 1 if cells.get(key) == "ANY" else _whole(style.plain(cells.get(key, ""), key))
                for field, key in _PROPERTIES.items()
            }
            # Builds that share a name keep only what they agree on.
            known = found.get(name, values)
            found[name] = {field: value if known[field] == value else None for field, value in values.items()}
        return {name: KernelProperties(**values) for name, values in found.items()}


def _fits(cells: Sequence[str]) -> bool:
    return any(cells) and all(cell in _WORDS or is_number(cell) for cell in cells)


def _whole(plain: str | None) -> int | None:
    return int(float(plain)) if plain and 0 <= float(plain) < 1e12 else None
