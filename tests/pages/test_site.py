import json
import re
from xml.etree import ElementTree

import feedparser
import pytest
from PIL import Image

from generator.pages import feeds
from tests.pages.sites import CHECKOUT, ESSAY, elements, hrefs, markdown, shared, words

ROOT = "https://example.org/repo/"
SETTINGS = "content/site.yaml"
TEST = "content/experiments/checkout.md"


def articles(count, **keys):
    return {
        f"content/articles/day-{day}.md": markdown(
            title=f"Day {day}", date=f"2026-01-0{day}", **keys
        )
        for day in range(1, count + 1)
    }


def days(html):
    return [int(href.split("day-")[1][0]) for href in hrefs(html) if "day-" in href]


def mapped(site, file="sitemap.xml"):
    return [loc.text for loc in ElementTree.fromstring(site.text(file)).findall(".//{*}loc")]


def searchable(site):
    return json.loads(site.text("search/index.js").partition("=")[2].rstrip(";\n"))


def test_an_empty_project_is_a_whole_site(site):
    (site.root / "templates/static/card.png").unlink()
    (site.root / "templates/methods.md").unlink()
    files = site.build().files()
    assert {"index.html", "404.html", "feed.xml", "sitemap.xml", "methods/index.html"} <= files
    assert "Dunnett" in site.text("methods/")
    with Image.open(site.site / "static/card.png") as card:
        assert card.size == (1200, 630)


def test_home_leads_with_the_newest_and_it_and_the_index_show_verdicts(site):
    site.build({TEST: CHECKOUT, **articles(2)})
    home = site.main("")
    assert hrefs(home)[0] == "experiments/checkout/index.html"
    assert days(home) == [2, 1]
    assert "Relative change in" in re.search("<svg.*?</svg>", home)[0]
    verdict = json.loads(site.text("experiments/checkout/results.json"))["verdict"]["text"]
    for html in (home, site.main("experiments/")):
        assert f"Ship Checkout {verdict}" in words(html)


def test_an_invalid_test_is_pictured_by_its_traffic(site):
    site.build({TEST: CHECKOUT.replace("10000, bought: 1200", "12000, bought: 2000")})
    assert "Traffic was not split" in re.search("<svg.*?</svg>", site.main(""))[0]


@pytest.mark.parametrize("index", ["articles/", "tags/daily/"])
def test_indexes_are_paginated_newest_first(site, index):
    site.build({SETTINGS: "title: T\nper_page: 2", **articles(5, tags="Daily")})
    pages = [site.main(index + name) for name in ("", "page-2.html", "page-3.html")]
    assert [days(page) for page in pages] == [[5, 4], [3, 2], [1]]
    turns = [{a["rel"]: a["href"] for a in elements(page, "a") if "rel" in a} for page in pages]
    assert turns == [
        {"next": "page-2.html"},
        {"prev": "index.html", "next": "page-3.html"},
        {"prev": "page-2.html"},
    ]


def test_a_series_runs_oldest_first_with_previous_and_next(site):
    site.build(articles(3, series="Daily notes"))
    assert days(site.main("series/daily-notes/")) == [1, 2, 3]
    middle = site.main("articles/day-2/")
    assert days(middle) == [1, 3]
    assert "Part 2 of 3 in Daily notes" in words(middle)
    assert "../../series/daily-notes/index.html" in hrefs(middle.partition("<h1")[0])


def test_similar_tags_each_get_a_page(site):
    tags = ["C++", "C#", "ux", "../x", "日本語"]
    site.build({ESSAY: markdown(tags=json.dumps(tags))})
    links = [a["href"] for a in elements(site.main("articles/essay/"), "a") if "class" in a]
    titles = [words(site.main(href.removeprefix("../../"))).split()[1] for href in links]
    assert titles == tags


def test_the_header_gives_date_and_reading_time(site):
    site.build({ESSAY: markdown("word " * 1100, date="2026-03-04", subtitle="And more")})
    assert "Essay And more 4 March 2026 5 min read" in words(site.main("articles/essay/"))


def test_link_previews_are_absolute_and_give_the_verdict(site):
    site.build({TEST: CHECKOUT, ESSAY: markdown("First *words*.\n\nMore.")}, base_url=ROOT)
    report, essay = site.text("experiments/checkout/"), site.text("articles/essay/")
    verdict = json.loads(site.text("experiments/checkout/results.json"))["verdict"]["text"]
    assert shared(report).items() >= {
        ("og:title", "Checkout"),
        ("og:description", verdict),
        ("og:url", f"{ROOT}experiments/checkout/"),
        ("og:image", f"{ROOT}experiments/checkout/assets/card.png"),
        ("twitter:card", "summary_large_image"),
    }
    assert {"rel": "canonical", "href": f"{ROOT}articles/essay/"} in elements(essay, "link")
    assert shared(essay)["og:image"] == f"{ROOT}static/card.png"
    assert shared(essay)["og:description"] == "First words."


