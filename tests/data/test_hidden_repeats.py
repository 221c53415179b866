"""Repeats, codes and blanks that no exact pattern gives away, and the remedies that settle them."""

import random
import re

import pandas as pd
import pyarrow as pa
import pytest

from generator import analyze
from generator.text.terminal_overview import print_overview
from tests.data.reading import counts

ORDERS = "metrics: {orders: {type: rate}}"
SPEND = "metrics: {spend: {type: mean%s}}"
USERS = [(n, "AB"[n % 2], 10 + n) for n in range(60)]  # A spends 1,170 and B 1,200


def totals(keys=""):
    return f"data: {{path: data.csv, variant: arm, size: users, {keys}}}\n"


def units(keys=""):
    return f"data: {{path: data.csv, variant: arm, {keys}}}\n"


def lines(header, rows):
    return header + "".join("\n" + ",".join(map(str, row)) for row in rows)


def test_two_breakdowns_whose_sums_differ_a_little(folder):
    rows = """segment,arm,users,orders
        Mobile,A,3012,140\nDesktop,A,1990,110\nNew,A,3405,150\nReturning,A,1620,101
        Mobile,B,2987,170\nDesktop,B,2031,118\nNew,B,3390,171\nReturning,B,1655,119"""
    assert "'Desktop', 'Mobile' add up to those for" in folder.refusal(totals() + ORDERS, rows)
    chosen = folder.read(totals("keep: {segment: [New, Returning]}") + ORDERS)
    assert counts(chosen, "orders") == {"A": (5025, 251), "B": (5045, 290)}


def test_segments_whose_sizes_alone_balance_are_added(folder):
    rows = """country,arm,users,orders
        UK,A,3012,140\nUS,A,1990,110\nDE,A,3405,190\nFR,A,1620,101
        UK,B,2950,150\nUS,B,2031,118\nDE,B,3440,201\nFR,B,1655,109"""
    assert counts(folder.read(totals() + ORDERS, rows), "orders")["A"] == (10027, 541)


def test_an_interim_and_a_final_count(folder):
    rows = "at,arm,users,orders\ninterim,A,211,11\ninterim,B,204,9\nfinal,A,412,19\nfinal,B,407,23"
    assert "running totals" in folder.refusal(totals() + ORDERS, rows)


def test_a_few_of_many_unlabelled_totals_pasted_again(folder):
    rng = random.Random(1)
    rows = [("AB"[n % 2], rng.randint(800, 1200), rng.randint(30, 70)) for n in range(80)]
    pasted = lines("arm,users,orders", rows + rows[-6:])
    assert "the same row twice" in folder.refusal(totals() + ORDERS, pasted)
    once = counts(folder.read(totals("duplicates: drop") + ORDERS), "orders")
    assert once["A"][0] == sum(users for _, users, _ in rows[::2])


def test_a_value_on_each_of_a_units_rows(folder):
    rows = lines("row,user_id,arm,spend", [(n, *row) for n, row in enumerate(USERS * 2)])
    text = units("unit_id: user_id") + SPEND
    assert "the same 'spend' on each of their rows" in folder.refusal(text % "", rows)
    assert counts(folder.read(text % ", per_unit: mean"), "spend")["A"] == (30, 1170)
    separate = units("unit_id: user_id, duplicates: keep") + SPEND % ""
    assert counts(folder.read(separate), "spend")["A"] == (30, 2340)


def test_an_export_and_a_later_one_with_larger_values(folder):
    for name, more in (("monday", 0), ("friday", 0.5)):
        rows = [(user, arm, spend + more, "2026-03-01") for user, arm, spend in USERS]
        folder.write(f"{name}.csv", lines("user_id,arm,spend,joined", rows))
    text = "data: {path: '*.csv', variant: arm, unit_id: user_id}\n" + SPEND % ""
    assert "the same units on the same dates" in folder.refusal(text)


def test_a_rounded_id_matters_only_where_rows_share_it(folder):
    text, rows = units("unit_id: user_id") + SPEND % "", [*USERS, ("7.87E+06", "A", 30)]
    assert counts(folder.read(text, lines("user_id,arm,spend", rows)), "spend")["A"] == (31, 1200)
    shared = lines("user_id,arm,spend", [*rows, ("7.87E+06", "B", 5)])
    assert "has lost digits" in folder.refusal(text, shared)


def test_counts_of_no_and_yes_in_each_segment(folder):
    rows = [(arm, device, n, (900, 50)[n]) for arm in "AB" for device in "xy" for n in (0, 1)]
    assert "`success: 1`" in folder.refusal(totals() + ORDERS, lines("arm,os,orders,users", rows))


