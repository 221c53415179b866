"""Plots with a row for each thing: intervals (a forest plot) and bars."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from generator.drawing.axes import Scale, extent, label_axis, round_ticks, ticks_across
from generator.drawing.canvas import LABEL, LABEL_BOLD, SMALL, Anchor, Box, Canvas, Ink, Layer
from generator.drawing.colours import track_colour
from generator.drawing.text import Font, shorten_middle, text_width
from generator.model.results import Interval
from generator.text.numbers import Format

_GAP = 12  # between columns
_TRACK_PADDING = 2
_ABOVE_LABEL = 6  # so that a label is nearer its own mark than the one before
_SIDE_SHARE = 0.36  # of the width: labels that need more go above their marks
_LONGEST_REACH = 2.5  # typical interval widths past the estimates; beyond, an arrow stands in


class PlotRow(NamedTuple):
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


class ReferenceLine(NamedTuple):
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
    rows: Sequence[PlotRow],
    number: Format,
    reference: ReferenceLine | None = None,
    spacing: Spacing | None = None,
) -> bool:
    """A dot and a line for each row. True if it drew any arrow."""
    span = _interval_extent(rows, reference)
    spacing = spacing or Spacing(gap={1: 40, 2: 24}.get(len(rows), 15 if len(rows) < 9 else 10))
    scale, centres = frame_rows(canvas, rows, span, number, spacing, reference)
    for row, y in zip(rows, centres, strict=True):
        if row.interval:
            _draw_interval(canvas, scale, row.interval, y, row.colour, 3 if row.bold else 2)
        if row.value is not None:
            canvas.dot(scale(row.value), y, row.colour, hollow=row.hollow)
        _draw_mark(canvas, scale, row, y, 7)
    if len(rows) == 1 and canvas.y - centres[0] > 40:  # a lone interval has room for its figures
        _label_ends(canvas, scale, rows[0], centres[0], number)
    ends = (end for row in rows for end in row.interval or ())
    return any(end is None or not scale.covers(end) for end in ends)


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
        _draw_mark(canvas, scale, row, y, reach + 3)


def frame_rows(
    canvas: Canvas,
    rows: Sequence[PlotRow],
    span: tuple[float, float],
    number: Format,
    spacing: Spacing,
    reference: ReferenceLine | None = None,
    column: str = "",
) -> tuple[Scale, list[float]]:
    """Draws labels, texts, grid and axis. Gives the scale and the height of each row's mark.

    `column` heads the rows' texts.
    """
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
    # Labels above their marks would be struck through, so each mark gets a track of its own.
    reach = spacing.band / 2 + _TRACK_PADDING
    tracks = [(top, canvas.y)] if side else [(y - reach, y + reach) for y in centres]
    ticks = ticks_across(canvas, scale, round_ticks(number))
    for upper, lower in tracks:
        if not side:
            track = Box(canvas.left, upper, canvas.right, lower)
            canvas.rectangle(track, track_colour(canvas.palette), Layer.TRACK)
        for value, _ in ticks:
            x = round(scale(value)) + 0.5
            canvas.gridline((x, upper), (x, lower))
        if reference:
            x = round(scale(reference.value)) + 0.5
            colour = reference.colour or canvas.palette.text
            ink = Ink(Layer.REFERENCE, colour, dashed=reference.dashed)
            canvas.shape(((x, upper), (x, lower)), ink)
    label_axis(canvas, scale, ticks)
    return scale, centres


def _side_width(canvas: Canvas, rows: Sequence[PlotRow], lines: int, text_room: float) -> float:
    """The width of a column of labels at the left; 0 where they must go above their marks."""
    room = min(canvas.width * _SIDE_SHARE, canvas.width * 0.58 - text_room - 2 * _GAP)
    widest = 1.0
    for row in rows:
        for text, font, most in ((row.label, row.font, lines), (row.note, SMALL, 2)):
            words = canvas.printable(text).split()
            if any(text_width(word, font) > room for word in words):
                return 0
            wrapped = canvas.fit(text, font, room, most + 1)
            if len(wrapped) > most:
                return 0
            widest = max([widest, *(text_width(line, font) for line in wrapped)])
    return widest + 0.01


def _labels(canvas: Canvas, rows: Sequence[PlotRow], room: float, lines: int) -> list[list[str]]:
    """Each row's lines. Where shortening makes two labels alike, their ends are kept instead."""
    labels = [canvas.fit(row.label, row.font, room, lines) for row in rows]
    names = [canvas.printable(row.label) for row in rows]
    for index, (row, name) in enumerate(zip(rows, names, strict=True)):
        shown = "".join(labels[index]).replace(" ", "")
        if shown != name.replace(" ", ""):
            start = name[: len(shown) - 1]
            if sum(other.startswith(start) for other in names) > 1:
                labels[index] = [shorten_middle(name, row.font, room)]
    return labels


