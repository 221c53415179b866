"""Tells from a delimited file's bytes, far faster than parsing them, which rows need tidying.

Rows are regular if they are all full and end alike. DuckDB can read those as they are.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice, pairwise
from operator import or_
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from generator.data.read.delimited import LONGEST_CELL, TextGrid
from generator.data.read.grids import TOP_ROWS
from generator.data.read.text_files import opened_file, opened_text
from generator.data.source import EveryCell

_BLOCK = 1 << 17  # small enough to stay in the processor's cache
_TELLING = {EveryCell.lacks_spaces: b" ", EveryCell.lacks_plus: b"+"}


@dataclass(frozen=True)
class Regular:
    """What the scan of a regular file saw on its way."""

    has_quotes: bool
    every_cell: EveryCell  # of the first column; only that is known to start with a digit


class _Block:
    """Some whole rows, and which of their bytes are line ends and delimiters.

    A test of these masks is many times quicker than a search of the text, so it comes first.
    """

    def __init__(self, text: bytes, delimiter: str) -> None:
        self.text, self.mark, self.has_quotes = text, delimiter.encode(), b'"' in text
        self.codes = np.frombuffer(text, np.uint8)
        self.ends, self.marks = self.codes == ord("\n"), self.codes == ord(delimiter)

    def lines_start_with_digits(self) -> bool:
        return not _follows(self.ends, self.codes - ord("0") > 9)  # lesser bytes wrap round

    def is_padded(self) -> bool:
        return _follows(self.ends | self.marks, self.codes == ord(" "))

    def has_padded_quotes(self) -> bool:
        return self.is_padded() and self.mark + b'  "' in self.text

    def has_empty_row(self) -> bool:
        """What follows one may be another table."""
        starts = self.codes == ord(" ")
        starts |= self.marks
        if self.has_quotes:
            quotes = self.codes == ord('"')
            starts[:-1] |= quotes[:-1] & quotes[1:]
        empty_row = b'\n[ "' + self.mark + b"]+\r?\n"
        return _follows(self.ends, starts) and bool(re.search(empty_row, b"\n" + self.text))


def _follows(ends: NDArray[np.bool_], starts: NDArray[np.bool_]) -> bool:
    """Whether one of the `starts` comes first, or right after one of the `ends`."""
    return bool(starts[0] or (ends[:-1] & starts[1:]).any())


def scan(grid: TextGrid) -> Regular | None:
    """None unless DuckDB can read the file in place: a header in UTF-8, then regular rows."""
    if grid.encoding != "utf-8" or grid.header_line > 1:
        return None
    blocks = _blocks(grid)
    if not (ending := _line_ending(grid, next(blocks))):
        return None
    digits, quotes, lacking, last = True, False, _TELLING, deque[bytes](maxlen=2)
    for text in blocks:
        last.append(text)
        block = _Block(text, grid.delimiter)
        digits = digits and not block.has_quotes and block.lines_start_with_digits()
        if (not digits and block.has_empty_row()) or not _has_full_rows(grid, block, ending):
            return None
        quotes = quotes or block.has_quotes
        lacking = {fact: byte for fact, byte in lacking.items() if byte not in text}
    grid.refuse_table_at_end(b"".join(last))
    first = EveryCell.starts_with_digit if digits else EveryCell.unknown
    return Regular(quotes, reduce(or_, lacking, first))


def copy_regular_rows(grid: TextGrid, target: Path) -> int:
    """Saves a header and the rows under it while they are regular. Gives their last line, or 0."""
    blocks, last_line = _blocks(grid), grid.header_line
    if not (ending := _line_ending(grid, next(blocks))):
        return 0
    with target.open("wb") as file:
        file.write(grid.delimiter.join(["name"] * len(grid.header)).encode() + ending)
        for text, _ in pairwise(blocks):  # the last is quick to parse, and may hold footnotes
            block = _Block(text, grid.delimiter)
            # Tidying drops the spaces before a cell, and a row's copy must still be like it.
            if (
                block.is_padded()
                or block.has_empty_row()
                or not _has_full_rows(grid, block, ending)
            ):
                break
            file.write(text)
            last_line += len(text.splitlines())
    return last_line if last_line > grid.header_line else 0


def _blocks(grid: TextGrid) -> Iterator[bytes]:
    """In UTF-8, the lines down to the header, and then some whole rows at a time."""
    is_utf8 = grid.encoding == "utf-8"
    opened = opened_file(grid.file, None) if is_utf8 else opened_text(grid.file, grid.encoding)
    with opened as file:

        def encoded(read: bytes | str) -> bytes:
            return read if isinstance(read, bytes) else read.encode()

        lines = iter(lambda: encoded(file.readline(LONGEST_CELL)), b"")
        yield b"".join(islice(lines, grid.header_line))
        while start := file.read(_BLOCK):
            block = encoded(start) + next(lines, b"")
            if b'"' in block and np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"')) % 2:
                block += b"".join(_rest_of_cell(lines))
            yield block if len(start) == _BLOCK and block.endswith(b"\n") else _ended(block)


def _rest_of_cell(lines: Iterator[bytes]) -> Iterator[bytes]:
    for line in islice(lines, TOP_ROWS * 10):
        yield line
        if line.count(b'"') % 2:
            return


def _ended(block: bytes) -> bytes:
    """The last block, with one line end after its last row."""
    ending = b"\r\n" if b"\r\n" in block else b"\n"
    if block.endswith(ending * 2):
        return block.removesuffix(ending)
    return block if block.endswith(b"\n") else block + ending


def _line_ending(grid: TextGrid, top: bytes) -> bytes | None:
    """That of the lines down to the header, unless they or the table's layout are irregular."""
    ending = b"\r\n" if top.endswith(b"\r\n") else b"\n"
    header = top.removesuffix(ending).rpartition(b"\n")[2]
    is_odd = b"\r" in top.replace(b"\r\n", b"") or header.count(b'"') % 2
    return None if is_odd or grid.subheaders or grid.shares_file else ending


