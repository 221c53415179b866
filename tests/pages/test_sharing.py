"""What browsers, chat apps and feed readers see when a site is published again."""

import re
from html import unescape
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

import feedparser
import pytest
import xxhash
from extruct.opengraph import OpenGraphExtractor
from PIL import Image

from tests.pages.sites import CHECKOUT, ESSAY, markdown
from tests.projects import COLLECTION, collection_rows

ROOT = "https://example.org/repo/"
TEST = "content/experiments/checkout.md"
ADDRESS = re.compile(r'(?:\b(?:href|src)="|og:image" content="|url\("?|@import ")([^")]+)')
DAILY = """\
---
title: Daily
date: 2026-03-01
control: a
data: {path: days.csv, variant: arm, size: users, date: day, cumulative: false}
metrics: {sales: {type: rate}}
---
"""
DAYS = "day,arm,users,sales\n" + "".join(
    f"2026-03-0{day},{arm},900,5{day}\n" for day in (2, 3, 5) for arm in "ab"
)


def addresses(site):
    """Every address within the site, in pages and stylesheets, as a path and a query."""
    for file in site.files() - {"404.html"}:
        for found in ADDRESS.findall(site.text(file)) if file.endswith((".html", ".css")) else ():
            if (address := urljoin(ROOT + file, unescape(found))).startswith(ROOT):
                parts = urlsplit(address.removeprefix(ROOT))
                yield unquote(parts.path), parts.query


def feed(site):
    read = feedparser.parse(site.text("feed.xml").encode())
    assert not read.bozo
    return read


def preview(site, url):
    (graph,) = OpenGraphExtractor().extract((site.site / url / "index.html").read_bytes())
    return dict(graph["properties"])


def card(site, url):
    return preview(site, url)["og:image"]


def test_parsers_of_previews_and_feeds_read_awkward_text_as_typed(site):
    title = 'R&D’s "naïve" <b>test</b> &amp; 日本語'
    site.build(
        {"content/experiments/café 1.md": CHECKOUT.replace("Checkout", title)}, base_url=ROOT
    )
    tags, (entry,) = preview(site, "experiments/café 1"), feed(site).entries
    assert tags["og:title"] == entry.title == title
    assert tags["og:url"] == entry.link == f"{ROOT}experiments/caf%C3%A9%201/"
    assert tags["og:description"] == entry.summary
    assert "20.0%" in entry.summary
    assert tags["og:type"] == "article"
    path = unquote(tags["og:image"].removeprefix(ROOT).partition("?")[0])
    with Image.open(site.site / path) as image:
        assert image.size == (int(tags["og:image:width"]), int(tags["og:image:height"]))


def test_every_address_of_a_file_holds_the_digest_of_its_content(site):
    links = "![Dot](dot.png) [Rows](/experiments/checkout/results.csv) [](/experiments/results.csv)"
    files = {
        TEST: CHECKOUT,
        ESSAY: markdown(links, date="2026-04-01", aliases="old"),
        "content/articles/dot.png": b"one",
        "content/experiments/headlines.md": COLLECTION,
        "content/experiments/tests.csv": collection_rows(2),
        "templates/static/report.css": '@import "more.css";',
        "templates/static/more.css": 'a { background: url("my logo.png") }',
        "templates/static/my logo.png": b"logo",
    }
    changes = {
        TEST: CHECKOUT.replace("1200", "800"),
        "content/experiments/tests.csv": collection_rows(2, bonus=9),
    }
    for step in (files, changes, {"content/articles/dot.png": b"two"}):
        found = set(addresses(site.build(step, base_url=ROOT)))
        for path, query in found:
            if path.endswith(("/", ".html", ".xml")) or not path:
                assert not query
            else:
                content = (site.site / path).read_bytes()
                assert query == f"v={xxhash.xxh3_128_hexdigest(content)[:8]}", path
    assert {path for path, _ in found} >= {
        *("static/site.js", "static/fonts/sans-regular.woff2", "static/my logo.png"),
        *("experiments/checkout/assets/card.png", "experiments/checkout/results.json"),
        *("experiments/headlines/assets/tests.js", "experiments/results.csv", "search/index.js"),
    }


def test_a_redirect_carries_the_card(site):
    files = {
        TEST: CHECKOUT.replace("control:", "aliases: /old/\ncontrol:"),
        "content/experiments/headlines.md": COLLECTION.replace("data:", "aliases: /was/\ndata:"),
        "content/experiments/tests.csv": collection_rows(2),
    }
    site.build(files, base_url=ROOT)
    for old, new in [("old/", "checkout/"), ("was/t1/", "headlines/t1/")]:
        assert card(site, old) == card(site, f"experiments/{new}")
        assert card(site, old).startswith(f"{ROOT}experiments/{new}assets/card.png?v=")


def test_the_feed_and_the_sitemap_show_updates(site):
    decided = "decided: {arm: New, date: 2026-03-20}\ncontrol:"
    files = {
        TEST: CHECKOUT.replace("control:", decided),
        "content/experiments/daily.md": DAILY,
        "content/experiments/days.csv": DAYS,
        ESSAY: markdown(date="2026-01-05", updated="2026-04-02"),
    }
    read = feed(site.build(files, base_url=ROOT))
    assert read.feed.updated == "2026-04-02T00:00:00Z"
    dates = {entry.link: (entry.published[:10], entry.updated[:10]) for entry in read.entries}
    assert dates == {
        f"{ROOT}experiments/checkout/": ("2026-03-04", "2026-03-20"),
        f"{ROOT}experiments/daily/": ("2026-03-01", "2026-03-05"),
        f"{ROOT}articles/essay/": ("2026-01-05", "2026-04-02"),
    }
    pages = ElementTree.fromstring(site.text("sitemap.xml"))
    changed = {page.findtext("{*}loc"): page.findtext("{*}lastmod") for page in pages}
    assert {url: changed[url] for url in dates} == {url: both[1] for url, both in dates.items()}


def test_an_undated_page_is_never_from_1970(site):
    (entry,) = feed(site.build({ESSAY: markdown()})).entries
    assert "updated" not in entry
    assert "1970" not in re.sub("urn:uuid:[^<]+", "", site.text("feed.xml"))
    dated = {f"content/articles/{n}.md": markdown(date=f"202{n}-01-05") for n in (4, 5)}
    assert feed(site.build(dated)).entries[-1].updated == "2024-01-05T00:00:00Z"


@pytest.mark.parametrize("root", [ROOT, None])
def test_an_entry_keeps_its_id_through_renames(site, root):
    def only_id():
        (entry,) = feed(site.build(base_url=root)).entries
        return entry.id

    page = site.write(ESSAY, markdown(aliases="/2019/on-another-blog/"))
    first, earlier = only_id(), ["/2019/on-another-blog/"]
    assert not root or first == f"{ROOT}articles/essay/"
    for name in ("second", "third", "essay"):
        earlier.append(f"/articles/{page.stem}/")
        page.unlink()
        page = site.write(f"content/articles/{name}.md", markdown(aliases=earlier))
        assert only_id() == first
