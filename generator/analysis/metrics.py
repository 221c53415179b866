"""Every figure of one metric, frequentist and Bayesian, and the curves that its charts draw."""

from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import asdict, replace

from generator.analysis.metric_types import NO_VARIATION
from generator.analysis.models import MeanModel, RateModel
from generator.analysis.power import Prospects
from generator.analysis.reading import NO_LIFT
from generator.analysis.segments import breakdowns
from generator.analysis.timeline import timeline
from generator.analysis.trial import Trial
from generator.model.results import Comparison, Curve, Curves, Estimate, MetricResult
from generator.model.summaries import Evidence
from generator.stats import bayes
from generator.stats.normal import Array
from generator.stats.posteriors import Posterior, beta_density, beta_posteriors
from generator.stats.proportions import cohens_h

_PRIOR_SHOWS = 0.04  # of the tallest posterior's height
_ALONE = "No other arm can be compared with this one."


class MetricAnalysis:
    def __init__(self, trial: Trial, name: str, chosen: str | None) -> None:
        """`chosen` is the verdict's variant, if it has one."""
        self._trial, self._name, self._reading = trial, name, trial.readings[name]
        self._model, self._alpha = self._reading.model, trial.design.alpha
        tested = list(self._reading.contrasts)
        self.leader = chosen or (self._reading.least_loss(tested) if tested else None)
        self._effects = {arm: self._effect_posteriors(arm) for arm in tested}

    def result(self, evidence: Evidence) -> MetricResult:
        reading, model, metric = self._reading, self._model, self._reading.metric
        samples = [arm.samples.get(self._name) for arm in self._trial.arms.values()]
        caveats = dict.fromkeys(model.caveats)
        if model.faults and len(model.testable) > 1:
            caveats["The chance of being best leaves out arms that could not be tested."] = None
        return MetricResult(
            label=metric.label or self._name.replace("_", " ").strip() or self._name,
            type=metric.type,
            role=self._role(),
            better=metric.better,
            method=model.method,
            variants={arm: self._estimate(arm) for arm in self._trial.arms},
            comparisons={arm: self._comparison(arm) for arm in reading.treatments},
            leader=self.leader,
            unit=metric.unit,
            quantile=metric.q,
            prior=self._prior(),
            min_effect=metric.min_effect,
            guardrail=metric.guardrail,
            cap=next((each.cap for each in samples if each and each.cap is not None), None),
            variance_saved=model.variance_saved,
            caveats=tuple(caveats),
            power=self._prospects and self._prospects.summary(),
            segments=breakdowns(self._trial, self._name, evidence),
            timeline=timeline(self._trial, self._name, evidence),
        )

    def curves(self) -> Curves:
        densities = {arm: each.density() for arm, each in self._model.posteriors.items()}
        difference, lift = self._effects.get(self.leader or "", (None, None))
        effect = lift or difference
        return Curves(
            posteriors={arm: _curve(*density) for arm, density in densities.items()},
            prior=self._prior_curve(list(densities.values())),
            effect=effect and _curve(*effect.density()),
            effect_is_lift=lift is not None,
            power=self._prospects and self._prospects.curve(),
        )

    @cached_property
    def _prospects(self) -> Prospects | None:
        if self.leader is None or self.leader not in self._effects:
            return None
        return Prospects(self._trial, self._reading, self.leader)

    def _role(self) -> Literal["primary", "secondary", "guardrail"]:
        if self._reading is self._trial.primary:
            return "primary"
        return "secondary" if self._reading.metric.guardrail is None else "guardrail"

    def _prior(self) -> tuple[float, float] | None:
        is_beta = isinstance(self._model, RateModel) and self._reading.metric.type == "rate"
        return self._model.prior if isinstance(self._model, RateModel) and is_beta else None

    def _estimate(self, arm: str) -> Estimate:
        model, beliefs, fault = self._model, self._reading.beliefs, self._model.faults.get(arm)
        sample = self._trial.arms[arm].samples.get(self._name)
        counted = sample and self._reading.metric.type in ("rate", "count")
        critical = self._reading.standard.single_critical(self._alpha, 2)
        estimate = Estimate(
            size=sample.size if sample else 0,
            estimate=model.estimates.get(arm),
            interval=None if fault else model.interval(arm, critical),
            prob_best=beliefs.prob_best.get(arm),
            expected_loss=beliefs.expected_loss.get(arm),
            events=sample.total if sample and counted else None,
            credible_interval=(
                None if fault else model.within_limits(model.posteriors[arm].interval(self._alpha))
            ),
        )
        reasons = {"estimate": fault, "interval": fault or NO_VARIATION}
        reasons |= dict.fromkeys(("prob_best", "expected_loss"), fault or _ALONE)
        if isinstance(model, MeanModel) and any(mean.dof <= 1 for mean in model.means.values()):
            # Student's t on one degree of freedom has no mean.
            estimate = replace(estimate, expected_loss=None)
            reasons["expected_loss"] = fault or "An arm has only two units."
        missing = {k: why for k, why in reasons.items() if why and getattr(estimate, k) is None}
        return replace(estimate, unavailable=missing)

    def _effect_posteriors(self, arm: str) -> tuple[Posterior, Posterior | None]:
        """Of the difference, and of the lift where the control is surely above zero."""
        pair = self._model.posteriors[arm], self._model.posteriors[self._reading.control]
        has_lift = self._reading.contrasts[arm].lift is not None
        has_lift = has_lift and (pair[1].scale == "log-odds" or pair[1].interval(0.01)[0] > 0)
        return bayes.difference_posterior(*pair), bayes.lift_posterior(*pair) if has_lift else None

    def _comparison(self, arm: str) -> Comparison:
        reading, standard = self._reading, self._reading.standard
        effect, fault = asdict(reading.effect(arm)), reading.fault(arm)
        difference, lift = self._effects.get(arm, (None, None))
        tallies = None if fault or reading.metric.type != "rate" else reading.contrasts[arm].tallies
        figures = {
            "p_value": None if fault else standard.p_value(reading.scores[arm], standard.sides),
            "p_adjusted": reading.adjusted(standard.sides).get(arm),
            "cohens_h": tallies and cohens_h(tallies[0].rate, tallies[1].rate),
            "prob_beats_control": reading.beliefs.prob_beats_control.get(arm),
            "credible_difference": difference and difference.interval(self._alpha),
            "credible_lift": lift and lift.interval(self._alpha),
        }
        reasons = {
            "cohens_h": "Cohen’s h applies to rates only.",
            "credible_lift": NO_LIFT,
        }
        effect["unavailable"] |= {
            name: fault or reasons[name] for name, value in figures.items() if value is None
        }
        return Comparison(
            **(effect | figures),
            withheld=reading.findings[arm].withheld,
            guardrail=reading.guardrail(arm),
            min_effect_ruled_out=reading.min_effect_ruled_out(arm),
        )

    def _prior_curve(self, densities: list[tuple[Array, Array]]) -> Curve | None:
        prior = self._prior()
        if prior is None or not densities:
            return None
        ends = [float(end) for x, _ in densities for end in (x[0], x[-1])]
        tallest = max(float(y.max()) for _, y in densities)
        x = np.linspace(min(ends), max(ends), 50)
        if beta_density(x, *prior).max() < _PRIOR_SHOWS * tallest:
            return None
        if min(prior) > 1:  # it has a hump of its own, which is drawn whole
            return _curve(*beta_posteriors([prior])[0].density())
        return _curve(x, beta_density(x, *prior))


def _curve(x: Array, y: Array) -> Curve:
    return Curve(tuple(x.tolist()), tuple(y.tolist()))
