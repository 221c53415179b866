"""The lift to expect after launch, from a prior on the log scale, where tests can be compared."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace
from scipy import special

from generator.analysis.models import MeanModel, MetricModel
from generator.analysis.trial import Trial
from generator.definition.design import Design
from generator.model.results import CollectionPrior, MetricResult
from generator.model.summaries import Arms
from generator.stats.proportions import Binomial
from generator.stats.shrinkage import LogArms, Spread, log_rate, shrink

Log = tuple[float, float]  # an estimate and its variance

_LEAST_SIGNAL = 1e-6  # a mean over its standard error; any nearer zero, its log means nothing


class SoundTest(NamedTuple):
    arms: Arms
    control: str
    model: MetricModel  # of the primary metric


def with_shrinkage(
    trial: Trial, metric: MetricResult, prior: CollectionPrior
) -> MetricResult | None:
    """Adds the lift to expect beside each observed lift, where the primary metric allows it."""
    logs = log_estimates(SoundTest(trial.arms, trial.primary.control, trial.primary.model))
    if not logs:
        return None
    spread = Spread(prior.sd, prior.unevenness, prior.mean)
    means, sds = shrink(log_arms(trial.design, [list(logs.values())]), spread)
    critical = float(special.ndtri(1 - trial.design.alpha / 2))
    comparisons = dict(metric.comparisons)
    for arm, mean, sd in zip(list(logs)[1:], means.tolist(), sds.tolist(), strict=True):
        if comparisons[arm].lift is not None:
            low, lift, high = (math.expm1(mean + side * critical * sd) for side in (-1, 0, 1))
            comparisons[arm] = replace(
                comparisons[arm], shrunk_lift=lift, shrunk_interval=(low, high)
            )
    return replace(metric, comparisons=comparisons)


def log_estimate(model: MetricModel, arms: Arms, names: Sequence[str]) -> Log | None:
    """Of one testable arm, or of several taken together. None unless it is above zero."""
    if not isinstance(model, MeanModel):
        counts = [model.counts[name] for name in names]
        return log_rate(sum(each.events for each in counts), sum(each.trials for each in counts))
    weighted = [(arms[name].size, model.means[name]) for name in names]
    total = sum(size * mean.value for size, mean in weighted)
    error = math.sqrt(sum(size**2 * mean.variance for size, mean in weighted))
    if total <= error * _LEAST_SIGNAL:
        return None
    return math.log(total) - math.log(sum(size for size, _ in weighted)), (error / total) ** 2


def log_estimates(test: SoundTest) -> dict[str, Log]:
    """The control first; empty unless it and another arm have one."""
    found = {name: log_estimate(test.model, test.arms, [name]) for name in test.model.testable}
    logs = {name: log for name, log in found.items() if log}
    if test.control not in logs or len(logs) < 2:
        return {}
    logs = {test.control: logs[test.control]} | logs
    return logs if isinstance(test.model, MeanModel) else _steadied(logs, test.model.counts)


def _steadied(logs: dict[str, Log], counts: dict[str, Binomial]) -> dict[str, Log]:
    """Variances at a rate midway between the arm's and its test's, where the truth tends to lie.

    At an arm's own rate, bad luck would pass for imprecision and the spread come out too small.
    """
    rate = sum(counts[name].events for name in logs) / sum(counts[name].trials for name in logs)
    pooled = {name: log_rate(rate * counts[name].trials, counts[name].trials)[1] for name in logs}
    return {name: (log, math.sqrt(own * pooled[name])) for name, (log, own) in logs.items()}


def log_arms(design: Design, tests: list[list[Log]]) -> LogArms:
    """A baseline is an arm like any other, so only a true control can differ from the rest."""
    toward_better = 1 if design.primary_metric.better == "higher" else -1
    return LogArms.of(tests, [0 if design.baseline else toward_better] * len(tests))
