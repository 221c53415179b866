"""The lifts to expect of separate tests, from the other tests of the same deciding metric."""

from collections import defaultdict
from collections.abc import Mapping

from generator.collection.rows import is_doubted
from generator.model.collection import MIN_PRIOR_TESTS, is_precise
from generator.model.programme import LogEffect, MetricIdentity
from generator.model.reports import Report
from generator.model.results import Result
from generator.names import fold

Expectations = dict[str, dict[str, LogEffect]]  # by test and arm


def metric_identity(result: Result) -> MetricIdentity:
    """Goes by the label, since two tests may give one key to different things."""
    metric, units = result.metrics[result.primary], fold(result.settings.units)
    unit = None if metric.kind.counts_events else metric.unit  # else it is only `value`'s currency
    return MetricIdentity(
        fold(metric.label), metric.type, metric.better, units, unit, metric.quantile
    )


def expectations(finished: Mapping[str, Report]) -> Expectations:
    """Corrects the winner's curse on each metric that has enough sound tests, launched or not."""
    groups: dict[MetricIdentity, dict[str, Report]] = defaultdict(dict)
    for id, report in sorted(finished.items()):
        sound = report.result.verdict.decision != "invalid" and not is_doubted(report.result)
        if sound and is_precise(list(report.logs.values())):
            groups[metric_identity(report.result)][id] = report
    found: Expectations = {}
    for metric, reports in groups.items():
        if len(reports) >= MIN_PRIOR_TESTS:
            found |= _of_one_metric(reports, 1 if metric.better == "higher" else -1)
    return found


def _of_one_metric(reports: Mapping[str, Report], toward_better: int) -> Expectations:
    from generator.stats.joint_shrinkage import joint_effects
    from generator.stats.shrinkage import LogArms

    arms = LogArms.of(
        [list(report.logs.values()) for report in reports.values()],
        [0 if report.result.settings.baseline else toward_better for report in reports.values()],
    )
    mean, variance, shared = joint_effects(arms)
    effects = map(LogEffect, mean.tolist(), variance.tolist(), map(tuple, shared.T.tolist()))
    return {id: {arm: next(effects) for arm in report.logs} for id, report in reports.items()}
