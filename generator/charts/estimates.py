"""Each arm's own estimate, with its interval."""

from generator.charts.common import (
    UNSOUND,
    ChartType,
    arm_colour,
    key_to_marks,
    recited_arms,
)
from generator.drawing.canvas import Canvas
from generator.drawing.forest import interval_plot
from generator.drawing.rows import PlotRow, ReferenceLine
from generator.text.adjustment import marked
from generator.text.view import ResultView


def draw(canvas: Canvas, view: ResultView) -> None:
    values, number, quantity = _values(view), view.estimates, view.quantity()
    each = recited_arms(view, {arm: number(value) for arm, value in values.items()})
    title = UNSOUND if view.invalid else marked(view, _title(view, values))
    canvas.heading(
        title, f"{quantity}, with {view.level} {view.anytime}intervals", f"{quantity}: {each}"
    )
    arms = view.metric.variants
    rows = [
        PlotRow(
            view.label(arm),
            arm_colour(canvas, view, arm),
            arms[arm].estimate,
            arms[arm].interval,
            number.bare(arms[arm].estimate),
            bold=arm == view.leader,
        )
        for arm in view.in_order(arms)
    ]
    reference = None
    if (level := values.get(view.result.control)) is not None:
        reference = ReferenceLine(level, view.reference.capitalize(), canvas.palette.control, True)
    key_to_marks(canvas, rows, interval_plot(canvas, rows, number, reference))


def _values(view: ResultView) -> dict[str, float]:
    arms = view.metric.variants.items()
    return {arm: each.estimate for arm, each in arms if each.estimate is not None}


def _title(view: ResultView, values: dict[str, float]) -> str:
    number, control, name = view.estimates, view.result.control, view.short_name
    low, high = min(values.values()), max(values.values())
    if len(values) == 1:
        return f"Only {name(next(iter(values)))} could be measured, at {number(low)}"
    if number(low) == number(high):
        arms = "Both arms" if len(values) == 2 else "All arms"
        return f"{arms} came out at {number(low)}{view.so_far}"
    if len(values) == 2 and control in values:
        (arm,) = values.keys() - {control}
        against = f"against {number(values[control])} for {view.short_control}"
        return f"{name(arm)} came out at {number(values[arm])}{view.so_far}, {against}"
    end, best = ("highest", high) if view.toward > 0 else ("lowest", low)
    leaders = [arm for arm, value in values.items() if value == best]
    leader = f", with {name(leaders[0])} {end}" if len(leaders) == 1 else ""
    return f"The arms ranged from {number.bare(low)} to {number(high)}{view.so_far}{leader}"


CHART = ChartType(draw, _values)