def _head(canvas: Canvas, scale: Scale, reference: ReferenceLine | None, column: str) -> None:
    muted, baseline, limit = canvas.palette.muted, canvas.y + 10, canvas.right
    for line in canvas.fit(column, SMALL, canvas.width / 2):
        limit = canvas.text(line, canvas.right, baseline, SMALL, muted, "end").box.left - _GAP
    if reference and reference.label:
        line = "".join(canvas.fit(reference.label, SMALL, (limit - canvas.left) * 0.8))
        x = min(scale(reference.value), limit - text_width(line, SMALL) / 2)
        canvas.text(line, x, baseline, SMALL, reference.colour or muted, "middle")
    if column or (reference and reference.label):
        canvas.y += 16


def _label_row(
    canvas: Canvas, row: PlotRow, lines: list[str], side: float, spacing: Spacing
) -> float:
    """Writes one row at the canvas's `y` and moves past it. Gives the height for its mark."""
    palette = canvas.palette
    block = [(line, row.font, palette.text) for line in lines]
    notes = canvas.fit(row.note, SMALL, side or canvas.width, 2)
    block += [(line, SMALL, palette.muted) for line in notes]
    block_height = LABEL.line * len(block)
    if side:
        height = max(spacing.band + spacing.gap, block_height + 6)
        centre = canvas.y + height / 2
        top, text_top = centre - block_height / 2, centre - LABEL.line / 2
    else:
        top = text_top = canvas.y + _ABOVE_LABEL
        centre = top + block_height + 1 + _TRACK_PADDING + spacing.band / 2
        height = centre + spacing.band / 2 + _TRACK_PADDING - canvas.y
    for index, (line, font, colour) in enumerate(block):
        canvas.text(line, canvas.left, top + LABEL.line * index + 12.5, font, colour)
    if row.text:
        canvas.text(row.text, canvas.right, text_top + 12.5, row.font, palette.text, "end")
    canvas.y += height
    return centre


def _interval_extent(
    rows: Sequence[PlotRow], reference: ReferenceLine | None
) -> tuple[float, float]:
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


def _label_ends(canvas: Canvas, scale: Scale, row: PlotRow, y: float, number: Format) -> None:
    ends = [end for end in row.interval or () if end is not None and scale.covers(end)]
    labels = [number.bare(end, row.interval) for end in ends]
    room = scale(ends[-1]) - scale(ends[0]) if len(ends) == 2 else math.inf
    if room > _GAP + sum(text_width(label, SMALL) for label in labels):
        for end, label in zip(ends, labels, strict=True):
            # Each stands inside its own end, and so never on the reference line just beyond.
            anchor: Anchor = "end" if row.interval and end == row.interval[1] else "start"
            text = canvas.text(label, scale(end), y + 18, SMALL, row.colour, anchor)
            canvas.clear_behind(text.box)


def _draw_mark(canvas: Canvas, scale: Scale, row: PlotRow, y: float, reach: float) -> None:
    if row.mark is not None:
        x = scale(row.mark)
        canvas.line(((x, y - reach), (x, y + reach)), canvas.palette.text)
