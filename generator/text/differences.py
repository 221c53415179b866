"""The difference between two arms, as a reader who subtracts their printed figures finds it."""

import math

from generator.text.view import ResultView


def printed_difference(view: ResultView, arm: str | None = None) -> float | None:
    """From £40.28 to £43.36 is £3.08, even where the unrounded figures give £3.09."""
    arm = arm or view.arm
    comparison, style = view.metric.comparisons[arm], view.estimates
    own, base = (view.metric.variants[each].estimate for each in (arm, view.result.control))
    exact, (low, high) = comparison.difference, comparison.difference_interval or (None, None)
    if not exact or own is None or base is None or not math.isclose(own - base, exact):
        return exact
    printed = style.rounded(own) - style.rounded(base)
    is_inside = (low is None or low < printed) and (high is None or printed < high)
    return printed if printed * exact > 0 and is_inside else exact
