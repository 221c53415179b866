"""The repository's own blog, as readers meet it."""

import re
import shutil
from urllib.parse import unquote, urljoin, urlsplit

import pytest

from generator.pipeline.options import BuildOptions
from generator.pipeline.run import build
from tests.browser.axe import violations
from tests.pages.sites import elements
from tests.projects import REPOSITORY

WIDTHS = (375, 1280)
PRIMER = "articles/bayesian-primer/"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
UNFOLD = "document.querySelectorAll('details').forEach((each) => (each.open = true))"
BROKEN_IMAGES = """Promise.all([...document.images].map(
    (each) => each.decode().then(() => [], () => [each.currentSrc])
)).then((found) => found.flat())"""
# One of each kind. Each takes axe-core a second or two, so the rest get the quicker checks alone.
KINDS = [
    "", "experiments/", "experiments/page-2.html", "experiments/shop-checkout/",
    "experiments/upworthy-five-images/", "experiments/headline-archive/", PRIMER,
    "projects/reading-old-tests-again/", "tags/", "series/reading-a-test/", "methods/",
    "search/?q=test", "404.html",
]  # fmt: skip


@pytest.fixture(scope="module")
def output(tmp_path_factory, browser):
    return tmp_path_factory.mktemp("example") / "site"


@pytest.fixture(scope="module")
def root(output, static_server):
    """The site's URL. A short page size and an alias add the two kinds of page that it lacks."""
    project, url = output.parent, static_server(output)
    content = shutil.copytree(REPOSITORY / "content", project / "content")
    with (content / "site.yaml").open("a", encoding="utf-8") as settings:
        settings.write("per_page: 4\n")
    about = content / "pages/about.md"
    moved = about.read_text(encoding="utf-8").replace("---\n", "---\naliases: old/who\n", 1)
    about.write_text(moved, encoding="utf-8")
    build(BuildOptions(project, output, base_url=url))
    return url


@pytest.fixture(scope="module")
def pages(root, output):
    files = sorted(output.rglob("*.html"))
    return {f.relative_to(output).as_posix(): f.read_text(encoding="utf-8") for f in files}


def sampled(pages):
    """All but the redirect and most look-alikes: tags, later pages, members, bookshop reports."""
    many = [
        [file for file in pages if file.startswith(folder) and file.count("/") == depth]
        for folder, depth in (("experiments/", 3), ("tags/", 2))
    ]
    for start in (("experiments/bookshop-", "tags/bookshop/"), "experiments/page-"):
        many.append([file for file in pages if file.startswith(start)])
    assert all(many)
    left_out = {file for files in many for at, file in enumerate(files) if at % 12}
    return [file for file in pages if file not in {*left_out, "old/who/index.html"}]


def at_each_width(page):
    """Resizing is far quicker than loading again. It starts at the width that the page has."""
    for width in sorted(WIDTHS, key=lambda width: width != page.viewport_size["width"]):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise(requestAnimationFrame)")  # pictures choose their source again
        yield width


def test_every_link_and_anchor_leads_somewhere(root, output, pages):
    dead, checked = [], 0
    for file, html in pages.items():
        for name in ("a", "img", "link", "script", "source"):
            for element in elements(html, name):
                href = element.get("href") or element.get("src") or element.get("srcset")
                address = urljoin(root + file, href or "")
                if not href or urlsplit(address).hostname != "127.0.0.1":
                    continue
                path, _, fragment = unquote(address.removeprefix(root)).partition("#")
                if element.get("rel") == "canonical":
                    path += "index.html" * (path == "" or path.endswith("/"))
                checked += 1
                anchored = not fragment or f'id="{fragment}"' in pages.get(path, "")
                if not (address.startswith(root) and (output / path).is_file() and anchored):
                    dead.append((file, href))
    assert checked > 1000
    assert sorted({href for _, href in dead}) == []


def test_pages_load_cleanly_and_never_scroll_sideways(root, pages, open_tab):
    tab = open_tab()
    for file in sampled(pages):
        tab.page.goto(root + file)
        tab.page.evaluate(UNFOLD)
        for width in at_each_width(tab.page):
            found = tab.page.evaluate(f"Promise.all([{OVERFLOW}, {BROKEN_IMAGES}])")
            assert found == [0, []], (file, width)
    assert tab.faults == []


def test_no_wcag_aa_violation(root, pages, open_tab):
    member = next(
        file for file in pages if 'class="verdict ship"' in pages[file] and file.count("/") == 3
    )
    page = open_tab().page
    for url in (*KINDS, member):
        assert page.goto(root + url).ok
        page.evaluate(UNFOLD)
        for width in at_each_width(page):
            assert violations(page) == [], (url, width)


