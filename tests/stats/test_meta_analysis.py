import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.multitest import multipletests

from generator.stats.false_discovery import benjamini_hochberg
from generator.stats.meta_analysis import random_effects, worst_stretch


@pytest.mark.parametrize("size", [1, 2, 50, 3000])
def test_benjamini_hochberg_matches_statsmodels(size):
    p_values = np.random.default_rng(size).beta(0.3, 1, size).round(3)  # with ties and zeros
    expected = multipletests(p_values, method="fdr_bh")[1]
    assert benjamini_hochberg(p_values.tolist()) == pytest.approx(expected)


@pytest.mark.parametrize("size", [5, 40, 900])
def test_random_effects_match_statsmodels(size):
    random = np.random.default_rng(size)
    variances = random.uniform(0.005, 0.05, size)
    effects = random.normal(0.1, np.sqrt(variances + 0.3**2))
    expected = combine_effects(effects, variances, method_re="dl", use_t=True)
    pooled = random_effects(effects.tolist(), variances.tolist(), 0.05)
    assert pooled.mean == pytest.approx(expected.mean_effect_re)
    assert pooled.spread**2 == pytest.approx(expected.tau2)
    assert pooled.interval == pytest.approx(tuple(expected.conf_int()[1]))


def test_effects_that_agree_are_pooled_by_their_precision_alone():
    pooled = random_effects([0.2] * 5, [0.01] * 5, 0.05)
    assert pooled.spread == 0
    assert pooled.interval == pytest.approx(stats.t.interval(0.95, 4, 0.2, (0.01 / 5) ** 0.5))


def test_random_effects_intervals_cover_with_few_tests():
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(2000):
        variances = random.uniform(0.005, 0.05, 5)
        effects = random.normal(0.1, np.sqrt(variances + 0.2**2))
        low, high = random_effects(effects.tolist(), variances.tolist(), 0.05).interval
        covered += low < 0.1 < high
    assert covered / 2000 > 0.94


def test_a_cluster_of_failures_is_found():
    assert worst_stretch([0, 1, 40, 35, 0, 42, 1, 0], [50] * 4 + [0] + [50] * 3, 0.01) == range(
        2, 6
    )


def test_a_cluster_must_pass_fishers_test_for_every_run_tried():
    p_value = stats.fisher_exact([[6, 14], [1, 39]], alternative="greater").pvalue * 6
    assert worst_stretch([0, 6, 1], [20] * 3, p_value * 1.01) == range(1, 2)
    assert worst_stretch([0, 6, 1], [20] * 3, p_value * 0.99) is None


def test_scattered_failures_are_no_cluster():
    random = np.random.default_rng(1)
    found = [
        worst_stretch(random.binomial(30, 0.1, 12).tolist(), [30] * 12, 0.01) for _ in range(300)
    ]
    assert sum(run is not None for run in found) <= 3
    assert worst_stretch([5, 5], [5, 5], 0.01) is None
