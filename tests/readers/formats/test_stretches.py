"""Rows that are parsed ahead, many at a time, must come out as they do line by line."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelfoundry_gui.readers.formats import unitrace
from kernelfoundry_gui.readers.formats.unitrace import columns, rows, stretches
from kernelfoundry_gui.support.errors import InputError

HEADER = "Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],GpuCoreClocks[cycles],XVE_ACTIVE[%]\n"
SWAPPED = "Kernel,GlobalInstanceId,SubDeviceId,GpuCoreClocks[cycles],GpuTime[ns],XVE_ACTIVE[%]\n"
SAMPLED = "Kernel, GpuTime[ns], GpuCoreClocks[cycles], XVE_ACTIVE[%]\n"
NAMES = ["gemm<Epilogue, 8>[SIMD16 {4; 1; 1} {64; 1; 1}]", "add[SIMD32 {8; 1; 1} {32; 1; 1}]"]
ODD_LINES = [
    HEADER,
    SWAPPED,
    "=== Device #1 Metrics ===\n" + HEADER,
    "epoch 3, loss 0.25\n",
    "Thread 7 Device 0x1 : add [ns] 1 (append) 2 (submit) 3 (start) 9 (end)\n",
    f'"{NAMES[0]}",900,0,1.23457E+11,5,1.0\n',
    f'"{NAMES[1]}",901,0,,5,1.0\n',
    f'"{NAMES[1]}",901,0,7,{2**40},1.0\n',
    f'"{NAMES[1]}",901,0,-7,5.5,1.0\n',
    f'"{NAMES[1]},8,0,1",901,0,7,5,1.0\n',
    f'"{NAMES[1]}",902,0,7\n',
    f'"{NAMES[1]}",903,0,"7",5,"1,5"\n',
    f'50 %"{NAMES[1]}",904,0,7,5,1.0\n',
    '"say "hi"",905,0,7,5,1.0\n',
    '" padded ",906,0,7,5,1.0\n',
    '"cut\noff",907,0,7,5,1.0\n',
    '"",908,0,7,5,1.0\n',
    '"gemm<Epi',
]


def read(lines, lines_in_block, ahead):
    blocks = "".join(lines).encode().splitlines(keepends=True)
    blocks = [b"".join(blocks[at : at + lines_in_block]) for at in range(0, len(blocks), lines_in_block)]
    with (
        patch.object(columns, "ARROW_FROM_BYTES", 0 if ahead else 10**9),
        patch.object(stretches, "_BLOCKS", 2),
    ):
        try:
            contents = unitrace.read(blocks, "file")
        except InputError as error:
            return str(error)
    return contents.warnings, [
        (
            *(table.device, table.warnings, table.launches.discarded, table.launches.instance_id.tolist()),
            [table.launches.names[index] for index in table.launches.name_index],
            {label: str(column.astype(float).tolist()) for label, column in table.launches.counters.items()},
        )
        for table in contents.tables
    ]


def row(number):
    return f'"{NAMES[number % 2]}",{number},0,{1000 + number},{2000 + number},50.500000\n'


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize("at", [4, 5, 12])
def test_an_odd_line_among_rows(odd, at):
    lines = [HEADER, *map(row, range(at)), odd, *map(row, range(at, 12))]
    assert read(lines, 2, ahead=True) == read(lines, 2, ahead=False)


@given(st.lists(st.integers(0, 2), min_size=1, max_size=20), st.integers(1, 3))
def test_blank_lines_part_the_same_samples(blanks, lines_in_block):
    lines = [SAMPLED, *("\n" * blank + f'"{NAMES[0]}", 10, 20, 5.000000\n' for blank in blanks)]
    _, [(*_, names, _)] = found = read(lines, lines_in_block, ahead=True)
    assert len(names) == 1 + sum(map(bool, blanks[1:]))
    assert found == read(lines, lines_in_block, ahead=False)


def test_a_clean_table_is_parsed_ahead_but_for_its_header():
    with patch.object(rows.RowParser, "submit") as line_by_line:
        _, [(*_, names, counters)] = read([HEADER, *map(row, range(9))], 1, ahead=True)
    line_by_line.assert_not_called()
    assert names == (NAMES * 5)[:9]
    assert counters["GpuTime[ns]"] == str([1000.0 + number for number in range(9)])


def test_a_constant_counter_is_stored_once():
    lines = [line.encode() for line in (HEADER, *map(row, range(5000)))]
    [table] = unitrace.read([b"".join(lines[:10]), b"".join(lines[10:])], "file").tables
    active = table.launches.counters["XVE_ACTIVE[%]"]
    assert (len(active), active[-1], columns.memory_of(active)) == (5000, 50.5, 0)
