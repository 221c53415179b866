"""A quick seeded subset of the tables of questions. Each bound allows two standard errors."""

import pytest

from tests.calibration import questions, trends
from tests.calibration.scenarios import LEAST_POWER, sized_for_power
from tests.calibration.test_calibration import slack

BY_NAME = {
    each.name: each for each in questions.AT_THE_MARGIN + questions.LEVEL + questions.NO_CONTROL
}


@pytest.mark.parametrize(
    "name",
    [
        "Rate 10%, 2 arms of 20,000, margin 5%",
        "Errors 0.2%, 19,000 v 1,000, margin 50%",
        "Revenue, 2% buy, 1,000 v 19,000, margin 20%",
    ],
)
def test_harm_at_the_margin_seldom_ships(name):
    assert questions.decisions(BY_NAME[name], 800)["ship"] <= 0.03 + slack(0.03, 800)


@pytest.mark.parametrize("name", ["Errors 1%, margin 50%", "Normal mean, margin 10%"])
def test_a_level_arm_of_the_needed_size_ships_four_times_in_five(name):
    shipped = questions.decisions(sized_for_power(BY_NAME[name]), 500)["ship"]
    assert LEAST_POWER - slack(LEAST_POWER, 500) <= shipped <= 0.87


def test_the_best_arm_is_kept_and_weaker_ones_are_not():
    assert questions.contenders(BY_NAME["Rate 1.5%, 4 level arms of 3,000"], 600)[0] >= 0.95
    assert questions.contenders(BY_NAME["Rate 1.5%, 4 arms of 3,000, one +80%"], 200)[1] < 2


def test_a_steady_lift_seldom_shows_a_trend_and_a_fading_one_mostly_does():
    assert trends.by_entry(trends.BY_ENTRY[0], 150)[0] <= 0.05 + slack(0.05, 150)
    assert trends.by_entry(trends.BY_ENTRY[-1], 40)[0] > 0.5
    assert trends.since_exposure(trends.SINCE_EXPOSURE[0], 200)[0] <= 0.025 + slack(0.025, 200)
    assert trends.since_exposure(trends.SINCE_EXPOSURE[-1], 40)[0] > 0.5
