import numpy as np
import pytest
from scipy import stats

from generator.analysis.experiment import analyze
from generator.model.results import CollectionPrior
from generator.stats.sceptic import sceptical_lift
from tests.examples import rates


@pytest.mark.parametrize(("lift", "error"), [(0.2, 0.046), (-0.7, 0.3), (2.6, 0.5), (0.01, 0.1)])
def test_the_sceptics_posterior_matches_numerical_integration(lift, error):
    x = np.linspace(-8, 8, 800_000)
    prior = sum(0.1**k * stats.norm.pdf(x, 0, 0.1 * 10**k) for k in range(5))
    posterior = prior * stats.norm.pdf(lift, x, error)
    posterior /= posterior.sum()
    mean, z = sceptical_lift(lift, error)
    assert mean == pytest.approx(posterior @ x, rel=1e-6)
    assert stats.norm.sf(abs(z)) == pytest.approx(posterior[x * lift < 0].sum(), rel=1e-4)
    assert z * lift > 0


@pytest.mark.parametrize("prior", [None, CollectionPrior(sd=0.02, tests=500)])
@pytest.mark.parametrize(("old", "new"), [(20, 72), (72, 20), (8, 48), (100, 190)])
def test_overwhelming_evidence_of_a_large_lift_convinces_the_sceptic(old, new, prior):
    result = analyze(*rates({"Old": (old, 2000), "New": (new, 2000)}), prior=prior).result
    assert result.metrics["purchases"].comparisons["New"].p_value < 1e-7
    assert [each.holds for each in result.robustness] == [True]
