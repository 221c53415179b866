"""The leading arm's cumulative change over time, with a band that holds at every look."""

import itertools
import math

from generator.charts.common import UNSOUND, ChartType, change_colour, compared
from generator.drawing.axes import date_ticks, extent, round_ticks, time_position
from generator.drawing.canvas import Canvas, Ink, Layer, Point
from generator.drawing.plot import Extent, Plot
from generator.model.results import Effect, Interval
from generator.text import numbers
from generator.text.view import ResultView

AxisTime = str | float  # a date, or the time since the start

_MOST_LOOKS = 75  # more would stand under five pixels apart
_SETTLING = 0.25  # the share of a timeline whose wide early band may run off the plot


def _looks(view: ResultView) -> list[tuple[AxisTime, Effect]]:
    """The arm's effect at each point in time where it is known."""
    found = ((point.at, point.effects.get(view.arm)) for point in view.metric.timeline)
    return [(at, each) for at, each in found if each and each.difference is not None]


def draw(canvas: Canvas, view: ResultView) -> None:
    looks, palette = _looks(view), canvas.palette
    last_at, last = looks[-1]
    scale = view.scale_for([last])
    looks = [(at, each) for at, each in looks if scale.of(each)[0] is not None]
    pair, dated = compared(view, scale), isinstance(last_at, str)
    widened = view.widening and f", widened for {view.widening}"
    canvas.heading(
        UNSOUND if view.invalid else _title(view, looks),
        f"{pair}, cumulative, with an anytime-valid {view.level} band" + widened,
        f"{pair} at {numbers.moment(last_at)}: {scale.stated(last)}",
    )
    # Units whose windows are open add nothing, and a flat end would pass for a settled result.
    while len(looks) > 2 and looks[-1][1] == looks[-2][1]:
        looks.pop()
    looks = looks[:: -math.ceil(len(looks) / _MOST_LOOKS)][::-1]  # evenly, back from the last
    times = [time_position(at) for at, _ in looks]
    values = [scale.of(each)[0] or 0.0 for _, each in looks]
    intervals = [scale.of(each)[1] or (None, None) for _, each in looks]
    span = _settled_span(values, intervals)
    plot = Plot(
        canvas,
        (times[0], times[-1]) if times[0] < times[-1] else (times[0] - 1, times[0] + 1),
        span,
        date_ticks if dated else round_ticks(numbers.number),
        round_ticks(scale.number),
        "" if dated else "Time since the start",
    )
    colour = change_colour(canvas, view, last)
    lows = [span[0] if low is None else low for low, _ in intervals]
    highs = [span[1] if high is None else high for _, high in intervals]
    canvas.area(plot.points(times, highs) + plot.points(times, lows)[::-1], colour, 0.18)
    plot.level(0, palette.control)
    line = plot.points(times, values)
    for outside, run in itertools.groupby(itertools.pairwise(line), lambda s: _on_edge(plot, s)):
        if not outside:
            segments = list(run)
            plot.draw([segments[0][0], *(end for _, end in segments)], Ink(Layer.LINE, colour, 2.5))
    plot.dot(line[-1], colour)
    plot.label(
        scale.number(*scale.of(last)), "", [line[-1], (line[-1][0], line[-1][1] - 10)], colour
    )
    # On the side of zero that the line is not on, so that it cannot be taken for the line's name.
    level = plot.y(0) + (10 if values[-1] > 0 else 0)
    along = [(plot.x.end - step * 30, level) for step in range(10)]
    plot.label("", f"Level with {view.reference}", along, palette.control)
    readings = [(numbers.moment(at), scale.stated(each)) for at, each in looks]
    canvas.readout(
        plot.box, ["Up to {1}", "{2}"], zip([plot.x(at) for at in times], readings, strict=True)
    )


def _title(view: ResultView, looks: list[tuple[AxisTime, Effect]]) -> str:
    arm, control, outcome = view.short_name(view.arm), view.short_control, looks[-1][1].outcome
    if outcome != "unclear":
        *_, (since, _) = itertools.takewhile(lambda look: look[1].outcome == outcome, looks[::-1])
        side = "ahead of" if outcome == "better" else "behind"
        return f"{arm} has been clearly {side} {control} since {numbers.moment(since)}"
    if view.running:
        return f"{arm} has not yet separated from {control}"
    if view.comparison.outcome != "unclear":
        return "The final test found a gap, though this wider band includes zero"
    return f"{arm} ended with no clear gap from {control}"


def _settled_span(values: list[float], intervals: list[Interval]) -> Extent:
    """Zero, and the band once it has settled; at most a few times as tall as the last band."""
    start = int(len(values) * _SETTLING)
    ends = [end for interval in intervals[start:] for end in interval if end is not None]
    reach = 3 * max((abs(end - values[-1]) for end in intervals[-1] if end is not None), default=0)
    if reach:
        ends = [min(max(end, values[-1] - reach), values[-1] + reach) for end in ends]
    return extent([0.0, *values[start:], *ends], margin=0.08)


def _on_edge(plot: Plot, segment: tuple[Point, Point]) -> bool:
    """Whether this part of a line is really beyond the plot, and only flattened onto its edge."""
    return any(all(abs(y - edge) < 0.01 for _, y in segment) for edge in (plot.y.start, plot.y.end))


CHART = ChartType(draw, lambda view: len(_looks(view)) > 1, needs_timeline=True)
