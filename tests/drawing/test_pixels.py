import io

import numpy as np
import pytest
from PIL import Image

from generator.drawing.canvas import Box, Canvas
from generator.drawing.colours import channels
from generator.drawing.png import png
from generator.drawing.raster import Placed, picture, true_colour
from generator.drawing.text import Font
from generator.model.drawings import Style

SIZE = 600, 120


def decoded(content):
    Image.open(io.BytesIO(content)).verify()  # its checksums
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))


@pytest.mark.parametrize(("colours", "width"), [(1, 2), (16, 40), (16, 41), (17, 40), (256, 40)])
def test_pillow_reads_back_every_pixel(colours, width):
    random = np.random.default_rng(1)
    palette = random.integers(256, size=(colours, 3), dtype=np.uint8)
    indexes = random.integers(colours, size=(30, width), dtype=np.uint8)
    assert np.array_equal(decoded(png(indexes, palette.tobytes())), palette[indexes])


@pytest.mark.parametrize("size", [9, 24])
@pytest.mark.parametrize("y", [6, 40, 62])  # cut off at the top, whole, and cut off at the foot
@pytest.mark.parametrize("text", ["jAVA office −5%", "Привет, e\u0301\u0302", "مرحبا بالعالم", " "])
def test_a_picture_is_within_a_shade_of_painting_it_in_full_colour(text, y, size):
    canvas = Canvas(Style(width=300))
    canvas.text(text, 1, y, Font(size), canvas.palette.text)
    canvas.line([(250, -5), (290, 50)], canvas.palette.control, 3)
    canvas.dot(290, 50, canvas.palette.control, hollow=True)
    parts = [Placed(canvas, scale=2)]
    ours = decoded(png(*picture(parts, SIZE, canvas.palette))).astype(int)
    full = np.asarray(true_colour(parts, SIZE, canvas.palette).convert("RGB"))
    assert np.abs(ours - full).max() < 0.3 * 255


def test_a_pale_track_keeps_its_colour():
    canvas = Canvas(Style(width=SIZE[0]))
    track = canvas.tint(canvas.palette.panel, 0.5)
    canvas.rectangle(Box(10, 10, 50, 50), track)
    pixels = decoded(png(*picture([Placed(canvas)], SIZE, canvas.palette)))
    assert bytes(pixels[30, 30]) == channels(track)
    assert bytes(pixels[30, 51]) == channels(canvas.palette.paper)
