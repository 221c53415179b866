"""Probability densities: overlaid, a row each, or one difference set against zero."""

from collections.abc import Sequence
from typing import NamedTuple

from generator.drawing.axes import Scale, extent, round_ticks
from generator.drawing.canvas import LABEL, LABEL_BOLD, SMALL, Box, Canvas, Ink, Layer, Point
from generator.drawing.forest import off_scale
from generator.drawing.plot import Extent, Plot, curve
from generator.drawing.row_extent import row_extent
from generator.drawing.rows import PlotRow, Spacing, frame_rows
from generator.drawing.text import text_width
from generator.model.results import Curve, Interval
from generator.text.numbers import Format

_VISIBLE = 0.004  # of a curve's peak; its tails below this are left out
_VISIBLE_IN_RIDGE = 0.02
_RIDGE_TOLERANCE = 13.5  # in pixels, times its height: crowded rows get the fewest points
_MOST_UNEVEN = 15  # between the peaks of curves that share one scale
_FILL = 0.25


class Density(NamedTuple):
    label: str
    colour: str
    curve: Curve
    detail: str = ""
    bold: bool = False
    dashed: bool = False


def can_overlay(densities: Sequence[Density]) -> bool:
    """Whether the tallest curve would leave the others a shape."""
    peaks = [max(density.curve.y) for density in densities]
    return max(peaks) <= _MOST_UNEVEN * min(peaks)


def visible_span(curves: Sequence[Curve]) -> Extent:
    spans = [_visible(each) for each in curves]
    return extent((end for span in spans for end in span), margin=0)


def overlay(
    canvas: Canvas,
    densities: Sequence[Density],
    number: Format,
    span: Extent,
    x_title: str = "",
    ceiling: float | None = None,
) -> None:
    """Curves on one scale, each labelled by its peak. A dashed one is not filled."""
    ceiling = ceiling or max(max(each.curve.y) for each in densities if not each.dashed)
    plot = Plot(canvas, span, (0, ceiling * 1.32), round_ticks(number), x_title=x_title)
    drawn = []
    for density in densities:
        points = _outline(plot.x, plot.y, density.curve)
        ink = _ink(density.colour, 2, density.dashed)
        plot.draw(points if density.dashed else _grounded(points, plot.y), ink)
        drawn.append((density, points, ink))
    names = [density.label for density in densities]
    unplaced = [
        (": ".join(filter(None, (density.label, density.detail))), ink)
        for density, points, ink in drawn
        if not plot.label(density.label, density.detail, _from_peak(points), density.colour, names)
    ]
    if unplaced:
        canvas.key(unplaced)


def ridges(
    canvas: Canvas, densities: Sequence[Density], number: Format, span: Extent, column: str = ""
) -> None:
    """A row for each curve, scaled to its own peak."""
    rows = [PlotRow(d.label, d.colour, text=d.detail, bold=d.bold) for d in densities]
    spacing = Spacing(band={2: 64, 3: 48}.get(len(rows), 28 if len(rows) < 9 else 18), gap=6)
    # A prior is drawn only as far as the rest reach.
    if len(spread := [_as_interval(each.curve) for each in densities if not each.dashed]) > 2:
        low, high = row_extent(spread)
        span = max(low, span[0]), min(high, span[1])
    scale, centres = frame_rows(canvas, rows, span, number, spacing, column=column)
    for density, centre in zip(densities, centres, strict=True):
        peak = _peak(density.curve)
        if not (density.dashed or scale.covers(peak)):
            off_scale(canvas, scale, peak, centre, density.colour)
            figure = number.bare(peak)
            x = scale.start + 15 if peak < scale.low else scale.end - 15 - text_width(figure, SMALL)
            canvas.text(figure, x, centre + 4, SMALL, density.colour)
        floor = round(centre + spacing.band / 2)
        height = Scale(0, max(density.curve.y), floor, floor - spacing.band)
        points = _ridge(scale, height, density.curve)
        ink = _ink(density.colour, 1.5, density.dashed)
        canvas.shape(points if density.dashed else _grounded(points, height), ink)


def zero_plot(canvas: Canvas, span: Extent, peak: float, number: Format) -> Plot:
    """Axes for a difference, which always show zero."""
    span = extent((*span, 0.0), margin=0.02)
    plot = Plot(canvas, span, (0, peak * 1.06), round_ticks(number), height=80 + canvas.width / 7)
    x = round(plot.x(0)) + 0.5
    canvas.shape(((x, plot.y.start), (x, plot.y.end)), Ink(Layer.TICK, canvas.palette.text, 2))
    return plot


