"""A quantile's uncertainty, from the order statistics around it."""

import math
from collections.abc import Sequence

import numpy as np

from generator.stats.arrays import Array
from generator.stats.means import Mean
from generator.stats.normal import Bounds

Order = Sequence[tuple[int, float]]  # (rank from 1, value)

LEAST_BEYOND = 10  # units needed on the far side of a quantile to judge its spread
_SPAN = 2.0  # binomial standard deviations either side


def has_enough_beyond(size: int, q: float) -> bool:
    return size * min(q, 1 - q) >= LEAST_BEYOND - 1e-9


def order_interval(order: Order, size: int, q: float, critical: float) -> Bounds:
    """The distribution-free interval between two order statistics (Conover 1999).

    Ranks between those that were kept are interpolated, and ranks beyond them extrapolated.
    """
    ranks, values = np.array(sorted(set(order)), dtype=float).T
    centre, reach = size * q + 0.5, critical * _rank_sd(size, q) + 0.5
    wanted = np.array([centre - reach, centre + reach])
    if _has_ties(values):  # nothing lies between two levels, so the next rank out is taken
        wanted[0] = ranks.max(where=ranks <= wanted[0], initial=min(wanted[0], ranks[0]))
        wanted[1] = ranks.min(where=ranks >= wanted[1], initial=max(wanted[1], ranks[-1]))
    slope = (values[-1] - values[0]) / (ranks[-1] - ranks[0])
    overshoot = wanted - np.clip(wanted, ranks[0], ranks[-1])
    low, high = (np.interp(wanted, ranks, values) + slope * overshoot).tolist()
    return low, high


def quantile_mean(value: float, order: Order, size: int, q: float) -> Mean:
    """The estimate with McKean and Schrader's (1984) standard error of a median, at any q.

    Tied values make the estimate jump, so there the steepest rise on either side is used.
    """
    ranks, values = np.array(sorted(set(order)), dtype=float).T
    steps = (ranks - (size * q + 0.5)) / _rank_sd(size, q)
    low, high = np.abs(steps + _SPAN).argmin(), np.abs(steps - _SPAN).argmin()
    error = (values[high] - values[low]) / (steps[high] - steps[low])
    if _has_ties(values):
        outer = np.abs(steps) > 0.5
        error = max(error, ((values[outer] - value) / steps[outer]).max())
    return Mean(value, float(error) ** 2, float(ranks[high] - ranks[low]))


def _has_ties(values: Array) -> bool:
    return len(set(values)) < len(values)


def _rank_sd(size: int, q: float) -> float:
    return math.sqrt(size * q * (1 - q))
