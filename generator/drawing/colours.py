"""Mixing colours, and keeping any palette readable by the contrast ratios of WCAG 2."""

import colorsys
from functools import lru_cache

from msgspec.structs import asdict

from generator.model.drawings import Palette

BLACK, WHITE = "#000000", "#ffffff"
TEXT_CONTRAST = 4.5
_MARK_CONTRAST = 3
_BODY_CONTRAST = 11  # for a colour of running text that has to be replaced
_MOST_PANEL_CONTRAST = 1.5
_MOST_SATURATED = 0.65  # on dark paper, more would glare
_STEPS = 50


@lru_cache(maxsize=1024)
def channels(colour: str) -> bytes:
    """Red, green and blue, from "#0F5499"."""
    return bytes.fromhex(colour[1:])


@lru_cache(maxsize=1024)
def mix(base: str, colour: str, strength: float) -> str:
    pairs = zip(channels(base), channels(colour), strict=True)
    return "#" + bytes(round(old + (new - old) * strength) for old, new in pairs).hex()


def contrast(one: str, other: str) -> float:
    dark, light = sorted((_luminance(one), _luminance(other)))
    return (light + 0.05) / (dark + 0.05)


def is_dark(paper: str) -> bool:
    return contrast(paper, WHITE) > contrast(paper, BLACK)


@lru_cache(maxsize=1024)
def readable(colour: str, *backgrounds: str, ratio: float = TEXT_CONTRAST) -> str:
    """The colour, or the nearest shade of its hue that stands out from every background."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in channels(colour)))
    end, saturation = (
        (1, min(saturation, _MOST_SATURATED)) if is_dark(backgrounds[0]) else (0, saturation)
    )
    for step in range(1, _STEPS + 1):
        if all(contrast(colour, each) >= ratio for each in backgrounds):
            break
        shade = colorsys.hls_to_rgb(hue, lightness + (end - lightness) * step / _STEPS, saturation)
        colour = "#" + bytes(round(part * 255) for part in shade).hex()
    return colour


@lru_cache(maxsize=16)
def legible_palette(palette: Palette) -> Palette:
    """Replaces the colours that would be lost on this paper, such as the defaults on a dark one."""
    colours, paper = asdict(palette), palette.paper
    ink, opposite = (WHITE, BLACK) if is_dark(paper) else (BLACK, WHITE)
    panels = (palette.panel, mix(paper, ink, 0.09), mix(paper, opposite, 0.15), paper)
    panel = next(
        each
        for each in panels
        if contrast(each, paper) <= _MOST_PANEL_CONTRAST and contrast(each, ink) >= TEXT_CONTRAST
    )
    for name in colours.keys() - {"paper", "panel"}:
        if name == "text" and contrast(palette.text, panel) < TEXT_CONTRAST:
            colours[name] = readable(palette.text, paper, panel, ratio=_BODY_CONTRAST)
        elif name == "muted" or contrast(colours[name], paper) < _MARK_CONTRAST:
            colours[name] = readable(colours[name], paper, panel)
    return Palette(**colours | {"panel": panel})


def grid_colour(palette: Palette) -> str:
    return mix(palette.paper, palette.muted, 0.2)


def track_colour(palette: Palette) -> str:
    return mix(palette.paper, palette.panel, 0.5)


def _luminance(colour: str) -> float:
    parts = (part / 255 for part in channels(colour))
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
