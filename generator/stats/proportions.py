"""Tests and intervals for binomial rates."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from generator.stats.normal import Bounds, tail
from generator.stats.roots import positive_root

_POISSON_FROM = 100  # trials
_FISHER_REACH = 1000  # a cell expected to hold under 10 has no mass this far out


class Binomial(NamedTuple):
    events: float
    trials: float

    @property
    def rate(self) -> float:
        return self.events / self.trials

    @property
    def misses(self) -> float:
        return self.trials - self.events


def pooled(one: Binomial, other: Binomial) -> Binomial:
    return Binomial(one.events + other.events, one.trials + other.trials)


def wilson_interval(tally: Binomial, critical: float) -> Bounds:
    """Wilson (1927). With three events or fewer it falls short, and that end is Poisson's instead.

    Brown, Cai and DasGupta (2001).
    """
    events, trials = tally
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


def pooled_error(arm: Binomial, control: Binomial) -> float:
    """The standard error of the difference if the two rates are equal."""
    both = pooled(arm, control)
    return math.sqrt(both.rate * both.misses / (arm.trials * control.trials))


def score_z(arm: Binomial, control: Binomial) -> float:
    """The score test of equal rates: the pooled two-proportion z."""
    error = pooled_error(arm, control)
    return (arm.rate - control.rate) / error if error else 0.0


def difference_interval(
    arm: Binomial, control: Binomial, critical: float, upper: float | None = None
) -> Bounds:
    """Inverts the score test for arm minus control (Mee 1984). `upper` is the top end's own z."""
    high = -_least_difference(control, arm, upper or critical)
    return _least_difference(arm, control, critical), high


def ratio_interval(
    arm: Binomial, control: Binomial, critical: float, upper: float | None = None
) -> Bounds:
    """The same for arm over control (Koopman 1984). The control needs an event."""
    return _least_ratio(arm, control, critical), 1 / _least_ratio(control, arm, upper or critical)


# Both bounds are sought through the Lagrange multiplier of the constrained fit, which gives each
# arm's fitted rate in closed form. The usual cubic loses all precision at very low rates.


def _least_difference(arm: Binomial, control: Binomial, critical: float) -> float:
    rate, base, square = arm.rate, control.rate, critical**2

    def excess(drop: float) -> float:
        multiplier = square / drop
        fitted = _fitted_rate(rate, multiplier / arm.trials)
        fitted_base = _fitted_rate(base, -multiplier / control.trials)
        return 1 - ((rate - fitted) + (fitted_base - base)) / drop

    room = 1 + rate - base
    if room <= 0:
        return -1.0
    guess = critical * math.sqrt(_rough_variance(arm) + _rough_variance(control))
    return max(-1.0, rate - base - (positive_root(excess, guess, room) or room))


def _fitted_rate(rate: float, pull: float) -> float:
    """The p in [0, 1] at which rate - p = pull * p * (1 - p)."""
    slope = 1 + pull
    root = math.sqrt(max(0.0, slope * slope - 4 * pull * rate))
    return 2 * rate / (slope + root) if slope > 0 else (slope - root) / (2 * pull)


def _rough_variance(tally: Binomial) -> float:
    return (tally.events + 1) * (tally.misses + 1) / (tally.trials + 2) ** 3


def _least_ratio(arm: Binomial, control: Binomial, critical: float) -> float:
    if not arm.events:
        return 0.0
    square = critical**2
    arm_misses, control_misses = arm.misses / arm.trials, control.misses / control.trials

    def excess(odds: float) -> float:
        # The multiplier lies between 0 and the arm's events; its odds keep both ends precise.
        moved = arm.events * odds / (1 + odds)
        spread = arm_misses * odds + control_misses * moved / (control.events + moved)
        return moved * spread / square - 1

    odds = positive_root(excess, critical / math.sqrt(2 * arm.events))
    moved = arm.events * odds / (1 + odds) if odds else arm.events
    if odds:
        kept = arm.events / (1 + odds)
        fitted = kept / (kept + arm.misses)
    else:  # every trial succeeded, and the control alone cannot use up the critical value
        left = square - moved**2 * control_misses / (control.events + moved)
        fitted = arm.trials / (arm.trials + left)
    return fitted * (control.trials + moved) / (control.events + moved)


def cohens_h(rate: float, base: float) -> float:
    """Cohen (1988)."""
    return 2 * (math.asin(math.sqrt(rate)) - math.asin(math.sqrt(base)))


def least_expected(arm: Binomial, control: Binomial) -> float:
    """The smallest expected cell of the two-by-two table."""
    both = pooled(arm, control)
    return min(arm.trials, control.trials) * min(both.events, both.misses) / both.trials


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


def unit_skewness(tally: Binomial) -> float:
    """The skewness of a single yes-or-no outcome."""
    spread = math.sqrt(tally.events * tally.misses)
    return (tally.misses - tally.events) / spread if spread else 0.0
