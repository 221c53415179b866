"""The tabulated quadrature against scipy's own distributions, on a far finer grid."""

import numpy as np
import pytest
from scipy import stats

from generator.stats import bayes
from generator.stats.means import Mean
from generator.stats.posteriors import beta_posteriors, student_posteriors

LEVELS = (np.arange(20_000) + 0.5) / 20_000


def betas(*shapes):
    return beta_posteriors(shapes), [stats.beta(*shape) for shape in shapes]


def students(*means):
    exact = [stats.t(dof, value, variance**0.5) for value, variance, dof in means]
    return student_posteriors([Mean(*each) for each in means]), exact


CASES = {
    "no events": lambda: betas((1, 501), (1, 501)),
    "no misses": lambda: betas((481, 21), (501, 1)),
    "none against a few": lambda: betas((11, 99_991), (1, 501)),
    "400 beside millions": lambda: betas((150_001, 4_850_001), (13, 389), (150_300, 4_849_702)),
    "Jeffreys' prior": lambda: betas((2.5, 300.5), (0.5, 200.5)),
    "a prior far below 1": lambda: betas((1.05, 90), (0.05, 40), (0.05, 70)),
    "small means": lambda: students((30, 1, 4), (33, 4, 3), (31, 0.01, 900)),
    "a negative mean": lambda: students((10, 1, 200), (-3, 4, 50)),
    "a mean near zero": lambda: students((10, 4, 200), (0.5, 4, 50)),
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    tables, exact = CASES[request.param]()
    return tables, exact, [each.ppf(LEVELS) for each in exact]


@pytest.mark.parametrize("higher", [True, False])
def test_probabilities(case, higher):
    tables, exact, quantiles = case
    found = bayes.rank(tables, higher)
    for i, x in enumerate(quantiles):
        beaten = [each.cdf(x) if higher else each.sf(x) for each in exact]
        best = np.prod(np.delete(beaten, i, axis=0), axis=0).mean()
        assert found.prob_best[i] == pytest.approx(best, abs=1e-4)
        assert found.prob_beats_first[i] == pytest.approx(beaten[0].mean(), abs=1e-4)
    assert sum(found.prob_best) == pytest.approx(1, abs=1e-9)


def test_expected_losses(case):
    tables, exact, _ = case
    levels = stats.norm.cdf(np.linspace(-6, 6, 3000))
    x = np.sort(np.concatenate([each.ppf(levels) for each in exact]))
    below = np.array([each.cdf(x) for each in exact])
    expected = np.trapezoid(below - below.prod(axis=0), x)
    assert bayes.rank(tables, True).expected_loss == pytest.approx(expected, rel=1e-3)


def test_credible_intervals_leave_the_right_mass_outside(case):
    tables, exact, quantiles = case
    control, arm = quantiles[0], exact[1]
    for table, each in zip(tables, exact, strict=True):
        assert each.cdf(table.interval(0.05)) == pytest.approx([0.025, 0.975], abs=5e-5)
    differences = bayes.difference_posterior(tables[1], tables[0]).interval(0.05)
    below = [arm.cdf(control + end).mean() for end in differences]
    assert below == pytest.approx([0.025, 0.975], abs=2.5e-4)
    lifts = bayes.lift_posterior(tables[1], tables[0]).interval(0.05)
    # A lift within rounding of -100% cannot be turned back into a ratio.
    for end, level in zip(lifts, (0.025, 0.975), strict=True):
        if end != -1:
            assert arm.cdf(control * (1 + end)).mean() == pytest.approx(level, abs=2.5e-4)


def test_fifty_identical_arms_share_the_chance_equally():
    found = bayes.rank(beta_posteriors([(31, 2970)] * 50), True)
    assert found.prob_best == pytest.approx([0.02] * 50, abs=1e-9)


def test_a_plotted_density_follows_the_true_one():
    x, y = beta_posteriors([(24, 36)])[0].density()
    assert y == pytest.approx(stats.beta.pdf(x, 24, 36), abs=0.02)
