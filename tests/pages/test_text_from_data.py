"""Text from a definition or a data file stays text, in everything that a build writes."""

import ast
import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import pytest

from tests.pages.sites import Site, elements, shared, words

MARKUP = "<script>1</script> <img src=x> &amp;"
TEMPLATE = "{{ 7*7 }} *x* [red]y[/red] $$ 50%_off"
FORMULA = "=SUM(A1) \"' \\n ]]> -->"
TEXTS = (MARKUP, TEMPLATE, FORMULA)
TOTALS = dict(zip(TEXTS, (300, 310, 420), strict=True))
TYPED, MEMBER = "experiments/typed/", "experiments/many/t1/"
ALL_THREE = " ".join(TEXTS)


def definition(**keys):
    return f"---\n{json.dumps(keys)}\n---\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The texts as names of arms, and as titles, labels, units, credits and traits."""
    shared_keys = {
        "title": ALL_THREE,
        "control": MARKUP,
        "source": TEMPLATE,
        "units": "<u>views",
        "metrics": {"clicks": {"type": "rate", "label": "<u>clicks"}},
    }
    typed = definition(
        variants={
            text: {"size": 9000, "clicks": clicks, "description": text}
            for text, clicks in TOTALS.items()
        },
        **shared_keys,
    )
    many = definition(
        data={"path": "tests.csv", "variant": "arm", "size": "views"},
        collection={"id": "test", "title": "title", "traits": {MARKUP: "contains(arm, '=')"}},
        **shared_keys,
    )
    rows = io.StringIO()
    csv.writer(rows).writerows(
        [
            ("test", "title", "arm", "views", "clicks"),
            *((f"t{n}", ALL_THREE, arm, 9000, x) for n in range(5) for arm, x in TOTALS.items()),
            (MARKUP, FORMULA, MARKUP, 9000, 1),  # a lone arm, which is listed with its reason
        ]
    )
    files = {
        "content/experiments/typed.md": typed + "It is {{ arm }}, not {{ control }}.",
        "content/experiments/many.md": many,
        "content/experiments/tests.csv": rows.getvalue(),
    }
    return Site(tmp_path_factory.mktemp("text")).build(files)


def ending(built, suffix):
    found = [built.text(file) for file in sorted(built.files()) if file.endswith(suffix)]
    assert found
    return found


def test_no_page_gains_an_element(built):
    for page in ending(built, ".html"):
        assert "<script>1" not in page
        assert elements(page, "u") == []
        assert "x" not in [image["src"] for image in elements(page, "img")]


@pytest.mark.parametrize("url", [TYPED, MEMBER])
def test_a_report_and_its_link_preview_show_the_text_as_typed(built, url):
    page = built.text(url)
    rows = [html.unescape(cell) for cell in re.findall(r"<tr><th>([^<]+?) ?<", page)]
    assert set(TEXTS) <= set(rows)
    assert words(re.search("<h1.*</h1>", page)[0]) == shared(page)["og:title"] == ALL_THREE
    assert FORMULA in shared(page)["og:description"]


def test_charts_hold_only_shapes_and_text(built):
    written = set()
    for chart in ending(built, ".svg"):
        nodes = list(ElementTree.fromstring(chart).iter())
        assert not {"script", "img", "u"} & {node.tag.rpartition("}")[2] for node in nodes}
        written |= {node.text for node in nodes}
    assert {MARKUP, FORMULA, f"Source: {TEMPLATE}"} <= written


@pytest.mark.parametrize("url", [TYPED, MEMBER])
def test_shown_source_holds_the_names_as_strings(built, url):
    sources = re.findall("<pre><code>(.*?)</code>", built.text(url), re.DOTALL)
    assert len(sources) >= 3
    for source in sources:
        nodes = ast.walk(ast.parse(html.unescape(source)))
        assert set(TEXTS) <= {node.value for node in nodes if isinstance(node, ast.Constant)}


@pytest.mark.parametrize("url", [TYPED, MEMBER])
def test_downloads_keep_the_names_and_hold_no_formula(built, url):
    assert json.loads(built.text(f"{url}results.json"))["arms"].keys() == set(TEXTS)
    rows = csv.DictReader(io.StringIO(built.text(f"{url}results.csv")))
    assert {row["variant"] for row in rows} == {MARKUP, TEMPLATE, f"'{FORMULA}"}


def test_no_cell_of_any_csv_is_a_formula(built):
    tables = (csv.reader(io.StringIO(table)) for table in ending(built, ".csv"))
    assert not [cell for table in tables for row in table for cell in row if cell[:1] == "="]


def test_the_feed_the_search_index_and_the_table_of_tests(built):
    entries = ElementTree.fromstring(built.text("feed.xml")).findall("{*}entry")
    assert [entry.findtext("{*}title") for entry in entries] == [ALL_THREE] * 2
    assert any(FORMULA in entry.findtext("{*}summary") for entry in entries)

    def data(file):
        return json.loads(built.text(file).partition("=")[2].rstrip(";\n"))

    assert any(f"It is {FORMULA}, not {MARKUP}." in row["text"] for row in data("search/index.js"))
    assert {row[2] for row in data("experiments/many/assets/tests.js")} == {ALL_THREE, FORMULA}


@pytest.mark.parametrize(("slug", "texts"), [("typed", TEXTS), ("many", (MARKUP, ALL_THREE))])
def test_the_terminal_prints_the_text_as_typed(built, monkeypatch, slug, texts):
    monkeypatch.setenv("COLUMNS", "100")
    printed = " ".join(built.invoke("analyze", f"content/experiments/{slug}.md").output.split())
    assert [text for text in texts if text not in printed] == []
