import numpy as np
import pytest
from scipy import stats

from generator.stats.means import Mean
from generator.stats.power import mean_power, rate_power


def test_power_has_no_step_where_the_exact_test_gives_way():
    sizes = np.arange(100, 1200, 5)  # ten events an arm are expected at about 360
    steps = np.diff([rate_power(0.025, 0.006, size, size, 1.96) for size in sizes])
    assert 0 < steps.min() < steps.max() < 3 * np.median(steps)


@pytest.mark.parametrize("dof", [1, 2, 5, 19, 20, 1000])
def test_a_nil_effect_is_found_as_often_as_a_false_alarm(dof):
    arm = Mean(0.0, 1.0, dof, paired=True)
    assert mean_power(arm, arm, 0.0, 1.96) == pytest.approx(0.025, abs=0.001)


@pytest.mark.parametrize("errors", [900, 1100, 1e12])
def test_power_is_the_noncentral_ts_however_large_the_effect(errors):
    arm, critical = Mean(0.0, 0.5, 1), 5.0  # together, two degrees of freedom
    bar = stats.t.isf(stats.norm.sf(critical), 2)
    expected = stats.nct.sf(bar, 2, errors) if errors < 1e6 else 1
    assert mean_power(arm, arm, errors, critical) == pytest.approx(expected, rel=1e-4)
