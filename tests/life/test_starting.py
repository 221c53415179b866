"""`liftlog new` gives a planned test its data."""

import json

import pytest

FILE = "content/experiments/a.md"
ROWS = "user_id,variant,assigned_at,purchased,revenue\n" + "".join(
    f"u{n},{'AB'[n % 2]},2026-03-02,{n % 5 == 0},{n + 0.5 if n % 5 == 0 else ''}\n"
    for n in range(200)
)
METRICS = {
    "braces": "  sales: {type: rate}  # what we care about\n  revenue: {type: mean}",
    "indented": "  sales:  # what we care about\n    type: rate\n  revenue:\n    type: mean",
}


def plan(project, metrics=METRICS["braces"], more=""):
    project.write("rows.csv", ROWS)
    text = f"---\ntitle: A\nstatus: planned\n{more}metrics:\n{metrics}\n---\nOur prose.\n"
    project.write(FILE, text)
    assert project.invoke("lock", "a").exit_code == 0
    return text


@pytest.mark.parametrize("style", METRICS)
def test_a_locked_plan_starts_as_planned(project, style):
    plan(project, METRICS[style])
    assert project.invoke("new", "a", "--data", "rows.csv", "--control", "A").exit_code == 0
    text = (project.root / FILE).read_text(encoding="utf-8")
    assert "# what we care about" in text
    assert text.endswith("---\nOur prose.\n")
    result = json.loads(project.invoke("analyze", "a", "--json").stdout)
    assert (result["settings"]["status"], result["plan"]["changes"]) == ("running", [])
    assert result["period"]["last"] == "2026-03-02"
    assert result["metrics"]["sales"]["variants"]["B"]["estimate"] == 0.2
    assert result["metrics"]["revenue"]["variants"]["B"]["size"] == 100


@pytest.mark.parametrize(
    ("more", "said"), [("", "Which arm is the control?"), ("control: Old\n", "names 'Old'")]
)
def test_a_doubt_leaves_the_plan_as_it_was(project, more, said):
    text = plan(project, more=more)
    done = project.invoke("new", "a", "--data", "rows.csv")
    assert (done.exit_code, said in done.output) == (1, True)
    assert (project.root / FILE).read_text(encoding="utf-8") == text


def test_passing_over_the_arm_called_control_is_a_change(project):
    plan(project)
    project.write("rows.csv", ROWS.replace(",A,", ",control,"))
    assert project.invoke("new", "a", "--data", "rows.csv", "--control", "B").exit_code == 0
    result = json.loads(project.invoke("analyze", "a", "--json").stdout)
    assert [change["key"] for change in result["plan"]["changes"]] == ["control"]


WAITING = """---
title: A
status: running
data:
  path: seen.csv
  variant: arm
  unit_id: user
  date: at
  events: {orders: {path: orders.csv, date: at}}
metrics: {bought: {type: rate, from: orders, within: 7 days}}
---
"""


@pytest.mark.parametrize(
    ("new", "advice"), [(200, "due with the data for 9 March 2026"), (60, "not split as planned")]
)
def test_a_first_day_of_open_windows_gives_a_page(project, new, advice):
    arms = ["new"] * new + ["control"] * 200
    seen = "".join(f"u{n},{arm},2026-03-02 09:00\n" for n, arm in enumerate(arms))
    project.write("content/experiments/seen.csv", f"user,arm,at\n{seen}")
    project.write("content/experiments/orders.csv", "user,at\nu1,2026-03-03 10:00\n")
    project.write(FILE, WAITING)
    project.build()
    page = project.page("experiments/a")
    assert f"{new + 200} users had entered by 3 March 2026" in page.replace("\u00a0", " ")
    assert advice in page.replace("\u00a0", " ")
    assert ">Running<" in page
    project.write(FILE, WAITING.replace("status: running\n", ""))
    assert "`status: running`" in project.problems()[0].remedy


@pytest.mark.parametrize(
    ("metric", "estimate"),
    [("{type: mean}", 20.1), ("{type: rate, column: purchased}", 0.2)],
)
def test_the_plans_type_and_column_choose_among_outcomes(project, metric, estimate):
    project.write("rows.csv", ROWS)
    project.write(FILE, f"---\ntitle: A\nstatus: planned\nmetrics:\n  worth: {metric}\n---\n")
    assert project.invoke("new", "a", "--data", "rows.csv", "--control", "A").exit_code == 0
    result = json.loads(project.invoke("analyze", "a", "--json").stdout)
    assert result["metrics"]["worth"]["variants"]["B"]["estimate"] == pytest.approx(estimate)


