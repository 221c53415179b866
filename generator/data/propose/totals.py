"""Which columns of a table of totals are outcomes, and how each is to be read."""

import re
from collections.abc import Sequence
from statistics import fmean

from generator.data.parse.column_names import FREQUENCY
from generator.data.parse.number_formats import PER_MILLE
from generator.data.propose import words
from generator.data.propose.choices import Candidate
from generator.data.propose.metrics import (
    OutcomeColumn,
    is_fixed_before,
    never_a_metric,
    unit_outcome,
    weigh_name,
)
from generator.data.propose.model import ProposedMetric, Value
from generator.data.propose.profiles import Profile
from generator.data.propose.units import fits_within
from generator.data.sql import identifier

_FEW = 3
_LEAST_TO_ROUND = 5  # in the average row; rounding then adds under 2% to a count's variance


def count_table_columns(columns: Sequence[Profile], arm: Profile) -> tuple[Profile, Profile] | None:
    """The outcome and the count of a table that has a row for each arm and outcome."""
    numbers = [c for c in columns if c.is_number and not c.is_flag and c is not arm]
    numbers = [c for c in numbers if not c.is_date and not c.is_named(words.ROW_NUMBER)]
    labels = [c for c in columns if c not in numbers and not c.is_named(words.ROW_NUMBER)]
    if len(numbers) != 1 or not numbers[0].is_count or numbers[0].is_id:
        return None
    if len(set(zip(*(c.cells for c in labels), strict=True))) < len(arm.cells):
        return None
    possible = (c for c in labels if c is not arm and not is_fixed_before(c) and not c.is_date)
    outcomes = [o for c in possible if len(c.counts) > 1 and (o := unit_outcome(c, columns, None))]
    best = max(outcomes, key=lambda outcome: outcome.evidence.points, default=None)
    if not best or best.evidence.points <= 0:
        return None
    # The steps of a funnel count the same units again, and the values of an outcome do not.
    exclusive = len(best.column.counts) == 2 or not best.column.is_named(words.STEP)
    large = sum(numbers[0].known_numbers) >= 10 * len(arm.cells)
    named = numbers[0].is_named(FREQUENCY, words.UNITS)
    only_labels = len(labels) == 2 and large
    return (best.column, numbers[0]) if exclusive and (named or only_labels) else None


def count_table_outcomes(column: Profile, columns: Sequence[Profile]) -> list[OutcomeColumn]:
    """The one metric of a count table."""
    outcome = unit_outcome(column, columns, None)
    assert outcome
    if column.is_flag:
        yes = max(zip(column.numbers, column.cells, strict=True), key=lambda pair: pair[0])[1]
        outcome.metric.keys["success"] = yes or ""
    outcome.evidence.weigh(True, 3, "the rows count its values")
    return [outcome]


def total_outcomes(
    columns: Sequence[Profile], size: Profile, *, dated: bool
) -> list[OutcomeColumn]:
    possible = [c for c in columns if not never_a_metric(c) and not is_fixed_before(c)]
    possible = [c for c in possible if not c.is_named(words.SD, words.VARIANCE, words.SETTING)]
    possible = [c for c in possible if not _counts_repeats(c, columns)]
    found = [o for c in possible if (o := total_outcome(c, columns, size, dated=dated))]
    counted = [outcome for outcome in found if "mean" not in outcome.metric.keys]
    # A rate beside its count says nothing more, and has been rounded.
    return [o for o in found if o in counted or not counted or o.metric.keys["type"] != "rate"]


