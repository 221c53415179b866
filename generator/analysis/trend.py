"""The primary metric's effect in each period on its own, and whether it drifted.

Nothing here reaches the decision.
"""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from generator.analysis.contrasts import Contrast
from generator.analysis.estimators import build_model
from generator.analysis.inference import Inference
from generator.analysis.periods import has_running_totals, position
from generator.analysis.trial import Trial, total_size
from generator.analysis.unavailable import explained
from generator.definition.design import TIMING
from generator.model.results import PeriodEffects, Trend, TrendAxis
from generator.model.summaries import Evidence, Span
from generator.stats import means, trend
from generator.stats.means import Mean

_TOO_LITTLE = "There is too little data to compare periods."


def trends(trial: Trial, evidence: Evidence, arm: str | None) -> dict[TrendAxis, Trend]:
    """`arm` is tested. It was picked by its overall effect, which biases no trend."""
    spans: dict[TrendAxis, tuple[Span, ...]] = {}
    if evidence.by_entry or evidence.timeline:
        spans["entry"] = evidence.by_entry
    if evidence.since_exposure or trial.primary.metric.log:
        spans["exposure"] = evidence.since_exposure
    # The same share whichever of the two the evidence holds, so that a chart's source needs one.
    tests = 2 if evidence.timing else 1
    return {
        axis: _trend(trial, evidence, axis, own, arm, tests)
        if own and arm in trial.primary.contrasts
        else _untested((), _why_none(trial, axis))
        for axis, own in spans.items()
    }


def _trend(
    trial: Trial, evidence: Evidence, axis: TrendAxis, spans: Sequence[Span], arm: str, tests: int
) -> Trend:
    name, primary = trial.design.primary, trial.primary
    whole = primary.criterion
    criterion = whole.among(len(spans))
    inferences = [trial.inference_in(name, span.arms, criterion) for span in spans]
    periods = tuple(
        PeriodEffects(
            span.start,
            span.end,
            total_size(span.arms),
            {each: inference.effect(each) for each in inference.treatments},
        )
        for span, inference in zip(spans, inferences, strict=True)
    )
    bar = whole.single_critical(whole.alpha / tests, 2)
    if axis == "entry":
        z = _slope_z(name, spans, inferences, arm, primary.contrasts[arm].lift is not None)
    else:
        z = _timing_z(trial, evidence, arm, bar)
    if z is None:
        return _untested(periods, _TOO_LITTLE)
    p = whole.p_value(z, 2)
    drifts = abs(z) > bar
    return Trend(
        periods,
        p_value=p,
        p_adjusted=min(1.0, tests * p),
        drift=("better" if primary.sign * z > 0 else "worse") if drifts else "unclear",
        arm=arm,
    )


def _slope_z(
    name: str, spans: Sequence[Span], inferences: Sequence[Inference], arm: str, as_lift: bool
) -> float | None:
    """A unit enters in one period only, so the periods' effects are independent."""
    times, effects, weights = [], [], []
    for span, inference in zip(spans, inferences, strict=True):
        contrast = inference.contrasts.get(arm)
        if contrast and (effect := _effect(contrast, as_lift)):
            sizes = (span.arms[each].samples[name].size for each in (arm, inference.control))
            times.append((position(span.start) + position(span.end)) / 2)
            effects.append(effect)
            weights.append(1 / sum(1 / size for size in sizes))
    return means.t_test_z(trend.slope(times, effects, weights)) if len(effects) > 1 else None


def _effect(contrast: Contrast, as_lift: bool) -> Mean | None:
    """A log ratio, so that a busy week is no change in the effect; or else a difference."""
    term = contrast.log_ratio() if as_lift else contrast.plain_difference()
    if math.isnan(term.value) or not (variance := term.own_variance + term.shared_variance):
        return None
    arm, control = (replace(mean, dof=min(mean.dof, 1e12)) for mean in contrast.means)
    return Mean(term.value, variance, means.welch_difference(arm, control).dof)


def _timing_z(trial: Trial, evidence: Evidence, arm: str, bar: float) -> float | None:
    """A lift that is the same in every period leaves the average time of an event unchanged.

    That average is a ratio of two sums over each unit, so its test allows for the same units being
    in every period.
    """
    name, primary = trial.design.primary, trial.primary
    model = build_model(name, TIMING, evidence.timing, uncontrolled=False)
    if not {arm, primary.control} <= set(model.testable) or primary.contrasts[arm].lift is None:
        return None
    contrast = model.contrast(arm, primary.control)
    return None if abs(contrast.z) > bar and contrast.guard(bar) else contrast.z


def _untested(periods: tuple[PeriodEffects, ...], reason: str) -> Trend:
    reasons = dict.fromkeys(("p_value", "p_adjusted"), reason)
    return explained(Trend(periods, None, None, "unclear"), reasons)


def _why_none(trial: Trial, axis: TrendAxis) -> str:
    metric = trial.primary.metric
    if metric.q:
        return "A quantile cannot be split into periods."
    if axis == "entry" and has_running_totals(trial.design):
        return "Running totals do not show what each period’s newcomers did."
    if axis == "exposure" and not metric.stages:
        return (
            "Only a rate, a count or a sum, with a window of two days or more, can be split by "
            "time since exposure."
        )
    return _TOO_LITTLE
