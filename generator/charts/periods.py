"""The leading arm's change in each period on its own: by date of entry, or since exposure."""

from functools import partial

from generator.charts import common
from generator.drawing.canvas import Canvas
from generator.drawing.forest import interval_plot
from generator.model.results import TrendAxis
from generator.text import trend as words
from generator.text.labels import capitalised
from generator.text.view import ResultView


def applies(clock: TrendAxis, view: ResultView) -> bool:
    return clock in view.metric.trends and len(words.known(view, view.metric.trends[clock])) > 1


def draw(clock: TrendAxis, canvas: Canvas, view: ResultView) -> None:
    trend = view.metric.trends[clock]
    scale = words.scale(view, trend)
    effects = [(words.label(clock, each), each.effects[view.arm]) for each in trend.periods]
    pair = f"{common.compared(view, scale)}, by {words.CLOCKS[clock]}"
    canvas.heading(
        common.UNSOUND if view.invalid else words.title(view, clock),
        f"{pair}, with {view.level} {view.anytime}intervals, widened for {len(effects)} periods",
        f"{pair}: {'; '.join(f'{name} {scale.stated(effect)}' for name, effect in effects)}",
    )
    rows = [common.effect_row(canvas, view, capitalised(n), each, scale) for n, each in effects]
    rows = common.same_digits(rows, scale.number.bare)
    axis = interval_plot(canvas, rows, scale.number, common.control_line(canvas, view))
    common.key_to_marks(canvas, rows, axis)


BY_ENTRY, SINCE_EXPOSURE = (
    common.ChartType(partial(draw, clock), partial(applies, clock), needs_periods=True)
    for clock in words.CLOCKS
)
