"""From each arm's moments to a model of means, with the spread that each can be trusted with."""

from generator.analysis.models import MeanModel
from generator.stats import moments, skew
from generator.stats.means import Mean
from generator.stats.moments import Moments

_NEARLY_EVEN = 0.8  # of the largest arm: a split that chance could give keeps Welch's figures

NO_VARIATION = "The values do not vary, so their uncertainty cannot be judged."
_NO_SPREAD = "The data gives no standard deviation for an arm."
_UNSEEN_SKEW = (
    "Totals cannot show skew. If a few large values make up much of the total, "
    "this result is less certain than it looks."
)
_POOLED = (
    "The values are too skewed, or too alike, for an arm to show its own spread reliably, so it is "
    "given at least the spread of all the arms together. This widens its intervals."
)


def mean_model(method: str, arms: dict[str, Moments], unit: str = "unit") -> MeanModel:
    """A small arm that missed its rare large values looks both low and precise.

    Where skew is severe, it is given at least the pooled variance. Where skew can only be
    suspected, the p-value stays Welch's, and that variance serves the intervals and the guard.
    """
    usable = {arm: m for arm, m in arms.items() if m.size > 1 and m.variance is not None}
    variance, seen = moments.pooled_shape(list(usable.values()))
    untestable = {
        arm: _NO_SPREAD if m.size > 1 else f"An arm has only one {unit}, which shows no spread."
        for arm, m in arms.items()
        if arm not in usable
    }
    if not variance:
        untestable, usable = untestable | dict.fromkeys(usable, NO_VARIATION), {}
    skewness = moments.least_skewness(list(usable.values()), variance) if seen is None else seen
    largest = max((m.size for m in usable.values()), default=0)
    severe = {
        arm
        for arm, m in usable.items()
        if m.size < _NEARLY_EVEN * largest
        and skew.is_severe(skew.difference_skewness(skewness, m.size, largest), len(arms) - 1)
    }
    constant = {arm for arm, m in usable.items() if not m.variance}
    pooled = constant if seen is None else constant | severe
    return MeanModel(
        method=method,
        estimates={arm: m.mean for arm, m in arms.items()},
        untestable=untestable,
        caveats=[_UNSEEN_SKEW] * (seen is None) + [_POOLED] * bool(pooled),
        means={arm: _mean(m, variance if arm in pooled else 0.0) for arm, m in usable.items()},
        severe=frozenset(severe),
        sizes={arm: m.size for arm, m in arms.items()},
        unit_variance=variance,
        unit_skewness=skewness,
        skew_is_seen=seen is not None,
        constant=frozenset(constant),
    )


def _mean(arm: Moments, least_variance: float) -> Mean:
    variance = max(arm.variance or 0.0, least_variance) / arm.size
    return Mean(arm.mean, variance, arm.dof or arm.size - 1, arm.paired)
