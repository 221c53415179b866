"""The tables of a text file that holds several, one under another, as Google Analytics exports."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from generator.data.parse.numbers import NO_NUMBER
from generator.data.read.grids import GridRow, is_value
from generator.names import fold


def sections(rows: Sequence[GridRow]) -> list[list[GridRow]]:
    """The rows, cut above each table but the first. Blank rows alone do not end a table."""
    starts: list[int] = []
    end = 0
    above: list[list[str]] = []  # the last table so far, with its header
    for is_wide, run in groupby(enumerate(rows), lambda row: _is_wide(row[1][1])):
        if not is_wide:
            continue
        places, block = zip(*((place, cells) for place, (_, cells) in run), strict=True)
        start = _start_of_gap(rows, places[0])
        if (not starts or start > end) and _is_new_table(block, above):
            starts.append(start)
            above = []
        above += block if starts else ()
        end = places[-1]
    cuts = [0, *starts[1:], len(rows)]
    return [list(rows[first:last]) for first, last in pairwise(cuts)]


def _is_wide(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells) and not cells[0].startswith("# ")


def _start_of_gap(rows: Sequence[GridRow], place: int) -> int:
    """A table's titles and comments belong to it."""
    while place and any(rows[place - 1][1]):
        place -= 1
    return place


def _is_new_table(block: Sequence[list[str]], above: list[list[str]]) -> bool:
    """Whether rows start with a header of words over numbers, and other than the last one."""
    header, *body = block
    names = {fold(cell) for cell in header if cell.strip()}
    if len(names) < 2 or any(is_value(name) or name in NO_NUMBER for name in names):
        return False
    if above and names == {fold(cell) for cell in above[0] if cell.strip()}:
        return False
    cells = {fold(cell) for row in (*above[1:], *body) for cell in row}
    return not names & cells and any(map(is_value, body[0] if body else ()))
