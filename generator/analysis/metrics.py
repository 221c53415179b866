"""Every figure of one metric, frequentist and Bayesian, and the curves that its charts draw."""

import math
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from generator.analysis.inference import NO_LIFT
from generator.analysis.margin import non_inferiority
from generator.analysis.models import MeanModel, RateModel
from generator.analysis.power import PowerAnalysis
from generator.analysis.segments import SegmentSplits, breakdowns
from generator.analysis.spread import NO_VARIATION
from generator.analysis.timeline import timeline
from generator.analysis.trend import trends
from generator.analysis.trial import Trial
from generator.analysis.unavailable import explained
from generator.definition.design import Metric
from generator.definition.events import window_in_seconds
from generator.model.results import Comparison, Curve, Curves, Estimate, MetricResult
from generator.model.summaries import Evidence
from generator.names import fold
from generator.stats import bayes
from generator.stats.arrays import Array
from generator.stats.posteriors import Posterior, beta_density, beta_posteriors
from generator.stats.proportions import cohens_h
from generator.text.labels import spaced

_PRIOR_SHOWS = 0.04  # of the tallest posterior's height
_NEED_A_TEST = ("p_value", "p_adjusted", "prob_beats_control", "credible_difference")
_ALONE = "No other arm can be compared with this one."
_UNRANKED = (
    "An arm this small beside the others is not ranked, as its chance of being best would come "
    "from the prior and not from its data."
)
_PRIOR_LED = (
    "An arm is so small that its chance of being best comes more from the prior than from its data."
)
_LIMIT_IN_DOUBT = (
    "There are too few events, or the values are too skewed, for an interval alone to show which "
    "side of the stated limit the effect is on."
)


