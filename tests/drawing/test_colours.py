import re

import pytest

from generator.drawing.canvas import Canvas, Layer
from generator.drawing.colours import contrast, legible_palette
from generator.model.drawings import Palette, Style
from generator.pages.styles import colour_rules
from tests.drawing import cases

PALETTES = [
    Palette(),
    Palette(paper="#111418"),
    Palette(paper="#000000", panel="#222222", text="#EEEEEE", control="#66AAFF"),
    Palette(paper="#FFFFFF", control="#FFEE00", treatment="#FF6600", muted="#BBBBBB"),
    Palette(paper="#777777"),
    Palette(paper="#0A6640", text="#0A6640"),
]


def test_contrast_is_wcags():
    assert contrast("#000000", "#FFFFFF") == pytest.approx(21)
    assert contrast("#767676", "#FFFFFF") == pytest.approx(4.54, abs=0.005)


def test_colours_that_can_be_seen_are_kept():
    for palette in (Palette(), Palette(paper="#FFFFFF", control="#E8590C")):
        assert legible_palette(palette) == palette


@pytest.mark.parametrize("palette", PALETTES)
def test_a_charts_text_and_marks_stand_out(palette):
    for request in cases.charts("broken_guardrail"):
        canvas = request.on(Canvas(Style(palette=palette)))
        assert min(contrast(text.colour, palette.paper) for text in canvas.texts) >= 4.5
        marks = [ink.stroke for ink in canvas.shapes if ink.layer in (Layer.LINE, Layer.DOT)]
        assert all(contrast(colour, palette.paper) >= 3 for colour in marks if colour)


@pytest.mark.parametrize("palette", PALETTES)
def test_every_colour_of_a_page_can_be_read_on_its_backgrounds(palette):
    colours = dict(re.findall(r"--([\w-]+): (#\w+)", colour_rules(palette)))
    paper, tint, panel = map(colours.pop, ("paper", "tint", "panel"))
    assert {"better", "worse", "unclear", "link", "ship"} <= colours.keys()
    assert min(contrast(each, on) for each in colours.values() for on in (paper, tint)) >= 4.5
    assert contrast(colours["text"], panel) >= 4.5
