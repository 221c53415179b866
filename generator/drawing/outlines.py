"""Text as outlines, for pictures that must look the same without the reader's fonts."""

import re
from functools import lru_cache

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from generator.drawing.canvas import Canvas, Ink, Layer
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


def paint_with_text(canvas: Canvas, renderer: RendererBase, place: Transform) -> None:
    paint(canvas, renderer, place)
    (zoom, _, left), (_, _, top), _ = place.get_matrix().tolist()
    context = graphics_context(renderer, Ink(Layer.LINE))
    context.set_snap(False)
    for text in canvas.texts:
        if text.text.strip():
            path, width = _line(text.text, text.font, zoom)
            x, y = left + text.left(width / zoom) * zoom, top - text.y * zoom
            shift = Affine2D.from_values(1, 0, 0, 1, round(x), round(y))
            renderer.draw_path(context, path, shift, rgba(text.colour))
    context.restore()


@lru_cache(maxsize=256)
def _line(text: str, font: Font, zoom: float) -> tuple[Path, float]:
    """The outline and its width, in the renderer's pixels."""
    plain = bool(_PLAIN.fullmatch(text))
    glyphs, width = (_by_pairs if plain else _shaped)(text, font.bold, font.serif)
    if not glyphs or width <= 0:
        return Path(np.empty((0, 2))), 0
    up = font.size * zoom / _EM
    # Letters from other fonts were laid out with estimated widths, which no line may outgrow.
    across = min(up, text_width(text, font) * zoom / width)
    origins = np.array([(x * across, y * up) for _, x, y in glyphs])
    if font.size * zoom >= _LEAST_SNAPPED and plain:
        origins = origins.round()  # a letter then has the same pixels each time, which compresses
    outlines, codes = zip(*(_shapes[name] for name, _, _ in glyphs), strict=True)
    vertices = np.concatenate(outlines) * (across, up)
    vertices += origins.repeat([len(outline) for outline in outlines], axis=0)
    path = Path(vertices, np.concatenate(codes))
    path.should_simplify = False
    return path, width * across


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
