"""Text as outlines, for pictures that must look the same without the reader's fonts."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from generator.figures.canvas import Ink, Layer, Text
from generator.figures.fonts import font_files
from generator.figures.paint import graphics_context, rgba
from generator.figures.text import Font, text_width
from generator.wording.charts import LEFT_TO_RIGHT, is_right_to_left

Glyph = tuple[str, float, float]  # its name, and where it stands

_EM = 100  # the size at which glyphs are kept
_SANS_ENLARGED = 1.08  # Source Sans is smaller than Arial of the same size
_SPACE = 0.22 * _EM
_LEAST_SNAPPED = 20  # pixels; smaller text would be spaced unevenly
_shapes: dict[str, tuple[NDArray[np.float64], NDArray[np.uint8]]] = {}


def letter(renderer: RendererBase, texts: Sequence[Text], place: Transform) -> None:
    (zoom, _, left), (_, _, top), _ = place.get_matrix().tolist()
    context = graphics_context(renderer, Ink(Layer.LINE))
    context.set_snap(False)
    for text in texts:
        if text.text.strip():
            path, width = _line(text.text, text.font, zoom)
            x, y = left + text.left(width / zoom) * zoom, top - text.y * zoom
            shift = Affine2D.from_values(1, 0, 0, 1, round(x), round(y))
            renderer.draw_path(context, path, shift, rgba(text.colour))
    context.restore()


@lru_cache(maxsize=256)
def _line(text: str, font: Font, zoom: float) -> tuple[Path, float]:
    """The outline and its width, in the renderer's pixels."""
    joined = is_right_to_left(text)  # shaping then decides the order of the words
    words = [LEFT_TO_RIGHT + text] if joined else text.split(" ")
    glyphs: list[Glyph] = []
    width = -_SPACE
    for word in words:
        placed, advance = _word(word, font.bold, font.serif)
        glyphs += [(name, width + _SPACE + x, y) for name, x, y in placed]
        width += _SPACE + advance
    if not glyphs or width <= 0:
        return Path(np.empty((0, 2))), 0
    up = font.size * zoom / _EM * (1 if font.serif else _SANS_ENLARGED)
    # The layout was made with other widths, and holds only if no line outgrows them.
    across = min(up, text_width(text, font) * zoom / width)
    origins = np.array([(x * across, y * up) for _, x, y in glyphs])
    if font.size * zoom >= _LEAST_SNAPPED and not joined:
        origins = origins.round()  # a letter then has the same pixels each time, which compresses
    outlines, codes = zip(*(_shapes[name] for name, _, _ in glyphs), strict=True)
    vertices = np.concatenate(outlines) * (across, up)
    vertices += origins.repeat([len(outline) for outline in outlines], axis=0)
    path = Path(vertices, np.concatenate(codes))
    path.should_simplify = False
    return path, width * across


@lru_cache(maxsize=20_000)
def _word(word: str, bold: bool, serif: bool) -> tuple[list[Glyph], float]:
    font = get_font(font_files(word, bold, serif))
    font.set_size(_EM, 72)
    # Where a final bar lands is the word's width.
    (*placed, bar), shapes, _ = text_to_path.get_glyphs_with_font(
        font, word + LEFT_TO_RIGHT * (not word.isascii()) + "|", _shapes, True
    )
    _shapes.update(shapes)
    return [(name, x, y) for name, x, y, _ in placed], bar[1]
