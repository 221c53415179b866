"""Text as outlines, for pictures that must look the same without the reader's fonts."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from generator.drawing.canvas import Canvas, Ink, Layer, Point
from generator.drawing.fonts import font_files
from generator.drawing.paint import graphics_context, paint, rgba
from generator.drawing.text import Font, text_width
from generator.text.labels import LEFT_TO_RIGHT

Glyph = tuple[str, float, float]  # its name, and where it stands

_EM = 100  # the size at which glyphs are kept
_END = "|"  # where this lands, after a line, is the line's width
_PLAIN = re.compile("[ -~À-ÿ£€–—‘’“”…−]*")
_LEAST_SNAPPED = 20  # pixels; smaller text would be spaced unevenly
_shapes: dict[str, tuple[NDArray[np.float64], NDArray[np.uint8]]] = {}


class SetLine(NamedTuple):
    """A line of text as glyphs, in a renderer's pixels, whose y runs upward."""

    names: list[str]
    origins: list[Point]
    stretch: tuple[float, float]  # from the size at which glyphs are kept
    width: float


def glyph_outline(name: str, stretch: tuple[float, float]) -> Path:
    return _outline(SetLine([name], [(0, 0)], stretch, 0))


def paint_with_text(canvas: Canvas, renderer: RendererBase, place: Transform) -> None:
    paint(canvas, renderer, place)
    (zoom, _, left), (_, _, top), _ = place.get_matrix().tolist()
    context = graphics_context(renderer, Ink(Layer.LINE))
    context.set_snap(False)
    for text in canvas.texts:
        if text.text.strip():
            line = set_line(text.text, text.font, zoom)
            x, y = left + text.left(line.width / zoom) * zoom, top - text.y * zoom
            shift = Affine2D.from_values(1, 0, 0, 1, round(x), round(y))
            renderer.draw_path(context, _outline(line), shift, rgba(text.colour))
    context.restore()


def set_line(text: str, font: Font, zoom: float) -> SetLine:
    plain = bool(_PLAIN.fullmatch(text))
    glyphs, width = (_by_pairs if plain else _shaped)(text, font.bold, font.serif)
    if not glyphs or width <= 0:
        return SetLine([], [], (1, 1), 0)
    up = font.size * zoom / _EM
    # Letters from other fonts were laid out with estimated widths, which no line may outgrow.
    across = min(up, text_width(text, font) * zoom / width)
    origins = [(x * across, y * up) for _, x, y in glyphs]
    if font.size * zoom >= _LEAST_SNAPPED and plain:
        # A letter then has the same pixels each time, which compresses.
        origins = [(round(x), 0) for x, _ in origins]
    return SetLine([name for name, _, _ in glyphs], origins, (across, up), width * across)


def _outline(line: SetLine) -> Path:
    if not line.names:
        return Path(np.empty((0, 2)))
    outlines, codes = zip(*(_shapes[name] for name in line.names), strict=True)
    vertices = np.concatenate(outlines) * line.stretch
    vertices += np.repeat(line.origins, [len(outline) for outline in outlines], axis=0)
    path = Path(vertices, np.concatenate(codes))
    path.should_simplify = False
    return path


def _by_pairs(text: str, bold: bool, serif: bool) -> tuple[list[Glyph], float]:
    """Shaping is slow, and in plain text only its next neighbour moves a letter."""
    glyphs, x = [], 0.0
    for char, following in zip(text, text[1:] + _END, strict=True):
        name, advance = _pair(char + following, bold, serif)
        glyphs.append((name, x, 0.0))
        x += advance
    return glyphs, x


@lru_cache(maxsize=20_000)
def _pair(letters: str, bold: bool, serif: bool) -> tuple[str, float]:
    """The first letter's glyph, and how far on the second one stands."""
    (name, _, _), (_, advance, _) = _placed(letters, bold, serif)
    return name, advance


def _shaped(text: str, bold: bool, serif: bool) -> tuple[list[Glyph], float]:
    *glyphs, (_, width, _) = _placed(f"{LEFT_TO_RIGHT}{text}{LEFT_TO_RIGHT}{_END}", bold, serif)
    return glyphs, width


def _placed(text: str, bold: bool, serif: bool) -> list[Glyph]:
    font = get_font(font_files(text, bold, serif))
    font.set_size(_EM, 72)
    glyphs, shapes, _ = text_to_path.get_glyphs_with_font(
        font, text, _shapes, return_new_glyphs_only=True, features=("-liga",)
    )
    _shapes.update(shapes)
    return [(name, x, y) for name, x, y, _ in glyphs]
