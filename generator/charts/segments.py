"""The leading arm's change within each segment of one column."""

from generator.charts import common
from generator.drawing.canvas import Canvas
from generator.drawing.forest import interval_plot
from generator.drawing.rows import PlotRow
from generator.model.results import Breakdown, Effect
from generator.text import numbers
from generator.text.labels import quoted, shortened
from generator.text.segments import small_groups_note
from generator.text.view import EffectScale, ResultView


def _columns(view: ResultView) -> list[str]:
    return [name for name, each in view.metric.segments.items() if each.segments]


def draw(canvas: Canvas, view: ResultView) -> None:
    column = common.known("segment column", view.segment or _columns(view)[0], _columns(view))
    view = view.in_segments(column)
    effects, scale = {name: _effects(view, name) for name in _columns(view)}, view.segment_scale
    breakdown, pair = view.metric.segments[column], common.compared(view, scale)
    each = common.recited(f"{shortened(n)} {scale.stated(e)}" for n, e in effects[column].items())
    label = shortened(view.segment_label(column))
    title = common.UNSOUND if view.invalid else _title(label, breakdown)
    subtitle = (
        f"{pair}, with {view.level} {view.anytime}intervals, widened for the number of segments"
    )
    canvas.heading(title, subtitle, f"{pair}: {each}")
    overall = common.effect_row(canvas, view, f"All {view.units}", view.comparison, scale)
    found = [(name, row) for name in effects for row in _rows(canvas, view, name, scale)]
    found.insert(0, (column, overall._replace(bold=True)))
    peers = common.same_digits([row for _, row in found], scale.number.bare)
    rows = [row for (name, _), row in zip(found, peers, strict=True) if name == column]
    axis = interval_plot(canvas, rows, scale.number, common.control_line(canvas, view), peers=peers)
    common.key_to_marks(canvas, rows, axis, small_groups_note(breakdown))


def _effects(view: ResultView, column: str) -> dict[str, Effect]:
    segments = view.metric.segments[column].segments.items()
    return {name: each.effects[view.arm] for name, each in segments if view.arm in each.effects}


def _rows(canvas: Canvas, view: ResultView, column: str, scale: EffectScale) -> list[PlotRow]:
    rows, muted = [], canvas.palette.muted
    for name, segment in view.metric.segments[column].segments.items():
        row = PlotRow(name, muted, text=numbers.UNAVAILABLE)
        if effect := segment.effects.get(view.arm):
            row = common.effect_row(canvas, view, name, effect, scale)
        rows.append(row)
    return rows


def _title(column: str, breakdown: Breakdown) -> str:
    if breakdown.differs:
        apart = f": {quoted(shortened(breakdown.segment or ''))} stands apart"
        return f"The effect differed by {column}{apart * (len(breakdown.segments) > 2)}"
    if breakdown.p_value is None:
        return f"There is too little data to compare the effect by {column}"
    return f"The effect did not clearly differ by {column}"


CHART = common.ChartType(draw, _columns, needs_segments=True)
