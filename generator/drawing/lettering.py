"""Text as pixels. Agg paints each glyph once, since thousands of cards share them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from generator.drawing.canvas import Ink, Layer
from generator.drawing.outlines import glyph_outline, set_line
from generator.drawing.paint import graphics_context
from generator.drawing.text import Font

SHADES = 2  # how many strengths of its ink a pixel can have. Few compress well.
_OPAQUE = 255


class Bitmap(NamedTuple):
    """Pixels, and where their top left corner lies from the start of the baseline."""

    left: int
    top: int
    pixels: NDArray[np.uint8]


@lru_cache(maxsize=256)
def line_bitmap(text: str, font: Font, zoom: float) -> tuple[Bitmap | None, float]:
    """Each pixel's shade, from 0 to SHADES; and the line's width."""
    line = set_line(text, font, zoom)
    glyphs = []
    for name, (x, y) in zip(line.names, line.origins, strict=True):
        if glyph := _coverage(name, line.stretch, x % 1, y % 1):
            left, top = glyph.left + int(x // 1), glyph.top - int(y // 1)
            height, width = glyph.pixels.shape
            glyphs.append((left, top, left + width, top + height, glyph.pixels))
    if not glyphs:
        return None, line.width
    lefts, tops, rights, bottoms, _ = zip(*glyphs, strict=True)
    start, peak = min(lefts), min(tops)
    covered = np.zeros((max(bottoms) - peak, max(rights) - start), np.uint16)
    for left, top, right, bottom, pixels in glyphs:
        covered[top - peak : bottom - peak, left - start : right - start] += pixels
    shades = (np.minimum(covered, _OPAQUE) * SHADES + _OPAQUE // 2) // _OPAQUE
    return Bitmap(start, peak, shades.astype(np.uint8)), line.width


@lru_cache(maxsize=4096)
def _coverage(name: str, stretch: tuple[float, float], x: float, y: float) -> Bitmap | None:
    """How much of each pixel a glyph covers, when it starts this far into a pixel."""
    path = glyph_outline(name, stretch)
    points = np.asarray(path.vertices)[np.asarray(path.codes) != path.CLOSEPOLY] + (x, y)
    if not len(points):
        return None
    left, bottom = map(math.floor, points.min(axis=0))
    right, top = map(math.ceil, points.max(axis=0) + 0.01)
    renderer = RendererAgg(right - left, top - bottom, 72)
    renderer.clear()
    context = graphics_context(renderer, Ink(Layer.LINE))
    context.set_snap(False)
    renderer.draw_path(context, path, Affine2D().translate(x - left, y - bottom), (0, 0, 0, 1))
    return Bitmap(left, -top, np.asarray(renderer.buffer_rgba())[..., 3].copy())
