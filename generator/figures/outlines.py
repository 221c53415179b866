"""Text as outlines, for pictures that must look the same without the reader's fonts."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Transform
from numpy.typing import NDArray

from generator.figures.canvas import Ink, Layer, Text
from generator.figures.fonts import font_files
from generator.figures.paint import graphics_context, rgba
from generator.figures.text import text_width

_EM = 100  # the size at which outlines are kept
_SANS_ENLARGED = 1.08  # Source Sans is smaller than Arial of the same size
_SPACE = 0.22 * _EM
_LEFT_TO_RIGHT = "\u200e"
_glyphs: dict[str, tuple[NDArray[np.float64], NDArray[np.uint8]]] = {}


class Outline(NamedTuple):
    vertices: NDArray[np.float64]
    codes: NDArray[np.uint8]
    width: float


def letter(renderer: RendererBase, texts: Sequence[Text], place: Transform) -> None:
    for text in texts:
        outline = _line(text.text, text.font.bold, text.font.serif)
        if not outline.width:
            continue
        scale = text.font.size / _EM * (1 if text.font.serif else _SANS_ENLARGED)
        # The layout was made with other widths, and holds only if no line outgrows them.
        width = min(outline.width * scale, text_width(text.text, text.font))
        vertices = outline.vertices * (width / outline.width, -scale) + (text.left(width), text.y)
        path = Path(vertices, outline.codes)
        path.should_simplify = False
        context = graphics_context(renderer, Ink(Layer.LINE))
        context.set_snap(False)
        renderer.draw_path(context, path, place, rgba(text.colour))
        context.restore()


@lru_cache(maxsize=256)
def _line(text: str, bold: bool, serif: bool) -> Outline:
    if not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        return _word(_LEFT_TO_RIGHT + text, bold, serif)  # shaping decides the order of words
    vertices, codes, x = [], [], 0.0
    for word in text.split(" "):
        outline = _word(word, bold, serif)
        vertices.append(outline.vertices + np.array((x, 0)))
        codes.append(outline.codes)
        x += outline.width + _SPACE
    return Outline(np.concatenate(vertices), np.concatenate(codes), x - _SPACE)


@lru_cache(maxsize=4096)
def _word(word: str, bold: bool, serif: bool) -> Outline:
    font = get_font(font_files(word, bold, serif))
    font.set_size(_EM, 72)
    # Where a final bar lands is the word's width.
    (*placed, bar), shapes, _ = text_to_path.get_glyphs_with_font(
        font, word + _LEFT_TO_RIGHT * (not word.isascii()) + "|", _glyphs, True
    )
    _glyphs.update(shapes)
    vertices = [_glyphs[glyph][0] + (x, y) for glyph, x, y, _ in placed]
    codes = [_glyphs[glyph][1] for glyph, *_ in placed]
    return Outline(
        np.concatenate([np.empty((0, 2)), *vertices]),
        np.concatenate([np.empty(0, np.uint8), *codes]).astype(np.uint8),
        bar[1],
    )
