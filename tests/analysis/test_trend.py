"""The effect in each period on its own, and whether it wore off."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from msgspec import to_builtins

import generator
from generator.stats.subtraction import without
from tests.analysis.shortcuts import of_frame
from tests.examples import sample_of

START = pd.Timestamp("2026-03-02")
RATE, DATED = {"bought": {"type": "rate"}}, {"date": "date"}


def visitors(lifts, size=56_000, days=28, seed=0):
    """`lifts` runs in a line from the first day to the last, and the last week is a sale."""
    random = np.random.default_rng(seed)
    day, new = random.integers(0, days, size), random.random(size) < 0.5
    lift = np.interp(day, (0, days - 1), lifts) * new
    before = random.gamma(4, 5, size)
    return pd.DataFrame(
        {
            "arm": np.where(new, "new", "control"),
            "date": (START + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d"),
            "week": day // 7,
            "bought": (random.random(size) < (0.1 + 0.2 * (day >= 21)) * (1 + lift)).astype(int),
            "before": before,
            "spend": (before + random.gamma(4, 5, size)) * (1 + lift),
            "shop": random.choice(["North", "South"], size),
        }
    )


def trend_of(result, clock="entry"):
    return result.metrics[result.primary].trends[clock]


def test_subtraction_gives_the_summary_of_the_rest():
    random = np.random.default_rng(0)
    y, x = 1e6 + random.gamma(2, 3, 500), random.gamma(1, 2, 500)
    found = to_builtins(without(sample_of(y, x), sample_of(y[:470], x[:470])))
    expected = to_builtins(sample_of(y[470:], x[470:]))
    assert found.pop("paired") == pytest.approx(expected.pop("paired"), rel=1e-6)
    assert found == pytest.approx(expected, rel=1e-6)


def test_a_fading_gain_is_found_and_the_advice_says_so(tmp_path):
    rows = visitors((0.6, 0))
    result = of_frame(tmp_path, rows, DATED, metrics=RATE)
    trend, rates = trend_of(result), rows.groupby(["week", "arm"]).bought.mean().unstack()
    assert [each.start[5:] for each in trend.periods] == ["03-02", "03-09", "03-16", "03-23"]
    lifts = [each.effects["new"].lift for each in trend.periods]
    assert lifts == pytest.approx(list(rates.new / rates.control - 1))
    assert (result.verdict.decision, trend.drift) == ("ship", "worse")
    assert "The gain faded as the test went on, from +" in result.verdict.next_step


def test_a_steady_lift_through_a_sale_is_no_trend(tmp_path):
    result = of_frame(tmp_path, visitors((0.3, 0.3)), DATED, metrics=RATE)
    assert (trend_of(result).drift, "faded" in result.verdict.next_step) == ("unclear", False)


def test_the_p_value_is_that_of_a_regression_with_an_interaction(tmp_path):
    rows = visitors((0.11, 0.1), seed=2)
    result = of_frame(tmp_path, rows, DATED, metrics={"spend": {"type": "mean"}})
    rows["new"] = 1 * (rows.arm == "new")
    fit = smf.poisson("spend ~ C(week) + new + new:week", rows).fit(cov_type="HC0", disp=0)
    assert trend_of(result).p_value == pytest.approx(fit.pvalues["new:week"], rel=0.05)


@pytest.mark.parametrize(
    ("data", "design", "metric"),
    [
        ({}, {}, {"covariate": "before"}),
        ({}, {"strata": ["shop"]}, {}),
        ({"cluster": "account"}, {}, {}),
        ({}, {"phases": [{"from": "2026-03-02"}, {"from": "2026-03-12"}]}, {}),
        ({}, {"allocation": "uncontrolled"}, {}),
    ],
    ids=["covariate", "strata", "clusters", "phases", "uncontrolled"],
)
def test_a_period_is_what_its_own_rows_give(tmp_path, data, design, metric):
    rows = visitors((0.2, 0), size=8000)
    rows["account"] = rows.arm + rows.date + (rows.index % 5).astype(str)
    rows = rows if data else rows.drop(columns="account")
    design = design | {"metrics": {"spend": {"type": "mean"} | metric}}
    trend = trend_of(of_frame(tmp_path, rows, DATED | data, **design))
    alone = of_frame(tmp_path, rows[rows.week == 1], DATED | data, alpha=0.05 / 4, **design)
    own, expected = trend.periods[1].effects["new"], alone.metrics["spend"].comparisons["new"]
    assert own.lift_interval == pytest.approx(expected.lift_interval, rel=1e-6)
    assert trend.drift == "worse"


def test_no_period_has_under_ten_units_of_an_arm(tmp_path):
    rows = visitors((0, 0), size=4000)
    rows.loc[
        rows[rows.date.isin(sorted({*rows.date})[3::7])].groupby("week").head(6).index, "arm"
    ] = "rare"
    split = rows.arm.value_counts().to_dict()
    result = of_frame(tmp_path, rows, DATED, metrics={"spend": {"type": "mean"}}, allocation=split)
    periods = trend_of(result).periods
    sizes = [rows[rows.date.between(p.start, p.end)].arm.value_counts().min() for p in periods]
    assert (len(periods), min(sizes)) == (4, 12)


@pytest.mark.parametrize(
    ("size", "metric", "reason"),
    [(300, RATE["bought"], "too little data"), (4000, {"type": "quantile", "q": 0.5}, "quantile")],
)
def test_what_cannot_be_split_says_why(tmp_path, size, metric, reason):
    name = "spend" if "q" in metric else "bought"
    result = of_frame(tmp_path, visitors((0, 0), size, days=5), DATED, metrics={name: metric})
    assert reason in trend_of(result).unavailable["p_value"]


def test_running_totals_are_not_split(tmp_path):
    totals = visitors((0, 0)).groupby(["arm", "date"]).bought.agg(bought="sum", users="size")
    rows = totals.groupby("arm").cumsum().reset_index()
    result = of_frame(tmp_path, rows, DATED | {"size": "users", "cumulative": True}, metrics=RATE)
    assert "Running totals" in trend_of(result).unavailable["p_value"]


def with_events(folder, lifts, metric, **data):
    """Users of very unequal keenness, and their visits in each of four weeks."""
    random, size = np.random.default_rng(1), 4000
    users = pd.DataFrame({"user": range(size), "arm": np.resize(["control", "new"], size)})
    users["date"] = START + pd.to_timedelta(random.integers(0, 7, size), "D")
    users["team"] = users.arm + users.date.astype(str) + (users.user % 7).astype(str)
    scale = 1 + np.outer(users.arm == "new", lifts)
    visits = random.poisson(random.gamma(1, 1, (size, 1)) * scale)
    user, week = (np.repeat(each.ravel(), visits.ravel()) for each in np.indices(visits.shape))
    days = pd.to_timedelta(7 * week + random.integers(0, 7, len(user)), "D")
    log = pd.DataFrame({"user": user, "date": users.date.to_numpy()[user] + days})
    log.to_csv(folder / "log.csv", index=False)
    events = {"log": {"path": str(folder / "log.csv"), "date": "date", "duplicates": "keep"}}
    data = (
        DATED
        | {"unit_id": "user", "events": events, "through": "2026-05-01", "cluster": "none"}
        | data
    )
    result = of_frame(folder, users, data, metrics={"visits": {"from": "log"} | metric})
    return result, visits[0::2], visits[1::2]


@pytest.mark.parametrize("kind", ["count", "rate"])
@pytest.mark.parametrize("cluster", ["none", "team"])
def test_the_effect_by_time_since_exposure(tmp_path, kind, cluster):
    metric = {"type": kind, "within": "28 days"}
    result, old, new = with_events(tmp_path, (0.9, 0.5, 0.2, 0), metric, cluster=cluster)
    trend, (old, new) = (
        trend_of(result, "exposure"),
        (v > 0 if kind == "rate" else v for v in (old, new)),
    )
    assert [(each.start, each.end) for each in trend.periods] == [
        (0, 7),
        (7, 14),
        (14, 21),
        (21, 28),
    ]
    lifts = [each.effects["new"].lift for each in trend.periods]
    assert lifts == pytest.approx(new.mean(axis=0) / old.mean(axis=0) - 1)
    assert "The gain faded with time since exposure" in result.verdict.next_step
    assert trend_of(result).drift == "unclear"


def test_the_test_since_exposure_allows_for_the_same_units_in_every_period(tmp_path):
    result, *arms = with_events(
        tmp_path, (0.34, 0.3, 0.3, 0.26), {"type": "count", "within": "4 weeks"}
    )
    long = pd.concat(
        pd.DataFrame(visits).melt(var_name="week", ignore_index=False).assign(new=new)
        for new, visits in enumerate(arms)
    ).astype(int)
    fit = smf.poisson("value ~ C(week) + new + new:week", long).fit(
        cov_type="cluster", cov_kwds={"groups": 2 * long.index + long.new}, disp=0
    )
    assert trend_of(result, "exposure").p_value == pytest.approx(fit.pvalues["new:week"], rel=0.05)


def test_a_metric_with_no_window_says_what_it_needs(tmp_path):
    result, *_ = with_events(tmp_path, (0, 0, 0, 0), {"type": "count"})
    assert "a window of two days" in trend_of(result, "exposure").unavailable["p_value"]
    with pytest.raises(generator.ProblemError, match="no 'since-exposure' chart"):
        generator.chart(result, "since-exposure")
