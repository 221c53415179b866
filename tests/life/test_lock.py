"""A locked plan, and what the report says of changes to it."""

import json

import pytest

from generator.definition.lock import UNLOCKED
from generator.definition.schema import Experiment, FrontMatter

FILE, LOCK = "content/experiments/a.md", "content/experiments/a.lock.json"
PLANNED = """---
title: Checkout
status: planned
control: Old
variants: {Old: {}, New: {}}
metrics:
  bought: {type: rate}
  spend: {type: mean}
---
"""
DATA = "data: {path: hidden_file.csv, variant: hidden_arm}"
FINISHED = PLANNED.replace("status: planned", DATA)
# Of 400 an arm, 80 and 96 buy (z = 1.4). In the north it is 30 and 60 of 200 (z = 3.6).
BUYERS = {("Old", "north"): 30, ("Old", "south"): 50, ("New", "north"): 60, ("New", "south"): 36}
ROWS = "hidden_arm,hidden_region,bought,spend\n" + "".join(
    f"{arm},{region},{int(row < buyers)},{row % 7}\n"
    for (arm, region), buyers in BUYERS.items()
    for row in range(200)
)


@pytest.fixture
def locked(project):
    project.write(FILE, PLANNED)
    assert project.invoke("lock", "a").exit_code == 0
    project.write("content/experiments/hidden_file.csv", ROWS)
    return project


def plan_of(project, definition):
    project.write(FILE, definition)
    return json.loads(project.invoke("analyze", "a", "--json").stdout)["plan"]


def with_keys(keys):
    return FINISHED.replace("title:", f"{keys}\ntitle:")


def test_only_keys_that_cannot_change_a_verdict_are_unlocked():
    assert set(Experiment.model_fields) >= UNLOCKED
    assert UNLOCKED - set(FrontMatter.model_fields) == {
        "hypothesis", "owner", "learned", "decided", "status", "variants", "units", "audience",
        "prior_from", "segment_labels",
    }  # fmt: skip


def test_data_notes_and_respellings_are_no_change(locked):
    keys = "alpha: 5%\nallocation: {old: 50, new: 50}\nlearned: Little\ndecided: {arm: Old}"
    respelt = with_keys(keys).replace("control: Old", "control: old")
    assert plan_of(locked, respelt.replace("type: rate", "type: rate, label: X"))["changes"] == []
    locked.build()
    page = locked.page("experiments/a")
    assert "Analysed as planned" in page
    assert "git history is the proof" in page


@pytest.mark.parametrize(
    ("definition", "text"),
    [
        (with_keys("alpha: 0.2"), "The significance level was 5%, and is now 20%."),
        (with_keys("alternative: one-sided"), "The test was two-sided, and is now one-sided."),
        (with_keys("waive: {sample_ratio: Bots}"), "The sample ratio check is now waived."),
        (with_keys("planned_size: 800"), "The planned size was not set, and is now 800."),
        (with_keys("allocation: {Old: 51, New: 49}"), "The planned split was changed."),
        (
            FINISHED.replace("type: mean", "type: mean, cap: 99%"),
            "The cap for spend was not set, and is now the 99% quantile.",
        ),
        (FINISHED.replace("  spend: {type: mean}\n", ""), "The metric spend was removed."),
        (
            FINISHED.replace("  bought: {type: rate}\n", "").replace(
                "mean}", "mean}\n  bought: {type: rate}"
            ),
            "The deciding metric was bought, and is now spend.",
        ),
    ],
)
def test_each_change_is_listed(locked, definition, text):
    plan = plan_of(locked, definition)
    assert [change["text"] for change in plan["changes"]] == [text]
    assert plan["verdict"]["variant"] != "Old"
    assert plan["verdict"]["decision"] != "ship"


@pytest.mark.parametrize(
    "keys",
    [
        "where: hidden_region = 'north'",
        "keep: {hidden_region: north}",
        "query: SELECT * FROM data WHERE hidden_region = 'north'",
    ],
)
def test_a_filter_is_reported_with_the_original_verdict_but_never_shown(locked, keys):
    locked.write(FILE, FINISHED.replace("variant: hidden_arm", f"variant: hidden_arm, {keys}"))
    assert locked.build().pages[0].decision == "ship"
    assert "Under the original plan the verdict is different." in locked.page("experiments/a")
    assert "Not analysed as planned" in locked.page("")
    for file in filter(lambda path: path.is_file(), locked.site.rglob("*")):
        assert b"hidden_" not in file.read_bytes(), file