@pytest.mark.parametrize("root", [ROOT, None])
def test_the_feed_is_valid_with_or_without_a_url(site, root):
    site.build({**articles(2), ESSAY: markdown(), "content/pages/a.md": markdown()}, base_url=root)
    headers = {"content-location": f"{ROOT}feed.xml", "content-type": "application/atom+xml"}
    feed = feedparser.parse(site.text("feed.xml").encode(), response_headers=headers)
    assert (feed.version, bool(feed.bozo)) == ("atom10", False)
    assert feed.feed.updated == "2026-01-02T00:00:00Z"
    links = [f"{ROOT}articles/{slug}/" for slug in ("day-2", "day-1", "essay")]
    assert [entry.link for entry in feed.entries] == links
    assert len({entry.id for entry in feed.entries if ":" in entry.id}) == 3


def test_a_large_sitemap_is_split(site, monkeypatch):
    whole = mapped(site.build(articles(3), base_url=ROOT))
    assert {ROOT, f"{ROOT}articles/", f"{ROOT}articles/day-3/"} <= set(whole)
    monkeypatch.setattr(feeds, "_MOST_IN_SITEMAP", 5)
    parts = mapped(site.build(base_url=ROOT, cache=False))
    assert parts == [f"{ROOT}sitemap-1.xml", f"{ROOT}sitemap-2.xml"]
    assert mapped(site, "sitemap-1.xml") + mapped(site, "sitemap-2.xml") == whole


def mentions(site, word):
    texts = (file for file in site.files() if not file.endswith((".png", ".woff2")))
    return {file for file in texts if word in file or word in site.text(file).lower()}


@pytest.mark.parametrize("folder", ["articles/", ""])
def test_an_unlisted_page_is_named_nowhere_else(site, folder):
    hidden = markdown(title="Zebra", unlisted="true", tags="daily, zebras", series="Notes")
    files = articles(2, tags="daily", series="Notes")
    site.build({f"content/{folder or 'pages/'}zebra.md": hidden, **files})
    assert mentions(site, "zebra") == {f"{folder}zebra/index.html"}
    assert shared(site.text(f"{folder}zebra/"))["robots"] == "noindex"
    assert "robots" not in shared(site.text("articles/day-1/"))


def test_a_page_turned_into_a_draft_leaves_no_trace(site):
    keys = {"title": "Zebra", "tags": "zebras", "aliases": "old-zebra"}
    site.build({"content/articles/zebra.md": markdown(**keys)})
    assert {"feed.xml", "sitemap.xml", "search/index.js", "index.html"} < mentions(site, "zebra")
    site.build({"content/articles/zebra.md": markdown(draft="true", **keys)})
    assert mentions(site, "zebra") == set()
    site.build(drafts=True)
    assert "Draft" in words(site.main("articles/zebra/"))


def test_titles_and_tags_stay_text_everywhere(site):
    text = "<script>x</script> {{ 7*7 }} *x* \"&'"
    quoted = json.dumps(text)
    keys = {"title": quoted, "subtitle": '"a\\x0bb"', "tags": f"[{quoted}]", "series": quoted}
    site.build({SETTINGS: f"title: {quoted}", ESSAY: markdown(aliases="old", **keys)})
    for file in site.files():
        if file.endswith(".html"):
            assert "<script>x" not in site.text(file)
            assert text in words(site.text(file))
    assert ElementTree.fromstring(site.text("feed.xml")).findtext("{*}entry/{*}title") == text
    assert searchable(site)[0]["title"] == text


def test_aliases_redirect(site):
    site.build({ESSAY: markdown(aliases="[/2020/old, older.html]")}, base_url=ROOT)
    for url, up in [("2020/old/", "../../"), ("older.html", "")]:
        refresh = {"http-equiv": "refresh", "content": f"0; url={up}articles/essay/index.html"}
        assert refresh in elements(site.text(url), "meta")
    assert not any("old" in address for address in mapped(site))


@pytest.mark.parametrize(
    "alias",
    [
        *("../x", "/a/../../x", "%2e%2e/x", "a\\..\\x", "https://example.org/x", "//x/y", "/"),
        *(".git/x", "a?b=1", "x" * 300, "/Articles/essay/", "/Tags", "feed.xml/x", "404.html"),
        *("taken", "taken.html/x"),
    ],
)
def test_an_unsafe_or_taken_alias_is_reported_on_its_line(site, alias):
    text = f"---\ntitle: T\naliases:\n  - Taken\n  - taken.html\n  - '{alias}'\n---\n"
    (problem,) = site.problems(files={ESSAY: text})
    assert (problem.file, problem.line) == (ESSAY, 6)


def test_the_404_links_from_the_domains_root_and_loads_nothing(site):
    page = site.build(base_url=ROOT).text("404.html")
    assert all(href.startswith(("/repo/", "#")) for href in hrefs(page))
    assert all(link["href"].startswith("data:") for link in elements(page, "link"))
    assert not any("src" in script for script in elements(page, "script"))


def test_navigation_is_a_setting(site):
    settings = "title: T\nnavigation:\n  Who: /about\n  Code: https://example.org/\n"
    site.build({SETTINGS: settings, "content/pages/about.md": markdown(), ESSAY: markdown()})
    masthead = site.text("articles/essay/").partition("<main")[0]
    assert hrefs(masthead)[2:4] == ["../../about/index.html", "https://example.org/"]
    (problem,) = site.problems(files={SETTINGS: settings.replace("/about", "/abuot")})
    assert (problem.file, problem.line, problem.remedy) == (SETTINGS, 3, "Did you mean 'about/'?")
