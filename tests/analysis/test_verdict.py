import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from generator.analysis.decision import decide
from generator.analysis.experiment import analyze
from generator.analysis.trial import set_up_trial
from generator.definition.design import Design
from generator.model.results import CollectionPrior
from generator.model.summaries import Arm, Evidence, RowCounts, Sample
from tests import examples
from tests.analysis.shortcuts import assert_complete, comparison_of, metric_of, result_of
from tests.analysis.test_rates import FIVE_IMAGES
from tests.examples import means, rates

CLEAR = {"A": (1000, 20_000), "B": (1200, 20_000)}
PROBABILITY = {"rule": "probability", "threshold": 0.9}


def verdict(example):
    found = result_of(example).verdict
    return found.decision, found.variant


def with_errors(purchases, errors, guardrail=0.1, **settings):
    """Arms of 100,000, with a guardrail on errors."""
    metrics = {
        "purchases": {"type": "rate", "label": "purchases"},
        "errors": {"type": "rate", "label": "errors", "better": "lower", "guardrail": guardrail},
    }
    arms = {
        arm: Arm(100_000, {"purchases": Sample(100_000, bought), "errors": Sample(100_000, failed)})
        for arm, bought, failed in zip("ABC", purchases, errors, strict=False)
    }
    return Design.model_validate({"control": "A", "metrics": metrics, **settings}), Evidence(arms)


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "ship": "ship",
        "keep_control": "keep-control",
        "promising": "promising",
        "inconclusive": "inconclusive",
        "invalid": "invalid",
        "fourteen_arms": "ship",
        "lower_is_better": "ship",
        "no_events": "inconclusive",
        "withheld": "inconclusive",
        "opt_in_rule": "ship",
        "shop": "ship",
        "unresolved_guardrail": "promising",
        "broken_guardrail": "keep-control",
        "running": "inconclusive",
    }.items(),
)
def test_each_example(name, expected):
    example = examples.ALL[name]()
    result = result_of(example)
    assert result.verdict.decision == expected
    assert_complete(result)


def test_small_counts_do_not_win_on_a_normal_approximation():
    found = comparison_of(examples.withheld())
    assert found.p_value < 0.004
    assert (found.outcome, found.withheld) == ("unclear", "small-counts")


@pytest.mark.parametrize("rule", [{}, PROBABILITY])
def test_a_flat_prior_does_not_make_an_arm_without_events_a_winner(rule):
    example = rates(
        {"A": (10, 100_000), "B": (0, 500)}, allocation={"A": 200, "B": 1}, decision=rule
    )
    assert comparison_of(example).prob_beats_control == pytest.approx(0.95, abs=0.005)
    assert verdict(example) == ("inconclusive", None)


def test_an_uneven_split_is_valid_only_if_it_was_planned():
    arms = {"A": (950, 95_000), "B": (50, 5000)}
    assert verdict(rates(arms, allocation={"a": "95%", "b": "5%"})) == ("inconclusive", None)
    result = result_of(rates(arms, audience={"size": 100}))
    assert (result.verdict.decision, result.worth, result.robustness) == ("invalid", None, ())
    assert "allocation" in result.verdict.next_step
    assert "95" not in result.verdict.next_step


@pytest.mark.parametrize(("units", "expected"), [(400, "ship"), (410, "invalid")])
def test_more_than_one_unit_in_a_hundred_in_two_arms_is_invalid(units, expected):
    design, evidence = rates(CLEAR)
    rows = RowCounts(40_000 + 2 * units, 40_000, in_two_arms=2 * units, units_in_two_arms=units)
    assert verdict((design, replace(evidence, rows=rows)))[0] == expected


def test_harm_is_judged_two_sided_in_a_one_sided_test():
    slightly, clearly = ({"A": (1000, 20_000), "B": (events, 20_000)} for events in (920, 900))
    assert verdict(rates(slightly, alternative="one-sided"))[0] == "inconclusive"
    assert verdict(rates(clearly, alternative="one-sided"))[0] == "keep-control"


def test_a_real_gain_that_is_too_small_to_matter_keeps_the_control():
    arms = {"A": (100_000, 2_000_000), "B": (102_000, 2_000_000)}
    assert verdict(rates(arms, {"min_effect": 0.01})) == ("ship", "B")
    assert result_of(rates(arms, {"min_effect": 0.05})).verdict.ruled_out == {"B": "min-effect"}


