"""One pass over a file's lines, which tells rows from headers, banners and the program's own output."""

import io
import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.blocks import LONGEST_HEADER, is_overlong_header, lines_with, overlong_header
from kernelfoundry_gui.readers.formats.cells.delimited import Header, cut_off, maybe_cut, no_usable_row
from kernelfoundry_gui.readers.formats.cells.numbers import NumberStyle
from kernelfoundry_gui.readers.formats.unitrace import headers
from kernelfoundry_gui.readers.formats.unitrace.device_timeline import TimelineLines
from kernelfoundry_gui.readers.formats.unitrace.headers import (
    HeaderKind,
    MetricHeader,
    metric_header,
    read_header,
)
from kernelfoundry_gui.readers.formats.unitrace.rows import WHOLE_LINE, Batch, RawTable, RowParser, is_plain
from kernelfoundry_gui.readers.formats.unitrace.stretches import Stretch, parsed_ahead
from kernelfoundry_gui.readers.formats.unitrace.tables import device_tables, is_oneprof
from kernelfoundry_gui.readers.formats.unitrace.timing import Summaries
from kernelfoundry_gui.readers.runs.contents import NO_GROUP, Contents, UnreadableTimes
from kernelfoundry_gui.readers.runs.groups import UNITRACE
from kernelfoundry_gui.support.errors import InputError

_BANNER = re.compile(
    rb"== (?:Device #(?P<device>[0-9]{1,9}) Metrics|(?P<legacy>(?:Query )?Kernel Metrics)"
    rb"|(?P<backend>L0|CL)(?: GPU)? Backend|(?P<timing>Device Timing Summary)"
    rb"|API Timing Summary|Kernel Submission Summary|Kernel Properties|(?P<raw>Raw (?:Kernel )?Metrics)"
    rb"|(?P<aggregated>Aggregated (?:Kernel )?Metrics)) ==",
    re.IGNORECASE,
)
_HEADER_WORD = re.compile(rb"gputime|globalinstanceid|calls|per thread|kernelid|ip\[address")
_QUOTED_NAME = re.compile(rb'"[^"]+"')
_METRIC_ROW = re.compile(rb'\}\]"?(?:[,;\t|] ?[0-9][0-9.]*){3}')
_BATCH_ROWS, _BATCH_BYTES = 8192, 32 << 20
_SIX_DECIMALS = re.compile(rb"[.,][0-9]{6}$")
_BLANK = b' \t\n,;|"'
_QUOTE, _BRACKET, _LINE_FEED = b'"]\n'
_TIME_LABELS = {headers.TIME: "GpuTime[ns]", headers.LAUNCH_TIME: "KernelTime[ns]"}
_DIGITS = frozenset(b"0123456789")


def sniff(block: bytes) -> str | None:
    for line in lines_with(b"gputime", block):
        kind, header = read_header(line) or (None, None)
        if header and (kind == "metrics" or (kind == "counters" and _has(block, b"instanceid", "identity"))):
            return headers.group_of(header.keys)
    others: dict[HeaderKind, bytes] = {
        "timing": b"(ns)",
        "properties": b"per thread",
        "identity": b"instanceid",
    }
    return NO_GROUP if any(_has(block, word, kind) for kind, word in others.items()) else None


def _has(block: bytes, word: bytes, kind: HeaderKind) -> bool:
    return any((found := read_header(line)) and found[0] == kind for line in lines_with(word, block))


def read(blocks: Iterable[bytes], origin: str) -> Contents:
    """Return a file's tables. Raises `UnreadableTimes` where it has rows, but not one that is usable."""
    style = NumberStyle(origin)
    with closing(RowParser(origin, style)) as parser:
        scanner, timeline = _Scanner(origin, parser), TimelineLines(origin)
        try:
            for some, stretch in parsed_ahead(blocks, scanner.plain_header, parser.pool):
                if not (stretch and scanner.take_stretch(stretch)):
                    for rest in filter(None, map(timeline.take_from, some)):
                        scanner.feed(rest)
            scanner.flush()
            parser.drain()
            contents = timeline.added_to(_contents(scanner, tuple(parser.names), origin, style))
        except InputError as error:
            raise UnreadableTimes.of(error, scanner.first_group()) from error
    if contents.tables or contents.timings or (contents.properties and not scanner.tables):
        return contents
    if contents.warnings:
        raise no_usable_row(origin, contents.warnings[0], scanner.first_group())
    remedy = "Check that the program ran a kernel on the GPU and ended normally."
    if scanner.first_group() is None:
        raise UnreadableTimes(origin, "holds no unitrace table", remedy)
    raise InputError(origin, "has a header but no rows", remedy)


