"""An event log is a data file like any other: digested, followed and kept private."""

import json
import re

import pytest

DEFINITION = """---
control: A
data:
  path: seen.csv
  variant: arm
  unit_id: user
  date: day
  events: {{orders: {{path: {path}, date: day}}}}
metrics: {{bought: {{type: rate, {keys}}}}}
---
{body}"""
SEEN = "user,arm,day\n" + "".join(f"{n},{'AB'[n % 2]},2026-03-01\n" for n in range(80))


def orders(users):
    return "user,day\n" + "".join(f"{n},2026-03-09\n" for n in users)


def write(project, path="orders-1.csv", keys="from: orders", body=""):
    project.write("content/experiments/seen.csv", SEEN)
    project.write("content/experiments/orders-1.csv", orders(range(20)))
    project.write("content/experiments/shop.md", DEFINITION.format(path=path, keys=keys, body=body))


def built(project):
    project.build()
    result = json.loads((project.site / "experiments/shop/results.json").read_bytes())
    rate = result["metrics"]["bought"]["variants"]["A"]["estimate"]
    return rate, result["provenance"]["data_digest"]


@pytest.mark.parametrize(
    ("path", "changed", "rate"),
    [("orders-1.csv", "orders-1.csv", 20 / 40), ("orders-*.csv", "orders-2.csv", 30 / 40)],
)
def test_a_changed_log_changes_the_result_and_its_digest(project, path, changed, rate):
    write(project, path)
    before = built(project)
    project.write(f"content/experiments/{changed}", orders(range(30, 70)))
    after = built(project)
    assert (before[0], after[0]) == (10 / 40, rate)
    assert before[1] != after[1]
    assert "Read from the log “orders”" in project.page("experiments/shop")


def test_a_link_does_not_publish_a_log(project):
    write(project, body="[orders](orders-1.csv)")
    (problem,) = project.problems()
    assert "every row" in problem.cause


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("within: 7 days", "reads no log"),
        ("from: orders, within: 7", "like 7 days"),
        ("from: orders, within: 1 month", "not a fixed length"),
        ("from: orders, after: 7 days, within: 1 week", "is empty"),
        ("from: orders, lookback: 0 days", "is empty"),
        ("form: orders", "'from'"),
    ],
)
def test_a_window_that_makes_no_sense(project, keys, message):
    write(project, keys=keys)
    (problem,) = project.problems()
    assert (message in str(problem), problem.line) == (True, 9), problem


def test_a_sites_guardrail_is_unmeasured_where_a_test_lacks_its_log(project):
    write(project)
    refunds = "refunded: {type: rate, from: refunds, better: lower, guardrail: 5%}"
    project.write("content/site.yaml", f"title: T\nmetrics: {{{refunds}}}\nguardrails: [refunded]")
    project.build()
    result = json.loads((project.site / "experiments/shop/results.json").read_bytes())
    assert list(result["unmeasured"]) == ["refunded"]


@pytest.mark.filterwarnings("error:Pydantic serializer")
@pytest.mark.parametrize(
    ("keys", "through", "window"),
    [
        ("within: 2 weeks", "2026-03-20", "within 14 days of exposure"),
        (
            "after: 1 day, within: 10 days",
            "2026-03-20 18:00",
            "from 1 day to 10 days after exposure",
        ),
        ("after: 1 week", "2026-03-20", "7 days or more after exposure"),
    ],
)
def test_the_page_states_the_window(project, keys, through, window):
    write(project)
    definition = DEFINITION.format(path="orders-1.csv", keys=f"from: orders, {keys}", body="")
    definition = definition.replace("  events:", f"  through: {through}\n  events:")
    project.write("content/experiments/shop.md", definition)
    project.write("content/experiments/seen.csv", f"{SEEN}80,A,2026-03-19\n81,B,2026-03-19\n")
    project.build()
    page = project.page("experiments/shop")
    assert f"<dt>Window<dd>For bought, events count {window}." in page
    assert f"still open ({window})" in page
    assert re.search(f"2 came too recently to count toward .bought. {window}", page)
