"""The leading arm's change within each segment of one column."""

from generator.charts import common
from generator.drawing.canvas import Canvas
from generator.drawing.rows import PlotRow
from generator.model.results import Breakdown
from generator.text import numbers
from generator.text.labels import shortened
from generator.text.view import ResultView


def _columns(view: ResultView) -> list[str]:
    return [name for name, each in view.metric.segments.items() if each.segments]


def draw(canvas: Canvas, view: ResultView) -> None:
    column = common.known("segment column", view.segment or _columns(view)[0], _columns(view))
    breakdown, arm, muted = view.metric.segments[column], view.arm, canvas.palette.muted
    effects = {name: s.effects[arm] for name, s in breakdown.segments.items() if arm in s.effects}
    scale = view.scale_for([view.comparison, *effects.values()])
    pair = common.compared(view, scale)
    each = common.recited(f"{shortened(name)} {scale.stated(e)}" for name, e in effects.items())
    title = common.UNSOUND if view.invalid else _title(shortened(column), breakdown)
    subtitle = f"{pair}, with {view.level} intervals that allow for every segment"
    canvas.heading(title, subtitle, f"{pair}: {each}")
    overall = common.effect_row(canvas, view, f"All {view.units}", view.comparison, scale)
    rows = [overall._replace(bold=True)]
    for name, segment in breakdown.segments.items():
        row = PlotRow(name, muted, text=numbers.UNAVAILABLE)
        if name in effects:
            row = common.effect_row(canvas, view, name, effects[name], scale)
        if segment.sample_ratio.passed is False:
            row = row._replace(note="Failed the split check", colour=muted)
        rows.append(row)
    hidden = numbers.counted(breakdown.unpublished, "segment")
    note = f"Not shown: {hidden} too small to publish." if breakdown.unpublished else ""
    common.forest(canvas, view, common.same_digits(rows, scale.number.bare), scale.number, note)


def _title(column: str, breakdown: Breakdown) -> str:
    if breakdown.differs:
        return f"The effect differed by {column}"
    if breakdown.p_value is None:
        return f"There is too little data to compare the effect by {column}"
    return f"The effect did not clearly differ by {column}"


CHART = common.ChartType(draw, _columns, needs_segments=True)
