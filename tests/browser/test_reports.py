"""Reports with awkward contents, laid out by a real browser."""

import pytest

from tests.browser.axe import violations
from tests.pages.reports import rendered, theme

AWKWARD = ["ship", "shop", "invalid", "headlines", "long", "japanese", "billions", "few_clicks"]
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".facts")]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root, files = tmp_path_factory.mktemp("reports"), theme().static_files()
    for name in AWKWARD:
        own = rendered(name, drawn=True)
        files |= {f"experiments/{name}/{path}": content for path, content in own.items()}
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    return lambda name: (root / "experiments" / name / "index.html").as_uri()


def test_nothing_scrolls_sideways(site, open_tab):
    page = open_tab().page
    for name in AWKWARD:
        page.goto(site(name))
        for width in (375, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(TOO_WIDE) == [], (name, width)


@pytest.mark.parametrize(("width", "height"), [(375, 667), (1280, 800)])
def test_the_verdict_its_figures_and_the_checks_fit_the_first_screen(site, open_tab, width, height):
    page = open_tab(width).page
    page.goto(site("ship"))
    for part in (".finding", ".next", ".figures", ".notes"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= height, part
    masthead, report = (page.locator(part).bounding_box() for part in (".masthead", ".verdict"))
    assert (report["x"], report["width"]) == (masthead["x"], masthead["width"])


def test_an_invalid_report_has_no_wcag_aa_violation_until_it_is_given_one(site, open_tab):
    page = open_tab(375).page
    page.goto(site("invalid"))
    assert violations(page) == []
    page.evaluate("document.querySelector('.plot').removeAttribute('aria-label')")
    assert [rule for rule, _ in violations(page)] == ["role-img-alt"]
