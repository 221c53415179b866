"""Exports laid out as ad platforms, mail tools and Google Analytics write them."""

import json

import pandas as pd
import pytest

from generator import ProblemError, analyze, propose
from tests.data.propose.proposing import proposed
from tests.data.reading import Folder, as_csv, counts

META = """\
Reporting starts,Ad name,Results,Result indicator,Ad set budget,Amount spent (USD),Impressions,\
Cost per results,Link clicks
"""
DAYS = """\
2026-03-01,Blue,2,purchase,50,41.50,5100,20.75,51
2026-03-01,Red,5,{0},50,44.00,4700,8.80,62
2026-03-02,Blue,,,50,39.10,4400,,40
2026-03-02,Red,3,{0},50,45.30,5300,15.10,71
2026-03-03,Blue,1,purchase,50,42.00,4900,42.00,48
2026-03-03,Red,4,{0},50,40.00,4500,10.00,55
"""
ANALYTICS = """\
# ----------------------------------------
# Reports snapshot
# ----------------------------------------
# Start date: 20260301
Nth day,Active users
{days}
# All Users
# Start date: 20260301
Experiment variant,Active users,Key events
control,11920,358
hero,12011,447

# All Users
Country,Active users,Key events
France,3000,90
Spain,20931,715
"""
READ = """
data: {path: data.csv, variant: Experiment variant, size: Active users}
metrics: {Key events: {type: rate}}
"""


def test_a_daily_ad_export_needs_only_its_control(tmp_path):
    proposal, keys = proposed(tmp_path, META + DAYS.format("purchase"), control="Blue")
    assert not proposal.questions
    assert (keys["allocation"], keys["units"]) == ("uncontrolled", "impressions")
    assert list(keys["metrics"]) == ["Results", "cost per result", "Link clicks"]
    assert keys["metrics"]["Results"] == {"type": "rate", "blank": "zero"}
    assert keys["metrics"]["cost per result"]["better"] == "lower"
    assert not {"Ad set budget", "Cost per results"} & {m.name for m in proposal.metrics}


def test_a_row_of_units_and_a_word_at_the_foot_change_no_proposal(tmp_path):
    days = DAYS.format("purchase")
    _, clean = proposed(tmp_path, META + days, control="Blue")
    untidy = f"{META},,-,,$,$,-,$,-\n{days}Confidential\n"
    assert proposed(tmp_path, untidy, control="Blue")[1] == clean


def test_results_of_different_kinds_are_not_compared(tmp_path):
    proposal, _ = proposed(tmp_path, META + DAYS.format("lead"), variant="Ad name", control="Blue")
    assert "Results" not in [metric.name for metric in proposal.metrics]


def test_a_summary_row_with_no_name_raises_no_doubt(tmp_path):
    rows = "2026-03-01,,570,,,7300.50,810500,12.81,8900\n"
    rows += "2026-03-01,Blue,250,purchase,50,3700.25,412000,14.80,4100\n"
    rows += "2026-03-01,Red,320,purchase,50,3600.25,398500,11.25,4800\n"
    proposal, keys = proposed(tmp_path, META + rows, control="Blue")
    assert not proposal.questions
    assert keys["data"]["variant"] == "Ad name"


def test_conversions_with_shared_credit_still_decide(tmp_path):
    text = "Campaign,Impr.,Clicks,Cost,Conversions,Cost / conv.\n"
    text += 'Base,"168,000",8410,3700.00,330.62,11.19\nTrial,"167,200",8350,3690.00,428.10,8.62\n'
    _, keys = proposed(tmp_path, text)
    assert list(keys["metrics"]) == ["Conversions (rounded)", "Clicks"]


def test_repeated_opens_are_no_rate(tmp_path):
    text = "Title,Subject,Total Recipients,Unique Opens,Total Opens\n"
    text += "Sale A,Our sale is on,20000,7010,11020\nSale B,30% off,20000,7590,12150\n"
    _, keys = proposed(tmp_path, text, control="Sale A")
    assert list(keys["metrics"]) == ["Unique Opens"]
    assert "allocation" not in keys


@pytest.mark.parametrize("days", [3, 365])
def test_the_table_with_the_arms_is_found_among_others(tmp_path, days):
    text = ANALYTICS.format(days="".join(f"{day:04},{1700 + day % 9}\n" for day in range(days)))
    _, keys = proposed(tmp_path, text)
    assert keys["data"]["variant"] == "Experiment variant"
    evidence = Folder(tmp_path).read(READ, text)
    assert counts(evidence, "Key events") == {"control": (11920, 358), "hero": (12011, 447)}


def test_two_tables_that_both_fit_are_refused(tmp_path):
    text = "Experiment variant,Active users,Key events\ncontrol,900,30\nhero,910,41\n\n"
    text += "Experiment variant,Device,Active users,Key events\ncontrol,Phone,500,20\n"
    assert "data.csv:5: A second table" in Folder(tmp_path).refusal(READ, text)


