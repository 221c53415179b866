"""Canvases as one small PNG, by matplotlib's Agg renderer."""

import io
import itertools
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray
from PIL import Image

from generator.figures.canvas import Canvas, channels, mix
from generator.figures.outlines import letter
from generator.figures.paint import paint, placement
from generator.model.drawings import Palette

# How much of each colour an edge pixel can have. Few shades compress well.
_SHADES = (0.2, 0.45, 0.75, 1)
_ZLIB_LEVEL = 3


class Placed(NamedTuple):
    canvas: Canvas
    left: float = 0
    top: float = 0
    scale: float = 1


def picture(parts: Sequence[Placed], size: tuple[int, int], palette: Palette) -> Image.Image:
    """In the palette's colours and their shades."""
    width, height = size
    renderer = _renderer(width, height)
    pixels = np.asarray(renderer.buffer_rgba()).view("<u4").reshape(-1)
    paper = int.from_bytes(channels(palette.paper) + b"\xff", "little")
    pixels.fill(paper)
    for canvas, left, top, scale in parts:
        paint(canvas, renderer, placement(left, height - top, scale), letter)
    colours, nearest = _shades(palette)
    inked = np.flatnonzero(pixels != paper)  # a tenth of the picture
    indexes = np.zeros(width * height, np.uint8)
    indexes[inked] = nearest[_coarse(pixels[inked])]
    image = Image.frombuffer("P", size, indexes.data, "raw", "P", 0, 1)
    image.putpalette(colours)
    return image


def png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.save(output, "png", compress_level=_ZLIB_LEVEL)
    return output.getvalue()


@cache
def _renderer(width: int, height: int) -> RendererAgg:
    return RendererAgg(width, height, 72)


def _coarse(pixels: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The top five bits of red, green and blue."""
    return (pixels >> 3 & 0x1F) | (pixels >> 6 & 0x3E0) | (pixels >> 9 & 0x7C00)


@lru_cache(maxsize=4)
def _shades(palette: Palette) -> tuple[bytes, NDArray[np.uint8]]:
    """The picture's colours, paper first, and the nearest of them to every coarse colour."""
    inks = (palette.text, palette.control, palette.treatment, palette.difference)
    shades = (mix(palette.paper, ink, shade) for ink, shade in itertools.product(inks, _SHADES))
    names = (palette.paper, palette.panel, palette.muted, mix(palette.paper, palette.muted, 0.2))
    colours = b"".join(map(channels, (*names, *shades)))
    table = np.frombuffer(colours, np.uint8).reshape(-1, 3).astype(np.int32)
    red, green, blue = ((np.arange(4, 256, 8)[:, None] - channel) ** 2 for channel in table.T)
    distances = blue[:, None, None] + green[None, :, None] + red[None, None, :]
    return colours, distances.argmin(axis=-1).astype(np.uint8).reshape(-1)
