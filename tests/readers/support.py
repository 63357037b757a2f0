"""What the readers' tests share."""

from pathlib import Path

import pytest

from kernelfoundry_gui.readers.sources.opening import open_with_paths

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
AXPY = "axpy<float, 4>[SIMD32 {64; 1; 1} {256; 1; 1}]"
SCALE = "scale[SIMD16 {8; 2; 1} {64; 1; 1}]"
GROUP_COLUMNS = {
    "ComputeBasic": "XVE_INST_EXECUTED_ALU0_ALL[events]",
    "MemoryProfile": "SLM_ACCESS_COUNT[events]",
    "VectorEngineProfile": "XVE_INST_EXECUTED_FP32[events]",
}


def open_sources(sources):
    return [source.catalog for source in open_with_paths(sources) if source.is_listed]


def fixtures_in(folder):
    return sorted(f"{folder}/{path.name}" for path in (FIXTURES / folder).iterdir())


@pytest.fixture(params=["named", "renamed"])
def fixture(request, tmp_path):
    """A fixture's path; the second time, that of a copy with a meaningless, non-ASCII name."""

    def find(name):
        if request.param == "named":
            return FIXTURES / name
        copy = tmp_path / "données 核"
        copy.write_bytes((FIXTURES / name).read_bytes())
        return copy

    return find


def profile_of(*paths):
    (catalog,) = open_sources([str(path) for path in paths])
    (entry,) = catalog.entries()
    return catalog.load(entry.key)


def runs_of(*paths):
    return profile_of(*paths).runs


def only_run(*paths):
    (run,) = runs_of(*paths)
    return run


def names_of(table):
    return [table.names[index] for index in table.name_index]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def metrics(group="ComputeBasic", time=5000, kernel="scale", device=0):
    """A query file with one launch."""
    banner = "" if device is None else f"=== Device #{device} Metrics ===\n\n"
    header = f"Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],{GROUP_COLUMNS[group]},ReportId"
    return f'{banner}{header}\n"{kernel}",1,0,{time},64,1\n\n'


def timing(time, kernel="scale"):
    return f'=== Device Timing Summary ===\n\n Kernel, Calls, Time (ns)\n "{kernel}", 1, {time}\n'


def trace(duration_us):
    event = '{"ph": "X", "pid": 1, "tid": 1, "name": "scale", "cat": "gpu_op", "ts": 5, "args": {"id": "1"}'
    return f'{{"traceEvents": [\n{event}, "dur": {duration_us}}}\n]}}\n'