def test_a_grand_total_that_is_labelled_past_the_last_column(tmp_path):
    text = "Experiment variant,Active users,Key events\n,1800,71,Grand total\n"
    evidence = Folder(tmp_path).read(READ, f"{text}control,900,30\nhero,910,41\n")
    assert counts(evidence, "Key events") == {"control": (900, 30), "hero": (910, 41)}


def one_log():
    """A quarter of the control and half of the rest buy afterwards; everyone bought before."""
    for user in range(40):
        arm, day = ["control", "new"][user % 2], f"2026-03-{user % 5 + 2:02}"
        steps = [("08", "Order Completed", {"revenue": 5}), ("10", "Page Viewed", {})]
        steps += [("09", "$exposure", {"variant": arm})]
        steps += [("11", "Order Completed", {"revenue": 20})] * (user % 8 in (0, 1, 3))
        for hour, event, properties in steps:
            row = {"event": event, "time": f"{day} {hour}:00", "distinct_id": f"u{user}"}
            yield row | {"insert_id": f"e{user}-{hour}", "properties": properties}


def flat(rows):
    blank = {"variant": "", "revenue": ""}
    return [
        {k: v for k, v in (r | blank | r["properties"]).items() if k != "properties"} for r in rows
    ]


@pytest.mark.parametrize("name", ["log.csv", "log.json"])
def test_one_log_of_exposures_and_other_events(tmp_path, name):
    rows = flat(one_log()) if name == "log.csv" else "\n".join(map(json.dumps, one_log()))
    proposal, keys = proposed(tmp_path, {name: rows})
    assert not proposal.questions
    evidence = Folder(tmp_path).read(json.dumps(keys))
    assert counts(evidence, "Order Completed") == {"control": (20, 5), "new": (20, 10)}
    assert counts(evidence, "revenue") == {"control": (20, 100), "new": (20, 200)}


def test_outcomes_on_rows_with_no_arm_are_not_dropped_in_silence(tmp_path):
    keys = """
data: {path: data.csv, variant: variant, unit_id: distinct_id}
metrics: {bought: {type: rate, column: event, success: Order Completed}}
"""
    refusal = Folder(tmp_path).refusal(keys, as_csv(flat(one_log())))
    assert "40 units in the test have 'bought' only on rows with no 'variant'" in refusal


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_of_nested_events(library):
    module, rows = pytest.importorskip(library), list(one_log())
    frame = module.Table.from_pylist(rows) if library == "pyarrow" else module.DataFrame(rows)
    data = {"variant": "properties.variant", "unit_id": "distinct_id", "date": "time"}
    spend = {"type": "mean", "from": "log", "column": "properties.revenue"}
    definition = {"data": data | {"keep": {"event": "$exposure"}}, "metrics": {"spend": spend}}
    arms = analyze(definition, data=frame, events={"log": frame}).metrics["spend"].variants
    assert [arm.estimate for arm in arms.values()] == [5, 10]


def test_a_table_of_dates_and_an_unlabelled_total_raise_no_doubt(tmp_path):
    text = "Landing Page,Sessions,New Users,Transactions\n/old,14210,9000,412\n"
    text += "/b,14105,9100,503\n,28315,18100,915\n\n"
    text += "Day Index,Sessions\n" + "".join(f"3/{day}/26,{1400 + day}\n" for day in range(9, 20))
    proposal, keys = proposed(tmp_path, text, control="/old")
    assert not proposal.questions
    assert (keys["data"]["variant"], keys["data"]["size"]) == ("Landing Page", "Sessions")


def test_a_definition_is_proposed_for_frames():
    log = pd.DataFrame(one_log())
    table = pd.DataFrame(flat(one_log()))
    exposures = table[table.event == "$exposure"][["distinct_id", "variant", "time"]]
    orders = table[table.event == "Order Completed"][["distinct_id", "time", "revenue"]]
    for frame, events in ((log, None), (exposures, {"Orders 2026": orders})):
        result = analyze(propose(frame, events=events), data=frame, events=events)
        arms = result.metrics[result.primary].variants
        assert {name: arm.estimate for name, arm in arms.items()} == {"control": 0.25, "new": 0.5}


def test_a_doubt_about_a_frame_names_the_argument_that_settles_it():
    frame = pd.DataFrame({"variant": ["A", "B"] * 50, "bought": [0, 1, 0, 0] * 25})
    with pytest.raises(ProblemError, match="like control='A'"):
        propose(frame)
    assert propose(frame, control="B")["control"] == "B"


def test_labelled_titles_are_not_offered_as_a_table(tmp_path):
    titles = "Report,Ad performance\nFrom,2026-03-01\nAccount,Acme\nZone,UTC\n\n"
    proposal, keys = proposed(tmp_path, titles + META + DAYS.format("purchase"), control="Blue")
    assert not proposal.questions
    assert keys["data"]["variant"] == "Ad name"
