"""Many arms: which cannot be told apart from the best, and arms too small to rank."""

import itertools

import numpy as np
import pytest
from scipy import stats

from tests.analysis.shortcuts import assert_complete, metric_of, result_of
from tests.examples import measured, rates, sample_of

HEADLINES = {"A": (60, 4000), "B": (98, 4000), "C": (85, 4000), "D": (41, 4000)}


@pytest.mark.parametrize("baseline", ["first", "lowest"])
def test_the_contenders_do_not_depend_on_the_baseline(baseline):
    for order in itertools.permutations(HEADLINES):
        example = rates({arm: HEADLINES[arm] for arm in order}, baseline=baseline)
        assert metric_of(example).contenders == ("B", "C")


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_the_contenders_are_those_that_dunnetts_test_finds_nothing_ahead_of(better):
    random, sign = np.random.default_rng(3), 1 if better == "higher" else -1
    values = {f"arm{i}": random.normal(10 + 0.04 * i, 1, 3000) for i in range(6)}
    expected = set()
    for arm, own in values.items():
        others = [each for other, each in values.items() if other != arm]
        found = stats.dunnett(*others, control=own, random_state=0)
        if not any((found.pvalue < 0.05) & (sign * found.statistic > 0)):
            expected.add(arm)
    samples = {arm: sample_of(own) for arm, own in values.items()}
    assert 1 < len(expected) < 6
    assert {
        *metric_of(measured(samples, {"better": better}, baseline="first")).contenders
    } == expected


def test_a_test_with_a_control_is_not_asked():
    assert metric_of(rates(HEADLINES)).contenders == ()


def test_an_unclear_verdict_still_says_what_to_choose_from():
    arms = {arm: HEADLINES[arm] for arm in "BCAD"}
    assert result_of(rates(arms, baseline="first")).verdict.next_step.endswith(
        "take Variant B or Variant C."
    )


@pytest.mark.parametrize("clicks", [0, 1])
def test_an_arm_of_13_is_not_ranked(clicks):
    arms = HEADLINES | {"E": (clicks, 13)}
    allocation = {arm: size for arm, (_, size) in arms.items()}
    result = result_of(rates(arms, baseline="first", allocation=allocation))
    metric, without = result.metrics["purchases"], metric_of(rates(HEADLINES, baseline="first"))
    assert (metric.unranked, metric.variants["E"].prob_best) == (("E",), None)
    assert metric.variants["B"].prob_best == pytest.approx(without.variants["B"].prob_best)
    assert result.verdict.text.endswith("though Variant C may be as good.")
    assert result.verdict.next_step.endswith("E had too few users to be ranked.")
    assert_complete(result)


@pytest.mark.parametrize(
    ("arm", "metric"), [((8, 13), {}), ((1, 13), {"prior": {"alpha": 18, "beta": 982}})]
)
def test_a_small_arm_is_ranked_on_clear_data_or_a_realistic_prior(arm, metric):
    assert metric_of(rates(HEADLINES | {"E": arm}, metric, baseline="first")).unranked == ()


def test_two_arms_keep_their_chances_with_a_caveat():
    metric = metric_of(rates({"A": (60, 4000), "B": (0, 13)}))
    assert metric.variants["B"].prob_best > 0.8
    assert "more from the prior" in metric.caveats[0]


def test_no_arm_may_be_as_good_as_a_clear_favourite():
    arms = {"A": (60, 4000), "B": (120, 4000), "C": (90, 4000), "D": (55, 4000)}
    verdict = result_of(rates(arms)).verdict
    assert (verdict.ties, "may be as good" in verdict.text) == (("C",), False)
    assert "best is 98%, though its lead over Variant C falls short" in verdict.next_step


def test_advice_explains_a_rival_that_is_likelier_to_be_best():
    arms = {"A": (2000, 100_000), "B": (2300, 100_000), "C": (26, 1000)}
    allocation = {arm: size for arm, (_, size) in arms.items()}
    verdict = result_of(rates(arms, allocation=allocation)).verdict
    assert verdict.variant == "B"
    assert "C is likelier to be the best" in verdict.next_step
    assert "safest" not in verdict.next_step
