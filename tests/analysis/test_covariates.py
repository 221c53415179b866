"""Adjusting for several covariates, against statsmodels' regressions with robust errors."""

import re

import msgspec
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from generator import ProblemError, analyze
from generator.analysis import experiment
from generator.data.summarise import summarise_collection
from generator.definition.schema import Experiment
from generator.text.adjustment import noise_note
from generator.text.tables import results_table, scorecard_table
from generator.text.view import ResultView
from tests.analysis.shortcuts import assert_complete, check_of, of_frame
from tests.projects import REPOSITORY

LISTED = ["before", "visits_before", "country", "member"]
FORMULA = "before + visits_before + C(country) + member"


def shoppers(size, seed=1, share=0.5):
    random = np.random.default_rng(seed)
    country = random.choice(8, size, p=np.arange(1, 9) / 36)
    rows = pd.DataFrame(
        {
            "arm": np.where(random.random(size) < share, "new", "control"),
            "before": random.gamma(3, 5, size).round(2),
            "visits_before": random.poisson(4, size),
            "country": np.array(list("ABCDEFGH"))[country],
            "member": random.random(size) < 0.3,
            "device": random.choice(["phone", "desk"], size),
            "day": [f"2026-03-{day:02}" for day in random.integers(1, 15, size)],
        }
    )
    level = 0.05 * rows.before + 0.2 * rows.visits_before + country % 4 * 0.5 + rows.member
    level *= np.where(rows.arm == "new", 1.05, 1)
    return rows.assign(
        spend=(10 * level + random.gamma(2, 4, size)).round(2),
        orders=random.poisson(level),
        bought=(random.random(size) < level / 7).astype(int),
        sessions=1 + random.poisson(2, size),
    )


@pytest.fixture(scope="module")
def rows():
    return shoppers(6000)


def adjusted(folder, rows, covariate=LISTED, data=None, metric=None, **design):
    metrics = {"spend": {"type": "mean", "covariate": covariate} | (metric or {})}
    return of_frame(folder, rows, data or {}, metrics=metrics, **design)


def assert_matches(metric, fit, within=0.005, arm="new"):
    found, term = metric.comparisons[arm], f"arm[T.{arm}]"
    assert found.difference == pytest.approx(fit.params[term], rel=1e-7)
    z = stats.norm.isf(found.p_value / 2)
    assert z == pytest.approx(abs(fit.tvalues[term]), rel=within)


def test_rates_means_and_counts_match_least_squares(tmp_path, rows):
    kinds = {"spend": "mean", "orders": "count", "bought": "rate"}
    metrics = {name: {"type": kind, "covariate": LISTED} for name, kind in kinds.items()}
    result = of_frame(tmp_path, rows, {"date": "day"}, metrics=metrics, segments="device")
    assert_complete(result)
    assert check_of(result, "balance").status == "passed"
    for name, metric in result.metrics.items():
        fit, plain = (
            smf.ols(f"{name} ~ arm{more}", rows).fit(cov_type="HC1")
            for more in (f" + {FORMULA}", "")
        )
        assert_matches(metric, fit, 0.01)
        saved = 1 - (fit.bse.iloc[1] / plain.bse.iloc[1]) ** 2
        assert metric.variance_saved["cuped"] == pytest.approx(saved, abs=0.005)
        assert metric.variants["new"].recorded == pytest.approx(
            rows[rows.arm == "new"][name].mean()
        )
        last = metric.timeline[-1].effects["new"]
        assert last.difference == pytest.approx(metric.comparisons["new"].difference)


def test_a_segment_keeps_its_own_level(tmp_path, rows):
    found = adjusted(tmp_path, rows, segments="member").metrics["spend"].segments["member"]
    for value, own in rows.groupby("member"):
        fit = smf.ols("spend ~ arm + before + visits_before + C(country)", own).fit()
        effect = found.segments[str(value)].effects["new"]
        assert effect.difference == pytest.approx(fit.params["arm[T.new]"], abs=0.05)
        assert effect.difference / effect.lift == pytest.approx(own.spend.mean(), rel=0.04)


