"""Means, counts, ratios and quantiles against scipy, statsmodels and tea-tasting."""

import numpy as np
import pandas as pd
import pytest
import tea_tasting
from scipy import stats
from statsmodels.stats import rates as poisson

from generator.model.summaries import Sample
from tests import examples
from tests.analysis.shortcuts import assert_complete, comparison_of, metric_of, result_of
from tests.examples import means, measured, sample_of

RATIO = {"type": "ratio", "numerator": "y", "denominator": "x"}
MEDIAN = {"type": "quantile", "q": 0.5}


@pytest.fixture
def random():
    return np.random.default_rng(3)


@pytest.mark.parametrize(("ours", "theirs"), [("two-sided", "two-sided"), ("one-sided", "greater")])
def test_welch_matches_scipy(random, ours, theirs):
    a, b = random.normal(20, 3, 14), random.normal(23, 7, 19)
    found = comparison_of(measured({"A": sample_of(a), "B": sample_of(b)}, alternative=ours))
    expected = stats.ttest_ind(b, a, equal_var=False, alternative=theirs)
    low, high = expected.confidence_interval()
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.difference_interval == pytest.approx((low, high if high < np.inf else None))


def test_fiellers_bounds_are_where_the_t_test_of_that_lift_just_rejects():
    found = comparison_of(means({"A": (2.0, 9.0, 900), "B": (2.9, 12.0, 800)}))
    own, base = 12.0**2 / 800, 9.0**2 / 900
    bar = stats.t.isf(0.025, (own + base) ** 2 / (own**2 / 799 + base**2 / 899))
    t = [
        (2.9 - 2 * (1 + end)) / (own + (1 + end) ** 2 * base) ** 0.5 for end in found.lift_interval
    ]
    assert t == pytest.approx([bar, -bar])


@pytest.mark.parametrize(("ours", "theirs"), [("two-sided", "two-sided"), ("one-sided", "greater")])
def test_dunnett_matches_scipy_where_variances_are_equal(random, ours, theirs):
    sizes = {"A": (10, 4000), "B": (10.05, 2000), "C": (10.08, 3000), "D": (9.99, 2500)}
    rows = {arm: at + 2 * stats.zscore(random.normal(size=n)) for arm, (at, n) in sizes.items()}
    metric = metric_of(measured({a: sample_of(y) for a, y in rows.items()}, alternative=ours))
    control, *others = rows.values()
    expected = stats.dunnett(*others, control=control, alternative=theirs, rng=random).pvalue
    found = [each.p_adjusted for each in metric.comparisons.values()]
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (RATIO, tea_tasting.RatioOfMeans("y", "x")),
        ({"covariate": "x"}, tea_tasting.Mean("y", "x")),
    ],
)
def test_ratios_and_cuped_match_tea_tasting(random, ours, theirs):
    rows = pd.DataFrame({"variant": np.repeat([0, 1], 1500), "x": 1 + random.poisson(4, 3000)})
    rows["y"] = random.normal(rows.x * (2 + 0.05 * rows.variant), 3)
    arms = {str(arm): sample_of(part.y, part.x) for arm, part in rows.groupby("variant")}
    metric = metric_of(measured(arms, ours))
    found, expected = metric.comparisons["1"], theirs.analyze(rows, 0, 1, "variant")
    assert metric.variants["0"].estimate == pytest.approx(expected.control)
    assert found.p_value == pytest.approx(expected.pvalue)
    ends = expected.effect_size_ci_lower, expected.effect_size_ci_upper
    assert found.difference_interval == pytest.approx(ends)
    ends = expected.rel_effect_size_ci_lower, expected.rel_effect_size_ci_upper
    assert found.lift_interval == pytest.approx(ends, abs=1e-4)


