"""What to draw, in CSS pixels from the top left. A chart fills its canvas from the top down."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from generator.drawing.colours import grid_colour, legible_palette, mix, readable
from generator.drawing.text import Font, text_width, without_widow, wrap
from generator.model.drawings import WIDE_WIDTH, Style
from generator.text.labels import abbreviated, clean

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

# Nothing is smaller than 13px, which a compact chart on a 375px phone shows at 11px.
SMALL = Font(13)
SMALL_BOLD = Font(13, bold=True)
LABEL = Font(14)
LABEL_BOLD = Font(14, bold=True)
# A title and a subtitle, for a compact chart and for a wide one.
_HEADING_FONTS = (Font(18.5, bold=True), Font(14.5)), (Font(22, bold=True), Font(15.5))
_SEPARATORS = str.maketrans(";|", ",/")  # of a readout, which a name may contain
_ANCHOR_SHARE = {"start": 0, "middle": 0.5, "end": 1}
# In pixels. Where edges meet, a last digit that differs between systems must not move a label.
_ROUNDING_ERROR = 1e-6


class Layer(IntEnum):
    """From the back to the front. Text goes over them all."""

    TRACK = 0
    GRID = 1
    REFERENCE = 2
    CLEARING = 3  # paper behind a label
    AREA = 4
    RULE = 5
    LINE = 6
    DOT = 7
    HOLE = 8
    TICK = 9


class Ink(NamedTuple):
    layer: Layer
    stroke: str | None = None
    width: float = 1
    fill: str | None = None
    opacity: float = 1  # of the fill
    dashed: bool = False
    round_ends: bool = False


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def touches(self, other: "Box") -> bool:
        across = min(other.right - self.left, self.right - other.left)
        return min(across, other.bottom - self.top, self.bottom - other.top) > _ROUNDING_ERROR

    def holds(self, other: "Box") -> bool:
        across = min(other.left - self.left, self.right - other.right)
        return min(across, other.top - self.top, self.bottom - other.bottom) > -_ROUNDING_ERROR

    def grown(self, x: float, y: float) -> "Box":
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)


class TextLine(NamedTuple):
    text: str
    x: float
    y: float  # the baseline
    font: Font
    colour: str
    anchor: Anchor

    def left(self, width: float) -> float:
        return self.x - width * _ANCHOR_SHARE[self.anchor]

    @property
    def box(self) -> Box:
        width, size = text_width(self.text, self.font), self.font.size
        left = self.left(width)
        return Box(left, self.y - 0.85 * size, left + width, self.y + 0.22 * size)


class Canvas:
    """`y` is where the next block goes. `spell` rewrites what the output cannot show."""

    def __init__(self, style: Style, spell: Callable[[str], str] = str) -> None:
        self.style = style
        self.palette = legible_palette(style.palette)
        self.is_wide = style.width >= WIDE_WIDTH
        self.left, self.right = 1.0, style.width - 1.0
        self.y = 2.0
        self.title = self.alt = self.stops = ""
        self.shapes: dict[Ink, list[Sequence[Point]]] = {}  # a path an ink keeps files small
        self.texts: list[TextLine] = []
        self._spell = spell

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> int:
        return round(self.y) + 2

    def tint(self, colour: str, strength: float) -> str:
        """The colour thinned with paper."""
        return mix(self.palette.paper, colour, strength)

    # Blocks

    def heading(self, finding: str, subtitle: str, details: str, title: str | None = None) -> None:
        """Writes the finding, or an author's title, and what is plotted. `details` are alt text."""
        self.title, self.alt = clean(title or finding), clean(f"{finding}. {details}.")
        large, small = _HEADING_FONTS[self.is_wide]
        self.paragraph(self.title, large, self.palette.text, lines=5)
        self.y += 3
        self.paragraph(subtitle, small, self.palette.muted, lines=4)
        self.y += 12

    def note(self, text: str) -> None:
        """Small print under the plot."""
        if text:
            self.y += 5
            self.paragraph(text, SMALL, self.palette.muted, lines=4)

    def paragraph(self, text: str, font: Font, colour: str, lines: int) -> None:
        for line in without_widow(self.fit(text, font, self.width, lines), font, self.width):
            self.text(line, self.left, self.y + font.size * 0.95, font, colour)
            self.y += font.line

    def key(self, entries: Iterable[tuple[str, Ink]]) -> None:
        """A legend, for when labels find no room on the marks."""
        x = self.left
        self.y += 6
        for label, ink in entries:
            text = "".join(self.fit(label, SMALL, self.width - 26))
            width = 26 + text_width(text, SMALL)
            if x + width > self.right:
                x, self.y = self.left, self.y + SMALL.line + 2
            self.shape([(x, self.y + 7), (x + 20, self.y + 7)], ink._replace(fill=None))
            self.text(text, x + 26, self.y + 11, SMALL, self.palette.text)
            x += width + 14
        self.y += SMALL.line

    def readout(
        self, box: Box, lines: Sequence[str], stops: Iterable[tuple[float, Sequence[str]]]
    ) -> None:
        """Sets what a reader is told on pointing at an x: its words go in the gaps {1}, {2}, ..."""
        rows = [(f"{box.top:.0f}", f"{box.bottom:.0f}"), lines]
        rows += [(f"{x:.0f}", *words) for x, words in stops]
        self.stops = ";".join(
            "|".join(clean(each).translate(_SEPARATORS) for each in row) for row in rows
        )

    # Text

    def printable(self, text: str) -> str:
        return self._spell(clean(text))

    def fit(self, text: str, font: Font, width: float, lines: int = 1) -> list[str]:
        """Anyone's text as lines that are safe to draw within this width."""
        return wrap(self.printable(text), font, width, lines)

    def fit_name(
        self, name: str, names: Iterable[str], font: Font, width: float, lines: int
    ) -> list[str]:
        """Like `fit`, but never leaves out what tells this name from the others."""

        def fits(text: str) -> bool:
            return len(wrap(text, font, width, lines + 1)) <= lines

        short = abbreviated(self.printable(name), map(self.printable, names), fits)
        return wrap(short, font, width, lines)

    def text(
        self, line: str, x: float, y: float, font: Font, colour: str, anchor: Anchor = "start"
    ) -> TextLine:
        """Draws a line from `fit`, or our own, moving it sideways if it would leave the canvas."""
        text = TextLine(line, x, y, font, readable(colour, self.palette.paper), anchor)
        box = text.box
        if shift := max(0, self.left - box.left) or min(0, self.right - box.right):
            text = text._replace(x=x + shift)
        self.texts.append(text)
        return text

    def clear_behind(self, box: Box) -> None:
        """Keeps gridlines out of a label."""
        self.rectangle(box.grown(2, 0), self.palette.paper, Layer.CLEARING)

    # Marks

    def shape(self, points: Sequence[Point], ink: Ink) -> None:
        if len(points) > 1:
            self.shapes.setdefault(ink, []).append(points)

    def line(self, points: Sequence[Point], colour: str, width: float = 2) -> None:
        self.shape(points, Ink(Layer.LINE, colour, width))

    def gridline(self, start: Point, end: Point) -> None:
        self.shape((start, end), Ink(Layer.GRID, grid_colour(self.palette)))

    def rule(self, start: Point, end: Point, colour: str, *, dashed: bool = False) -> None:
        """A line to read against: zero, a target, an axis."""
        self.shape((start, end), Ink(Layer.RULE, colour, dashed=dashed))

    def area(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        self.shape(points, Ink(Layer.AREA, fill=colour, opacity=opacity))

    def rectangle(self, box: Box, colour: str, layer: Layer = Layer.AREA) -> None:
        left, top, right, bottom = box
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        self.shape(corners, Ink(layer, fill=colour))

    def dot(self, x: float, y: float, colour: str, size: float = 10, hollow: bool = False) -> None:
        # The round ends of a very short line: a tenth of the bytes of four curves.
        points = ((x - 0.1, y), (x + 0.1, y))
        self.shape(points, Ink(Layer.DOT, colour, size, round_ends=True))
        if hollow:
            self.shape(points, Ink(Layer.HOLE, self.palette.paper, size * 0.6, round_ends=True))