def _has_full_rows(grid: TextGrid, block: _Block, ending: bytes) -> bool:
    """Whether rows have the usual number of cells, and all end alike."""
    if block.has_quotes:
        if block.has_padded_quotes():  # DuckDB would keep them
            return False
        block = _Block(_outside_quotes(grid, block.text), grid.delimiter)
    rows = np.count_nonzero(block.ends)
    returns = np.count_nonzero(block.codes == ord("\r")) if b"\r" in block.text else 0
    ends_alike = rows > 0 and returns == rows * (len(ending) - 1)
    return bool(ends_alike and np.count_nonzero(block.marks) == rows * (grid.usual_width - 1))


def _outside_quotes(grid: TextGrid, block: bytes) -> bytes:
    """A block's delimiters and line ends, less the quoted ones; none if a quote is stray."""
    mark = grid.delimiter.encode()
    ordinary = bytes(set(range(256)) - set(mark + b'"\r\n'))
    marks = block.translate(None, ordinary)
    row = marks[: marks.find(b"\n") + 1]
    bare, rows = row.replace(b'""', b""), len(marks) // max(len(row), 1)
    if b'"' not in bare and row * rows == marks:
        return bare  # every row is quoted alike, so one stands for all
    pieces = marks.replace(b'""', b"").split(b'"')
    if len(pieces) % 2 == 0:
        return b""
    gaps = len(grid.header) - 1
    if any(b"\n" in piece and piece.count(mark) >= gaps for piece in set(pieces[1::2])):
        text = io.StringIO(block.decode(errors="replace"), newline="")
        records = csv.reader(text, delimiter=grid.delimiter)
        if any(grid.swallows_rows(cells) for cells in records if "\n" in "".join(cells)):
            return b""
    return b"".join(pieces[::2])
