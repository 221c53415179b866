"""One metric over one set of arms. Every metric type comes down to one of two models."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np
from msgspec.structs import replace

from generator.analysis.contrasts import Contrast, MeanContrast, RateContrast
from generator.analysis.two_sample import ScoreTest, TwoSampleTest, WelchTest
from generator.stats import chance, means, posteriors, proportions, skew
from generator.stats.arrays import Array
from generator.stats.elementwise import columns
from generator.stats.means import Mean
from generator.stats.normal import Bounds, t_from_z
from generator.stats.posteriors import Posterior
from generator.stats.proportions import Binomial


@dataclass(kw_only=True)
class MetricModel(ABC):
    method: str  # the test's name, for the reader
    estimates: dict[str, float]
    untestable: dict[str, str] = field(default_factory=dict)  # why an arm cannot be tested
    counts: dict[str, Binomial] = field(default_factory=dict)  # where the metric counts events
    limits: Bounds = (-math.inf, math.inf)  # of a true value
    caveats: list[str] = field(default_factory=list)
    variance_saved: dict[Literal["cap", "cuped"], float] = field(default_factory=dict)
    days_as_units: bool = False

    @property
    def testable(self) -> list[str]:
        return [arm for arm in self.estimates if arm not in self.untestable]

    @cached_property
    def posteriors(self) -> dict[str, Posterior]:
        arms = self.testable
        return dict(zip(arms, self._posteriors(arms), strict=True)) if arms else {}

    def within_limits(self, bounds: Bounds) -> Bounds:
        low, high = (min(max(end, self.limits[0]), self.limits[1]) for end in bounds)
        return low, high

    def possible_differences(self, bounds: Bounds) -> Bounds:
        span = self.limits[1] - self.limits[0]
        low, high = bounds
        return low if low > -span else -span, high if high < span else span

    @abstractmethod
    def interval(self, arm: str, critical: float) -> Bounds | None:
        """For a testable arm's own value; None where its values do not vary."""

    @abstractmethod
    def contrast(self, arm: str, control: str) -> Contrast: ...

    @classmethod
    @abstractmethod
    def stacked_test(
        cls, models: Sequence[Self], arms: Sequence[Sequence[str]], control: str
    ) -> TwoSampleTest[Array]:
        """All the contrasts of each model's own `arms` with its control, end to end."""

    @abstractmethod
    def null_simulation(self, arms: Sequence[str]) -> chance.Runs:
        """Simulated tests of these arms' sizes, in which no arm differs."""

    @abstractmethod
    def _posteriors(self, arms: Sequence[str]) -> list[Posterior]: ...


@dataclass(kw_only=True)
class RateModel(MetricModel):
    """Events among trials: the score test, Wilson's interval and a Beta posterior."""

    prior: tuple[float, float] = (1.0, 1.0)
    unit: float = 1.0  # trials for each unit

    def interval(self, arm: str, critical: float) -> Bounds:
        low, high = proportions.wilson_interval(self.counts[arm], critical)
        return self.unit * low, self.unit * high

    def contrast(self, arm: str, control: str) -> Contrast:
        return RateContrast(self.counts[arm], self.counts[control], self.unit)

    @classmethod
    def stacked_test(
        cls, models: Sequence[Self], arms: Sequence[Sequence[str]], control: str
    ) -> TwoSampleTest[Array]:
        own, base = _stacked([model.counts for model in models], arms, control)
        units = _for_each_arm(np.array([model.unit for model in models]), arms)
        return ScoreTest(Binomial(*own), Binomial(*base), units)

    def null_simulation(self, arms: Sequence[str]) -> chance.Runs:
        sizes = [self.counts[arm].trials for arm in arms]
        rate = sum(self.counts[arm].events for arm in arms) / sum(sizes)
        return chance.identical_rates(rate, sizes, self.prior, self.unit)

    def _posteriors(self, arms: Sequence[str]) -> list[Posterior]:
        a, b = self.prior
        shapes = [(a + self.counts[arm].events, b + self.counts[arm].misses) for arm in arms]
        return posteriors.beta_posteriors(shapes, self.unit)


