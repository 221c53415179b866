"""Delimited text files: their delimiter, their faulty rows, and whether DuckDB can read them."""

import csv
import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from statistics import median
from typing import Any

import numpy as np
import webencodings

from generator.data.parse.numbers import likely_value
from generator.data.parse.vocabulary import TOTAL_LABEL
from generator.data.read.files import DataFile
from generator.data.read.grids import TOP_ROWS, Grid, GridRow, Wanted, find_header, refuse_report
from generator.definition.schema import Data
from generator.names import fold
from generator.notation import is_number
from generator.problems import Problem, ProblemError

_DELIMITERS = ",;\t|"
_TOP_CHARACTERS = 1 << 16
_BLOCK = 1 << 18  # small enough to stay in the processor's cache
_LONGEST_CELL = 1 << 21
_FEW_SHAPES = 10
_LABEL = re.compile(r"#+ |.*:$")
_ROWS_COMPARED = 20
_CUT_FACTOR = 3
_CLOSE_QUOTE = 'Close it, and double any quote inside it: "a ""big"" sale".'


@dataclass
class TextGrid(Grid):
    encoding: str = "utf-8"
    pads_short_rows: bool = False
    # `is_regular` finds these two on its way.
    quotes_delimiters: bool = False
    starts_with_digits: bool = False  # every row does

    def body(self) -> Iterator[GridRow]:
        width, usual = len(self.header), self._usual_width
        for number, cells in super().body():
            if "\n" in (joined := "".join(cells)) or "\r" in joined:
                self._refuse_swallowed_rows(number, cells)
            if cells:
                yield number, cells if len(cells) == width == usual else self._fitted(number, cells)

    def is_regular(self) -> bool:
        """Whether DuckDB can read the file in place: a header, then full rows that end alike."""
        if self.encoding != "utf-8" or self.header_line > 1 or self.subheaders:
            return False
        mark, gaps = self.delimiter.encode(), self._usual_width - 1
        with _opened(self.file, None) as file:
            header = file.readline(_LONGEST_CELL)
            ending = b"\r\n" if header.endswith(b"\r\n") else b"\n"
            if b"\r" in header.removesuffix(ending) or header.count(b'"') % 2:
                return False
            if mark + b'  "' in file.peek(1):  # DuckDB would keep these quotes
                return False
            digits = True
            while block := file.read(_BLOCK):
                block = _ended(block + file.readline(_LONGEST_CELL), ending)
                if b'"' in block:
                    block, digits = self._outside_quotes(block, file, ending), False
                codes = np.frombuffer(block, np.uint8)
                rows = np.count_nonzero(ends := codes == ord("\n"))
                digits = digits and block < b":" and not (ends[:-1] & (codes[1:] > ord("9"))).any()
                returns = np.count_nonzero(codes == ord("\r")) if b"\r" in block else 0
                if not rows or returns != rows * (len(ending) - 1):
                    return False
                if np.count_nonzero(codes == ord(mark)) != rows * gaps:
                    return False
        self.starts_with_digits = digits
        return True

    def seems_cut(self, size: str, wanted: Wanted) -> bool:
        """Whether the file stops with no line end, on a number far below those above it."""
        if not size and len(self.top) == TOP_ROWS:  # one unit among so many decides nothing
            return False
        if self.file.is_gzipped or not wanted(self.header[-1]):
            return False
        with _opened(self.file, None) as file:
            file.seek(max(self.file.stored.stat().st_size - 2, 0))
            if not re.search(rb"[0-9.]\0?\Z", file.read()):
                return False
        names = [fold(name) for name in self.header]
        beside = names.index(fold(size)) if fold(size) in names[:-1] and size else None
        pairs = [
            (likely_value(cells[-1]), 1.0 if beside is None else likely_value(cells[beside]))
            for _, cells in deque(self.body(), _ROWS_COMPARED if size else TOP_ROWS)
        ]
        others = [(value, units) for value, units in pairs[:-1] if value is not None and units]
        if not others or (last := pairs[-1][0]) is None or not (own := pairs[-1][1]):
            return False
        # Losing a digit divides by ten or more. A small arm has small numbers, but the usual rate.
        rates, values = [value / units for value, units in others], [value for value, _ in others]
        if not size and not 10 <= min(values) > max(values) / _CUT_FACTOR:  # units vary anyway
            return False
        return 0 <= _CUT_FACTOR * last / own < min(rates) and _CUT_FACTOR * last < median(values)

    def _outside_quotes(self, block: bytes, rest: Iterable[bytes], ending: bytes) -> bytes:
        """A block's delimiters and line ends, less the quoted ones; none if a quote is stray."""
        mark = self.delimiter.encode()
        ordinary = bytes(set(range(256)) - set(mark + b'"\r\n'))
        marks = block.translate(None, ordinary)
        row = marks[: marks.find(b"\n") + 1]
        bare, rows = row.replace(b'""', b""), len(marks) // max(len(row), 1)
        if b'"' not in bare and row * rows == marks:
            return bare  # every row is quoted alike, so one stands for all
        marks = marks.replace(b'""', b"")
        if marks.count(b'"') % 2:  # the block ends inside a cell
            lines = []
            for line in islice(rest, TOP_ROWS * 10):
                lines.append(line)
                if line.count(b'"') % 2:
                    return self._outside_quotes(_ended(block + b"".join(lines), ending), (), ending)
            return b""
        pieces = marks.split(b'"')
        self.quotes_delimiters |= len(pieces) > 1
        gaps = len(self.header) - 1
        if any(b"\n" in piece and piece.count(mark) >= gaps for piece in set(pieces[1::2])):
            text = io.StringIO(block.decode(errors="replace"), newline="")
            records = csv.reader(text, delimiter=self.delimiter)
            if any(self._swallows_rows(cells) for cells in records if "\n" in "".join(cells)):
                return b""
        return b"".join(pieces[::2])

    def _refuse_swallowed_rows(self, number: int, cells: list[str]) -> None:
        if self._swallows_rows(cells):
            rows = len("".join(cells).splitlines()) - 1
            cause = f"A quote opens in this row and takes the next {rows:,} into one cell."
            raise self.file.error(cause, _CLOSE_QUOTE, number)

    def _swallows_rows(self, cells: list[str]) -> bool:
        """Whether a cell of several lines holds the end of its own row and the start of another."""
        for place, cell in enumerate(cells):
            if self.delimiter in cell and len(lines := f"{cell} ".splitlines()) > 1:
                first, second = (line.split(self.delimiter) for line in lines[:2])
                after = len(self.header) - place - 1
                if 0 <= after < len(first) and place < len(second):
                    others = [*second[:place], "", *first[len(first) - after :]]
                    alike, unlike = self._likeness(others, place)
                    between = {line.count(self.delimiter) + 1 for line in lines[1:-1]}
                    if alike > unlike or (alike and between == {len(self.header)}):
                        return True
        return False

    def _likeness(self, cells: list[str], skipped: int) -> tuple[int, int]:
        """Counts the cells that are like their columns, and unlike. Free text is neither."""
        pairs = [
            pair for n, pair in enumerate(zip(cells, self._shapes, strict=True)) if n != skipped
        ]
        found = [(_shape(cell) in shapes, len(shapes) <= _FEW_SHAPES) for cell, shapes in pairs]
        return sum(seen for seen, _ in found), sum(few and not seen for seen, few in found)

    @cached_property
    def _shapes(self) -> list[set[str]]:
        rows = [cells for _, cells in self.sample]
        return [{_shape(cells[place]) for cells in rows} for place in range(len(self.header))]

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        """A row of another width than the header's, mended where that cannot move a value."""
        width = len(self.header)
        if len(cells) == self._usual_width and not any(cells[width:]):
            return cells[:width]
        if self._is_note(cells):
            return [self.delimiter.join(filter(None, cells)), *[""] * (width - 1)]
        if any(cell.strip() for cell in cells[width:]):
            remedy = f"Put quotes around any value that holds '{self.delimiter}'."
        elif not self.pads_short_rows and self._lacks_a_cell(cells):
            remedy = "Fill in the missing cell, or export the file again. If rows only leave off "
            remedy += "empty cells at their ends, set `data.short_rows: pad`."
        else:
            return cells[:width] + [""] * (width - len(cells))
        cause = f"This row has {len(cells)} cells, but the header has {width}."
        if len(cells) == width:
            cause = "This row has one cell fewer than the others."
        raise self.file.error(cause, remedy, number)

    def _lacks_a_cell(self, cells: list[str]) -> bool:
        """Whether a row is short of more than the delimiter that other rows end with."""
        is_named = any(name.strip() for name in self.header[len(cells) :])
        return is_named or (
            len(cells) < self._usual_width and not cells[-1] and self._rows_end_blank
        )

    @cached_property
    def _rows_end_blank(self) -> bool:
        """Whether most rows end in a delimiter that starts no column."""
        named = max((n for n, name in enumerate(self.header, 1) if name.strip()), default=0)
        rows = [cells for number, cells in self.top if number > self.header_line and cells]
        return 2 * sum(len(cells) > named and not cells[-1] for cells in rows) > len(rows)

    @cached_property
    def _usual_width(self) -> int:
        return len(self.header) + (self._rows_end_blank and bool(self.header[-1].strip()))

    def _is_note(self, cells: list[str]) -> bool:
        """Whether a row is a remark or a total, and no data that has lost or gained a cell."""
        first = cells[0].strip()
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled in ([], [first]) or re.match(TOTAL_LABEL, fold(first)):
            return True
        if _LABEL.match(first):
            return not any(map(_LABEL.match, self._shapes[0]))
        text = re.sub(r"(?<=\d), 20\d\d\b", "", ", ".join(filled))  # as in March 3, 2026
        is_prose = " " in first and not any(map(is_number, text.split(", ")))
        return is_prose and not any(_shape(t) in seen for t in filled for seen in self._words)

    @cached_property
    def _words(self) -> list[set[str]]:
        return [shapes - {_shape("0")} for shapes in self._shapes]