@pytest.mark.parametrize("metric", ["{type: mean}", "{type: count, model: poisson}"])
def test_a_frequency_table_is_read_by_the_query_that_its_message_gives(folder, metric):
    rows = "arm,orders,users\nA,0,900\nA,1,50\nA,2,10\nB,0,890\nB,1,66\nB,2,9"
    metrics = f"metrics: {{orders: {metric}}}"
    query = re.search("`query: (.+?)`", folder.refusal(totals() + metrics, rows))[1]
    found = folder.read(units(f"query: '{query}'") + metrics)
    assert counts(found, "orders") == {"A": (960, 70), "B": (965, 84)}


def test_named_outcomes_with_no_success_are_no_typing_error(folder):
    rows = "arm,orders,users\nA,Paid,30\nA,Left,970\nB,Paid,60\nB,Left,940"
    assert "under `success`" in folder.refusal(totals() + ORDERS, rows)


def test_a_funnel_is_no_count_for_each_outcome(folder):
    rows = "arm,step,users\nA,visit,1000\nA,orders,50\nB,visit,1010\nB,orders,66"
    asked = folder.refusal(totals() + "metrics: {step: {type: rate, success: orders}}", rows)
    query = re.search("`data.query: (.+?)`", asked)[1]
    text = f"data:\n  path: data.csv\n  variant: arm\n  size: visit\n  query: {query}\n{ORDERS}"
    assert counts(folder.read(text), "orders") == {"A": (1000, 50), "B": (1010, 66)}


def test_uneven_blanks_among_those_that_a_rate_is_of(folder):
    text = units() + "metrics: {paid: {type: rate, of: cart}}"
    rows = [("A", 1, 1), ("A", 1, 0), ("A", 0, ""), ("B", 1, 1), ("B", 1, 0)] * 41
    even = folder.read(text, lines("arm,cart,paid", rows))
    assert counts(even, "paid") == {"A": (82, 41), "B": (82, 41)}
    uneven = lines("arm,cart,paid", rows + [("B", 1, "")] * 30)
    assert "30 of 112 units in arm 'B'" in folder.refusal(text, uneven)


@pytest.mark.parametrize("code", [-99, 999])
def test_a_code_among_the_means_of_totals(folder, code):
    rows = f"land,arm,users,m,sd\nx,A,50,3,1\ny,A,41,{code},1\nx,B,52,3.4,1\ny,B,33,3.2,1"
    text = totals() + "metrics: {score: {type: mean, mean: m, sd: sd%s}}"
    assert f"`missing: [{code}]`" in folder.refusal(text % "", rows)
    assert counts(folder.read(text % f", missing: [{code}]"), "score")["A"] == (50, 150)


@pytest.mark.parametrize("codes", ["8, 9", "-3, -2", "999.9", "2147483647"])
def test_other_codes_on_a_scale(folder, codes):
    rows = [(arm, n) for arm in "AB" for n in (1, 2, 3, 4, 5, *codes.split(", "))] * 3
    asked = folder.refusal(units() + SPEND % "", lines("arm,spend", rows))
    assert f"`missing: [{codes}]`" in asked
    assert counts(folder.read(units() + SPEND % f", missing: [{codes}]"), "spend")["A"] == (15, 45)


def test_a_scale_with_two_ends_and_no_middle_has_no_codes(folder):
    rows = [(arm, n) for arm in "AB" for n in (-3, -2, -1, 1, 2, 3)] * 3
    found = folder.read(units() + SPEND % "", lines("arm,spend", rows))
    assert counts(found, "spend")["A"] == (18, 0)


def test_a_doubt_about_one_test_of_a_collection_comes_with_its_remedy(folder, capsys, monkeypatch):
    rows = [(test, *row) for test in "xyy" for row in (("A", 1013, 51), ("B", 1021, 62))]
    folder.write("data.csv", lines("test,arm,users,orders", rows))
    monkeypatch.chdir(folder.path)
    data = {"path": "data.csv", "variant": "arm", "size": "users"}
    keys = {"title": "T", "control": "A", "collection": {"id": "test"}, "data": data}
    print_overview(analyze(keys | {"metrics": {"orders": {"type": "rate"}}}))
    assert "`data.duplicates: drop`" in " ".join(capsys.readouterr().out.split())


def test_a_dictionary_of_zoned_times_in_pandas_keeps_its_days(folder):
    times = pa.array(pd.to_datetime(["2026-03-01 20:00"] * 2).tz_localize("America/Los_Angeles"))
    seen = pd.arrays.ArrowExtensionArray(times.dictionary_encode())
    frame = pd.DataFrame({"arm": ["A", "B"], "spend": [1, 2], "seen": seen})
    found = folder.read("data: {variant: arm, date: seen}\n" + SPEND % "", frame=frame)
    assert found.period.first == "2026-03-01"