def test_three_uneven_arms_and_a_cap(tmp_path):
    rows = shoppers(6000, share=0.2)
    rows.loc[(rows.index % 4 == 0) & (rows.arm == "control"), "arm"] = "other"
    split = {"control": 3, "new": 1, "other": 1}
    result = adjusted(tmp_path, rows, metric={"cap": 0.95}, allocation=split)
    metric = result.metrics["spend"]
    fit = smf.ols(f"spend ~ arm + {FORMULA}", rows.assign(spend=rows.spend.clip(upper=metric.cap)))
    assert_matches(metric, fit.fit(cov_type="HC1"), 0.02)
    assert_matches(metric, fit.fit(cov_type="HC1"), 0.02, arm="other")
    uncapped = smf.ols(f"spend ~ arm + {FORMULA}", rows).fit().params["arm[T.new]"]
    lifts = {row.change: row.lift for row in result.robustness}
    assert lifts["Without capping"] == pytest.approx(uncapped / rows.spend.mean(), rel=0.03)


def test_a_ratio_matches_the_regression_of_its_linear_form(tmp_path, rows):
    ratio = {"type": "ratio", "numerator": "spend", "denominator": "sessions"}
    rows = rows.assign(spend=rows.spend * rows.sessions)
    metric = adjusted(tmp_path, rows, metric=ratio).metrics["spend"]
    sums = rows.groupby("arm")[["spend", "sessions"]].transform("mean")
    own = sums.spend / sums.sessions
    linear = rows.assign(z=own + (rows.spend - own * rows.sessions) / sums.sessions)
    fit = smf.ols(f"z ~ arm + {FORMULA}", linear).fit(cov_type="HC1")
    found, error = metric.comparisons["new"], fit.bse["arm[T.new]"]
    assert found.difference == pytest.approx(fit.params["arm[T.new]"], abs=0.03 * error)
    assert np.ptp(found.difference_interval) == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_strata_are_fixed_effects(tmp_path, rows):
    metric = adjusted(tmp_path, rows, strata=["device", "member"]).metrics["spend"]
    formula = "spend ~ arm + before + visits_before + C(country) + C(device) * C(member)"
    assert_matches(metric, smf.ols(formula, rows).fit(cov_type="HC1"), 0.01)


def test_clusters_match_cluster_robust_errors(tmp_path, rows):
    random, account = np.random.default_rng(2), rows.index // 15
    plan = random.choice(3, 400)[account]
    rows = rows.assign(account=account, plan=np.array(["free", "team", "firm"])[plan])
    rows["arm"] = np.where(account % 2, "new", "control")
    rows["spend"] += 6 * plan + random.normal(0, 3, 400)[account] + 1.5 * (account % 2)
    result = adjusted(tmp_path, rows, [*LISTED, "plan"], {"cluster": "account"})
    model = smf.ols(f"spend ~ arm + {FORMULA} + C(plan)", rows)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": rows.account})
    assert_matches(result.metrics["spend"], fit, 0.025)


def test_missing_values_get_a_term_of_their_own(tmp_path, rows):
    rows = rows.assign(
        before=rows.before.mask(rows.before > 25), country=rows.country.mask(rows.country == "B")
    )
    filled = rows.assign(new_here=rows.before.isna()).fillna({"before": 0, "country": "?"})
    fit = smf.ols(f"spend ~ arm + {FORMULA} + new_here", filled).fit(cov_type="HC1")
    assert_matches(adjusted(tmp_path, rows).metrics["spend"], fit)


def test_useless_columns_spellings_and_row_order_change_nothing(tmp_path, rows):
    expected = adjusted(tmp_path, rows).metrics["spend"]
    assert adjusted(tmp_path, rows.sample(frac=1, random_state=1)).metrics["spend"] == expected
    untidy = rows.assign(
        one=1,
        empty=None,
        twice=2 * rows.before + rows.visits_before,
        region=rows.country.isin(["A", "B"]).map({True: "north", False: "south"}),
        token=[f"x{n}" for n in rows.index],
        visits_before=rows.visits_before + 10**9,
        member=rows.member.map({True: "Yes", False: "no"}),
        country=rows.country.where(rows.index % 3 > 0, rows.country.str.lower() + " "),
    )
    listed = ["one", "empty", "token", *LISTED, "twice", "region", "before"]
    found = adjusted(tmp_path, untidy, listed, {"unit_id": "none"}).metrics["spend"]
    assert found.comparisons["new"].lift_interval == pytest.approx(
        expected.comparisons["new"].lift_interval
    )


@pytest.mark.parametrize("covariate", [["one", "empty"], "word"])
def test_constant_covariates_leave_the_recorded_figures(tmp_path, rows, covariate):
    found = adjusted(tmp_path, rows.assign(one=1, empty=None, word="a"), covariate).metrics["spend"]
    assert found.comparisons == adjusted(tmp_path, rows, []).metrics["spend"].comparisons
    assert "not used" in found.caveats[0]


