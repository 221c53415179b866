"""Rows of cells from a text file or a worksheet, and where among them the table starts."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, groupby, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from generator.data.parse.dates import looks_like_date
from generator.data.parse.numbers import NO_NUMBER, is_yes_or_no
from generator.data.read.files import DataFile
from generator.names import fold
from generator.notation import is_number

GridRow = tuple[int, list[str]]  # its number in the file, and its cells
Wanted = Callable[[str], bool]  # whether the definition speaks of a column of this name

TOP_ROWS = 100
_MOST_SUBHEADERS = 3


class HeaderRow(NamedTuple):
    """A row that may be the header. Of two, the greater is the likelier."""

    wanted: int
    words: int
    is_wide: bool
    earliness: int
    row: GridRow


@dataclass
class Grid:
    file: DataFile
    rows: Callable[[], Iterator[GridRow]]
    header_line: int
    header: list[str]
    top: list[GridRow]  # the first rows of the file, from which its layout is inferred
    sheet: str | None = None
    delimiter: str = ""
    lost_percent_signs: bool = False  # a cell shown as 5% reaches us as 0.05

    def body(self) -> Iterator[GridRow]:
        """The rows under the header, each as wide as it. Further header rows come empty."""
        rows, last = self.rows(), max(self.subheaders, default=self.header_line)
        top = []
        for number, cells in rows:
            if number > self.header_line:
                top.append((number, [""] * len(cells) if number in self.subheaders else cells))
            if number >= last:
                break
        return chain(top, rows)

    def write_csv(self, target: Path, rows: Iterable[GridRow] | None = None) -> None:
        """Saves the table alone, or some of its rows, as a regular CSV file in UTF-8."""
        with target.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(range(len(self.header)))
            writer.writerows(cells for _, cells in rows or self.body())

    @cached_property
    def sample(self) -> list[GridRow]:
        """The first full rows under the header."""
        below = (row for row in self.top if row[0] > self.header_line and any(row[1]))
        width = len(self.header)
        return [(n, row[:width]) for n, row in below if len(row) >= width and not any(row[width:])]

    @cached_property
    def subheaders(self) -> set[int]:
        """The rows right under the header that only describe it, as survey tools write them.

        Such a row has no value of its columns' kinds, and shares no cell with a row below it.
        """
        leading = self.sample[:_MOST_SUBHEADERS]
        worded = next((n for n, row in enumerate(leading) if self._has_values(row[1])), None)
        for count in range(len(leading) if worded is None else worded, 0, -1):
            columns = list(zip(*(cells for _, cells in self.sample[count:]), strict=True))
            is_apart = not any(
                cell.strip() and any(row[place] == cell for _, row in self.sample[below:])
                for below, (_, cells) in enumerate(leading[:count], 1)
                for place, cell in enumerate(cells)
            )
            if columns and is_apart and self._describes(leading[count - 1][1], columns):
                return {number for number, _ in leading[:count]}
        return set()

    def _has_values(self, cells: list[str]) -> bool:
        own = [cell for cell, name in zip(cells, self.header, strict=True) if cell and cell != name]
        return any(is_value(cell) or fold(cell) in NO_NUMBER for cell in own)

    def _describes(self, cells: list[str], columns: list[tuple[str, ...]]) -> bool:
        filled = [trio for trio in zip(cells, self.header, columns, strict=True) if trio[0].strip()]
        signs = (
            any(fold(cell) == fold(name) for cell, name, _ in filled),
            any(_is_mostly_values(column) for _, _, column in filled),
            any(not cell and all(column) for cell, column in zip(cells, columns, strict=True)),
            # It would be a group of one, in a column whose other values all repeat.
            any(min(Counter(own).values()) > 1 and not is_value(own[0]) for _, _, own in filled),
        )
        return all(cell[0] == "{" for cell, _, _ in filled) or sum(signs) > 1

    def transposed(self) -> "Grid":
        """The table turned so that its first column is the header."""
        table = [self.header, *(cells for _, cells in self.body() if sum(map(bool, cells)) > 1)]
        turned = [list(cells) for cells in zip_longest(*table, fillvalue="") if any(cells)]
        rows = list(enumerate(turned, 1))
        return Grid(
            self.file, rows.__iter__, 1, turned[0], rows[:TOP_ROWS], self.sheet, self.delimiter
        )


def find_header(rows: Iterable[GridRow], wanted: Wanted) -> HeaderRow | None:
    """The row that names most wanted columns, else the first full row of words."""
    top = [row for row in islice(rows, TOP_ROWS) if any(cell.strip() for cell in row[1])]
    if not top:
        return None
    filled = [[cell for cell in cells if cell.strip()] for _, cells in top]
    usual = sorted(map(len, filled))[len(filled) * 3 // 4]

    def scored(index: int) -> HeaderRow:
        cells = filled[index]
        words = min(sum(not re.match(r"[-$\s]*\d", cell) for cell in cells), usual - 1)
        return HeaderRow(len(set(filter(wanted, cells))), words, len(cells) > 1, -index, top[index])

    return max(map(scored, range(len(top))))


def refuse_report(file: DataFile, top: list[GridRow], header: HeaderRow) -> None:
    """Refuses a report that repeats one block of labelled figures for each arm."""
    rows = [(number, [cell.strip() for cell in cells if cell.strip()]) for number, cells in top]
    blocks = [list(run) for wide, run in groupby(rows, lambda row: len(row[1]) > 1) if wide]
    labels = [[cells[0] for _, cells in block] for block in blocks]
    own = next((n for n, block in enumerate(blocks) if header.row[0] in dict(block)), None)
    in_table = set() if own is None else set(labels[own])
    # In a table of two columns, a blank leaves the arm's name alone in its row.
    not_labels = {cells[0] for _, cells in rows if len(cells) == 1}
    # A category in a table's first column recurs within a block, and a label does not.
    not_labels |= {name for names in labels for name, count in Counter(names).items() if count > 1}
    for one, other in combinations(range(len(blocks)), 2):
        names = labels[one]
        if names != labels[other] or not_labels & set(names) or len(names) < 2:
            continue
        # One table may be pasted twice, header and all, or have gaps between its dates.
        is_table = blocks[one][0][1] == blocks[other][0][1] or own not in (one, other)
        is_table = is_table and set(names) <= in_table and not all(n[-1] == ":" for n in names)
        if not is_table and not any(map(is_value, names)) and header.wanted < 2:
            cause = "This is a report in blocks, with labels down the side, and not a table."
            remedy = "Type each arm's totals from it under `variants`, in place of `data`."
            raise file.error(cause, remedy, blocks[one][0][0])


def is_value(text: str) -> bool:
    return is_number(text) or is_yes_or_no(text) or looks_like_date(text.strip())


def _is_mostly_values(column: tuple[str, ...]) -> bool:
    """Free text, often blank, may hold a 'no' or a number now and then."""
    return 2 * sum(map(is_value, column)) > len(column)