def test_variance_saved_by_capping_and_by_cuped(random):
    x = random.exponential(10, (2, 4000))
    y = x + random.exponential(10, (2, 4000))
    arms = {arm: sample_of(y[i], x[i], cap=50.0) for i, arm in enumerate("AB")}
    result = result_of(measured(arms, {"cap": 0.95, "covariate": "x"}))
    capped = np.minimum(y, 50).ravel()
    expected = {
        "cap": 1 - capped.var() / y.var(),
        "cuped": np.corrcoef(capped, x.ravel())[0, 1] ** 2,
    }
    assert result.metrics["spend"].variance_saved == pytest.approx(expected, abs=1e-3)
    lifts = {row.change: row.lift for row in result.robustness}
    plain = np.minimum(y, 50).mean(axis=1)
    assert lifts["Without CUPED"] == pytest.approx(plain[1] / plain[0] - 1)
    assert lifts["Without capping"] != result.metrics["spend"].comparisons["B"].lift


def test_poisson_counts_match_statsmodels_and_have_a_gamma_posterior():
    arms = {"A": Sample(800, 1210.0), "B": Sample(760, 1265.0)}
    metric = metric_of(measured(arms, {"type": "count", "model": "poisson"}))
    found, counts = metric.comparisons["B"], (1265, 760, 1210, 800)
    assert found.p_value == pytest.approx(
        poisson.test_poisson_2indep(*counts, method="score").pvalue
    )
    ratio = poisson.confint_poisson_2indep(*counts, method="score", compare="ratio")
    assert found.lift_interval == pytest.approx(np.subtract(ratio, 1), abs=1e-6)
    gamma = stats.gamma.ppf([0.025, 0.975], 1211, scale=1 / 800)
    assert metric.variants["A"].credible_interval == pytest.approx(gamma, rel=1e-5)


def test_a_quantiles_interval_is_close_to_scipys_exact_one(random):
    a, b = random.lognormal(5, 1, (2, 20_000))
    arms = {"A": sample_of(a, q=0.9), "B": sample_of(b, q=0.9)}
    low, high = stats.quantile_test(a, p=0.9).confidence_interval()
    found = metric_of(measured(arms, {"type": "quantile", "q": 0.9})).variants["A"]
    assert found.interval == pytest.approx((low, high), abs=0.03 * (high - low))


def test_medians_of_whole_numbers_differ_only_when_they_clearly_do():
    def decision(low_share_a, low_share_b):
        rows = [np.repeat([3, 4], [low, 1000 - low]) for low in (low_share_a, low_share_b)]
        arms = {arm: sample_of(y, q=0.5) for arm, y in zip("AB", rows, strict=True)}
        return result_of(measured(arms, MEDIAN)).verdict.decision

    assert decision(503, 497) == "inconclusive"
    assert decision(700, 300) == "ship"


def test_a_negative_control_has_a_difference_but_no_lift():
    found = comparison_of(examples.negative_means())
    assert (found.difference, found.outcome) == (5, "better")
    assert (found.lift, found.lift_interval, found.credible_lift) == (None, None, None)
    assert "above zero" in found.unavailable["lift"]


def test_values_near_a_billion_with_a_spread_of_one():
    near, far = (means({"A": (at, 1, 900), "B": (at + 0.125, 1, 900)}) for at in (10, 1e9))
    for figure in ("p_value", "prob_beats_control", "credible_difference"):
        expected = getattr(comparison_of(near), figure)
        assert getattr(comparison_of(far), figure) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("broken", "metric", "reason"),
    [
        (sample_of([4.0]), {}, "one unit"),
        (Sample(50, 200.0), {}, "no standard deviation"),
        (sample_of([1, 2, 3], [0, 0, 0]), RATIO, "denominator is zero"),
        (sample_of([1, 2, 3], q=0.5), MEDIAN, "beyond this quantile"),
    ],
)
def test_an_arm_that_cannot_be_tested_leaves_the_rest_standing(random, broken, metric, reason):
    a, b = (sample_of(random.normal(at, 1, 90), random.normal(3, 0.1, 90), q=0.5) for at in (5, 7))
    allocation = {"A": 90, "B": 90, "C": broken.size}
    result = result_of(measured({"A": a, "B": b, "C": broken}, metric, allocation=allocation))
    assert_complete(result)
    assert reason in result.metrics["spend"].comparisons["C"].unavailable["p_value"]
    assert (result.verdict.decision, result.verdict.variant) == ("ship", "B")


