"""One metric held to the standard of proof. Each figure is worked out when first asked for."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from generator.analysis import best
from generator.analysis.contrasts import Contrast, Guard
from generator.analysis.criterion import Criterion, Loadings
from generator.analysis.models import MetricModel
from generator.analysis.unavailable import explained
from generator.definition.design import Metric
from generator.model.results import Effect, Interval, LimitState, Outcome
from generator.stats import bayes
from generator.stats.normal import Bounds

NO_LIFT = "A lift needs a starting value that is clearly above zero."
_WITHOUT_LIFT = {"lift": NO_LIFT, "lift_interval": NO_LIFT}
_WITHOUT_BOUNDS = {
    "lift_interval": "The starting value is too uncertain to put bounds on the lift."
}


class Significance(NamedTuple):
    outcome: Outcome = "unclear"
    withheld: Guard | None = None


class PosteriorSummary(NamedTuple):
    prob_best: dict[str, float]
    expected_loss: dict[str, float]
    prob_beats_control: dict[str, float]


class Inference:
    def __init__(
        self, metric: Metric, model: MetricModel, arms: Sequence[str], criterion: Criterion
    ) -> None:
        """`arms` has the control first, as has the model."""
        self.metric, self.model, self.criterion = metric, model, criterion
        self.control, *self.treatments = arms
        self.sign = 1 if metric.better == "higher" else -1
        self.family: Sequence[Inference] = ()  # the metrics that are corrected together
        untestable = model.untestable
        self.tested = (
            []
            if self.control in untestable
            else [arm for arm in self.treatments if arm not in untestable]
        )
        self._intervals: dict[tuple[str, float], tuple[Bounds, Bounds]] = {}
        self._adjusted: dict[int, dict[str, float]] = {}
        self._critical: dict[int, float] = {}

    def why_untestable(self, arm: str) -> str | None:
        """Why this arm cannot be tested against the control."""
        return self.model.untestable.get(arm) or self.model.untestable.get(self.control)

    @cached_property
    def contrasts(self) -> dict[str, Contrast]:
        return {arm: self.model.contrast(arm, self.control) for arm in self.tested}

    @cached_property
    def loadings(self) -> Loadings:
        return tuple(each.loading for each in self.contrasts.values())

    @cached_property
    def scores(self) -> dict[str, float]:
        """Each comparison's z, positive for a gain."""
        return {arm: self.sign * contrast.z for arm, contrast in self.contrasts.items()}

    def adjusted(self, sides: int) -> dict[str, float]:
        if sides not in self._adjusted:
            others = [z for each in self.family if each is not self for z in each.scores.values()]
            scores = list(self.scores.values())
            found = self.criterion.adjusted(scores, self.loadings, sides, others) if scores else []
            self._adjusted[sides] = dict(zip(self.scores, found, strict=True))
        return self._adjusted[sides]

    def sides_for(self, gain: float) -> int:
        """Harm is always judged two-sided."""
        return self.criterion.sides if gain > 0 else 2

    def critical(self, sides: int) -> float:
        if sides not in self._critical:
            self._critical[sides] = self.criterion.critical(self.loadings, sides)
        return self._critical[sides]

    @cached_property
    def significance(self) -> dict[str, Significance]:
        least = self.criterion.least_critical()
        return dict.fromkeys(self.treatments, Significance()) | {
            arm: self._significance(arm, z) for arm, z in self.scores.items() if abs(z) > least
        }

    def _significance(self, arm: str, z: float) -> Significance:
        sides = self.sides_for(z)
        if self.criterion.correction == "holm":  # which has no critical value of its own
            rejects = self.adjusted(sides)[arm] < self.criterion.alpha
        else:
            rejects = abs(z) > self.critical(sides)
        if not rejects:
            return Significance()
        if guard := self.model.contrast(arm, self.control).guard(self.critical(sides)):
            return Significance(withheld=guard)
        return Significance("better" if z > 0 else "worse")

    @cached_property
    def posterior(self) -> PosteriorSummary:
        posteriors = self.model.posteriors
        if len(posteriors) < 2:
            return PosteriorSummary({}, {}, {})
        chances, loss, beats = self._ranking(list(posteriors))
        if self.unranked:
            chances, loss, _ = self._ranking(
                [arm for arm in posteriors if arm not in self.unranked]
            )
        return PosteriorSummary(chances, loss, {arm: beats[arm] for arm in self.contrasts})

    def _ranking(self, arms: list[str]) -> list[dict[str, float]]:
        ranking = bayes.rank([self.model.posteriors[arm] for arm in arms], self.sign > 0)
        return [dict(zip(arms, each, strict=True)) for each in ranking]

    @cached_property
    def prior_led(self) -> tuple[str, ...]:
        return best.prior_led(self.model, self.criterion)

    @cached_property
    def unranked(self) -> tuple[str, ...]:
        """Left out of the ranking, provided that two arms remain in it."""
        return self.prior_led if len(self.model.testable) - len(self.prior_led) > 1 else ()

    @cached_property
    def contenders(self) -> tuple[str, ...]:
        return best.contenders(self.model, self.sign, self.criterion)

    def least_loss(self, arms: Sequence[str]) -> str:
        """Of these testable arms; a tie goes to the first."""
        if len(arms) == 1:
            return arms[0]
        return min(arms, key=lambda arm: self.posterior.expected_loss.get(arm, math.inf))

    def guardrail(self, arm: str) -> LimitState | None:
        if self.metric.guardrail is None:
            return None
        side = self._side_of(arm, -self.metric.guardrail)
        return "cleared" if side > 0 else "broken" if side < 0 else "unresolved"

    def margin(self, arm: str) -> LimitState | None:
        """Like a guardrail, but cleared by the interval that is shown, which may be one-sided."""
        if self.metric.margin is None:
            return None
        if self._side_of(arm, -self.metric.margin, self.criterion.sides) > 0:
            return "cleared"
        return "broken" if self._side_of(arm, -self.metric.margin) < 0 else "unresolved"

    def min_effect_ruled_out(self, arm: str) -> bool:
        wanted = self.metric.min_effect
        return wanted is not None and self._side_of(arm, wanted) < 0

    def guard_overrules_a_limit(self, arm: str) -> bool:
        """Whether a guard overrules what the interval says of a limit that the metric states."""
        metric = self.metric
        marks = filter(None, (-(metric.guardrail or 0), -(metric.margin or 0), metric.min_effect))
        return any(self._side_of(arm, mark) != self._interval_side(arm, mark) for mark in marks)

    def _side_of(self, arm: str, mark: float, sides: int = 2) -> int:
        """1 if the gain is surely above a relative `mark`, -1 if surely below, and else 0."""
        side = self._interval_side(arm, mark, sides)
        # A gap from zero that a guard withheld cannot be trusted to reach a mark beyond zero.
        if not side or (side * mark > 0 and self.significance[arm].withheld):
            return 0
        contrast = self.contrasts[arm]
        ratio = contrast.ratio_at(self.sign * mark)
        return 0 if contrast.guard(self.critical(sides), ratio) else side

    def _interval_side(self, arm: str, mark: float, sides: int = 2) -> int:
        if arm not in self.contrasts:
            return 0
        least, most = self.gains_over(arm, mark, self.critical(sides))
        return 1 if least > 0 else -1 if most < 0 else 0

    def gains_over(self, arm: str, mark: float, critical: float) -> Bounds:
        """The least and the most by which the arm's gain may exceed a relative `mark`."""
        differences, ends = self._intervals_of(arm, critical)
        if math.isnan(ends[1]):
            ends, mark = differences, mark * abs(self.contrasts[arm].base)
        least, most = sorted(self.sign * end - mark for end in ends)
        return least, most

    def _intervals_of(self, arm: str, critical: float) -> tuple[Bounds, Bounds]:
        if (arm, critical) not in self._intervals:
            self._intervals[arm, critical] = self.contrasts[arm].intervals(critical)
        return self._intervals[arm, critical]

    def effect(self, arm: str) -> Effect:
        """The difference and lift, with intervals at the standard's own sidedness."""
        if why_untestable := self.why_untestable(arm):
            return self._untested(arm, why_untestable)
        contrast = self.contrasts[arm]
        intervals = self._intervals_of(arm, self.critical(self.criterion.sides))
        return self.effect_of(arm, contrast.difference, contrast.relative_difference, *intervals)

    def effect_of(
        self, arm: str, difference: float, lift: float, differences: Bounds, lifts: Bounds
    ) -> Effect:
        """From the figures of the arm's test, which are NaN where it has none."""
        interval = self._sided(self.model.possible_differences(differences))
        outcome = self.significance[arm].outcome
        if math.isnan(lift):
            return Effect(difference, interval, None, None, outcome, _WITHOUT_LIFT)
        if math.isnan(lifts[1]):
            return Effect(difference, interval, lift, None, outcome, _WITHOUT_BOUNDS)
        return Effect(difference, interval, lift, self._sided(lifts), outcome)

    def _untested(self, arm: str, why_untestable: str) -> Effect:
        value, base = self.model.estimates.get(arm), self.model.estimates.get(self.control)
        difference = None if value is None or base is None else value - base
        figures = ("difference", "difference_interval", "lift", "lift_interval")
        effect = Effect(difference, None, None, None, "unclear")
        return explained(effect, dict.fromkeys(figures, why_untestable))

    def _sided(self, bounds: Bounds) -> Interval:
        if self.criterion.sides == 2:
            return bounds
        return (bounds[0], None) if self.sign > 0 else (None, bounds[1])
