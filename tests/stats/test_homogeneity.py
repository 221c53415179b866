import numpy as np
import pytest
from scipy import linalg, stats

from generator.stats.homogeneity import same_effects_p


@pytest.mark.parametrize("least_variance", [0.4, 1e-18])
def test_q_is_that_of_generalised_least_squares(least_variance):
    """An arm whose values hardly vary in one segment must cost no precision."""
    effects = np.array([[0.3, 1.9, -0.4], [1.2, np.nan, 0.8], [-1.1, 0.2, 2.5]])
    variances = np.array([[least_variance, 0.7, 0.3], [0.2, np.nan, 0.9], [0.6, 0.5, 0.4]])
    shared, seen = np.array([0.3, 0.1, 0.5]), ~np.isnan(effects)
    blocks = [np.diag(v[row]) + s for v, s, row in zip(variances, shared, seen, strict=True)]
    root = linalg.cholesky(linalg.block_diag(*blocks), lower=True)
    arms, values = (
        linalg.solve(root, own) for own in (np.eye(3)[seen.nonzero()[1]], effects[seen])
    )
    expected = stats.chi2.sf(linalg.lstsq(arms, values)[1], 8 - 3)
    assert same_effects_p(effects, variances, shared) == pytest.approx(expected, rel=1e-9)
