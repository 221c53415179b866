"""What each column of an unknown table looks like, from a sample of its rows."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise

from generator.data.parse import numbers
from generator.data.parse.column_names import looks_like_id, words_of
from generator.data.parse.dates import lacks_year, looks_like_date
from generator.data.parse.vocabulary import tidied
from generator.data.propose import words
from generator.names import fold, natural_key
from generator.notation import is_number

_TEXTS_TRIED = 500
_LEAST_READ = 0.95
_LEAST_ROWS_TO_TELL = 20
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\D\d{3})+")
_VERSION = re.compile(r"\d\d?\.\d\d?\.\d")
_ABSENT = numbers.ABSENT | {"na", "--"}

CellText = str | None


class Profile:
    def __init__(self, name: str, cells: Sequence[CellText]) -> None:
        self.name, self.words = name, words_of(words.PROPERTIES.sub("", name))
        spellings: dict[str, str] = {}
        usual = {
            text: spellings.setdefault(fold(text), tidied(text))
            for text, _ in Counter(filter(None, cells)).most_common()
            if fold(text) not in _ABSENT
        }
        self.cells = [usual.get(cell or "") for cell in cells]
        self.counts = Counter(filter(None, self.cells))

    def is_named(self, *kinds: re.Pattern[str]) -> bool:
        return any(kind.search(self.words) for kind in kinds)

    def values_like(self, kind: re.Pattern[str]) -> list[str]:
        return [value for value in self.values if kind.search(words_of(value))]

    @cached_property
    def values(self) -> list[str]:
        return sorted(self.counts, key=natural_key)

    @property
    def filled(self) -> float:
        """The share of rows that have a value."""
        return self.counts.total() / len(self.cells)

    @property
    def is_unique(self) -> bool:
        return len(self.counts) == self.counts.total()

    @cached_property
    def _texts(self) -> list[str]:
        """Its first values, less a few strays among numbers, which a build will point out."""
        texts = [t for t in islice(self.counts, _TEXTS_TRIED) if fold(t) not in numbers.NO_NUMBER]
        read = [text for text in texts if is_number(text) or numbers.is_yes_or_no(text)]
        rows, rows_read = (sum(self.counts[text] for text in each) for each in (texts, read))
        return read if rows_read >= _LEAST_READ * rows else texts

    @cached_property
    def is_flag(self) -> bool:
        return bool(self._texts) and all(map(numbers.is_yes_or_no, self._texts))

    @cached_property
    def is_number(self) -> bool:
        return bool(self._texts) and all(map(is_number, self._texts))

    @cached_property
    def is_date(self) -> bool:
        if self.is_number:  # 20260301, Unix time or a spreadsheet's serial number
            return self.is_named(words.DATE) and min(self.known_numbers) > 36_000
        if not self._texts or not all(looks_like_date(t) or self._is_day(t) for t in self._texts):
            return False
        return not all(map(_VERSION.fullmatch, self._texts))

    def _is_day(self, text: str) -> bool:
        return self.is_named(words.DATE) and lacks_year(text)

    @property
    def is_text(self) -> bool:
        return bool(self._texts) and not (self.is_number or self.is_flag or self.is_date)

    @cached_property
    def numbers(self) -> list[float]:
        """Each row's value, near enough to compare columns by; NaN where it has none."""
        if self.is_flag:
            read = {text: float(text[0].lower() in "1ty") for text in self._texts}
        elif self.is_number and self.is_count:
            read = {text: _whole(text) for text in self.counts}
        else:
            texts = self.counts if self.is_number else ()
            read = {t: value for t in texts if (value := numbers.likely_value(t)) is not None}
        return [read.get(cell or "", math.nan) for cell in self.cells]

    @property
    def known_numbers(self) -> list[float]:
        return [number for number in self.numbers if not math.isnan(number)]

    @cached_property
    def is_count(self) -> bool:
        """Whether every value is a whole number, and none is negative."""
        return self.is_number and not any(math.isnan(_whole(text)) for text in self._texts)

    @cached_property
    def is_row_number(self) -> bool:
        if not self.is_count:
            return False
        if self.is_named(words.ROW_NUMBER) and self.is_unique:
            return True
        steps = [after - before for before, after in pairwise(self.known_numbers)]
        if len(steps) < _LEAST_ROWS_TO_TELL or len(self.counts) < _LEAST_ROWS_TO_TELL / 2:
            return False
        span = max(self.known_numbers) - min(self.known_numbers)
        shuffled = self.is_unique and span < 2 * len(steps)
        counts_up = set(steps) <= {0, 1} and 10 * len(self.counts) > len(steps)
        return shuffled or counts_up or steps.count(1) > 0.8 * len(steps)

    @cached_property
    def is_id(self) -> bool:
        if self.is_flag or self.is_date:
            return False
        if self.is_number and not self.is_count:
            return False
        if looks_like_id(self.name):
            return True
        # Measurements of one length would repeat.
        alike = self.is_unique and len({len(text) for text in self.counts}) == 1
        return alike and len(self.counts) >= 10 * _LEAST_ROWS_TO_TELL

    def share_fixed_by(self, other: "Profile") -> float:
        """The share of the other column's repeated values that go with one value of this one."""
        seen = defaultdict(set)
        for key, cell in zip(other.cells, self.cells, strict=True):
            if key and other.counts[key] > 1:
                seen[key].add(cell)
        return sum(len(cells) == 1 for cells in seen.values()) / len(seen) if seen else 1.0


def _whole(text: str) -> float:
    if _THOUSANDS.fullmatch(text):
        return float(re.sub(r"\D", "", text))
    return float(text) if re.fullmatch(r"\d+(\.0+)?", text) else math.nan
