"""Profiler output that a KernelFoundry record holds as text or JSON."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers import unitrace, unsupported, vtune
from kernelfoundry_gui.readers.assemble import assemble
from kernelfoundry_gui.readers.pairing import TableFile, TraceFile
from kernelfoundry_gui.readers.provenance import provenance
from kernelfoundry_gui.readers.text import BLOCK_BYTES, tidy


def runs_from_texts(texts: Mapping[str, str], origin: str, trace: Trace | None = None) -> list[Run]:
    """`texts` are metric files by their key, such as `ComputeBasic.metrics.100`. Blank ones are passed over."""
    files, problems = [], []
    for key, text in texts.items():
        if not text or text.isspace():
            continue
        name = f"{origin}, {key}"
        try:
            files.append(TableFile(provenance(PurePosixPath(key)), unitrace.read(_blocks(text), name)))
        except InputError as error:
            known = (
                None
                if unitrace.sniff(next(_blocks(text)))
                else unsupported.other_profile(name, next(_blocks(text)))
            )
            problems.append(known or error)
    if not (files or problems):
        return []
    traces = [TraceFile(provenance(PurePosixPath("timeline")), trace, 0)] if trace and files else []
    return [found.run for found in assemble(files, traces, problems)]


def run_from_vtune_counters(counters: Mapping[str, Mapping[str, object]], origin: str) -> Run:
    contents = vtune.read_counters(counters, origin)
    return assemble([TableFile(provenance(PurePosixPath("counters")), contents)])[0].run


def _blocks(text: str) -> Iterator[bytes]:
    start = int(text.startswith("\ufeff"))
    while True:
        end = text.find("\n", start + BLOCK_BYTES) + 1 or len(text)
        yield tidy(text[start:end].encode(errors="replace"))
        if (start := end) == len(text):
            return