def _contents(scanner: "_Scanner", names: tuple[str, ...], origin: str, style: NumberStyle) -> Contents:
    summaries, raw = scanner.summaries, list(scanner.tables.values())
    timed = summaries.timings(style)
    tables, table_warnings, lost = device_tables(raw, names, origin, summaries.backends == {"CL"})
    warnings = (*scanner.warnings, *table_warnings, *timed.warnings, *style.warnings())
    return replace(
        timed,
        profiler="oneprof" if any(map(is_oneprof, raw)) else UNITRACE,
        tables=tables,
        properties=summaries.properties(style),
        warnings=tuple(dict.fromkeys(warnings)),
        gaps=tuple(dict.fromkeys((*scanner.gaps, *lost, *timed.gaps))),
    )


class _Scanner:
    def __init__(self, origin: str, parser: RowParser) -> None:
        self._origin, self._parser = origin, parser
        self.tables: dict[tuple[int, str], RawTable] = {}
        self.summaries = Summaries(origin)
        self.warnings: list[str] = []
        self.gaps: list[str] = []
        """The warnings about lost time that belong to no table that was read."""
        self._banners, self._banner = 0, ""
        # Between a metric banner and its header; and under oneprof's raw samples, which are no launches.
        self._awaits_header = self._is_raw = False
        self._device: int | None = None
        self._batch: Batch | None = None
        self._unflushed = 0
        self._header_line = b""
        # Layout C only: its first header, and the current launch's prefix and the cells that follow it.
        self._identity: Header | None = None
        self._identity_line = b""
        self._awaits_launch = self._awaits_counters = False
        self._launch: tuple[int, bytes] | None = None

    def first_group(self) -> str | None:
        """Return the first table's metric group, `NO_GROUP` if there are only summaries, or else None."""
        return next((group for _, group in self.tables), NO_GROUP if self.summaries.seen else None)

    def feed(self, block: bytes) -> None:
        self._take_lines(block)
        self._unflushed += len(block)
        if self._batch and (len(self._batch.rests) >= _BATCH_ROWS or self._unflushed >= _BATCH_BYTES):
            self.flush()

    def flush(self) -> None:
        self._start_batch(self._batch and Batch(self._batch.table, self._batch.header))

    def plain_header(self) -> Header | None:
        """Return the current table's header, if each of its rows is a line that starts with its name."""
        header = self._batch.header.header if self._batch and not self._identity else None
        return header if header and not header.name_at and self._parser.is_native(header) else None

    def take_stretch(self, stretch: Stretch) -> bool:
        """Take rows that were parsed ahead, unless the lines before them began another kind of table."""
        self.flush()
        self._parser.drain()
        header, known = stretch.header, self._parser.known
        if not self._batch or header is not self.plain_header():
            return False
        for spelling in stretch.spellings:
            if spelling not in known:
                if (name := header.name_in(spelling.decode())) is None:
                    return False
                self._parser.add_prefix(spelling, name)
        self._parser.add_stretch(stretch, self._batch)
        return True

    def _take_lines(self, block: bytes) -> None:
        lines = io.BytesIO(block).readlines()
        last = lines.pop() if lines and block[-1] != _LINE_FEED else None
        remaining = iter(lines)
        while (line := self._take_ordinary(remaining)) is not None:
            self._other(line)
        if last:
            self._unterminated(last)

    def _take_ordinary(self, lines: Iterable[bytes]) -> bytes | None:
        """Take rows of known kernels and repeated headers; return the first line that is neither."""
        if self._batch is None:
            return next((line for line in lines if line != b"\n"), None)
        if self._identity:
            return self._take_sections(lines, self._batch)
        known, header = self._parser.known, self._header_line
        prefixes, rests, breaks = self._batch.prefixes, self._batch.rests, self._batch.breaks
        for line in lines:
            if line == b"\n" or line == header:
                breaks.add(len(rests))
                continue
            cut = line.rfind(_QUOTE) + 1 or line.rfind(_BRACKET) + 1 or line.find(b",")
            prefix = known.get(line[:cut])
            if prefix is None:
                return line
            prefixes.append(prefix)
            rests.append(line[cut:])
        return None

    def _take_sections(self, lines: Iterable[bytes], batch: Batch) -> bytes | None:
        commas = max(len(batch.header.header.labels) - 3, 1)
        for line in lines:
            if line == b"\n":
                continue
            if line == self._header_line:
                self._on_counter_header()
            elif line == self._identity_line:
                self._awaits_launch, self._launch = True, None
            elif self._launch and line[0] in _DIGITS and line.count(b",") >= commas:
                batch.prefixes.append(self._launch[0])
                batch.rests.append(self._launch[1] + line)
            elif self._awaits_launch and (prefix := self._parser.known.get(line[: (cut := _name_end(line))])):
                self._set_launch(prefix, line[cut:])
            else:
                return line
        return None

    def _take_new_kernel(self, line: bytes) -> bool:
        """Take a kernel's first row without a look at each cell, if it is just as unitrace writes it."""
        batch, quoted = self._batch, _QUOTED_NAME.match(line)
        if not (batch and quoted) or self._identity:
            return False
        header, rest = batch.header.header, line[quoted.end() :]
        if header.name_at or header.delimiter != "," or not is_plain(rest, header):
            return False
        name = header.name_in(quoted[0].decode())
        if name is None or not (prefix := self._prefix(line, name, header)):
            return False
        batch.prefixes.append(prefix)
        batch.rests.append(rest)
        return True

    def _other(self, line: bytes) -> None:
        if self._take_new_kernel(line):
            return
        if not line.strip(_BLANK):
            if self._batch and not self._identity:
                self._batch.breaks.add(len(self._batch.rests))
        elif b"== " in line and (banner := _BANNER.search(line)):
            self._on_banner(banner)
        elif (
            len(line) <= LONGEST_HEADER
            and _HEADER_WORD.search(line.lower())
            and (found := read_header(line.decode().rstrip("\n")))
        ):
            self._on_header(line, *found)
        elif (self._awaits_header or line[:7].lower() == b"kernel,") and is_overlong_header(line):
            raise overlong_header(self._origin)
        elif self._identity and (self._awaits_launch or b"}]" in line):
            self._on_launch(line, self._identity)
        elif self._batch:
            self._on_row(line, self._batch)
        elif self._awaits_header and _METRIC_ROW.search(line):
            self._awaits_header = False
            self._note_gap(f"{self._origin}: a metric table with no readable header was left out.")
        else:
            self.summaries.add_line(line.decode().rstrip("\n"))

    def _note_gap(self, warning: str) -> None:
        """Warn of lost time, which is the current table's if there is one."""
        if warning not in self.warnings:
            self.warnings.append(warning)
            (self._batch.table.gaps if self._batch else self.gaps).append(warning)

    def _on_banner(self, banner: re.Match[bytes]) -> None:
        self._leave_table()
        self._banners += 1
        self._banner = (banner["legacy"] or b"").decode().lower()
        self._device = int(banner["device"]) if banner["device"] else None
        self._awaits_header = bool(banner["device"] or banner["legacy"] or banner["aggregated"])
        self._is_raw = bool(banner["raw"])
        if banner["backend"]:
            self.summaries.backends.add(banner["backend"].decode().upper())
        else:
            self.summaries.start_section(is_timing=bool(banner["timing"]))

    def _leave_table(self) -> None:
        self._start_batch(None)
        self._identity, self._launch = None, None
        self.summaries.end_table()

    def _on_header(self, line: bytes, kind: HeaderKind, header: Header) -> None:
        limits.check_count(self._origin, len(header.labels), limits.COLUMNS, "columns")
        self._awaits_header = False
        if kind == "identity":
            if not self._identity:
                self._leave_table()
            self._identity, self._identity_line = header, line
            self._awaits_launch, self._launch = True, None
        elif kind == "counters" and self._identity:
            self._on_counter_header()
            self._enter_table(line, metric_header(header, False, self._identity))
        else:
            self._leave_table()
            if kind == "metrics":
                self._enter_table(line, metric_header(header, b", " in line))
            elif kind in ("timing", "properties"):
                self.summaries.start_table(kind, header)
            elif kind == "counters":
                note = self.warnings.append if self._is_raw else self._note_gap
                note(f"{self._origin}: a table with no Kernel column was left out.")

    def _on_counter_header(self) -> None:
        """Note a counter header. A second one for a launch means a name was lost: its rows get no launch."""
        if not self._awaits_counters:
            self._awaits_launch, self._launch = False, None
        self._awaits_counters = False

    def _enter_table(self, line: bytes, header: MetricHeader) -> None:
        for column, label in zip(header.header.keys, header.header.labels, strict=True):
            if column in _TIME_LABELS and headers.unit_of(label) not in ("ns", ""):
                cause = f"has {label} for {_TIME_LABELS[column]}"
                raise InputError(self._origin, cause, "Open the profiler's own file.")
        key = (self._banners, header.group)
        if key not in self.tables:
            self.tables[key] = RawTable(header, self._device, self._banner)
            limits.check_count(self._origin, len(self.tables), limits.TABLES, "tables")
        self._header_line = line
        self._start_batch(Batch(self.tables[key], header, breaks={0}))

    def _start_batch(self, batch: Batch | None) -> None:
        done, self._batch, self._unflushed = self._batch, batch, 0
        if done and batch and len(done.rests) in done.breaks:
            batch.breaks.add(0)
        if done and done.rests:
            self._parser.submit(done)

    def _on_launch(self, line: bytes, identity: Header) -> None:
        split = identity.split(line.decode().rstrip("\n"), lambda cells: any(map(str.isdigit, cells[0][:1])))
        if split:
            prefix = self._prefix(line, split[0], identity)
            self._set_launch(prefix, line[_name_end(line) :] if prefix else line)
        elif self._batch and _is_mostly_cells(line, self._batch):
            self._batch.table.note_damage(line, None)

    def _set_launch(self, prefix: int, rest: bytes) -> None:
        assert self._identity
        self._awaits_counters = True
        delimiter = self._identity.delimiter.encode()
        self._awaits_launch, self._launch = False, (prefix, rest.rstrip(b" \n" + delimiter) + delimiter)
        if self._batch:
            self._batch.breaks.add(len(self._batch.rests))

    def _prefix(self, line: bytes, name: str, header: Header) -> int:
        """Remember how this name is spelled, if the quick way of cutting it off finds its true end."""
        spelling = line[: _name_end(line)]
        if header.name_at or header.delimiter != "," or spelling.decode().strip().strip('"').strip() != name:
            return WHOLE_LINE
        return self._parser.known.get(spelling) or self._parser.add_prefix(spelling, name)

    def _on_row(self, line: bytes, batch: Batch) -> None:
        prefix, lead = self._launch or (WHOLE_LINE, b"")
        if self._identity:
            is_row = _is_mostly_cells(line, batch) and self._launch is not None
        elif split := batch.header.split(line.decode().rstrip("\n")):
            prefix, is_row = self._prefix(line, split[0], batch.header.header), True
            line = line[_name_end(line) :] if prefix else line
        else:
            is_row = False
        if is_row:
            batch.prefixes.append(prefix)
            batch.rests.append(lead + line)
        elif _is_mostly_cells(line, batch) or (b"[SIMD" in line and line[0] == _QUOTE):
            batch.table.note_damage(line, None)

    def _unterminated(self, line: bytes) -> None:
        """Handle a last line with no line end: an editor dropped it, or the file was cut off."""
        batch = self._batch
        if batch is None or self._awaits_launch:
            if self._identity or (self._awaits_header and line.lower().startswith(b"kernel")):
                self._note_gap(cut_off(self._origin))
            else:
                self.summaries.add_line(line.decode(), is_last=True)
            return
        header = batch.header.header
        lead = (
            b"name" + header.delimiter.encode() + b"0" + header.delimiter.encode() if self._identity else b""
        )
        split = batch.header.split((lead + line).decode())
        if split and split[1][-1]:
            self._other(line + b"\n")
            if line[-1] in _DIGITS and not (
                headers.is_bookkeeping(header.keys[-1]) or _SIX_DECIMALS.search(line)
            ):
                note = self._note_gap if header.keys[-1] in _TIME_LABELS else self.warnings.append
                note(maybe_cut(self._origin, header.labels[-1], split[1][-1]))
        elif line.strip(_BLANK) and (
            _is_mostly_cells(line, batch)
            or line[0] == _QUOTE
            or b"[SIMD" in line
            or (self._identity and line[0] in _DIGITS)
            or any(
                whole.startswith(line) or (whole and line.startswith(whole + b","))
                for whole in (self._header_line, self._identity_line, *self._parser.known)
            )
        ):
            self._note_gap(cut_off(self._origin))


def _name_end(line: bytes) -> int:
    return line.rfind(_QUOTE) + 1 or line.rfind(_BRACKET) + 1 or line.find(b",")


def _is_mostly_cells(line: bytes, batch: Batch) -> bool:
    """Return whether the line is a row, damaged or not, rather than the program's output."""
    header = batch.header.header
    cells = line.split(header.delimiter.encode())
    return (
        2 * sum(cell.strip(b' "')[:1].isdigit() for cell in cells) >= len(header.labels) - 2
        and len(cells) > 1
    )
