"""A quick seeded subset of the adjusted designs. Each bound allows two standard errors."""

import numpy as np
import pytest

from generator.analysis.trial import set_up_trial
from tests.calibration.covariates import HALF_THE_USERS, NO_EFFECT
from tests.calibration.test_calibration import slack


@pytest.mark.parametrize("name", ["24 covariates, 60 users", "30 clusters an arm"])
def test_fitted_slopes_leave_the_error_rate_alone(name):
    (simulation,) = (each for each in NO_EFFECT if name in each.name)
    assert simulation.run(200)["misses"] <= 0.06 + slack(0.06, 200)


def test_four_covariates_need_half_the_users_of_one():
    one, four = (
        np.mean([set_up_trial(*own).primary.contrasts["new"].error for own in each.experiments(15)])
        for each in HALF_THE_USERS[:2]
    )
    assert four <= 1.02 * one