def test_many_covariates_on_few_units_are_cut_short(tmp_path):
    rows, noise = (
        shoppers(40).assign(arm=["control", "new"] * 20),
        np.random.default_rng(3).normal(size=(40, 25)),
    )
    rows = rows.assign(
        spend=rows.spend + 4 * rows.before, **{f"x{n}": noise[:, n] for n in range(25)}
    )
    metric = adjusted(tmp_path, rows, ["before", *(f"x{n}" for n in range(25))]).metrics["spend"]
    fitted = " + ".join(f"x{n}" for n in range(8))  # nine terms are a quarter of 38
    fit = smf.ols(f"spend ~ arm + before + {fitted}", rows).fit()
    assert metric.comparisons["new"].difference_interval == pytest.approx(
        tuple(fit.conf_int().iloc[1]), abs=0.1 * fit.bse.iloc[1]
    )
    assert "too small" in metric.caveats[0]


def test_numbered_categories_are_named(tmp_path, rows):
    coded = rows.assign(country=rows.country.map(ord))
    found = adjusted(tmp_path, coded, "country", {"categories": "country"}).metrics["spend"]
    assert_matches(found, smf.ols("spend ~ arm + C(country)", rows).fit(cov_type="HC1"))


@pytest.mark.parametrize("place", [slice(3, 3), slice(5000, 5000), slice(0, 3999)])
def test_a_word_among_numbers_is_an_error(tmp_path, rows, place):
    rows = rows.astype({"before": str})
    rows.loc[place, "before"] = "unknown"
    with pytest.raises(ProblemError, match="'unknown', which is not a number"):
        adjusted(tmp_path, rows)
    assert adjusted(tmp_path, rows, metric={"missing": "unknown"}).metrics["spend"].variance_saved


@pytest.mark.parametrize(
    ("covariate", "more", "message"),
    [
        (["before", "day"], {}, "holds dates"),
        (["before", "Spend"], {}, "its own covariate"),
        (["before", "contry"], {}, "no column 'contry'"),
        (LISTED, {"metric": {"type": "quantile", "q": 0.5}}, "does not apply"),
        (LISTED, {"data": {"categories": "device"}}, "no metric's covariate"),
        (LISTED, {"data": {"size": "sessions"}}, "cannot be applied to totals"),
    ],
)
def test_refusals(tmp_path, rows, covariate, more, message):
    with pytest.raises(ProblemError, match=message):
        adjusted(tmp_path, rows, covariate, **more)


@pytest.mark.parametrize(
    ("column", "value", "listed", "said"),
    [
        ("visits_before", 25, LISTED, "Covariate 2 of spend should predate the test, but was"),
        ("country", "Zanzibar", LISTED, "Covariate 3 of spend should predate the test, but fell"),
        ("country", None, LISTED, "Covariate 3 of spend should predate the test, but was missing"),
        ("before", None, "before", "The covariate of spend should predate the test, but was miss"),
    ],
)
def test_balance_covers_each_covariate_and_names_none(tmp_path, rows, column, value, listed, said):
    rows = rows.assign(
        **{column: rows[column].mask((rows.arm == "new") & (rows.index % 40 == 0), value)}
    )
    result = adjusted(tmp_path, rows, listed)
    assert result.verdict.decision == "invalid"
    assert check_of(result, "balance").text.startswith(said)
    published = msgspec.json.encode(result).decode().lower()
    assert not any(name in published for name in ("zanzibar", "country", "visits_before"))


def test_balance_is_corrected_for_every_level(tmp_path, rows):
    result = adjusted(tmp_path, rows[:2000], ["country"])
    shares = [pd.crosstab(rows.arm[:2000], rows.country[:2000] == each) for each in "ABCDEFGH"]
    least = min(stats.chi2_contingency(each, correction=False).pvalue for each in shares)
    assert check_of(result, "balance").p_value == pytest.approx(min(1, 9 * least), rel=0.01)


def test_a_funnel_step_may_select_units_by_their_covariates(tmp_path, rows):
    reached = rows.before > np.where(rows.arm == "new", 8, 14)
    metrics = {"bought": {"type": "rate", "of": "reached", "covariate": "before"}}
    result = of_frame(tmp_path, rows.assign(reached=reached), metrics=metrics)
    assert check_of(result, "balance").status == "passed"


