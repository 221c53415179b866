import math

import numpy as np
import pytest
from msgspec.structs import astuple
from scipy import optimize, stats
from statsmodels.stats import proportion

from generator.stats import proportions
from generator.stats.elementwise import columns
from generator.stats.proportions import Binomial

Z = stats.norm.isf(0.025)
PAIRS = [
    (Binomial(56, 70), Binomial(48, 80)),
    (Binomial(3, 40), Binomial(11, 900)),
    (Binomial(640, 679), Binomial(100, 53_000)),
    (Binomial(4100, 52_000), Binomial(3900, 51_000)),
    (Binomial(1, 100), Binomial(1, 1900)),
]
EDGES = [
    (Binomial(0, 500), Binomial(10, 100_000)),
    (Binomial(500, 500), Binomial(480, 500)),
    (Binomial(20, 20), Binomial(7, 7)),
    (Binomial(5, 5), Binomial(1, 9)),
    (Binomial(0, 10), Binomial(10, 10)),
]


def score_at(arm, control, rate_of, lowest, highest):
    """Pearson's statistic at the best fit under a constraint, by a general optimiser."""

    def fitted(base):
        return (arm, min(1.0, max(0.0, rate_of(base)))), (control, base)

    def misfit(base):
        return -sum(stats.binom.logpmf(t.events, t.trials, p) for t, p in fitted(base))

    bounds = (lowest + 1e-13, highest - 1e-13)
    best = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-14}).x
    terms = ((t.events - t.trials * p) ** 2 / (t.trials * p * (1 - p)) for t, p in fitted(best))
    return math.sqrt(sum(terms))


@pytest.mark.parametrize(
    "tally", [Binomial(0, 500), Binomial(500, 500), Binomial(26, 3744), Binomial(1, 1)]
)
def test_wilson_matches_statsmodels(tally):
    expected = proportion.proportion_confint(*astuple(tally), method="wilson")
    assert proportions.wilson_interval(tally, Z) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("arm", "control"), PAIRS)
def test_score_z_matches_statsmodels(arm, control):
    expected, _ = proportion.proportions_ztest(*columns([arm, control]))
    assert proportions.score_z(arm, control) == pytest.approx(expected)


@pytest.mark.parametrize(("arm", "control"), PAIRS)
def test_ratio_interval_matches_statsmodels(arm, control):
    expected = proportion.confint_proportions_2indep(
        *astuple(arm), *astuple(control), compare="ratio", method="score", correction=False
    )
    assert proportions.ratio_interval(arm, control, Z, Z) == pytest.approx(expected, rel=1e-6)


def test_difference_interval_matches_newcombes_table():
    """Newcombe (1998), table II, Mee's method."""
    for arm, control, expected in [
        (Binomial(56, 70), Binomial(48, 80), (0.0533, 0.3377)),
        (Binomial(9, 10), Binomial(3, 10), (0.1821, 0.8370)),
        (Binomial(0, 10), Binomial(0, 20), (-0.1611, 0.2775)),
        (Binomial(10, 10), Binomial(0, 20), (0.7225, 1.0)),
    ]:
        assert proportions.difference_interval(arm, control, Z, Z) == pytest.approx(
            expected, abs=1e-4
        )


@pytest.mark.parametrize(("arm", "control"), PAIRS + EDGES)
def test_each_bound_is_where_the_score_test_just_rejects(arm, control):
    for gap in proportions.difference_interval(arm, control, Z, Z):
        if abs(gap) < 1:
            z = score_at(arm, control, lambda p, gap=gap: p + gap, max(0, -gap), min(1, 1 - gap))
            assert z == pytest.approx(Z, abs=2e-3)
    for ratio in filter(None, proportions.ratio_interval(arm, control, Z, Z)):
        z = score_at(arm, control, lambda p, ratio=ratio: p * ratio, 0, min(1, 1 / ratio))
        assert z == pytest.approx(Z, abs=2e-3)


def test_intervals_keep_their_precision_at_one_in_a_trillion():
    """With rates this low, they depend on the sizes only through a scale."""
    small = proportions.difference_interval(Binomial(12, 1e8), Binomial(5, 1e8), Z, Z)
    large = proportions.difference_interval(Binomial(12, 1e13), Binomial(5, 1e13), Z, Z)
    assert [end * 1e5 for end in large] == pytest.approx(small, rel=1e-5)


@pytest.mark.parametrize(("arm", "control"), [*PAIRS[1:3], PAIRS[4], *EDGES[:2], *EDGES[3:]])
def test_fisher_matches_scipy(arm, control):
    table = [[arm.events, arm.misses], [control.events, control.misses]]
    side = "greater" if arm.rate > control.rate else "less"
    expected = stats.fisher_exact(table, alternative=side).pvalue
    assert proportions.fisher_tail(arm, control) == pytest.approx(expected, rel=1e-9, abs=1e-300)
    assert proportions.fisher_tail(control, arm) == pytest.approx(expected, rel=1e-9, abs=1e-300)


@pytest.mark.parametrize("interval", [proportions.difference_interval, proportions.ratio_interval])
def test_an_array_of_pairs_gives_what_each_gives_alone(interval):
    pairs = [*PAIRS, *EDGES, *(pair[::-1] for pair in EDGES), (Binomial(0, 9), Binomial(0, 9))]
    arms, controls = (Binomial(*columns(side)) for side in zip(*pairs, strict=True))
    bars = np.linspace(1, 5, len(pairs))
    alone = [interval(*pair, z, z) for pair, z in zip(pairs, bars.tolist(), strict=True)]
    together = np.transpose(interval(arms, controls, bars, bars))
    np.testing.assert_allclose(together, alone, rtol=1e-12)
