"""The one drawing routine: a canvas onto any matplotlib renderer."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from generator.drawing.canvas import Canvas, Ink, Point
from generator.drawing.colours import channels

Rgba = tuple[float, float, float, float]

_DASHES = (4, 3)


def paint(canvas: Canvas, renderer: RendererBase, place: Transform) -> None:
    """Draws the shapes, but not the text. `place` takes the canvas's pixels to the renderer's."""
    points_per_pixel = place.get_matrix()[0, 0] / renderer.points_to_pixels(1.0)
    for ink in sorted(canvas.shapes, key=lambda ink: ink.layer):
        context = graphics_context(renderer, ink, points_per_pixel)
        fill = rgba(ink.fill, ink.opacity) if ink.fill else None
        renderer.draw_path(context, _path(canvas.shapes[ink]), place, fill)
        context.restore()


def placement(left: float, top: float, scale: float = 1) -> Affine2D:
    """Puts the canvas's top left corner at this point of a renderer, whose y runs upward."""
    return Affine2D.from_values(scale, 0, 0, -scale, left, top)


def graphics_context(renderer: RendererBase, ink: Ink, scale: float = 1) -> GraphicsContextBase:
    context = renderer.new_gc()
    context.set_linewidth(ink.width * scale if ink.stroke else 0)
    if ink.stroke:
        context.set_foreground(rgba(ink.stroke), isRGBA=True)
    if ink.dashed:
        context.set_dashes(0, [length * scale for length in _DASHES])
    if ink.round_ends:
        context.set_capstyle("round")
        context.set_snap(False)  # snapping to whole pixels would leave a dot no length
    return context


@lru_cache(maxsize=1024)
def rgba(colour: str, opacity: float = 1) -> Rgba:
    red, green, blue = channels(colour)
    return red / 255, green / 255, blue / 255, opacity


def _path(runs: list[Sequence[Point]]) -> Path:
    codes = b"".join([b"\1".ljust(len(run), b"\2") for run in runs])  # a MOVETO, then LINETOs
    vertices = np.array([point for run in runs for point in run], float).round(1)
    path = Path(vertices, np.frombuffer(codes, np.uint8))
    path.should_simplify = False  # which would otherwise follow the user's rcParams
    return path
