"""Canvases as one small PNG, by matplotlib's Agg renderer."""

import io
import itertools
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray
from PIL import Image

from generator.drawing.canvas import Canvas
from generator.drawing.colours import channels, grid_colour, mix, track_colour
from generator.drawing.outlines import paint_with_text
from generator.drawing.paint import placement
from generator.model.drawings import Palette

# How much of each colour an edge pixel can have. Few shades compress well.
_SHADES = (0.5, 1)
_ZLIB_LEVEL = 5


class Placed(NamedTuple):
    canvas: Canvas
    left: float = 0
    top: float = 0
    scale: float = 1


def picture(parts: Sequence[Placed], size: tuple[int, int], palette: Palette) -> Image.Image:
    """Paints in a few shades of each colour that is used, which is quick and small."""
    pixels = _painted(parts, size, palette)
    used = {text.colour for part in parts for text in part.canvas.texts}
    used |= {ink.stroke or ink.fill or "" for part in parts for ink in part.canvas.shapes}
    inks = {palette.text, *used} - {palette.paper, *_flat_colours(palette)}
    colours, nearest = _shades(palette, tuple(sorted(inks)))
    inked = np.flatnonzero(pixels != _packed(palette.paper))  # a tenth of the picture
    indexes = np.zeros(len(pixels), np.uint8)
    indexes[inked] = nearest[_coarse(pixels[inked])]
    image = Image.frombuffer("P", size, indexes, "raw", "P", 0, 1)
    image.putpalette(colours)
    return image


def true_colour(parts: Sequence[Placed], size: tuple[int, int], palette: Palette) -> Image.Image:
    """For pictures in which inks overlap."""
    pixels = _painted(parts, size, palette)
    return Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).copy()


def png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.save(output, "png", compress_level=_ZLIB_LEVEL)
    return output.getvalue()


def _painted(
    parts: Sequence[Placed], size: tuple[int, int], palette: Palette
) -> NDArray[np.uint32]:
    """The renderer's own pixels, which last until the next picture."""
    renderer = _renderer(*size, threading.get_ident())
    pixels = np.asarray(renderer.buffer_rgba()).view("<u4").reshape(-1)
    pixels.fill(_packed(palette.paper))
    for canvas, left, top, scale in parts:
        paint_with_text(canvas, renderer, placement(left, size[1] - top, scale))
    return pixels


def _packed(colour: str) -> int:
    return int.from_bytes(channels(colour) + b"\xff", "little")


@lru_cache(maxsize=4)
def _renderer(width: int, height: int, thread: int) -> RendererAgg:
    return RendererAgg(width, height, 72)


def _coarse(pixels: NDArray[np.uint32]) -> NDArray[np.integer]:
    """The top five bits of red, green and blue."""
    return (pixels >> 3 & 0x1F) | (pixels >> 6 & 0x3E0) | (pixels >> 9 & 0x7C00)


def _flat_colours(palette: Palette) -> list[str]:
    """Colours with no shades: as further shades of the edges of letters, they would cost bytes."""
    return [palette.muted, track_colour(palette), grid_colour(palette)]


@lru_cache(maxsize=32)
def _shades(palette: Palette, inks: tuple[str, ...]) -> tuple[bytes, NDArray[np.uint8]]:
    """The picture's colours, paper first, and the nearest of them to every coarse colour."""
    paper = palette.paper
    shades = [paper, *(mix(paper, ink, shade) for ink, shade in itertools.product(inks, _SHADES))]
    table = np.array([list(channels(shade)) for shade in shades], np.int32)
    red, green, blue = ((np.arange(4, 256, 8)[:, None] - channel) ** 2 for channel in table.T)
    distances = blue[:, None, None] + green[None, :, None] + red[None, None, :]
    nearest = distances.argmin(axis=-1).astype(np.uint8).reshape(-1)
    flat = _flat_colours(palette)
    keys = _coarse(np.array([_packed(colour) for colour in flat], np.uint32))
    nearest[keys] = len(shades) + np.arange(len(flat))
    return b"".join(map(channels, shades + flat)), nearest
