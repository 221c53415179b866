"""The chance of detecting a change, by the size of the test."""

from generator.charts.common import ChartType
from generator.drawing.axes import round_ticks
from generator.drawing.canvas import Canvas, Ink, Layer
from generator.drawing.plot import Plot
from generator.model.results import Curve, Power
from generator.text import margin, numbers
from generator.text.labels import capitalised
from generator.text.view import ResultView


def applies(view: ResultView) -> object:
    return view.curves.power and view.metric.power and view.leader is not None


def draw(canvas: Canvas, view: ResultView) -> None:
    curve, plan, palette = view.curves.power, view.metric.power, canvas.palette
    assert curve
    assert plan
    size = plan.size  # as on the curve, though the metric may cover only some
    _heading(canvas, view, plan, size)
    plot = power_plot(canvas, curve, size, view.units)
    plot.level(plan.target, palette.muted, dashed=True)
    marks = []
    if plan.power is not None:
        title = f"This test: {numbers.probability(plan.power)}"
        detail = f"{numbers.count(size)} {view.units}"
        marks.append((title, detail, size, plan.power, palette.text, False))
    if plan.needed_size and plot.x.covers(plan.needed_size):
        title, needed = f"Needed for {numbers.percent(plan.target)}", plan.needed_size
        marks.append((title, numbers.about(needed), needed, plan.target, palette.muted, True))
    for *_, x, y, colour, hollow in marks:
        plot.dot((plot.x(x), plot.y(y)), colour, hollow=hollow)
    for title, detail, x, y, colour, hollow in marks:
        if not plot.label(title, detail, [(plot.x(x), plot.y(y))], colour):
            canvas.note(f"{'Hollow' if hollow else 'Solid'} dot. {title}, {detail}")


def power_plot(canvas: Canvas, curve: Curve, size: int, units: str) -> Plot:
    """Draws the curve, on an axis that reaches at least this size."""
    ticks = round_ticks(numbers.number), round_ticks(numbers.rate)
    x_title = f"{capitalised(units)} in all arms"
    plot = Plot(canvas, (0, max(curve.x[-1], size)), (0, 1), *ticks, x_title)
    plot.draw(plot.points(curve.x, curve.y), Ink(Layer.LINE, canvas.palette.difference, 2.5))
    return plot


def _heading(canvas: Canvas, view: ResultView, plan: Power, size: int) -> None:
    gap, basis = numbers.percent(view.metric.min_effect or 0), "the smallest worth having"
    if plan.basis == "observed":
        scale = view.scale_for([view.comparison])
        gap, basis = scale.number.unsigned(*scale.of(view.comparison)), "as observed"
    needed = plan.needed_size and numbers.about(plan.needed_size)
    was = "is" if view.running else "was"
    details = (
        f"With {numbers.count(size)} {view.units}, power {was} {numbers.chance(plan.power or 0)}"
    )
    # The observed change is rounded, and the size that it needs is not that of the rounded figure.
    change = "the observed change" if plan.basis == "observed" else f"a change of {gap}"
    aim, doing = f"detect {change}", f"detecting {change}"
    subtitle = f"detecting a true change of {gap} in {view.short_metric} ({basis})"
    if view.margin:
        limit = f"a margin of {margin.margin_size(view)}"
        aim, doing = f"clear {limit}", f"clearing {limit}"
        subtitle = f"ruling out {margin.harm(view)}, if nothing really changed"
    if (plan.power or 0) >= plan.target:
        title = f"The test {was} large enough to {aim}"
        details += f"; {numbers.percent(plan.target)} power takes {needed}" if needed else ""
    elif needed:
        title = f"Reliably {doing} would take {needed} {view.units}"
    else:
        title = f"The test {was} too small to {aim} reliably"
    canvas.heading(title, f"Chance of {subtitle}", details)


CHART = ChartType(draw, applies)
