"""What the featured arm would change over the audience that a launch reaches."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from generator.definition.design import Audience, Metric
from generator.model.results import Interval, MetricResult, Worth
from generator.model.summaries import RowCounts

if TYPE_CHECKING:  # the programme uses this module, and must load no numpy
    from generator.analysis.trial import Trial


def worths(
    trial: "Trial", metrics: dict[str, MetricResult], arm: str | None, rows: RowCounts | None
) -> list[Worth]:
    """On the first metric that adds up over units, and on any other that has a `value`."""
    audience = trial.design.audience
    if audience is None or arm is None:
        return []
    additive = [name for name in metrics if adds_up(trial.design.metrics[name])]
    valued = [name for name in additive[1:] if trial.design.metrics[name].value is not None]
    sizes = {name: each.size for name, each in trial.arms.items()}
    found = (
        _worth(trial, audience, name, metrics[name], arm, share)
        for name in additive[:1] + valued
        for share in [share_with_value(name, metrics[name], sizes, rows)]
    )
    return [each for each in found if each]


def adds_up(metric: Metric) -> bool:
    """Whether a total over units means anything. One of percentages or of averages does not."""
    is_level = metric.unit == "%" or metric.percent or metric.per_unit == "mean"
    return metric.kind.additive and (metric.kind.is_rate or not is_level)


def share_with_value(
    name: str, metric: MetricResult, sizes: Mapping[str, int], rows: RowCounts | None
) -> float:
    """The share of the control's units that a metric covers: buyers, say, or a funnel's step.

    Units whose window is still open will have a value in time, so they are not held against it.
    """
    control, estimate = next(iter(metric.variants.items()))
    closed = 1 - (rows.open.get(name, 0) if rows else 0) / sum(sizes.values())
    return estimate.size / (sizes[control] * closed) if closed and sizes[control] else 0.0


def _worth(
    trial: "Trial", audience: Audience, name: str, result: MetricResult, arm: str, share: float
) -> Worth | None:
    metric, comparison = trial.design.metrics[name], result.comparisons[arm]
    if comparison.difference is None or comparison.difference_interval is None:
        return None
    reached = audience.size * share
    extra, interval = reached * comparison.difference, comparison.difference_interval
    value = metric.value
    return Worth(
        variant=arm,
        metric=name,
        audience=audience.size,
        per=audience.per,
        extra=extra,
        extra_interval=_scaled(interval, reached),
        money=None if value is None else extra * value,
        money_interval=None if value is None else _scaled(interval, reached * value),
        currency=None if value is None else metric.unit,
    )


def _scaled(interval: Interval, factor: float) -> Interval:
    low, high = (None if end is None else end * factor for end in interval)
    return (low, high) if factor >= 0 else (high, low)
