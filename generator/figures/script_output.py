"""Turns a script's figure into the file for a page, and leaves the figure as the script had it."""

import io
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from generator.figures.scripts import Job
from generator.figures.style import POINTS_PER_INCH
from generator.figures.svg import NO_METADATA
from generator.figures.text import Font, clean, wrap
from generator.model.drawings import Drawing

_LARGEST_SVG = 400_000  # bytes; past it, as with a dense scatter, a PNG is smaller and quicker
_PNG_WIDTH = 1400
_savefig = Figure.savefig  # before the host replaces it


def finished(figure: Figure, job: Job, themed: bool) -> Drawing:
    headings = [figure.get_suptitle()]
    headings += [axes.get_title(at) for axes in figure.axes for at in ("left", "center", "right")]
    title = clean(next(filter(None, headings), ""))
    with _narrowed(figure, job.style.width if themed else None), _credited(figure, job, themed):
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
    fixed = {"svg.fonttype": "path", "svg.hashsalt": "liftlog", "svg.image_inline": True}
    with matplotlib.rc_context(fixed):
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
def _narrowed(figure: Figure, pixels: int | None) -> Iterator[None]:
    """A wide figure has tiny text on a phone. Narrows it as far as its labels stay apart."""
    width, height = figure.get_size_inches()
    titles = [text for text in figure.findobj(Text) if text.get_fontweight() == "bold"]
    wraps = [title.get_wrap() for title in titles]
    if pixels and figure.axes:
        clashes = _clashes(figure)
        for title in titles:
            title.set_wrap(True)
        for stretch in (1, 1.25, 1.6):
            target = stretch * pixels / POINTS_PER_INCH
            if target >= width:
                break
            figure.set_size_inches(target, min(height, max(height * target / width, 3.6)))
            if _clashes(figure) <= clashes:
                break
            figure.set_size_inches(width, height)
    yield
    figure.set_size_inches(width, height)
    for title, wrapped in zip(titles, wraps, strict=True):
        title.set_wrap(wrapped)


def _clashes(figure: Figure) -> int:
    """How many pairs of labels overlap, or of a label and another panel."""
    boxes: list[Bbox] = []
    draw = Text.draw

    def noting(text: Text, renderer: matplotlib.backend_bases.RendererBase) -> None:
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes.append(text.get_window_extent(renderer).padded(1))

    with mock.patch.object(Text, "draw", noting):
        figure.draw_without_rendering()
    distinct = {box.bounds: box for box in boxes}.values()
    panels = (axes.get_tightbbox() or axes.bbox for axes in figure.axes)
    return sum(box.count_overlaps(list(distinct)) for box in distinct) + sum(
        one.overlaps(other) for one, other in itertools.combinations(panels, 2)
    )


@contextmanager
def _credited(figure: Figure, job: Job, themed: bool) -> Iterator[None]:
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
        color=job.style.palette.muted if themed else matplotlib.rcParams["text.color"],
        fontsize=font.size,
        verticalalignment="top",
        parse_math=False,
    )
    yield
    credit.remove()
