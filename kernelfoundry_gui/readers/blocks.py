"""Text in blocks of whole lines, so that no reader holds a whole file."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.files import InputFile
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.progress import report_progress
from kernelfoundry_gui.support.text import decoded
from kernelfoundry_gui.support.units import size

BLOCK_BYTES = 1 << 19
_FIRST_BLOCK_BYTES = 1 << 16
LONGEST_HEADER = 1 << 18
_HEADER_WORDS = (b"gputime", b"(ns)", b"computing task")


def read_blocks(file: InputFile, progress: bool = True) -> Generator[bytes, None, None]:
    """Yield the file in blocks of UTF-8 that end with a line feed. Only the last block may lack one."""
    with file.open() as stream:
        rest, wanted = b"", min(_FIRST_BLOCK_BYTES, BLOCK_BYTES)
        while data := stream.read(wanted):
            wanted = BLOCK_BYTES
            if b"\0" in data:
                # A crash can leave a hole in a file. The text on its two sides must not be joined.
                data = re.sub(rb"\0\0+", b"\n", data).replace(b"\0", b"")
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
            if len(rest) + (max(data.find(b"\n"), 0) if end else len(data)) > limits.LINE_BYTES:
                raise InputError(file.name, f"has a line longer than the limit of {size(limits.LINE_BYTES)}")
            if end:
                yield tidy(b"".join((rest, memoryview(data)[:end])))
                rest = b""
            rest += data[end:]
            if progress:
                report_progress(file.name, stream.fraction)
        if rest:
            yield tidy(rest)


def tidy(text: bytes) -> bytes:
    """Return a block as UTF-8, with line feeds for line ends and without a terminal's colour codes."""
    # A table that was copied from a web page has no-break spaces.
    text = str(decoded(text)).replace("\N{NO-BREAK SPACE}", " ").encode()
    if b"\x1b" in text:
        text = re.sub(rb"\x1b\[[0-9;]*[mK]", b"", text)
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def check_rows(file: InputFile, row: re.Pattern[bytes], most: int, things: str) -> None:
    """Refuse a file with too many rows before any is parsed, since counting takes far less time."""
    count = 0
    with closing(read_blocks(file)) as blocks:
        for block in blocks:
            count += len(row.findall(block))
            limits.check_count(file.name, count, most, things)


def is_overlong_header(line: bytes) -> bool:
    """Return whether the line has a word of a table's header, but is too long to be read as one."""
    if len(line) <= LONGEST_HEADER or line.lstrip().startswith((b"{", b"[", b"<")):
        return False
    return any(map(line.lower().__contains__, _HEADER_WORDS))


def overlong_header(origin: str) -> InputError:
    cause = f"has a header longer than {LONGEST_HEADER >> 10} KiB, the limit"
    return InputError(origin, cause, "Open the profiler's own file.")


def lines_with(word: bytes, block: bytes) -> Iterator[str]:
    """Yield the lines, short enough to be a header, that hold the lower-case `word` in any letter case."""
    lowered, end = block.lower(), 0
    while (at := lowered.find(word, end)) >= 0:
        start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at) + 1 or len(block)
        if end - start <= LONGEST_HEADER:
            yield block[start:end].decode().rstrip("\n")
