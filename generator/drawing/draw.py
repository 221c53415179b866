"""A request in, a picture out."""

from typing import TYPE_CHECKING

from generator.drawing.canvas import Canvas
from generator.drawing.cards import page_card, report_card
from generator.drawing.charts import Chart, lay_out
from generator.drawing.fonts import legible
from generator.drawing.scripts import run_script
from generator.drawing.svg import svg
from generator.model.drawings import Drawing, PageCard, ReportCard, Request, ScriptFigure, Style

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(request: Request, style: Style) -> Drawing:
    """The file for a page. Raises ProblemError where a script fails or there is no such chart."""
    match request:
        case ScriptFigure():
            return run_script(request, style)
        case ReportCard():
            return report_card(request, style)
        case PageCard():
            return page_card(request, style)
    canvas = lay_out(Canvas(style), request)
    return Drawing(svg(canvas), "svg", style.width, canvas.height, canvas.title, canvas.alt)


def figure(request: Chart, style: Style) -> "Figure":
    """The same chart as a matplotlib Figure, which belongs to no pyplot window."""
    from generator.drawing.portable import as_figure  # a build never needs matplotlib.figure

    return as_figure(lay_out(Canvas(style, legible), request))
