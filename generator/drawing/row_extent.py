"""The range of a scale that keeps most rows readable, however wild a few may be."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import median_low

from generator.drawing.axes import extent
from generator.drawing.rows import PlotRow

_LONGEST_REACH = 2.5  # typical interval widths past the estimates; beyond, an arrow stands in
_WORTH_CUTTING = 1.6  # times as wide as a scale would be with those arrows
_WILD = 6  # times as wide as a scale would be without its few furthest rows


def row_extent(rows: Sequence[PlotRow], lines: Sequence[float] = ()) -> tuple[float, float]:
    """Chooses a scale for the rows, less any few that lie so far out as to flatten the rest."""
    fixed = [*lines, *(row.mark for row in rows if row.mark is not None)]
    span, whole = _interval_extent(rows, fixed), _interval_extent(rows, fixed, math.inf)
    plain = span if whole[1] - whole[0] > _WORTH_CUTTING * (span[1] - span[0]) else whole
    values = [row.value for row in rows if row.value is not None]
    if len(values) < 2 or len({*values, *lines}) < 3:
        return plain
    centre = median_low([*values, *lines[:1]])
    nearest = sorted(rows, key=lambda row: 0 if row.value is None else abs(row.value - centre))
    placed = [centre if row.value is None else row.value for row in nearest]
    lowest, highest = list(accumulate(placed, min)), list(accumulate(placed, max))
    for dropped in range(1, max(1, len(values) // 5) + 1):
        if (highest[-dropped - 1] - lowest[-dropped - 1]) * _WILD >= span[1] - span[0]:
            continue  # the estimates alone are too far apart, so their intervals need no look
        low, high = _interval_extent(nearest[:-dropped], fixed)
        if (high - low) * _WILD < span[1] - span[0]:
            # With room for an arrowhead, clear of the rest.
            room = (high - low) * 0.15
            beyond = [row.value for row in nearest[-dropped:] if row.value is not None]
            return low - room * (min(beyond) < low), high + room * (max(beyond) > high)
    return plain


def _interval_extent(
    rows: Sequence[PlotRow], lines: list[float], longest: float = _LONGEST_REACH
) -> tuple[float, float]:
    """Every estimate, and as much of the intervals as leaves the typical one readable."""
    fixed = lines + [row.value for row in rows if row.value is not None]
    ends, widths = [], []
    for row in rows:
        low, high = row.interval or (None, None)
        if row.value is not None and (low is None) != (high is None):
            # An open side gets as much room as the closed one.
            closed = high if low is None else low
            low, high = sorted((closed or 0, 2 * row.value - (closed or 0)))
        if low is not None and high is not None:
            ends += [low, high]
            widths.append(high - low)
    if not fixed or not widths:
        return extent(fixed + ends)
    reach = longest * (median_low(widths) or math.ulp(0))
    least, most = min(fixed) - reach, max(fixed) + reach
    return extent(fixed + [min(max(end, least), most) for end in ends])
