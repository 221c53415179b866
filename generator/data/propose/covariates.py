"""Proposes the columns that predate the test as a metric's covariates."""

from collections.abc import Sequence

from generator.data.propose import words
from generator.data.propose.association import are_related, correlation
from generator.data.propose.metrics import never_a_metric
from generator.data.propose.profiles import Profile
from generator.model.limits import FITTED_LEVELS

_MOST = 8  # so that the line can be read


def covariates_for(
    outcome: Profile,
    columns: Sequence[Profile],
    arm: Profile,
    unit: Profile | None,
    *,
    all_earlier: bool,
) -> list[str]:
    """The same measure from before the test; and with `all_earlier`, whatever else is named so.

    Those that predict best come first, since a small test cannot fit them all.
    """
    stem = set(words.BEFORE.sub("", outcome.words).split())

    def is_alike(column: Profile) -> bool:
        return any(word.isalpha() and word in stem for word in column.words.split())

    def rank(column: Profile) -> tuple[bool, float]:
        return is_alike(column), abs(correlation(column, outcome)) if column.is_number else 0.0

    earlier = [
        column
        for column in columns
        if column.is_named(words.BEFORE) and column is not outcome and _can_be_fitted(column)
        if (all_earlier or is_alike(column)) and not are_related(column, arm)
        if not unit or column.share_fixed_by(unit) == 1
    ]
    return [column.name for column in sorted(earlier, key=rank, reverse=True)[:_MOST]]


def _can_be_fitted(column: Profile) -> bool:
    if len(column.counts) < 2:
        return False
    if column.is_number:
        return not never_a_metric(column)
    repeats = len(column.counts) <= min(FITTED_LEVELS, column.counts.total() // 10)
    return column.is_flag or (column.is_text and repeats)
