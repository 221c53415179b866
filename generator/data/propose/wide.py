"""Tables that need reshaping: arms or outcomes across the top, or measures down the side."""

from collections.abc import Sequence

from generator.data.parse.column_names import FREQUENCY, words_of
from generator.data.propose import words
from generator.data.propose.arms import arm_candidates
from generator.data.propose.choices import is_clear
from generator.data.propose.metrics import never_a_metric
from generator.data.propose.model import Value
from generator.data.propose.profiles import Profile
from generator.data.sql import identifier, pivot, row_for_each_unit

_MOST_MEASURES = 20
_LEAST_TOTAL = 100  # a table of totals has some count as large


def wide_source(columns: Sequence[Profile]) -> dict[str, Value] | None:
    """The keys under `data` that turn such a table into rows with one arm each."""
    found = arm_candidates(columns)
    labels, *rest = columns
    if is_clear(found[:1]) and (found[0].points >= 5 or not labels.is_unique):
        arm = next(column for column in columns if column.name == found[0].value)
        rest = [column for column in columns if column is not arm]
        query = _measures_as_columns(rest) or _with_size(rest) or _frequencies_as_units(rest, arm)
        return {"query": query} if query else None
    are_numbers = len(rest) > 1 and all(column.is_number for column in rest)
    if are_numbers and labels.is_unique and _lists_measures(labels):
        return {"transpose": "true"}
    arms = _columns_by_arm([c for c in columns if c.is_number or c.is_flag])
    covered = {column for own in arms.values() for column in own.values()}
    others = [c for c in columns if c.is_number and c.name not in covered and not never_a_metric(c)]
    if not arms or len(others) >= len(covered):
        return None
    # Columns named only for their arms hold counts if each row is an outcome.
    counted = len(labels.cells) <= 12 and any(
        c.is_flag or c.is_text for c in columns if c.is_unique
    )
    unnamed = "count" if counted else "value"
    return {
        "arms": {
            arm: {"columns": {measure or unnamed: column for measure, column in own.items()}}
            for arm, own in arms.items()
        }
    }


def _lists_measures(column: Profile) -> bool:
    """Whether its values are like 'visitors' and 'orders': a size, and what else was counted."""
    if not column.is_text or len(column.counts) > _MOST_MEASURES:
        return False
    sizes = any(map(column.values_like, (words.UNITS, words.EXPOSURES, words.FIRST_STEP)))
    return sizes and sum(map(_is_measure, column.values)) > 1


def _measures_as_columns(columns: Sequence[Profile]) -> str | None:
    """SQL for a table with a row for each arm and measure, or for each step of a funnel."""
    numbers = [c for c in columns if c.is_number and not c.is_date]
    if len(numbers) != 1 or max(numbers[0].known_numbers) < _LEAST_TOTAL:
        return None
    if any(column.is_id or column.is_named(words.PERSON) for column in columns if column.is_text):
        return None  # a log of events
    names = next(filter(_lists_measures, columns), None)
    if not names or numbers[0].is_id or len(set(names.counts.values())) > 1:
        return None
    return pivot(names.name, names.counts, numbers[0].name)


def _with_size(columns: Sequence[Profile]) -> str | None:
    """SQL for a table that counts those who did and those who did not, but not all together."""
    counts = [c for c in columns if c.is_count and not c.is_flag and not c.is_date and not c.is_id]
    if len(counts) != 2 or max(n for c in counts for n in c.known_numbers) < _LEAST_TOTAL / 10:
        return None
    for did, did_not in (counts, counts[::-1]):
        negated = did_not.is_named(words.NEGATION) and not did_not.is_named(words.NUMBER_OF)
        paired = did.is_named(words.WON) and did_not.is_named(words.LOST)
        if paired or (negated and did.words[:4] in did_not.words):
            yes, no = identifier(did.name), identifier(did_not.name)
            return f"SELECT * EXCLUDE ({no}), {yes} + {no} AS units FROM data"
    return None


def _frequencies_as_units(columns: Sequence[Profile], arm: Profile) -> str | None:
    """SQL for a table that counts each arm's units at each point of a scale."""
    if len(columns) != 2 or not all(column.is_number for column in columns):
        return None
    scale, count = sorted(columns, key=lambda column: column.is_named(FREQUENCY, words.UNITS))
    if not count.is_count or not count.is_named(FREQUENCY, words.UNITS):
        return None
    is_once = len(set(zip(arm.cells, scale.cells, strict=True))) == len(arm.cells)
    is_shared = 2 < len(scale.counts) <= 0.6 * len(arm.cells) and not never_a_metric(scale)
    return row_for_each_unit(count.name) if is_once and is_shared else None


def _is_measure(name: str) -> bool:
    kinds = words.UNITS, words.EXPOSURES, words.GOAL, words.MONEY, words.RESPONSE, words.MEASURE
    return any(kind.search(words_of(name)) for kind in kinds)


def _columns_by_arm(columns: Sequence[Profile]) -> dict[str, dict[str, str]]:
    """For headers like control_visitors and test_visitors, each arm's column for each measure."""
    arms: dict[str, dict[str, str]] = {}
    for column in columns:
        if named := words.ARM_IN_HEADER.search(column.words):
            measure = "_".join(column.words.replace(named[0], " ", 1).split())
            arm = named[0].title() if measure else column.name
            arms.setdefault(arm, {})[measure] = column.name
    shared = set.intersection(*map(set, arms.values())) if len(arms) > 1 else set()
    flags = all(c.is_flag for c in columns if words.ARM_IN_HEADER.search(c.words))
    if not shared or (flags and shared == {""} and _mark_one_each(columns)):
        return {}
    return {arm: {m: c for m, c in own.items() if m in shared} for arm, own in arms.items()}


def _mark_one_each(columns: Sequence[Profile]) -> bool:
    """Whether columns named for the arms only say which arm each row is in."""
    marks = [c.numbers for c in columns if words.ARM_IN_HEADER.search(c.words)]
    return all(sum(row) == 1 for row in zip(*marks, strict=True))
