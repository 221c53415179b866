"""What the featured arm would change over the audience that a launch reaches."""

from generator.analysis.trial import Trial
from generator.definition.design import Audience
from generator.model.results import Interval, MetricResult, Worth


def worths(trial: Trial, metrics: dict[str, MetricResult], arm: str | None) -> list[Worth]:
    """On the first metric that adds up over units, and on any other that has a `value`."""
    audience = trial.design.audience
    if audience is None or arm is None:
        return []
    additive = [name for name, metric in metrics.items() if metric.kind.additive]
    valued = [name for name in additive[1:] if trial.design.metrics[name].value is not None]
    found = (_worth(trial, audience, name, metrics[name], arm) for name in additive[:1] + valued)
    return [each for each in found if each]


def _worth(
    trial: Trial, audience: Audience, name: str, result: MetricResult, arm: str
) -> Worth | None:
    metric, comparison = trial.design.metrics[name], result.comparisons[arm]
    if comparison.difference is None or comparison.difference_interval is None:
        return None
    reached = float(audience.size)
    if metric.of:  # only those who get as far as this step of the funnel
        control = trial.primary.control
        reached *= result.variants[control].size / trial.arms[control].size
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
