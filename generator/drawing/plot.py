"""Plots with two axes: lines, bands and columns, with labels that find their own room."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from generator.drawing.axes import Scale, Ticker, label_axis, ticks_across, ticks_up
from generator.drawing.canvas import SMALL, SMALL_BOLD, Anchor, Box, Canvas, Ink, Point
from generator.drawing.text import text_width

Extent = tuple[float, float]
Values = Sequence[float]

_TOLERANCE = 0.35  # pixels that a simplified curve may stray
# Where a label may stand around its point, best first: steps across and down.
_DIRECTIONS = ((0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1))
_ANCHORS: dict[int, Anchor] = {-1: "end", 0: "middle", 1: "start"}


class Plot:
    """Draws the grid and axes at once, and leaves the canvas's `y` below them."""

    def __init__(
        self,
        canvas: Canvas,
        x_span: Extent,
        y_span: Extent,
        x_ticks: Ticker,
        y_ticks: Ticker | None = None,  # None for a density, whose height means little
        x_title: str = "",
        height: float | None = None,
    ) -> None:
        self.canvas = canvas
        top = canvas.y + (6 if y_ticks else 0)
        bottom = round(top + (height or 110 + canvas.width * 0.17)) + 0.5
        self.y = Scale(*y_span, bottom, top)
        levels = ticks_up(self.y, y_ticks) if y_ticks else []
        room = max((text_width(label, SMALL) + 7 for _, label in levels), default=0)
        left = canvas.left + round(room)
        self.x = Scale(*x_span, left, canvas.right - 5)
        self.box = Box(left, top - 4, canvas.right, bottom)
        self._taken: list[Box] = []
        self._segments: list[tuple[Point, Point]] = []
        muted = canvas.palette.muted
        for value, label in levels:
            y = round(self.y(value) - 0.5) + 0.5
            canvas.gridline((left, y), (self.x.end, y))
            canvas.text(label, left - 6, y + 4, SMALL, muted, "end")
        canvas.rule((left, bottom), (self.x.end, bottom), muted)
        ticks = ticks_across(canvas, self.x, x_ticks)
        for value, _ in ticks:
            x = round(self.x(value)) + 0.5
            canvas.rule((x, bottom), (x, bottom + 4), muted)
        canvas.y = bottom + 4
        label_axis(canvas, self.x, ticks, x_title)

    def points(self, xs: Values, ys: Values) -> list[Point]:
        """A curve in pixels, held within the plot's height."""
        return curve(self.x, self.y, xs, ys)

    def draw(self, points: Sequence[Point], ink: Ink) -> None:
        """A line that labels keep off."""
        self.canvas.shape(points, ink)
        self._segments += itertools.pairwise(points)

    def level(self, value: float, colour: str, *, dashed: bool = False) -> None:
        y = round(self.y(value) - 0.5) + 0.5
        self._rule((self.x.start, y), (self.x.end, y), colour, dashed)

    def upright(self, value: float, colour: str, *, dashed: bool = False) -> None:
        x = round(self.x(value)) + 0.5
        self._rule((x, self.y.start), (x, self.y.end), colour, dashed)

    def columns(self, edges: Values, heights: Values, colour: str) -> None:
        """Bars between neighbouring edges, as in a histogram."""
        for (low, high), height in zip(itertools.pairwise(edges), heights, strict=True):
            left, right, top = self.x(low), self.x(high), self.y(height)
            if self.y.start - top >= 0.1:
                gap = min(0.5, (right - left) / 8)
                box = Box(left + gap, top, right - gap, self.y.start)
                self.canvas.rectangle(box, colour)
                self._taken.append(box)

    def dot(self, at: Point, colour: str, *, hollow: bool = False) -> None:
        self.canvas.dot(*at, colour, hollow=hollow)
        self._taken.append(Box(*at, *at).grown(5, 5))

    def label(
        self,
        title: str,
        detail: str,
        near: Iterable[Point],
        colour: str,
        others: Sequence[str] = (),
    ) -> bool:
        """Writes a bold title over a plain detail beside one of the points, if there is room."""
        canvas, room = self.canvas, (self.box.right - self.box.left) * 0.45
        lines = [(line, SMALL_BOLD) for line in canvas.fit_name(title, others, SMALL_BOLD, room, 2)]
        lines += [(line, SMALL) for line in canvas.fit(detail, SMALL, room, 2)]
        width = max((text_width(*line) for line in lines), default=0)
        for box, anchor, pointer in self._places(list(near), width, SMALL.line * len(lines)):
            if self.box.holds(box) and self._is_free(box.grown(3, 1)):
                x = {"start": box.left, "middle": box.left + width / 2, "end": box.right}[anchor]
                for index, (line, font) in enumerate(lines):
                    y = box.top + SMALL.line * index + 11.5
                    canvas.text(line, x, y, font, colour, anchor)
                canvas.clear_behind(box)
                canvas.line(pointer, colour, 1)
                self._taken.append(box)
                return True
        return False

    def _rule(self, start: Point, end: Point, colour: str, dashed: bool) -> None:
        self.canvas.rule(start, end, colour, dashed=dashed)
        self._segments.append((start, end))

    def _places(
        self, near: list[Point], width: float, height: float
    ) -> Iterator[tuple[Box, Anchor, list[Point]]]:
        """Boxes around the points, nearest first. A distant one comes with a line to its point."""
        for distance, (x, y), (across, down) in itertools.product((8, 16), near, _DIRECTIONS):
            left = x + across * distance + (across - 1) * width / 2
            top = y + down * distance * (0.5 if across else 0.8) + (down - 1) * height / 2
            if not across:
                left = min(max(left, self.box.left), self.box.right - width)
            yield Box(left, top, left + width, top + height), _ANCHORS[across], []
        for distance, (x, y), down in itertools.product((26, 42, 58, 74), near[:1], (1, -1)):
            left = min(max(x - width / 2, self.box.left), self.box.right - width)
            top = y + down * distance + (down - 1) * height / 2
            pointer = [(x, y + down * 7), (x, y + down * distance)]
            yield Box(left, top, left + width, top + height), "middle", pointer

    def _is_free(self, box: Box) -> bool:
        return not any(map(box.touches, self._taken)) and not any(
            _crosses(box, start, end) for start, end in self._segments
        )


