"""Feed the file readers damaged copies of the fixtures. Anything but a result or an InputError is a fault.

python tests/fuzz.py --seconds 600
"""

import argparse
import faulthandler
import gzip
import io
import json
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

from kernelfoundry_gui.export.lines import lines_json
from kernelfoundry_gui.readers import blocks as text
from kernelfoundry_gui.readers.formats.unitrace import columns, scanner
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.views.lines import panes
from kernelfoundry_gui.views.lines.selected import select_code
from kernelfoundry_gui.workspace.choose import select_runs
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace
from tests.readers.support import open_sources

FIXTURES = Path(__file__).parent / "fixtures"
SLOW_SECONDS = 5
HUNG_SECONDS = 120
TOKENS = [
    *(
        b"",
        b",",
        b";",
        b"\t",
        b'"',
        b"\n",
        b"\r",
        b"\0",
        b" ",
        b"[",
        b"]",
        b"{",
        b"}",
        b"\\",
        b"\xff",
        b".",
        b"%",
    ),
    *(
        b"-1",
        b"0",
        b"1",
        b"0.5",
        b"1.234",
        b"1,5",
        b"1e999",
        b"1E+308",
        b"1e-320",
        b"nan",
        b"-inf",
        b"null",
        b"0x1F",
    ),
    *(
        b"9" * 19,
        b"9" * 400,
        b"9" * 5000,
        b"[" * 3000,
        b"," * 3000,
        "²".encode(),
        b"\\ud800",
        b"Kernel",
        b"Device",
    ),
    *(
        b"SubDeviceId",
        b"GpuTime[ns]",
        b"ReportError",
        b"=== Device #1 Metrics ===\n",
        b"Kernel, GlobalInstanceId\n",
    ),
]


@cache
def corpus():
    """The fixtures, and a trace, a record and worker info built around one of them."""
    table = (FIXTURES / "same/layout_b_query.csv").read_text()
    events = [
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "DEVICE<host>[Arc] 0:3:0:0 #0"}},
        {
            "ph": "X",
            "cat": "cpu_op",
            "name": "ittapi::model run loop::a",
            "pid": 2,
            "tid": 2,
            "ts": 1,
            "dur": 90,
        },
        {
            "ph": "X",
            "cat": "gpu_op",
            "name": "scale",
            "pid": 1,
            "tid": 1,
            "ts": 5.25,
            "dur": 0.8,
            "args": {"id": "4"},
        },
    ]
    trace = '{"traceEvents": [\n' + ",\n".join(map(json.dumps, events)) + "\n]}\n"
    record = {
        "id": 1,
        "task_name": "scale",
        "status": "correct",
        "runtime_stats": {"mean": 0.5},
        "profiler_data": {
            "bmg": {"unitrace": {"segments": {"a": {"time_range": [1, 91], "A.metrics.1": table}}}}
        },
        "profiler_data_detail": {"bmg": {"unitrace": {"timeline": {"traceEvents": events}}}},
        "profiler_data_reference": {
            "vtune": {"counters": json.loads((FIXTURES / "vtune_json/counters.json").read_text())}
        },
    }
    built = [trace, json.dumps(record, indent=1)] * 8 + ['{"gpu_name": "Arc"}', "Device #0: [0:3:0.0] Arc\n"]
    built.append(
        '{"kernelfoundry_gui_run":1,"started":1,"passes":["times"]}\n{"pass":"times","exit_code":0,"kept":true}\n'
    )
    return [path.read_bytes() for path in sorted(FIXTURES.rglob("*")) if path.is_file()] + [
        *map(str.encode, built)
    ]


def exercise_code(folder):
    """Join the folder's dumps and samples, and lay out every kernel as the command and the window would."""
    with warnings.catch_warnings(), suppress(InputError):
        warnings.simplefilter("error")
        with closing(Workspace([str(folder)])) as workspace:
            runs = select_runs(workspace, Selection(), takes_code=True)
            for pair in runs.pairs:
                for pane in panes.panes(pair, (), {}):
                    panes.summary(pane)
                    panes.listing(pane)
            for kernel in lines_json(*select_code(runs.pairs, runs.label))["kernels"]:
                for key in ("instructions", "samples"):
                    assert kernel[key] is None or kernel[key] == sum(line[key] for line in kernel["lines"])


