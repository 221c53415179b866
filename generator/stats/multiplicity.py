"""Corrections for several comparisons, by deterministic quadrature."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from generator.stats.arrays import Array
from generator.stats.normal import beyond, tail
from generator.stats.roots import positive_root

_REACH = 9.0
_BONFERRONI_FROM = 6.5  # past this z the grid is too short, and p is under any allowed alpha
_UNSEEN = -8.5  # below this z, a chance is too small to change 1 - chance
_LEAST_OWN_SD = 0.002  # bounds the grid where the control is tiny; errs toward a larger p


def dunnett_tails(z: Sequence[float], loadings: tuple[float, ...], sides: int) -> list[float]:
    """For each z, the chance that the largest of the comparisons' statistics exceeds it.

    Dunnett (1955). Statistics i and j have correlation loadings[i] * loadings[j], so given the
    control's error they are independent, and one integral over that error is enough.
    """
    weights, shifts, own_sd = _dunnett_grid(loadings)
    tails = []
    for bar in z:
        single = sides * tail(bar)
        if len(loadings) == 1 or bar > _BONFERRONI_FROM:
            tails.append(len(loadings) * single)
            continue
        beyond_bar = shifts - bar / own_sd
        outside, seen = np.zeros(shifts.shape), beyond_bar > _UNSEEN
        outside[seen] = special.ndtr(beyond_bar[seen])
        if sides == 2:
            outside = outside + outside[:, ::-1]
        tails.append(max(single, 1 - float(np.prod(1 - outside, axis=0) @ weights)))
    return tails


@lru_cache(maxsize=8)
def _dunnett_grid(loadings: tuple[float, ...]) -> tuple[Array, Array, Array]:
    own_sd = np.sqrt(np.maximum(1 - np.square(loadings), _LEAST_OWN_SD**2))[:, None]
    nodes, weights = _normal_grid(0.45 * float(own_sd.min()))
    return weights, np.sqrt(1 - own_sd**2) * nodes / own_sd, own_sd


def all_pairs_tail(z: float, arms: int) -> float:
    """The chance that some pair of identical arms differs by more than z standard errors.

    Tukey's range of normal variables, which is conservative for unequal arms (Hayter 1984).
    """
    single = 2 * tail(z)
    if arms == 2 or z > _BONFERRONI_FROM:
        return math.comb(arms, 2) * single
    nodes, weights = _normal_grid(0.15)
    below = special.ndtr(nodes)
    within = below - special.ndtr(nodes - z * math.sqrt(2))
    return max(single, arms * float((below ** (arms - 1) - within ** (arms - 1)) @ weights))


def _normal_grid(step: float) -> tuple[Array, Array]:
    """The trapezoid rule, which converges geometrically against a normal density."""
    half = math.ceil(_REACH / step)
    nodes = np.arange(-half, half + 1, dtype=np.float64) * step
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


@lru_cache(maxsize=2048)  # a test's rates ask the same of each segment
def dunnett_critical(alpha: float, loadings: tuple[float, ...], sides: int) -> float:
    return _critical(lambda z: dunnett_tails([z], loadings, sides)[0], alpha, sides * len(loadings))


@lru_cache(maxsize=64)
def all_pairs_critical(alpha: float, arms: int) -> float:
    return _critical(lambda z: all_pairs_tail(z, arms), alpha, arms * (arms - 1))


def _critical(tail_at: Callable[[float], float], alpha: float, tests: int) -> float:
    """Sought from Bonferroni's bound for so many one-sided `tests`, which is close."""
    bonferroni = beyond(alpha / tests)

    def excess(z: float) -> float:
        return -float(special.ndtri(tail_at(z) / tests)) - bonferroni

    # On the normal scale the tail is nearly a straight line, so a few steps are enough.
    return positive_root(excess, bonferroni) or bonferroni


def holm(p_values: Sequence[float], tests: int) -> list[float]:
    """Holm's (1979) step-down adjustment, for these p-values out of so many tests."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, (tests - rank) * p_values[index])
        adjusted[index] = min(1.0, floor)
    return adjusted
