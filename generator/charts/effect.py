"""The posterior of the leading arm's change against the control."""

import math

from msgspec.structs import replace

from generator.charts.common import ChartType, a_chance
from generator.drawing.axes import round_step
from generator.drawing.canvas import Canvas, Ink, Layer
from generator.drawing.densities import bracket, shade_sides, side_labels, visible_span, zero_plot
from generator.drawing.plot import Plot
from generator.model.results import Curve, Interval
from generator.text import numbers
from generator.text.view import EffectScale, ResultView

_MOST_STOPS = 50


def draw(canvas: Canvas, view: ResultView) -> None:
    curve, comparison = view.curves.effect, view.comparison
    assert curve
    relative, palette = view.curves.effect_is_lift, canvas.palette
    scale = EffectScale(relative, numbers.lift if relative else view.difference)
    interval = comparison.credible_lift if relative else comparison.credible_difference
    name = f"{view.level} credible interval"
    credible = f"{name}: {scale.number.interval(interval)}"
    subtitle = f"{view.quantity(scale)}: where the true value may lie"
    canvas.heading(_title(view, scale, interval), subtitle, credible)
    limit, within = 0.0, comparison.margin.probability if comparison.margin else None
    if view.margin and within is not None:
        limit = view.toward_better(-view.margin, relative)
        safe = (numbers.probability(within), "within the margin", palette.better)
        harmful = (numbers.probability(1 - within), "beyond the margin", palette.worse)
        side_labels(canvas, [harmful, safe][:: view.toward])
    elif (chance := comparison.prob_beats_control) is not None:
        better = (numbers.probability(chance), "chance it is better", palette.better)
        worse = (numbers.probability(1 - chance), "chance it is worse", palette.worse)
        side_labels(canvas, [worse, better][:: view.toward])
    low, high = visible_span([curve])
    span = (min(low, limit), max(high, limit)) if limit else (low, high)
    plot = zero_plot(canvas, span, max(curve.y), scale.number)
    if limit:
        ends = [(plot.x(limit), y) for y in (plot.y.start, plot.y.end)]
        canvas.shape(ends, Ink(Layer.TICK, palette.worse, 1.5, dashed=True))
    left, right = [palette.worse, palette.better][:: view.toward]
    shade_sides(plot, curve, left, right, limit)
    if interval:
        is_in_title = None not in interval and not comparison.withheld
        bracket(canvas, plot.x, interval, name if is_in_title else credible, palette.text)
        _add_readout(plot, view, scale, interval)


def _add_readout(plot: Plot, view: ResultView, scale: EffectScale, interval: Interval) -> None:
    """Gives the chance of exceeding each of some dozens of round values."""
    curve, (low, high), tail = view.curves.effect, interval, view.settings.alpha / 2
    if not curve or low is None or high is None or not curve.x[0] < low < high < curve.x[-1]:
        return
    step = round_step((plot.x.high - plot.x.low) / _MOST_STOPS)
    counts = range(math.ceil(plot.x.low / step), math.floor(plot.x.high / step) + 1)
    values = [count * step for count in counts]
    chances = dict(zip(values, chances_above(curve, low, high, tail, values), strict=True))
    if (better := view.comparison.prob_beats_control) is not None:
        chances[0] = better if view.toward > 0 else 1 - better  # as printed over the plot
    decimals = max(0, -math.floor(math.log10(step * scale.number.scale) + 1e-9))
    number = replace(scale.number, decimals=2 if scale.number.money and decimals == 1 else decimals)
    stops = [
        (plot.x(x), (numbers.probability(p), number(x)))
        for x, p in chances.items()
        if p is not None
    ]
    what = "lift" if scale.relative else "difference"
    plot.canvas.readout(plot.box, [f"{{1}} chance that the {what} exceeds {{2}}"], stops)


def chances_above(
    curve: Curve, low: float, high: float, tail: float, values: list[float]
) -> list[float | None]:
    """Integrates a density by the trapezoid rule, between quantiles that leave `tail` outside.

    Past the curve's ends there is no answer, unless the chance is too extreme to be printed.
    """
    import numpy as np

    points = np.union1d(np.clip([*values, low, high], curve.x[0], curve.x[-1]), curve.x)
    heights = np.interp(points, curve.x, curve.y)
    areas = np.append(0, np.cumsum(np.diff(points) * (heights[1:] + heights[:-1]) / 2))
    start, end = np.interp([low, high], points, areas)
    above = 1 - tail - (np.interp(values, points, areas) - start) * (1 - 2 * tail) / (end - start)
    known = (np.abs(above - 0.5) > 0.499) | (np.clip(values, points[0], points[-1]) == values)
    return [chance if sure else None for chance, sure in zip(above.tolist(), known, strict=True)]


def _title(view: ResultView, scale: EffectScale, interval: Interval | None) -> str:
    arm, control = view.short_name(view.arm), view.short_control
    if withheld := view.comparison.withheld:
        cause = (
            "There are too few events"
            if withheld == "small-counts"
            else "The values are too skewed"
        )
        return f"{cause} to say how far {arm} is from {control}"
    if interval and None not in interval:
        span = scale.number.interval(interval).replace(" to ", " and ", 1)
        whose = f" for {arm}" * (view.challengers > 1)
        return f"The true change{whose} probably lies between {span}"
    if (chance := view.comparison.prob_beats_control) is None:
        return f"How far {arm} is likely to be from {control}"
    only = "only " if 0.001 <= chance < 0.25 else ""
    return f"{arm} has {only}{a_chance(chance)} of being better than {control}"


CHART = ChartType(draw, lambda view: view.curves.effect and view.leader is not None)
