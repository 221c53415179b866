"""A canvas as a small SVG with live text, by matplotlib's SVG renderer."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from matplotlib.backends.backend_svg import RendererSVG

from generator.drawing.canvas import Anchor, Canvas, TextLine
from generator.drawing.paint import paint, placement
from generator.drawing.text import FAMILY, Font

NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))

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
    paint(canvas, renderer, placement(0, height))
    body = _INDENT.sub("", _PATH.sub(_tightened, output.getvalue())).strip()
    body += "".join(_lettering(canvas.texts))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FAMILY}" stroke-linejoin="round">'
        f'<rect width="100%" height="100%" fill="{canvas.palette.paper}"/>{body}</svg>\n'
    ).encode()


def _lettering(texts: Sequence[TextLine]) -> Iterator[str]:
    """Anchored text, so that it stays aligned in whichever font the browser finds."""
    alike: dict[tuple[Font, str, Anchor], str] = defaultdict(str)
    for text, x, y, font, colour, anchor in texts:
        words = html.escape(text, quote=False)
        alike[font, colour, anchor] += f'<text x="{round(x)}" y="{round(y)}">{words}</text>'
    for (font, colour, anchor), lines in alike.items():
        style = ' font-weight="bold"' * font.bold + f' text-anchor="{anchor}"' * (anchor != "start")
        yield f'<g font-size="{font.size:g}"{style} fill="{colour}">{lines}</g>'


def _tightened(path: re.Match[str]) -> str:
    element = path[0]
    for padded, tight in _PADDING.items():
        element = element.replace(padded, tight)
    return element
