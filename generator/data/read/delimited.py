"""Delimited text files: their delimiter, and the rows that do not fit their header."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice

from generator.data.parse.vocabulary import is_total_label
from generator.data.read.files import DataFile
from generator.data.read.grids import TOP_ROWS, Grid, GridRow, Wanted, find_header, refuse_report
from generator.data.read.sections import (
    LAST_ROWS,
    OtherTables,
    fewest_columns,
    rival_table,
    sections,
)
from generator.data.read.text_files import encoding_of, not_text, opened_text
from generator.definition.schema import Data
from generator.notation import is_number

_DELIMITERS = ",;\t|"
_TOP_CHARACTERS = 1 << 16
LONGEST_CELL = 1 << 21
_FEW_SHAPES = 10
_LABEL = re.compile(r"#+ |.*:$")
_BLANK_LINE = re.compile(r'\n[,;|\t "]*\r?\n|\r[,;|\t "]*\r')
_CLOSE_QUOTE = 'Close it, and double any quote inside it: "a ""big"" sale".'


@dataclass
class TextGrid(Grid):
    encoding: str = "utf-8"
    pads_short_rows: bool = False
    shares_file: bool = False  # with other tables
    wanted: Wanted = bool
    is_one_arm: bool = False  # so that any row counts

    def body(self) -> Iterator[GridRow]:
        width, usual = len(self.header), self.usual_width
        for number, cells in self._other_tables.refusing(super().body(), self.file):
            if "\n" in (joined := "".join(cells)) or "\r" in joined:
                self._refuse_swallowed_rows(number, cells)
            if cells:
                yield number, cells if len(cells) == width == usual else self._fitted(number, cells)

    def body_below(self, line: int) -> Iterator[GridRow]:
        """Like `body`, but quick to skip all lines down to this one."""
        top = [row for row in self.top if row[0] <= line]  # show what belongs to the table
        rest = _rows(self.file, self.encoding, self.delimiter, slice(line, None))
        abridged = replace(self, rows=partial(chain, top, rest))
        return (row for row in abridged.body() if row[0] > line)

    def refuse_table_at_end(self, end: bytes) -> None:
        """Looks at a file's last lines, and reads the rest only to name the line of a fault."""
        lines = (line.decode(errors="replace") for line in end.splitlines()[-LAST_ROWS:])
        with suppress(csv.Error):
            if self._other_tables.start_among(_numbered(lines, self.delimiter, strict=False)):
                deque(self.body(), maxlen=0)

    @property
    def _other_tables(self) -> OtherTables:
        return OtherTables(self.header, self.wanted, self.is_one_arm)

    def _refuse_swallowed_rows(self, number: int, cells: list[str]) -> None:
        if self.swallows_rows(cells):
            rows = len("".join(cells).splitlines()) - 1
            cause = f"A quote opens in this row and takes the next {rows:,} into one cell."
            raise self.file.error(cause, _CLOSE_QUOTE, number)

    def swallows_rows(self, cells: list[str]) -> bool:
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
        if len(cells) == self.usual_width and not any(cells[width:]):
            return cells[:width]
        if not cells[0] and len(cells) > width and is_total_label(cells[-1]):
            return [cells[-1], *cells[1:width]]  # Google Analytics labels it past the last column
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
            len(cells) < self.usual_width and not cells[-1] and self._rows_end_blank
        )

    @cached_property
    def _rows_end_blank(self) -> bool:
        """Whether most rows end in a delimiter that starts no column."""
        named = max((n for n, name in enumerate(self.header, 1) if name.strip()), default=0)
        rows = [cells for number, cells in self.top if number > self.header_line and cells]
        return 2 * sum(len(cells) > named and not cells[-1] for cells in rows) > len(rows)

    @cached_property
    def usual_width(self) -> int:
        return len(self.header) + (self._rows_end_blank and bool(self.header[-1].strip()))

    def _is_note(self, cells: list[str]) -> bool:
        """Whether a row is a remark or a total, and no data that has lost or gained a cell."""
        first = cells[0].strip()
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled in ([], [first]) or is_total_label(first):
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
    """Of a file's tables, the one that has most of the wanted columns."""
    grids = text_grids(file, data, wanted)
    counts = [len(set(filter(wanted, grid.header))) for grid in grids]
    best, *rivals = (g for g, count in zip(grids, counts, strict=True) if count == max(counts))
    if rivals and max(counts) >= fewest_columns(bool(data.arms)):
        raise rival_table(file, best.header_line, rivals[0].header_line)
    return max((best, *rivals), key=lambda grid: len(grid.header))


def text_grids(file: DataFile, data: Data, wanted: Wanted) -> list[TextGrid]:
    csv.field_size_limit(LONGEST_CELL)
    encoding = encoding_of(file, data)
    with opened_text(file, encoding) as text:
        start = text.read(_TOP_CHARACTERS) + text.readline(LONGEST_CELL)
    if "\0" in start[:4]:
        raise not_text(file, encoding)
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
    tables = [tops[delimiter]]
    if _BLANK_LINE.search(start):
        with suppress(csv.Error):
            rows = _numbered(io.StringIO(start, newline=""), delimiter, strict=False)
            tables = sections(list(rows))
    last_lines = [*(table[0][0] - 1 for table in tables[1:]), None]
    return [
        TextGrid(
            file,
            partial(_rows, file, encoding, delimiter, slice(0, last_line)),
            *(find_header(table, wanted) or headers[delimiter]).row,
            table[:TOP_ROWS],
            delimiter=delimiter,
            encoding=encoding,
            pads_short_rows=data.short_rows == "pad",
            shares_file=len(tables) > 1,
            wanted=wanted,
            is_one_arm=bool(data.arms),
        )
        for table, last_line in zip(tables, last_lines, strict=True)
    ]


def _rows(file: DataFile, encoding: str, delimiter: str, lines: slice) -> Iterator[GridRow]:
    with opened_text(file, encoding) as text:
        try:
            wanted = islice(text, lines.start, lines.stop)
            yield from _numbered(wanted, delimiter, strict=True, skipped=lines.start)
        except csv.Error as error:
            cause = "A quoted value that starts in this row is not closed properly."
            raise file.error(cause, _CLOSE_QUOTE, error.args[-1]) from None


def _numbered(
    text: Iterable[str], delimiter: str, *, strict: bool, skipped: int = 0
) -> Iterator[GridRow]:
    """Each row with the line on which it starts. An error's last argument is that line."""
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = skipped + 1
    try:
        for cells in reader:
            yield start, cells
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(*error.args, start) from None


def _shape(text: str) -> str:
    """What two cells of one column tend to share: their text, with any number as 0."""
    return "0" if is_number(text) else re.sub(r"\d+", "0", text.strip())
