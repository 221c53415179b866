"""Reports with awkward contents, laid out by a real browser."""

import io
import shutil

import pytest
from pypdf import PdfReader

from tests.browser.axe import violations
from tests.pages.reports import rendered, theme
from tests.projects import REPOSITORY, Project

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


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The starter's report and the example shop's, as a build makes them."""
    project = Project(tmp_path_factory.mktemp("examples"))
    shutil.copytree(
        REPOSITORY / "templates/starter/content", project.root / "content", dirs_exist_ok=True
    )
    shop = "content/experiments/shop-checkout.md"
    project.write(shop, (REPOSITORY / shop).read_bytes())
    shutil.copytree(
        REPOSITORY / "content/experiments/data", project.root / "content/experiments/data"
    )
    project.build()
    return lambda name: (project.site / "experiments" / name / "index.html").as_uri()


@pytest.mark.parametrize(("name", "most"), [("first-test", 3000), ("shop-checkout", 5500)])
def test_a_report_is_short_on_a_phone(examples, open_tab, name, most):
    page = open_tab(375).page
    page.goto(examples(name))
    assert page.evaluate("document.fonts.ready.then(() => document.body.scrollHeight)") <= most
    for part in ("#lifts-chart", "#posteriors-chart", "#effect-chart", "#readings"):
        assert page.locator(part).is_visible(), part


def test_on_a_desk_no_chart_is_small(examples, open_tab):
    page = open_tab(1280).page
    page.goto(examples("shop-checkout"))
    charts = [chart.bounding_box() for chart in page.locator("figure:visible").all()]
    assert len(charts) >= 5
    assert min(chart["width"] for chart in charts) >= 500


@pytest.mark.parametrize("scripts", [True, False])
def test_print_opens_every_fold_but_the_python(examples, open_tab, scripts):
    page = open_tab(java_script_enabled=scripts).page
    page.goto(examples("shop-checkout"))
    printed = "".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)
    printed, shown = ("".join(text.split()) for text in (printed, page.inner_text("main")))
    for folded in (
        "likelybetter",
        "Withoutcapping",
        "anequalsplit",
        "Anythingsmaller",
        "Analysedby",
    ):
        assert (folded in printed, folded in shown) == (True, False), folded
    assert "import" not in printed


def test_a_script_opens_the_folds_for_print_where_the_stylesheet_cannot(examples, open_tab):
    page = open_tab().page
    page.add_init_script("CSS.supports = () => false")
    page.goto(examples("first-test"))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.get_by_text("As published").is_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 0


def test_nothing_scrolls_sideways(site, open_tab):
    page = open_tab().page
    for name in AWKWARD:
        page.goto(site(name))
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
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
