"""Plots with a row for each thing: intervals (a forest plot) and bars."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from generator.figures.axes import Scale, extent, label_axis, round_ticks, ticks_across
from generator.figures.canvas import LABEL, LABEL_BOLD, SMALL, Box, Canvas, Layer
from generator.figures.text import Font, shorten_middle, text_width
from generator.model.results import Interval
from generator.wording.numbers import Format

_GAP = 12  # between columns
_SIDE_SHARE = 0.36  # of the width: labels that need more go above their marks
_LONGEST_REACH = 2.5  # typical interval widths past the estimates; beyond, an arrow stands in


class Row(NamedTuple):
    label: str
    colour: str
    value: float | None = None
    interval: Interval | None = None
    text: str = ""  # the value in words, at the right
    note: str = ""  # a smaller line under the label
    bold: bool = False
    hollow: bool = False  # the dot, for a difference that could be chance
    mark: float | None = None  # an upright tick: a plan, a limit

    @property
    def font(self) -> Font:
        return LABEL_BOLD if self.bold else LABEL


class Reference(NamedTuple):
    """An upright line through every row."""

    value: float
    label: str = ""
    colour: str | None = None
    dashed: bool = False


class Spacing(NamedTuple):
    band: float = 12  # the height of a row's mark
    gap: float = 15  # between rows
    lines: int = 2  # of a label


def interval_plot(
    canvas: Canvas,
    rows: Sequence[Row],
    number: Format,
    reference: Reference | None = None,
    column: str = "",
    spacing: Spacing | None = None,
) -> None:
    """A dot and a line for each row. `column` heads the rows' texts."""
    span = _interval_extent(rows, reference)
    spacing = spacing or Spacing(gap=15 if len(rows) < 9 else 10)
    scale, centres = frame_rows(canvas, rows, span, number, spacing, reference, column)
    for row, y in zip(rows, centres, strict=True):
        if row.interval:
            _draw_interval(canvas, scale, row.interval, y, row.colour, 3 if row.bold else 2)
        if row.value is not None:
            canvas.dot(scale(row.value), y, row.colour, hollow=row.hollow)
        _draw_mark(canvas, scale, row, y, 7)


def bar_plot(
    canvas: Canvas,
    rows: Sequence[Row],
    number: Format,
    reference: Reference | None = None,
    column: str = "",
    spacing: Spacing | None = None,
) -> None:
    """A bar from zero for each row."""
    ends = [0.0, *(end for row in rows for end in (row.value, row.mark) if end is not None)]
    low, high = extent(ends, margin=0.03)
    span = (low if min(ends) < 0 else 0, high)
    spacing = spacing or Spacing(band=16, gap=9)
    scale, centres = frame_rows(canvas, rows, span, number, spacing, reference, column)
    reach = spacing.band / 2
    for row, y in zip(rows, centres, strict=True):
        if row.value:
            left, right = sorted((scale(0), scale(row.value)))
            canvas.rectangle(Box(left, y - reach, max(right, left + 1), y + reach), row.colour)
        _draw_mark(canvas, scale, row, y, reach + 3)


def frame_rows(
    canvas: Canvas,
    rows: Sequence[Row],
    span: tuple[float, float],
    number: Format,
    spacing: Spacing,
    reference: Reference | None = None,
    column: str = "",
) -> tuple[Scale, list[float]]:
    """Draws labels, texts, grid and axis. Gives the scale and the height of each row's mark."""
    rows = [row._replace(text=canvas.printable(row.text)) for row in rows]
    text_room = max(text_width(row.text, row.font) for row in rows)
    side = _side_width(canvas, rows, spacing.lines, text_room)
    start = canvas.left + (side + _GAP if side else 5)
    scale = Scale(*span, start, canvas.right - (text_room + _GAP if side and text_room else 5))
    _head(canvas, scale, reference, column)
    top = canvas.y
    labels = _labels(canvas, rows, side or canvas.width - text_room - _GAP, spacing.lines)
    centres = [
        _label_row(canvas, row, lines, side, spacing)
        for row, lines in zip(rows, labels, strict=True)
    ]
    ticks = ticks_across(canvas, scale, round_ticks(number))
    for value, _ in ticks:
        x = round(scale(value)) + 0.5
        canvas.gridline((x, top), (x, canvas.y))
    if reference:
        x = round(scale(reference.value)) + 0.5
        colour = reference.colour or canvas.palette.text
        canvas.rule((x, top), (x, canvas.y), colour, dashed=reference.dashed)
    label_axis(canvas, scale, ticks)
    return scale, centres


