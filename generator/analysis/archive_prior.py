"""The prior that a collection teaches, and the lift to expect after launch under it."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy import special

from generator.analysis.archive_logs import Log, SoundTest, log_estimates, sound_tests
from generator.analysis.checks import is_valid
from generator.analysis.trial import Trial
from generator.definition.design import Design
from generator.model.archive import MIN_PRIOR_TESTS
from generator.model.results import ArchivePrior, Result
from generator.model.summaries import Member
from generator.stats.shrinkage import LogArms, Spread, fit_spread, shrink

# One over an arm's variance, averaged over its test: for a rate, about the events in an arm.
# Below this, logs are far from normal and would pull the fitted spread toward zero.
_LEAST_PRECISION = 5


def fit_prior(design: Design, members: Sequence[Member], slug: str | None) -> ArchivePrior | None:
    """Its figures are rounded, so that a little more data seldom changes every report."""
    found = (list(log_estimates(test).values()) for test in sound_tests(design, members))
    tests = [logs for logs in found if logs and _precision(logs) >= _LEAST_PRECISION]
    if len(tests) < MIN_PRIOR_TESTS:
        return None
    spread = fit_spread(_log_arms(design, tests))
    decimals = 2 - math.floor(math.log10(spread.sd))
    unit = 10 ** (len(str(len(tests))) - 2)
    return ArchivePrior(
        sd=round(spread.sd, decimals),
        tests=len(tests) // unit * unit,
        mean=round(spread.shift, decimals),
        collection=slug,
        unevenness=spread.unevenness,
    )


def with_shrinkage(result: Result, trial: Trial, prior: ArchivePrior | None) -> Result:
    """Adds the lift to expect beside each observed lift on the primary metric, and nothing else."""
    if prior is None or not is_valid(trial.checks):
        return result
    logs = log_estimates(SoundTest(trial.arms, result.control, trial.primary.model))
    if not logs:
        return result
    spread = Spread(prior.sd, prior.unevenness, prior.mean)
    means, sds = shrink(_log_arms(trial.design, [list(logs.values())]), spread)
    critical = float(special.ndtri(1 - trial.design.alpha / 2))
    metric = result.metrics[result.primary]
    comparisons = dict(metric.comparisons)
    for arm, mean, sd in zip(list(logs)[1:], means.tolist(), sds.tolist(), strict=True):
        if comparisons[arm].lift is not None:
            low, lift, high = (math.expm1(mean + side * critical * sd) for side in (-1, 0, 1))
            comparisons[arm] = replace(
                comparisons[arm], shrunk_lift=lift, shrunk_interval=(low, high)
            )
    metrics = result.metrics | {result.primary: replace(metric, comparisons=comparisons)}
    return replace(result, metrics=metrics, archive_prior=prior)


def _precision(logs: list[Log]) -> float:
    return sum(1 / variance for _, variance in logs) / len(logs)


def _log_arms(design: Design, tests: list[list[Log]]) -> LogArms:
    """A baseline is an arm like any other, so only a true control can differ from the rest."""
    test = np.repeat(np.arange(len(tests)), [len(logs) for logs in tests])
    log, variance = np.array([each for logs in tests for each in logs]).T
    toward_better = 1.0 if next(iter(design.metrics.values())).better == "higher" else -1.0
    is_treatment = np.diff(test, prepend=-1) == 0
    return LogArms(test, log, variance, is_treatment * (0.0 if design.baseline else toward_better))
