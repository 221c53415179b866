"""A test that has not been run yet: what is assumed of it, and what follows."""

from typing import Literal

from generator.model.frozen import Frozen

Correction = Literal["dunnett", "holm", "bonferroni", "none"]


class Assumptions(Frozen, frozen=True):
    base: float  # the control's rate or mean
    sd: float | None  # between units; None for a rate
    weights: tuple[float, ...]  # the split, the control first
    better: Literal["higher", "lower"]
    alpha: float
    alternative: Literal["two-sided", "one-sided"]
    correction: Correction
    anytime_valid: bool
    daily: float | None  # units entering the test each day
    margin: float | None = None  # of a non-inferiority test
    cluster_size: float | None = None  # units in each group that is assigned whole
    icc: float | None = None  # the correlation between units of one cluster
    correlation: float | None = None  # of the metric with what its covariates predict

    @property
    def design_effect(self) -> float:
        """Kish's (1965) factor on the variance. Covariates act only within clusters, to be safe."""
        icc, explained = self.icc or 0.0, (self.correlation or 0.0) ** 2
        return (self.cluster_size or 1) * icc + (1 - icc) * (1 - explained)


class Scenario(Frozen, frozen=True):
    """An effect, a size, and the chance that a test of that size finds that effect."""

    difference: float
    lift: float | None
    size: int
    arm_sizes: tuple[int, ...]
    power: float
    days: int | None
    margin: float | None = None  # where set, `power` is the chance of ruling out more harm


class SizePlan(Frozen, frozen=True):
    assumptions: Assumptions
    solved_for: Literal["size", "effect", "power"]
    answer: Scenario
    nearby: tuple[Scenario, ...]  # the same power at other effects or sizes
