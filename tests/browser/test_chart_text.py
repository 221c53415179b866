"""Charts are laid out without the browser's fonts. Chromium says whether that held."""

import itertools

import pytest

from generator.drawing.canvas import Box
from generator.model.drawings import Style
from tests.drawing import cases


@pytest.mark.parametrize("fallback", ["Liberation Sans", "DejaVu Sans"])
def test_labels_stand_apart_in_a_browser_that_lacks_our_font(browser, fallback):
    page = browser.new_page()
    names = ("japanese", "arabic", "emoji", "markup", "long", "fourteen_arms", "shop")
    for request in itertools.chain(*map(cases.charts, names)):
        drawing = request.draw(Style("Example"))
        svg = drawing.content.decode().replace("Liftlog Sans", fallback)
        page.evaluate("svg => { document.body.innerHTML = svg }", svg)
        found = page.eval_on_selector_all(
            "text",
            """all => all.map(t => {
                const b = t.getBBox(), y = +t.getAttribute('y');
                const size = +t.closest('[font-size]').getAttribute('font-size');
                return [t.textContent, b.x, y - 0.8 * size, b.x + b.width, y + 0.2 * size];
            })""",
        )
        boxes = [(text, Box(*edges)) for text, *edges in found]
        assert len(boxes) > 4
        for text, box in boxes:
            assert Box(-1, 0, drawing.width + 1, drawing.height).holds(box), text
        for (one, first), (other, second) in itertools.combinations(boxes, 2):
            assert not first.touches(second), (one, other)
    page.close()