class MetricAnalysis:
    def __init__(self, trial: Trial, name: str, chosen: str | None) -> None:
        """`chosen` is the verdict's variant, if it has one."""
        self._trial, self._name, self._inference = trial, name, trial.inferences[name]
        self._model, self._alpha = self._inference.model, trial.design.alpha
        tested = list(self._inference.contrasts)
        self.leader = chosen or (self._inference.least_loss(tested) if tested else None)
        self._effects = {arm: self._effect_posteriors(arm) for arm in tested}

    def result(self, evidence: Evidence, splits: SegmentSplits) -> MetricResult:
        inference, model, metric = self._inference, self._model, self._inference.metric
        samples = [arm.samples.get(self._name) for arm in self._trial.arms.values()]
        caveats = dict.fromkeys(model.caveats)
        if model.untestable and len(model.testable) > 1:
            caveats["The chance of being best leaves out arms that could not be tested."] = None
        if inference.prior_led and not inference.unranked:
            caveats[_PRIOR_LED] = None
        if any(map(inference.guard_overrules_a_limit, inference.treatments)):
            caveats[_LIMIT_IN_DOUBT] = None
        return MetricResult(
            label=metric_label(self._name, metric),
            type=metric.type,
            role=self._role(),
            better=metric.better,
            method=model.method,
            variants={arm: self._estimate(arm) for arm in self._trial.arms},
            comparisons={arm: self._comparison(arm) for arm in inference.treatments},
            leader=self.leader,
            unit=metric.unit,
            of=self._earlier_step(),
            labelled=metric.label is not None,
            quantile=metric.q,
            prior=self._prior(),
            min_effect=metric.min_effect,
            guardrail=metric.guardrail,
            margin=metric.margin,
            window=window_in_seconds(metric),
            cap=next((each.cap for each in samples if each and each.cap is not None), None),
            variance_saved=model.variance_saved,
            caveats=tuple(caveats),
            power=self._power.summary() if self._power else None,
            segments=breakdowns(self._trial, self._name, evidence, splits),
            timeline=timeline(self._trial, self._name, evidence),
            trends=trends(self._trial, evidence, self.leader) if self._role() == "primary" else {},
            contenders=self._contenders(),
            unranked=inference.unranked,
        )

    def curves(self) -> Curves:
        drawn = {arm: _density(each) for arm, each in self._model.posteriors.items()}
        posteriors = {arm: curve for arm, curve in drawn.items() if curve}
        difference, lift = self._effects.get(self.leader or "", (None, None))
        effect = lift or difference
        return Curves(
            posteriors=posteriors,
            prior=self._prior_curve(list(posteriors.values())),
            effect=_density(effect) if effect else None,
            effect_is_lift=lift is not None,
            power=self._power.curve() if self._power else None,
        )

    @cached_property
    def _power(self) -> PowerAnalysis | None:
        if self.leader is None or self.leader not in self._effects:
            return None
        return PowerAnalysis(self._trial, self._inference, self.leader)

    def _contenders(self) -> tuple[str, ...]:
        """Asked only where there is no control, and more than one pair to compare."""
        is_asked = self._trial.design.baseline and self._role() == "primary"
        return self._inference.contenders if is_asked and len(self._model.testable) > 2 else ()

    def _role(self) -> Literal["primary", "secondary", "guardrail"]:
        if self._inference is self._trial.primary:
            return "primary"
        return "secondary" if self._inference.metric.guardrail is None else "guardrail"

    def _earlier_step(self) -> str | None:
        of = self._inference.metric.of
        return spaced(of) if of and fold(of) != "size" else None

    def _prior(self) -> tuple[float, float] | None:
        is_rate = self._inference.metric.kind.is_rate
        return self._model.prior if is_rate and isinstance(self._model, RateModel) else None

    def _estimate(self, arm: str) -> Estimate:
        model, posterior, why_untestable = (
            self._model,
            self._inference.posterior,
            self._model.untestable.get(arm),
        )
        sample = self._trial.arms[arm].samples.get(self._name)
        counted = sample and self._inference.metric.kind.counts_events
        critical = self._inference.criterion.single_critical(self._alpha, 2)
        estimate = Estimate(
            size=sample.size if sample else 0,
            estimate=model.estimates.get(arm),
            interval=None if why_untestable else model.interval(arm, critical),
            prob_best=posterior.prob_best.get(arm),
            expected_loss=posterior.expected_loss.get(arm),
            events=sample.total if sample and counted else None,
            recorded=self._recorded(arm),
            credible_interval=(
                None
                if why_untestable
                else model.within_limits(model.posteriors[arm].interval(self._alpha))
            ),
        )
        reasons = dict.fromkeys(
            ("estimate", "interval", "credible_interval"), why_untestable or NO_VARIATION
        )
        why_unranked = _UNRANKED if arm in self._inference.unranked else _ALONE
        reasons |= dict.fromkeys(("prob_best", "expected_loss"), why_untestable or why_unranked)
        if isinstance(model, MeanModel) and any(mean.dof <= 1 for mean in model.means.values()):
            # Student's t on one degree of freedom has no mean.
            estimate = replace(estimate, expected_loss=None)
            reasons["expected_loss"] = why_untestable or "An arm has only two units."
        return explained(estimate, reasons)

    def _recorded(self, arm: str) -> float | None:
        """The arm's plain figure, where strata or a covariate moved its estimate."""
        sample, estimate = (
            self._trial.arms[arm].samples.get(self._name),
            self._model.estimates.get(arm),
        )
        if sample is None or sample.withheld or self._inference.metric.q:
            return None
        is_ratio = self._inference.metric.denominator and sample.paired
        below = sample.paired.total if is_ratio and sample.paired else sample.size
        if not below or (estimate is not None and math.isclose(sample.total / below, estimate)):
            return None
        return sample.total / below

    def _effect_posteriors(self, arm: str) -> tuple[Posterior, Posterior | None]:
        """Of the difference, and of the lift where the control is surely above zero."""
        pair = self._model.posteriors[arm], self._model.posteriors[self._inference.control]
        has_lift = self._inference.contrasts[arm].lift is not None
        has_lift = has_lift and (pair[1].scale == "log-odds" or pair[1].interval(0.01)[0] > 0)
        return bayes.difference_posterior(*pair), bayes.lift_posterior(*pair) if has_lift else None

    def _comparison(self, arm: str) -> Comparison:
        inference, criterion = self._inference, self._inference.criterion
        effect, why_untestable = inference.effect(arm), inference.why_untestable(arm)
        difference, lift = self._effects.get(arm, (None, None))
        counts = (
            None
            if why_untestable or not inference.metric.kind.is_rate
            else inference.contrasts[arm].counts
        )
        comparison = Comparison(
            difference=effect.difference,
            difference_interval=effect.difference_interval,
            lift=effect.lift,
            lift_interval=effect.lift_interval,
            p_value=None
            if why_untestable
            else criterion.p_value(inference.scores[arm], criterion.sides),
            p_adjusted=inference.adjusted(criterion.sides).get(arm),
            cohens_h=cohens_h(counts[0].rate, counts[1].rate) if counts else None,
            prob_beats_control=inference.posterior.prob_beats_control.get(arm),
            credible_difference=self._model.possible_differences(difference.interval(self._alpha))
            if difference
            else None,
            credible_lift=lift.interval(self._alpha) if lift else None,
            outcome=effect.outcome,
            withheld=inference.significance[arm].withheld,
            guardrail=inference.guardrail(arm),
            margin=non_inferiority(inference, arm, difference, lift),
            min_effect_ruled_out=inference.min_effect_ruled_out(arm),
        )
        reasons = {"cohens_h": "Cohen’s h applies to rates only.", "credible_lift": NO_LIFT}
        if why_untestable:
            reasons = dict.fromkeys((*reasons, *_NEED_A_TEST), why_untestable)
        return explained(comparison, effect.unavailable | reasons)

    def _prior_curve(self, posteriors: list[Curve]) -> Curve | None:
        prior = self._prior()
        if prior is None or not posteriors:
            return None
        ends = [end for curve in posteriors for end in (curve.x[0], curve.x[-1])]
        tallest = max(max(curve.y) for curve in posteriors)
        x = np.linspace(min(ends), max(ends), 50)
        if beta_density(x, *prior).max() < _PRIOR_SHOWS * tallest:
            return None
        if min(prior) > 1:  # it has a hump of its own, which is drawn whole
            return _density(beta_posteriors([prior])[0])
        return _curve(x, beta_density(x, *prior))


def metric_label(name: str, metric: Metric) -> str:
    return metric.label or spaced(name)


def _density(posterior: Posterior) -> Curve | None:
    points = posterior.density()
    return _curve(*points) if points else None


def _curve(x: Array, y: Array) -> Curve:
    return Curve(tuple(x.tolist()), tuple(y.tolist()))
