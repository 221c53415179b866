"""The tables of a text file that holds several, one under another, as Google Analytics exports."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise

from generator.data.parse.numbers import NO_NUMBER
from generator.data.read.files import DataFile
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
        is_first = not starts and _has_repeats(block)
        if is_first or ((not starts or start > end) and _is_new_table(block, above)):
            starts.append(start)
            above = []
        above += block if starts else ()
        end = places[-1]
    cuts = [0, *starts[1:], len(rows)]
    return [list(rows[first:last]) for first, last in pairwise(cuts)]


def refusing_other_tables(
    rows: Iterable[GridRow], table: Sequence[GridRow], first_line: int, file: DataFile
) -> Iterator[GridRow]:
    """The rows, unless from `first_line` on a table starts that is not this one."""
    above, is_after_gap = [cells for _, cells in table], False
    for row, (_, below) in pairwise(chain(rows, [(0, [])])):
        line, cells = row
        if not any(cells):
            is_after_gap = True
        elif is_after_gap and _is_wide(cells):
            is_after_gap = False
            if line >= first_line and any(below) and _is_new_table([cells, below], above):
                cause = "Another table starts here, too far down the file to be read on its own."
                raise file.error(cause, "Save the table that you need as a file of its own.", line)
        yield row


def _has_repeats(block: Sequence[list[str]]) -> bool:
    """Whether columns often repeat a value, as a table of words does and titles do not."""
    cells = [(place, cell) for row in block for place, cell in enumerate(row) if cell.strip()]
    return 4 * len(set(cells)) < 3 * len(cells)


def _is_wide(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not cells[0].startswith("# ")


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