def total_outcome(
    column: Profile, columns: Sequence[Profile], size: Profile, *, dated: bool
) -> OutcomeColumn | None:
    """The column as a metric, if totals can give one."""
    if not column.is_number or column.is_date:
        return None
    evidence = Candidate(column.name)
    keys: dict[str, Value] = {}
    weigh_name(evidence, column.name)
    if spread := _spread_of(column, columns):
        keys = {"type": "mean", "mean": column.name, **spread}
        evidence.weigh(True, 1, "it is a mean with its spread")
    elif (
        column.is_named(words.SHARE)
        or PER_MILLE.search(column.name)
        or all("%" in text for text in column.counts)
    ):
        keys = {"type": "rate", "mean": column.name}
        is_percent = max(column.known_numbers) > 1 and not PER_MILLE.search(column.name)
        keys |= {"percent": "true"} if is_percent else {}
    elif column.is_named(words.AVERAGE, words.QUOTIENT) or " / " in column.name:
        return None  # worked out from other columns, so its rows do not add up
    elif column.is_named(words.MONEY):
        if dated:
            keys = {"type": "ratio", "numerator": column.name, "denominator": size.name}
            is_cost = column.is_named(words.COST) and size.is_named(words.EXPOSURES)
            evidence.weigh(True, (0.5 if is_cost else 2) - max(evidence.points, 0))
    elif not column.is_count and column.is_named(words.GOAL) and fits_within(column, size):
        return _fractional_count(column, size, evidence, dated=dated)
    elif column.is_count and fits_within(column, size) and not column.is_flag:
        keys = {"type": "rate"}
        evidence.weigh(True, 0.5, f"it counts some of the {size.name}")
        sizes = column.is_named(words.EXPOSURES, words.UNITS) and evidence.points < 3
        evidence.weigh(sizes, -3)
    if words.HARM.search(column.words):
        keys |= {"better": "lower"} if keys else {}
    metric = ProposedMetric(column.name, keys, blank="zero" if _omits_zeros(column) else None)
    return OutcomeColumn(column, metric, evidence) if keys else None


def _omits_zeros(column: Profile) -> bool:
    """Whether a count is never 0, although it is often so small that it would be."""
    known = column.known_numbers
    return column.is_count and 0 < min(known, default=0) <= _FEW and column.filled < 1


def _counts_repeats(column: Profile, columns: Sequence[Profile]) -> bool:
    """Whether it is like Total clicks beside Unique clicks, and so no share of the units."""
    what = words.TOTAL.sub("", column.words).split()
    distinct = (c for c in columns if c is not column and c.is_named(words.DISTINCT))
    return any(words.DISTINCT.sub("", c.words).split() == what for c in distinct)


def _fractional_count(
    column: Profile, size: Profile, evidence: Candidate, *, dated: bool
) -> OutcomeColumn:
    """A platform may share one conversion's credit among several ads."""
    evidence.weigh(True, 0.5, f"it counts some of the {size.name}")
    if dated and fmean(column.known_numbers) < _LEAST_TO_ROUND:
        keys: dict[str, Value] = {"type": "ratio", "numerator": column.name}
        metric = ProposedMetric(column.name, keys | {"denominator": size.name})
        metric.keys["label"] = f"{column.name} per {size.name}".rstrip(".")
    else:
        evidence.value = f"{column.name} (rounded)"
        metric = ProposedMetric(evidence.value, {"type": "rate", "label": column.name})
        metric.derived = f"round({identifier(column.name)})"
    return OutcomeColumn(column, metric, evidence)


def seem_running(size: Profile, arm: Profile) -> bool:
    """Whether an arm's sizes span more than one day's traffic usually differs from another's."""
    sizes = [n for n, name in zip(size.numbers, arm.cells, strict=True) if name == arm.values[0]]
    return max(sizes) > 1.5 * min(sizes)


def _spread_of(mean: Profile, columns: Sequence[Profile]) -> dict[str, str]:
    def stem(column: Profile, kind: re.Pattern[str]) -> list[str]:
        return kind.sub("", column.words).split()

    for key, kind in (("sd", words.SD), ("variance", words.VARIANCE)):
        for column in (c for c in columns if c.is_named(kind) and c.is_number and c is not mean):
            own = stem(column, kind)
            if own == stem(mean, words.AVERAGE) or (not own and mean.is_named(words.AVERAGE)):
                return {key: column.name}
    return {}
