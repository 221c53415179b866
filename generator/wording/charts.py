"""Which charts a result can give."""

from generator.model.drawings import ChartName
from generator.model.results import Curves, Result


def available_charts(result: Result, metric: str | None = None) -> tuple[ChartName, ...]:
    """In reading order, for one of the result's metrics: the primary by default."""
    name = metric or result.primary
    measured = result.metrics[name]
    curves = result.curves.get(name, Curves())
    looks = [
        point
        for point in measured.timeline
        if any(effect.difference is not None for effect in point.effects.values())
    ]
    given: dict[ChartName, object] = {
        "traffic": True,
        "estimates": any(arm.estimate is not None for arm in measured.variants.values()),
        "lifts": any(arm.difference is not None for arm in measured.comparisons.values()),
        "posteriors": curves.posteriors,
        "effect": curves.effect and measured.leader in measured.comparisons,
        "power": curves.power and measured.power,
        "scorecard": len(result.metrics) > 1,
        "segments": any(breakdown.segments for breakdown in measured.segments.values()),
        "timeline": len(looks) > 1,
    }
    return tuple(chart for chart, present in given.items() if present)
