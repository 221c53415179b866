"""Tags, series, titles and navigation: what one page shows of another."""

import json
import re

import pytest

from generator.pipeline.options import Only
from tests.pages.sites import CHECKOUT, ESSAY, FIRST_LINE, hrefs, markdown, shared, words
from tests.projects import COLLECTION, collection_rows

SETTINGS = "content/site.yaml"
TEST = "content/experiments/checkout.md"


def test_a_tag_is_one_in_any_letter_case(site):
    site.build(
        {
            "content/articles/a.md": markdown(tags="Pricing, C++", date="2026-01-01"),
            "content/articles/b.md": markdown(tags="pricing, PRICING, c++", date="2026-01-02"),
        }
    )
    assert words(site.main("tags/")) == "Tags C++ 2 Pricing 2"
    assert hrefs(site.main("articles/b/")).count("../../tags/pricing/index.html") == 1
    assert len(re.findall("<article", site.main("tags/pricing/"))) == 2


@pytest.mark.parametrize(
    "parts",
    [
        {"part-1": "Start", "part-2": "Then", "part-3": "More", "part-10": "End"},
        {"start": "Part 1", "then": "Part 2: 500 users", "more": "Part 3", "end": "Part 10"},
        {"a": "Start", "b": "9 lessons", "c": "5 more"},
    ],
)
def test_parts_of_one_date_are_in_order(site, parts):
    keys = {"series": "Notes", "date": "2026-01-01"}
    files = {
        f"content/articles/{slug}.md": markdown(title=json.dumps(title), **keys)
        for slug, title in parts.items()
    }
    listed = hrefs(site.build(files).main("series/notes/"))
    assert [href.split("/")[-2] for href in listed] == list(parts)


def test_maths_and_live_values_in_titles_are_plain_text_everywhere(site):
    test = CHECKOUT.replace("Checkout", "Sales rose {{ lift_size }}\nseries: S")
    title = r'"$\frac{1}{2}$ of $10^6$ saw {{ checkout: lift }}"'
    essay = markdown("{{ checkout: verdict }}", title=title, subtitle="At $\\alpha$", series="S")
    site.build({TEST: test, ESSAY: essay})
    for url in ("", "articles/essay/", "experiments/checkout/", "feed.xml", "search/index.js"):
        assert "1/2 of 10⁶ saw +20.0%" in site.text(url)
        assert "Sales rose 20.0%" in site.text(url)
    assert shared(site.text("articles/essay/"))["description"] == "At α"
    assert "Sales rose 20.0%" in site.text("experiments/checkout/results.json")

    site.build({TEST: test.replace("1200", "1300")})
    assert "saw +30%" in site.text("articles/")
    site.build({ESSAY: markdown(series="S")}, only=Only("essay"), output=site.root / "one")
    assert "Sales rose 30%" in (site.root / "one/articles/essay/index.html").read_text("utf-8")


def test_a_collections_title_is_filled_in_on_its_reports_and_downloads(site):
    site.write("content/experiments/tests.csv", collection_rows(2))
    site.build({TEST: COLLECTION.replace("Headlines", "Headlines at $\\alpha$")})
    for file in ("", "t0/", "results.json"):
        assert "Headlines at α" in site.text(f"experiments/checkout/{file}")


@pytest.mark.parametrize("title", ["$5 against $10", "Hi {{ customer }}", "*A* or `$b$`"])
def test_other_titles_stay_as_typed(site, title):
    site.build({ESSAY: markdown(title=json.dumps(title))})
    assert shared(site.text("articles/essay/"))["og:title"] == title


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        ("$\\nosuch$", "unknown command"),
        ("{{ lfit }}", "no value or block 'lfit'"),
        ("{{ checkout: lift }}", "'checkout' is private"),
    ],
)
def test_a_fault_in_a_title_gets_its_line(site, title, cause):
    private = CHECKOUT.replace("Checkout", "Checkout\nprivate: true")
    files = {TEST: private, ESSAY: markdown(title=f"'{title}'")}
    (problem,) = site.problems(files=files, encrypt=False)
    assert (problem.file, problem.line) == (ESSAY, 2)
    assert cause in problem.cause


@pytest.mark.parametrize(
    "use",
    [
        "[a](../experiments/checkout.md)",
        "[a](/experiments/checkout/results.csv)",
        "[a](/old/)",
        "{{ checkout: lift }}",
    ],
)
def test_the_preview_refuses_a_drafts_use_as_the_build_does(site, use):
    draft = CHECKOUT.replace("Checkout", "Checkout\ndraft: true\naliases: old")
    files = {TEST: draft, ESSAY: markdown(use)}
    for options in ({}, {"drafts": True, "preview": True}):
        (problem,) = site.problems(files=files, **options)
        assert (problem.file, problem.line) == (ESSAY, FIRST_LINE)
    site.build({ESSAY: markdown(use, draft="true")}, drafts=True, preview=True)


def test_the_preview_refuses_a_draft_in_the_navigation(site):
    settings = "title: T\nnavigation:\n  Read: /articles/essay"
    files = {SETTINGS: settings, ESSAY: markdown(draft="true")}
    (problem,) = site.problems(files=files, drafts=True, preview=True)
    assert (problem.file, problem.line) == (SETTINGS, 3)


@pytest.mark.parametrize(
    "typo",
    ["navigation:\n  Who: /abuot", "navigaton:\n  Who: /", "navigation: [/]", "navigation: {A: /"],
)
def test_a_typo_in_the_navigation_blames_only_the_settings(site, typo):
    files = {
        SETTINGS: f"title: T\ndefaults:\n  control: Old\n{typo}\n",
        TEST: CHECKOUT.replace("control: Old\n", ""),
        ESSAY: markdown("[How](/methods/), [home](/) and [all](/articles/)."),
    }
    assert [problem.file for problem in site.problems(files=files)] == [SETTINGS]


def test_a_bad_alias_or_a_broken_page_blames_no_other(site):
    linking = {"content/pages/a.md": markdown("[Home](/) and [all](/articles/).")}
    linking[SETTINGS] = "title: T\nnavigation:\n  All: /articles"
    for essay in (markdown(aliases="/tags/"), markdown("$\\nosuch$")):
        assert [p.file for p in site.problems(files={ESSAY: essay, **linking})] == [ESSAY]