@pytest.mark.parametrize(
    ("errors", "state", "decision"),
    [
        ((5000, 5050), "cleared", "ship"),
        ((50, 50), "unresolved", "promising"),
        ((5000, 6000), "broken", "keep-control"),
        ((0, 0), "unresolved", "promising"),
        ((0, 40), "broken", "keep-control"),
        ((0, 4), "unresolved", "promising"),
    ],
)
def test_guardrails(errors, state, decision):
    result = result_of(with_errors((5000, 5600), errors))
    assert result.metrics["errors"].comparisons["B"].guardrail == state
    assert result.verdict.decision == decision
    assert result.verdict.unresolved_guardrails == (("errors",) if state == "unresolved" else ())


@pytest.mark.parametrize(("events", "state"), [(2, "unresolved"), (3, "cleared")])
def test_a_few_events_clear_a_guardrail_only_if_the_exact_test_agrees(events, state):
    """At the limit, the small arm's share of the events is binomial."""
    share = 0.5 * 1000 / (0.5 * 1000 + 38_000)
    assert (stats.binom.sf(events - 1, 28 + events, share) < 0.025) == (state == "cleared")
    arms = {"A": (28, 38_000), "B": (events, 1000)}
    metric = metric_of(rates(arms, {"guardrail": 0.5}, allocation={"A": 38, "B": 1}))
    assert metric.comparisons["B"].lift_interval[0] > -0.5
    assert metric.comparisons["B"].guardrail == state
    assert any("limit" in each for each in metric.caveats) == (state == "unresolved")


@pytest.mark.parametrize(
    ("arms", "state"),
    [
        ({"A": (-10, 5, 900), "B": (-10.2, 5, 900)}, "cleared"),
        ({"A": (-10, 5, 900), "B": (-10.9, 5, 900)}, "unresolved"),
        ({"A": (-10, 5, 900), "B": (-11.6, 5, 900)}, "broken"),
    ],
)
def test_a_guardrail_on_a_negative_control_is_a_share_of_its_size(arms, state):
    """The interval reaches 0.46 either side, and the limit is a fall of 1."""
    assert comparison_of(means(arms, {"guardrail": 0.1})).guardrail == state


def test_a_rate_near_one_clears_its_guardrail_however_few_the_misses():
    arms = {"A": (9998, 10_000), "B": (9997, 10_000)}
    assert comparison_of(rates(arms, {"guardrail": 0.01})).guardrail == "cleared"


def test_a_lesser_winner_ships_when_the_best_breaks_a_guardrail():
    assert verdict(with_errors((5000, 5500, 6000), (5000, 5000, 6500))) == ("ship", "B")


def test_other_metrics_are_corrected_as_a_family_apart_from_the_primary():
    events = {"first": 1090, "second": 1100, "third": 1130, "fourth": 1020}
    arms = {
        "A": Arm(20_000, {name: Sample(20_000, 1000) for name in events}),
        "B": Arm(20_000, {name: Sample(20_000, count) for name, count in events.items()}),
    }
    for correction, method in (("dunnett", "bonferroni"), ("holm", "holm")):
        metrics = {name: {"type": "rate"} for name in events}
        design = Design(control="A", metrics=metrics, correction=correction)
        result = result_of((design, Evidence(arms)))
        primary, *others = (metric.comparisons["B"] for metric in result.metrics.values())
        assert primary.p_adjusted == primary.p_value
        expected = multipletests([each.p_value for each in others], method=method)[1]
        assert [each.p_adjusted for each in others] == pytest.approx(expected)


def test_the_lowest_arm_as_baseline_is_corrected_for_all_pairs():
    arms = dict(reversed(FIVE_IMAGES.items()))
    result = result_of(rates(arms, baseline="lowest", alternative="one-sided"))
    found = result.metrics["purchases"].comparisons["Image 4"]
    z = stats.norm.isf(0.137961 / 2)
    assert (result.control, result.settings.comparisons) == ("Baseline", 10)
    assert found.p_adjusted == pytest.approx(
        stats.studentized_range.sf(z * 2**0.5, 5, np.inf), 1e-5
    )
    assert result.verdict.decision == "inconclusive"
    assert result_of(rates(arms, {"better": "lower"}, baseline="lowest")).control == "Image 4"


