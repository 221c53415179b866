"""A bar on each row."""

from collections.abc import Sequence

from generator.drawing.axes import extent
from generator.drawing.canvas import Box, Canvas
from generator.drawing.rows import PlotRow, Spacing, draw_mark, frame_rows
from generator.text.numbers import Format


def bar_plot(
    canvas: Canvas, rows: Sequence[PlotRow], number: Format, spacing: Spacing | None = None
) -> None:
    """A bar from zero for each row."""
    ends = [0.0, *(end for row in rows for end in (row.value, row.mark) if end is not None)]
    low, high = extent(ends, margin=0.03)
    span = (low if min(ends) < 0 else 0, high)
    spacing = spacing or (Spacing(band=16, gap=9) if len(rows) < 9 else Spacing(band=10, gap=9))
    scale, centres = frame_rows(canvas, rows, span, number, spacing)
    reach = spacing.band / 2
    for row, y in zip(rows, centres, strict=True):
        if row.value:
            left, right = sorted((round(scale(0)), scale(row.value)))
            canvas.rectangle(Box(left, y - reach, max(right, left + 1), y + reach), row.colour)
        draw_mark(canvas, scale, row, y, reach + 3)
