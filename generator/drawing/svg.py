"""A canvas as a small SVG with live text, by matplotlib's SVG renderer."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Sequence

from matplotlib.backends.backend_svg import RendererSVG

from generator.drawing.canvas import Anchor, Canvas, TextLine
from generator.drawing.paint import paint, placement
from generator.drawing.text import SANS, Font, advance

NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))

_PATH = re.compile(r'<path d="([^"]*)" style="([^"]*)"/>')
_STYLE = re.compile(r"([\w-]+): ([^;]+)")
_SHORTER = {"\n": "", " L ": " ", " M ": "M", "M ": "M"}
# A second point that shares its x or its y with the first.
_UPRIGHT = re.compile(r"M([\d.]+) ([\d.]+) \1 ([\d.]+)(?=M|$)")
_LEVEL = re.compile(r"M([\d.]+) ([\d.]+) ([\d.]+) \2(?=M|$)")
_CURVE = re.compile(r"M([\d.]+ [\d.]+(?: [\d.]+){6,})(?=M|$)")
_USUAL_SIZE = 13  # that of most labels, said once


def svg(canvas: Canvas) -> bytes:
    width, height = canvas.style.width, canvas.height
    output = io.StringIO()
    paint(canvas, RendererSVG(width, height, output, metadata=NO_METADATA), placement(0, height))
    # Only the paths are kept. The rest is for print: points, a doctype, a style for any element.
    paths = "".join(_path(*found) for found in _PATH.findall(output.getvalue()))
    stops = canvas.stops and f' data-stops="{html.escape(canvas.stops)}"'
    regular, bold = (
        _lettering([t for t in canvas.texts if t.font.bold == b]) for b in (False, True)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" fill="none" stroke-linejoin="round" '
        f'font-family="{SANS},Calibri,sans-serif" font-size="{_USUAL_SIZE}" '
        f"{_same_width(bold=False)}{stops}>"
        f'<rect width="100%" height="100%" fill="{canvas.palette.paper}"/>{paths}{regular}'
        f'<g font-weight="600" {_same_width(bold=True)}>{bold}</g></svg>'
    ).encode()


def _same_width(*, bold: bool) -> str:
    """Has a browser that lacks our font scale its own until the digits are as wide."""
    return f'style="font-size-adjust:ch-width {advance("0", bold):g}"'


def _lettering(texts: Sequence[TextLine]) -> str:
    """Anchored text, so that it stays aligned in whichever font the browser finds."""
    alike: dict[tuple[Font, str, Anchor], list[str]] = defaultdict(list)
    for text, x, y, font, colour, anchor in texts:
        words = html.escape(text, quote=False)
        alike[font, colour, anchor].append(f'<text x="{round(x)}" y="{round(y)}">{words}</text>')
    groups = []
    for (font, colour, anchor), lines in alike.items():
        aligned = f' text-anchor="{anchor}"' * (anchor != "start")
        sized = f' font-size="{font.size:g}"' * (font.size != _USUAL_SIZE)
        shared = f'{sized}{aligned} fill="{colour}"'
        alone = lines[0].replace("<text", f"<text{shared}", 1)
        groups.append(f"<g{shared}>{''.join(lines)}</g>" if lines[1:] else alone)
    return "".join(groups)


def _path(points: str, style: str) -> str:
    for long, short in _SHORTER.items():
        points = points.replace(long, short)
    points = _LEVEL.sub(r"M\1 \2H\3", _UPRIGHT.sub(r"M\1 \2V\3", points.strip()))
    points = _CURVE.sub(_in_steps, points)
    given = {"fill": "#000"} | dict(_STYLE.findall(style))  # matplotlib leaves black unsaid
    attributes = "".join(f' {name}="{value}"' for name, value in given.items() if value != "none")
    return f'<path d="{points}"{attributes}/>'


def _in_steps(curve: re.Match[str]) -> str:
    """Each point from the one before, which takes fewer digits."""
    words = curve[1].split()
    at = [round(float(word) * 100) for word in words]  # whole numbers, so that no error adds up
    steps = " ".join(f"{(now - was) / 100:g}" for was, now in zip(at, at[2:], strict=False))
    return f"M{words[0]} {words[1]}l{steps}".replace(" -", "-").replace("-0.", "-.")
