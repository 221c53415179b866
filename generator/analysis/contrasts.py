"""One arm against another on one metric: the test, its intervals, its guard and its power."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple

from generator.stats import means, power, proportions, skew
from generator.stats.means import Mean
from generator.stats.normal import Bounds, tail
from generator.stats.proportions import Binomial

Guard = Literal["small-counts", "skew"]
Growth = tuple[float, float]  # multiples of the arm's and the control's present sizes

_CLEARLY_POSITIVE = 3.0  # standard errors above zero, for a mean to be a base for a lift
_ENOUGH_EVENTS = 10
_VERY_FEW_EVENTS = 5  # expected in an arm
_RARE = 0.2


class NormalEffect(NamedTuple):
    """An effect that is roughly normal, with the arm's and the control's parts of its variance."""

    value: float
    own_variance: float
    shared_variance: float


class Contrast(ABC):
    """Everything is arm minus control, whichever way is better."""

    base: float  # the control's estimate
    difference: float
    z: float
    error: float  # of the difference
    loading: float  # the control's share of that error: Dunnett's lambda
    lift: float | None
    counts: tuple[Binomial, Binomial] | None  # where the metric counts events

    @property
    @abstractmethod
    def means(self) -> tuple[Mean, Mean]:
        """The arm's estimate and the control's, each with its own variance."""

    @abstractmethod
    def difference_interval(self, critical: float) -> Bounds: ...

    @abstractmethod
    def lift_interval(self, critical: float) -> Bounds | None: ...

    @abstractmethod
    def power(self, difference: float, critical: float, growth: Growth = (1, 1)) -> float: ...

    @abstractmethod
    def margin_power(
        self, ratio: float, difference: float, critical: float, growth: Growth = (1, 1)
    ) -> float:
        """The chance of telling an arm with this true difference from `ratio` times the control."""

    @abstractmethod
    def guard(self, critical: float, ratio: float = 1.0) -> Guard | None:
        """Why a significant gap from `ratio` times the control cannot be trusted, if it cannot."""

    def ratio_at(self, change: float) -> float:
        """The arm over the control, if it differs by this share of the control's size."""
        return 1 + change * (-1 if self.base < 0 else 1)

    def plain_difference(self) -> NormalEffect:
        arm, control = self.means
        return NormalEffect(self.difference, arm.variance, control.variance)

    def log_ratio(self) -> NormalEffect | None:
        """By the delta method, where both estimates are clearly positive."""
        arm, control = self.means
        if any(mean.value <= _CLEARLY_POSITIVE * mean.error for mean in (arm, control)):
            return None
        variances = arm.variance / arm.value**2, control.variance / control.value**2
        return NormalEffect(math.log(arm.value / control.value), *variances)

    @property
    def has_enough_events(self) -> bool:
        return all(min(t.events, t.misses) >= _ENOUGH_EVENTS for t in self.counts or ())


