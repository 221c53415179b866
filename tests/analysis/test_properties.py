"""What must hold of any experiment."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.model.summaries import Sample
from tests.analysis.shortcuts import assert_complete, metric_of, result_of
from tests.examples import measured

SIZES = st.sampled_from([1, 2, 9, 100, 500, 20_000, 5_000_000, 4_000_000_000])


@st.composite
def rate_samples(draw, base):
    size = draw(SIZES)
    near = round(size * base + draw(st.floats(-4, 4)) * (size * base * (1 - base)) ** 0.5)
    return Sample(size, float(draw(st.sampled_from([min(size, max(0, near))] * 4 + [0, size]))))


@st.composite
def mean_samples(draw, base):
    size, sd = draw(SIZES), draw(st.sampled_from([0, 0.5, 0.5, 3, 40]))
    mean = base + draw(st.integers(-40, 40)) / 10 * sd / size**0.5
    third = draw(st.sampled_from([0, 2, 30])) * sd**3
    return Sample(size, mean * size, sd**2 if size > 1 else None, third)


@st.composite
def experiments(draw, most_arms=5):
    """A metric type and its samples by arm."""
    kind = draw(st.sampled_from(["rate", "mean"]))
    if kind == "rate":
        sample = rate_samples(draw(st.sampled_from([0.001, 0.05, 0.5, 0.99])))
    else:
        sample = mean_samples(draw(st.sampled_from([-10, 0, 2, 1000])))
    samples = draw(st.lists(sample, min_size=2, max_size=most_arms))
    return kind, dict(zip("ABCDE", samples, strict=False))


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "alternative": st.just("one-sided"),
        "status": st.just("running"),
        "baseline": st.just("lowest"),
        "alpha": st.sampled_from([0.001, 0.2]),
    },
)


def example(kind, samples, better="higher", **options):
    return measured(samples, {"type": kind, "better": better}, allocation="uncontrolled", **options)


def excludes_zero(interval):
    low, high = interval
    return (low is not None and low > 0) or (high is not None and high < 0)


@settings(max_examples=250)
@given(experiments(), st.sampled_from(["higher", "lower"]), OPTIONS)
def test_intervals_tests_and_verdict_agree(experiment, better, options):
    result = result_of(example(*experiment, better, **options))
    metric = result.metrics["spend"]
    assert_complete(result)
    for found in metric.comparisons.values():
        for interval in filter(None, (found.difference_interval, found.lift_interval)):
            significant = found.p_adjusted < result.settings.alpha
            assert excludes_zero(interval) == significant or (significant and found.withheld)
    if result.verdict.decision == "ship":
        winner = metric.comparisons[result.verdict.variant]
        assert excludes_zero(winner.difference_interval)
        assert (winner.difference > 0) == (better == "higher")
    chances = [arm.prob_best for arm in metric.variants.values() if arm.prob_best is not None]
    assert not chances or sum(chances) == pytest.approx(1, abs=1e-6)


@given(experiments(most_arms=2))
def test_swapping_two_arms_or_flipping_better_mirrors_the_result(experiment):
    kind, samples = experiment
    plain = metric_of(example(kind, samples)).comparisons["B"]
    swapped = metric_of(example(kind, dict(reversed(samples.items())))).comparisons["A"]
    flipped = metric_of(example(kind, samples, "lower")).comparisons["B"]
    opposite = {"better": "worse", "worse": "better", "unclear": "unclear"}[plain.outcome]
    assert swapped.outcome == flipped.outcome == opposite
    assert flipped.difference_interval == plain.difference_interval
    if plain.p_value is not None:
        low, high = plain.difference_interval
        assert swapped.difference_interval == pytest.approx((-high, -low))
        for mirror in (swapped, flipped):
            assert mirror.p_value == pytest.approx(plain.p_value)
            assert mirror.prob_beats_control == pytest.approx(
                1 - plain.prob_beats_control, abs=1e-4
            )


@settings(max_examples=50)
@given(experiments())
def test_the_order_of_the_other_arms_changes_no_figure(experiment):
    kind, samples = experiment
    plain = result_of(example(kind, samples))
    turned = result_of(example(kind, {"A": samples["A"]} | dict(reversed(samples.items()))))
    assert turned.verdict.decision == plain.verdict.decision
    for arm, found in turned.metrics["spend"].comparisons.items():
        expected = plain.metrics["spend"].comparisons[arm]
        for figure in ("p_adjusted", "lift_interval", "prob_beats_control"):
            assert getattr(found, figure) == pytest.approx(getattr(expected, figure), abs=1e-9)