def make_code_case(folder, rng):
    """A listing with its program's other files and some stall samples, each of which may be damaged."""
    listing = rng.choice(sorted((FIXTURES / "isa").glob(rng.choice(["*/*.asm", "gemm_naive/*.asm"]))))
    others = [path for path in sorted(listing.parent.iterdir()) if path.suffix != ".asm"]
    stalls = rng.choice(sorted((FIXTURES / "isa/stalls").iterdir()))
    files = {path.name: path.read_bytes() for path in (listing, stalls, *others)}
    # Most of a listing is declarations, which are not read.
    files[listing.name] = re.sub(rb"//\.declare.*\n", b"", files[listing.name])
    if rng.random() < 0.3:
        files[listing.name.replace("_simd", "_1_simd")] = files[listing.name]
    for name, data in files.items():
        if name.endswith(".progbin"):
            # A changed length would move every section, and nothing behind the header would be reached.
            data = bytearray(data)
            for _ in range(rng.choice([0, 3, 30, 300])):
                data[rng.randrange(len(data))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        elif rng.random() < 0.6:
            data = mutate(data, rng)
        (folder / name).write_bytes(data)
    return folder


def exercise(source):
    """Read all that `source` offers, and check that every table is consistent."""
    with warnings.catch_warnings(), suppress(InputError):
        warnings.simplefilter("error")
        for catalog in open_sources([str(source)]):
            with closing(catalog):
                for entry in catalog.entries():
                    catalog.source_code(entry.key)
                    profile = catalog.load(entry.key)
                    for run in (*profile.runs, *profile.reference_runs):
                        check(run)


def check(run):
    for table in (*run.groups, *([run.timing] if run.timing is not None else [])):
        lengths = {len(column) for column in (table.time_ns, table.instance_id, *table.counters.values())}
        assert lengths == {len(table)} and len(table) > 0
        assert table.name_index.min() >= 0 and table.name_index.max() < len(table.names)
        assert not (table.time_ns < 0).any() and not (table.time_ns > 1e20).any()
    if run.trace is not None:
        run.trace.preview()
        run.trace.read()


def mutate(data, rng):
    for _ in range(rng.choice([0, 1, 1, 2, 4, 12])):
        pieces = re.split(rng.choice([rb"(?<=\n)", rb'([,;\t\n:"])', rb"([0-9.]+)"]), data)
        at, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        match rng.randrange(7):
            case 0 | 1:
                pieces[at] = rng.choice(TOKENS)
            case 2:
                pieces.insert(at, pieces[other])
            case 3:
                pieces[at], pieces[other] = pieces[other], pieces[at]
            case 4:
                pieces[at:] = [pieces[at][: rng.randrange(len(pieces[at]) + 1)]]
            case 5:
                donor = rng.choice(corpus())
                pieces.insert(at, donor[rng.choice([0, rng.randrange(len(donor) + 1)]) :])
            case 6:
                byte = rng.randrange(len(pieces[at]) + 1)
                pieces[at] = pieces[at][:byte] + rng.randbytes(1) + pieces[at][byte + 1 :]
        data = b"".join(pieces)
    return data


def make_case(folder, rng):
    """One file, a packed one, or a folder of several."""
    places = [
        "p.metrics.1.csv",
        "p.2.0",
        "custom/a",
        "reference/a",
        "ComputeBasic/app.1/metrics/metrics_1.csv",
    ]
    files = {name: mutate(rng.choice(corpus()), rng) for name in rng.sample(places, rng.choice([1, 1, 1, 3]))}
    packing = rng.randrange(12)
    if packing == 0:
        files = {name: mutate(gzip.compress(data, mtime=0), rng) for name, data in files.items()}
    elif packing == 1:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, rng.choice([0, 8, 12, 14]))
        files = {"p.zip": mutate(packed.getvalue(), rng)}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder if len(files) > 1 else folder / next(iter(files))


def run_case(seed, folder):
    rng = random.Random(seed)
    # Every fifth case is a compiler dump, with its binary and stall samples.
    if seed % 5 == 4:
        exercise_code(make_code_case(folder, rng))
        return
    source = make_case(folder, rng)
    # Small files take the paths of large ones too.
    with (
        patch.object(text, "BLOCK_BYTES", rng.choice([400, text.BLOCK_BYTES])),
        patch.object(scanner, "_BATCH_ROWS", rng.choice([1, 8192])),
        patch.object(columns, "ARROW_FROM_BYTES", rng.choice([0, columns.ARROW_FROM_BYTES])),
    ):
        exercise(source)


def main(run_case=run_case, description=__doc__):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first case; with --seconds 0, of the only one"
    )
    options = parser.parse_args()
    deadline, seed, faults = time.monotonic() + options.seconds, options.seed, set()
    while seed == options.seed or time.monotonic() < deadline:
        started = time.monotonic()
        # A case that hangs ends the run with a traceback, and leaves its folder, which is named after its seed.
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        with tempfile.TemporaryDirectory(prefix=f"fuzz-seed-{seed}-") as folder:
            try:
                run_case(seed, Path(folder))
                assert time.monotonic() - started < SLOW_SECONDS, "too slow"
            except Exception as error:  # noqa: BLE001 (finding these is the point)
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (place.filename, place.lineno) not in faults:
                    faults.add((place.filename, place.lineno))
                    print(f"--seed {seed}\n{traceback.format_exc()}")
        seed += 1
    faulthandler.cancel_dump_traceback_later()
    print(f"{seed - options.seed} cases, {len(faults)} distinct faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