@pytest.mark.parametrize("sd", [0, 1e-17])
def test_values_that_never_vary_cannot_be_tested(sd):
    result = result_of(means({"A": (0.1, sd, 50), "B": (0.2, sd, 50)}))
    assert_complete(result)
    assert "do not vary" in result.metrics["spend"].comparisons["B"].unavailable["p_value"]
    assert result.verdict.decision == "inconclusive"


def test_a_few_identical_values_do_not_pass_for_certainty():
    example = means({"A": (0, 0, 5), "B": (2, 14, 5000)}, allocation={"A": 1, "B": 1000})
    assert result_of(example).verdict.decision == "inconclusive"
    assert "do not vary" in metric_of(example).variants["A"].unavailable["interval"]


def test_typed_totals_say_that_they_cannot_show_skew(random):
    assert "cannot show skew" in metric_of(examples.lower_is_better()).caveats[0]
    arms = {arm: sample_of(random.normal(size=50)) for arm in "AB"}
    assert metric_of(measured(arms)).caveats == ()


def test_a_small_arm_that_missed_its_big_spenders_is_not_beaten(random):
    small = np.r_[np.zeros(985), random.lognormal(-0.3, 0.5, 15)]
    large = np.r_[np.zeros(18_620), random.lognormal(0, 1, 380)]
    assert stats.ttest_ind(large, small, equal_var=False).pvalue < 0.001
    example = measured({"A": sample_of(small), "B": sample_of(large)}, allocation={"A": 1, "B": 19})
    assert result_of(example).verdict.decision != "ship"
    assert "skewed" in metric_of(example).caveats[0]


def test_nearly_even_arms_keep_welchs_figures_however_skewed(random):
    rows = [np.r_[np.zeros(size), random.lognormal(0, 1, 15)] for size in (300, 260, 290, 280)]
    rows[0][0] = 500
    metric = metric_of(measured(dict(zip("ABCD", map(sample_of, rows), strict=True))))
    expected = [stats.ttest_ind(each, rows[0], equal_var=False).pvalue for each in rows[1:]]
    assert [each.p_value for each in metric.comparisons.values()] == pytest.approx(expected)


def test_typed_totals_that_look_skewed_keep_welchs_figures_but_do_not_ship():
    small, large = (0.016, 0.15, 1000), (0.033, 0.38, 19_000)
    found = comparison_of(means({"A": small, "B": large}, allocation={"A": 1, "B": 19}))
    expected = stats.ttest_ind_from_stats(*large, *small, equal_var=False).pvalue
    assert found.p_value == pytest.approx(expected)
    assert (expected < 0.01, found.outcome, found.withheld) == (True, "unclear", "skew")


def test_days_are_the_units_where_a_platform_chose_the_split(random):
    views = random.integers(4000, 6000, (2, 12))
    clicks = random.binomial(views, random.uniform(0.01, 0.04, (2, 12)) + np.array([[0], [0.003]]))
    arms = {
        arm: Sample(
            int(views[i].sum()), float(clicks[i].sum()), days=sample_of(clicks[i], views[i])
        )
        for i, arm in enumerate("AB")
    }
    rows = pd.DataFrame({"arm": np.repeat([0, 1], 12), "y": clicks.ravel(), "x": views.ravel()})
    expected = tea_tasting.RatioOfMeans("y", "x").analyze(rows, 0, 1, "arm").pvalue
    result = result_of(measured(arms, {"type": "rate"}, allocation="uncontrolled"))
    assert result.metrics["spend"].comparisons["B"].p_value == pytest.approx(expected)
    assert (result.settings.days_as_units, result.checks.sample_ratio.passed) == (True, None)


def test_values_whose_cubes_underflow_are_tested_like_any_others(random):
    a, b = random.normal(20, 3, 40), random.normal(22, 3, 40)
    found = comparison_of(measured({"A": sample_of(a * 1e-120), "B": sample_of(b * 1e-120)}))
    assert found.p_value == pytest.approx(stats.ttest_ind(b, a, equal_var=False).pvalue)
