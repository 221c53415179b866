"""Finds the handful of units, if any, whose values stand far apart from everyone else's."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

from generator.data.reduce.moments import Group, Series
from generator.data.reduce.sums import Sums
from generator.data.source import Source
from generator.data.sql import among
from generator.model.summaries import Outliers
from generator.stats.outliers import HANDFUL, TAIL, count_exceedances, count_outliers

# The rows are read again only if an arm's extreme value is this many standard deviations out and
# holds this share of its variance. Short of that, ten such units cannot move it far.
_LEAST_DEVIATIONS, _LEAST_SHARE = 2.0, 0.02


@dataclass(frozen=True)
class Limit:
    """The most extreme value that is no outlier, and the values beyond it."""

    value: float
    beyond: list[float]
    total: float  # of all the units
    centre: float  # the mean of the others

    @property
    def outliers(self) -> Outliers:
        own = abs(sum(self.beyond))
        share, count = own / (own + abs(self.total - sum(self.beyond)) or 1), len(self.beyond)
        return Outliers(count, share, count * abs(self.value - self.centre))


def find_limits(
    source: Source, units: str, groups: list[Group], series: Series, axis: int, side: int
) -> dict[str, Limit]:
    """By test, on the high side (1) or the low side (-1) of the series' y (axis 0) or x."""
    if not (tests := set(_suspect_tests(groups, series.name, axis, side))):
        return {}
    value, order = series.axes[axis], "DESC" if side > 0 else "ASC"
    ranked = f"""SELECT test, arm, {value} AS v,
        ROW_NUMBER() OVER (PARTITION BY test ORDER BY {value} {order}, arm) AS place_in_tail
        FROM {units} WHERE {value} IS NOT NULL AND {among("test", tests)}"""
    tails: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for row in source.fetch(
        f"SELECT test, arm, v FROM ({ranked}) AS ranked WHERE place_in_tail <= {TAIL}"
    ):
        tails[row["test"]].append((row["v"], row["arm"]))
    arms: dict[str, list[tuple[str, Sums]]] = defaultdict(list)
    for group in groups:
        if sums := group.sums.get(series.name):
            arms[group.record["test"]].append((group.record["arm"], sums))
    found = {test: _limit(tail, side, arms[test], axis) for test, tail in tails.items()}
    return {test: limit for test, limit in found.items() if limit}


def _suspect_tests(groups: list[Group], name: str, axis: int, side: int) -> Iterator[str]:
    for group in groups:
        if (sums := group.sums.get(name)) and name in group.ranges:
            mean = float(sums[1 - axis, axis]) / sums.size
            squares = float(sums[2 - 2 * axis, 2 * axis]) - sums.size * mean**2
            reach = (group.ranges[name][axis][side > 0] - mean) ** 2
            if reach > squares * max(_LEAST_SHARE, _LEAST_DEVIATIONS**2 / sums.size) > 0:
                yield group.record["test"]


def _limit(
    extremes: list[tuple[float, str]], side: int, arms: list[tuple[str, Sums]], axis: int
) -> Limit | None:
    sums = reduce(add, (own for _, own in arms))
    size, total = sums.size, float(sums[1 - axis, axis])
    extremes = sorted(extremes, key=lambda each: (-side * each[0], each[1]))[: size // 2]
    if not (most := min(HANDFUL, (sums.nonzero or 0) // 10)):
        return None
    tail, owners = [value for value, _ in extremes], [arm for _, arm in extremes]
    # Outliers would drag the mean toward them, so the centre is that of the other units.
    centre = (total - math.fsum(tail[:most])) / (size - most)
    share = sum(own.size for arm, own in arms if arm == owners[0]) / size
    distances = [side * (value - centre) for value in tail]
    count = max(count_outliers(distances, most), count_exceedances(distances, owners, share, most))
    return Limit(tail[count], tail[:count], total, centre) if count else None
