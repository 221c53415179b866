"""Tells from a delimited file's bytes, far faster than parsing them, whether it needs tidying."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import or_

import numpy as np
from numpy.typing import NDArray

from generator.data.read.delimited import LONGEST_CELL, TextGrid
from generator.data.read.grids import TOP_ROWS
from generator.data.read.text_files import opened_file
from generator.data.source import EveryCell

_BLOCK = 1 << 18  # small enough to stay in the processor's cache
_TELLING = {EveryCell.lacks_spaces: b" ", EveryCell.lacks_plus: b"+"}


@dataclass(frozen=True)
class Regular:
    """What the scan of a regular file saw on its way."""

    has_quotes: bool
    every_cell: EveryCell  # of the first column; only that is known to start with a digit


def scan(grid: TextGrid) -> Regular | None:
    """None unless DuckDB can read the file in place: a header, then full rows that end alike."""
    if grid.encoding != "utf-8" or grid.header_line > 1 or grid.subheaders or grid.shares_file:
        return None
    mark, gaps = grid.delimiter.encode(), grid.usual_width - 1
    with opened_file(grid.file, None) as file:
        header = file.readline(LONGEST_CELL)
        ending = b"\r\n" if header.endswith(b"\r\n") else b"\n"
        if b"\r" in header.removesuffix(ending) or header.count(b'"') % 2:
            return None
        if mark + b'  "' in file.peek(1):  # DuckDB would keep these quotes
            return None
        digits, quotes, is_past_gap, lacking = True, False, False, _TELLING
        while block := file.read(_BLOCK):
            block = _ended(block + file.readline(LONGEST_CELL), ending)
            lacking = {fact: byte for fact, byte in lacking.items() if byte not in block}
            codes, ends, marks = _masks(block, mark)
            # This test is many times quicker than a search for the whole of an empty row.
            if gaps and (is_past_gap or marks[0] or (ends[:-1] & marks[1:]).any()):
                _, gap, below = (b"\n" + block).partition(b"\n" + mark * gaps + ending)
                if (block if is_past_gap else below).strip(mark + ending):
                    return None  # what follows an empty row may be another table
                is_past_gap |= bool(gap)
            if b'"' in block:
                block, quotes = _outside_quotes(grid, block, file, ending), True
                digits, lacking = False, {}  # a cell may run on past the block
                codes, ends, marks = _masks(block, mark)
            rows = np.count_nonzero(ends)
            digits = digits and _rows_start_with_digits(codes, ends)
            returns = np.count_nonzero(codes == ord("\r")) if b"\r" in block else 0
            if not rows or returns != rows * (len(ending) - 1):
                return None
            if np.count_nonzero(marks) != rows * gaps:
                return None
    first = EveryCell.starts_with_digit if digits else EveryCell.unknown
    return Regular(quotes, reduce(or_, lacking, first))


def _rows_start_with_digits(codes: NDArray[np.uint8], ends: NDArray[np.bool_]) -> bool:
    others = codes - ord("0") > 9  # lesser bytes wrap round
    return not (others[0] or (ends[:-1] & others[1:]).any())


def _masks(
    block: bytes, mark: bytes
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_]]:
    """A block's bytes, and which of them are line ends and delimiters."""
    codes = np.frombuffer(block, np.uint8)
    return codes, codes == ord("\n"), codes == ord(mark)


def _outside_quotes(grid: TextGrid, block: bytes, rest: Iterable[bytes], ending: bytes) -> bytes:
    """A block's delimiters and line ends, less the quoted ones; none if a quote is stray."""
    mark = grid.delimiter.encode()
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
                return _outside_quotes(grid, _ended(block + b"".join(lines), ending), (), ending)
        return b""
    pieces = marks.split(b'"')
    gaps = len(grid.header) - 1
    if any(b"\n" in piece and piece.count(mark) >= gaps for piece in set(pieces[1::2])):
        text = io.StringIO(block.decode(errors="replace"), newline="")
        records = csv.reader(text, delimiter=grid.delimiter)
        if any(grid.swallows_rows(cells) for cells in records if "\n" in "".join(cells)):
            return b""
    return b"".join(pieces[::2])


def _ended(block: bytes, ending: bytes) -> bytes:
    """The block with one line end after its last row."""
    if block.endswith(ending * 2):
        return block.removesuffix(ending)
    return block if block.endswith(b"\n") else block + ending
