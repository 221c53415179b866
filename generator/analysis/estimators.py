"""Each metric type's estimator, which turns the arms' samples into a model."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

from msgspec.structs import replace

from generator.analysis.adjustment import WELCH, Samples, with_covariates
from generator.analysis.models import MeanModel, MetricModel, RateModel
from generator.analysis.spread import NO_VARIATION, mean_model
from generator.definition.design import Metric
from generator.model.summaries import ORDER_STEPS, Arms, Sample, WeightedEstimate
from generator.stats import moments, quantiles
from generator.stats.proportions import Binomial

# Poisson counts are the limit of a rate whose units are cut into ever more slices, so the rate's
# tests serve for them, and its flat Beta prior becomes a flat Gamma prior.
_SLICES_PER_EVENT = 1e9

_METHODS = {
    "units": WELCH,
    "clusters": "Cluster-robust t-test",
    "days": "t-test over days",
}
_NO_VALUES = "An arm has no values for this metric."
_WITHHELD = "An arm has only one unit or two, whose own values are not published."


def build_model(name: str, metric: Metric, arms: Arms, uncontrolled: bool) -> MetricModel:
    found = {arm: each.samples.get(name) for arm, each in arms.items()}
    withheld = [arm for arm, sample in found.items() if sample and sample.withheld]
    samples = {arm: s for arm, s in found.items() if s and s.size > (1 if s.withheld else 0)}
    by_day = _by_day(metric, samples, uncontrolled)
    model = _weighted(metric, samples) or by_day or _ESTIMATORS[metric.type](metric, samples)
    if metric.is_adjusted and samples:
        model = with_covariates(metric, samples, model)
    model.untestable |= {arm: _NO_VALUES for arm in arms if arm not in samples}
    model.untestable |= dict.fromkeys(withheld, _WITHHELD)
    if metric.prior and not isinstance(model, RateModel):
        model.caveats.append("This rate is analysed as a mean, so its Beta prior is not used.")
    if capped := [(each.uncapped, each) for each in samples.values() if each.uncapped]:
        before, after = map(_pooled_variance, zip(*capped, strict=True))
        model.variance_saved["cap"] = 1 - after / before if before else 0.0
    return model


def _rate_model(metric: Metric, counts: dict[str, Binomial]) -> RateModel:
    counts = counts | {
        arm: replace(own, events=own.trials)
        for arm, own in counts.items()
        if own.events > own.trials
    }
    return RateModel(
        method="Score test",
        estimates={arm: each.rate for arm, each in counts.items()},
        counts=counts,
        limits=(0.0, 1.0),
        prior=(metric.prior.alpha, metric.prior.beta) if metric.prior else (1.0, 1.0),
    )


def _rate(metric: Metric, samples: Samples) -> MetricModel:
    return _rate_model(metric, _binomials(samples))


def _mean(metric: Metric, samples: Samples) -> MetricModel:
    plain = {arm: moments.plain_moments(sample) for arm, sample in samples.items()}
    return mean_model(WELCH, plain)


def _count(metric: Metric, samples: Samples) -> MetricModel:
    if metric.model == "poisson":
        return _poisson(_binomials(samples))
    model = _mean(metric, samples)
    model.limits = (0.0, math.inf)
    return model


def _poisson(counts: dict[str, Binomial]) -> MetricModel:
    """`counts` has each arm's events and its units."""
    estimates = {arm: each.rate for arm, each in counts.items()}
    slices = _SLICES_PER_EVENT * (max(estimates.values(), default=0.0) or 1.0)
    caveat = (
        "Events are taken to be independent of one another (a Poisson model). "
        "If some units are more active than others, these intervals are too narrow."
    )
    return RateModel(
        method="Poisson score test",
        estimates=estimates,
        counts={arm: Binomial(each.events, each.trials * slices) for arm, each in counts.items()},
        limits=(0.0, math.inf),
        caveats=[caveat],
        unit=slices,
    )


def _ratio(metric: Metric, samples: Samples) -> MetricModel:
    return _delta_method("Delta method", samples, "unit")


def _delta_method(method: str, samples: Samples, unit: str) -> MetricModel:
    found = {arm: moments.ratio_moments(sample) for arm, sample in samples.items()}
    model = mean_model(method, {arm: each for arm, each in found.items() if each}, unit)
    model.untestable |= {arm: "An arm’s denominator is zero." for arm in found if not found[arm]}
    return model