LOG = "user_id,event,variant,timestamp,country\n" + "".join(
    f"u{n},exposure,{['control', 'new'][n % 2]},2026-03-02 09:00,{'UK' if n % 3 else 'US'}\n"
    + f"u{n},purchase,,2026-03-03 10:00,UK\n" * (n % 5 == 0)
    for n in range(200)
)


def test_naming_the_exposures_in_one_log_is_no_change_but_a_filter_is(project):
    def changes():
        result = json.loads(project.invoke("analyze", "a", "--json").stdout)
        return [change["key"] for change in result["plan"]["changes"]]

    plan(project, "  purchase: {type: rate}")
    project.write("log.csv", LOG)
    assert project.invoke("new", "a", "--data", "log.csv").exit_code == 0
    assert changes() == []
    text = (project.root / FILE).read_text(encoding="utf-8")
    project.write(FILE, text.replace("event: [exposure]", "event: [exposure]\n    country: UK"))
    assert changes() == ["data.keep"]
    project.write(FILE, text.replace("timestamp}", "timestamp, where: user_id <> 'u5'}"))
    assert changes() == ["data.events.events.where"]


PAID = "user_id,event,variant,at,country,amount\n" + "".join(
    f"u{n},exposure,{['control', 'new'][n % 2]},2026-03-02 09:00,{country},\n"
    + f"u{n},purchase,,2026-03-03 10:00,{country},{n}\n" * (n % 5 == 0)
    for n in range(200)
    for country in ["UK" if n % 3 else "US"]
)
EXPOSED = "keep: {event: exposure},"


@pytest.mark.parametrize("within", ["1 day", "7 days"], ids=["closed", "open"])
@pytest.mark.parametrize(
    ("exposures", "log", "changes"),
    [
        (EXPOSED, "", []),
        (EXPOSED, "keep: {event: purchase}, encoding: utf-8", []),
        (EXPOSED, "keep: {country: UK}", ["data.events.log.keep"]),
        (EXPOSED, "keep: {event: purchase, country: UK}", ["data.events.log.keep"]),
        (EXPOSED, "duplicates: drop", ["data.events.log.duplicates"]),
        ("keep: {country: UK},", "", ["data.keep"]),
        ("keep: {event: exposure, country: UK},", "", ["data.keep"]),
    ],
)
def test_a_keep_is_a_change_unless_it_tells_kinds_of_event_apart(
    project, within, exposures, log, changes
):
    text = plan(project, f"  amount: {{type: mean, within: {within}, from: log}}")
    project.write("content/experiments/log.csv", PAID)
    data = f"""data: {{path: log.csv, variant: variant, unit_id: user_id, date: at, {exposures}
  events: {{log: {{path: log.csv, date: at, {log}}}}}}}"""
    project.write(FILE, text.replace("status: planned", f"status: running\n{data}"))
    result = json.loads(project.invoke("analyze", "a", "--json").stdout)
    assert [change["key"] for change in result["plan"]["changes"]] == changes


def test_a_filter_on_a_log_of_its_own_is_a_change_with_the_original_verdict(project):
    text = WAITING.replace("7 days", "1 day").replace("running", "planned")
    project.write(FILE, text[: text.index("data:")] + text[text.index("metrics:") :])
    assert project.invoke("lock", "a").exit_code == 0
    seen = "".join(f"{n},{['control', 'new'][n % 2]},2026-03-02 09:00\n" for n in range(400))
    project.write("content/experiments/seen.csv", f"user,arm,at\n{seen}")
    # 50 of 200 buy in each arm, but in the app only the new arm's do.
    orders = "".join(f"{n},2026-03-02 10:00,{['web', 'app'][n % 2]}\n" for n in range(100))
    project.write("content/experiments/orders.csv", f"user,at,shop\n{orders}0,2026-03-04,web")
    text = text.replace("date: at}", "date: at, keep: {shop: app}}")
    project.write(FILE, text.replace("status: planned\n", ""))
    found = json.loads(project.invoke("analyze", "a", "--json").stdout)["plan"]
    assert [change["text"] for change in found["changes"]] == ["The filter on the data was added."]
    assert found["verdict"]["decision"] == "inconclusive"
