"""Combines each arm's strata into one estimate that can be compared with the other arms'.

Phases, shared days, `strata` and clusters all end here, and nothing later has to know of them.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

from msgspec.structs import replace

from generator.definition.design import TIMING, Design, Metric
from generator.model.summaries import (
    Arms,
    Evidence,
    Look,
    Sample,
    Stratification,
    WeightedEstimate,
    stratum_parts,
)
from generator.names import find
from generator.stats import moments
from generator.stats.stratified import StratumMean, cluster_mean, mantel_haenszel, restated

Parts = dict[str, dict[str, Sample]]  # by arm, then by stratum
Estimator = Callable[[Sample], StratumMean | None]

_NOT_SHARED = "An arm has no day, phase or stratum in common with the control."
_NO_SPREAD = "An arm has only one cluster or unit, which shows no spread."


def with_weighted(design: Design, evidence: Evidence) -> Evidence:
    if not any(arm.strata for arm in evidence.arms.values()):
        return evidence
    arms = evidence.arms
    widest = max(sorted(arms), key=lambda arm: (len(arms[arm].strata), arms[arm].size))
    named = None if design.baseline else find(design.control_name, arms)
    first = next(iter(arms)) if design.baseline == "first" else None
    anchor = named or first or widest
    weigh = partial(_weighted_arms, design, anchor)
    timed = design.model_copy(update={"metrics": {design.primary: TIMING}})
    return replace(
        evidence,
        arms=weigh(arms),
        stratification=_described(design, arms, anchor),
        segments={
            column: {value: weigh(own) for value, own in values.items()}
            for column, values in evidence.segments.items()
        },
        timeline=tuple(Look(look.at, weigh(look.arms)) for look in evidence.timeline),
        by_entry=tuple(replace(own, arms=weigh(own.arms)) for own in evidence.by_entry),
        since_exposure=tuple(replace(own, arms=weigh(own.arms)) for own in evidence.since_exposure),
        timing=_weighted_arms(timed, anchor, evidence.timing),
    )


def _described(design: Design, arms: Arms, anchor: str) -> Stratification:
    filled = {
        name: {key for key, own in arm.strata.items() if own.size} for name, arm in arms.items()
    }
    shared = filled[anchor] & set().union(*(filled[name] for name in arms if name != anchor))
    parts = [(key, own) for arm in arms.values() for key, own in arm.strata.items()]
    periods: tuple[Literal["days", "phases"], ...] = ()
    if any(stratum_parts(key)[0] for key, _ in parts):
        periods = ("days",) if design.uncontrolled else ("phases",)
    compared = sum(own.size for key, own in parts if key in shared)
    return Stratification(
        within=(*periods, "strata") if design.strata else periods,
        clusters=sum(own.clusters or 0 for _, own in parts) or None,
        unshared=max(0, sum(arm.size for arm in arms.values()) - compared),
    )


def _weighted_arms(design: Design, anchor: str, arms: Arms) -> Arms:
    samples = {arm: dict(own.samples) for arm, own in arms.items()}
    for name, metric in design.metrics.items():
        if not (metric.kind.additive or metric.denominator):  # it cannot be averaged over strata
            continue
        whole = {arm: own.samples[name] for arm, own in arms.items() if name in own.samples}
        parts = {
            arm: {key: s.samples[name] for key, s in arms[arm].strata.items() if name in s.samples}
            for arm in whole
        }
        weigh = _Weighting(anchor, design.uncontrolled)
        for arm, sample in weigh.samples(whole, parts, _estimator(metric)).items():
            samples[arm][name] = sample
    return {arm: replace(own, samples=samples[arm]) for arm, own in arms.items()}


class _Weighting:
    def __init__(self, anchor: str, by_day: bool) -> None:
        self._anchor, self._by_day = anchor, by_day

    def samples(
        self, whole: dict[str, Sample], parts: Parts, estimator: Estimator
    ) -> dict[str, Sample]:
        """Gives each arm's sample its weighted estimate, and likewise its other forms."""
        found = self._estimates(parts, estimator)
        result = {
            arm: replace(sample, weighted=own)
            if isinstance(own := found[arm], WeightedEstimate)
            else replace(sample, incomparable=own)
            for arm, sample in whole.items()
        }
        continuous = estimator if estimator is _ratio else _mean
        forms = {"uncapped": estimator, "trimmed": estimator, "adjusted": continuous}
        for key, own_estimator in (forms | {"measured": _rate}).items():
            if others := _form(whole, key):
                own_parts = {arm: _form(parts[arm], key) for arm in others}
                own_parts = recentred(own_parts, parts) if key == "adjusted" else own_parts
                for arm, other in self.samples(others, own_parts, own_estimator).items():
                    result[arm] = replace(result[arm], **{key: other})
        terms = next((own.adjustment.terms for own in whole.values() if own.adjustment), ())
        for place, term in enumerate(terms):
            others = _term(whole, place)
            own_parts = {arm: _term(parts[arm], place) for arm in others}
            for arm, other in self.samples(
                others, own_parts, _rate if term.is_share else _mean
            ).items():
                covariates = result[arm].covariates | {place: other}
                result[arm] = replace(result[arm], covariates=covariates)
        return result

    def _estimates(self, parts: Parts, estimator: Estimator) -> dict[str, WeightedEstimate | str]:
        means = {
            arm: {
                key: mean for key, own in strata.items() if (mean := _stratum_mean(own, estimator))
            }
            for arm, strata in parts.items()
        }
        anchor = means.get(self._anchor, {})
        found: dict[str, WeightedEstimate | str] = dict.fromkeys(parts, _NOT_SHARED)
        pairs = {}
        for arm in (arm for arm in means if arm != self._anchor):
            if shared := [key for key in means[arm] if key in anchor]:
                days = [stratum_parts(key)[0] for key in shared] if self._by_day else []
                own, base = ([each[key] for key in shared] for each in (means[arm], anchor))
                if pair := mantel_haenszel(own, base, days):
                    pairs[arm] = pair, sum(each.exposure for each in base)
                else:
                    found[arm] = found[self._anchor] = _NO_SPREAD
        if not pairs:
            return found
        reference = max(pairs.values(), key=lambda each: (each[1], -each[0][1].variance))[0][1]
        estimates = {arm: restated(*pair, reference) for arm, (pair, _) in pairs.items()}
        estimates[self._anchor] = reference
        first = next(iter(parts[self._anchor].values()))
        if first.clusters or first.days:
            basis = "clusters" if first.clusters else "days"
            estimates = {arm: replace(own, basis=basis) for arm, own in estimates.items()}
        return found | estimates


