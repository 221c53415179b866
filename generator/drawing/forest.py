"""A forest plot: a dot and an interval on each row."""

import math
from collections.abc import Sequence

from generator.drawing.axes import Scale
from generator.drawing.canvas import SMALL, Anchor, Canvas, Ink, Layer
from generator.drawing.row_extent import row_extent
from generator.drawing.rows import (
    COLUMN_GAP,
    PlotRow,
    ReferenceLine,
    Spacing,
    draw_mark,
    frame_rows,
)
from generator.drawing.text import text_width
from generator.text.numbers import Format


def interval_plot(
    canvas: Canvas,
    rows: Sequence[PlotRow],
    number: Format,
    reference: ReferenceLine | None = None,
    spacing: Spacing | None = None,
    thresholds: Sequence[ReferenceLine] = (),
    peers: Sequence[PlotRow] = (),
) -> Scale:
    """Draws a dot and a line for each row. `peers` are the rows of all charts on this scale."""
    lines = [*filter(None, [reference]), *thresholds]
    span = row_extent(peers or rows, [line.value for line in lines])
    gap = {1: 52, 2: 24}.get(len(rows), 15 if len(rows) < 9 else 10)
    large = canvas.is_wide and len(rows) < 9
    spacing = spacing or Spacing(gap=gap * (1.4 if large else 1))
    scale, centres = frame_rows(canvas, rows, span, number, spacing, lines, peers=peers)
    for row, y in zip(rows, centres, strict=True):
        if row.value is not None and not scale.covers(row.value):
            off_scale(canvas, scale, row.value, y, row.colour)
            if not any(end is not None and scale.covers(end) for end in row.interval or ()):
                continue
        if row.interval:
            _draw_interval(canvas, scale, row, y, 2 + row.bold + large)
        if row.value is not None and scale.covers(row.value):
            canvas.dot(scale(row.value), y, row.colour, 14 if large else 10, row.hollow)
        draw_mark(canvas, scale, row, y, 13 if large else 10)
    if len(rows) == 1 and canvas.y - centres[0] > 40:  # a lone interval has room for its figures
        _label_ends(canvas, scale, rows[0], centres[0] + 2 * large, number)
    return scale


def off_scale(canvas: Canvas, scale: Scale, value: float, y: float, colour: str) -> None:
    """Draws a solid arrowhead at the edge that a value lies beyond."""
    x, inward = (scale.start, 11) if value < scale.low else (scale.end, -11)
    canvas.shape(((x, y), (x + inward, y - 6), (x + inward, y + 6)), Ink(Layer.DOT, fill=colour))


def label_sides(canvas: Canvas, zero: float, toward_better: int, bad: str, good: str) -> None:
    """Names the two sides of a point under an axis, where there is room."""
    sides = [(bad, canvas.palette.worse), (good, canvas.palette.better)][::toward_better]
    (left, left_colour), (right, right_colour) = sides
    if zero - 8 - text_width(f"← {left}", SMALL) >= canvas.left:
        canvas.text(f"← {left}", zero - 8, canvas.y + 11, SMALL, left_colour, "end")
    if zero + 8 + text_width(f"{right} →", SMALL) <= canvas.right:
        canvas.text(f"{right} →", zero + 8, canvas.y + 11, SMALL, right_colour)
    canvas.y += SMALL.line + 2


def _draw_interval(canvas: Canvas, scale: Scale, row: PlotRow, y: float, width: float) -> None:
    xs, colour = [], row.colour
    for end, edge, inward in zip(
        row.interval or (), (scale.start, scale.end), (1, -1), strict=True
    ):
        if end is not None and scale.covers(end):
            xs.append(scale(end))
        elif row.value is not None and (scale(row.value) - edge) * inward < 0:
            xs.append(edge + 8 * inward)  # into the triangle that stands for the value
        else:
            xs.append(edge)
            reach = width + 2.5
            back = edge + inward * (reach + 1)
            canvas.line(((back, y - reach), (edge, y), (back, y + reach)), colour, 2)
    canvas.line(((xs[0], y), (xs[1], y)), colour, width)


def _label_ends(canvas: Canvas, scale: Scale, row: PlotRow, y: float, number: Format) -> None:
    ends = [end for end in row.interval or () if end is not None and scale.covers(end)]
    labels = [number.bare(end, row.interval) for end in ends]
    room = scale(ends[-1]) - scale(ends[0]) if len(ends) == 2 else math.inf
    if room > COLUMN_GAP + sum(text_width(label, SMALL) for label in labels):
        for end, label in zip(ends, labels, strict=True):
            # Each stands inside its own end, and so never on the reference line just beyond.
            anchor: Anchor = "end" if row.interval and end == row.interval[1] else "start"
            text = canvas.text(label, scale(end), y + 18, SMALL, row.colour, anchor)
            canvas.clear_behind(text.box)
