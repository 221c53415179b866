"""A canvas as a matplotlib Figure, for scripts and notebooks."""

import io

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from generator.drawing.canvas import Canvas
from generator.drawing.fonts import legible
from generator.drawing.outlines import paint_with_text
from generator.drawing.paint import placement
from generator.drawing.requests import Chart
from generator.model.drawings import Style

_MARGIN = 14  # on a page, the paper around the chart gives this
_PIXELS_PER_INCH = 96
_SHARPNESS = 2


class ChartFigure(Figure):
    """Saves to any format that matplotlib has, and shows itself in a notebook."""

    def _repr_png_(self) -> bytes:
        output = io.BytesIO()
        self.savefig(output, format="png", dpi=1.5 * _PIXELS_PER_INCH)
        return output.getvalue()


class _Chart(Artist):
    """Fits the canvas to its figure, whatever size that is given later."""

    def __init__(self, canvas: Canvas, frame: Bbox) -> None:
        super().__init__()
        self._canvas, self._frame = canvas, frame

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        return self._frame.transformed(self.get_transform())

    def draw(self, renderer: RendererBase) -> None:
        box, (width, height) = self.get_window_extent(), _size(self._canvas)
        scale = min(box.width / width, box.height / height)
        place = placement(box.x0 + _MARGIN * scale, box.y1 - _MARGIN * scale, scale)
        paint_with_text(self._canvas, renderer, place)


def as_figure(chart: Chart, style: Style) -> Figure:
    """Makes a Figure that belongs to no pyplot window."""
    canvas = chart.on(Canvas(style, legible))
    width, height = _size(canvas)
    figure = ChartFigure(
        figsize=(width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH),
        dpi=_SHARPNESS * _PIXELS_PER_INCH,
        facecolor=canvas.palette.paper,
        frameon=True,
    )
    # Whatever the user's rcParams ask for:
    figure.set_layout_engine("none")
    figure.patch.set_sketch_params(None)
    figure.set_label(canvas.title)
    figure.add_artist(_Chart(canvas, Bbox.unit()))
    return figure


def _size(canvas: Canvas) -> tuple[int, int]:
    return canvas.style.width + 2 * _MARGIN, canvas.height + 2 * _MARGIN
