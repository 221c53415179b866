import math

import numpy as np
import pytest
from scipy import integrate, stats
from statsmodels.stats.multitest import multipletests

from generator.stats import multiplicity, sequential


@pytest.mark.parametrize(
    ("treatments", "sides", "expected"), [(2, 1, 1.92), (4, 1, 2.16), (2, 2, 2.21), (9, 2, 2.69)]
)
def test_critical_values_match_dunnetts_tables(treatments, sides, expected):
    loadings = (math.sqrt(0.5),) * treatments
    assert multiplicity.dunnett_critical(0.05, loadings, sides) == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("control", [5, 400, 5_000_000])
def test_dunnett_holds_however_uneven_the_arms(control):
    loadings = tuple(math.sqrt(size / (size + control)) for size in (400, 90_000, 300_000))

    def inside(x):
        pairs = ((each * x, math.sqrt(1 - each**2)) for each in loadings)
        chances = (stats.norm.cdf(2.2, at, sd) - stats.norm.cdf(-2.2, at, sd) for at, sd in pairs)
        return stats.norm.pdf(x) * math.prod(chances)

    edges = [-2.3, -2.2, -2.1, 2.1, 2.2, 2.3]
    expected = 1 - integrate.quad(inside, -8, 8, points=edges, epsabs=1e-7)[0]
    assert multiplicity.dunnett_tails([2.2], loadings, 2) == pytest.approx([expected], abs=1e-6)


@pytest.mark.parametrize("arms", [2, 5, 14, 50])
def test_all_pairs_matches_the_studentised_range(arms):
    expected = stats.studentized_range.sf(3.1 * math.sqrt(2), arms, np.inf)
    assert multiplicity.all_pairs_tail(3.1, arms) == pytest.approx(expected, rel=1e-6)


def test_holm_matches_statsmodels():
    p_values = [0.04, 0.001, 0.03, 0.6, 0.012]
    expected = multipletests(p_values, method="holm")[1]
    assert multiplicity.holm(p_values, 5) == pytest.approx(expected)


@pytest.mark.parametrize("sides", [1, 2])
def test_a_random_walk_crosses_the_anytime_boundary_under_alpha_of_the_time(sides):
    steps = np.arange(1, 1001)
    z = np.random.default_rng(1).standard_normal((3000, 1000)).cumsum(axis=1) / np.sqrt(steps)
    information = [sequential.tuned_information(step / 100, 0.05) for step in steps]
    bars = [sequential.anytime_critical(0.05, each, sides) for each in information]
    crossed = ((np.abs(z) if sides == 2 else z) > bars).any(axis=1).mean()
    assert 0.02 < crossed < 0.05
    assert sequential.anytime_p(bars[40], information[40], sides) == pytest.approx(0.05)