@pytest.mark.parametrize(
    ("metric", "guardrail", "changes"),
    [
        ("type: mean", "", []),
        ("type: mean", ", guardrail: 5%", ["metrics.spend.missing"]),
        ("type: rate", "", ["metrics.bought.missing"]),
    ],
)
def test_a_missing_code_is_a_change_only_where_it_could_decide(project, metric, guardrail, changes):
    project.write(FILE, PLANNED.replace("type: mean", f"type: mean{guardrail}"))
    assert project.invoke("lock", "a").exit_code == 0
    project.write("content/experiments/hidden_file.csv", ROWS)
    definition = FINISHED.replace("type: mean", f"type: mean{guardrail}")
    plan = plan_of(project, definition.replace(metric, f"{metric}, missing: [-99]"))
    assert [change["key"] for change in plan["changes"]] == changes


def test_a_plan_that_the_data_cannot_answer_says_so(locked):
    locked.write("content/experiments/hidden_file.csv", ROWS.replace("bought", "paid"))
    plan = plan_of(locked, FINISHED.replace("bought", "paid"))
    assert plan["changes"]
    assert "verdict" not in plan
    assert "cannot give the verdict" in locked.invoke("analyze", "a").output


def test_a_dropped_arm_is_a_change(project):
    arms = "  Old: {size: 900, x: 20}\n  B: {size: 900, x: 40}\n"
    text = f"---\ncontrol: Old\nmetrics: {{x: {{type: rate}}}}\nvariants:\n{arms}"
    project.write(FILE, f"{text}  C: {{size: 900, x: 9}}\n---\n")
    assert "already holds 2,700 users" in project.invoke("lock", "a").output
    plan = plan_of(project, f"{text}---\n")
    assert ([c["key"] for c in plan["changes"]], plan["size_at_lock"]) == (["arms"], 2700)
    assert "verdict" not in plan


def test_a_change_in_site_yaml_counts(locked):
    locked.write("content/site.yaml", "title: T\ndefaults: {alpha: 0.1}\n")
    assert [change["key"] for change in plan_of(locked, FINISHED)["changes"]] == ["alpha"]


def test_a_build_notices_a_new_lock_and_its_removal(project):
    project.write(FILE, PLANNED)
    project.build()
    project.invoke("lock", "a")
    project.build()
    assert "This plan was locked on" in project.page("experiments/a")
    (project.root / LOCK).unlink()
    project.build()
    assert "locked" not in project.page("experiments/a")


def test_locking_again_needs_asking_for_and_leaves_a_trace(locked):
    before = (locked.root / LOCK).read_bytes()
    locked.write(FILE, with_keys("alpha: 0.2"))
    refused = locked.invoke("lock", "a")
    assert (refused.exit_code, (locked.root / LOCK).read_bytes()) == (1, before)
    assert locked.invoke("lock", "a", "--again").exit_code == 0
    said = " ".join(locked.invoke("analyze", "a").output.split())
    assert "already held 800 users, in place of one from" in said


@pytest.mark.parametrize(
    "data",
    [
        "{database: 'postgresql://me:hunter2@/shop', query: SELECT 1}",
        """{database: SHOP, query: "SELECT * FROM dblink('password=hunter2', 'x')"}""",
    ],
)
def test_a_lock_holds_no_password(project, data):
    definition = PLANNED.replace("title:", f"data: {data}\ntitle:")
    project.write(FILE, definition)
    assert project.invoke("lock", "a").exit_code == 0
    assert "hunter2" not in (project.root / LOCK).read_text(encoding="utf-8")
    assert plan_of(project, definition)["changes"] == []
    assert plan_of(project, definition.replace("hunter2", "other"))["changes"]


def test_a_lock_of_version_1_opens(locked):
    settings = {"alpha": 0.01, "control": "Old", "metrics": {"bought": {"type": "rate"}}}
    keys = {"version": 1, "date": "2026-03-02", "earlier": [], "size": 0, "arms": ["Old", "New"]}
    locked.write(LOCK, "\ufeff" + json.dumps(keys | {"settings": settings}))
    plan = plan_of(locked, FINISHED)
    assert plan["locked"] == "2026-03-02"
    assert {change["key"] for change in plan["changes"]} == {"alpha", "metrics.spend"}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: "<<<<<<< HEAD\n" + text, "damaged"),
        (lambda text: text.replace("metrics", "metric"), "damaged"),
        (lambda _: "[]", "damaged"),
    ],
)
def test_an_unreadable_lock_stops_the_build(locked, edit, cause):
    locked.write(LOCK, edit((locked.root / LOCK).read_text(encoding="utf-8")))
    problem = locked.problems()[0]
    assert (problem.file, cause in problem.cause) == (LOCK, True)


def test_a_lock_left_behind_by_a_rename_is_pointed_out(locked):
    (locked.root / FILE).rename(locked.root / "content/experiments/b.md")
    assert f"{LOCK} locks nothing" in locked.invoke("build").stderr
