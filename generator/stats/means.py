"""Tests and intervals for estimates that are roughly normal, with an estimated variance."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Generic

from generator.model.frozen import Frozen
from generator.stats.elementwise import Condition, Real, minimum, sqrt, where
from generator.stats.normal import Bounds, z_from_t


class Mean(Frozen, Generic[Real], frozen=True):
    value: Real
    variance: Real  # of the estimate, not of one unit
    dof: Real
    paired: Condition = False  # its variance and the other arm's come from one set of differences

    @property
    def error(self) -> Real:
        return sqrt(self.variance)


def scaled(mean: Mean, factor: float) -> Mean:
    return Mean(factor * mean.value, factor**2 * mean.variance, mean.dof, mean.paired)


def grown(mean: Mean, times: float, dof_growth: float) -> Mean:
    """As it would be from `times` as many units."""
    dof = (mean.dof + 1) * times**dof_growth - 1
    return Mean(mean.value, mean.variance / times, max(1.0, dof), mean.paired)


def satterthwaite_dof(parts: Sequence[tuple[Real, Real]]) -> Real:
    """Satterthwaite's (1946) degrees of freedom for a sum of variances, each with its own."""
    whole = sum(variance for variance, _ in parts)
    return 1 / reduce(add, ((variance / whole) ** 2 / dof for variance, dof in parts))


def welch_difference(arm: Mean[Real], control: Mean[Real]) -> Mean[Real]:
    """Arm minus control, as Welch (1947) tests it."""
    dof = satterthwaite_dof([(arm.variance, arm.dof), (control.variance, control.dof)])
    dof = where(arm.paired | control.paired, minimum(arm.dof, control.dof), dof)
    return Mean(arm.value - control.value, arm.variance + control.variance, dof)


def t_test_z(mean: Mean[Real]) -> Real:
    """Student's test that the mean is zero, as the z with the same p-value."""
    return z_from_t(mean.value / mean.error, mean.dof)


def t_interval(mean: Mean[Real], t: Real) -> Bounds[Real]:
    reach = t * mean.error
    return mean.value - reach, mean.value + reach


def fieller_interval(arm: Mean[Real], control: Mean[Real], t: Real, shared: Real) -> Bounds[Real]:
    """Fieller's (1954) interval for the lift, or NaN where it is unbounded.

    With the critical `t` of Welch's test, it excludes zero exactly when that test rejects.
    `shared` is the variance of an error common to both estimates.
    """
    square = (t / control.value) ** 2
    lift = (arm.value - control.value) / control.value
    own, base = square * arm.variance, square * control.variance
    common = square * shared
    curvature = 1 - base - common
    curvature = where(curvature > 0, curvature, math.nan)
    # The quadratic's discriminant, with the terms that cancel already taken out.
    reach = sqrt(own * curvature + base * (1 + lift) ** 2 + common * (lift**2 - base))
    return (lift + base - reach) / curvature, (lift + base + reach) / curvature
