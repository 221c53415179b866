"""One arm against another on one metric: a two-sample test with its guard and its power."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Literal

from generator.analysis.two_sample import ScoreTest, TwoSampleTest, WelchTest, score_skewness
from generator.stats import power, proportions, skew
from generator.stats.means import Mean, grown, scaled
from generator.stats.normal import tail
from generator.stats.proportions import Binomial

Guard = Literal["small-counts", "skew"]
Growth = tuple[float, float]  # multiples of the arm's and the control's present sizes

_ENOUGH_EVENTS = 10
_RARE = 0.2


class Contrast(TwoSampleTest[float]):
    """A single comparison, which can also be asked about its guard and its power."""

    counts: tuple[Binomial, Binomial] | None  # where the metric counts events

    @property
    def lift(self) -> float | None:
        return None if math.isnan(self.relative_difference) else self.relative_difference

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

    @property
    def has_enough_events(self) -> bool:
        return all(map(has_enough_events, self.counts or ()))


class RateContrast(ScoreTest[float], Contrast):
    def __init__(self, arm: Binomial, control: Binomial, unit: float) -> None:
        super().__init__(arm, control, unit)
        self.counts = arm, control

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
        z, skewness = proportions.score_z(arm, control), score_skewness(arm, control)
        bar = skew.score_bar(skewness if z > 0 else -skewness, critical)
        clear = bar == critical or abs(z) > bar
        return None if clear else "small-counts"


class MeanContrast(WelchTest[float], Contrast):
    def __init__(
        self,
        arm: Mean,
        control: Mean,
        shared: float = 0.0,
        counts: tuple[Binomial, Binomial] | None = None,
        dof_growth: float = 1.0,
        survives_skew: Callable[[float, float], bool] | None = None,  # as `guard`
        for_intervals: tuple[Mean, Mean] | None = None,
    ) -> None:
        super().__init__(arm, control, shared, for_intervals or (arm, control))
        self.counts, self._dof_growth, self._survives_skew = counts, dof_growth, survives_skew

    def power(self, difference: float, critical: float, growth: Growth = (1, 1)) -> float:
        return self.margin_power(1.0, difference, critical, growth)

    def margin_power(
        self, ratio: float, difference: float, critical: float, growth: Growth = (1, 1)
    ) -> float:
        arm, control = (
            grown(mean, times, self._dof_growth)
            for mean, times in zip((self._arm, self._control), growth, strict=True)
        )
        gap = difference + (1 - ratio) * self.base
        return power.mean_power(arm, scaled(control, ratio), gap, critical)

    def guard(self, critical: float, ratio: float = 1.0) -> Guard | None:
        if self.counts and ratio == 1 and (guard := _fisher_guard(*self.counts, critical)):
            return guard
        clear = self._survives_skew is None or self._survives_skew(critical, ratio)
        return None if clear else "skew"


def has_enough_events(tally: Binomial) -> bool:
    return tally.events >= _ENOUGH_EVENTS and tally.misses >= _ENOUGH_EVENTS


def _fisher_guard(arm: Binomial, control: Binomial, critical: float) -> Guard | None:
    small = proportions.least_expected(arm, control) < power.SMALL_CELL
    disagrees = small and proportions.fisher_tail(arm, control) >= tail(critical)
    return "small-counts" if disagrees else None
