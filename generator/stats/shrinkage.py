"""Empirical Bayes for the winner's curse: the spread of true effects, and what it implies.

An arm's log estimate is its test's own level, plus a true effect drawn from Normal(0, sd²), plus
sampling noise of known variance. Treatments may share a further shift over their control. The
levels have a flat prior, so only differences within a test carry information.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LOG_SD_RANGE = (math.log(1e-6), math.log(5))
_GRID_POINTS = 9
_REFINEMENTS = 8
_CLEAR_SHIFT = 2  # standard errors


@dataclass(frozen=True)
class LogArms:
    """The arms of one test or of many, as parallel arrays."""

    test: NDArray[np.intp]  # from 0, with no gaps
    log: Floats
    variance: Floats
    treated: Floats  # the direction of a shared shift: 1 or -1, and 0 for a control

    def centred(self, values: Floats, weights: Floats) -> Floats:
        """Each value less the weighted mean of its test."""
        means = np.bincount(self.test, weights * values) / np.bincount(self.test, weights)
        return np.asarray(values - means[self.test], dtype=float)


def log_rate(events: float, size: float) -> tuple[float, float]:
    """A log rate and its variance, with the half added by Pettigrew, Gart and Thomas (1986)."""
    events, size = events + 0.5, size + 0.5
    # With no non-events the usual variance is zero, which no sample can justify.
    return math.log(events / size), max(size - events, 0.5) / (events * size)


def fit_spread(arms: LogArms) -> tuple[float, float]:
    """The sd of true effects, and the treatments' shift where it is clearly not zero.

    Restricted maximum likelihood with the penalty of Chung, Rabe-Hesketh and Choi (2013), which
    keeps a small archive from concluding that no arm ever differs from another.
    """
    if arms.treated.any():
        sd = _most_likely(lambda sd: _log_likelihood(arms, sd, shifted=True))
        shift, precision = _shift(arms, 1 / (arms.variance + sd**2))
        if abs(shift) * math.sqrt(precision) > _CLEAR_SHIFT:
            return sd, shift
    return _most_likely(lambda sd: _log_likelihood(arms, sd, shifted=False)), 0.0


def shrink(arms: LogArms, sd: float, shift: float) -> tuple[Floats, Floats]:
    """The posterior mean and sd of each arm's log ratio to the first, for the arms of one test.

    The normal hierarchical model of Gelman et al., Bayesian Data Analysis, section 5.4.
    """
    weights = 1 / (arms.variance + sd**2)
    trust = sd**2 * weights
    expected = shift * arms.treated
    effects = expected + trust * arms.centred(arms.log - expected, weights)
    own = trust * arms.variance
    from_level = (trust - trust[0]) ** 2 / weights.sum()
    return effects[1:] - effects[0], np.sqrt(own + own[0] + from_level)[1:]


def _shift(arms: LogArms, weights: Floats) -> tuple[float, float]:
    """Generalised least squares: the estimate and its precision."""
    treated = arms.centred(arms.treated, weights)
    precision = float((weights * treated**2).sum())
    return float((weights * treated * arms.log).sum()) / precision, precision


def _log_likelihood(arms: LogArms, sd: float, *, shifted: bool) -> float:
    weights = 1 / (arms.variance + sd**2)
    shift, precision = _shift(arms, weights) if shifted else (0.0, 1.0)
    residuals = arms.centred(arms.log - shift * arms.treated, weights)
    deviance = (
        (weights * residuals**2 - np.log(weights)).sum()
        + np.log(np.bincount(arms.test, weights)).sum()
        + math.log(precision)
    )
    return math.log(sd) - float(deviance) / 2


def _most_likely(log_likelihood: Callable[[float], float]) -> float:
    low, high = _LOG_SD_RANGE
    for _ in range(_REFINEMENTS):
        grid = np.linspace(low, high, _GRID_POINTS)
        best = int(np.argmax([log_likelihood(math.exp(point)) for point in grid]))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID_POINTS - 1)]
    return math.exp((low + high) / 2)
