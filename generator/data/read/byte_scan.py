"""Tells from a delimited file's bytes, far faster than parsing them, which rows need tidying.

Rows are regular if they are all full and end alike. DuckDB can read those as they are.
"""

import csv
import io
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

_BLOCK = 1 << 18  # small enough to stay in the processor's cache
_TELLING = {EveryCell.lacks_spaces: b" ", EveryCell.lacks_plus: b"+"}


@dataclass(frozen=True)
class Regular:
    """What the scan of a regular file saw on its way."""

    has_quotes: bool
    every_cell: EveryCell  # of the first column; only that is known to start with a digit


def scan(grid: TextGrid) -> Regular | None:
    """None unless DuckDB can read the file in place: a header in UTF-8, then regular rows."""
    if grid.encoding != "utf-8" or grid.header_line > 1:
        return None
    blocks = _blocks(grid)
    if not (ending := _line_ending(grid, next(blocks))):
        return None
    digits, quotes, lacking = True, False, _TELLING
    for block in blocks:
        if not _is_regular(grid, block, ending):
            return None
        quotes = quotes or b'"' in block
        digits = digits and not quotes and _lines_start_with_digits(block)
        lacking = {fact: byte for fact, byte in lacking.items() if byte not in block}
    first = EveryCell.starts_with_digit if digits else EveryCell.unknown
    return Regular(quotes, reduce(or_, lacking, first))


def copy_regular_rows(grid: TextGrid, target: Path) -> int:
    """Saves a header and the rows under it while they are regular. Gives their last line, or 0."""
    blocks, last_line = _blocks(grid), grid.header_line
    if not (ending := _line_ending(grid, next(blocks))):
        return 0
    mark = grid.delimiter.encode()
    with target.open("wb") as file:
        file.write(mark.join([b"name"] * len(grid.header)) + ending)
        for block, _ in pairwise(blocks):  # the last is quick to parse, and may hold footnotes
            # Tidying drops the spaces before a cell, and a row's copy must still be like it.
            if _has_padded_cells(block, mark) or not _is_regular(grid, block, ending):
                break
            file.write(block)
            last_line += len(block.splitlines())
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
        block = encoded(file.read(_BLOCK))
        while block:
            block += next(lines, b"")
            if b'"' in block and np.count_nonzero(_codes(block) == ord('"')) % 2:
                block += b"".join(_rest_of_cell(lines))
            following = encoded(file.read(_BLOCK))
            yield block if following else _ended(block)
            block = following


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


def _is_regular(grid: TextGrid, block: bytes, ending: bytes) -> bool:
    mark, gaps = grid.delimiter.encode(), grid.usual_width - 1
    ends, marks = _masks(block, mark)
    # This test is many times quicker than a search for the whole of an empty row.
    starts_blank = marks[0] or (ends[:-1] & marks[1:]).any()
    if starts_blank and b"\n" + mark * gaps + ending in b"\n" + block:
        return False  # what follows an empty row may be another table
    if b'"' in block:
        if mark + b'  "' in block:  # DuckDB would keep these quotes
            return False
        block = _outside_quotes(grid, block)
        ends, marks = _masks(block, mark)
    rows = np.count_nonzero(ends)
    returns = np.count_nonzero(_codes(block) == ord("\r")) if b"\r" in block else 0
    ends_alike = rows > 0 and returns == rows * (len(ending) - 1)
    return bool(ends_alike and np.count_nonzero(marks) == rows * gaps)


def _has_padded_cells(block: bytes, mark: bytes) -> bool:
    (ends, marks), spaces = _masks(block, mark), _codes(block) == ord(" ")
    return bool(spaces[0] or ((ends | marks)[:-1] & spaces[1:]).any())


def _lines_start_with_digits(block: bytes) -> bool:
    codes = _codes(block)
    others = codes - ord("0") > 9  # lesser bytes wrap round
    return not (others[0] or ((codes[:-1] == ord("\n")) & others[1:]).any())


def _codes(block: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(block, np.uint8)


def _masks(block: bytes, mark: bytes) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which of a block's bytes are line ends, and which delimiters."""
    codes = _codes(block)
    return codes == ord("\n"), codes == ord(mark)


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
