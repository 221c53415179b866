"""The curves about one arm against the control: its effect, the test's power, and time."""

import datetime
import itertools
import math

from generator.drawing.axes import date_ticks, extent, round_ticks
from generator.drawing.canvas import Canvas, Ink, Layer, Point
from generator.drawing.densities import bracket, shade_sides, side_labels, visible_span, zero_plot
from generator.drawing.plot import Plot, Span
from generator.model.results import Interval, TimePoint
from generator.text import chart_leader as words
from generator.text import numbers
from generator.text.charts import Measure, Subject
from generator.text.labels import capitalised

_MOST_LOOKS = 75  # more would stand under five pixels apart
_SETTLING = 0.25  # the share of a timeline whose wide early band may run off the plot


def effect(canvas: Canvas, subject: Subject) -> None:
    curves, comparison = subject.curves, subject.metric.comparisons[subject.featured]
    assert curves.effect
    relative, higher = curves.effect_is_lift, subject.metric.better == "higher"
    number = numbers.lift if relative else numbers.difference_format(subject.metric)
    measure, colour = Measure(relative, number), canvas.palette.difference
    canvas.heading(words.effect(subject, measure))
    if (chance := comparison.prob_beats_control) is not None:
        better = (numbers.probability(chance), "chance it is better")
        worse = (numbers.probability(1 - chance), "chance it is worse")
        left, right = (worse, better) if higher else (better, worse)
        side_labels(canvas, left, right, dark=int(higher))
    plot = zero_plot(canvas, visible_span([curves.effect]), max(curves.effect.y), number)
    shade_sides(plot, curves.effect, colour, above_zero=higher)
    if interval := words.credible_interval(subject, measure):
        bracket(canvas, plot.x, interval, words.credible(subject, measure), colour)


def power(canvas: Canvas, subject: Subject) -> None:
    curve, plan, palette = subject.curves.power, subject.metric.power, canvas.palette
    assert curve
    assert plan
    size = sum(arm.size for arm in subject.metric.variants.values())
    canvas.heading(words.power(subject, plan, size))
    plot = Plot(
        canvas,
        (0, max(curve.x[-1], size)),
        (0, 1),
        round_ticks(numbers.number),
        round_ticks(numbers.rate),
        f"{capitalised(subject.units)} in all arms",
    )
    plot.level(plan.target, palette.muted, dashed=True)
    plot.draw(plot.points(curve.x, curve.y), Ink(Layer.LINE, palette.difference, 2.5))
    marks, units = [], subject.units
    if plan.power is not None:
        title = f"This test: {numbers.probability(plan.power)}"
        detail = f"{numbers.count(size)} {units}"
        marks.append((title, detail, size, plan.power, palette.treatment, False))
    if plan.needed_size and plot.x.covers(plan.needed_size):
        title, needed = f"Needed for {numbers.percent(plan.target)}", plan.needed_size
        marks.append((title, numbers.about(needed), needed, plan.target, palette.text, True))
    for *_, x, y, colour, hollow in marks:
        plot.dot((plot.x(x), plot.y(y)), colour, hollow=hollow)
    for title, detail, x, y, colour, hollow in marks:
        if not plot.label(title, detail, [(plot.x(x), plot.y(y))], colour):
            canvas.note(f"{'Hollow' if hollow else 'Solid'} dot. {title}, {detail}")


def timeline(canvas: Canvas, subject: Subject) -> None:
    looks, palette = subject.looks(), canvas.palette
    measure = subject.measure([looks[-1][1]])
    looks = [(at, each) for at, each in looks if measure.of(each)[0] is not None]
    canvas.heading(words.timeline(subject, looks, measure))
    looks = looks[:: -math.ceil(len(looks) / _MOST_LOOKS)][::-1]  # evenly, back from the last
    times = [_position(at) for at, _ in looks]
    values = [measure.of(each)[0] or 0.0 for _, each in looks]
    intervals = [measure.of(each)[1] or (None, None) for _, each in looks]
    dated = isinstance(looks[0][0].at, str)
    span = _settled_span(values, intervals)
    plot = Plot(
        canvas,
        (times[0], times[-1]) if times[0] < times[-1] else (times[0] - 1, times[0] + 1),
        span,
        date_ticks if dated else round_ticks(numbers.number),
        round_ticks(measure.number),
        "" if dated else "Time since the start",
    )
    colour = palette.muted if subject.invalid else palette.difference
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
    latest = measure.number(*measure.of(looks[-1][1]))
    plot.label(latest, "", [line[-1], (line[-1][0], line[-1][1] - 10)], colour)
    along = [(plot.x.end - step * 30, plot.y(0)) for step in range(10)]
    plot.label("", f"Level with {subject.role}", along, palette.control)


def _position(point: TimePoint) -> float:
    if isinstance(point.at, str):
        return datetime.date.fromisoformat(point.at[:10]).toordinal()
    return point.at


def _settled_span(values: list[float], intervals: list[Interval]) -> Span:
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
