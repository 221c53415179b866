"""One metric held to the standard of proof. Each figure is worked out when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from generator.analysis.contrasts import Contrast, Guard
from generator.analysis.criterion import Criterion, Loadings
from generator.analysis.models import MetricModel
from generator.analysis.unavailable import explained
from generator.definition.design import Metric
from generator.model.results import Effect, Interval, Outcome
from generator.stats import bayes
from generator.stats.normal import Bounds

GuardrailState = Literal["cleared", "broken", "unresolved"]

NO_LIFT = "A lift needs a starting value that is clearly above zero."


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
        self.contrasts: dict[str, Contrast] = {
            arm: model.contrast(arm, self.control)
            for arm in self.treatments
            if self.why_untestable(arm) is None
        }
        self.loadings: Loadings = tuple(each.loading for each in self.contrasts.values())
        self._adjusted: dict[int, dict[str, float]] = {}

    def why_untestable(self, arm: str) -> str | None:
        """Why this arm cannot be tested against the control."""
        return self.model.untestable.get(arm) or self.model.untestable.get(self.control)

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
        return self.criterion.critical(self.loadings, sides)

    @cached_property
    def significance(self) -> dict[str, Significance]:
        return {arm: self._significance(arm) for arm in self.treatments}

    def _significance(self, arm: str) -> Significance:
        if arm not in self.contrasts:
            return Significance()
        sides = self.sides_for(self.scores[arm])
        if self.adjusted(sides)[arm] >= self.criterion.alpha:
            return Significance()
        if guard := self.contrasts[arm].guard(self.critical(sides)):
            return Significance(withheld=guard)
        return Significance("better" if self.scores[arm] > 0 else "worse")

    @cached_property
    def posterior(self) -> PosteriorSummary:
        posteriors = self.model.posteriors
        if len(posteriors) < 2:
            return PosteriorSummary({}, {}, {})
        ranking = bayes.rank(list(posteriors.values()), self.sign > 0)
        best, loss, beats = (dict(zip(posteriors, each, strict=True)) for each in ranking)
        return PosteriorSummary(best, loss, {arm: beats[arm] for arm in self.contrasts})

    def least_loss(self, arms: Sequence[str]) -> str:
        """Of these testable arms; a tie goes to the first."""
        return (
            arms[0] if len(arms) == 1 else min(arms, key=self.posterior.expected_loss.__getitem__)
        )

    def guardrail(self, arm: str) -> GuardrailState | None:
        if self.metric.guardrail is None:
            return None
        side = self._side_of(arm, -self.metric.guardrail)
        return "cleared" if side > 0 else "broken" if side < 0 else "unresolved"

    def min_effect_ruled_out(self, arm: str) -> bool:
        wanted = self.metric.min_effect
        return wanted is not None and self._side_of(arm, wanted) < 0

    def guard_overrules_a_limit(self, arm: str) -> bool:
        """Whether a guard overrules what the interval says of the guardrail or of `min_effect`."""
        marks = filter(None, (-(self.metric.guardrail or 0), self.metric.min_effect))
        return any(self._side_of(arm, mark) != self._interval_side(arm, mark) for mark in marks)

    def _side_of(self, arm: str, mark: float) -> int:
        """1 if the gain is surely above a relative `mark`, -1 if surely below, and else 0."""
        side = self._interval_side(arm, mark)
        # A gap from zero that a guard withheld cannot be trusted to reach a mark beyond zero.
        if not side or (side * mark > 0 and self.significance[arm].withheld):
            return 0
        contrast = self.contrasts[arm]
        ratio = 1 + self.sign * mark * (-1 if contrast.base < 0 else 1)
        return 0 if contrast.guard(self.critical(2), ratio) else side

    def _interval_side(self, arm: str, mark: float) -> int:
        if arm not in self.contrasts:
            return 0
        contrast, critical = self.contrasts[arm], self.critical(2)
        ends = contrast.lift_interval(critical)
        if ends is None:
            ends, mark = contrast.difference_interval(critical), mark * abs(contrast.base)
        least, most = sorted(self.sign * end - mark for end in ends)
        return 1 if least > 0 else -1 if most < 0 else 0

    def effect(self, arm: str) -> Effect:
        """The difference and lift, with intervals at the standard's own sidedness."""
        if why_untestable := self.why_untestable(arm):
            return self._untested(arm, why_untestable)
        contrast, critical = self.contrasts[arm], self.critical(self.criterion.sides)
        differences = self.model.possible_differences(contrast.difference_interval(critical))
        lifts = contrast.lift_interval(critical)
        reason = NO_LIFT
        if contrast.lift is not None:
            reason = "The starting value is too uncertain to put bounds on the lift."
        effect = Effect(
            difference=contrast.difference,
            difference_interval=self._sided(differences),
            lift=contrast.lift,
            lift_interval=self._sided(lifts) if lifts else None,
            outcome=self.significance[arm].outcome,
        )
        return explained(effect, dict.fromkeys(("lift", "lift_interval"), reason))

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
