"""The tables of a text file or a sheet that holds several, one under another."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, takewhile, zip_longest

from generator.data.parse.numbers import NO_NUMBER
from generator.data.parse.vocabulary import is_total_label
from generator.data.read.files import DataFile
from generator.data.read.grids import TOP_ROWS, GridRow, Wanted, find_header, is_value
from generator.names import fold
from generator.problems import ProblemError

Block = Sequence[list[str]]  # rows with no gap between them
_TELLING_ROWS = 20  # of a block
_LEAST_REPEATS = 4  # of each word on average, in a column of categories
_FEW_GAPS = 3  # where there are more, rare words will now and then follow one
_UNLIKE = "Another table starts here, or else rows that are unlike those above."
_SEPARATE = (
    "Save the table that you need as a file or a sheet of its own. "
    "If these rows belong to it, delete the gap and any heading above them."
)


class _TableAbove:
    """What a table's columns hold, by which the rows after a gap are told from its own."""

    def __init__(self, block: Block) -> None:
        header, *body = block[:TOP_ROWS] or [[]]
        self.names = _filled(header)
        columns = [[fold(c) for c in own if c.strip()] for own in zip_longest(*body, fillvalue="")]
        self._cells = set(chain(*columns))
        self._width = max(len(header), len(columns))
        self._values = {
            n for n, own in enumerate(columns) if 2 * sum(map(is_value, own)) > len(own)
        }
        self._categories = {
            n: Counter(own)
            for n, own in enumerate(columns)
            if n not in self._values and len(own) >= _LEAST_REPEATS * max(len(set(own)), 2)
        }

    def fits(self, cells: list[str]) -> bool:
        def fit(place: int, text: str) -> bool:
            if place in self._categories:
                return text in self._categories[place]
            return is_value(text) if place in self._values else place < self._width

        return all(fit(n, text) for n, text in enumerate(map(fold, cells)) if text not in NO_NUMBER)

    def is_continued_by(self, block: Block) -> bool:
        return bool(self._categories) and 2 * sum(map(self.fits, block)) > len(block)

    def is_other_header(self, block: Block) -> bool:
        """Whether rows start with words that are neither this table's header nor a row of it."""
        header, *body = block
        names = _filled(header)
        if not body or len(names) < 2 or names == self.names:
            return False
        if any(is_value(name) or name in NO_NUMBER for name in names):
            return False
        below = set(chain(*map(_filled, body)))
        if names & self.names - self._cells - below:
            return True
        is_unlike = not self.fits(header) if self.names else any(map(is_value, body[0]))
        return is_unlike and names.isdisjoint(self._cells | below)

    def ends_above(self, block: Block) -> bool:
        """Whether another table starts there. Words over more of these rows may be a heading."""
        return self.is_other_header(block) and bool(
            _filled(block[0]) & self.names or not self.is_continued_by(block[1:])
        )

    def would_misread(self, block: Block, wanted: set[int]) -> bool:
        """Whether another table starts there, and is more than notes, which reading leaves out."""
        return self.is_other_header(block) and (
            any(map(is_value, block[1])) or any(self._may_count(cells, wanted) for cells in block)
        )

    def is_unlike(self, block: Block, wanted: set[int]) -> bool:
        """Whether rows of words each have a new one, in a column where no word is rare."""
        rows = [cells for cells in block if not any(map(is_total_label, cells))]
        columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
        if len(rows) < 2 or any(is_value(c) for n in self._values for c in columns.get(n, ())):
            return False
        return any(self._may_count(cells, wanted) for cells in rows) and any(
            len(_filled(columns.get(place, ())) - words.keys()) == len(rows)
            for place, words in self._categories.items()
            if place in wanted and min(words.values()) >= _LEAST_REPEATS
        )

    def _may_count(self, cells: list[str], wanted: set[int]) -> bool:
        own = {place: fold(cell) for place, cell in enumerate(cells) if place in wanted}
        is_full = len(cells) >= self._width and all(own.values())
        return is_full or any(text in self._categories.get(n, ()) for n, text in own.items())


def sections(rows: Sequence[GridRow]) -> list[list[GridRow]]:
    """The rows, cut above each table but the first. Blank rows alone do not end a table."""
    starts: list[int] = []
    tables, top, end = [_TableAbove([])], list[list[str]](), 0
    for is_wide, run in groupby(enumerate(rows), lambda row: _is_wide(row[1][1])):
        if not is_wide:
            continue
        places, whole = zip(*((place, cells) for place, (_, cells) in run), strict=True)
        start, block = _start_of_gap(rows, places[0], end), whole[:TOP_ROWS]
        is_first = not starts and _has_repeats(block)
        if is_first or ((not starts or start > end) and tables[-1].ends_above(block)):
            starts.append(start)
            top = list(block)
            tables.append(_TableAbove(top))
        elif len(starts) > 1 and _resumes(tables[-2], tables[-1], block):
            del starts[-1], tables[-1]
            top = []
        elif 0 < len(top) < TOP_ROWS:
            top += block
            tables[-1] = _TableAbove(top)
        end = places[-1]
    cuts = [0, *starts[1:], len(rows)]
    return [list(rows[first:last]) for first, last in pairwise(cuts)]


def refusing_other_tables(
    rows: Iterable[GridRow], header: list[str], wanted: Wanted, file: DataFile
) -> Iterator[GridRow]:
    """The rows under a header, unless some after a gap seem to be no part of its table."""
    places = {place for place, name in enumerate(header) if wanted(name)}
    rest, ahead = iter(rows), deque[GridRow]()
    top, above, is_after_gap, gaps = [header], None, False, 0
    while row := ahead.popleft() if ahead else next(rest, None):
        line, cells = row
        if not any(cells):
            is_after_gap = len(top) > 1
        elif is_after_gap and _is_wide(cells):
            is_after_gap, gaps = False, gaps + 1
            ahead.extend(islice(rest, _TELLING_ROWS - len(ahead)))
            if body := list(takewhile(_is_wide, (below for _, below in ahead))):
                above, block = above or _TableAbove(top), [cells, *body]
                is_unlike = gaps <= _FEW_GAPS and above.is_unlike(block, places)
                if is_unlike or above.would_misread(block, places):
                    raise file.error(_UNLIKE, _SEPARATE, line)
        if len(top) < TOP_ROWS and _is_wide(cells):
            top, above = [*top, cells], None
        yield row


def rival_table(file: DataFile, first_line: int, line: int) -> ProblemError:
    cause = f"A second table starts here, which fits as well as that on line {first_line}."
    return file.error(cause, "Delete one of them from the file.", line)


def table_at(rows: list[GridRow], header: GridRow, wanted: Wanted, file: DataFile) -> list[GridRow]:
    """A sheet's rows, as far as the table with this header goes."""
    line, names = header
    if all(any(cells) for _, cells in rows[line:]):
        return rows
    own, *others = sections(rows[line - 1 :])
    for other in filter(None, (find_header(table, wanted) for table in others)):
        if other.wanted >= max(len(set(filter(wanted, names))), 2):
            raise rival_table(file, line, other.row[0])
    return [*rows[:line], *refusing_other_tables(own[1:], names, wanted, file)]


def _resumes(earlier: _TableAbove, later: _TableAbove, block: Block) -> bool:
    """Whether rows go on with the earlier table, so that the later was only a note within it."""
    return earlier.is_continued_by(block) and not later.is_continued_by(block)


def _filled(cells: Iterable[str]) -> set[str]:
    return {fold(cell) for cell in cells if cell.strip()}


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
