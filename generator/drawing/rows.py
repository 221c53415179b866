"""The frame of any plot with a row for each thing: its labels, figures, grid and axis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from generator.drawing.axes import Scale, label_axis, round_ticks, ticks_across
from generator.drawing.canvas import LABEL, LABEL_BOLD, SMALL, Box, Canvas, Ink, Layer
from generator.drawing.colours import track_colour
from generator.drawing.text import Font, text_width
from generator.model.results import Interval
from generator.text.numbers import Format

COLUMN_GAP = 12
_TRACK_PADDING = 2
_ABOVE_LABEL = 6  # so that a label is nearer its own mark than the one before
_SIDE_SHARE = 0.36  # of the width: labels that need more go above their marks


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
    start = canvas.left + (side + COLUMN_GAP if side else 5)
    scale = Scale(
        *span, start, canvas.right - (text_room + COLUMN_GAP if side and text_room else 5)
    )
    _head(canvas, scale, references, column)
    top = canvas.y
    names = [each.label for each in rows] + [each.label for each in references]
    room = side or canvas.width - text_room - COLUMN_GAP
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
    room = min(canvas.width * _SIDE_SHARE, canvas.width * 0.58 - text_room - 2 * COLUMN_GAP)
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
        limit = canvas.text(line, limit, canvas.y + 10, SMALL, muted, "end").box.left - COLUMN_GAP
    edge = -math.inf
    named = sorted(each for each in references if each.label)
    for value, label, colour, _ in named:
        line = "".join(canvas.fit(label, SMALL, (limit - canvas.left) * 0.9))
        half = text_width(line, SMALL) / 2
        x = max(min(scale(value), limit - half), canvas.left + half)
        canvas.y += SMALL.line * (x - half < edge)
        edge = (
            canvas.text(line, x, canvas.y + 10, SMALL, colour or muted, "middle").box.right
            + COLUMN_GAP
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


def draw_mark(canvas: Canvas, scale: Scale, row: PlotRow, y: float, reach: float) -> None:
    """Draws the row's upright tick, if it has one."""
    if row.mark is not None:
        x = scale(row.mark)
        canvas.shape(((x, y - reach), (x, y + reach)), Ink(Layer.TICK, canvas.palette.text, 2))
