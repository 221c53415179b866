"""One published site in Firefox and in WebKit, the engine of Safari."""

import json
import os
import shutil
import sys
import time
from io import BytesIO

import pytest
from PIL import Image

from tests.browser import drivers
from tests.browser.visitor import DESK, NOTING_FAULTS, PHONE, Visitor
from tests.private.projects import SECRET, link
from tests.projects import COLLECTION, Project, article, collection_rows, experiment
from tests.publish.remotes import Remote

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="these drive the browsers' Linux builds"),
    pytest.mark.filterwarnings("ignore:setting remote_server_addr"),  # as Selenium itself does
]

PUBLIC = "https://acme.github.io/repo/"
GREEN = (0x0A, 0x66, 0x40)
MATHS = r"""
The loss is $L_\text{new}$.

$$\theta \mid s, f \sim \mathrm{Beta}(\alpha + s, \beta + f)$$

$$\left(\frac{\frac{a}{b}}{\frac{c}{d}}\right)$$

$$\begin{aligned} a &= b \\ c + d + e &= f \end{aligned}$$

$$q_1 + q_2 + q_3 + q_4 + q_5 + q_6 + q_7 + q_8 + q_9 + q_{10} + q_{11} + q_{12} + q_{13}$$
"""
CHART_FAULTS = """
const faults = [], charts = document.querySelectorAll(".plot:has(svg)");
document.querySelectorAll("details:not(figure *)").forEach((fold) => (fold.open = true));
for (const plot of charts) {
  const shown = [...plot.children].filter((svg) => svg.getBoundingClientRect().width);
  if (shown.length != 1) faults.push(`${shown.length} pictures in ${plot.parentNode.id}`);
  const frame = shown[0].getBoundingClientRect(), { width, height } = shown[0].viewBox.baseVal;
  if (Math.abs(frame.height - (frame.width * height) / width) > 2) faults.push("squashed");
  for (const text of shown[0].querySelectorAll("text")) {
    const { left, right, height } = text.getBoundingClientRect();
    const isOurs = getComputedStyle(text).fontFamily.includes("Liftlog Sans");
    if (!isOurs || left < 0 || right > innerWidth || height < 11) faults.push(text.textContent);
  }
}
return [charts.length, faults];
"""


def write_results(project, sales, bonus):
    project.write("content/experiments/checkout.md", experiment(sales=sales))
    project.write("content/experiments/pricing.md", experiment("Pricing", sales, "private: true"))
    project.write("content/experiments/tests.csv", collection_rows(3, bonus))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """`editions` holds its published branch: first with a winner, and then with a loser."""
    folder = tmp_path_factory.mktemp("published")
    project, remote = Project(folder / "project"), Remote(folder)
    project.write("content/site.yaml", f"title: Tests\nurl: {PUBLIC}\n")
    project.write(".liftlog-secret", SECRET)
    project.write("templates/base.html", NOTING_FAULTS)
    project.write("content/articles/essay.md", article(body=MATHS))
    project.write("content/experiments/all.md", COLLECTION)
    project.editions = []
    for sales, bonus in [(372, 0), (222, 90)]:
        write_results(project, sales, bonus)
        assert project.invoke("publish", "--remote", str(remote.bare)).exit_code == 0
        if not project.editions:
            assert project.invoke("export", "checkout", "--output", "report.html").exit_code == 0
        project.editions.append(remote.clone())
    project.private = link(project, "pricing").removeprefix(PUBLIC)
    return project


