"""A test that is under way."""

import datetime
import json

import pytest

from generator import analyze

FILE = "content/experiments/a.md"
DEFINITION = """---
title: Checkout
status: running
planned_size: 20000
control: Old
data: {path: days.csv, variant: arm, size: users, date: day}
metrics: {sales: {type: rate}}
---
"""


def write(project, sizes, first=datetime.date(2026, 3, 1), definition=DEFINITION):
    """Each day, both arms take in that many users."""
    rows = (
        f"{first + datetime.timedelta(day)},{arm},{size},{size // 10}\n"
        for day, size in enumerate(sizes)
        for arm in ("Old", "New")
    )
    project.write("content/experiments/days.csv", "day,arm,users,sales\n" + "".join(rows))
    project.write(FILE, definition)


def result_of(project):
    return json.loads(project.invoke("analyze", "a", "--json").stdout)


def test_it_has_its_own_badge_its_last_date_and_its_finish(project):
    write(project, [500] * 5)  # 5,000 of 20,000, at 1,000 a day
    project.build()
    page = project.page("experiments/a")
    wanted = [">Running<", "data runs to 5 March 2026", "finish on 20 March 2026", 'value="0.250"']
    assert [each for each in wanted if each not in page] == []
    assert "25% of planned users, data to 5 March 2026, due 20 March 2026" in project.page("")
    assert "Inconclusive" not in page + project.page("")
    assert result_of(project)["verdict"]["decision"] == "inconclusive"


def test_the_finish_follows_the_last_weeks_pace(project):
    write(project, [2000] * 3 + [200] * 7)  # 5,200 to go, at 400 a day
    assert result_of(project)["progress"]["days_left"] == 13


def test_undated_totals_go_by_the_planned_pace():
    arms = {"Control": {"size": 500, "x": 50}, "B": {"size": 500, "x": 50}}
    keys = {"status": "running", "plan": {"rate": 0.1, "size": 4000, "daily": 300}}
    progress = analyze(keys | {"variants": arms, "metrics": {"x": {"type": "rate"}}}).progress
    assert (progress.share, progress.days_left, progress.finish) == (0.25, 10, None)


def test_the_period_has_the_first_date_of_a_long_finished_test(project):
    write(project, [50] * 366, definition=DEFINITION.replace("status: running\n", ""))
    assert result_of(project)["period"] == {"first": "2026-03-01", "last": "2027-03-01"}


def test_the_period_of_a_log_ends_with_its_last_analysed_row(project):
    rows = [f"{user},{'AB'[user % 2]},2026-03-02,{user % 3 == 0:d}\n" for user in range(60)]
    rows += ["1,B,2026-03-09 23:00,1\n", "99,Bot,2026-04-01,1\n"]
    project.write("content/experiments/log.csv", "user,arm,at,x\n" + "".join(rows))
    data = "{path: log.csv, variant: arm, unit_id: user, date: at, keep: {arm: [A, B]}}"
    project.write(FILE, f"---\ncontrol: A\ndata: {data}\nmetrics: {{x: {{type: rate}}}}\n---\n")
    assert result_of(project)["period"] == {"first": "2026-03-02", "last": "2026-03-09"}


@pytest.mark.parametrize(("age", "reminded"), [(30, True), (2, False)])
def test_only_the_terminal_points_out_old_data(project, age, reminded):
    write(project, [500], first=datetime.date.today() - datetime.timedelta(age))
    for command in (["build"], ["build"], ["check"], ["analyze", "a"]):
        assert (f"{age} days old" in project.invoke(*command).stderr) == reminded
    assert "days old" not in project.page("experiments/a")


@pytest.mark.parametrize(
    ("totals", "advice"),
    [
        ({"purchases": 250}, "Stop sending users to Red: it is 50% worse on “purchases”. Keep"),
        ({"errors": 1000}, "Stop sending users to Red: it is 100% worse on “errors”. Keep"),
        ({"visits": 250}, "Consider stopping Red: it is 50% worse on “visits”. Keep"),
        ({}, "Keep running"),
    ],
)
def test_the_advice_names_an_arm_that_does_clear_harm(totals, advice):
    even = {"size": 10_000, "purchases": 500, "errors": 500, "visits": 500}
    metrics = {name: {"type": "rate"} for name in ("purchases", "errors", "visits")}
    metrics["errors"] |= {"better": "lower", "guardrail": 0.1}
    arms = {"Control": even, "Blue": even, "Red": even | totals}
    result = analyze({"status": "running", "variants": arms, "metrics": metrics})
    assert result.verdict.next_step.startswith(advice)