def text_grid(file: DataFile, data: Data, wanted: Wanted) -> TextGrid:
    csv.field_size_limit(_LONGEST_CELL)
    encoding = encoding_of(file, data)
    with opened_text(file, encoding) as text:
        start = text.read(_TOP_CHARACTERS) + text.readline(_LONGEST_CELL)
    if "\0" in start[:4]:
        raise _not_text(file, encoding)
    tops, headers = {}, {}
    for delimiter in (mark for mark in _DELIMITERS if mark in start or mark == ","):
        rows = _numbered(io.StringIO(start, newline=""), delimiter, strict=False)
        with suppress(csv.Error):
            tops[delimiter] = list(islice(rows, TOP_ROWS))
            if header := find_header(tops[delimiter], wanted):
                headers[delimiter] = header
    if not headers:
        raise file.empty()
    delimiter = max(headers, key=lambda mark: headers[mark][:-1])
    refuse_report(file, tops[delimiter], headers[delimiter])
    return TextGrid(
        file,
        partial(_rows, file, encoding, delimiter),
        *headers[delimiter].row,
        tops[delimiter],
        delimiter=delimiter,
        encoding=encoding,
        pads_short_rows=data.short_rows == "pad",
    )


def encoding_of(file: DataFile, data: Data) -> str:
    """The definition's encoding, else the one that a byte-order mark states, else UTF-8."""
    if data.encoding:
        return data.encoding
    with _opened(file, None) as raw:
        return str(webencodings.decode(raw.read(3), "utf-8")[1].codec_info.name)


