"""Estimates from samples that were drawn within strata, of units or of whole clusters."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from generator.model.summaries import Sample, WeightedEstimate
from generator.stats.means import satterthwaite_dof
from generator.stats.moments import residual_moments


class StratumMean(NamedTuple):
    """One arm's estimate in one stratum."""

    value: float
    variance: float | None  # of the estimate; None where the stratum cannot show it
    dof: float
    third: float | None  # the estimate's third cumulant
    size: float  # independent units or clusters
    exposure: float  # what the estimate is an average over: units, or a ratio's denominator


def cluster_mean(clusters: Sample) -> StratumMean | None:
    """A ratio of two totals over clusters, with its cluster-robust variance (Liang and Zeger 1986).

    Large clusters pull the estimate toward themselves, and hide their own residuals. The variance
    is scaled to be unbiased, and its degrees of freedom reduced, for the worst case: units of a
    cluster that are all alike (after Bell and McCaffrey 2002). Even sizes give the usual t-test.
    """
    count, below = clusters.size, clusters.paired
    if below is None or below.total <= 0:
        return None
    value, mean = clusters.total / below.total, below.total / count
    variance, third = residual_moments(clusters, value)
    if count < 2 or variance is None:
        return StratumMean(value, None, 0, 0.0, count, below.total)
    spread = (count - 1) * (below.variance or 0.0)
    squares = (spread + count * mean**2) / below.total**2
    cubes = (count * (below.xxx or 0.0) + 3 * mean * spread + count * mean**3) / below.total**3
    seen = squares - 2 * cubes + squares**2
    if seen <= 1e-12:  # one cluster holds everything
        return StratumMean(value, None, 0, 0.0, count, below.total)
    variance *= (count - 1) / below.total**2 * squares / seen
    third = None if third is None else third * count / below.total**3
    return StratumMean(value, variance, _effective_dof(squares, cubes), third, count, below.total)


def _effective_dof(squares: float, cubes: float) -> float:
    """Satterthwaite's (1946), for a weighted sum of squared residuals, from the weights' powers."""
    return max(1.0, squares**3 / cubes**2 - 1)


def mantel_haenszel(
    arm: Sequence[StratumMean], control: Sequence[StratumMean], days: Sequence[Hashable] = ()
) -> tuple[WeightedEstimate, WeightedEstimate] | None:
    """Both arms' averages over the same strata, with Mantel and Haenszel's (1959) weights.

    Strata that cannot show their own spread, such as matched pairs, take it from how much the
    effect varies between them. Given each stratum's day, that is measured between days, and is
    used wherever it is the larger. None if neither kind of spread can be seen.
    """
    precisions = [1 / (1 / a.exposure + 1 / c.exposure) for a, c in zip(arm, control, strict=True)]
    whole = sum(precisions)
    weights = [each / whole for each in precisions]
    places = range(len(weights))
    unknown = {n for n in places if arm[n].variance is None or control[n].variance is None}
    own, base = (_weighted(weights, means, unknown) for means in (arm, control))
    by_day = len(set(days)) > 1
    blocks: dict[int, Hashable] = {
        n: days[n] if by_day else n for n in places if by_day or n in unknown
    }
    if not blocks:
        return own, base
    if len(weights) == 1:
        return None
    parts, dof = _between(weights, arm, control, own.value - base.value, blocks)
    if not by_day:
        return _plus(own, parts[0], dof), _plus(base, parts[1], dof)
    if sum(parts) < own.variance + base.variance:
        parts = own.variance, base.variance
    count = len(set(days))
    return (
        WeightedEstimate(own.value, parts[0], dof, count, 0.0, "days", paired=True),
        WeightedEstimate(base.value, parts[1], dof, count, 0.0, "days", paired=True),
    )


def _weighted(
    weights: Sequence[float], means: Sequence[StratumMean], unknown: set[int]
) -> WeightedEstimate:
    every = list(zip(weights, means, strict=True))
    known = [each for place, each in enumerate(every) if place not in unknown]
    parts = [(weight**2 * (mean.variance or 0.0), mean.dof) for weight, mean in known]
    has_skew = all(mean.third is not None for _, mean in known)
    return WeightedEstimate(
        value=sum(weight * mean.value for weight, mean in every),
        variance=sum(part for part, _ in parts),
        dof=_summed_dof(parts),
        size=1 / sum(weight**2 / mean.size for weight, mean in every),
        third=sum(weight**3 * (mean.third or 0.0) for weight, mean in known) if has_skew else None,
    )


def _summed_dof(parts: Sequence[tuple[float, float]]) -> float:
    """Of a sum of variances, each given with its own. Some or all of them may be zero."""
    if varied := [(variance, dof) for variance, dof in parts if variance]:
        return satterthwaite_dof(varied)
    return max(1.0, sum(dof for _, dof in parts))


def _between(
    weights: Sequence[float],
    arm: Sequence[StratumMean],
    control: Sequence[StratumMean],
    difference: float,
    blocks: dict[int, Hashable],
) -> tuple[tuple[float, float], float]:
    """Each arm's share of the variance that these blocks of strata show, and its dof.

    The collapsed-strata estimator (Cochran 1977), with each residual corrected for its leverage.
    """
    residuals: dict[Hashable, float] = defaultdict(float)
    leverage: dict[Hashable, float] = defaultdict(float)
    for n, block in blocks.items():
        residuals[block] += weights[n] * (arm[n].value - control[n].value - difference)
        leverage[block] += weights[n]
    variance = sum(each**2 / max(1 - leverage[block], 1e-12) for block, each in residuals.items())
    own, other = (
        sum(weights[n] ** 2 / means[n].exposure for n in blocks) for means in (arm, control)
    )
    scale = variance / (own + other)
    dof = _effective_dof(*(sum(each**power for each in leverage.values()) for power in (2, 3)))
    return (scale * own, scale * other), dof


def _plus(estimate: WeightedEstimate, variance: float, dof: float) -> WeightedEstimate:
    return replace(
        estimate,
        variance=estimate.variance + variance,
        dof=_summed_dof([(estimate.variance, estimate.dof), (variance, dof)]),
        paired=variance >= estimate.variance,
    )


def restated(
    own: WeightedEstimate, base: WeightedEstimate, reference: WeightedEstimate
) -> WeightedEstimate:
    """An arm that was compared with `base`, on the scale of the same control over other strata.

    The lift is kept, and any noise that `base` has beyond the reference's becomes the arm's own:
    an indirect comparison in the manner of Bucher, Guyatt, Griffith and Walter (1997).
    """
    relative = min(base.value, reference.value) > 0 and own.value >= 0
    scale = reference.value / base.value if relative else 1.0
    extra = max(0.0, scale**2 * base.variance - reference.variance)
    return replace(
        own,
        value=own.value * scale if relative else own.value + reference.value - base.value,
        variance=scale**2 * own.variance + extra,
        third=own.third and own.third * scale**3,
    )