@pytest.mark.parametrize("settings", [{"status": "running"}, {"planned_size": 80_000}])
def test_an_unfinished_test_needs_more_evidence(settings):
    arms = {"A": (1000, 20_000), "B": (1110, 20_000)}
    assert verdict(rates(arms, planned_size=40_000)) == ("ship", "B")
    result = result_of(rates(arms, **settings))
    assert result.settings.anytime_valid
    assert result.verdict.decision != "ship"
    assert verdict(rates(CLEAR, **settings)) == ("ship", "B")


def test_a_running_test_is_never_merely_promising():
    arms = {"A": (1000, 20_000), "B": (1125, 20_000)}
    assert verdict(rates(arms, planned_size=80_000))[0] == "promising"
    assert verdict(rates(arms, planned_size=80_000, status="running"))[0] == "inconclusive"


def test_close_rivals_are_named():
    arms = {"A": (1000, 20_000), "B": (1400, 20_000), "C": (1380, 20_000), "D": (1150, 20_000)}
    found = result_of(rates(arms)).verdict
    assert (found.variant, found.ties) == ("B", ("C",))


def test_chance_alone_is_how_often_identical_arms_lead_by_as_much():
    sizes = np.array([size for _, size in FIVE_IMAGES.values()])
    events = np.random.default_rng(0).binomial(sizes, 158 / sizes.sum(), (50_000, 5))
    both = (events[:, 1:] + events[:, :1]) / (sizes[1:] + sizes[0])
    errors = np.sqrt(both * (1 - both) * (1 / sizes[1:] + 1 / sizes[0]))
    z = ((events / sizes)[:, 1:] - (events / sizes)[:, :1]) / errors
    expected = (z.max(axis=1) >= stats.norm.isf(0.137961 / 2)).mean()
    assert result_of(examples.promising()).verdict.chance == pytest.approx(expected, abs=0.01)


def test_the_lowest_baseline_rule_names_a_false_winner_two_times_in_three():
    assert result_of(examples.opt_in_rule()).verdict.chance == pytest.approx(0.68, abs=0.015)


@pytest.mark.parametrize("rule", [PROBABILITY, {"rule": "expected-loss", "threshold": 0.001}])
def test_an_opt_in_rules_stated_error_rate_is_what_the_rule_really_does(rule):
    def example(events):
        arms = {arm: (count, 2000) for arm, count in zip("ABC", events, strict=True)}
        return rates(arms, {"better": "lower"}, decision=rule)

    draws = np.random.default_rng(0).binomial(2000, 0.05, (1500, 3)).tolist()
    expected = np.mean(
        [decide(set_up_trial(*example(events))).decision == "ship" for events in draws]
    )
    assert result_of(example([100] * 3)).verdict.chance == pytest.approx(expected, abs=0.03)


def test_the_expected_loss_rule_can_choose_the_control():
    rule = {"rule": "expected-loss", "threshold": 0.05}
    assert (
        verdict(means({"A": (10, 5, 900), "B": (9.7, 5, 900)}, decision=rule))[0] == "keep-control"
    )
    assert verdict(means({"A": (9.7, 5, 900), "B": (10, 5, 900)}, decision=rule)) == ("ship", "B")


def test_a_sceptical_prior_undoes_a_large_noisy_win_and_not_a_precise_one():
    (noisy,) = result_of(rates({"A": (30, 2000), "B": (52, 2000)})).robustness
    (precise,) = result_of(rates(CLEAR)).robustness
    assert (noisy.holds, precise.holds) == (False, True)


def test_an_archive_replaces_the_sceptics_prior_and_sizes_the_follow_up():
    result = analyze(*examples.promising(), prior=CollectionPrior(sd=0.2, tests=100)).result
    metric, sceptical = result.metrics["purchases"], result.robustness[0]
    lift, base = metric.comparisons["Image 4"].shrunk_lift, 26 / 3744
    assert (sceptical.change, sceptical.lift) == ("With a sceptical prior from past tests", lift)
    size = samplesize_proportions_2indep_onetail(lift * base, base, 0.8, alternative="larger")
    assert metric.power.expected_follow_up_size == pytest.approx(size, abs=1)
    assert "past tests suggest" in result.verdict.next_step
