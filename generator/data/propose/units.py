"""What a row stands for: its unit or its size, its date, its cluster and its test."""

from collections import Counter
from collections.abc import Sequence

from generator.data.parse.column_names import FREQUENCY, looks_like_id
from generator.data.propose import words
from generator.data.propose.choices import Candidate, ranked
from generator.data.propose.profiles import Profile
from generator.model.limits import MAX_ARMS

NONE = "none"
_LEAST_UNITS = 5
_USUAL_SIZE = 30


def unit_candidates(
    columns: Sequence[Profile], arm: Profile | None = None, test: Profile | None = None
) -> list[Candidate]:
    """The columns that could identify a unit. Rows with no id are dropped, so none is sparse."""
    possible = [c for c in columns if c is not arm and c.filled > 0.9 and _is_unit_like(c)]
    groups = [c for c in possible if c.is_named(words.CLUSTER) and not c.is_unique]
    has_person = any(c.is_named(words.PERSON) for c in possible if c not in groups)
    found = []
    for column in possible:
        if column in groups and (has_person or not column.is_named(words.PERSON)):
            continue  # it may be a cluster
        found.append(unit := Candidate(column.name))
        person = column.is_named(words.PERSON) or column.words == "id"
        unit.weigh(person, 5, "its name says so")
        unit.weigh(not person, 2, "it looks like an id")
        unit.weigh(column.words == "id" and column.is_unique, -2.5)
        unit.weigh(column.is_unique, 1, "each row has its own")
        if arm and not column.is_unique:
            ids = _within_test(column, test) if test else column
            within = arm.share_fixed_by(ids) > 0.5 or len(ids.counts) > 0.9 * len(arm.cells)
            unit.weigh(within, 1, "rows with the same value are one unit")
            unit.weigh(not within, -3, "its values are in several arms")
    return [unit for unit in ranked(found) if unit.points > 0]


def _within_test(column: Profile, test: Profile) -> Profile:
    return Profile(column.name, [str(pair) for pair in zip(test.cells, column.cells, strict=True)])


def _is_unit_like(column: Profile) -> bool:
    if len(column.counts) < _LEAST_UNITS or column.is_named(words.TEST, words.ARM, words.GROUP):
        return False
    if words.PERSON.fullmatch(column.words) and not column.is_named(words.UNITS):
        return column.is_text or column.is_count
    return column.is_id and (looks_like_id(column.name) or column.is_text)


def cluster_candidates(
    columns: Sequence[Profile], arm: Profile, unit: Profile | None
) -> list[Candidate]:
    """The columns whose values each hold several units and lie within one arm."""
    units = len(unit.counts) if unit else len(arm.cells)
    found = []
    for column in (c for c in columns if c not in (arm, unit) and c.filled > 0.9):
        named = column.is_named(words.CLUSTER)
        least = 2 * len(arm.counts) if named else 5 * len(arm.counts)
        if not least <= len(column.counts) <= units / 2 or arm.share_fixed_by(column) < 1:
            continue
        if column.is_text or column.is_id or column.is_date or (named and column.is_count):
            found.append(cluster := Candidate(column.name))
            cluster.weigh(True, 2, "each value holds several units, all in one arm")
            cluster.weigh(named or column.is_id, 2)
            # Where several would do, the coarsest was the one randomised.
            cluster.weigh(True, 1 / len(column.counts))
    return ranked(found)


