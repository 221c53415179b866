"""Turns a script's figure into the file for a page."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import matplotlib
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotParams
from matplotlib.text import Text
from PIL import Image

from generator.drawing.colours import legible_palette
from generator.drawing.scripts import ScriptJob
from generator.drawing.style import POINTS_PER_INCH
from generator.drawing.svg import NO_METADATA
from generator.drawing.text import Font, wrap
from generator.model.drawings import COMPACT_WIDTH, Drawing
from generator.text.labels import clean

_LARGEST_SVG = 400_000  # bytes; past it, as with a dense scatter, a PNG is smaller and quicker
_PNG_WIDTH = 1400
_LEAST_PANEL_INCHES = 3.6
_savefig = Figure.savefig  # before the host replaces it


def finished(figure: Figure, job: ScriptJob, themed: bool) -> Drawing:
    title = clean(next(iter(_titles(figure)), ""))
    is_for_phone = themed and job.style.width <= COMPACT_WIDTH and not job.extension
    with (
        _stacked(figure) if is_for_phone else nullcontext(),
        _fitted(figure, job.style.width) if themed else nullcontext(),
        _credited(figure, job, themed),
    ):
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
    return Drawing(content, extension, job.style.width, shown, title, title)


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


@contextmanager
def _stacked(figure: Figure) -> Iterator[None]:
    """One row of panels becomes a column, since a phone would shrink the row past reading."""
    places = {axes: place for axes in figure.axes if (place := axes.get_subplotspec())}
    grids = {place.get_gridspec() for place in places.values()}
    rows, count = grids.pop().get_geometry() if len(grids) == 1 else (0, 0)
    if rows != 1 or count < 2 or len(places) < len(figure.axes):
        yield
        return
    size, margins = figure.get_size_inches().copy(), figure.subplotpars.to_dict()
    column = figure.add_gridspec(count, 1)
    for axes, place in places.items():
        axes.set_subplotspec(column[place.colspan.start : place.colspan.stop, 0])
    # Panels that share a scale have it written beside the first alone.
    bare = [axes for axes in places if axes.axison and not axes.get_yticklabels()]
    for axes in bare:
        axes.tick_params(labelleft=True)
    figure.set_size_inches(COMPACT_WIDTH / POINTS_PER_INCH, _LEAST_PANEL_INCHES * count)
    if not figure.get_constrained_layout():
        figure.tight_layout()
    yield
    for axes, place in places.items():
        axes.set_subplotspec(place)
    for axes in bare:
        axes.tick_params(labelleft=False)
    figure.set_size_inches(*size)
    if not figure.get_constrained_layout():
        figure.subplots_adjust(**margins)


@contextmanager
def _fitted(figure: Figure, pixels: int) -> Iterator[None]:
    """Makes room for the theme's larger text, and narrows a figure that a phone would shrink."""
    width, height = figure.get_size_inches()
    untouched = figure.subplotpars.to_dict() == SubplotParams().to_dict()
    if len(figure.axes) > 1 and untouched and figure.get_layout_engine() is None:
        figure.tight_layout()
    # Panels side by side need the width that their author gave them.
    if len({axes.get_position().x0 for axes in figure.axes}) == 1:
        clashes = _clashes(figure)
        for text in figure.findobj(Text):
            if text.get_text() in _titles(figure):
                text.set_wrap(True)
        for stretch in (1, 1.25, 1.6):
            target = stretch * pixels / POINTS_PER_INCH
            if target >= width:
                break
            least_height = _LEAST_PANEL_INCHES * len(figure.axes)
            figure.set_size_inches(target, min(height, max(height * target / width, least_height)))
            if _clashes(figure) <= clashes:
                break
            figure.set_size_inches(width, height)
    yield
    figure.set_size_inches(width, height)


def _titles(figure: Figure) -> list[str]:
    titles = (axes.get_title(at) for axes in figure.axes for at in ("left", "center", "right"))
    return [title for title in (figure.get_suptitle(), *titles) if title]


def _clashes(figure: Figure) -> int:
    """How many pairs of labels overlap."""
    figure.draw_without_rendering()
    shown = (text for text in figure.findobj(Text) if text.get_visible() and text.get_text())
    boxes = [text.get_window_extent().padded(1) for text in shown]
    return sum(box.count_overlaps(boxes[:index]) for index, box in enumerate(boxes))


@contextmanager
def _credited(figure: Figure, job: ScriptJob, themed: bool) -> Iterator[None]:
    """Adds the source line under everything else, unless the script wrote its own."""
    texts = (text.get_text().lstrip().lower() for text in figure.findobj(Text))
    if not job.style.source or not figure.axes or any(t.startswith("source") for t in texts):
        yield
        return
    figure.draw_without_rendering()
    box = figure.get_tightbbox()  # in inches
    font = Font(max(13, 13 * box.width * POINTS_PER_INCH / job.style.width))
    lines = wrap(clean(f"Source: {job.style.source}"), font, box.width * POINTS_PER_INCH, 3)
    credit = figure.text(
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
    yield
    credit.remove()