class RateContrast(Contrast):
    def __init__(self, arm: Binomial, control: Binomial, unit: float) -> None:
        self._arm, self._control, self._unit = arm, control, unit
        self.counts = arm, control
        self.base = unit * control.rate
        self.difference = unit * (arm.rate - control.rate)
        self.z = proportions.score_z(arm, control)
        self.error = unit * proportions.pooled_error(arm, control)
        self.loading = math.sqrt(arm.trials / (arm.trials + control.trials))
        self.lift = (arm.rate - control.rate) / control.rate if control.events else None

    @property
    def means(self) -> tuple[Mean, Mean]:
        arm, control = (
            Mean(self._unit * t.rate, self._unit**2 * t.rate * (1 - t.rate) / t.trials, math.inf)
            for t in (self._arm, self._control)
        )
        return arm, control

    def difference_interval(self, critical: float) -> Bounds:
        low, high = proportions.difference_interval(self._arm, self._control, *self._bars(critical))
        return self._unit * low, self._unit * high

    def lift_interval(self, critical: float) -> Bounds | None:
        if self.lift is None:
            return None
        low, high = proportions.ratio_interval(self._arm, self._control, *self._bars(critical))
        return low - 1, high - 1

    def _bars(self, critical: float) -> Bounds:
        """Each end's critical value. A rare event in a small arm overshoots on one side."""
        if proportions.least_expected(self._arm, self._control) >= _VERY_FEW_EVENTS:
            return critical, critical
        skewness = _skewness(self._arm, self._control)
        return skew.score_bar(skewness, critical), skew.score_bar(-skewness, critical)

    def power(self, difference: float, critical: float, growth: Growth = (1, 1)) -> float:
        sizes = self._arm.trials * growth[0], self._control.trials * growth[1]
        return power.rate_power(self._control.rate, difference / self._unit, *sizes, critical)

    def margin_power(
        self, ratio: float, difference: float, critical: float, growth: Growth = (1, 1)
    ) -> float:
        base = self._control.rate
        rate = min(1.0, max(0.0, base + difference / self._unit))
        own, other = self._arm.trials * growth[0], self._control.trials * growth[1]
        arm, control = Binomial(rate * own, own), Binomial(base * other, other)
        return power.rate_margin_power(arm, control, ratio, critical)

    def guard(self, critical: float, ratio: float = 1.0) -> Guard | None:
        # A rare event's rate is scaled by scaling its trials. A common one needs no such guard.
        arm, control = self._arm, Binomial(self._control.events, self._control.trials / ratio)
        if ratio != 1 and control.rate > _RARE:
            return None
        if proportions.least_expected(arm, control) < power.SMALL_CELL:
            return _fisher_guard(arm, control, critical)
        # Just above Fisher's range, a rare event still skews an uneven comparison.
        z, skewness = proportions.score_z(arm, control), _skewness(arm, control)
        bar = skew.score_bar(skewness if z > 0 else -skewness, critical)
        clear = bar == critical or abs(z) > bar
        return None if clear else "small-counts"


class MeanContrast(Contrast):
    def __init__(
        self,
        arm: Mean,
        control: Mean,
        shared: float = 0.0,
        counts: tuple[Binomial, Binomial] | None = None,
        dof_growth: float = 1.0,
        survives_skew: Callable[[float, float], bool] | None = None,  # as `guard`
        for_intervals: tuple[Mean, Mean] | None = None,  # with any spread that skew may hide
    ) -> None:
        self._arm, self._control, self._shared = arm, control, shared
        self._dof_growth, self._survives_skew = dof_growth, survives_skew
        self._for_intervals = for_intervals or (arm, control)
        self._gap = means.welch_difference(arm, control)
        self.counts = counts
        self.base = control.value
        self.difference = self._gap.value
        self.z = means.t_test_z(self._gap)
        self.error = self._gap.error
        self.loading = control.error / self.error
        clear = control.value > _CLEARLY_POSITIVE * math.sqrt(control.variance + shared)
        self.lift = self.difference / control.value if clear else None

    @property
    def means(self) -> tuple[Mean, Mean]:
        return self._arm, self._control

    def difference_interval(self, critical: float) -> Bounds:
        return means.t_interval(means.welch_difference(*self._for_intervals), critical)

    def lift_interval(self, critical: float) -> Bounds | None:
        if self.lift is None:
            return None
        return means.fieller_interval(*self._for_intervals, critical, self._shared)

    def power(self, difference: float, critical: float, growth: Growth = (1, 1)) -> float:
        return self.margin_power(1.0, difference, critical, growth)

    def margin_power(
        self, ratio: float, difference: float, critical: float, growth: Growth = (1, 1)
    ) -> float:
        arm, control = (
            mean.grown(times, self._dof_growth)
            for mean, times in zip((self._arm, self._control), growth, strict=True)
        )
        gap = difference + (1 - ratio) * self.base
        return power.mean_power(arm, control.scaled(ratio), gap, critical)

    def guard(self, critical: float, ratio: float = 1.0) -> Guard | None:
        if self.counts and ratio == 1 and (guard := _fisher_guard(*self.counts, critical)):
            return guard
        clear = self._survives_skew is None or self._survives_skew(critical, ratio)
        return None if clear else "skew"


def _skewness(arm: Binomial, control: Binomial) -> float:
    unit_skewness = proportions.unit_skewness(proportions.pooled(arm, control))
    return skew.difference_skewness(unit_skewness, arm.trials, control.trials)


def _fisher_guard(arm: Binomial, control: Binomial, critical: float) -> Guard | None:
    small = proportions.least_expected(arm, control) < power.SMALL_CELL
    disagrees = small and proportions.fisher_tail(arm, control) >= tail(critical)
    return "small-counts" if disagrees else None
