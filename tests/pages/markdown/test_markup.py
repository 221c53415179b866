import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.pages.markdown.markup import markdown_html
from generator.pages.markdown.pieces import MARKER, lift
from tests.pages.sites import ESSAY, FIRST_LINE, elements, hrefs, markdown, words


@pytest.mark.parametrize(
    "text",
    [
        "from $5 to $10",
        "between $5-$10 a seat",
        "US$5 or A$7",
        "it costs $5, or 4$ in Québec",
        "prices run from $$ to $$$$",
        "from $$ to $$ again",
        "we spent $5 (in US$) today",
        "a lone $ sign and another $ sign",
        "it was $5\n\nand then 6$",
        "{{ 7*7 }}",
        "$5 and $10",
        "$5 + tax, or 4$",
        "see \\[1\\], \\[my\\_file\\] and the item\\(s\\)",
    ],
)
def test_prices_and_other_lookalikes_stay_text(text):
    assert lift(text, 1) == (f"{text}\n", [])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("$5 more, or {{ lift_size }} (in US$)", ["lift_size"]),
        ("${{ money }}–${{ extra }}", ["money", "extra"]),
        ("確率$p$は", ["p"]),
        ("$2x + 1$ and $1 - \\alpha$", ["2x + 1", "1 - \\alpha"]),
        ("so $$ a + b $$ holds", [" a + b "]),
        ("$$ ab + cd $$", [" ab + cd "]),
        ("$2 + ab$ and $1 - pq$ for $5 and $10", ["2 + ab", "1 - pq"]),
        (r"so \(p\), \(x^2\), \[ y \] and $`z`$", ["p", "x^2", " y ", "z"]),
        ("\\begin{align}\na\n\\end{align}", ["\\begin{align}\na\n\\end{align}"]),
        (r"$\text{if $x$ is}$", [r"\text{if $x$ is}"]),
    ],
)
def test_maths_and_tags_are_found_among_lookalikes(text, found):
    assert [piece.text for piece in lift(text, 1)[1]] == found


@given(st.lists(st.sampled_from([*"$`\\{}>~ \nx5", "```", "{{ x }}", "<!--", "-->", "\ufdd0"])))
def test_every_marker_has_its_piece(parts):
    text, pieces = lift("".join(parts), 1)
    assert [int(index) for index in MARKER.findall(text)] == list(range(len(pieces)))


def test_code_keeps_tags_and_dollars_as_typed(site):
    html = site.essay("""\
        A span `{{ lift }} $x$` and \\{{ lift }}.

            indented {{ lift }} $y$ <b> <!-- c -->

        ````markdown
        ```figure
        {{ chart }}
        ```
        ````
        """)
    assert words(html) == (
        "A span {{ lift }} $x$ and {{ lift }}. indented {{ lift }} $y$ <b> <!-- c --> "
        "```figure {{ chart }} ```"
    )
    assert not elements(html, "math")


def test_code_is_highlighted_and_an_unknown_language_is_not_an_error(site):
    html = site.essay("```python\nimport x\n```\n```nosuch\n<b>\n```")
    assert '<span class="kn">import</span>' in html
    assert "<code>&lt;b&gt;\n</code>" in html


def test_a_fence_stays_within_its_list_item_or_quotation(site):
    html = site.essay("1. One\n   ```\n   a\n     b\n   ```\n2. Two\n\n> ```\n> c\n> ```")
    assert re.search(r"<li>.*One.*<code>a\n  b\n</code>.*</li>\s*<li>.*Two", html, re.DOTALL)
    assert len(elements(html, "ol")) == 1
    assert re.search(r"<blockquote>\s*<pre[^>]*><code>c\n</code></pre>\s*</blockquote>", html)


