import subprocess
import sys
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtools.harness import PATIENCE_SECONDS
from kernelfoundry_gui.readers.formats.record import embedded
from kernelfoundry_gui.readers.formats.unitrace import columns, scanner
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.progress import Cancelled, listening
from tests import fuzz, fuzz_commands
from tests.readers.support import FIXTURES, names_of, only_run, write

COLUMNS = ["GpuTime[ns]", "GpuCoreClocks[cycles]", "XVE_ACTIVE[%]", "XVE_INST_EXECUTED_ALU0_ALL[events]"]

# Two quotes in a row cannot be told from one that a spreadsheet has escaped.
names = (
    st.text('ab_:<>()[]{},;" 09é', max_size=12)
    .filter(lambda text: '""' not in text)
    .map(lambda text: f"k{text}z[SIMD16 {{1; 1; 1}} {{8; 1; 1}}]")
)
launches = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.integers(2, 10**10),
        st.integers(2, 10**10),
        st.integers(0, 400).map(lambda quarters: quarters / 4),
        st.integers(0, 2**61),
    ),
    min_size=1,
    max_size=12,
)


def samples(values):
    time, clocks, active, slots = values
    return [(time // 2, 1, active, slots // 3), (time - time // 2, clocks - 1, active, slots - slots // 3)]


def join(cells, separator=","):
    return separator.join(f"{cell:.6f}" if isinstance(cell, float) else str(cell) for cell in cells) + "\n"


def layout_a(rows):
    header = join(["Kernel", "Device", "SubDeviceId", *COLUMNS, ""])
    return "".join(f"\n{header}" + join([name, 0, 0, *values, ""]) for name, _, values in rows)


def layout_b(rows):
    header = join(["Kernel", "GlobalInstanceId", "SubDeviceId", *COLUMNS])
    return header + "".join(join([f'"{name}"', id_, 0, *values]) + "\n" for name, id_, values in rows)


def layout_b_sampling(rows):
    lines = [
        join([f'"{name}"', id_, *sample], ", ") for name, id_, values in rows for sample in samples(values)
    ]
    return join(["Kernel", "GlobalInstanceId", *COLUMNS], ", ") + "".join(lines)


def layout_c(rows, split=lambda values: [values]):
    return "".join(
        f'Kernel, GlobalInstanceId\n"{name}", {id_}\n'
        + "".join(join(line, ", ") for line in (COLUMNS, *split(values)))
        + "\n"
        for name, id_, values in rows
    )


def layout_c_sampling(rows):
    return layout_c(rows, samples)


@pytest.mark.parametrize("layout", [layout_a, layout_b, layout_b_sampling, layout_c, layout_c_sampling])
@given(st.lists(names, min_size=3, max_size=3), launches, st.sampled_from([1, 200, 10**6]), st.booleans())
def test_every_layout_gives_the_same_table(layout, kernels, drawn, block_bytes, through_arrow):
    rows = [(kernels[kernel], 2 * index + 1, values) for index, (kernel, *values) in enumerate(drawn)]
    with (
        patch.object(embedded, "BLOCK_BYTES", block_bytes),
        patch.object(scanner, "_BATCH_ROWS", 3),
        patch.object(columns, "ARROW_FROM_BYTES", 0 if through_arrow else 10**9),
    ):
        (run,) = embedded.runs_from_texts({"p": layout(rows)}, "r")
    (table,) = run.groups
    assert run.warnings == ()
    assert names_of(table) == [name for name, _, _ in rows]
    time, clocks, active, slots = zip(*(values for _, _, values in rows), strict=True)
    assert [tuple(table.counters[COLUMNS[at]].tolist()) for at in (0, 1, 3)] == [time, clocks, slots]
    assert table.counters[COLUMNS[2]] == pytest.approx(active)


@given(st.data())
def test_no_truncation_gives_a_traceback(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "truncated"
    for whole in data.draw(st.lists(st.sampled_from(fuzz.corpus()), min_size=10, max_size=10)):
        path.write_bytes(whole[: data.draw(st.integers(0, len(whole)))])
        fuzz.exercise(path)


@pytest.mark.parametrize("name", ["layout_a_unquoted.txt", "layout_b_query.csv", "layout_c_query.csv"])
def test_no_truncation_gives_a_wrong_number(name):
    whole, lengths = (FIXTURES / "same" / name).read_text(), set()
    expected = embedded.runs_from_texts({"p": whole}, "r")[0].groups[0]
    for end in range(len(whole)):
        with suppress(InputError):
            for run in embedded.runs_from_texts({"p": whole[:end]}, "r"):
                (table,) = run.groups
                lengths.add(len(table))
                assert names_of(table) == names_of(expected)[: len(table)]
                for label, column in table.counters.items():
                    assert column.tolist() == expected.counters[label][: len(table)].tolist()
                last_line = whole[:end].rpartition("\n")[2]
                if (
                    "GpuTime" not in last_line
                    and "00," in last_line
                    and not last_line.endswith((",1,0", " 1, 0", "1,0,"))
                ):
                    assert "cut off" in run.warnings[0]
    assert lengths == {1, 2, 3, 4}


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    rows = [
        (f"k{index % 7}", index + 1, (1000 + index, 70_000, index / 8, 2**60 + index))
        for index in range(30_000)
    ]
    return write(tmp_path_factory.mktemp("long") / "p.csv", layout_b(rows))


def test_long_file_is_compact_and_exact(long_file):
    time, clocks, active, slots = only_run(long_file).groups[0].counters.values()
    index = np.arange(30_000)
    assert (time.dtype, clocks.strides, clocks[-1]) == (np.uint16, (0,), 70_000)
    assert (time == 1000 + index).all() and (active == index / 8).all() and (slots == 2**60 + index).all()


def test_damage_deep_in_a_long_file(long_file, tmp_path):
    text = long_file.read_text().replace(",20001,0,21000,", ",20001,0,2l000,").replace(",0,26000,", ",0,,")
    run = only_run(write(tmp_path / "p", text.replace('\n"k1",15003,', '\n[INFO] half way\n"k1",15003,')))
    expected = np.where(np.arange(30_000) == 25_000, np.nan, 1000 + np.arange(30_000))
    np.testing.assert_array_equal(run.groups[0].time_ns, np.delete(expected, 20_000))
    assert len(run.warnings) == 1 and run.groups[0].discarded == {"k1": 1}


def test_progress_and_cancelling(long_file):
    fractions = []
    with listening(lambda _, fraction: fractions.append(fraction)):
        only_run(long_file)
    assert len(fractions) > 2 and fractions == sorted(fractions) and fractions[-1] == 1

    def cancel(_, fraction):
        if fraction > 0.6:
            raise Cancelled

    with listening(cancel), pytest.raises(Cancelled):
        only_run(long_file)


def test_pandas_is_not_imported(long_file):
    code = (
        "import sys; from kernelfoundry_gui.readers.sources.opening import open_with_paths; "
        "open_with_paths(sys.argv[1:])[0].catalog.load('p.csv'); "
        "print('pyarrow' in sys.modules, 'pandas' in sys.modules)"
    )
    assert subprocess.check_output(
        [sys.executable, "-c", code, long_file], text=True, timeout=PATIENCE_SECONDS
    ).split() == [
        "True",
        "False",
    ]


@pytest.mark.parametrize("seed", [*range(2 * len(fuzz_commands.CASES)), 101, 220, 723, 1767])
def test_no_damaged_sample_makes_a_command_fail_unexpectedly(tmp_path, seed):
    fuzz_commands.run_case(seed, tmp_path)
