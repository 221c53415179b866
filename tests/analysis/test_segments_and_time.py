"""Segments, the timeline, and what of them may be published."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from generator.analysis.experiment import analyze
from generator.analysis.segments import breakdowns, segment_splits
from generator.analysis.trial import set_up_trial
from generator.model.summaries import Look
from tests import examples
from tests.analysis.shortcuts import assert_complete, metric_of, result_of
from tests.examples import rates


def segmented(segments, **settings):
    """From {segment: {arm: (events, size)}}."""
    arms = dict.fromkeys(arm for cells in segments.values() for arm in cells)
    totals = {
        arm: np.sum([cells.get(arm, (0, 0)) for cells in segments.values()], axis=0).tolist()
        for arm in arms
    }
    design, evidence = rates(totals, **settings)
    parts = {value: rates(cells)[1].arms for value, cells in segments.items()}
    return design, replace(evidence, segments={"device": parts})


def dated(looks):
    design, evidence = rates(looks[-1])
    timeline = tuple(Look(float(day), rates(arms)[1].arms) for day, arms in enumerate(looks))
    return design, replace(evidence, timeline=timeline)


def test_the_test_of_a_differing_effect_is_cochrans_q_on_log_lifts():
    cells = {"Phone": (500, 700), "Desktop": (900, 890), "Tablet": (200, 230)}
    segments = {k: {"A": (a, 10_000), "B": (b, 10_000)} for k, (a, b) in cells.items()}
    a, b = np.array(list(cells.values())).T
    expected = combine_effects(np.log(b / a), 1 / a + 1 / b - 2 / 10_000).test_homogeneity().pvalue
    found = metric_of(segmented(segments)).segments["device"]
    assert (found.p_value, found.differs) == (pytest.approx(expected), True)


def test_with_several_arms_and_one_lift_everywhere_that_test_keeps_its_level():
    random, p_values = np.random.default_rng(0), []
    for _ in range(400):
        events = random.binomial(5000, np.outer([0.02, 0.1, 0.3], [1, 1.2, 1.5])).tolist()
        cells = [{arm: (n, 5000) for arm, n in zip("ABC", row, strict=True)} for row in events]
        design, evidence = segmented(dict(zip("xyz", cells, strict=True)))
        trial = set_up_trial(design, evidence)
        found = breakdowns(trial, "purchases", evidence, segment_splits(trial, evidence))
        p_values.append(found["device"].p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_a_segment_is_corrected_for_all_the_segments_looked_at():
    lucky, dull = {"A": (500, 10_000), "B": (570, 10_000)}, {"A": (500, 10_000), "B": (500, 10_000)}
    assert metric_of(rates(lucky)).comparisons["B"].outcome == "better"
    found = metric_of(segmented({"v": lucky} | dict.fromkeys("wxyz", dull))).segments["device"]
    alone = metric_of(rates(lucky, alpha=0.01)).comparisons["B"]
    assert found.segments["v"].effects["B"].outcome == "unclear"
    assert found.segments["v"].effects["B"].lift_interval == pytest.approx(alone.lift_interval)


def test_an_arm_absent_from_a_segment_makes_the_test_invalid():
    segments = {
        "Phone": {"A": (500, 10_000), "B": (600, 10_000)},
        "Watch": {"A": (5, 80)},
        "Fridge": {"B": (1, 10)},
    }
    result = result_of(segmented(segments))
    found = result.metrics["purchases"].segments["device"].segments
    assert_complete(result)
    assert "too few units" in found["Watch"].effects["B"].unavailable["lift"]
    assert [each.sample_ratio.passed for each in found.values()] == [True, False, True]
    assert [check.name for check in result.checks.failed] == ["split_by_segment"]


def test_a_small_cell_is_neither_published_nor_left_to_subtraction():
    segments = {
        "Phone": {"A": (50, 900), "B": (60, 900)},
        "Tablet": {"A": (5, 100), "B": (6, 100)},
        "someone@example.com": {"A": (1, 1)},
    }
    report = analyze(*segmented(segments))
    published = report.evidence.segments["device"]
    assert {value: list(arms) for value, arms in published.items()} == {
        "Phone": ["A", "B"],
        "Tablet": ["B"],
    }
    assert report.result.metrics["purchases"].segments["device"].unpublished == 1
    assert "someone" not in repr(report)


def test_a_cell_hidden_to_cover_a_small_one_does_not_fail_its_segments_split():
    even = {"A": (5, 100), "B": (6, 100)}
    segments = {"Phone": {"A": (50, 900), "B": (60, 900)}, "Tablet": even, "TV": {"A": (0, 3)}}
    tablet = metric_of(segmented(segments)).segments["device"].segments["Tablet"]
    assert tablet.effects["B"].lift is None
    assert (tablet.sample_ratio.p_value, tablet.sample_ratio.observed) == (1, {})


def test_no_step_between_dates_exposes_a_few_units():
    sizes = [(4, 40), (50, 50), (53, 90), (100, 100), (195, 150), (200, 200)]
    report = analyze(*dated([{"A": (1, a), "B": (2, b)} for a, b in sizes]))
    assert [look.at for look in report.evidence.timeline] == [1, 3, 5]
    assert [point.size for point in report.result.metrics["purchases"].timeline] == [100, 200, 400]


def test_published_evidence_gives_the_same_report_again():
    cells = {
        "a": {"A": (5, 90), "B": (9, 95)},
        "b": {"A": (1, 12), "B": (0, 3)},
        "c": {"A": (0, 2)},
    }
    hourly = dated([{"A": (hour // 9, 4 * hour), "B": (0, 4 * hour)} for hour in range(1, 400)])
    for design, evidence in (segmented(cells), hourly, examples.shop()):
        report = analyze(design, evidence)
        assert analyze(design, report.evidence) == report


def test_segments_and_dates_change_nothing_else():
    design, evidence = examples.shop()
    whole = result_of((design, evidence))
    parts = {"segments": {}, "timeline": (), "trends": {}}
    metrics = {k: replace(each, **parts) for k, each in whole.metrics.items()}
    bare = result_of((design, replace(evidence, segments={}, timeline=())))
    assert bare == replace(whole, metrics=metrics, checks=bare.checks, period=bare.period)


def test_a_running_tests_band_ends_on_the_interval_of_its_verdict():
    metric = metric_of(examples.running())
    assert (
        metric.timeline[-1].effects["New"].lift_interval == metric.comparisons["New"].lift_interval
    )


def test_the_band_is_the_published_confidence_sequence():
    """Waudby-Smith et al. (2024), for unit variance and tuned to 10,000 units."""
    size, alpha = 4000, 0.05
    rho2 = (-2 * np.log(alpha) + np.log(-2 * np.log(alpha) + 1)) / 10_000
    grown = size * rho2 + 1
    radius = np.sqrt(2 * grown / (size**2 * rho2) * np.log(np.sqrt(grown) / alpha))
    example = examples.means({"A": (5, 0.5, 2000), "B": (5, 0.5, 2000)}, status="running")
    found = metric_of(example).comparisons["B"].difference_interval
    assert found == pytest.approx((-radius, radius), rel=1e-3)