def test_the_recipe_and_what_its_report_says(tmp_path, rows):
    page = (REPOSITORY / "docs" / "data.md").read_text(encoding="utf-8")
    recipe = re.search(r"(?s)## Covariates.*?```yaml\n(.*?)```", page)[1]
    rows = rows.assign(store=rows.index % 7)
    rows.to_csv(tmp_path / "shoppers.csv", index=False)
    (tmp_path / "shop.md").write_text(f"---\ntitle: Shop\n{recipe}---\n", encoding="utf-8")
    view = ResultView(analyze(tmp_path / "shop.md"))
    fit = smf.ols(f"spend ~ arm + {FORMULA} + C(store)", rows).fit(cov_type="HC1")
    assert_matches(view.metric, fit)
    plain = smf.ols("spend ~ arm", rows).fit(cov_type="HC1")
    further = (plain.bse.iloc[1] / fit.bse.iloc[1]) ** 2 - 1
    users, days = re.search(
        r"about ([\d,]+) more users, or (\d+) more days", noise_note(view)
    ).groups()
    assert int(users.replace(",", "")) == pytest.approx(6000 * further, rel=0.02)
    assert int(days) == pytest.approx(14 * further, abs=0.8)
    table = results_table(view)
    assert table.columns[2:] == ("Recorded", "Adjusted")
    assert float(table.rows[1][2].text) == pytest.approx(
        rows[rows.arm == "new"].spend.mean(), abs=0.05
    )
    assert "(adjusted)" in view.result.verdict.text
    assert "spend and per session are adjusted" in scorecard_table(view).note


def test_figures_over_strata_are_called_weighted(tmp_path, rows):
    view = ResultView(adjusted(tmp_path, rows, [], strata="member"))
    assert results_table(view).columns[2:] == ("Recorded", "Weighted")
    assert "Recorded" not in results_table(ResultView(adjusted(tmp_path, rows, []))).columns


def test_a_covariate_that_is_the_arm_fails_the_balance_check(tmp_path, rows):
    result = adjusted(tmp_path, rows.assign(treated=(rows.arm == "new") * 1), ["before", "treated"])
    assert check_of(result, "balance").status == "failed"


def test_each_test_of_a_collection_has_its_own_fit_which_is_published_whole(tmp_path, rows):
    rows = rows.assign(test=rows.index % 3)
    rows.loc[rows.test == 1, "spend"] += 3 * rows.before
    rows.loc[rows.test == 2, ["before", "country"]] = None
    metrics = {"spend": {"type": "mean", "covariate": ["before", "country"]}}
    data = {"variant": "arm", "unit_id": "none", "cluster": "none"}
    keys = {"title": "Shop", "data": data, "collection": {"id": "test"}, "metrics": metrics}
    design = Experiment.model_validate(keys)
    members = summarise_collection(design, tmp_path, rows)
    for member, more in zip(members, [" + before + C(country)"] * 2 + [""], strict=True):
        report = experiment.analyze(design, member.evidence)
        fit = smf.ols(f"spend ~ arm{more}", rows[rows.test == int(member.id)]).fit(cov_type="HC1")
        assert_matches(report.result.metrics["spend"], fit, 0.01)
        summaries = msgspec.to_builtins(report.evidence)
        assert "covariates" not in str(summaries)
        again = analyze({"metrics": metrics}, summaries=summaries)
        assert again.metrics["spend"].comparisons == report.result.metrics["spend"].comparisons


def test_a_ratio_takes_both_sides_of_its_lookback_beside_a_category(tmp_path, rows):
    users = rows[:1500].assign(user=range(1500), day="2026-03-10")
    earlier = users.assign(at="2026-03-05", spend=users.before, sessions=users.visits_before)
    log = pd.concat([earlier, users.assign(at="2026-03-12")])
    log[["user", "at", "spend", "sessions"]].to_csv(tmp_path / "log.csv", index=False)
    ratio = {"type": "ratio", "numerator": "spend", "denominator": "sessions"}
    events = {"log": {"path": str(tmp_path / "log.csv"), "date": "at"}}
    data = {"unit_id": "user", "date": "day", "events": events}
    found = adjusted(
        tmp_path, users, "country", data, ratio | {"from": "log", "lookback": "7 days"}
    )
    expected = adjusted(tmp_path, users, LISTED[:3], metric=ratio)
    assert found.metrics["spend"].comparisons["new"].lift_interval == pytest.approx(
        expected.metrics["spend"].comparisons["new"].lift_interval
    )
