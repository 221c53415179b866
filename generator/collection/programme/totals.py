"""Adds up what the launched changes are worth, like with like."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from generator.analysis.worth import adds_up, share_with_value
from generator.collection.programme.expectations import metric_identity
from generator.collection.rows import is_doubted
from generator.definition.design import Design
from generator.model.collection import is_precise
from generator.model.programme import (
    LEVEL,
    Amount,
    LaunchTotal,
    LogEffect,
    MetricIdentity,
    Omission,
    Quantity,
)
from generator.model.reports import Report
from generator.model.results import Result
from generator.names import fold

_CRITICAL = NormalDist().inv_cdf((1 + LEVEL) / 2)
_LARGEST_LOG = 700  # of a float


class Launch(NamedTuple):
    id: str
    label: str  # of its deciding metric
    metric: MetricIdentity
    observed: LogEffect
    expected: LogEffect | None
    bases: dict[Quantity, float]  # the amounts, without the change, that its lift acts on


def launch_of(
    id: str, design: Design, report: Report, expected: Mapping[str, LogEffect]
) -> Launch | Omission | None:
    """What a finished test launched, or why that cannot be counted. None if it kept the control."""
    result = report.result
    if not result.decided:
        won = result.verdict.decision == "ship" and not result.metrics[result.primary].margin
        return "undecided" if won else None
    if not result.decided.launched:
        return None
    if result.verdict.decision == "invalid":
        return "invalid"
    if is_doubted(result):
        return "doubted"
    arm, metric, logs = result.decided.arm, result.metrics[result.primary], report.logs
    lift = metric.comparisons[arm].lift
    if lift is None or lift <= -1 or arm not in logs or not is_precise(list(logs.values())):
        return "unmeasured"
    observed = LogEffect(math.log1p(lift), logs[arm][1] + logs[result.control][1])
    effect = expected_effect(result, arm, expected)
    bases = dict(_bases(design, result, arm, corrected=effect is not None))
    return Launch(id, metric.label, metric_identity(result), observed, effect, bases)


def expected_effect(result: Result, arm: str, pooled: Mapping[str, LogEffect]) -> LogEffect | None:
    """A test with `prior_from` keeps the figure that its own report gives."""
    comparison = result.metrics[result.primary].comparisons[arm]
    if comparison.shrunk_lift is None or not comparison.shrunk_interval:
        return pooled.get(arm)
    mean, high = math.log1p(comparison.shrunk_lift), math.log1p(comparison.shrunk_interval[1] or 0)
    return LogEffect(
        mean, ((high - mean) / NormalDist().inv_cdf(1 - result.settings.alpha / 2)) ** 2
    )


def add_up(launches: Iterable[Launch]) -> tuple[LaunchTotal, ...]:
    alike: dict[Quantity, list[Launch]] = defaultdict(list)
    for launch in launches:
        for quantity in launch.bases:
            alike[quantity].append(launch)
    totals = [
        LaunchTotal(
            quantity,
            tuple({launch.metric.label: launch.label for launch in group}.values()),
            tuple(launch.id for launch in group),
            _sum(quantity, group, [launch.observed for launch in group]),
            _sum(quantity, group, expected) if expected else None,
        )
        for quantity, group in alike.items()
        for expected in [[launch.expected for launch in group if launch.expected]]
    ]
    kinds = ("money", "extra", "lift")
    return tuple(sorted(totals, key=lambda t: (-len(t.launches), kinds.index(t.quantity.kind))))


def _bases(
    design: Design, result: Result, arm: str, corrected: bool
) -> Iterator[tuple[Quantity, float]]:
    identity, metric = metric_identity(result), result.metrics[result.primary]
    yield Quantity("lift", identity, metric.better, corrected), 1
    spec, control = design.metrics[result.primary], metric.variants[result.control]
    if not (design.audience and adds_up(spec) and control.estimate):
        return
    comparison = metric.comparisons[arm]
    # From the difference where possible, so that the amount is the one in the test's own report.
    level = (comparison.difference or 0) / comparison.lift if comparison.lift else control.estimate
    sizes = {name: each.size for name, each in result.arms.items()}
    share = share_with_value(result.primary, metric, sizes, result.provenance.rows)
    base = design.audience.size * share * level
    per = design.audience.per and fold(design.audience.per)
    yield Quantity("extra", identity, metric.better, corrected, identity.unit, per), base
    if spec.value:
        is_gain = (metric.better == "higher") == (spec.value > 0)
        source = None if metric.unit else identity
        money = Quantity(
            "money", source, "higher" if is_gain else "lower", corrected, metric.unit, per
        )
        yield money, base * spec.value


def _sum(quantity: Quantity, launches: Sequence[Launch], effects: Sequence[LogEffect]) -> Amount:
    """Lifts compound and amounts add. The interval is normal, by the delta method."""
    compounds = quantity.kind == "lift"
    total = variance = 0.0
    shared: dict[tuple[MetricIdentity, int], float] = defaultdict(float)
    for launch, effect in zip(launches, effects, strict=True):
        base = launch.bases[quantity]
        total += effect.mean if compounds else base * math.expm1(effect.mean)
        slope = 1 if compounds else base * math.exp(effect.mean)
        variance += slope**2 * effect.variance
        for at, loading in enumerate(effect.shared):
            shared[launch.metric, at] += slope * loading
    reach = _CRITICAL * math.sqrt(variance + sum(error**2 for error in shared.values()))
    low, value, high = (total + side * reach for side in (-1, 0, 1))
    if compounds:
        low, value, high = (math.expm1(min(each, _LARGEST_LOG)) for each in (low, value, high))
    return Amount(value, (low, high))
