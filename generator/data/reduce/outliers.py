"""Finds the handful of units, if any, whose values stand far apart from everyone else's."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from generator.data.reduce.moments import Group, Series
from generator.data.reduce.sums import Sums
from generator.data.source import Source
from generator.data.sql import among
from generator.model.summaries import Outliers
from generator.stats.outliers import HANDFUL, TAIL, count_outliers

# The rows are read again only if an arm's extreme value is this many standard deviations out and
# holds this share of its variance. Short of that, ten such units cannot move it far.
_LEAST_DEVIATIONS, _LEAST_SHARE = 2.0, 0.02


@dataclass(frozen=True)
class Limit:
    """The most extreme value that is no outlier, and the values beyond it."""

    value: float
    beyond: list[float]
    total: float  # of all the units

    @property
    def outliers(self) -> Outliers:
        own = abs(sum(self.beyond))
        return Outliers(len(self.beyond), own / (own + abs(self.total - sum(self.beyond)) or 1))


def find_limits(
    source: Source, units: str, groups: list[Group], series: Series, axis: int, side: int
) -> dict[str, Limit]:
    """By test, on the high side (1) or the low side (-1) of the series' y (axis 0) or x."""
    if not (tests := set(_suspect_tests(groups, series.name, axis, side))):
        return {}
    value, order = series.axes[axis], "DESC" if side > 0 else "ASC"
    ranked = f"""SELECT test, {value} AS v,
        ROW_NUMBER() OVER (PARTITION BY test ORDER BY {value} {order}) AS place_in_tail
        FROM {units} WHERE {value} IS NOT NULL AND {among("test", tests)}"""
    tails: dict[str, list[float]] = defaultdict(list)
    for row in source.fetch(
        f"SELECT test, v FROM ({ranked}) AS ranked WHERE place_in_tail <= {TAIL}"
    ):
        tails[row["test"]].append(row["v"])
    totals: dict[str, Sums] = {}
    for group in groups:
        if sums := group.sums.get(series.name):
            test = group.record["test"]
            totals[test] = totals[test] + sums if test in totals else sums
    found = {test: _limit(tail, side, totals[test], axis) for test, tail in tails.items()}
    return {test: limit for test, limit in found.items() if limit}


def _suspect_tests(groups: list[Group], name: str, axis: int, side: int) -> Iterator[str]:
    for group in groups:
        if (sums := group.sums.get(name)) and name in group.ranges:
            mean = float(sums[1 - axis, axis]) / sums.size
            squares = float(sums[2 - 2 * axis, 2 * axis]) - sums.size * mean**2
            reach = (group.ranges[name][axis][side > 0] - mean) ** 2
            if reach > squares * max(_LEAST_SHARE, _LEAST_DEVIATIONS**2 / sums.size) > 0:
                yield group.record["test"]


def _limit(tail: list[float], side: int, sums: Sums, axis: int) -> Limit | None:
    size, total = sums.size, float(sums[1 - axis, axis])
    tail = sorted(tail, reverse=side > 0)[: size // 2]
    most = min(HANDFUL, (sums.nonzero or 0) // 10)
    if not most:
        return None
    # Outliers would drag the mean toward them, so the centre is that of the other units.
    centre = (total - math.fsum(tail[:most])) / (size - most)
    count = count_outliers([side * (value - centre) for value in tail], most)
    return Limit(tail[count], tail[:count], total) if count else None
