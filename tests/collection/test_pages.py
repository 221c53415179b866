import csv
import html
import json
import math
import re
import runpy
from pathlib import Path
from urllib.parse import unquote

import pytest

from generator.pages.collection import overview as archive
from tests.projects import COLLECTION, REPOSITORY, Project, collection_rows, experiment

EXAMPLE = REPOSITORY / "content" / "experiments"
FILES = ("headline-archive.md", "data/headline-archive.csv")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("archive"))
    project.write("content/site.yaml", "title: Tests\nurl: https://example.org/\n")
    for file in FILES:
        project.write(f"content/experiments/{file}", (EXAMPLE / file).read_bytes())
    borrower = experiment(more="prior_from: headline-archive")
    project.write("content/experiments/checkout.md", borrower)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive, "_ON_A_LIST", 26)
        project.build()
    return project.site / "experiments" / "headline-archive"


def read(path):
    return path.read_text(encoding="utf-8")


def table(folder):
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_example_data_is_what_its_script_writes():
    script = runpy.run_path(str(EXAMPLE / "data" / "simulate_headlines.py"))
    assert script["headline_archive"]() == read(EXAMPLE / FILES[1])


def test_the_overview_finds_what_the_simulation_planted(example):
    found = json.loads(read(example / "results.json"))
    for name, truth in {"Has a number": 0.12, "Asks a question": -0.1}.items():
        low, high = found["traits"][name]["interval"]
        assert low < truth < high + 0.03  # each also stands in for the other's absence
        assert low * high > 0
    assert "from June 2025 to July 2025" in read(example / "index.html")


def test_each_row_agrees_with_its_own_report(example):
    rows = table(example)
    assert [row["id"] for row in rows if row["reason"]] == ["H45"]
    assert not (example / "H45").exists()
    for row in (row for row in rows if row["decision"]):
        result = json.loads(read(example / row["id"] / "results.json"))
        metric = result["metrics"]["clicks"]
        leading = metric["comparisons"][metric["leader"]]
        assert (row["title"], row["decision"]) == (result["title"], result["verdict"]["decision"])
        assert float(row["lift"]) == leading["lift"]
        assert row["shrunk_lift"] == str(leading.get("shrunk_lift", ""))
        assert (row["decision"] == "invalid") == (not row["shrunk_lift"])


def test_every_report_is_reached_by_plain_links(example):
    lists = set(re.findall(r'href="(tests-\d+\.html)"', read(example / "index.html")))
    linked = {id for name in lists for id in re.findall(r'href="(H\d+)/', read(example / name))}
    assert len(lists) == 3
    assert linked == {row["id"] for row in table(example) if row["decision"]}


def test_members_are_in_the_sitemap_and_off_the_home_page_and_feed(example):
    site = example.parents[1]
    assert "headline-archive/H01/" in read(site / "sitemap.xml")
    for file in ("index.html", "feed.xml"):
        assert "headline-archive/" in read(site / file)
        assert "headline-archive/H" not in read(site / file)


def test_a_single_experiment_borrows_the_prior(example):
    result = json.loads(read(example.parent / "checkout" / "results.json"))
    new = result["metrics"]["sales"]["comparisons"]["New"]
    assert result["archive_prior"] == json.loads(read(example / "results.json"))["prior"]
    assert 0 < new["shrunk_lift"] < new["lift"]


