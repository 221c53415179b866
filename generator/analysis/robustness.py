"""Does the verdict hold under other defensible analyses of the same data?"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from generator.analysis.contrasts import Contrast
from generator.analysis.decision import decide
from generator.analysis.inference import Inference
from generator.analysis.trial import Trial, build_models
from generator.definition.design import DecisionRule
from generator.model.checks import Checks
from generator.model.results import Alternative, Comparison, MetricResult, Ruling
from generator.model.summaries import Arms
from generator.stats.normal import beyond, tail
from generator.stats.sceptic import sceptical_lift

_CONFLICT = 3.5  # standard errors between a lift and its shrunk value


class _Shrunk(NamedTuple):
    lift: float
    z: float  # whose tail is the posterior's chance of the other sign


class _Sceptical(Inference):
    """The same reading, with each effect shrunk toward zero by a prior."""

    def __init__(self, plain: Inference, shrunk: dict[str, _Shrunk]) -> None:
        arms = [plain.control, *plain.treatments]
        super().__init__(plain.metric, plain.model, arms, plain.criterion)
        self.shrunk = shrunk
        self.scores = {arm: self.sign * each.z for arm, each in shrunk.items()}
        beats = {arm: tail(-z) for arm, z in self.scores.items()}
        self.posterior = plain.posterior._replace(prob_beats_control=beats)


def robustness(
    trial: Trial, checks: Checks, ruling: Ruling, metric: MetricResult
) -> tuple[Alternative, ...]:
    """Each row has the figures of the primary metric's leader, so they can be read down."""
    if ruling.decision == "invalid" or (leader := metric.leader) is None:
        return ()
    rows = []
    for change, other in (*_with_prior(trial, metric), *_alternatives(trial)):
        inference, found = other.primary, decide(other, checks.all)
        decision, variant = found.decision, found.variant
        uses_prior = isinstance(inference, _Sceptical)
        effects = inference.shrunk if isinstance(inference, _Sceptical) else inference.contrasts
        lift = effects[leader].lift if leader in effects else None
        probability = inference.posterior.prob_beats_control.get(leader)
        holds = (decision, variant) == (ruling.decision, ruling.variant)
        rows.append(Alternative(change, decision, variant, lift, probability, holds, uses_prior))
    return tuple(rows)


def _with_prior(trial: Trial, metric: MetricResult) -> Iterator[tuple[str, Trial]]:
    """The archive's prior where there is one, since it knows how large real effects are."""
    # Shrinking toward no change would make a margin easier to clear, which is not sceptical.
    if trial.design.decision.rule == "expected-loss" or trial.primary.metric.margin:
        return
    contrasts, alpha = trial.primary.contrasts, trial.design.alpha
    by_archive = {
        arm: _by_archive(metric.comparisons[arm], contrast, alpha)
        for arm, contrast in contrasts.items()
    }
    by_default = {arm: _by_default(contrast) for arm, contrast in contrasts.items()}
    for source, found in ((" from past tests", by_archive), ("", by_default)):
        shrunk = {arm: each for arm, each in found.items() if each}
        if len(shrunk) == len(contrasts):
            primary = {trial.design.primary: _Sceptical(trial.primary, shrunk)}
            yield (
                f"With a sceptical prior{source}",
                replace(trial, inferences=trial.inferences | primary),
            )
            return


def _by_archive(comparison: Comparison, contrast: Contrast, alpha: float) -> _Shrunk | None:
    """None for a lift unlike any in the archive, of which it therefore says nothing."""
    lift, (_, high) = comparison.shrunk_lift, comparison.shrunk_interval or (None, None)
    if lift is None or high is None or not -1 < lift < high:
        return None
    if contrast.lift and abs(contrast.z * (1 - lift / contrast.lift)) > _CONFLICT:
        return None
    sd = (math.log1p(high) - math.log1p(lift)) / beyond(alpha / 2)
    return _Shrunk(lift, math.log1p(lift) / sd)


def _by_default(contrast: Contrast) -> _Shrunk | None:
    if contrast.lift is None:
        return None
    # The error that the test's own z implies, so that a flat prior would give that z back.
    error = abs(contrast.lift / contrast.z) if contrast.z else 0
    return _Shrunk(*sceptical_lift(contrast.lift, error)) if error else _Shrunk(0, 0)


def _alternatives(trial: Trial) -> Iterator[tuple[str, Trial]]:
    design, primary = trial.design, trial.primary
    if design.decision.rule != "significance":
        yield "By statistical significance", _with_settings(trial, decision=DecisionRule())
    elif len(primary.contrasts) > 1:
        if design.correction == "none":
            yield "Corrected for several arms", _with_settings(trial, correction="dunnett")
        elif design.correction == "holm" or primary.metric.margin:
            yield "With Bonferroni’s correction", _with_settings(trial, correction="bonferroni")
        else:
            yield "With Holm’s correction", _with_settings(trial, correction="holm")
    deciding = [r for r in trial.inferences.values() if r is primary or r.metric.guardrail]
    if any("cap" in inference.model.variance_saved for inference in deciding):
        yield "Without capping", trial.changed(models=build_models(design, _uncapped(trial.arms)))
    if any("cuped" in inference.model.variance_saved for inference in deciding):
        yield "Without CUPED", without_covariates(trial)


def without_covariates(trial: Trial) -> Trial:
    design = trial.design
    metrics = {
        k: m.model_copy(update={"covariate": (), "lookback": None})
        for k, m in design.metrics.items()
    }
    plain = design.model_copy(update={"metrics": metrics})
    return trial.changed(plain, build_models(plain, trial.arms))


def _with_settings(trial: Trial, **settings: object) -> Trial:
    other = trial.changed(trial.design.model_copy(update=settings))
    other.primary.posterior = trial.primary.posterior  # no setting moves them
    return other


def _uncapped(arms: Arms) -> Arms:
    return {
        name: structs.replace(arm, samples={k: s.uncapped or s for k, s in arm.samples.items()})
        for name, arm in arms.items()
    }
