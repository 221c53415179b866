"""A quick seeded subset of the checks' tables. Each bound allows two standard errors."""

import pytest

from tests.calibration.faults import DESIGNS, FAULTS, SOUND
from tests.calibration.test_calibration import slack

BY_NAME = {each.name: each for each in FAULTS + SOUND + DESIGNS}


@pytest.mark.parametrize(
    "name",
    [
        "Split moves by ±6 points as a sale starts",
        "Split differs by ±3 points by device",
        "30% of one arm’s non-buyers are blank",
        "The change lowers the covariate by 12%",
        "Eight bots in one arm spend 30 times the average",
    ],
)
def test_a_fault_that_fools_the_plain_test_does_not_ship(name):
    found = BY_NAME[name].run(60)
    assert found["unchecked"] > 0.5
    assert found["ship"] <= 0.05 + slack(0.05, 60)


@pytest.mark.parametrize("name", ["Rate, 14 days with a sale", "Revenue, 10% buy, heavy tail"])
def test_sound_tests_keep_their_power(name):
    found = BY_NAME[name].run(200)
    assert found["invalid"] <= 0.005 + slack(0.005, 200)
    assert found["unchecked"] - found["ship"] <= 0.02 + slack(0.02, 200)


@pytest.mark.parametrize(
    "name",
    ["8 strata with different splits", "A platform’s split, 5 days", "10 clusters an arm, uneven"],
)
def test_repaired_designs_hold_their_error_rates(name):
    found = BY_NAME[name].run(300)
    assert found["ship"] <= 0.03 + slack(0.03, 300)
    assert found["misses"] <= 0.06 + slack(0.06, 300)
