"""A canvas as a small SVG with live text, by matplotlib's SVG renderer."""

import io
import re
from collections.abc import Sequence

from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.transforms import Transform

from generator.drawing.canvas import Canvas, TextLine
from generator.drawing.paint import paint, placement
from generator.drawing.text import FAMILY, Font

NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))

# The writer escapes "<" in text, so nothing that a user wrote can match.
_PATH = re.compile(r"<path [^>]*>")
_INDENT = re.compile(r"\n *")
_PADDING = {"\n": "", " L ": " ", " M ": "M", "M ": "M", ' "': '"', ": ": ":", "; ": ";"}


def svg(canvas: Canvas) -> bytes:
    width, height = canvas.style.width, canvas.height
    output = io.StringIO()
    renderer = RendererSVG(width, height, output, metadata=NO_METADATA)
    # The file's own head is for print: points, a doctype and a style that reaches outside it.
    output.seek(0)
    output.truncate()
    paint(canvas, renderer, placement(0, height), _letter)
    body = _INDENT.sub("", _PATH.sub(_tightened, output.getvalue())).strip()
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FAMILY}" stroke-linejoin="round">'
        f'<rect width="100%" height="100%" fill="{canvas.palette.paper}"/>{body}</svg>\n'
    ).encode()


def _letter(renderer: RendererBase, texts: Sequence[TextLine], place: Transform) -> None:
    """Anchored text, so that it stays aligned in whichever font the browser finds."""
    assert isinstance(renderer, RendererSVG)
    alike: dict[tuple[Font, str, str], list[TextLine]] = {}
    for text in texts:
        alike.setdefault((text.font, text.colour, text.anchor), []).append(text)
    for (font, colour, anchor), group in alike.items():
        shared = {
            "font-size": f"{font.size:g}",
            "font-weight": "bold" if font.bold else "",
            "text-anchor": "" if anchor == "start" else anchor,
            "fill": colour,
        }
        renderer.writer.start("g", shared)
        for text in group:
            at = {"x": str(round(text.x)), "y": str(round(text.y))}
            renderer.writer.element("text", text.text, at)
        renderer.writer.end()


def _tightened(path: re.Match[str]) -> str:
    element = path[0]
    for padded, tight in _PADDING.items():
        element = element.replace(padded, tight)
    return element