@pytest.fixture(scope="module", params=[drivers.firefox, drivers.webkit])
def session(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield Visitor(driver, downloads)


@pytest.fixture
def visitor(session):
    yield session
    assert session.run("return faults") == []


@pytest.fixture(scope="module")
def root(project, static_server):
    return static_server(project.editions[0])


@pytest.fixture(params=["public", "private", "exported"])
def report(request, project, root):
    """The address of a report, and the link that its buttons should copy."""
    return {
        "public": (f"{root}experiments/checkout/", f"{PUBLIC}experiments/checkout/"),
        "private": (root + project.private, root + project.private),
        "exported": ((project.root / "report.html").as_uri(), ""),
    }[request.param]


def assert_sound(visitor, *families):
    """The page fits its window, and is set in the site's fonts."""
    assert visitor.run("return document.documentElement.scrollWidth <= innerWidth")
    fonts = visitor.run("return [...document.fonts].map((font) => [font.family, font.status])")
    assert {family.strip('"') for family, status in fonts if status == "loaded"} == {
        f"Liftlog {family}" for family in ("Sans", "Serif", *families)
    }
    assert "error" not in {status for _, status in fonts}


def assert_charts_are_legible(visitor, least):
    count, faults = visitor.run(CHART_FAULTS)
    assert count >= least
    assert faults == []


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_a_report_has_its_charts_fonts_downloads_and_buttons(visitor, report, width):
    address, copied = report
    visitor.open(address, width)
    assert visitor.find(".flag .badge").text.lower() == "ship"
    assert_sound(visitor)
    assert_charts_are_legible(visitor, 4)

    visitor.click("#effect-chart .plot")
    assert "chance that the lift exceeds" in visitor.find("#effect-chart output").text

    summary = visitor.copy(".flag button")
    assert "24%" in summary  # 372 of 11,987 against 301 of 12,040
    assert summary.endswith(copied)
    assert "file:" not in summary

    name, content = visitor.download("#lifts-chart button")
    slide = Image.open(BytesIO(content)).convert("RGB")
    assert (name, slide.size) == ("lifts-chart.png", (1920, 1080))
    assert GREEN in {colour for _, colour in slide.getcolors(1 << 24)}
    name, content = visitor.download("#lifts-chart a[download]")
    assert (name, b"New beat Old" in content) == ("lifts-chart.svg", True)
    assert content.count(b"data:font/woff2") == 2
    name, content = visitor.download(".downloads a")
    assert (name, json.loads(content)["verdict"]["decision"]) == ("results.json", "ship")


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_maths_is_centred_and_stretches_shrinks_and_lines_up(visitor, root, width):
    def boxes(selector):
        script = "return [...document.querySelectorAll(arguments[0])]"
        return visitor.run(f"{script}.map((e) => e.getBoundingClientRect().toJSON())", selector)

    visitor.open(f"{root}articles/essay/", width)
    assert_sound(visitor, "Maths")
    column, parts = boxes(".formula")[0], boxes(".formula:nth-of-type(1) math > *")
    left, right = parts[0]["left"] - column["left"], column["right"] - parts[-1]["right"]
    assert left == pytest.approx(right, abs=4)
    assert boxes(".formula:nth-of-type(2) mo")[0]["height"] >= 0.8 * boxes("mfrac")[0]["height"]
    first, second = boxes("mtd:nth-child(2) > mo")
    assert first["left"] == pytest.approx(second["left"], abs=1)
    # The start of a formula that is too wide stays in view, and the rest is on the same line.
    parts = boxes(".formula:nth-of-type(4) math > msub")
    assert parts[0]["left"] >= column["left"]
    assert parts[-1]["top"] == pytest.approx(parts[0]["top"], abs=2)
    size = "return parseFloat(getComputedStyle(document.querySelector(arguments[0])).fontSize)"
    assert visitor.run(size, "p msub > mtext") < 0.8 * visitor.run(size, "p msub > mi")


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_the_table_sorts_filters_and_is_as_it_was_after_back(visitor, root, width):
    def shows(*ids):
        titles = [f"Test {id}" for id in ids]
        return visitor.until(lambda: visitor.texts(".tests tbody a") == titles)

    visitor.open(f"{root}experiments/all/", width)
    assert_sound(visitor)
    assert_charts_are_legible(visitor, 1)
    visitor.click("th.lift button")
    assert shows("t2", "t1", "t0")
    name, content = visitor.download("a[download][href*='results.csv']")
    assert (name, len(content.splitlines())) == ("results.csv", 4)
    visitor.find("[name=words]").send_keys("t1")
    assert shows("t1")
    visitor.click(".tests tbody a")
    visitor.until(lambda: "t1" in visitor.find("h1").text)
    visitor.run("history.back()")
    assert shows("t1")
    assert visitor.find("[name=words]").get_property("value") == "t1"


def test_a_search_is_as_it_was_after_back(visitor, root):
    visitor.open(f"{root}search/")
    visitor.find("#query").send_keys("loss")
    visitor.click("#results a")
    visitor.until(lambda: visitor.texts("h1") == ["Essay"])
    visitor.driver.back()
    visitor.until(lambda: visitor.texts("#results h2")[:1] == ["Essay"])
    assert visitor.find("#query").get_property("value") == "loss"


@pytest.fixture
def republish(project, static_server, tmp_path):
    """Publishes the second edition, at a `root` that the browser has not seen."""

    def deploy():
        shutil.rmtree(served)
        shutil.copytree(project.editions[1], served)
        for file in served.rglob("*"):  # Last-Modified counts whole seconds
            os.utime(file, (time.time() + 2,) * 2)

    served = shutil.copytree(project.editions[0], tmp_path / "served")
    deploy.root = static_server(served)
    return deploy


def edition(visitor):
    """A report's verdict, once its words, its chart and its download are seen to agree."""
    visitor.wait_for_page()
    badge, chart = visitor.find(".flag .badge").text.lower(), visitor.texts("#lifts-chart")[0]
    decision = json.loads(visitor.download(".downloads a")[1])["verdict"]["decision"]
    seen = (badge, "New beat Old" in chart, decision)
    assert seen in [("ship", True, "ship"), ("keep control", False, "keep-control")]
    return decision


def leave(visitor):
    visitor.click("a.brand")
    visitor.until(lambda: not visitor.texts(".verdict .finding"))
    visitor.wait_for_page()


@pytest.mark.parametrize("way", ["back", "link", "download"])
def test_an_old_report_gives_way_to_the_republished_one(visitor, republish, way):
    address = f"{republish.root}experiments/checkout/"
    visitor.open(address)
    assert visitor.find(".flag .badge").text.lower() == "ship"
    if way != "download":
        leave(visitor)
    republish()
    {
        "back": visitor.driver.back,
        "link": lambda: visitor.driver.get(address),
        "download": lambda: visitor.download(".downloads a"),
    }[way]()
    visitor.until(lambda: visitor.find(".flag .badge").text.lower() == "keep control")
    assert edition(visitor) == "keep-control"


def test_an_open_overview_does_not_keep_its_findings_over_newer_rows(visitor, republish):
    visitor.open(f"{republish.root}experiments/all/")
    assert visitor.texts(".tests .badge.ship") == []
    before = visitor.texts(".finding")
    republish()
    visitor.click("th.lift button")
    visitor.until(lambda: visitor.texts(".finding") not in (before, []))
    visitor.until(lambda: len(visitor.texts(".tests .badge.ship")) == 1)


def test_a_private_page_is_wholly_old_or_wholly_new(visitor, project, republish):
    address = republish.root + project.private
    visitor.open(address)
    leave(visitor)
    republish()
    visitor.driver.back()
    edition(visitor)
    assert visitor.driver.current_url == address
    visitor.driver.refresh()
    assert edition(visitor) == "keep-control"