def size_candidates(columns: Sequence[Profile], arm: Profile | None) -> list[Candidate]:
    """The columns that could say how many units a row of totals stands for."""
    counts = [c for c in columns if c.is_count and c is not arm and not c.is_flag and _may_count(c)]
    labels = [c for c in columns if c is arm or not c.is_number or c.is_date]
    rows = len(columns[0].cells)
    repeats = len(set(zip(*(c.cells for c in labels), strict=True))) < rows
    by_day = [len(c.counts) for c in labels if c.is_date and not any(":" in v for v in c.counts)]
    few = arm is not None and rows <= len(arm.counts) * max(by_day, default=1)
    yes_or_no = any(c.is_flag and c.is_named(words.GOAL, words.RESPONSE) for c in columns)
    largest = max(counts, key=lambda column: sum(column.known_numbers), default=None)
    found = []
    for column in counts:
        found.append(size := Candidate(column.name))
        large = sum(column.known_numbers) >= _USUAL_SIZE * rows
        size.weigh(column.is_named(words.UNITS), 3, "its name says so")
        if not size.points:
            named = column.is_named(words.EXPOSURES, FREQUENCY)
            size.weigh(
                named or (few and column.is_named(words.FIRST_STEP)), 1.5, "its name says so"
            )
        if not size.points:
            size.weigh(column is largest and large and few, 0.5, "it is the largest count")
        if not size.points:
            continue
        size.weigh(size.points < 1, -2, "its name does not say that it counts them all")
        parts = [c for c in columns if c is not column and c.is_count and not c.is_flag]
        size.weigh(any(fits_within(part, column) for part in parts), 0.5)
        size.weigh(any(p.is_named(words.UNITS) and fits_within(column, p) for p in parts), -1)
        wholes = (p for p in parts if p.is_named(words.UNITS, words.EXPOSURES))
        is_part = column.is_named(words.SUBSET) and any(fits_within(column, p) for p in wholes)
        size.weigh(is_part, -3, "it counts only some of them")
        size.weigh(large, 1)
        size.weigh(few, 2.5, "there is one row for each arm" + " and date" * bool(by_day))
        size.weigh(not few and not repeats, 1, "no two rows have the same labels")
        size.weigh(repeats, -0.5)
        size.weigh(yes_or_no and not few, -2, "an outcome is a yes or a no")
        size.weigh(column is not largest and not large, -1)
        size.weigh(column is largest, 0.1)
    return [size for size in ranked(found) if size.points >= 2]


def _may_count(column: Profile) -> bool:
    if column.is_named(words.MONEY, words.BEFORE, words.AVERAGE, words.PLACE):
        return False
    if column.is_named(words.CALENDAR) and not column.is_named(words.FIRST_STEP):
        return False
    return not (looks_like_id(column.name) or column.is_row_number or column.is_date)


def fits_within(part: Profile, whole: Profile) -> bool:
    """Whether one count could be of some of the units that another counts."""
    over = sum(some > every for some, every in zip(part.numbers, whole.numbers, strict=True))
    return over <= len(part.cells) / 5 and sum(part.known_numbers) < sum(whole.known_numbers)


def date_column(columns: Sequence[Profile], *, grows: bool) -> Profile | None:
    """When each unit entered. A date that some rows lack marks something that happened later.

    One date alone is of use only if the data `grows`.
    """
    dates = [c for c in columns if c.is_date and c.filled > 0.95 and (grows or len(c.counts) > 1)]
    dates = [c for c in dates if not c.is_named(words.BEFORE, words.TRAIT, words.GOAL, words.LATER)]
    return min(dates, key=lambda column: not column.is_named(words.ENTRY), default=None)


def test_candidates(columns: Sequence[Profile]) -> list[Candidate]:
    """The columns that could tell the tests of a collection apart."""
    found = []
    for column in (c for c in columns if 1 < len(c.counts) <= len(c.cells) / 2 and not c.is_flag):
        rest = set(words.TEST.sub("", column.words).split())
        if not column.is_named(words.TEST) or column.is_named(words.ARM, words.GROUP):
            continue
        if (rest and not rest & {"id", "name", "key", "slug", "no", "number"}) or column.is_date:
            continue
        if not column.values_like(words.CONTROL) and (rest or not column.is_number):
            found.append(test := Candidate(column.name))
            test.weigh(True, 3, "its name says so, and each test has several arms")
    return found


def rows_may_be_arms(test: Profile) -> bool:
    return Counter(test.counts.values()).most_common(1)[0][0] in range(2, MAX_ARMS + 1)