def shade_sides(plot: Plot, density: Curve, below: str, above: str, at: float = 0) -> None:
    """Draws the curve in one colour below a value and another above it."""
    x = plot.x(at)
    sides = Scale(plot.x.low, at, plot.x.start, x), Scale(at, plot.x.high, x, plot.x.end)
    for side, colour in zip(sides, (below, above), strict=True):
        if side.low < side.high:
            points = _outline(side, plot.y, density)
            plot.canvas.shape(_grounded(points, plot.y), _ink(colour, 2))


def side_labels(canvas: Canvas, sides: Sequence[tuple[str, str, str]]) -> None:
    """Writes a figure and its meaning, in a colour, over each side of zero: the left one first."""
    for index, (figure, meaning, colour) in enumerate(sides):
        x = canvas.right if index else canvas.left
        canvas.text(figure, x, canvas.y + 11, LABEL_BOLD, colour, "end" if index else "start")
        canvas.text(meaning, x, canvas.y + 27, SMALL, colour, "end" if index else "start")
    canvas.y += 36


def panel(canvas: Canvas, lines: Sequence[str]) -> None:
    """A box of findings over the plot, the first in bold."""
    top, palette, width = canvas.y, canvas.palette, 0.0
    canvas.y += 6
    for index, text in enumerate(lines):
        font = LABEL if index else LABEL_BOLD
        for line in canvas.fit(text, font, canvas.width - 20, 3):
            canvas.text(line, canvas.left + 10, canvas.y + 13, font, palette.text)
            width = max(width, text_width(line, font))
            canvas.y += font.line + 1
    canvas.rectangle(Box(canvas.left, top, canvas.left + width + 20, canvas.y + 7), palette.panel)
    canvas.y += 17


def bracket(canvas: Canvas, scale: Scale, interval: Interval, text: str, colour: str) -> None:
    """An interval under the axis."""
    low, high = interval
    left = scale.start if low is None else scale.clamped(low)
    right = scale.end if high is None else scale.clamped(high)
    y = canvas.y + 8
    canvas.line(((left, y - 5), (left, y), (right, y), (right, y - 5)), colour, 1.5)
    canvas.y = y + 3
    for line in canvas.fit(text, SMALL, canvas.width, 2):
        canvas.text(line, (left + right) / 2, canvas.y + 12, SMALL, colour, "middle")
        canvas.y += SMALL.line
    canvas.y += 2


def _ink(colour: str, width: float, dashed: bool = False) -> Ink:
    if dashed:
        return Ink(Layer.LINE, colour, 1.5, dashed=True)
    return Ink(Layer.LINE, colour, width, fill=colour, opacity=_FILL)


def _peak(density: Curve) -> float:
    return density.x[density.y.index(max(density.y))]


def _as_interval(density: Curve) -> PlotRow:
    return PlotRow("", "", _peak(density), _visible(density))


def _visible(density: Curve, share: float = _VISIBLE) -> Extent:
    floor = max(density.y) * share
    shown = [index for index, height in enumerate(density.y) if height >= floor]
    return density.x[max(0, shown[0] - 1)], density.x[min(len(density.x) - 1, shown[-1] + 1)]


def _outline(x: Scale, y: Scale, density: Curve) -> list[Point]:
    if density.x[-1] <= x.low or density.x[0] >= x.high:
        return []
    return curve(x, y, density.x, density.y)


def _ridge(x: Scale, y: Scale, density: Curve) -> list[Point]:
    """So low a curve looks the same without its far tails and with rounder numbers."""
    low, high = _visible(density, _VISIBLE_IN_RIDGE)
    low, high = max(low, x.low), min(high, x.high)
    if low >= high:
        return []
    tolerance = _RIDGE_TOLERANCE / (y.start - y.end)
    points = curve(Scale(low, high, x(low), x(high)), y, density.x, density.y, tolerance)
    return [(round(at), y.start if y.start - up < 0.75 else round(up * 2) / 2) for at, up in points]


def _grounded(points: list[Point], y: Scale) -> list[Point]:
    """With both ends taken down to the baseline, where they are not there already."""
    if not points:
        return points
    first, last = ([(x, y.start)] * (y.start - at > 0.3) for x, at in (points[0], points[-1]))
    return first + points + last


def _from_peak(points: list[Point]) -> list[Point]:
    return sorted(points, key=lambda point: point[1])
