"""A metric's model after adjusting for its covariates, or the reason why it stays as recorded."""

from msgspec.structs import replace

from generator.analysis.models import MetricModel, RateModel
from generator.analysis.spread import mean_model
from generator.analysis.weighting import recentred
from generator.definition.design import Metric
from generator.model.summaries import Sample
from generator.stats import moments
from generator.stats.moments import Moments
from generator.stats.power import SMALL_CELL

Samples = dict[str, Sample]
ArmMoments = dict[str, Moments]

WELCH = "Welch’s t-test"
_ROUNDING = 1e-12  # of the recorded variance: the covariates gave every value exactly
_POISSON = "A Poisson model takes no covariates, so they are not used."
_FEW_EVENTS = "There are too few events to adjust for what was known before the test."
_NO_USE = (
    "What was known before the test is missing, constant or predicts too little, so it is not used."
)
_LEFT_OUT = (
    "The test is too small to adjust for every covariate and category, so the last numbers listed "
    "and the rarest categories are left out."
)


def with_covariates(metric: Metric, samples: Samples, plain: MetricModel) -> MetricModel:
    """`plain` is the model of the recorded values."""
    is_weighted = any(each.is_weighted for each in samples.values())
    samples = {arm: own for arm, own in samples.items() if arm in plain.estimates}
    rarest = min((min(own.total, own.size - own.total) for own in samples.values()), default=0)
    if metric.model == "poisson" or (metric.kind.is_rate and rarest < SMALL_CELL):
        plain.caveats.append(_POISSON if metric.model else _FEW_EVENTS)
        return plain
    if metric.kind.is_rate:
        samples = {arm: moments.as_yes_or_no(own) for arm, own in samples.items()}
    before = _moments(metric, samples)
    left_out = [_LEFT_OUT] * any(
        own.adjustment and own.adjustment.left_out for own in samples.values()
    )
    is_paired = not (is_weighted or metric.denominator) and all(s.paired for s in samples.values())
    fitted = moments.cuped_moments(list(samples.values())) if is_paired else None
    after = (
        dict(zip(samples, fitted[0], strict=True))
        if fitted
        else _residuals(metric, samples, before)
    )
    if not after or after.keys() != before.keys():
        plain.caveats += left_out or [_NO_USE]
        return plain
    method = (
        WELCH + " within strata" * is_weighted if isinstance(plain, RateModel) else plain.method
    )
    model = mean_model(f"{method} with CUPED", after)
    model.limits, model.days_as_units = plain.limits, plain.days_as_units
    model.untestable |= {arm: why for arm, why in plain.untestable.items() if arm not in after}
    model.caveats += left_out
    if metric.kind.is_rate:  # for the guards against small counts
        model.counts = plain.counts
    was, now = (_variance(each, pooled=bool(fitted)) for each in (before, after))
    model.variance_saved["cuped"] = max(0.0, 1 - now / was) if was else 0.0
    # Centring on the covariates' overall means moves every arm alike.
    model.shared = (
        fitted[1] if fitted else max(0.0, was - now) / sum(m.size for m in after.values())
    )
    return model


def _moments(metric: Metric, samples: Samples) -> ArmMoments:
    def of(sample: Sample) -> Moments | None:
        if sample.is_weighted:
            return moments.weighted_moments(sample.weighted) if sample.weighted else None
        return (
            moments.ratio_moments(sample) if metric.denominator else moments.plain_moments(sample)
        )

    return {arm: found for arm, own in samples.items() if (found := of(own))}


def _residuals(metric: Metric, samples: Samples, before: ArmMoments) -> ArmMoments:
    """From the values less their predictions. An arm too small to publish stays as recorded."""
    forms = {arm: own.adjusted for arm, own in samples.items() if own.adjusted}
    if not forms:
        return {}
    if not any(own.is_weighted for own in forms.values()):
        whole = recentred(*({arm: {"": each[arm]} for arm in forms} for each in (forms, samples)))
        forms = {arm: whole[arm][""] for arm in forms}
    found = {arm: before[arm] for arm, own in samples.items() if own.withheld and arm in before}
    for arm, own in _moments(metric, forms).items():
        recorded = before[arm].variance if arm in before else None
        is_exact = own.variance and own.variance <= _ROUNDING * (recorded or 0.0)
        own = replace(own, variance=0.0, third=0.0) if is_exact else own
        found[arm] = moments.inflated(own, forms[arm].inflation)
    return {arm: found[arm] for arm in samples if arm in found}


def _variance(arms: ArmMoments, pooled: bool) -> float:
    """Of one unit. Unless `pooled`, each arm counts as it does in a comparison's variance."""
    known = [own for own in arms.values() if own.size > 1 and own.variance is not None]
    if pooled or not known:
        return moments.pooled_shape(known)[0]
    return sum((own.variance or 0.0) / own.size for own in known) / sum(
        1 / own.size for own in known
    )
