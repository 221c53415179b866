"""Empirical Bayes for the winner's curse: the spread of true effects, and what it implies.

An arm's log estimate is its test's own level, plus a true effect drawn from Normal(0, s²), plus
sampling noise of known variance. Some tests are bolder than others, so s is log-normal across
tests: one s for all would shrink the real winners far too much. Treatments may share a further
shift over their control. Levels have a flat prior, so only differences within a test count.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generator.stats.arrays import Array

_LOG_SDS = np.arange(-14, 1.7, 0.2)  # where each test's likelihood is tabulated
_UNEVENNESS = [tenths / 10 for tenths in range(2, 21)]  # none narrower than that table's step
_NODES = np.linspace(-6, 6, 25)[:, np.newaxis]  # of a standard normal
_GRID_POINTS = 9
_REFINEMENTS = 7
_FAR_PAST_THE_PEAK = 20  # in log-likelihood
_CLEAR_SHIFT = 2  # standard errors


class Spread(NamedTuple):
    sd: float  # the median test's s
    unevenness: float = 0.0  # the sd of log s
    shift: float = 0.0


@dataclass(frozen=True)
class LogArms:
    """The arms of one test or of many, as parallel arrays."""

    test: NDArray[np.intp]  # from 0, with no gaps
    log: Array
    variance: Array
    treated: Array  # the direction of a shared shift: 1 or -1, and 0 for a control

    @classmethod
    def of(cls, tests: list[list[tuple[float, float]]], directions: list[int]) -> "LogArms":
        """From each test's logs and variances, the control first, and the way its shift goes."""
        test = np.repeat(np.arange(len(tests)), [len(logs) for logs in tests])
        log, variance = np.array([each for logs in tests for each in logs]).T
        is_treatment = np.diff(test, prepend=-1) == 0
        return cls(test, log, variance, is_treatment * np.array(directions, dtype=float)[test])

    def centred(self, values: Array, weights: Array) -> Array:
        """Each value less the weighted mean of its test."""
        means = np.bincount(self.test, weights * values) / np.bincount(self.test, weights)
        return np.asarray(values - means[self.test], dtype=float)

    def log_likelihoods(self, sd: float, shift: float = 0.0) -> Array:
        """Each test's restricted log-likelihood, up to a constant."""
        weights = 1 / (self.variance + sd**2)
        residuals = self.centred(self.log - shift * self.treated, weights)
        deviances = np.bincount(self.test, weights * residuals**2 - np.log(weights))
        return np.asarray(-(deviances + np.log(np.bincount(self.test, weights))) / 2)


def log_rate(events: float, size: float) -> tuple[float, float]:
    """A log rate and its variance, with the half added by Pettigrew, Gart and Thomas (1986)."""
    events, size = events + 0.5, size + 0.5
    # With no non-events the usual variance is zero, which no sample can justify.
    return math.log(events / size), max(size - events, 0.5) / (events * size)


def fit_common_sd(arms: LogArms) -> float:
    """The one s that best fits every test."""
    return _best_sd(lambda logs: np.array([arms.log_likelihoods(s).sum() for s in np.exp(logs)]))[1]


def fit_spread(arms: LogArms) -> Spread:
    """By marginal likelihood, with a shift only where it is clearly not zero."""
    shift = _clear_shift(arms) if arms.treated.any() else 0.0
    table = np.array([arms.log_likelihoods(sd, shift) for sd in np.exp(_LOG_SDS)])
    likelihoods = np.exp(table - table.max(axis=0))
    fits: dict[float, tuple[float, float]] = {}
    for each in _UNEVENNESS:
        fits[each] = _best_sd(partial(_marginal, likelihoods, each))
        if fits[each][0] < max(fits.values())[0] - _FAR_PAST_THE_PEAK:
            break
    unevenness = max(fits, key=fits.__getitem__)
    return Spread(fits[unevenness][1], unevenness, shift)


def shrink(arms: LogArms, spread: Spread) -> tuple[Array, Array]:
    """The posterior mean and sd of each arm's log ratio to the first, for the arms of one test.

    The normal hierarchical model of Gelman et al., Bayesian Data Analysis, section 5.4. Each row
    below is one value of s, and the rows are mixed by their posterior weights.
    """
    squares = (spread.sd * np.exp(spread.unevenness * _NODES)) ** 2
    weights = 1 / (arms.variance + squares)
    total = weights.sum(axis=1, keepdims=True)
    expected = spread.shift * arms.treated
    residuals = arms.log - expected
    residuals = residuals - (weights * residuals).sum(axis=1, keepdims=True) / total
    trust = squares * weights
    effects, own = expected + trust * residuals, trust * arms.variance
    means = (effects - effects[:, :1])[:, 1:]
    variances = (own + own[:, :1] + (trust - trust[:, :1]) ** 2 / total)[:, 1:]
    deviances = (weights * residuals**2 - np.log(weights)).sum(axis=1, keepdims=True)
    deviances += np.log(total) + _NODES**2
    posterior = np.exp((deviances.min() - deviances) / 2)
    posterior /= posterior.sum()
    mean = (posterior * means).sum(axis=0)
    return mean, np.sqrt((posterior * (variances + (means - mean) ** 2)).sum(axis=0))


def _clear_shift(arms: LogArms) -> float:
    """By generalised least squares."""
    weights = 1 / (arms.variance + fit_common_sd(arms) ** 2)
    treated = arms.centred(arms.treated, weights)
    precision = float((weights * treated**2).sum())
    shift = float((weights * treated * arms.log).sum()) / precision
    return shift if abs(shift) * math.sqrt(precision) > _CLEAR_SHIFT else 0.0


def _marginal(likelihoods: Array, unevenness: float, log_medians: Array) -> Array:
    density = np.exp(-(((_LOG_SDS - log_medians[:, np.newaxis]) / unevenness) ** 2) / 2)
    mixed = (density / density.sum(axis=1, keepdims=True)) @ likelihoods
    return np.asarray(np.log(mixed.clip(min=1e-300)).sum(axis=1))


def _best_sd(log_likelihood: Callable[[Array], Array]) -> tuple[float, float]:
    """The best score and its sd, given the log-likelihood of several log sds at once.

    The score has the penalty of Chung, Rabe-Hesketh and Choi (2013), which keeps a small archive
    from concluding that no arm ever differs from another.
    """
    low, high = _LOG_SDS[0], _LOG_SDS[-1]
    for _ in range(_REFINEMENTS):
        grid = np.linspace(low, high, _GRID_POINTS)
        scores = log_likelihood(grid) + grid
        best = int(scores.argmax())
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID_POINTS - 1)]
    return float(scores[best]), math.exp(grid[best])
