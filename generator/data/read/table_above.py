"""What a table's columns hold, by which later rows are told from its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from math import log

from generator.data.parse.numbers import NO_NUMBER, is_yes_or_no
from generator.names import fold

Block = Sequence[list[str]]  # rows with no gap between them
VALUE = "0"  # the form of any number, date, id, yes or no
_NEW = 0.7  # the chance that a cell of another table has a form that its column here lacks


@lru_cache(maxsize=1 << 12)
def form(cell: str) -> str:
    """What the cells of a column repeat: their words, or else that they are values."""
    if (text := fold(cell)) in NO_NUMBER:
        return ""
    return VALUE if re.search(r"\d", text) or is_yes_or_no(text) else text


@lru_cache(maxsize=1 << 12)
def _outline(cell: str) -> str:
    """What even free text repeats: 'a a' for most people's names."""
    return " ".join(re.sub(r"[^\W\d]+", "a", form(cell)).split()[:3])


def filled(cells: Iterable[str]) -> set[str]:
    return {fold(cell) for cell in cells if cell.strip()}


class _Tally(Counter[str]):
    size = singles = 0

    def add(self, text: str) -> None:
        self[text] += 1
        self.size += 1
        self.singles += (self[text] == 1) - (self[text] == 2)

    def chance_of_new(self) -> float:
        """Good's (1953) estimate, from the texts that were seen once."""
        return (self.singles + 1) / (self.size + 1)


class TableAbove:
    def __init__(self, header: list[str], rows: Block = ()) -> None:
        self.names = filled(header)
        self._forms = defaultdict[int, _Tally](_Tally)
        self._outlines = defaultdict[int, _Tally](_Tally)
        self._words = set(self.names)  # and any that a column repeats
        self._last: dict[int, str] = {}
        self.add(*rows)

    def add(self, *rows: list[str]) -> None:
        for place, cell in chain(*map(enumerate, rows)):
            if self.has(place, cell) and form(cell) != VALUE:
                self._words.add(form(cell))
            # A run of equal cells counts once, so that new words are expected in a sorted column.
            if cell != self._last.get(place):
                self._forms[place].add(form(cell))
            self._outlines[place].add(_outline(cell))
            self._last[place] = cell

    def has(self, place: int, cell: str) -> bool:
        """Whether a cell is filled, and like one above it."""
        return bool(own := form(cell)) and own in self._forms[place]

    def repeats_words_in(self, block: Block) -> bool:
        """Whether most rows are like the table's own, and in more than having values."""
        own = (
            any(form(cell) in self._words and self.has(n, cell) for n, cell in enumerate(cells))
            and self.log_odds([cells])[0] < 0
            for cells in block
        )
        return 2 * sum(own) > len(block)

    def log_odds(self, block: Block) -> list[float]:
        """For the first row, the first two and so on: how much likelier in another table."""
        return list(accumulate(self._evidence(block)))

    def _evidence(self, block: Block) -> Iterator[float]:
        seen: set[tuple[int, str | None]] = set()
        for cells in block:
            chances = sorted(self._chance(*cell, seen) for cell in enumerate(cells))
            # Columns may depend on each other, so each further surprise counts for less.
            new = sum(log(_NEW / chance) / rank for rank, chance in enumerate(chances, 1))
            yield new + log(1 - _NEW) * sum(self._is_usual(*cell) for cell in enumerate(cells))

    def _is_usual(self, place: int, cell: str) -> bool:
        """A new name or address is as usual as a known word. Any single word would be too."""
        outline, outlines = _outline(cell), self._outlines[place]
        return self.has(place, cell) or (len(outline) > 1 and 2 * outlines[outline] > outlines.size)

    def _chance(self, place: int, cell: str, seen: set[tuple[int, str | None]]) -> float:
        """That a row of this table would have so new a cell. What was `seen` is new no more."""
        own: str | None = form(cell)
        forms, outlines = self._forms[place], self._outlines[place]
        if own in forms:
            return _NEW
        if own in self._words:
            chance = 1 / (outlines.size + 1)
        elif _outline(cell) not in outlines:
            chance = outlines.chance_of_new()
        else:  # one new word makes others likely, as with the states of orders that are still open
            own, chance = None, forms.chance_of_new()
        if (place, own) in seen:
            return _NEW
        seen.add((place, own))
        return min(chance, _NEW)