@contextmanager
def opened_text(file: DataFile, encoding: str) -> Iterator[Any]:
    """Opens a text file just after its byte-order mark, if it has one."""
    with _opened(file, encoding) as text:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text


@contextmanager
def _opened(file: DataFile, encoding: str | None) -> Iterator[Any]:
    """Opens a file as text or else as bytes, and turns any error in reading it into a problem."""
    opener: Callable[..., Any] = gzip.open if file.is_gzipped else open
    options = {"mode": "rt", "encoding": encoding, "newline": ""} if encoding else {"mode": "rb"}
    try:
        with opener(file.stored, **options) as opened:
            yield opened
    except UnicodeError:
        raise _not_text(file, encoding or "") from None
    except LookupError:
        remedy = "Use a name such as cp1252, latin-1, utf-16 or shift_jis."
        cause = f"'{encoding}' is not a text encoding."
        raise ProblemError(Problem(cause, remedy, ("data", "encoding"))) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        cause = f"The file cannot be read: {getattr(error, 'strerror', None) or error}."
        raise file.error(cause, "Export it again.") from None


def _rows(file: DataFile, encoding: str, delimiter: str) -> Iterator[GridRow]:
    with opened_text(file, encoding) as text:
        try:
            yield from _numbered(text, delimiter, strict=True)
        except csv.Error as error:
            cause = "A quoted value that starts in this row is not closed properly."
            raise file.error(cause, _CLOSE_QUOTE, error.args[-1]) from None


def _numbered(text: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[GridRow]:
    """Each row with the line on which it starts. An error's last argument is that line."""
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(*error.args, start) from None


def _ended(block: bytes, ending: bytes) -> bytes:
    """The block with one line end after its last row."""
    if block.endswith(ending * 2):
        return block.removesuffix(ending)
    return block if block.endswith(b"\n") else block + ending


def _shape(text: str) -> str:
    """What two cells of one column tend to share: their text, with any number as 0."""
    return "0" if is_number(text) else re.sub(r"\d+", "0", text.strip())


def _not_text(file: DataFile, encoding: str) -> ProblemError:
    remedy = "Save it as UTF-8, or name its encoding with `data.encoding`, like cp1252 or utf-16."
    return file.error(f"The file is not {encoding.upper()} text.", remedy)
