"""What a reader can do with a chart: read figures off it, and take it away for a slide."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from PIL import Image, ImageChops

from tests.pages.reports import rendered, theme

PAPER, BETTER = (0xFF, 0xF1, 0xE5), (0x0A, 0x66, 0x40)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root, files = tmp_path_factory.mktemp("report"), theme().static_files()
    files |= {
        f"experiments/shop/{path}": each for path, each in rendered("shop", drawn=True).items()
    }
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    return (root / "experiments/shop/index.html").as_uri()


def centre_of_label(page, chart, text):
    page.evaluate("document.querySelectorAll('details:not(figure *)').forEach(d => d.open = true)")
    label = page.locator(f"#{chart} svg:visible").get_by_text(text, exact=True)
    label.evaluate("label => label.scrollIntoView({block: 'center', behavior: 'instant'})")
    box = label.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] - 30


def test_pointing_at_the_lift_curve_gives_the_chance_of_exceeding_that_value(report, open_tab):
    tab = open_tab()
    page = tab.page
    page.goto(report)
    page.mouse.move(*centre_of_label(page, "effect-chart", "+20%"))
    said = page.locator("#effect-chart output")
    chance = re.fullmatch(r"(\d+)% chance that the lift exceeds \+20%", said.inner_text())[1]
    assert 60 < int(chance) < 70  # the lift is 21.4%, with a standard error of 3.8 points
    page.locator("#effect-chart .plot").press("ArrowRight")
    assert said.inner_text().endswith("+21%")
    page.mouse.move(0, 0)
    assert said.is_hidden()
    assert [fault for fault in tab.faults if "favicon" not in fault] == []


def test_touching_a_timeline_gives_that_dates_figures(report, open_tab):
    page = open_tab(375, has_touch=True).page
    page.goto(report)
    page.touchscreen.tap(*centre_of_label(page, "timeline-chart", "8 Mar"))
    said = page.locator("#timeline-chart output")
    assert re.fullmatch(r"Up to 8 March\n\+\d+% \(\+\d+% to \+\d+%\)", said.inner_text())
    box = said.bounding_box()
    assert 0 <= box["x"] <= 375 - box["width"]


def test_a_chart_downloads_as_a_slide_with_margins(report, open_tab):
    page = open_tab().page
    page.goto(report)
    with page.expect_download() as started:
        page.locator("#lifts-chart").get_by_role("button", name="PNG for slides").click()
    assert started.value.suggested_filename == "lifts-chart.png"
    slide = Image.open(started.value.path()).convert("RGB")
    assert slide.size == (1920, 1080)
    left, top, right, bottom = ImageChops.difference(
        slide, Image.new("RGB", slide.size, PAPER)
    ).getbbox()
    assert min(left, top, 1920 - right, 1080 - bottom) >= 80
    assert right - left > 1400
    assert BETTER in {colour for _, colour in slide.getcolors(1 << 24)}


def test_a_downloaded_svg_carries_its_fonts(report, open_tab, static_server):
    root = Path(url2pathname(urlsplit(report).path)).parents[2]
    page = open_tab().page
    page.goto(static_server(root) + "experiments/shop/")
    with page.expect_download() as started:
        page.locator("#lifts-chart").get_by_role("link", name="Download").click()
    assert started.value.suggested_filename == "lifts-chart.svg"
    started.value.save_as(saved := root / "saved.svg")
    page.goto(saved.as_uri())
    loaded = "document.fonts.ready.then((all) => [...all].map((font) => font.status))"
    assert page.evaluate(loaded) == ["loaded", "loaded"]
    assert "New beat Old" in page.evaluate("document.documentElement.textContent")


def test_without_javascript_the_charts_are_whole_and_in_the_sites_fonts(report, open_tab):
    page = open_tab(java_script_enabled=False).page
    asked = []
    page.on(
        "requestfinished", lambda request: asked.append(request.url.split("?")[0].split("/")[-1])
    )
    page.goto(report, wait_until="networkidle")
    assert page.locator("#lifts-chart svg:visible").get_by_text("New beat Old").is_visible()
    assert page.locator("figure button, figure output").count() == 0
    assert {"sans-regular.woff2", "serif-regular.woff2"} <= set(asked)
