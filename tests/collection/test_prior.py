import math

import pytest
from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.collection.prior import fit_prior
from generator.model.results import CollectionPrior
from generator.model.summaries import Arm, Evidence, Sample
from tests.collection.simulated import definition, mean_tests, rate_test, rate_tests

PRIOR = CollectionPrior(sd=0.1, tests=100)


def comparison(member, prior=PRIOR, design=None):
    result = analyze(design or definition(), member.evidence, prior=prior).result
    return result.metrics["y"].comparisons["B"]


def test_the_spread_of_rates_is_recovered():
    prior = fit_prior(definition(), rate_tests(1234, sd=0.15), "archive")
    assert prior == CollectionPrior(pytest.approx(0.15, abs=0.01), 1200, 0, "archive", 0.2)
    assert prior.sd == round(prior.sd, 3)


def test_the_spread_of_means_is_recovered():
    prior = fit_prior(definition({"type": "mean"}), mean_tests(600, sd=0.08), "archive")
    assert prior.sd == pytest.approx(0.08, abs=0.008)


@pytest.mark.parametrize(("better", "shift"), [("higher", -0.1), ("lower", 0.1)])
def test_treatments_that_tend_to_lower_the_metric_shift_the_prior(better, shift):
    design = definition({"type": "rate", "better": better})
    prior = fit_prior(design, rate_tests(500, sd=0.05, shift=-0.1), "archive")
    assert prior.mean == pytest.approx(shift, abs=0.015)
    tie = rate_test("tie", (10, 1000), (10, 1000))
    assert comparison(tie, prior, design).shrunk_lift == pytest.approx(-0.1, abs=0.02)


@pytest.mark.parametrize("baseline", ["first", "lowest"])
def test_a_baseline_is_an_arm_like_any_other(baseline):
    prior = fit_prior(definition(baseline=baseline), rate_tests(500, sd=0.15), "archive")
    assert (prior.sd, prior.mean) == (pytest.approx(0.15, abs=0.012), 0)


def test_only_sound_and_informative_tests_count():
    sound = rate_tests(20, sd=0.1)
    useless = [
        rate_test("uneven", (10, 1000), (900, 2000)),
        rate_test("alone", (10, 1000)),
        rate_test("rare", (0, 1000), (3, 1000)),
        rate_test("faulty", (10, 1000), (900, 1000), fault="A row is damaged."),
    ]
    assert fit_prior(definition(), sound + useless, "a") == fit_prior(definition(), sound, "a")
    assert fit_prior(definition(), sound, "a").tests == 20
    assert fit_prior(definition(), sound[1:] + useless, "a") is None


def test_shrinkage_follows_the_normal_model_and_changes_nothing_else():
    member = rate_test("t", (10_000, 10**7), (10_500, 10**7))
    prior = CollectionPrior(sd=0.01, tests=100)
    shrunk = comparison(member, prior)
    noise, spread = 1 / 10_000 + 1 / 10_500, 2 * 0.01**2
    mean = math.log(1.05) * spread / (spread + noise)
    reach = 1.96 * (1 / noise + 1 / spread) ** -0.5
    assert shrunk.shrunk_lift == pytest.approx(math.expm1(mean), rel=0.002)
    expected = (math.expm1(mean - reach), math.expm1(mean + reach))
    assert shrunk.shrunk_interval == pytest.approx(expected, abs=1e-4)
    assert replace(shrunk, shrunk_lift=None, shrunk_interval=None) == comparison(member, None)


def test_a_sceptical_archive_leaves_the_verdict_alone():
    evidence = rate_test("t", (100, 5000), (150, 5000)).evidence
    sceptical = analyze(definition(), evidence, prior=CollectionPrior(0.001, 100, -0.2)).result
    assert sceptical.verdict == analyze(definition(), evidence).result.verdict
    assert sceptical.verdict.decision == "ship"
    assert sceptical.metrics["y"].comparisons["B"].shrunk_lift < 0


@pytest.mark.parametrize(
    "arms",
    [((10, 1000), (90, 2000)), ((0, 1000), (9, 1000)), ((0, 500), (0, 500))],
    ids=["invalid", "control at zero", "no events"],
)
def test_there_is_nothing_to_expect_without_a_trusted_lift(arms):
    assert comparison(rate_test("t", *arms)).shrunk_lift is None


def test_means_below_zero_have_nothing_to_expect():
    arms = {
        "Control": Arm(99, {"y": Sample(99, -990, 4)}),
        "B": Arm(99, {"y": Sample(99, -495, 4)}),
    }
    result = analyze(definition({"type": "mean"}), Evidence(arms), prior=PRIOR).result
    assert result.metrics["y"].comparisons["B"].shrunk_lift is None
