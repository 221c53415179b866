"""Turns a script's figure into the file for a page."""

import copy
import io
import re

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from generator.drawing.colours import legible_palette
from generator.drawing.fonts import undrawable
from generator.drawing.script_layout import fit, titles
from generator.drawing.scripts import ScriptJob
from generator.drawing.style import POINTS_PER_INCH
from generator.drawing.svg import NO_METADATA
from generator.drawing.text import Font, wrap
from generator.model.drawings import COMPACT_WIDTH, Drawing
from generator.text.labels import clean

_LARGEST_SVG = 400_000  # bytes; past it, as with a dense scatter, a PNG is smaller and quicker
_PNG_WIDTH = 1400
_savefig = Figure.savefig  # before the host replaces it


def finished(figure: Figure, job: ScriptJob, themed: bool) -> Drawing:
    title = clean(next(iter(titles(figure)), ""))
    is_for_phone = job.style.width <= COMPACT_WIDTH and not job.extension
    figure = _copied(figure)
    if themed or is_for_phone:
        fit(figure, job.style.width, stack=is_for_phone)
    _credit(figure, job, themed)
    extension = job.extension or "svg"
    content = _saved(figure, extension)
    if not job.extension and len(content) > _LARGEST_SVG:
        extension, content = "png", _saved(figure, "png")
    if extension == "png":
        width, height = Image.open(io.BytesIO(content)).size
    else:
        size = re.search(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"', content)
        assert size
        width, height = round(float(size[1])), round(float(size[2]))
    shown = round(height * job.style.width / width)
    missing = undrawable("".join(text.get_text() for text in figure.findobj(Text)))
    return Drawing(content, extension, job.style.width, shown, title, title, missing)


def _saved(figure: Figure, extension: str) -> bytes:
    output = io.BytesIO()
    # Outlines, because the script's layout was measured in fonts that the reader may not have.
    with matplotlib.rc_context({"svg.fonttype": "path", "svg.hashsalt": "liftlog"}):
        _savefig(
            figure,
            output,
            format=extension,
            dpi=_PNG_WIDTH / figure.get_figwidth(),
            metadata=NO_METADATA if extension == "svg" else {"Software": None},
            bbox_inches="tight",
            pad_inches=0.04,
        )
    return output.getvalue()


def _copied(figure: Figure) -> Figure:
    """A figure to rearrange, since the script may go on using its own."""
    from matplotlib import pyplot

    twin = copy.deepcopy(figure)
    pyplot.close(twin)  # or it would become the script's current figure
    return twin


def _credit(figure: Figure, job: ScriptJob, themed: bool) -> None:
    """Adds the source line under everything else, unless the script wrote its own."""
    texts = (text.get_text().lstrip().lower() for text in figure.findobj(Text))
    if not job.style.source or not figure.axes or any(t.startswith("source") for t in texts):
        return
    figure.draw_without_rendering()
    box = figure.get_tightbbox()  # in inches
    font = Font(max(13, 13 * box.width * POINTS_PER_INCH / job.style.width))
    lines = wrap(clean(f"Source: {job.style.source}"), font, box.width * POINTS_PER_INCH, 3)
    figure.text(
        box.x0 / figure.get_figwidth(),
        (box.y0 - 0.1) / figure.get_figheight(),
        "\n".join(lines),
        color=legible_palette(job.style.palette).muted
        if themed
        else matplotlib.rcParams["text.color"],
        fontsize=font.size,
        verticalalignment="top",
        parse_math=False,
    )
