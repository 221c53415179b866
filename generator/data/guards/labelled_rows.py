"""Rows of totals with the labels that tell them apart, for the guards against double counting."""

import re
from calendar import month_abbr, month_name
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from generator.data.parse.column_names import looks_like_id
from generator.data.parse.dates import looks_like_date
from generator.data.parse.numbers import NO_NUMBER
from generator.data.plan import ReadPlan
from generator.data.source import Column, Record, Source
from generator.names import fold
from generator.notation import is_number

_TIME_WORDS = {"date", "day", "week", "month", "hour", "time", "timestamp", "period", "snapshot"}
_TIME_WORDS |= {"export", "exported", "pull", "pulled", "look", "update", "updated", "checkpoint"}
_TIME_WORDS |= {"interim", "midpoint", "final", "latest"}
_TIME_WORDS |= {name.lower() for name in (*month_abbr[1:], *month_name[1:])}
LEAST_TELLING_SIZE = 30  # smaller rows can be alike by chance
_SEPARATOR = "\x1f"
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Label:
    """A column whose values name rows, where others measure them."""

    name: str
    is_time: bool
    is_number: bool
    is_shared: bool  # the arms have the same values, as they have countries but not stores
    is_declared: bool  # the definition says that its values have different units
    is_outcome: bool = False  # a metric's `success` is one of its values


@dataclass(eq=False, slots=True)
class LabelledRow:
    record: Record
    arm: str
    subgroup: tuple[object, ...]
    moment: int | None  # its date's rank
    counts: tuple[float | None, ...]  # its size, then whatever else it counts
    labels: dict[Label, str] = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)  # its cell in each column of dates

    @property
    def size(self) -> float:
        return self.counts[0] or 0

    def labels_except(self, *left_out: Label) -> tuple[str, ...]:
        if not left_out:
            return tuple(self.labels.values())
        return tuple(text for label, text in self.labels.items() if label not in left_out)


LabelledRows = list[LabelledRow]


class Labeller:
    def __init__(self, plan: ReadPlan, source: Source) -> None:
        assert plan.size
        self._plan = plan
        counted = [plan.size, *(f for f in plan.fields if f.reading in ("size", "count"))]
        self._counts = list(dict.fromkeys(map(plan.name_of, counted)))
        self._outcomes = {f.column for f in plan.fields if f.success}
        read = {plan.arm, plan.test, *(f.column for f in plan.fields)} - self._outcomes
        self._columns = [column for column in source.columns if column not in read]

    @property
    def cells(self) -> str:
        """SQL for the cells that may be labels, which a record must have as `cells`."""
        texts = (f"REPLACE(COALESCE({c.text}, ''), CHR(31), '')" for c in self._columns)
        return " || CHR(31) || ".join(texts) or "''"

    def label(self, records: list[Record]) -> list[LabelledRow]:
        """One test's rows, each with its text in every column that labels them."""
        subgroup_columns = self._plan.subgroup_columns
        rows = [
            LabelledRow(
                record,
                record["arm"],
                tuple(map(record.__getitem__, subgroup_columns)),
                record.get("moment"),
                tuple(map(record.__getitem__, self._counts)),
            )
            for record in records
        ]
        by_column = zip(*(record["cells"].split(_SEPARATOR) for record in records), strict=True)
        for column, cells in zip(self._columns, by_column, strict=False):
            usual: dict[str, str] = {}
            tidy = {cell: usual.setdefault(fold(cell), cell.strip()) for cell in sorted(set(cells))}
            texts = [tidy[cell] for cell in cells]
            values = _Values(rows, texts)
            label = self._label(column, values)
            for row, text in zip(rows, texts, strict=True):
                if label:
                    row.labels[label] = text
                if values.are_dates:
                    row.dates[column.name] = text
        return rows

    def _label(self, column: Column, values: "_Values") -> Label | None:
        if values.follow(lambda row: row.arm):
            return None
        if self._plan.date and values.follow(lambda row: row.moment):
            return None  # such as a weekday; the date's own column stays if it has times of day
        filled = values.filled
        is_time = column == self._plan.date or values.are_dates
        named_as_time = _names_a_time(column.name) or all(map(_names_a_time, filled or [""]))
        numeric = not is_time and all(map(is_number, filled))
        is_declared = column in self._outcomes or values.follow(lambda row: row.subgroup)
        if numeric and not is_declared:
            whole = sorted(int(text) for text in filled if re.fullmatch("[0-9]{1,30}", text))
            row_numbers = whole and whole[-1] - whole[0] + 1 == len(whole) == len(values.texts)
            is_id = looks_like_id(column.name) and not row_numbers
            if not is_id and not (values.are_shared and (whole or named_as_time)):
                return None
        is_time, is_outcome = is_time or named_as_time, column in self._outcomes
        return Label(column.name, is_time, numeric, values.are_shared, is_declared, is_outcome)


def _names_a_time(text: str) -> bool:
    """Whether a name or a cell is like 'reportWeek', 'Day 3', 'Mar 8' or '20260308'."""
    words = (word.lower().removesuffix("s") for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", text))
    return not _TIME_WORDS.isdisjoint(words) or bool(re.fullmatch(r"20\d\d[01]\d[0-3]\d", text))


class _Values:
    def __init__(self, rows: list[LabelledRow], texts: list[str]) -> None:
        self._rows, self.texts = rows, texts
        self.filled = {text for text in set(texts) if text and fold(text) not in NO_NUMBER}
        self.are_dates = bool(self.filled) and all(map(looks_like_date, self.filled))

    def follow(self, key: Callable[[LabelledRow], Hashable]) -> bool:
        """Whether rows with the same key have the same value."""
        first: dict[Hashable, str] = {}
        pairs = zip(self._rows, self.texts, strict=True)
        return all(first.setdefault(key(row), text) == text for row, text in pairs)

    @cached_property
    def are_shared(self) -> bool:
        arms = defaultdict(set)
        for row, text in zip(self._rows, self.texts, strict=True):
            arms[text].add(row.arm)
        return 3 * sum(len(found) > 1 for found in arms.values()) >= 2 * len(arms)


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def summed(rows: LabelledRows) -> tuple[float | None, ...]:
    """The rows' counts added up. A count that all of them leave blank stays blank."""
    if len(rows) == 1:
        return rows[0].counts
    columns = zip(*(row.counts for row in rows), strict=True)
    known = ([n for n in own if n is not None] if None in own else own for own in columns)
    return tuple(sum(cells) if cells else None for cells in known)


def slots_of(rows: LabelledRows, *times: Label) -> list[list[LabelledRows]]:
    """For each date and subgroup in which arms can be compared, each arm's rows."""
    slots = grouped(rows, lambda row: (row.moment, row.subgroup, *map(row.labels.get, times)))
    return [arms for slot in slots if len(arms := grouped(slot, lambda row: row.arm)) > 1]


def extent(row: LabelledRow) -> tuple[list[float], str]:
    """A sort key under which a row comes after any that it may include."""
    return [count or 0 for count in row.counts], row.record["cells"]
