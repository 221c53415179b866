"""Reports with awkward contents, laid out by a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.pages.reports import rendered, theme

AWKWARD = ["ship", "shop", "invalid", "headlines", "long", "japanese", "billions", "few_clicks"]
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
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


@pytest.mark.parametrize("width", [375, 1280])
def test_nothing_scrolls_sideways(site, open_tab, width):
    page = open_tab(width).page
    for name in AWKWARD:
        page.goto(site(name))
        assert page.evaluate(TOO_WIDE) == [], name


@pytest.mark.parametrize(
    ("width", "height", "last"),
    [(375, 667, ".figures div:nth-child(3)"), (1280, 800, ".figures div:last-child")],
)
def test_the_verdict_and_the_next_step_fit_the_first_screen(site, open_tab, width, height, last):
    page = open_tab(width).page
    page.goto(site("ship"))
    for part in (".finding", ".next", last):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= height, part


def test_an_invalid_report_has_no_wcag_aa_violation(site, open_tab):
    page = open_tab(375).page
    page.goto(site("invalid"))
    found = Axe().run(page, options=WCAG_AA)
    assert not found.violations_count, found.generate_report()
