"""Requests for pictures. A request holds every input, so it is a cache key, and it draws itself.

Pages make requests on every build, so matplotlib is imported only when one is drawn.
"""

from typing import TYPE_CHECKING

from generator.drawing.canvas import Canvas
from generator.model.drawings import Drawing, Style
from generator.model.frozen import Frozen

if TYPE_CHECKING:
    from PIL.Image import Image


class Request(Frozen, frozen=True, tag=True):
    def draw(self, style: Style) -> Drawing:
        """Makes the file for a page, or raises ProblemError."""
        raise NotImplementedError

    def thumbnail(self, style: Style, width: int, height: int) -> "Image | None":
        """Makes a picture within this size for a link preview, if one would be legible."""
        return None


class Chart(Request, frozen=True):
    """A picture that we lay out on a canvas ourselves."""

    def lay_out(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def on(self, canvas: Canvas) -> Canvas:
        """Fills the canvas with the chart and its source line."""
        self.lay_out(canvas)
        canvas.note(canvas.style.source and f"Source: {canvas.style.source}")
        return canvas

    def draw(self, style: Style) -> Drawing:
        from generator.drawing.svg import svg

        canvas = self.on(Canvas(style))
        return Drawing(svg(canvas), "svg", style.width, canvas.height, canvas.title, canvas.alt)

    def thumbnail(self, style: Style, width: int, height: int) -> "Image | None":
        from generator.drawing.fonts import legible
        from generator.drawing.raster import Placed, true_colour

        canvas = self.on(Canvas(style, legible))
        scale = min(width / style.width, height / canvas.height)
        if scale < 1:  # a long table of rows would be a smudge
            return None
        size = width, int(canvas.height * scale)
        return true_colour([Placed(canvas, scale=scale)], size, canvas.palette)