def test_each_shown_source_runs_in_an_empty_folder(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = re.findall(r"<pre><code>(.*?)</code>", read(example / "index.html"), re.DOTALL)
    for source in map(html.unescape, sources):
        assert "H01" not in source
        exec(source, {})
    drawn = {path.stem for path in Path().glob("*.png")}
    assert drawn == {"verdicts", "effects", "curse", "sensitivity", "traits", "faults"}


def test_a_small_collection_says_that_it_cannot_correct_its_winners(tmp_path):
    project = Project(tmp_path)
    project.write(
        "content/experiments/few.md", COLLECTION.replace("baseline", "unlisted: true\nbaseline")
    )
    project.write("content/experiments/tests.csv", collection_rows(3))
    project.build()
    assert "This collection has too few" in project.page("experiments/few")
    assert [row["shrunk_lift"] for row in table(project.site / "experiments/few")] == [""] * 3
    assert 'content="noindex"' in project.page("experiments/few/t1")


def test_ids_and_titles_stay_text_and_inside_the_collection(tmp_path):
    project = Project(tmp_path)
    tests = {"../x": "<script>1</script>", "assets": "=SUM(A1)", "A": "{{ 7*7 }}", "a": "plain"}
    rows = "".join(f"{id},{title},900,{x}\n" for id, title in tests.items() for x in (30, 40))
    project.write("content/experiments/tests.csv", "test,name,views,clicks\n" + rows)
    project.write(
        "content/experiments/odd.md", COLLECTION.replace("id: test", "id: test, title: name")
    )
    project.build()
    page, folder = project.page("experiments/odd"), project.site / "experiments" / "odd"
    links = re.findall(r'dir="auto"><a href="([^"]+)">([^<]+)</a>', page)
    assert {html.unescape(title) for _, title in links} == set(tests.values())
    assert len({href.lower() for href, _ in links}) == 4
    assert all(
        (folder / unquote(href)).resolve(strict=True).parents[1] == folder for href, _ in links
    )
    assert "'=SUM(A1)" in [row["title"] for row in table(folder)]


def test_upworthys_largest_tests_take_under_80_kb_of_disk(project, public_data):
    project.write("content/experiments/all.csv", public_data("upworthy.csv").read_bytes())
    project.write(
        "content/experiments/all.md",
        """---
title: Upworthy
source: Upworthy Research Archive (Matias, Munger, Aubin Le Quere and Ebersole, 2021)
units: impressions
baseline: first
data:
  path: all.csv
  query: >
    SELECT * FROM data
    QUALIFY count(*) OVER (PARTITION BY clickability_test_id) > 9 ORDER BY archive_row
  size: impressions
collection: {id: clickability_test_id, title: headline, label: headline}
metrics:
  clicks: {type: rate, label: click rate}
---
""",
    )
    project.build()
    reports = [path.parent for path in project.site.glob("experiments/all/*/results.json")]
    assert max(len(json.loads(read(each / "results.json"))["arms"]) for each in reports) == 14
    for report in reports:
        sizes = [path.stat().st_size for path in report.rglob("*.*")]
        assert sum(math.ceil(size / 4096) * 4096 for size in sizes) < 80_000, report.name


def test_a_report_repeats_what_the_overview_holds_against_it(example):
    warned = {"could be luck": set(), "suspect period": set()}
    expected = {"could be luck": set(), "suspect period": set()}
    for row in (row for row in table(example) if row["decision"]):
        if float(row["q_value"] or 0) > 0.05:
            expected["could be luck"].add(row["id"])
        if row["date"][:7] in ("2025-06", "2025-07") and row["decision"] != "invalid":
            expected["suspect period"].add(row["id"])
        for words, ids in warned.items():
            if words in read(example / row["id"] / "index.html").partition("<main")[2]:
                ids.add(row["id"])
    assert warned == expected
    for doubted in expected["could be luck"]:
        assert "Roll out" not in read(example / doubted / "index.html")
    assert all(expected.values())


def test_a_renamed_collections_aliases_cover_its_reports(project):
    project.write("content/experiments/tests.csv", collection_rows(2))
    renamed = COLLECTION.replace("baseline", "aliases: [/experiments/old/, /old.html]\nbaseline")
    project.write("content/experiments/new.md", renamed)
    project.build()
    assert 'url=../../new/t1/index.html"' in project.page("experiments/old/t1")
    project.write("content/experiments/new.md", COLLECTION)
    project.build()
    assert not (project.site / "experiments/old").exists()


def test_the_overview_counts_and_names_tests_by_check_and_the_table_shows_waivers(project):
    tests = {"even": (500, 500, 500, 500), "drift": (700, 300, 300, 700)}
    rows = [
        f"{id},{arm},2026-03-0{day},{size},{size // 10}"
        for id, sizes in tests.items()
        for (day, arm), size in zip([(1, "A"), (1, "B"), (2, "A"), (2, "B")], sizes, strict=True)
    ]
    rows += ["huge,A,2026-03-01,5000,50", "huge,B,2026-03-01,5000,900"]
    project.write("content/experiments/tests.csv", "\n".join(["test,arm,day,views,clicks", *rows]))
    dated = COLLECTION.replace("views", "views, variant: arm, date: day, cumulative: false")
    project.write("content/experiments/all.md", dated)
    project.build()
    listed = re.findall(r"<li>.*?: (.*?) <small>(.*?)</small>", project.page("experiments/all"))
    assert [(text, re.findall(r">(\w+)</a>", links)) for text, links in listed] == [
        ("failed in 1 test", ["drift"]),
        ("a warning in 1 test", ["huge"]),
    ]
    waived = dated.replace("baseline", "waive: {split_over_time: A planned ramp}\nbaseline")
    project.write("content/experiments/all.md", waived)
    project.build()
    table_rows = project.page("experiments/all").partition("<tbody>")[2]
    assert re.search(r"Test drift</a>.*?Waived: [^<]*\(A planned ramp\)", table_rows)
    assert re.search(r"Test huge</a>.*?Warning: ", table_rows)
