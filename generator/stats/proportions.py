"""Tests and intervals for binomial rates."""

import math
from typing import Generic

import numpy as np
from scipy import special

from generator.model.frozen import Frozen
from generator.stats.elementwise import Real, filled, maximum, minimum, nonzero, sqrt, where
from generator.stats.normal import Bounds, tail
from generator.stats.roots import positive_roots

_POISSON_FROM = 100  # trials
_FISHER_REACH = 1000  # a cell expected to hold under 10 has no mass this far out


class Binomial(Frozen, Generic[Real], frozen=True):
    events: Real
    trials: Real

    @property
    def rate(self) -> Real:
        return self.events / self.trials

    @property
    def misses(self) -> Real:
        return self.trials - self.events


def pooled(one: Binomial[Real], other: Binomial[Real]) -> Binomial[Real]:
    return Binomial(one.events + other.events, one.trials + other.trials)


def wilson_interval(tally: Binomial, critical: float) -> Bounds:
    """Wilson (1927). With three events or fewer it falls short, and that end is Poisson's instead.

    Brown, Cai and DasGupta (2001).
    """
    events, trials = tally.events, tally.trials
    square = critical**2
    centre = events + square / 2
    reach = critical * math.sqrt(events * tally.misses / trials + square / 4)
    low = max(0.0, (centre - reach) / (trials + square)) if events else 0.0
    high = min(1.0, (centre + reach) / (trials + square)) if tally.misses else 1.0
    if trials >= _POISSON_FROM:
        low = min(low, _poisson_bound(events, critical) / trials)
        high = max(high, 1 - _poisson_bound(tally.misses, critical) / trials)
    return low, high


def _poisson_bound(events: float, critical: float) -> float:
    if not 0 < events <= 3:
        return math.inf
    return float(special.gammaincinv(events, min(0.5, 2 * tail(critical))))


def pooled_error(arm: Binomial[Real], control: Binomial[Real]) -> Real:
    """The standard error of the difference if the two rates are equal."""
    both = pooled(arm, control)
    return sqrt(both.rate * both.misses / (arm.trials * control.trials))


def score_z(arm: Binomial[Real], control: Binomial[Real]) -> Real:
    """The score test of equal rates: the pooled two-proportion z."""
    return filled((arm.rate - control.rate) / nonzero(pooled_error(arm, control)), 0.0)


def difference_interval(
    arm: Binomial[Real], control: Binomial[Real], lower: Real, upper: Real
) -> Bounds[Real]:
    """Inverts the score test for arm minus control (Mee 1984), at each end's critical value."""
    return _least_difference(arm, control, lower), -_least_difference(control, arm, upper)


def ratio_interval(
    arm: Binomial[Real], control: Binomial[Real], lower: Real, upper: Real
) -> Bounds[Real]:
    """The same for arm over control (Koopman 1984). With no control event, the top is NaN."""
    return _least_ratio(arm, control, lower), 1 / nonzero(_least_ratio(control, arm, upper))


# Both bounds are sought through the Lagrange multiplier of the constrained fit, which gives each
# arm's fitted rate in closed form. The usual cubic loses all precision at very low rates.


def _least_difference(arm: Binomial[Real], control: Binomial[Real], critical: Real) -> Real:
    rate, base = arm.rate, control.rate
    pull, base_pull = critical**2 / arm.trials, -(critical**2) / control.trials

    def excess(drop: Real) -> Real:
        fitted, fitted_base = _fitted_rate(rate, pull / drop), _fitted_rate(base, base_pull / drop)
        return 1 - ((rate - fitted) + (fitted_base - base)) / drop

    room = 1 + rate - base
    guess = critical * sqrt(_rough_variance(arm) + _rough_variance(control))
    guess = where(room > 0, guess, math.nan)  # with no room there is nothing to seek
    return maximum(rate - base - filled(positive_roots(excess, guess, room), room), -1.0)


def _fitted_rate(rate: Real, pull: Real) -> Real:
    """The p in [0, 1] at which rate - p = pull * p * (1 - p)."""
    slope = 1 + pull
    root = sqrt(abs(slope * slope - 4 * pull * rate))  # only rounding makes it negative
    rises = slope > 0  # each form is free of cancellation on its own side
    return where(rises, 2 * rate, slope - root) / where(rises, slope + root, 2 * pull)


def _rough_variance(tally: Binomial[Real]) -> Real:
    return (tally.events + 1) * (tally.misses + 1) / (tally.trials + 2) ** 3


def _least_ratio(arm: Binomial[Real], control: Binomial[Real], critical: Real) -> Real:
    events, square = nonzero(arm.events), critical**2  # with none, the bound is zero
    arm_misses, control_misses = arm.misses / arm.trials, control.misses / control.trials

    def excess(odds: Real) -> Real:
        # The multiplier lies between 0 and the arm's events; its odds keep both ends precise.
        moved = events * odds / (1 + odds)
        spread = arm_misses * odds + control_misses * moved / (control.events + moved)
        return moved * spread / square - 1

    odds = positive_roots(excess, critical / sqrt(2 * events))
    moved, kept = filled(events * odds / (1 + odds), events), events / (1 + odds)
    # There is no root if every trial succeeded, and the control cannot use up the critical value.
    left = maximum(square - moved**2 * control_misses / (control.events + moved), 0.0)
    fitted = filled(kept / (kept + arm.misses), arm.trials / (arm.trials + left))
    return filled(fitted * (control.trials + moved) / (control.events + moved), 0.0)


def cohens_h(rate: float, base: float) -> float:
    """Cohen (1988)."""
    return 2 * (math.asin(math.sqrt(rate)) - math.asin(math.sqrt(base)))


def least_expected(arm: Binomial[Real], control: Binomial[Real]) -> Real:
    """The smallest expected cell of the two-by-two table."""
    both = pooled(arm, control)
    return minimum(arm.trials, control.trials) * minimum(both.events, both.misses) / both.trials


def fisher_tail(arm: Binomial, control: Binomial) -> float:
    """Fisher's exact one-sided p in the observed direction, for a table with a rare cell."""
    small, large = sorted((arm, control), key=lambda tally: tally.trials)
    both = pooled(arm, control)
    rare, seen = min((both.events, small.events), (both.misses, small.misses))
    if seen > _FISHER_REACH:
        return 0.0
    counts = np.arange(min(rare, small.trials, seen + _FISHER_REACH))
    steps = (rare - counts) / (counts + 1) * (small.trials - counts)
    steps /= large.trials - rare + counts + 1
    log_mass = np.concatenate(([0.0], np.cumsum(np.log(steps))))
    mass = np.exp(log_mass - log_mass.max())
    above = seen * both.trials > rare * small.trials
    side = mass[int(seen) :] if above else mass[: int(seen) + 1]
    return float(side.sum() / mass.sum())


def unit_skewness(tally: Binomial[Real]) -> Real:
    """The skewness of a single yes-or-no outcome."""
    spread = sqrt(tally.events * tally.misses)
    return filled((tally.misses - tally.events) / nonzero(spread), 0.0)
