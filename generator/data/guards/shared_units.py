"""Signs that rows of totals with different labels count the same units."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, permutations
from typing import Any

from generator.data.guards.equal_totals import equal_sets, has_twins, nearly_equal_halves
from generator.data.guards.labelled_rows import (
    LEAST_TELLING_SIZE,
    Label,
    LabelledRow,
    LabelledRows,
    extent,
    grouped,
    slots_of,
    summed,
)
from generator.data.parse.dates import read_dates
from generator.data.parse.numbers import is_yes_or_no
from generator.data.plan import ReadPlan
from generator.data.sql import pivot
from generator.names import fold, listed
from generator.problems import ProblemError

# Names of columns whose values are views of the same units.
_VIEW_NAME = re.compile(
    r"(?i)(goal|metric|event|kpi|step|stage|conversion.action|dimension|breakdown)"
    r"([\W_]?(name|type))?"
)
_LEAST_COVERED = 0.9  # a breakdown may omit its smallest groups, or count a unit in two
_GOALS_APART = 3  # how many times more often one goal is met than another
_CHOOSE = "If so, choose the rows to use with `data.keep` or `data.where`."
Doubt = tuple[str, str]  # a cause and its remedy


def overlapping_periods(plan: ReadPlan, rows: LabelledRows) -> Iterator[Doubt]:
    """Doubts rows with a first and a last date, where one starts before another has ended."""
    if len(rows[0].dates) < 2:
        return
    moments: dict[str, dict[str, Any]] = {}
    for name in rows[0].dates:
        with suppress(ProblemError):
            moments[name] = read_dates(
                {row.dates[name] for row in rows}, name, plan.data.date_format
            )
    times = [label for label in rows[0].labels if label.name in moments]
    groups = grouped(rows, lambda row: (row.arm, row.subgroup, row.labels_except(*times)))
    for first, last in permutations(moments, 2):
        for own in groups:
            spans = {
                (moments[first].get(r.dates[first]), moments[last].get(r.dates[last])) for r in own
            }
            if _overlap(sorted(span for span in spans if None not in span)):
                cause = f"The periods from '{first}' to '{last}' overlap, so days may count twice."
                yield cause, _CHOOSE


def _overlap(spans: list[tuple[Any, Any]]) -> bool:
    # A date that many rows share, such as a campaign's last, bounds no row's period.
    are_periods = len({start for start, _ in spans}) == len({end for _, end in spans}) == len(spans)
    are_periods = are_periods and all(start <= end for start, end in spans)
    return are_periods and any(start < end for (_, end), (start, _) in pairwise(spans))


def repeated_views(rows: LabelledRows, size: str) -> Iterator[Doubt]:
    """Doubts rows that give one set of units again: for another goal, breakdown or export."""
    labels = [label for label in rows[0].labels if label.is_shared and not label.is_time]
    for label in (label for label in labels if label.is_outcome and _names_steps(rows, label)):
        cause = f"The values of '{label.name}' may be steps or goals that count the same units."
        query = pivot(label.name, dict.fromkeys(row.labels[label] for row in rows), size)
        yield cause, f"If so, give each a column with `data.query: {query}`, and name those."
    for label in labels:
        if _lists_units_again(rows, label, labels):
            value = min(filter(None, (row.labels[label] for row in rows)))
            cause = f"The same units seem to be listed again for each '{label.name}'."
            yield cause, f"If so, choose one, as in `data.keep: {{{label.name}: '{value}'}}`."
    slots = slots_of(rows)
    if slots and all(_has_its_own_sum(own) for arms in slots for own in arms):
        yield "In every arm, one row is the sum of the others, so it may be a total.", _CHOOSE
    # A total that has stopped running is the same at each time, and is asked about as such.
    times = [label for label in rows[0].labels if label.is_time and rows[0].moment is None]
    if has_twins(slots_of(rows, *times)):
        yield "Every arm has two rows with the same numbers, so one may be a copy.", _CHOOSE
    if _cover_the_same_units(rows, lambda row: tuple(_form(row.labels[label]) for label in labels)):
        yield "Rows of different kinds add up alike, as two breakdowns of one test do.", _CHOOSE
    groups = grouped(rows, lambda row: tuple(row.labels[label] for label in labels))
    if len(groups) > 2 and (sets := equal_sets(groups) or nearly_equal_halves(groups)):
        one, other = sorted(
            listed(
                sorted(" ".join(groups[n][0].labels[label] for label in labels) for n in members)
            )
            for members in sets
        )
        yield (
            f"The rows for {one} add up to those for {other}, so they may be the same units.",
            _CHOOSE,
        )


def _names_steps(rows: LabelledRows, label: Label) -> bool:
    """Whether a column of outcomes is named as one of views, and has no value like 'no click'."""
    values = {fold(row.labels[label]) for row in rows}
    are_opposites = any(one != other and one in other for one, other in permutations(values, 2))
    is_flag = all(map(is_yes_or_no, values))
    return bool(_VIEW_NAME.fullmatch(label.name)) and not (are_opposites or is_flag)


@lru_cache(maxsize=4096)
def _form(text: str) -> str | None:
    """What a label is a value of, if it says so as in 'device: phone'; None if it is blank."""
    found = re.match(r"([^\W\d]+) ?[:=]", text)
    return found[1] if found else "" if text else None


def _lists_units_again(rows: LabelledRows, label: Label, labels: list[Label]) -> bool:
    def value(row: LabelledRow) -> str:
        return row.labels[label]

    if not label.is_declared:
        if _VIEW_NAME.fullmatch(label.name):
            return True
        if _has_equal_sizes(rows, value):
            return True
    if label.is_number:
        return False
    has_parts = any(_divides(rows, part, label) for part in labels if not part.is_number)
    return has_parts and _cover_the_same_units(
        rows, value, 1 if label.is_declared else _LEAST_COVERED
    )


def _has_equal_sizes(rows: LabelledRows, key: Callable[[LabelledRow], Hashable]) -> bool:
    """Whether every key has the same size within each arm, and not as a quota would give it."""
    sizes = _sizes(rows, key)
    if not all(min(own) == max(own) >= LEAST_TELLING_SIZE for own in sizes):
        return False
    if len({own[0] for own in sizes}) > 1 and any(own[0] % 100 for own in sizes):
        return True
    arms = (grouped(own, key) for own in grouped(rows, lambda row: row.arm))
    outcomes = [[n for part in parts for n in summed(part)[1:2] if n] for parts in arms]
    are_goals = all(own and max(own) >= _GOALS_APART * min(own) + 10 for own in outcomes)
    is_copy = all(len(own) == 2 and own[0] == own[1] > 10 for own in outcomes)
    return are_goals or is_copy


def _divides(rows: LabelledRows, part: Label, whole: Label) -> bool:
    """Whether each value of `whole` has values of `part` to itself, bar the odd 'other'."""
    pairs = {(row.labels[part], row.labels[whole]) for row in rows}
    wholes_of = Counter(text for text, _ in pairs)
    own = [text for part_text, text in pairs if wholes_of[part_text] == 1]
    return len(pairs) > len(set(own)) > 1 and 2 * len(own) > len(wholes_of)


def _sizes(rows: LabelledRows, key: Callable[[LabelledRow], Hashable]) -> list[list[float]]:
    """For each arm, the units under each key."""
    keys = set(map(key, rows))
    arms = (grouped(own, key) for own in grouped(rows, lambda row: row.arm))
    sizes = ([sum(row.size for row in part) for part in parts] for parts in arms)
    return [own + [0] * (len(keys) - len(own)) for own in sizes]


def _cover_the_same_units(
    rows: LabelledRows, key: Callable[[LabelledRow], Hashable], least: float = _LEAST_COVERED
) -> bool:
    """Whether every key has about the same units in every arm, though split in different ways."""
    splits = {tuple(sorted(row.size for row in part)) for part in grouped(rows, key)}
    return len(splits) > 1 and all(min(own) >= least * max(own) > 0 for own in _sizes(rows, key))


def _has_its_own_sum(rows: LabelledRows) -> bool:
    largest = max(rows, key=extent).counts
    halves = zip(largest, summed(rows), strict=True)
    return len(rows) > 2 and all(2 * (own or 0) == (total or 0) for own, total in halves)
