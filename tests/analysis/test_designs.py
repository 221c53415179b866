"""Phases, strata, shared days and clusters, against statsmodels and against known truths."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from generator import ProblemError
from tests.analysis.shortcuts import assert_complete, check_of, of_frame

METRICS = {
    "bought": {"type": "rate"},
    "spend": {"type": "mean"},
    "visits": {"type": "count"},
    "calls": {"type": "count", "column": "visits", "model": "poisson"},
    "each": {"type": "ratio", "numerator": "spend", "denominator": "visits", "guardrail": 0.3},
    "adjusted": {"type": "mean", "column": "spend", "covariate": "before", "cap": 0.999},
}
PHASES = [
    {"from": "2026-03-01", "allocation": {"control": 80, "new": 20}},
    {"from": "2026-03-08", "allocation": {"control": 30, "new": 70}},
]


def outcomes(random, rows, level):
    """The new arm raises purchases and spend by a fifth, and leaves visits alone."""
    lift, size = np.where(rows.arm == "new", 1.2, 1), len(rows)
    before = random.gamma(4, 2, size)
    return rows.assign(
        bought=(random.random(size) < 0.1 * level * lift).astype(int),
        spend=((before + random.gamma(4, 1, size)) * level * lift).round(2),
        visits=1 + random.poisson(level, size),
        before=before.round(2),
        device=random.choice(["phone", "desk"], size),
    )


@pytest.fixture(scope="module")
def ramped():
    random = np.random.default_rng(3)
    day = random.integers(1, 15, 24_000)
    late = day >= 8
    share = np.where(late, 0.7, 0.2)
    new = random.random(len(day)) < share
    rows = pd.DataFrame({"day": [f"2026-03-{each:02}" for each in day], "late": late.astype(int)})
    rows = rows.assign(
        arm=np.where(new, "new", "control"), planned=np.where(new, share, 1 - share).round(1)
    )
    return outcomes(random, rows, np.where(late, 2.5, 1))


@pytest.fixture(scope="module")
def accounts():
    random = np.random.default_rng(5)
    account = np.repeat(np.arange(400), random.integers(10, 40, 400))
    rows = pd.DataFrame({"account": account, "arm": np.where(account % 2, "new", "control")})
    rows = rows.assign(
        region=account // 2 % 4, day=1 + account // 2 % 9 + random.integers(0, 3, len(rows))
    )
    return outcomes(random, rows, random.gamma(8, 1 / 8, 400)[account])


def error_of(comparison):
    low, high = comparison.difference_interval
    return (high - low) / 2 / 1.96


DESIGNS = {
    "phases": {"phases": PHASES},
    "weights by date": {"allocation": "planned"},
    "weights by stratum": {"allocation": "planned", "strata": "late"},
}


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_strata_match_mantel_and_haenszel(tmp_path, ramped, design):
    result = of_frame(
        tmp_path, ramped, {"date": "day"}, metrics=METRICS, segments="device", **design
    )
    tables = [
        pd.crosstab(own.arm, own.bought).to_numpy()[::-1, ::-1] for _, own in ramped.groupby("late")
    ]
    expected, found = StratifiedTable(tables), result.metrics["bought"].comparisons["new"]
    assert_complete(result)
    assert (result.verdict.decision, result.checks.flagged) == ("ship", [])
    assert 1 + found.lift == pytest.approx(expected.riskratio_pooled)
    z = stats.norm.isf(found.p_value / 2)
    assert z == pytest.approx(expected.test_null_odds().statistic ** 0.5, rel=0.03)
    for name, metric in result.metrics.items():
        truth = 0 if name in ("visits", "calls") else 0.2
        effects = [metric.comparisons["new"], metric.timeline[-1].effects["new"]]
        effects += [own.effects["new"] for own in metric.segments["device"].segments.values()]
        assert all(own.lift_interval[0] < truth < own.lift_interval[1] for own in effects), name
        assert (
            metric.comparisons["new"].credible_lift[0]
            < truth
            < metric.comparisons["new"].credible_lift[1]
        )
    assert result.metrics["adjusted"].variance_saved["cuped"] > 0.5
    recorded = ramped.groupby("arm").bought.mean()
    assert result.metrics["bought"].variants["new"].recorded == pytest.approx(recorded["new"])


def test_a_stratified_mean_matches_a_regression_with_fixed_effects(tmp_path, ramped):
    result = of_frame(
        tmp_path, ramped, {"date": "day"}, metrics={"spend": METRICS["spend"]}, phases=PHASES
    )
    fit = smf.ols("spend ~ arm + C(late)", ramped).fit(cov_type="HC2")
    found = result.metrics["spend"].comparisons["new"]
    assert found.difference == pytest.approx(fit.params["arm[T.new]"])
    assert error_of(found) == pytest.approx(fit.bse["arm[T.new]"], rel=0.02)


def test_rows_of_totals_give_what_their_units_do(tmp_path, ramped, accounts):
    for rows, keys, data, design in (
        (ramped, ["day"], {"date": "day"}, {"phases": PHASES}),
        (ramped, ["day"], {"date": "day"}, {"allocation": "uncontrolled"}),
        (
            accounts,
            ["account", "region", "day"],
            {"cluster": "account", "date": "day"},
            {"strata": "region"},
        ),
    ):
        summed = (
            rows.groupby(["arm", *keys, "device"])
            .bought.agg(users="size", bought="sum")
            .reset_index()
        )
        design |= {"metrics": {"bought": {"type": "rate"}}, "segments": "device"}
        one = of_frame(tmp_path, rows, data, **design)
        other = of_frame(tmp_path, summed, data | {"size": "users", "cumulative": False}, **design)
        assert one.metrics == other.metrics


def test_a_unit_belongs_to_the_phase_of_its_first_date(tmp_path, ramped):
    first = ramped.assign(user=ramped.index)
    again = first[first.late == 0].assign(day="2026-03-14", bought=0, planned=0.5)
    for design in ({"phases": PHASES}, {"allocation": "planned"}):
        results = [
            of_frame(
                tmp_path,
                rows,
                {"date": "day", "unit_id": "user"},
                metrics={"bought": {"type": "rate"}},
                **design,
            )
            for rows in (first, pd.concat([again, first]))
        ]
        assert results[0].metrics == results[1].metrics


@pytest.mark.parametrize("strata", ["", " + C(region)"], ids=["plain", "stratified"])
def test_clusters_match_cluster_robust_errors(tmp_path, accounts, strata):
    metrics = {name: METRICS[name] for name in ("bought", "spend", "visits", "adjusted")}
    design = {"metrics": metrics, "correction": "none", "strata": "region" if strata else ()}
    result = of_frame(tmp_path, accounts, {"cluster": "account"}, **design)
    assert_complete(result)
    assert "400 clusters" in check_of(result, "sample_ratio").text
    assert result.arms["new"].size == (accounts.arm == "new").sum()
    for name, formula in {
        "bought": "bought ~ arm",
        "spend": "spend ~ arm",
        "visits": "visits ~ arm",
        "adjusted": "spend ~ before + arm",
    }.items():
        fit = smf.ols(formula + strata, accounts).fit(
            cov_type="cluster", cov_kwds={"groups": accounts.account}
        )
        found = result.metrics[name].comparisons["new"]
        assert found.difference == pytest.approx(
            fit.params["arm[T.new]"], rel=0.02 if name == "adjusted" else 1e-9
        )
        assert error_of(found) == pytest.approx(fit.bse["arm[T.new]"], rel=0.025)


def test_even_clusters_give_the_t_test_on_their_means_and_pairs_the_paired_test(tmp_path, accounts):
    rows = (
        accounts[accounts.account < 16]
        .groupby("account")
        .head(10)
        .assign(pair=lambda own: own.account // 2)
    )
    means = rows.groupby(["arm", "account"]).spend.mean()
    design = {"metrics": {"spend": {"type": "mean"}}}
    found = of_frame(tmp_path, rows, {"cluster": "account"}, **design).metrics["spend"]
    expected = stats.ttest_ind(means["new"], means["control"], equal_var=False)
    assert found.comparisons["new"].p_value == pytest.approx(expected.pvalue)
    found = of_frame(tmp_path, rows, {"cluster": "account"}, **design, strata="pair").metrics[
        "spend"
    ]
    expected = stats.ttest_rel(means["new"], means["control"])
    assert found.comparisons["new"].p_value == pytest.approx(expected.pvalue)


def test_clusters_serve_every_part_of_a_report(tmp_path, accounts):
    data = {"cluster": "account", "date": "day"}
    result = of_frame(
        tmp_path, accounts, data, metrics=METRICS, segments="device", status="running"
    )
    plain = of_frame(
        tmp_path,
        accounts,
        data | {"cluster": "none"},
        metrics=METRICS,
        segments="device",
        status="running",
        allocation=dict(accounts.arm.value_counts().astype(float)),
    )
    assert_complete(result)
    assert not result.checks.flagged
    for pick in (
        lambda own: own.comparisons["new"],
        lambda own: own.segments["device"].segments["desk"].effects["new"],
        lambda own: own.timeline[-1].effects["new"],
    ):
        assert error_of(pick(result.metrics["spend"])) > 2 * error_of(pick(plain.metrics["spend"]))
    assert result.metrics["spend"].power.needed_size > 4 * plain.metrics["spend"].power.needed_size


def test_a_cluster_in_two_arms_is_left_out_and_counted(tmp_path, accounts):
    rows = accounts.copy()
    rows.loc[0, "arm"] = "new"
    result = of_frame(tmp_path, rows, {"cluster": "account"}, metrics={"spend": {"type": "mean"}})
    assert result.checks.crossover.units == (rows.account == 0).sum()
    assert result.settings.stratification.clusters == 399


def test_ads_are_compared_on_the_days_that_each_shares_with_the_control(tmp_path):
    days = {"control": range(1, 29), "late": range(15, 29), "brief": range(1, 8), "apart": [30, 31]}
    lifts = {"control": 1, "late": 1, "brief": 1.5, "apart": 1}
    rows = pd.DataFrame(
        [(arm, day, 10_000, 20 * day * lifts[arm]) for arm in days for day in days[arm]],
        columns=["arm", "day", "shown", "clicks"],
    )
    data = {"size": "shown", "date": "day", "cumulative": False}
    result = of_frame(
        tmp_path, rows, data, metrics={"clicks": {"type": "rate"}}, allocation="uncontrolled"
    )
    found = result.metrics["clicks"].comparisons
    assert_complete(result)
    assert (found["late"].lift, found["brief"].lift) == pytest.approx((0, 0.5))
    assert "in common with the control" in found["apart"].unavailable["lift"]
    assert (result.verdict.decision, result.verdict.variant) == ("ship", "brief")
    assert result.settings.stratification.unshared == (7 + 2) * 10_000


@pytest.mark.parametrize(
    ("data", "design", "cause"),
    [
        ({}, {"phases": PHASES}, "`phases` need to know when"),
        ({"date": "day"}, {"phases": PHASES[1:]}, "before the first phase"),
        ({"date": "day"}, {"phases": PHASES[::-1]}, "does not follow"),
        ({"date": "day"}, {"phases": [{"from": 1}]}, "cannot be compared"),
        ({"date": "day"}, {"phases": PHASES, "allocation": "uncontrolled"}, "so does `allocation"),
        ({}, {"allocation": "planned"}, "one weight"),
        ({"cluster": "late"}, {"allocation": "uncontrolled"}, "With `data.cluster`"),
        ({"cluster": "planned"}, {"strata": "device"}, "no one stratum"),
        (
            {},
            {"strata": "late", "metrics": {"spend": {"type": "quantile", "q": 0.5}}},
            "with `strata`",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(tmp_path, ramped, data, design, cause):
    with pytest.raises(ProblemError, match=cause):
        of_frame(tmp_path, ramped[:600], data, **{"metrics": {"bought": {"type": "rate"}}} | design)
