"""Where each arm's true value may lie, and among several, its chance of being best."""

from generator.charts.common import (
    DOUBTS,
    UNSOUND,
    ChartType,
    arm_colour,
    likeliest,
    recited_arms,
)
from generator.drawing.canvas import Canvas
from generator.drawing.densities import Density, can_overlay, overlay, ridges, visible_span
from generator.text import numbers
from generator.text.adjustment import measure
from generator.text.view import ResultView


def draw(canvas: Canvas, view: ResultView) -> None:
    # Of two arms, the chance of being best is that of beating the control, which `effect` shows.
    is_contest = view.ranked and not view.margin and view.challengers > 1
    curves, arms = view.curves, view.metric.variants.items() if is_contest else ()
    chances = {arm: each.prob_best for arm, each in arms if each.prob_best is not None}
    _heading(canvas, view, chances)
    densities = []
    for arm in view.in_order(curves.posteriors):
        detail = numbers.probability(chances[arm]) if arm in chances else ""
        colour, curve = arm_colour(canvas, view, arm), curves.posteriors[arm]
        densities.append(Density(view.label(arm), colour, curve, detail, arm == view.leader))
    span = visible_span(list(curves.posteriors.values()))
    muted = canvas.palette.muted
    prior = [Density("Prior", muted, curves.prior, dashed=True)] if curves.prior else []
    if len(densities) <= 2 and not chances and view.ranked and can_overlay(densities):
        overlay(canvas, densities + prior, view.value, span)
    else:
        ridges(canvas, densities + prior, view.value, span, "Chance best" if chances else "")


def _heading(canvas: Canvas, view: ResultView, chances: dict[str, float]) -> None:
    subtitle = details = f"{view.quantity()}: where each arm’s true {measure(view)} may lie"
    title = UNSOUND if view.invalid else _ranges(view)
    if chances:
        title = likeliest([(view.short_name(arm), p) for arm, p in chances.items()], "the best")
        title += f", {DOUBTS[view.comparison.withheld]}" if view.comparison.withheld else ""
        each = recited_arms(view, {arm: numbers.chance(p) for arm, p in chances.items()})
        details = f"Chance of being best: {each}"
    canvas.heading(title, subtitle, details)


def _ranges(view: ResultView) -> str:
    """Gives the credible intervals of two arms, where they can be relied on."""
    arms = (view.arm, view.result.control)
    spans = [view.metric.variants[arm].credible_interval for arm in arms]
    if view.challengers > 1 or not view.ranked or None in spans:
        return "The data leave a range of plausible values"
    if withheld := view.comparison.withheld:
        return f"The arms seem to differ, {DOUBTS[withheld]}"
    own, base = map(view.estimates.interval, spans)
    if own == base:
        return f"Both arms are probably at {own}"
    return f"{view.short_name(view.arm)} is probably at {own}, and {view.short_control} at {base}"


CHART = ChartType(draw, lambda view: view.curves.posteriors)
