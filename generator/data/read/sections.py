"""The tables of a text file or a sheet that holds several, one under another."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise, takewhile
from math import log

from generator.data.parse.numbers import NO_NUMBER
from generator.data.parse.vocabulary import is_total_label
from generator.data.read.files import DataFile
from generator.data.read.grids import TOP_ROWS, GridRow, Wanted, find_header, is_value
from generator.data.read.table_above import VALUE, Block, TableAbove, filled, form
from generator.problems import ProblemError

_TELLING_ROWS = 20  # of a block
LAST_ROWS = 500  # among which a table with no gap above it is looked for
_ODDS_AT_GAP, _ODDS_ELSEWHERE = 50, 500  # that rows are of another table, before we say so
_UNLIKE = "Another table starts here, or else rows that are unlike those above."
_SEPARATE = (
    "Save the table that you need as a file or a sheet of its own. If these rows belong to it, "
    "delete any gap or heading above them, or move them to its top."
)


def sections(rows: Sequence[GridRow]) -> list[list[GridRow]]:
    """The rows, cut above each table but the first. Blank rows alone do not end a table."""
    runs = groupby(enumerate(cells for _, cells in rows), lambda row: _is_wide(row[1]))
    blocks = [dict(run) for is_wide, run in runs if is_wide]
    tops = [list(islice(block.values(), TOP_ROWS)) for block in blocks]
    known = TableAbove([], [cells for top in tops[:TOP_ROWS] for cells in top[1:]])
    starts: list[int] = []
    tables, end = [TableAbove([])], 0
    for whole, block in zip(blocks, tops, strict=True):
        start = _start_of_gap(rows, min(whole), end)
        if (not starts or start > end) and _ends(tables[-1], block, known):
            starts.append(start)
            tables.append(TableAbove(block[0], block[1:]))
        elif not starts and _has_repeats(block):  # its header may be above a gap
            header = find_header(rows[: min(whole) + 1], lambda _: False)
            starts.append(start)
            tables.append(TableAbove(header.row[1] if header else [], block[1:]))
        elif len(starts) > 1 and _resumes(tables[-2], tables[-1], block):
            del starts[-1], tables[-1]
        else:
            tables[-1].add(*block)
        end = max(whole)
    cuts = [0, *starts[1:], len(rows)]
    return [list(rows[first:last]) for first, last in pairwise(cuts)]


def _is_other_header(above: TableAbove, block: Block, known: TableAbove) -> bool:
    """Whether rows start with words that are neither the table's header nor a `known` row."""
    names = filled(block[0])
    if len(block) < 2 or len(names) < 2 or names == above.names:
        return False
    if any(is_value(name) or name in NO_NUMBER for name in names):
        return False
    below = TableAbove([], block[1:])
    cells = list(enumerate(block[0]))
    new = filled(c for n, c in cells if not (known.has(n, c) or above.has(n, c) or below.has(n, c)))
    return new == names or (bool(new & above.names) and 2 * len(new) >= len(names))


def _heads_values(above: TableAbove, block: Block) -> bool:
    """Whether words stand over numbers or dates, in rows that lack the table's own words."""
    pairs = zip(*block[:2], strict=False)
    has_values = any(name.strip() and is_value(cell) for name, cell in pairs)
    return has_values and not above.repeats_words_in(block[1:])


def _ends(above: TableAbove, block: Block, known: TableAbove) -> bool:
    """Whether another table surely starts there. Words over more of its rows may be a heading."""
    if not _is_other_header(above, block, known):
        return False
    if filled(block[0]) & above.names or _heads_values(above, block):
        return True
    return above.log_odds(block[1:])[-1] > 0 and max(above.log_odds(block)) > log(_ODDS_AT_GAP)