def _side_width(canvas: Canvas, rows: Sequence[Row], lines: int, text_room: float) -> float:
    """The width of a column of labels at the left; 0 where they must go above their marks."""
    room = min(canvas.width * _SIDE_SHARE, canvas.width * 0.58 - text_room - 2 * _GAP)
    widest = 1.0
    for row in rows:
        for text, font, most in ((row.label, row.font, lines), (row.note, SMALL, 1)):
            words = canvas.printable(text).split()
            if any(text_width(word, font) > room for word in words):
                return 0
            wrapped = canvas.fit(text, font, room, most + 1)
            if len(wrapped) > most:
                return 0
            widest = max([widest, *(text_width(line, font) for line in wrapped)])
    return widest + 0.01


def _labels(canvas: Canvas, rows: Sequence[Row], room: float, lines: int) -> list[list[str]]:
    labels = [canvas.fit(row.label, row.font, room, lines) for row in rows]
    starts = [" ".join(label)[: min(map(len, map(" ".join, labels))) - 1] for label in labels]
    return [
        [shorten_middle(canvas.printable(row.label), row.font, room)]
        if starts.count(start) > 1 and " ".join(label).endswith("…") and not _whole(row, label)
        else label
        for row, label, start in zip(rows, labels, starts, strict=True)
    ]


def _whole(row: Row, lines: list[str]) -> bool:
    return "".join(row.label.split()) == "".join(lines).replace(" ", "")


def _head(canvas: Canvas, scale: Scale, reference: Reference | None, column: str) -> None:
    muted, baseline, limit = canvas.palette.muted, canvas.y + 10, canvas.right
    for line in canvas.fit(column, SMALL, canvas.width / 2):
        limit = canvas.text(line, canvas.right, baseline, SMALL, muted, "end").box.left - _GAP
    if reference and reference.label:
        line = "".join(canvas.fit(reference.label, SMALL, (limit - canvas.left) * 0.8))
        x = min(scale(reference.value), limit - text_width(line, SMALL) / 2)
        canvas.text(line, x, baseline, SMALL, reference.colour or muted, "middle")
    if column or (reference and reference.label):
        canvas.y += 16


def _label_row(canvas: Canvas, row: Row, lines: list[str], side: float, spacing: Spacing) -> float:
    """Writes one row at the canvas's `y` and moves past it. Gives the height for its mark."""
    palette = canvas.palette
    block = [(line, row.font, palette.text) for line in lines]
    block += [(line, SMALL, palette.muted) for line in canvas.fit(row.note, SMALL, canvas.width)]
    block_height = LABEL.line * len(block)
    if side:
        height = max(spacing.band + spacing.gap, block_height + 6)
        centre = canvas.y + height / 2
        top, text_top = centre - block_height / 2, centre - LABEL.line / 2
    else:
        top = text_top = canvas.y + spacing.gap / 4
        height = block_height + spacing.band + spacing.gap * 0.6 + 2
        centre = top + block_height + spacing.band / 2 + 2
    for index, (line, font, colour) in enumerate(block):
        canvas.text(line, canvas.left, top + LABEL.line * index + 12.5, font, colour)
    if row.text:
        canvas.text(row.text, canvas.right, text_top + 12.5, row.font, palette.text, "end")
    if not side:  # the grid shows only behind the marks
        strip = Box(canvas.left, top, canvas.right, top + block_height)
        canvas.rectangle(strip, palette.paper, Layer.CLEARING)
    canvas.y += height
    return centre


def _interval_extent(rows: Sequence[Row], reference: Reference | None) -> tuple[float, float]:
    """Every estimate, and as much of the intervals as leaves the typical one readable."""
    fixed = [at for row in rows for at in (row.value, row.mark) if at is not None]
    fixed += [reference.value] if reference else []
    ends, widths = [], []
    for row in rows:
        low, high = row.interval or (None, None)
        if row.value is not None and (low is None) != (high is None):
            # An open side gets as much room as the closed one.
            closed = high if low is None else low
            low, high = sorted((closed or 0, 2 * row.value - (closed or 0)))
        if low is not None and high is not None:
            ends += [low, high]
            widths.append(high - low)
    if not fixed or not widths:
        return extent(fixed + ends)
    reach = _LONGEST_REACH * median_low(widths)
    least, most = min(fixed) - reach, max(fixed) + reach
    return extent(fixed + [min(max(end, least), most) for end in ends])


def _draw_interval(
    canvas: Canvas, scale: Scale, interval: Interval, y: float, colour: str, width: float
) -> None:
    xs = []
    for end, edge, inward in zip(interval, (scale.start, scale.end), (5, -5), strict=True):
        if end is not None and scale.covers(end):
            xs.append(scale(end))
        else:
            xs.append(edge)
            canvas.line(((edge + inward, y - 4), (edge, y), (edge + inward, y + 4)), colour, width)
    canvas.line(((xs[0], y), (xs[1], y)), colour, width)


def _draw_mark(canvas: Canvas, scale: Scale, row: Row, y: float, reach: float) -> None:
    if row.mark is not None:
        x = scale(row.mark)
        canvas.line(((x, y - reach), (x, y + reach)), canvas.palette.text)