def _form(samples: dict[str, Sample], key: str) -> dict[str, Sample]:
    return {name: other for name, own in samples.items() if (other := getattr(own, key))}


def _term(samples: dict[str, Sample], place: int) -> dict[str, Sample]:
    return {name: own.covariates[place] for name, own in samples.items() if place in own.covariates}


def recentred(adjusted: Parts, recorded: Parts) -> Parts:
    """The covariate moves arms against one another, but not a stratum's or a segment's level."""
    gaps: dict[str, tuple[float, float]] = {}
    for arm, strata in adjusted.items():
        for key, own in strata.items():
            gap, size = gaps.get(key, (0.0, 0.0))
            gaps[key] = gap + recorded[arm][key].total - own.total, size + own.size
    return {
        arm: {key: moments.shifted(own, gaps[key][0] / gaps[key][1]) for key, own in strata.items()}
        for arm, strata in adjusted.items()
    }


def _stratum_mean(sample: Sample, estimator: Estimator) -> StratumMean | None:
    if grouped := sample.clusters or sample.days:
        return cluster_mean(grouped)
    return estimator(sample) if sample.size > 0 else None


def _estimator(metric: Metric) -> Estimator:
    if metric.model == "poisson":
        return _poisson
    return _ratio if metric.denominator else _rate if metric.kind.is_rate else _mean


def _mean(sample: Sample) -> StratumMean:
    return _of_moments(moments.plain_moments(sample), sample.size)


def _rate(sample: Sample) -> StratumMean:
    if sample.size == 1 or not 0 <= sample.total <= sample.size:
        return _mean(replace(sample, variance=None))
    return _mean(moments.as_yes_or_no(sample))


def _poisson(sample: Sample) -> StratumMean:
    rate, size = sample.total / sample.size, sample.size
    return StratumMean(rate, max(rate, 0.0) / size, size, rate / size**2, size, size)


def _ratio(sample: Sample) -> StratumMean | None:
    found = moments.ratio_moments(sample)
    return _of_moments(found, abs(sample.paired.total)) if found and sample.paired else None


def _of_moments(own: moments.Moments, exposure: float) -> StratumMean:
    variance = None if own.variance is None or own.size < 2 else own.variance / own.size
    third = None if own.third is None else own.third / own.size**2
    return StratumMean(own.mean, variance, own.size - 1, third, own.size, exposure)
