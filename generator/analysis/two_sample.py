"""The two tests of an arm against a control, with their intervals.

Each takes floats for one comparison, or arrays for many. What cannot be computed is NaN.
"""

import math
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple

import numpy as np

from generator.stats import means, proportions, skew
from generator.stats.elementwise import Real, anywhere, applied, nonzero, sqrt, where
from generator.stats.means import Mean
from generator.stats.normal import Bounds, t_from_z
from generator.stats.proportions import Binomial

_CLEARLY_POSITIVE = 3.0  # standard errors above zero, for a mean to be a base for a lift
_VERY_FEW_EVENTS = 5  # expected in an arm


class NormalEffect(NamedTuple, Generic[Real]):
    """An effect that is roughly normal, with the arm's and the control's parts of its variance."""

    value: Real
    own_variance: Real
    shared_variance: Real


class TwoSampleTest(ABC, Generic[Real]):
    """Everything is arm minus control, whichever way is better."""

    base: Real  # the control's estimate
    difference: Real
    relative_difference: Real  # the lift, where the base is fit for one
    z: Real
    error: Real  # of the difference
    loading: Real  # the control's share of that error: Dunnett's lambda

    @property
    @abstractmethod
    def means(self) -> tuple[Mean[Real], Mean[Real]]:
        """The arm's estimate and the control's, each with its own variance."""

    @abstractmethod
    def intervals(self, critical: Real) -> tuple[Bounds[Real], Bounds[Real]]:
        """Of the difference, and of the lift."""

    def plain_difference(self) -> NormalEffect[Real]:
        arm, control = self.means
        return NormalEffect(self.difference, arm.variance, control.variance)

    def log_ratio(self) -> NormalEffect[Real]:
        """By the delta method, where both estimates are clearly positive."""
        arm, control = self.means
        value, base = (_clearly_positive(mean.value, mean.variance) for mean in (arm, control))
        return NormalEffect(
            applied(np.log, value / base), arm.variance / value**2, control.variance / base**2
        )


class ScoreTest(TwoSampleTest[Real]):
    def __init__(self, arm: Binomial[Real], control: Binomial[Real], unit: Real) -> None:
        self._arm: Binomial[Real] = arm
        self._control: Binomial[Real] = control
        self._unit: Real = unit
        self.base = unit * control.rate
        self.difference = unit * (arm.rate - control.rate)
        self.relative_difference = (arm.rate - control.rate) / nonzero(control.rate)
        self.z = proportions.score_z(arm, control)
        self.error = unit * proportions.pooled_error(arm, control)
        self.loading = sqrt(arm.trials / (arm.trials + control.trials))

    @property
    def means(self) -> tuple[Mean[Real], Mean[Real]]:
        def mean(tally: Binomial[Real]) -> Mean[Real]:
            variance = self._unit**2 * tally.rate * (1 - tally.rate) / tally.trials
            return Mean(self._unit * tally.rate, variance, tally.trials * math.inf)

        return mean(self._arm), mean(self._control)

    def intervals(self, critical: Real) -> tuple[Bounds[Real], Bounds[Real]]:
        arm, control, bars = self._arm, self._control, self._bars(critical)
        low, high = proportions.difference_interval(arm, control, *bars)
        least, most = proportions.ratio_interval(arm, control, *bars)
        return (self._unit * low, self._unit * high), (least - 1, most - 1)

    def _bars(self, critical: Real) -> Bounds[Real]:
        """Each end's critical value. A rare event in a small arm overshoots on one side."""
        is_rare = proportions.least_expected(self._arm, self._control) < _VERY_FEW_EVENTS
        if not anywhere(is_rare):
            return critical, critical
        skewness = where(is_rare, score_skewness(self._arm, self._control), 0.0)
        return skew.score_bar(skewness, critical), skew.score_bar(-skewness, critical)


class WelchTest(TwoSampleTest[Real]):
    def __init__(
        self,
        arm: Mean[Real],
        control: Mean[Real],
        shared: Real,  # the variance of an error common to both
        for_intervals: tuple[Mean[Real], Mean[Real]],  # with any spread that skew may hide
    ) -> None:
        self._arm: Mean[Real] = arm
        self._control: Mean[Real] = control
        self._shared: Real = shared
        self._for_intervals: tuple[Mean[Real], Mean[Real]] = for_intervals
        gap = means.welch_difference(arm, control)
        self.base = control.value
        self.difference = gap.value
        self.relative_difference = gap.value / self._base_of_lift()
        self.z = means.t_test_z(gap)
        self.error = gap.error
        self.loading = control.error / self.error

    @property
    def means(self) -> tuple[Mean[Real], Mean[Real]]:
        return self._arm, self._control

    def intervals(self, critical: Real) -> tuple[Bounds[Real], Bounds[Real]]:
        arm, control = self._for_intervals
        gap = means.welch_difference(arm, control)
        t = t_from_z(critical, gap.dof)
        base = Mean(self._base_of_lift(), control.variance, control.dof)
        return means.t_interval(gap, t), means.fieller_interval(arm, base, t, self._shared)

    def _base_of_lift(self) -> Real:
        return _clearly_positive(self._control.value, self._control.variance + self._shared)


def score_skewness(arm: Binomial[Real], control: Binomial[Real]) -> Real:
    """Of the score statistic, if the two rates are equal."""
    unit_skewness = proportions.unit_skewness(proportions.pooled(arm, control))
    return skew.difference_skewness(unit_skewness, arm.trials, control.trials)


def _clearly_positive(value: Real, variance: Real) -> Real:
    return where(value > _CLEARLY_POSITIVE * sqrt(variance), value, math.nan)