class OtherTables:
    """Finds rows that would be counted with a table, though they seem to be no part of it."""

    def __init__(self, header: list[str], wanted: Wanted, is_one_arm: bool) -> None:
        self._header, self._is_one_arm = header, is_one_arm
        self._wanted = {place for place, name in enumerate(header) if wanted(name)}

    def refusing(self, rows: Iterable[GridRow], file: DataFile) -> Iterator[GridRow]:
        """The rows under the header, with an error at the start of any other table."""
        rest, ahead, last = iter(rows), deque[GridRow](), deque[GridRow](maxlen=LAST_ROWS)
        above, top, is_after_gap, gaps = TableAbove(self._header), 0, False, 0
        while row := ahead.popleft() if ahead else next(rest, None):
            line, cells = row
            if not any(cells):
                is_after_gap = top > 0
            elif is_after_gap and _is_wide(cells):
                is_after_gap, gaps = False, gaps + 1
                ahead.extend(islice(rest, _TELLING_ROWS - len(ahead)))
                body = list(takewhile(_is_wide, (below for _, below in ahead)))
                if body and self._starts_after_gap(above, [cells, *body], gaps):
                    raise file.error(_UNLIKE, _SEPARATE, line)
            if top < TOP_ROWS and any(cells[1:]):
                above.add(cells)
                top += 1
            last.append(row)
            yield row
        if start := self.start_among(last):
            raise file.error(_UNLIKE, _SEPARATE, start)

    def _starts_after_gap(self, above: TableAbove, block: Block, gaps: int) -> bool:
        """Whether another table starts there. Among many gaps, rare words will follow some."""
        if all(above.has(place, cell) for place, cell in enumerate(block[0]) if cell):
            return False
        has_header = _is_other_header(above, block, above)
        if has_header and _heads_values(above, block):
            return True
        rows = list(filter(self._is_data, block))
        if len(rows) < 2 or not self._may_count(above, rows):
            return False
        if has_header and filled(block[0]) & above.names:
            return True
        odds = above.log_odds(rows)
        least = log(_ODDS_AT_GAP * gaps)
        return max(odds) > least if has_header else odds[-1] > max(least, odds[0])

    def start_among(self, last: Iterable[GridRow]) -> int | None:
        """The line of a row of new words, over rows that are as strange, among the last."""
        is_list = len(self._header) == 1
        rows = [row for row in deque(last, LAST_ROWS) if is_list or any(row[1][1:])]
        worded = [n for n, (_, cells) in enumerate(rows) if VALUE not in map(form, cells)]
        above, added = TableAbove(self._header), 0
        for start in worded:
            above.add(*(cells for _, cells in rows[added:start]))
            line, header = rows[added := start]
            (alone,) = above.log_odds([header])
            if alone <= 0 or sum(above.has(*cell) for cell in enumerate(header)) > 1:
                continue
            block = [cells for _, cells in rows[start : start + _TELLING_ROWS]]
            block = [*takewhile(self._is_data, block)]
            if any(
                name and name == c
                for cells in block[1:]
                for name, c in zip(header, cells, strict=False)
            ):
                continue  # as a new arm or segment recurs, and a header does not
            for size, odds in enumerate(above.log_odds(block), 1):
                # It could have started at any row, so one far from the end needs longer odds.
                least = log(_ODDS_ELSEWHERE * (1 + len(rows) - start - size) ** 2)
                if size > 1 and odds >= max(least, alone) and self._may_count(above, block[:size]):
                    return line
        return None

    def _is_data(self, cells: list[str]) -> bool:
        return filled(cells) != filled(self._header) and not any(map(is_total_label, cells))

    def _may_count(self, above: TableAbove, block: Block) -> bool:
        """Whether rows are more than notes, which lack an arm or values and so are left out."""
        for cells in block:
            own = [(place, cell) for place, cell in enumerate(cells) if place in self._wanted]
            is_full = len(cells) >= len(self._header) and all(cell.strip() for _, cell in own)
            if is_full or any(form(cell) != VALUE and above.has(n, cell) for n, cell in own):
                return True
        return self._is_one_arm


def fewest_columns(is_one_arm: bool) -> int:
    """Those that a table needs to be read: an outcome, and an arm unless the file is one."""
    return 1 if is_one_arm else 2


def rival_table(file: DataFile, first_line: int, line: int) -> ProblemError:
    cause = f"A second table starts here, which fits as well as that on line {first_line}."
    return file.error(cause, "Delete one of them from the file.", line)


def table_at(
    rows: list[GridRow], header: GridRow, wanted: Wanted, file: DataFile, is_one_arm: bool
) -> list[GridRow]:
    """A sheet's rows, as far as the table with this header goes."""
    line, names = header
    has_gaps = not all(any(cells) for _, cells in rows[line:])
    own, *others = sections(rows[line - 1 :]) if has_gaps else [rows[line - 1 :]]
    for other in filter(None, (find_header(table, wanted) for table in others)):
        if other.wanted >= max(len(set(filter(wanted, names))), fewest_columns(is_one_arm)):
            raise rival_table(file, line, other.row[0])
    return [*rows[:line], *OtherTables(names, wanted, is_one_arm).refusing(own[1:], file)]


def _resumes(earlier: TableAbove, later: TableAbove, block: Block) -> bool:
    """Whether rows go on with the earlier table, so that the later was only a note within it."""
    return earlier.repeats_words_in(block) and not later.repeats_words_in(block)


def _has_repeats(block: Block) -> bool:
    """Whether columns often repeat a value, as a table of words does and titles do not."""
    cells = [(place, cell) for row in block for place, cell in enumerate(row) if cell.strip()]
    return 4 * len(set(cells)) < 3 * len(cells)


def _is_wide(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not cells[0].startswith("# ")


def _start_of_gap(rows: Sequence[GridRow], place: int, floor: int) -> int:
    """A table's titles and comments belong to it."""
    while place > floor and any(rows[place - 1][1]):
        place -= 1
    return place