@dataclass(kw_only=True)
class MeanModel(MetricModel):
    """Estimates with standard errors: Welch's test, Fieller's interval and a Student posterior."""

    means: dict[str, Mean]
    shared: float = 0.0  # the variance of an error common to every arm
    sizes: dict[str, int] = field(default_factory=dict)
    unit_variance: float = 0.0  # pooled over the arms, as is the skewness
    unit_skewness: float = 0.0
    skew_is_seen: bool = True  # or else it is only the least that the totals allow
    severe: frozenset[str] = frozenset()  # arms too small for their skew
    constant: frozenset[str] = frozenset()
    dof_growth: float = 1.0  # degrees of freedom grow as the size to this power
    own_interval: Callable[[str, float], Bounds] | None = None

    def interval(self, arm: str, critical: float) -> Bounds | None:
        if self.own_interval:
            return self.own_interval(arm, critical)
        if arm in self.constant:
            return None
        mean, size = self.means[arm], self.sizes[arm]
        t = t_from_z(critical, mean.dof)
        low, high = means.t_interval(replace(mean, variance=mean.variance + self.shared), t)
        skewness = self.unit_skewness / math.sqrt(size)
        if skew.is_severe(skewness, comparisons=1):
            # A sample that missed its rare large values understates both its mean and its spread.
            error = math.sqrt(max(mean.variance, self.unit_variance / size) + self.shared)
            shift = skew.studentised_shift(abs(skewness), critical)
            reach = (t + shift) * error
            low, high = (low, mean.value + reach) if skewness > 0 else (mean.value - reach, high)
        return self.within_limits((low, high))

    def contrast(self, arm: str, control: str) -> Contrast:
        return MeanContrast(
            self.means[arm],
            self.means[control],
            for_intervals=(self._floored(arm, 1), self._floored(control, 1)),
            shared=self.shared,
            counts=(self.counts[arm], self.counts[control]) if self.counts else None,
            dof_growth=self.dof_growth,
            survives_skew=partial(self._survives_skew, arm, control)
            if self.unit_skewness
            else None,
        )

    @classmethod
    def stacked_test(
        cls, models: Sequence[Self], arms: Sequence[Sequence[str]], control: str
    ) -> TwoSampleTest[Array]:
        def stacked(by_arm: list[dict[str, Mean]]) -> tuple[Mean[Array], Mean[Array]]:
            own, base = (
                Mean(value, variance, dof, paired > 0)
                for value, variance, dof, paired in _stacked(by_arm, arms, control)
            )
            return own, base

        floored = [m.means | {arm: m._floored(arm, 1) for arm in m.severe} for m in models]
        shared = _for_each_arm(np.array([model.shared for model in models]), arms)
        return WelchTest(*stacked([model.means for model in models]), shared, stacked(floored))

    def _survives_skew(self, arm: str, control: str, critical: float, ratio: float) -> bool:
        """Whether a significant gap from `ratio` times the control outlasts the skew."""
        base = means.scaled(self._floored(control, 1 / ratio), ratio)
        z = means.t_test_z(means.welch_difference(self._floored(arm, ratio), base))
        if min(arm, control, key=self.sizes.__getitem__) in self.severe:
            return (self.skew_is_seen and ratio == 1) or abs(z) > critical
        sizes = self.sizes[arm], self.sizes[control]
        skewness = skew.difference_skewness(self.unit_skewness, *sizes)
        return skew.clears_studentised(z, skewness, critical)

    def _floored(self, arm: str, scale: float) -> Mean:
        """With the spread of values `scale` times the others', if it is too small to show that."""
        mean = self.means[arm]
        if arm not in self.severe:
            return mean
        least = scale**2 * self.unit_variance / self.sizes[arm]
        return Mean(mean.value, max(mean.variance, least), mean.dof, mean.paired)

    def null_simulation(self, arms: Sequence[str]) -> chance.Runs:
        return chance.identical_means([self.means[arm].variance for arm in arms])

    def _posteriors(self, arms: Sequence[str]) -> list[Posterior]:
        return posteriors.student_posteriors([self._floored(arm, 1) for arm in arms])


def _stacked(
    figures: Sequence[Mapping[str, Binomial | Mean]], arms: Sequence[Sequence[str]], control: str
) -> tuple[Array, Array]:
    """The fields of each model's figures for its `arms`, and those of the control beside each."""
    rows = [own[arm] for own, names in zip(figures, arms, strict=True) for arm in names]
    return columns(rows), _for_each_arm(columns([own[control] for own in figures]), arms)


def _for_each_arm(by_model: Array, arms: Sequence[Sequence[str]]) -> Array:
    return np.repeat(by_model, list(map(len, arms)), axis=-1)
