import re
from urllib.parse import unquote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.pages.urls import as_url, relative, segments, word_segments

AWKWARD = [
    "../x", "..", ".", "x", "X", "a/b", "a b", "a-b", "C++", "C#", "c", "C", "日本語", "中文",
    "é", "e", "assets", "ASSETS", "index.html", "results.csv", "con", "", " ", "y" * 300, "y" * 301,
]  # fmt: skip


def assert_safe_and_distinct(found):
    assert len({segment.lower() for segment in found.values()}) == len(found)
    for segment in found.values():
        assert re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,80}", segment)
        assert segment.lower() not in ("assets", "index.html", "results.csv", "con")


@pytest.mark.parametrize("name_all", [segments, word_segments])
def test_awkward_names_get_safe_and_distinct_segments(name_all):
    assert_safe_and_distinct(name_all(AWKWARD))


@given(st.sets(st.text("aAbB-_ ./+1é", max_size=4) | st.text(max_size=5), max_size=12))
def test_any_names_do(names):
    assert_safe_and_distinct(segments(names))
    assert_safe_and_distinct(word_segments(names))


@pytest.mark.parametrize("name", ["058875", "51436064220cb8000200034a", "Test_A", "1.10", "a-b"])
def test_a_plain_id_stays_as_typed(name):
    assert segments([name, "other"])[name] == name


def test_tags_read_as_words():
    assert word_segments(["A/B testing", "Bayesian"]) == {
        "A/B testing": "a-b-testing",
        "Bayesian": "bayesian",
    }


def test_a_new_tag_does_not_move_one_that_it_resembles():
    assert word_segments(["C++", "C#", "C"])["C++"] == word_segments(["C++"])["C++"]
    assert word_segments(["ux", "UX"])["ux"] == "ux"


URLS = ["", "404.html", "a/", "a/b/", "a/b/c/", "a/page-2.html", "b/a/", "50% off/", "a:b/", "é?/"]


@pytest.mark.parametrize("origin", URLS[:7])
def test_a_browser_resolves_each_link_to_the_target_file(origin):
    for target in URLS:
        resolved = urljoin(f"https://example.org/repo/{origin}", relative(origin, target))
        file = target if target.endswith(".html") else f"{target}index.html"
        assert unquote(resolved) == f"https://example.org/repo/{file}"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("/", ""),
        ("/about", "about/"),
        ("about/index.html#who", "about/#who"),
        ("feed.xml", "feed.xml"),
        ("articles/v1.2", "articles/v1.2/"),
        ("https://example.org/x", "https://example.org/x"),
    ],
)
def test_places_as_authors_type_them(typed, url):
    assert as_url(typed) == url
