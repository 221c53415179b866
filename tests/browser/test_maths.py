"""Maths as Chromium sets it."""

import pytest

from tests.pages.sites import ESSAY, Site, markdown

BODY = r"""
$$\begin{aligned} a &= b \\ c + d + e &= f \end{aligned}$$

$$\left(\frac{\frac{a}{b}}{\frac{c}{d}}\right)$$

$$\vec v$$
"""


@pytest.fixture
def page(tmp_path, open_tab):
    site = Site(tmp_path / "project").build({ESSAY: markdown(BODY)})
    tab = open_tab(375)
    tab.page.goto((site.site / "articles/essay/index.html").as_uri())
    tab.page.evaluate("document.fonts.ready")
    yield tab.page
    assert not tab.faults


def test_maths_is_set_in_the_sites_own_font(page):
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo"})["nodeIds"]
    used = [session.send("CSS.getPlatformFontsForNode", {"nodeId": n})["fonts"] for n in nodes]
    assert {font["familyName"] for fonts in used for font in fonts} == {"Liftlog Maths"}

    first, second = (sign.bounding_box() for sign in page.locator("mo", has_text="=").all())
    assert first["x"] == pytest.approx(second["x"], abs=0.5)
    assert second["y"] > first["y"] + 15
    bracket = page.locator("mo", has_text="(").bounding_box()
    assert bracket["height"] >= 0.9 * page.locator("mfrac").first.bounding_box()["height"]
    assert page.locator("mover mo").bounding_box()["width"] > 4
