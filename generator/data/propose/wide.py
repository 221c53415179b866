"""Tables that have the arms across the top."""

from collections.abc import Sequence

from generator.data.propose import words
from generator.data.propose.arms import arm_candidates
from generator.data.propose.choices import is_clear
from generator.data.propose.metrics import never_a_metric
from generator.data.propose.model import Value
from generator.data.propose.profiles import Profile


def wide_source(columns: Sequence[Profile]) -> dict[str, Value] | None:
    """The keys under `data` that turn such a table into rows with one arm each."""
    found = arm_candidates(columns)
    labels, *rest = columns
    if is_clear(found[:1]) and (found[0].points >= 5 or not labels.is_unique):
        return None
    sizes = labels.is_text and labels.values_like(words.UNITS) + labels.values_like(words.EXPOSURES)
    measures = [value for value in labels.values if _is_measure(value)] if sizes else []
    if len(measures) > 1 and labels.is_unique and len(rest) > 1 and all(c.is_number for c in rest):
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


def _is_measure(name: str) -> bool:
    kinds = words.UNITS, words.EXPOSURES, words.GOAL, words.MONEY, words.RESPONSE, words.MEASURE
    return any(kind.search(words.words_of(name)) for kind in kinds)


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
