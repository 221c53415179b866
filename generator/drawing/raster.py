"""Canvases as pixels, by matplotlib's Agg renderer."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray
from PIL import Image

from generator.drawing.canvas import Canvas, TextLine
from generator.drawing.colours import channels, grid_colour, mix, track_colour
from generator.drawing.lettering import SHADES, line_bitmap
from generator.drawing.outlines import paint_with_text
from generator.drawing.paint import paint, placement
from generator.model.drawings import Palette


class Placed(NamedTuple):
    canvas: Canvas
    left: float = 0
    top: float = 0
    scale: float = 1


class Picture(NamedTuple):
    """An image with a palette."""

    indexes: NDArray[np.uint8]
    colours: bytes  # red, green and blue for each index

    def with_inset(self, inset: Image.Image, left: int, top: int) -> "Picture":
        image = Image.fromarray(self.indexes)
        image.putpalette(self.colours)
        image = image.convert("RGB")
        image.paste(inset, (left, top), inset)
        image = image.quantize(128, dither=Image.Dither.NONE)
        return Picture(np.asarray(image), bytes(image.getpalette() or ()))


def picture(parts: Sequence[Placed], size: tuple[int, int], palette: Palette) -> Picture:
    """Paints in a few shades of each colour that is used, which is quick and small."""
    shaped = {ink.stroke or ink.fill or "" for part in parts for ink in part.canvas.shapes}
    shaped -= {palette.paper, *_flat_colours(palette)}
    lettered = {text.colour for part in parts for text in part.canvas.texts}
    inks = (*sorted(shaped), *sorted(lettered - shaped))
    colours = [palette.paper, *_flat_colours(palette), *_shades(palette.paper, inks)]
    first = len(colours) - SHADES * len(inks)
    nearest = _nearest(tuple(colours[: first + SHADES * len(shaped)]))
    indexes = np.zeros(size[::-1], np.uint8)
    for part in parts:
        _add_shapes(indexes, part, palette.paper, nearest)
        for text in part.canvas.texts:
            _add_text(indexes, part, text, first + SHADES * inks.index(text.colour))
    return Picture(indexes, b"".join(map(channels, colours)))


def true_colour(parts: Sequence[Placed], size: tuple[int, int], palette: Palette) -> Image.Image:
    """For pictures in which inks overlap."""
    renderer = RendererAgg(*size, 72)
    pixels = _pixels(renderer)
    pixels.fill(_packed(palette.paper))
    for canvas, left, top, scale in parts:
        paint_with_text(canvas, renderer, placement(left, size[1] - top, scale))
    return Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).copy()


def _add_shapes(
    indexes: NDArray[np.uint8], part: Placed, paper: str, nearest: NDArray[np.uint8]
) -> None:
    """Clears and reads only the renderer's pixels around the shapes, a small part of a card."""
    canvas, left, top, scale = part
    if not canvas.shapes:
        return
    xs, ys = zip(*(p for runs in canvas.shapes.values() for run in runs for p in run), strict=True)
    reach = max(ink.width for ink in canvas.shapes) + 1
    area = tuple(
        slice(*(max(0, round(start + at * scale)) for at in (min(ats) - reach, max(ats) + reach)))
        for start, ats in ((top, ys), (left, xs))
    )
    height, width = indexes.shape
    renderer = _renderer(width, height, threading.get_ident())
    pixels = _pixels(renderer)[area]
    pixels.fill(_packed(paper))
    paint(canvas, renderer, placement(left, height - top, scale))
    inked = pixels != _packed(paper)
    indexes[area][inked] = nearest[_coarse(pixels[inked])]


def _add_text(indexes: NDArray[np.uint8], part: Placed, text: TextLine, palest: int) -> None:
    """`palest` is the index of the first of its ink's shades."""
    bitmap, width = line_bitmap(text.text, text.font, part.scale)
    if bitmap:
        x = round(part.left + text.left(width / part.scale) * part.scale) + bitmap.left
        y = round(part.top + text.y * part.scale) + bitmap.top
        shades = bitmap.pixels[max(0, -y) :, max(0, -x) :]  # stacked accents can leave the card
        under = indexes[max(0, y) :, max(0, x) :][: shades.shape[0], : shades.shape[1]]
        shades = shades[: under.shape[0], : under.shape[1]]
        np.copyto(under, shades + (palest - 1), where=shades > 0)


def _pixels(renderer: RendererAgg) -> NDArray[np.uint32]:
    return np.asarray(renderer.buffer_rgba()).view("<u4")[..., 0]


def _packed(colour: str) -> int:
    return int.from_bytes(channels(colour) + b"\xff", "little")


@lru_cache(maxsize=4)
def _renderer(width: int, height: int, thread: int) -> RendererAgg:
    return RendererAgg(width, height, 72)


def _coarse(pixels: NDArray[np.uint32]) -> NDArray[np.integer]:
    """The top five bits of red, green and blue."""
    return (pixels >> 3 & 0x1F) | (pixels >> 6 & 0x3E0) | (pixels >> 9 & 0x7C00)


def _flat_colours(palette: Palette) -> list[str]:
    """Colours so pale that their edges need no shades."""
    return [track_colour(palette), grid_colour(palette)]


def _shades(paper: str, inks: Sequence[str]) -> list[str]:
    return [mix(paper, ink, (step + 1) / SHADES) for ink in inks for step in range(SHADES)]


@lru_cache(maxsize=32)
def _nearest(colours: tuple[str, ...]) -> NDArray[np.uint8]:
    """The index of the nearest of the colours, for every coarse colour."""
    table = np.array([list(channels(colour)) for colour in colours], np.int32)
    red, green, blue = ((np.arange(4, 256, 8)[:, None] - channel) ** 2 for channel in table.T)
    distances = blue[:, None, None] + green[None, :, None] + red[None, None, :]
    nearest: NDArray[np.uint8] = distances.argmin(axis=-1).astype(np.uint8).reshape(-1)
    exact = _coarse(np.array([_packed(colour) for colour in colours], np.uint32))
    nearest[exact] = np.arange(len(colours))  # pale ones may be closer than a coarse step
    return nearest