def curve(x: Scale, y: Scale, xs: Values, ys: Values, tolerance: float = _TOLERANCE) -> list[Point]:
    """In pixels, cut to the range of `x`, flattened at the ends of `y`, with few points."""
    import numpy as np
    from matplotlib.path import Path

    across, up = np.asarray(xs, float), np.asarray(ys, float)
    if across[0] < x.low or across[-1] > x.high:
        cut = np.unique(across.clip(x.low, x.high))
        across, up = cut, np.interp(cut, across, up)
    vertices = np.empty((len(across), 2))
    vertices[:, 0] = x.start + (across - x.low) * ((x.end - x.start) / (x.high - x.low))
    vertices[:, 1] = y.start + (up - y.low) * ((y.end - y.start) / (y.high - y.low))
    path = Path(vertices)
    if up.min() < y.low or up.max() > y.high:
        path = Path(_flattened(vertices.tolist(), y.end, y.start))
    path.should_simplify, path.simplify_threshold = True, tolerance
    kept = np.asarray(path.cleaned(simplify=True).vertices)[:-1]  # the last one only says "stop"
    return [point for point, _ in itertools.groupby(map(tuple, kept.tolist()))]


def _flattened(line: Sequence[Values], top: float, bottom: float) -> list[Point]:
    """Adds a point wherever the line leaves the plot, so that clamping keeps its slope."""
    points = [line[0]]
    for (x0, y0), (x1, y1) in itertools.pairwise(line):
        shares = sorted((edge - y0) / (y1 - y0) for edge in (top, bottom)) if y1 != y0 else []
        points += [(x0 + (x1 - x0) * at, y0 + (y1 - y0) * at) for at in shares if 0 < at < 1]
        points.append((x1, y1))
    return [(x, min(max(y, top), bottom)) for x, y in points]


def _crosses(box: Box, start: Point, end: Point) -> bool:
    (x0, y0), (x1, y1) = (start, end) if start <= end else (end, start)
    if x1 < box.left or x0 > box.right:
        return False
    if x1 > x0:
        slope = (y1 - y0) / (x1 - x0)
        y0, y1 = y0 + slope * max(0, box.left - x0), y1 - slope * max(0, x1 - box.right)
    return min(y0, y1) <= box.bottom and max(y0, y1) >= box.top
