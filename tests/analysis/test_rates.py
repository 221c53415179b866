"""Rates against figures worked out elsewhere, and at the extremes."""

import json

import pytest
from scipy import stats
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import power_proportions_2indep, proportions_ztest

from tests import examples
from tests.analysis.shortcuts import assert_complete, comparison_of, metric_of, result_of
from tests.examples import rates

FIVE_IMAGES = {
    "Baseline": (26, 3744),
    "Image 1": (30, 3714),
    "Image 2": (31, 3767),
    "Image 3": (34, 3731),
    "Image 4": (37, 3659),
}


def assert_figures(found, expected):
    """Probabilities to 1e-4, and the rest to 0.1% of the value or of the interval's width."""
    for name, value in expected.items():
        if isinstance(value, list):
            close = pytest.approx(value, abs=1e-3 * (value[1] - value[0]))
        elif name.startswith(("p_", "prob_")):
            close = pytest.approx(value, abs=1e-4)
        else:
            close = pytest.approx(value, rel=1e-3)
        assert getattr(found, name) == close, name


def test_five_images_two_sided():
    metric = metric_of(rates(FIVE_IMAGES))
    own = {"interval": [0.007345298, 0.01390636], "prob_best": 0.5337997}
    assert_figures(metric.variants["Image 4"], own | {"expected_loss": 0.0007401194})
    expected = {
        "difference_interval": [-0.002135486, 0.008767947],
        "lift": 0.4561356,
        "lift_interval": [-0.2108856, 1.687626],
        "p_value": 0.137961,
        "p_adjusted": 0.3782224,
        "cohens_h": 0.03459773,
        "prob_beats_control": 0.9298862,
        "credible_difference": [-0.001046774, 0.007490234],
        "credible_lift": [-0.1134925, 1.389689],
    }
    assert_figures(metric.comparisons["Image 4"], expected)
    assert metric.power.textbook_power == pytest.approx(0.32, abs=0.005)


def test_five_images_one_sided():
    result = result_of(examples.promising())
    metric, ratio = result.metrics["purchases"], result.checks.sample_ratio
    assert (ratio.statistic, ratio.p_value) == pytest.approx((1.778, 0.777), abs=5e-4)
    assert metric.comparisons["Image 4"].p_adjusted == pytest.approx(0.190, abs=5e-4)
    assert metric.comparisons["Image 4"].lift_interval[1] is None
    assert metric.power.textbook_size == 10_331
    assert metric.power.textbook_power == pytest.approx(0.44, abs=0.005)
    assert result.settings.uncorrected_error_rate == pytest.approx(0.185, abs=5e-4)
    assert (result.verdict.decision, result.verdict.variant) == ("promising", "Image 4")


def test_every_worked_example(public_data):
    for case in json.loads(public_data("../reference.json").read_text("utf-8")).values():
        arms = {name: (arm["successes"], arm["size"]) for name, arm in case["arms"].items()}
        metric = metric_of(rates(arms, allocation="uncontrolled"))
        for part, entries in case["expected"].items():
            for arm, expected in entries.items():
                assert_figures(getattr(metric, part)[arm], expected)


@pytest.mark.parametrize("events", [0, 500])
def test_arms_that_all_failed_or_all_succeeded(events):
    result = result_of(rates({"A": (events, 500), "B": (events, 500)}))
    metric = result.metrics["purchases"]
    assert_complete(result)
    assert all(0 <= end <= 1 for end in metric.variants["A"].interval)
    assert metric.comparisons["B"].p_value == 1
    assert metric.comparisons["B"].lift == (0 if events else None)
    assert metric.comparisons["B"].prob_beats_control == pytest.approx(0.5)


@pytest.mark.parametrize(
    "arms",
    [
        {"A": (100, 53_000), "B": (640, 679)},
        {"A": (90_000_000, 3_000_000_000), "B": (99_000_000, 3_000_000_000)},
    ],
)
def test_overwhelming_evidence_has_a_p_value_above_zero(arms):
    result = result_of(rates(arms, allocation={name: size for name, (_, size) in arms.items()}))
    assert_complete(result)
    assert 0 < result.metrics["purchases"].comparisons["B"].p_adjusted < 1e-100
    assert result.metrics["purchases"].comparisons["B"].outcome == "better"


def test_a_prior_moves_the_posterior_and_not_the_test():
    arms = {"A": (3, 40), "B": (9, 40)}
    metric = metric_of(rates(arms, {"prior": {"alpha": 2, "beta": 8}}))
    expected = stats.beta.ppf([0.025, 0.975], 11, 39)
    assert metric.variants["B"].credible_interval == pytest.approx(expected, abs=1e-5)
    assert metric.comparisons["B"].p_value == pytest.approx(proportions_ztest([9, 3], [40, 40])[1])


def test_the_prior_is_drawn_only_where_it_would_show():
    prior = {"prior": {"alpha": 2, "beta": 8}}
    assert result_of(rates({"A": (3, 40), "B": (9, 40)}, prior)).curves["purchases"].prior
    assert result_of(rates(FIVE_IMAGES, prior)).curves["purchases"].prior is None


@pytest.mark.parametrize(("correction", "times"), [("none", 1), ("bonferroni", 4), ("holm", 4)])
def test_other_corrections(correction, times):
    found = comparison_of(rates(FIVE_IMAGES, correction=correction))
    assert found.p_adjusted == pytest.approx(times * 0.137961, abs=1e-5)


def test_power_on_an_uneven_split_matches_statsmodels():
    arms = {"A": (3800, 95_000), "B": (215, 5000)}
    power = metric_of(rates(arms, {"min_effect": 0.1}, allocation={"A": 95, "B": 5})).power

    def power_of(difference, size):
        found = power_proportions_2indep(difference, 0.04, size, 19, 0.025, alternative="larger")
        return found.power

    assert (power.basis, power.planned_lift) == ("min-effect", pytest.approx(0.1))
    assert power.power == pytest.approx(power_of(0.004, 5000))
    assert power_of(power.detectable_difference, 5000) == pytest.approx(0.8)
    assert power_of(0.004, power.needed_size * 0.05) == pytest.approx(0.8, abs=1e-5)
    even = NormalIndPower().solve_power(0.004 / (0.042 * 0.958) ** 0.5, alpha=0.05, power=0.8)
    assert power.follow_up_size == pytest.approx(even, rel=1e-3)


def test_the_power_curve_passes_through_the_actual_and_the_needed_size():
    result = result_of(examples.promising())
    curve, power = result.curves["purchases"].power, result.metrics["purchases"].power
    points = dict(zip(curve.x, curve.y, strict=True))
    assert points[18_615] == power.power
    assert points[power.needed_size] == pytest.approx(0.8, abs=1e-4)


def test_worth_scales_the_difference_to_the_audience():
    worth = result_of(examples.ship()).worth
    assert worth.extra == pytest.approx(200_000 * (385 / 11987 - 301 / 12040))
    assert (worth.money, worth.currency) == (pytest.approx(42 * worth.extra), "$")
    assert worth.money_interval[0] < worth.money < worth.money_interval[1]