@pytest.mark.parametrize(("width", "place"), [(375, "server"), (1280, "server"), (1280, "disk")])
def test_a_reader_searches_and_follows_a_result(root, output, open_tab, width, place):
    tab = open_tab(width)
    page = tab.page
    page.goto(root if place == "server" else (output / "index.html").as_uri())
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("<b>nosuchword")
    assert page.get_by_role("status").inner_text() == "No pages found."
    page.get_by_role("searchbox").fill("GLOOMY prïor")  # both are only in the primer's body
    assert page.get_by_role("status").inner_text() == "1 page found."
    assert "gloomy" in page.locator("mark").all_inner_texts()
    page.locator("#results a").click()
    page.wait_for_url(f"**/{PRIMER}index.html")
    assert page.evaluate(BROKEN_IMAGES) == []
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 241, 229)"
    page.go_back()
    assert page.locator("#results a").inner_text() == "How sure are you that B is better?"
    assert tab.faults == []


def test_pages_read_fully_without_javascript(root, open_tab):
    page = open_tab(375, java_script_enabled=False).page
    page.goto(root + PRIMER)
    assert page.locator("math").first.is_visible()
    assert page.get_by_role("button").count() == 0
    page.get_by_text("Show Python source").first.click()
    assert "beta_chart" in page.locator("figure pre").first.inner_text()
    page.goto(f"{root}search/")
    assert "Search needs JavaScript" in page.locator("main").inner_text()
    page.goto(f"{root}old/who/")
    page.wait_for_url(f"{root}about/index.html")


def test_an_alias_keeps_the_anchor(root, open_tab):
    page = open_tab().page
    page.goto(f"{root}old/who/#five-verdicts")
    page.wait_for_url(f"{root}about/index.html#five-verdicts")


def test_a_reader_copies_the_link_and_downloads_a_chart(root, output, open_tab):
    page = open_tab(permissions=["clipboard-read", "clipboard-write"]).page
    page.goto(f"{root}{PRIMER}index.html#prior")
    page.get_by_role("button", name="Copy link").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == root + PRIMER
    with page.expect_download() as started:
        page.locator("#prior").get_by_role("link", name="Download").click()
    saved, published = started.value.path(), output / PRIMER / "assets/prior.svg"
    marks = re.compile(rb' d="[^"]+"|>[^<]+</text>')  # the download has its fonts as well
    assert marks.findall(saved.read_bytes()) == marks.findall(published.read_bytes()) != []


def test_a_phone_gets_the_compact_charts(root, open_tab):
    page = open_tab(375).page
    page.goto(root + PRIMER)
    shown = page.locator("figure svg:visible").all()
    assert [chart.get_attribute("width") for chart in shown] == ["400"] * 4


def test_print_drops_the_furniture_and_keeps_the_story(root, open_tab):
    page = open_tab(680).page
    page.goto(root + PRIMER)
    page.emulate_media(media="print")
    assert page.locator("nav a:visible").all_inner_texts() == ["Articles", "Reading a test"]
    assert page.locator("figure svg:visible").count() == 4
    assert page.evaluate(OVERFLOW) == 0


@pytest.mark.parametrize("built_for", ["this address", "another", "none"])
def test_the_404_finds_the_site_from_a_deep_path(project, static_server, open_tab, built_for):
    url = static_server(project.site)
    project.build(
        base_url={"this address": url, "another": "https://example.org/x/"}.get(built_for)
    )
    page = open_tab(375, java_script_enabled=built_for != "this address").page
    assert page.goto(f"{url}a/b/c/", wait_until="networkidle").status == 404
    assert page.locator("h1").bounding_box()["x"] == 16  # the stylesheet's gutter
    page.get_by_role("link", name="front page").click()
    page.wait_for_url(f"{url}index.html")


def test_long_words_and_wide_blocks_never_widen_a_page(project, static_server, open_tab):
    word = "W" * 200
    front = f"title: {word}\nsubtitle: {word}\ntags: {word}\nseries: {word}\nauthor: {word}"
    table = "|a" * 30 + "|\n" + "|-" * 30 + "|\n" + "|1234" * 30 + "|"
    sum_of_many = "+".join("x" * 80)
    blocks = [
        word,
        f"`{word}`",
        f"```\n{word}\n```",
        table,
        f"$${sum_of_many}$$",
        f"${sum_of_many}$",
    ]
    body = "\n\n".join([*blocks, *[f"## {word}"] * 4])
    for file in ("articles/a", "articles/b", "pages/c"):
        project.write(f"content/{file}.md", f"---\n{front}\n---\n{body}")
    project.write("content/site.yaml", f"title: {word}\ndescription: {word}")
    project.build()
    url, page = static_server(project.site), open_tab(375).page
    for file in sorted(project.site.rglob("*.html")):
        page.goto(f"{url}{file.relative_to(project.site).as_posix()}?q=www")
        assert (page.url, page.evaluate(OVERFLOW)) == (page.url, 0)
