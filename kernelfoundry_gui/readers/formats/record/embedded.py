"""Profiler output that a KernelFoundry record holds as text or JSON."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import PurePosixPath

from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.blocks import BLOCK_BYTES, tidy
from kernelfoundry_gui.readers.formats import unitrace, unsupported, vtune
from kernelfoundry_gui.readers.runs.assemble import assemble
from kernelfoundry_gui.readers.runs.contents import Contents
from kernelfoundry_gui.readers.runs.groups import UNITRACE
from kernelfoundry_gui.readers.runs.pairing import NOTHING, RunFile
from kernelfoundry_gui.readers.runs.provenance import provenance
from kernelfoundry_gui.support.errors import InputError

# The block with the header is read line by line, so it is kept short.
_HEAD_CHARACTERS = 8192


def runs_from_texts(texts: Mapping[str, str], origin: str, trace: Trace | None = None) -> list[Run]:
    """Return the runs in metric texts, keyed like `ComputeBasic.metrics.100`. Blank texts are skipped."""
    files = []
    for key, text in texts.items():
        if not text or text.isspace():
            continue
        name, where = f"{origin}, {key}", provenance(PurePosixPath(key))
        try:
            files.append(RunFile(where, unitrace.read(_blocks(text), name)))
        except InputError as error:
            head = b"".join(islice(_blocks(text), 2))
            known = None if unitrace.sniff(head) else unsupported.other_profile(name, head)
            files.append(RunFile(where, NOTHING, problem=known or error))
    if trace and not all(file.problem for file in files):
        files.append(RunFile(provenance(PurePosixPath("timeline")), Contents(UNITRACE, trace=trace)))
    return list(assemble(files, {})) if files else []


def run_from_vtune_counters(counters: Mapping[str, Mapping[str, object]], origin: str) -> Run:
    contents = vtune.read_counters(counters, origin)
    return next(iter(assemble([RunFile(provenance(PurePosixPath("counters")), contents)], {})))


def _blocks(text: str) -> Iterator[bytes]:
    start, wanted = int(text.startswith("\ufeff")), min(_HEAD_CHARACTERS, BLOCK_BYTES)
    while True:
        end, wanted = text.find("\n", start + wanted) + 1 or len(text), BLOCK_BYTES
        yield tidy(text[start:end].encode(errors="replace"))
        if (start := end) == len(text):
            return
