"""A test that has no data yet."""

import html
import json
import re

import msgspec
import pytest

from generator import analyze

FILE = "content/experiments/a.md"
PLAN = "plan: {rate: 2.5%, lift: 20%, daily: 2000}"
# Fleiss's formula for 2.5% against 3.0%, two-sided at 5% with 80% power, gives 16,792 an arm.
SIZE = 33_584


def planned(plan=PLAN, more="", variants="{Old: {}, New: {description: One page}}", body=""):
    return f"""---
title: Checkout
status: planned
hypothesis: Fewer steps lose <fewer> buyers.
owner: Payments
control: Old
variants: {variants}
metrics:
  sales: {{type: rate}}
  errors: {{type: rate, better: lower, guardrail: 5%}}
{plan}
{more}
---
{body}
"""


def results(project):
    project.build()
    return json.loads((project.site / "experiments/a/results.json").read_bytes())


def test_a_plan_has_a_page_before_its_data_exists(project):
    project.write(FILE, planned(more="data: {path: later.csv, variant: secret_column}"))
    found = results(project)
    assert found["verdict"]["decision"] == "planned"
    assert found["settings"]["planned_size"] == pytest.approx(SIZE, rel=0.002)
    page = project.page("experiments/a")
    wanted = ["lose &lt;fewer&gt;", "Payments", "One page", "17 days", "two-sided test at the 5%"]
    wanted += ["A rise of more than 5% in “errors” is ruled out", 'id="power-chart"']
    assert [each for each in wanted if each not in page] == []
    assert "later.csv" not in page
    assert "secret_column" not in page
    assert ">Planned<" in project.page("")
    assert json.loads(project.invoke("analyze", "a", "--json").output) == found
    assert "PLANNED" in project.invoke("analyze", "a").output


def test_the_source_under_the_power_curve_draws_it(project, tmp_path, monkeypatch):
    project.write(FILE, planned(more="allocation: {Old: 80, New: 20}"))
    size = results(project)["settings"]["planned_size"]
    code = re.search(
        r"from generator import .*?power\.png.*?\)", project.page("experiments/a"), re.S
    )
    monkeypatch.chdir(tmp_path)
    exec(html.unescape(code[0]), names := {})
    assert names["plan"].settings.planned_size == size
    assert (tmp_path / "power.png").is_file()


@pytest.mark.parametrize(
    ("keys", "command"),
    [
        ({"allocation": {"New": 1, "Old": 9}}, "--allocation 90/10"),
        ({"plan": {"rate": "5%", "lift": "10%", "alpha": "1%"}}, "--alpha 0.01"),
        ({"variants": ["Old", "B", "C"]}, "--arms 3"),
        ({"variants": {"Old": {}, "B": {}, "C": {}}, "alpha": "1%"}, "--arms 3 --alpha 0.01"),
        ({"plan": {"rate": "5%", "lift": "10%", "arms": 4, "power": "90%"}}, "--arms 4 --power .9"),
    ],
)
def test_a_plan_is_sized_as_the_command_sizes_it(project, keys, command):
    least = {"status": "planned", "control": "Old", "metrics": {"sales": {"type": "rate"}}}
    test = analyze(least | {"plan": {"rate": "5%", "lift": "10%"}} | keys)
    said = project.invoke("plan", "--rate", "5%", "--lift", "10%", "--json", *command.split())
    assert test.settings.planned_size == json.loads(said.output)["answer"]["size"]


def test_the_plan_gives_the_report_its_planned_size_unless_that_is_set(project):
    totals = "{Old: {size: 900, sales: 20, errors: 9}, New: {size: 900, sales: 25, errors: 8}}"
    finished = planned(variants=totals).replace("status: planned", "")
    project.write(FILE, finished)
    settings = results(project)["settings"]
    assert settings["planned_size"] == pytest.approx(SIZE, rel=0.002)
    assert settings["anytime_valid"]  # it stopped short
    project.write(FILE, finished.replace(PLAN, f"{PLAN}\nplanned_size: 1800"))
    assert not results(project)["settings"]["anytime_valid"]


def test_the_least_plan_names_only_a_metric(project):
    project.write(FILE, "---\nstatus: planned\nmetrics: {sales: {type: rate}}\n---\n")
    text = results(project)["verdict"]["text"]
    assert text == "This test will compare Variant with Control on “sales”."


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"plan": "plan: {rate: 2.5%}"}, "`lift`"),
        ({"plan": "plan: {rate: 2.5%, lift: 20}"}, "20%"),
        ({"plan": "plan: {mean: 2, sd: 1, lift: 20%}"}, "`rate`"),
        ({"plan": "plan: {rate: 2.5%, lift: -20%}"}, "better: lower"),
        ({"plan": "plan: {rate: 2.5%, lift: 20%, arms: 3}"}, "variants"),
        ({"plan": "plan: {rate: 2.5%, lift: 20%, allocation: 90/10}"}, "top level"),
        ({"plan": "plan: {rate: 90%, size: 20}"}, "more units"),
        ({"more": "decided: {arm: New}"}, "status: planned"),
        ({"body": "It rose by {{ lift }}."}, "verdict"),
    ],
)
def test_a_faulty_plan_names_its_remedy_at_its_line(project, keys, named):
    project.write(FILE, planned(**keys))
    (problem,) = project.problems()
    assert named in problem.remedy
    assert problem.line >= 11


def test_totals_in_a_planned_test_are_pointed_out(project):
    project.write(FILE, planned(variants="{Old: {size: 9, sales: 2}, New: {size: 9, sales: 3}}"))
    assert "Set its status" in results(project)["verdict"]["next_step"]


def test_new_starts_a_plan_that_builds_and_whose_hint_works(project):
    assert project.invoke("new", "a", "--plan").exit_code == 0
    assert "planned_size" not in results(project)["settings"]
    started = (project.root / FILE).read_text(encoding="utf-8")
    project.write(FILE, started.replace("# plan:", "plan:"))
    assert results(project)["settings"]["planned_size"] == pytest.approx(SIZE, rel=0.002)


def test_a_plan_comes_back_from_the_cache_unchanged():
    """Or else the next build would draw its charts again."""
    keys = {"status": "planned", "plan": {"rate": 0.1, "lift": 0.1, "days": 9, "daily": 900}}
    test = analyze(keys | {"metrics": {"x": {"type": "rate"}}})
    packed = msgspec.msgpack.encode(test)
    assert msgspec.msgpack.encode(msgspec.msgpack.decode(packed, type=type(test))) == packed


def test_a_plan_for_clusters_must_describe_them(project):
    project.write(FILE, planned(more="data: {path: a.csv, variant: arm, cluster: store}"))
    (problem,) = project.problems()
    assert "`cluster_size`" in problem.remedy
