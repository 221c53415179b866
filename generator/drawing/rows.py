"""Plots with a row for each thing: intervals (a forest plot) and bars."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from generator.drawing.axes import Scale, extent, label_axis, round_ticks, ticks_across
from generator.drawing.canvas import LABEL, LABEL_BOLD, SMALL, Anchor, Box, Canvas, Ink, Layer
from generator.drawing.colours import track_colour
from generator.drawing.text import Font, text_width
from generator.model.results import Interval
from generator.text.numbers import Format

_GAP = 12  # between columns
_TRACK_PADDING = 2
_ABOVE_LABEL = 6  # so that a label is nearer its own mark than the one before
_SIDE_SHARE = 0.36  # of the width: labels that need more go above their marks
_LONGEST_REACH = 2.5  # typical interval widths past the estimates; beyond, an arrow stands in
_WORTH_CUTTING = 1.6  # times as wide as a scale would be with those arrows
_WILD = 6  # times as wide as a scale would be without its few furthest rows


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
        _draw_mark(canvas, scale, row, y, 13 if large else 10)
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
    references: Sequence[ReferenceLine] = (),
    column: str = "",
    peers: Sequence[PlotRow] = (),
) -> tuple[Scale, list[float]]:
    """Draws labels, texts, grid and axis. Gives the scale and the height of each row's mark.

    `column` heads the rows' texts.
    """
    rows = [row._replace(text=canvas.printable(row.text)) for row in rows]
    text_room = max(text_width(row.text, row.font) for row in peers or rows)
    side = _side_width(canvas, peers or rows, spacing.lines, text_room)
    start = canvas.left + (side + _GAP if side else 5)
    scale = Scale(*span, start, canvas.right - (text_room + _GAP if side and text_room else 5))
    _head(canvas, scale, references, column)
    top = canvas.y
    names = [each.label for each in rows] + [each.label for each in references]
    room = side or canvas.width - text_room - _GAP
    labels = [canvas.fit_name(row.label, names, row.font, room, spacing.lines) for row in rows]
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
        for reference in references:
            x = round(scale(reference.value)) + 0.5
            colour = reference.colour or canvas.palette.text
            ink = Ink(
                Layer.REFERENCE, colour, 1.5 if reference.dashed else 1, dashed=reference.dashed
            )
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


def _head(canvas: Canvas, scale: Scale, references: Sequence[ReferenceLine], column: str) -> None:
    """Names the column of figures and each line, on further rows where the names would meet."""
    muted, limit = canvas.palette.muted, canvas.right
    for line in canvas.fit(column, SMALL, canvas.width / 2):
        limit = canvas.text(line, limit, canvas.y + 10, SMALL, muted, "end").box.left - _GAP
    edge = -math.inf
    named = sorted(each for each in references if each.label)
    for value, label, colour, _ in named:
        line = "".join(canvas.fit(label, SMALL, (limit - canvas.left) * 0.9))
        half = text_width(line, SMALL) / 2
        x = max(min(scale(value), limit - half), canvas.left + half)
        canvas.y += SMALL.line * (x - half < edge)
        edge = (
            canvas.text(line, x, canvas.y + 10, SMALL, colour or muted, "middle").box.right + _GAP
        )
    canvas.y += SMALL.line * bool(column or named)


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


def row_extent(rows: Sequence[PlotRow], lines: Sequence[float] = ()) -> tuple[float, float]:
    """Chooses a scale for the rows, less any few that lie so far out as to flatten the rest."""
    fixed = [*lines, *(row.mark for row in rows if row.mark is not None)]
    span, whole = _interval_extent(rows, fixed), _interval_extent(rows, fixed, math.inf)
    plain = span if whole[1] - whole[0] > _WORTH_CUTTING * (span[1] - span[0]) else whole
    values = [row.value for row in rows if row.value is not None]
    if len(values) < 2 or len({*values, *lines}) < 3:
        return plain
    centre = median_low([*values, *lines[:1]])
    nearest = sorted(rows, key=lambda row: 0 if row.value is None else abs(row.value - centre))
    for dropped in range(1, max(1, len(values) // 5) + 1):
        low, high = _interval_extent(nearest[:-dropped], fixed)
        if (high - low) * _WILD < span[1] - span[0]:
            # With room for an arrowhead, clear of the rest.
            room = (high - low) * 0.15
            beyond = [row.value for row in nearest[-dropped:] if row.value is not None]
            return low - room * (min(beyond) < low), high + room * (max(beyond) > high)
    return plain


def _interval_extent(
    rows: Sequence[PlotRow], lines: list[float], longest: float = _LONGEST_REACH
) -> tuple[float, float]:
    """Every estimate, and as much of the intervals as leaves the typical one readable."""
    fixed = lines + [row.value for row in rows if row.value is not None]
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
    reach = longest * (median_low(widths) or math.ulp(0))
    least, most = min(fixed) - reach, max(fixed) + reach
    return extent(fixed + [min(max(end, least), most) for end in ends])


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
    if room > _GAP + sum(text_width(label, SMALL) for label in labels):
        for end, label in zip(ends, labels, strict=True):
            # Each stands inside its own end, and so never on the reference line just beyond.
            anchor: Anchor = "end" if row.interval and end == row.interval[1] else "start"
            text = canvas.text(label, scale(end), y + 18, SMALL, row.colour, anchor)
            canvas.clear_behind(text.box)


def _draw_mark(canvas: Canvas, scale: Scale, row: PlotRow, y: float, reach: float) -> None:
    if row.mark is not None:
        x = scale(row.mark)
        canvas.shape(((x, y - reach), (x, y + reach)), Ink(Layer.TICK, canvas.palette.text, 2))
