"""Tests and intervals for estimates that are roughly normal, with an estimated variance."""

import math
from typing import NamedTuple

from generator.stats.normal import Bounds, t_from_z, z_from_t


class Mean(NamedTuple):
    value: float
    variance: float  # of the estimate, not of one unit
    dof: float
    paired: bool = False  # its variance and the other arm's come from one set of differences

    @property
    def error(self) -> float:
        return math.sqrt(self.variance)

    def scaled(self, factor: float) -> "Mean":
        return self._replace(value=factor * self.value, variance=factor**2 * self.variance)

    def grown(self, times: float, dof_growth: float) -> "Mean":
        """As it would be from `times` as many units."""
        dof = (self.dof + 1) * times**dof_growth - 1
        return self._replace(variance=self.variance / times, dof=max(1.0, dof))


def welch_difference(arm: Mean, control: Mean) -> Mean:
    """Arm minus control, with the degrees of freedom of Welch (1947) and Satterthwaite (1946)."""
    variance = arm.variance + control.variance
    share = arm.variance / variance
    dof = 1 / (share**2 / arm.dof + (1 - share) ** 2 / control.dof)
    if arm.paired or control.paired:
        dof = min(arm.dof, control.dof)
    return Mean(arm.value - control.value, variance, dof)


def t_test_z(mean: Mean) -> float:
    """Student's test that the mean is zero, as the z with the same p-value."""
    return z_from_t(mean.value / mean.error, mean.dof)


def t_interval(mean: Mean, critical: float) -> Bounds:
    reach = t_from_z(critical, mean.dof) * mean.error
    return mean.value - reach, mean.value + reach


def fieller_interval(
    arm: Mean, control: Mean, critical: float, shared: float = 0.0
) -> Bounds | None:
    """Fieller's (1954) interval for the lift, or None where it is unbounded.

    It uses Welch's degrees of freedom, so it excludes zero exactly when Welch's test rejects.
    `shared` is the variance of an error common to both estimates.
    """
    difference = welch_difference(arm, control)
    square = (t_from_z(critical, difference.dof) / control.value) ** 2
    lift = difference.value / control.value
    own, base = square * arm.variance, square * control.variance
    common = square * shared
    curvature = 1 - base - common
    if curvature <= 0:
        return None
    # The quadratic's discriminant, with the terms that cancel already taken out.
    reach = math.sqrt(own * curvature + base * (1 + lift) ** 2 + common * (lift**2 - base))
    return (lift + base - reach) / curvature, (lift + base + reach) / curvature
