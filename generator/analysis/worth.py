"""What the featured arm would change over the audience that a launch reaches."""

from generator.analysis.trial import Trial
from generator.model.results import Interval, MetricResult, Worth

_ADDITIVE = ("rate", "mean", "count")  # a ratio or a quantile is not an amount for each unit


def worth(trial: Trial, metrics: dict[str, MetricResult], arm: str | None) -> Worth | None:
    audience = trial.design.audience
    name = next((name for name, metric in metrics.items() if metric.type in _ADDITIVE), None)
    if audience is None or arm is None or name is None:
        return None
    metric, comparison = trial.design.metrics[name], metrics[name].comparisons[arm]
    if comparison.difference is None or comparison.difference_interval is None:
        return None
    reached = float(audience.size)
    if metric.of:  # only those who get as far as this step of the funnel
        control = trial.primary.control
        reached *= metrics[name].variants[control].size / trial.arms[control].size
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