def _quantile(metric: Metric, samples: Samples) -> MetricModel:
    q = metric.q or 0.5
    estimates = {arm: each.quantile for arm, each in samples.items() if each.quantile is not None}
    means, untestable = {}, {}
    for arm, sample in samples.items():
        if quantiles.has_enough_beyond(sample.size, q) and sample.order and arm in estimates:
            means[arm] = quantiles.quantile_mean(estimates[arm], sample.order, sample.size, q)
        else:
            untestable[arm] = (
                f"An arm has under {quantiles.LEAST_BEYOND} units beyond this quantile."
            )
    levels = sorted({value for arm in means for _, value in samples[arm].order})
    if len(levels) == 1:
        untestable |= dict.fromkeys(means, NO_VARIATION)
    # Where every kept value of an arm ties, the next level is at least that many steps away.
    gap = min((high - low for low, high in pairwise(levels)), default=0.0)
    pinned = (gap / max(ORDER_STEPS)) ** 2 / 2
    return MeanModel(
        method="Order statistics",
        estimates=estimates,
        untestable=untestable,
        means={arm: replace(mean, variance=mean.variance or pinned) for arm, mean in means.items()},
        dof_growth=0.5,
        own_interval=lambda arm, critical: quantiles.order_interval(
            samples[arm].order, samples[arm].size, q, critical
        ),
    )


_ESTIMATORS: dict[str, Callable[[Metric, Samples], MetricModel]] = {
    "rate": _rate,
    "mean": _mean,
    "count": _count,
    "ratio": _ratio,
    "quantile": _quantile,
}


def _weighted(metric: Metric, samples: Samples) -> MetricModel | None:
    """The model of a design with strata or clusters, from the estimates of `weighting`."""
    if not any(each.is_weighted for each in samples.values()):
        return None
    estimates = {arm: each.weighted for arm, each in samples.items() if each.weighted}
    basis = next((each.basis for each in estimates.values()), "units")
    model: MetricModel
    if basis == "units" and metric.model == "poisson":
        model = _poisson({arm: _effective(each, each.value) for arm, each in estimates.items()})
    elif basis == "units" and metric.kind.is_rate:
        spreads = {arm: each.value * (1 - each.value) for arm, each in estimates.items()}
        model = _rate_model(metric, {a: _effective(estimates[a], v) for a, v in spreads.items()})
    else:
        model = _weighted_means(metric, estimates, basis)
    if metric.kind.is_rate and isinstance(model, MeanModel):
        sizes = {arm: samples[arm].size for arm in estimates}
        model.counts = {a: _of_rate(estimates[a].value, size) for a, size in sizes.items()}
    model.method += " within strata" * (basis == "units")
    model.days_as_units = basis == "days"
    model.untestable |= {
        arm: each.incomparable or _WITHHELD for arm, each in samples.items() if not each.weighted
    }
    return model


def _weighted_means(
    metric: Metric, estimates: dict[str, WeightedEstimate], basis: str
) -> MeanModel:
    found = {arm: moments.weighted_moments(own) for arm, own in estimates.items()}
    model = mean_model(_METHODS[basis], found)
    if metric.kind.counts_events:
        model.limits = (0.0, 1.0 if metric.kind.is_rate else math.inf)
    return model


def _effective(estimate: WeightedEstimate, unit_variance: float) -> Binomial:
    """The plain sample that would be as precise (Korn and Graubard 1998)."""
    has_spread = estimate.variance > 0 and unit_variance > 0
    size = unit_variance / estimate.variance + 1 if has_spread else estimate.size
    return Binomial(max(0.0, estimate.value) * size, size)


def _of_rate(rate: float, size: float) -> Binomial:
    return Binomial(min(1.0, max(0.0, rate)) * size, size)


def _by_day(metric: Metric, samples: Samples, uncontrolled: bool) -> MetricModel | None:
    """Days as the units: where a platform chose who saw what, or totals show no other spread."""
    days = {arm: sample.days for arm, sample in samples.items() if sample.days}
    counts_events = metric.kind.is_rate or metric.model == "poisson"
    spreadless = not counts_events and all(each.variance is None for each in samples.values())
    if not days or len(days) < len(samples) or not (uncontrolled or spreadless):
        return None
    model = _delta_method("Delta method over days", days, "day")
    model.days_as_units = True
    if metric.kind.is_rate:
        model.counts, model.limits = _binomials(samples), (0.0, 1.0)
    return model


def _binomials(samples: Samples) -> dict[str, Binomial]:
    return {arm: Binomial(sample.total, float(sample.size)) for arm, sample in samples.items()}


def _pooled_variance(samples: Iterable[Sample]) -> float:
    return moments.pooled_shape([moments.plain_moments(each) for each in samples])[0]
