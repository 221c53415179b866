"""The posterior of the leading arm's change against the control."""

from generator.charts.common import ChartType, a_chance
from generator.drawing.canvas import Canvas
from generator.drawing.densities import bracket, shade_sides, side_labels, visible_span, zero_plot
from generator.model.results import Interval
from generator.text import numbers
from generator.text.view import EffectScale, ResultView


def draw(canvas: Canvas, view: ResultView) -> None:
    curve, comparison, higher = view.curves.effect, view.comparison, view.toward > 0
    assert curve
    relative, colour = view.curves.effect_is_lift, canvas.palette.difference
    scale = EffectScale(relative, numbers.lift if relative else view.difference)
    interval = comparison.credible_lift if relative else comparison.credible_difference
    credible = f"{view.level} credible interval: {scale.number.interval(interval)}"
    subtitle = f"{view.quantity(scale)}: where the true value may lie"
    canvas.heading(_title(view, scale, interval), subtitle, credible)
    if (chance := comparison.prob_beats_control) is not None:
        better = (numbers.probability(chance), "chance it is better")
        worse = (numbers.probability(1 - chance), "chance it is worse")
        left, right = (worse, better) if higher else (better, worse)
        side_labels(canvas, left, right, dark=int(higher))
    plot = zero_plot(canvas, visible_span([curve]), max(curve.y), scale.number)
    shade_sides(plot, curve, colour, above_zero=higher)
    if interval:
        bracket(canvas, plot.x, interval, credible, colour)


def _title(view: ResultView, scale: EffectScale, interval: Interval | None) -> str:
    arm, control = view.short_name(view.arm), view.short_control
    # With two arms, the chart of posteriors already has the chance for its title.
    if view.challengers == 1 and interval and None not in interval:
        span = scale.number.interval(interval).replace(" to ", " and ", 1)
        return f"The true change probably lies between {span}"
    if (chance := view.comparison.prob_beats_control) is None:
        return f"How far {arm} is likely to be from {control}"
    only = "only " if 0.001 <= chance < 0.25 else ""
    return f"{arm} has {only}{a_chance(chance)} of being better than {control}"


CHART = ChartType(draw, lambda view: view.curves.effect and view.leader is not None)
