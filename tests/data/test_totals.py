"""Rows that are totals."""

import numpy as np
import pytest

from tests.data.reading import as_csv, counts

DAILY = """data: {path: data.csv, variant: arm, size: users, date: day}
metrics: {sales: {type: rate}, basket: {type: ratio, numerator: spend, denominator: sales}}"""
RUNNING = DAILY.replace("size:", "cumulative: true, size:")
USERS, SALES, SPEND = [100, 120, 90, 150, 80], [10, 14, 8, 20, 5], [99.5, 150, 70, 260.25, 40]


def days(users, sales, spend):
    columns = zip(range(1, 6), users, sales, spend, strict=True)
    return "arm,day,users,sales,spend\n" + "".join(
        f"A,2026-03-0{d},{u},{s},{m}\n" for d, u, s, m in columns
    )


def test_means_and_spreads_pool_as_their_units_would(folder):
    parts = [np.random.default_rng(n).normal(1e9 + n, 1, 50 * n) for n in (1, 2, 3)]
    rows = [{"arm": "A", "n": len(p), "m": p.mean(), "s": p.std(ddof=1)} for p in parts]
    text = "data: {path: data.csv, variant: arm, size: n, duplicates: keep}\n"
    text += "metrics: {y: {type: mean, mean: m, sd: s}}"
    sample = folder.read(text, as_csv(rows)).arms["A"].samples["y"]
    assert (sample.size, sample.third) == (300, None)
    assert sample.variance == pytest.approx(np.concatenate(parts).var(ddof=1), rel=1e-6)
    rows[0]["s"] = None
    assert folder.read(text, as_csv(rows)).arms["A"].samples["y"].variance is None


def test_days_are_a_ratios_units(folder):
    samples = folder.read(DAILY, days(USERS, SALES, SPEND)).arms["A"].samples
    by_day = samples["basket"].days
    assert (by_day.size, by_day.total, by_day.paired.total) == (5, sum(SPEND), sum(SALES))
    assert by_day.paired.covariance == pytest.approx(np.cov(SPEND, SALES)[0, 1])
    assert samples["sales"].days is None


def test_running_totals_give_what_daily_ones_do(folder):
    daily = folder.read(DAILY, days(USERS, SALES, SPEND))
    running = folder.read(RUNNING, days(*map(np.cumsum, (USERS, SALES, SPEND))))
    assert (running.arms, running.timeline) == (daily.arms, daily.timeline)
    assert [look.arms["A"].size for look in daily.timeline] == [100, 220, 310, 460, 540]
    assert (running.rows.analysed, running.rows.merged) == (1, 4)


def test_running_and_daily_totals_are_not_taken_for_each_other(folder):
    assert "falls at 2026-03-03" in folder.refusal(RUNNING, days(USERS, SALES, SPEND))
    assert "data.cumulative" in folder.refusal(DAILY, days(*map(np.cumsum, (USERS, SALES, SPEND))))
    assert folder.read(RUNNING.replace("true", "false")).arms["A"].size == 1630


def test_running_totals_by_segment_and_by_hour(folder):
    rows = """arm,place,day,users,sales,spend
A,UK,2026-03-01 18:00,20,2,1\nA,UK,2026-03-01 09:00,10,1,1\nA,US,2026-03-01 09:00,15,0,0
A,UK,2026-03-02 09:00,30,3,1\n"""
    evidence = folder.read(RUNNING + "\nsegments: place", rows)
    assert [look.arms["A"].size for look in evidence.timeline] == [35, 45]
    assert {name: arms["A"].size for name, arms in evidence.segments["place"].items()} == {
        "UK": 30,
        "US": 15,
    }


def test_blank_outcomes_leave_both_sides_of_a_rate(folder):
    text = DAILY.replace("{type:", "{blank: missing, type:")
    evidence = folder.read(text, days(USERS, [10, 14, 8, "", ""], SPEND))
    assert (evidence.arms["A"].size, counts(evidence, "sales")) == (540, {"A": (310, 32)})
    assert evidence.rows.missing == {"sales": 2, "basket": 2}


def test_weights_labels_shares_and_poisson_counts(folder):
    text = """allocation: plan
data: {path: data.csv, variant: arm, size: users, label: name}
metrics: {ctr: {type: rate, mean: ctr}, errors: {type: count, model: poisson}}"""
    rows = "arm,name,plan,users,ctr,errors\nA,Old,95%,1900,2.0%,2500\nB,New,5%,100,3%,90\n"
    evidence = folder.read(text, rows)
    assert [(arm.label, arm.weight) for arm in evidence.arms.values()] == [
        ("Old", 0.95),
        ("New", 0.05),
    ]
    assert counts(evidence, "ctr") == {"A": (1900, 38), "B": (100, 3)}
    assert counts(evidence, "errors")["A"] == (1900, 2500)
    assert "one weight" in folder.refusal(text, rows + "B,Newer,50%,100,3%,90\n")


def test_totals_by_store_are_not_taken_as_independent_units(folder):
    rows = [
        {"store_id": store, "arm": "AB"[store % 2], "day": day, "users": 90, "sales": 9, "spend": 1}
        for store in range(6)
        for day in (1, 2)
    ]
    assert "`data.cluster: store_id`" in folder.refusal(DAILY, as_csv(rows))


@pytest.mark.parametrize(
    ("data", "metric", "words"),
    [
        ("variant: arm, size: n", "type: mean", "`mean` and `sd`"),
        ("variant: arm, size: n", "type: count", "model: poisson"),
        ("variant: arm, size: n", "type: quantile, q: 0.5", "a row for each unit"),
        ("variant: arm, size: n", "type: ratio, numerator: y, denominator: n", "data.date"),
        ("variant: arm, size: n, unit_id: id", "type: rate", "Keep one"),
        ("variant: arm", "type: mean, mean: y", "data.size"),
        ("variant: arm, cumulative: true", "type: rate", "need a size and a date"),
        ("size: n", "type: rate", "data.variant"),
    ],
)
def test_keys_that_do_not_fit_the_rows(folder, data, metric, words):
    assert words in folder.refusal(
        f"data: {{path: data.csv, {data}}}\nmetrics: {{y: {{{metric}}}}}", "y"
    )


def test_a_running_total_given_twice_is_not_doubled(folder):
    rows = days(*map(np.cumsum, (USERS, SALES, SPEND)))
    assert "same row twice" in folder.refusal(RUNNING, rows + rows.splitlines()[-1])


@pytest.mark.parametrize("design", ["", "strata: [region]"])
def test_a_running_total_keeps_its_spread_after_a_date_without_one(folder, design):
    cells = [(100, 5, 2), (200, 6, ""), (300, 7, 3)]
    rows = [
        f"2026-03-0{day},{arm},North,{size},{mean},{sd}\n"
        for arm in "AB"
        for day, (size, mean, sd) in enumerate(cells, 1)
    ]
    text = f"""{design}
data: {{path: data.csv, variant: arm, size: n, date: day, cumulative: true}}
metrics: {{spend: {{type: mean, mean: mean, sd: sd}}}}"""
    found = folder.read(text, "".join(["day,arm,region,n,mean,sd\n", *rows])).arms["A"]
    assert (found.samples["spend"].total, found.samples["spend"].variance) == (2100, 9)
