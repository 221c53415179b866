import csv
import html
import math
import re
import runpy

import numpy as np
import pytest

from generator.charts.overview import needed_for
from generator.collection.rows import with_wins
from generator.model.collection import Overview, ResultRow
from generator.stats.joint_shrinkage import joint_effects
from generator.stats.shrinkage import LogArms
from generator.text.collection.findings import verdict_name
from tests.collection.simulated_programmes import measure
from tests.projects import COLLECTION, REPOSITORY, Project, collection_rows, patched

LAUNCHED = "decided: {arm: New}\naudience: {size: 100000, per: year}"


def write(project, slug, new=400, more=LAUNCHED, metric="value: 10, unit: £", size=10000):
    """The control sells to 300 of 10,000."""
    project.write(
        f"content/experiments/{slug}.md",
        f"""---
title: Test {slug}
control: Old
variants:
  Old: {{size: 10000, sales: 300}}
  New: {{size: {size}, sales: {new}}}
metrics:
  sales: {{type: rate, {metric}}}
{more}
---
Some words.
""",
    )


def words(project, url="experiments"):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", project.page(url))).split())


def table(project, url="experiments"):
    with (project.site / url / "results.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_the_corrected_total_keeps_under_a_fifth_of_the_raw_totals_bias():
    ratio, error, covered = measure("Normal, mean 0, sd 5%", tests=24, programmes=110)
    assert abs(ratio) < 0.2
    assert error < 0.1
    assert covered > 0.88


def test_many_tests_give_the_posterior_of_the_normal_model_that_made_them():
    random = np.random.default_rng(1)
    observed = random.normal(0.02, math.hypot(0.1, 0.05), 1500)  # effects of sd 0.1, noise of 0.05
    tests = [[(0, 0.05**2 / 2), (each, 0.05**2 / 2)] for each in observed]
    mean, variance, _ = joint_effects(LogArms.of(tests, [1] * len(tests)))
    usual = abs(observed - 0.02) < 0.2
    assert mean[1::2][usual] == pytest.approx(0.02 + 0.8 * (observed[usual] - 0.02), abs=0.012)
    assert np.median(variance[1::2]) == pytest.approx(0.8 * 0.05**2, rel=0.1)


def test_three_tests_are_a_list_and_their_total_is_not_corrected(project):
    write(project, "a")
    write(project, "b", 380)
    write(project, "c", 290, "decided: {arm: Old}")
    project.build()
    page, text = project.page("experiments"), words(project)
    assert page.count('class="teaser"') == 3
    assert "Win rate" not in text
    assert "<form" not in page
    # 1 and 0.8 points of 100,000 people, at £10 each; and 4/3 times 3.8/3.
    assert "2 launches +£18,000" in text
    assert "2 launches +1,800" in text
    assert "2 launches +69%" in text
    assert "too few tests to correct" in text
    assert "Adding assumes" in text


def test_only_like_is_added_to_like_and_the_rest_is_named(project):
    write(project, "a")
    write(project, "other-metric", metric="value: 5, unit: £, label: renewals")
    write(project, "dollars", metric="value: 10, unit: $")
    write(project, "weekly", more=LAUNCHED.replace("year", "week"))
    write(project, "no-audience", more="decided: {arm: New}")
    write(project, "uneven", 900, size=20000)
    write(project, "undecided", more="")
    write(project, "running", more="status: running\nplanned_size: 90000")
    project.build()
    text = words(project)
    assert "per year of the change in sales and renewals 2 launches +£15,000" in text
    assert "per year of the change in sales 1 launch +$10,000" in text
    assert "per week of the change in sales 1 launch +£10,000" in text
    assert "lift in sales among users 4 launches +216%" in text  # (4/3)⁴
    for why, slug in {
        "failed a check": "uneven",
        "no launch is recorded": "undecided",
        "amount that adds up": "no-audience",
    }.items():
        assert f"{why}: 1 test Test {slug}" in text
    assert "Of 7 finished tests, 6 found a winner" in text
    assert "Running now Test running" in text


def test_the_csv_has_a_collections_columns_and_a_row_for_each_separate_test(project):
    write(project, "a")
    write(project, "b", 310, "status: running\nplanned_size: 90000")
    project.write("content/experiments/many.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(2))
    project.build()
    rows = table(project)
    assert list(rows["a"]) == [*table(project, "experiments/many")["t0"], "status", "decided"]
    found = {id: (row["decision"], row["status"], row["decided"]) for id, row in rows.items()}
    assert found == {"a": ("ship", "finished", "New"), "b": ("inconclusive", "running", "")}
    assert float(rows["a"]["lift"]) == pytest.approx(1 / 3)


@pytest.fixture(scope="module")
def twenty(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("programme"))
    for n in range(20):
        tags = f"tags: [all, {'odd' if n % 2 else 'even'}]\n"
        write(project, f"t{n}", 260 + 6 * n, tags + LAUNCHED * (n >= 17))
    project.build()
    return project


def test_twenty_tests_correct_the_total_and_a_tag_adds_up_its_own(twenty):
    rows = table(twenty)
    expected = sum(float(rows[f"t{n}"]["shrunk_lift"]) for n in (17, 18, 19)) * 30_000
    assert 0 < expected < 20_400
    assert f"+£{round(expected, -3):,.0f}" in words(twenty)
    assert "The tests themselves showed +£20,400" in words(twenty)
    assert "The tests themselves showed +£13,600" in words(twenty, "tags/odd")
    assert table(twenty, "tags/odd")["t19"]["shrunk_lift"] == rows["t19"]["shrunk_lift"]


def test_draft_unlisted_and_private_tests_add_nothing(twenty):
    def programme():
        section = re.search(r'class="standing".*class="pager"', twenty.page("experiments"), re.S)
        script = (twenty.site / "tags/all/assets/tests.js").read_bytes()
        return section[0], table(twenty), script

    before = programme()
    for key in ("draft", "unlisted", "private"):
        write(twenty, key, 500, f"{key}: true\ntags: [all]\n{LAUNCHED}")
    twenty.build(drafts=True)
    assert programme() == before
    (twenty.root / "content/experiments/private.md").unlink()


def test_new_prose_or_a_new_date_recomputes_no_statistics(twenty):
    command = patched("import atexit, sys; atexit.register(lambda: print('loaded', *sys.modules))")
    twenty.run("build", command=command)
    file = twenty.root / "content/experiments/t3.md"
    for old, new, redone in (("Some", "Other", False), ("tags:", "date: 2026-01-09\ntags:", True)):
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        loaded = set(twenty.run("build", command=command).stdout.partition("loaded")[2].split())
        assert not {"numpy", "scipy"} & loaded
        assert ("generator.pages.collection.programme" in loaded) == redone
    assert "Other words" in (twenty.site / "search/index.js").read_text("utf-8")
    assert table(twenty)["t3"]["date"] == "2026-01-09"


def test_the_example_programme_is_what_its_script_writes():
    folder = REPOSITORY / "content" / "experiments"
    written = runpy.run_path(str(folder / "data" / "simulate_bookshop.py"))["definitions"]()
    assert {name: (folder / name).read_text("utf-8") for name in written} == written


def test_a_plan_is_listed_but_not_counted_and_a_doubted_launch_is_left_out(project):
    for n in range(4):
        write(project, f"t{n}")
    write(project, "freak", 4000)
    plan = "status: planned\nplan: {rate: 3%, lift: 20%}\nhypothesis: Shorter sells."
    arms = "control: Old\nvariants: {Old: {}, New: {}}\nmetrics: {sales: {type: rate}}"
    project.write("content/experiments/next.md", f"---\ntitle: Next\n{arms}\n{plan}\n---\n")
    project.build()
    text, row = words(project), table(project)["next"]
    assert "Of 5 finished tests, 4 found a winner" in text
    assert "Planned Next Planned Shorter sells." in text
    assert "4 launches +£40,000" in text
    assert "warns about: 1 test Test freak" in text
    assert (row["decision"], row["status"], row["lift"]) == ("planned", "planned", "")


def test_the_tally_keeps_safe_changes_apart_from_winners(project):
    for number in range(4):
        write(project, f"won-{number}", more="")
    for number in range(2):
        write(project, f"safe-{number}", more="", metric="margin: 5%")
    project.build()
    assert "4 ship 2 safe to ship" in words(project)
    page = project.page("experiments")
    assert '<option value="ship">Ship<' in page
    assert '<option value="safe">Safe to ship<' in page
    assert '<span class="safe"><b>2</b>' in page


@pytest.mark.parametrize(("margin", "name"), [(None, "Ship"), (0.05, "Safe to ship")])
def test_the_chart_of_verdicts_says_safe_only_under_a_margin(margin, name):
    row = ResultRow(id="a", title="A", date=None, decision="ship", margin=margin)
    drawn = needed_for("verdicts", with_wins([row], Overview()))
    assert verdict_name("ship", drawn) == name