def test_an_unclosed_fence_is_reported(site):
    (problem,) = site.problems(files={ESSAY: markdown("Text.\n```python\nx = 1\n")})
    assert (problem.line, problem.cause) == (FIRST_LINE + 1, "This block is never closed.")


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        ("Do:\n- a\n- b", "<p>Do:</p><ul><li>a</li><li>b</li></ul>"),
        ("- a\n  - b\n- c", "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>"),
        ("- a\n    - b\n- c", "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>"),
        ("- a\n\t- b", "<ul><li>a<ul><li>b</li></ul></li></ul>"),
        ("1) a\n   - b\n2) c", "<ol><li>a<ul><li>b</li></ul></li><li>c</li></ol>"),
        ("- a\n\n  more\n\nafter", "<ul><li><p>a</p><p>more</p></li></ul><p>after</p>"),
        ("It ended in\n2026. Then", "<p>It ended in2026. Then</p>"),
        ("a\n\n    - code\n    - too", "<p>a</p><pre><code>- code- too</code></pre>"),
        ("<pre>a\n- b\n  - c</pre>", "<pre>a- b  - c</pre>"),
        ("a\n\n* * *", "<p>a</p><hr>"),
    ],
)
def test_lists_as_typed_on_github(typed, html):
    assert markdown_html(typed).replace("\n", "") == html


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        ("#1 reason", "<p>#1 reason</p>"),
        ("Ask in\n#growth today", "<p>Ask in#growth today</p>"),
        ("- #1 reason", "<ul><li>#1 reason</li></ul>"),
        ("# 1 reason", "<h1>1 reason</h1>"),
        ("##Close ##", "<h2>Close</h2>"),
    ],
)
def test_a_hash_that_touches_its_word_is_no_heading(typed, html):
    assert markdown_html(typed).replace("\n", "") == html


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        ("So:\n| a | b |\n|--|:-:|\n| 1 | 2 |", "<p>So:</p>TABLE"),
        ("So:\na | b\n--- | ---\n1 | 2", "<p>So:</p>TABLE"),
        ("> So:\n> a | b\n> -|-\n> 1 | 2", "<blockquote><p>So:</p>TABLE</blockquote>"),
        ("- So:\n  a | b\n  -|-\n- c", "<ul><li><p>So:</p>TABLE</li><li><p>c</p></li></ul>"),
        ("    So:\n    a | b\n    -|-", "<pre><code>So:/a | b/-|-/</code></pre>"),
    ],
)
def test_a_table_may_stand_straight_under_text(typed, html):
    made = re.sub(r"(?s)<table>.*</table>", "TABLE", markdown_html(typed))
    assert (
        made.replace(">\n", ">").replace("\n<l", "<l").replace("E\n", "E").replace("\n", "/")
        == html
    )


def test_an_undefined_footnote_is_reported_with_its_line(site):
    body = "A[^a] `[^b]` \\[^c]\n\nB[^note]\n\n[^a]: Here.\n[^notes]: There."
    (problem,) = site.problems(files={ESSAY: markdown(body)})
    assert (problem.line, problem.cause) == (FIRST_LINE + 2, "The footnote [^note] has no text.")


def test_tables_footnotes_and_strikethrough(site):
    html = site.essay("| a | b |\n|--|--:|\n| $|x|$ | ~~2~~ |\n\nSo.[^n]\n\n[^n]: Because $y$.")
    assert len(elements(html, "td")) == 2
    assert "<del>2</del>" in html
    assert "#fn:n" in hrefs(html)
    assert len(elements(html, "math")) == 2


def test_footnotes_are_numbered_as_they_are_cited(site):
    html = site.essay("A[^z] B[^a]\n\n[^a]: Second.\n[^z]: First.")
    assert words(html) == "A1 B2 First. ↩ Second. ↩"


def test_one_page_leaves_nothing_behind_for_the_next(site):
    first = markdown("A[^n]\n\n[^n]: Secret.\n\n[ref]: https://example.org/")
    html = site.essay("B[^m] [ref]\n\n[^m]: Own.", {"content/articles/a.md": first})
    assert words(html) == "B1 [ref] Own. ↩"


def test_comments_are_not_published(site):
    assert words(site.essay("A <!-- ask legal {{ x }} ![](gone.png) --> B")) == "A B"
    assert "legal" not in site.text("articles/essay/") + site.text("search/index.js")


def test_headings_get_distinct_anchors_and_a_long_page_gets_contents(site):
    html = site.essay("## Why?\n## Why?\n### 結果 & *more*\n## Main\n## Own {#mine}")
    ids = ["why", "why-2", "結果-more", "main-2", "mine"]
    assert re.findall(r'<h\d id="([^"]+)"', html) == ids
    assert hrefs(html) == [f"#{id}" for id in ids] * 2


def test_a_short_page_has_no_contents_and_one_h1(site):
    html = site.essay("# One\n## Two")
    assert re.findall(r"<(h\d|nav)", html) == ["h2", "h3"]
