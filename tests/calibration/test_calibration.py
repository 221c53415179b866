"""A quick seeded subset. Each bound allows two standard errors of the simulation."""

import pytest

from tests.calibration.scenarios import (
    AT_THE_LIMIT,
    IDENTICAL,
    LEAST_COVERAGE,
    LEAST_POWER,
    PLANNED,
    guardrail_states,
    simulate,
    sized_for_power,
)

BY_NAME = {scenario.name: scenario for scenario in IDENTICAL + AT_THE_LIMIT + PLANNED}


def slack(share, runs):
    return 2 * (share * (1 - share) / runs) ** 0.5


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("Rate 0.2%, 20,000 v 13 arms of 500", 800),
        ("Rate 2.5%, 20,000 v 13 arms of 500", 1500),
        ("Rate 1%, 5 arms of 3,700, lowest as baseline", 800),
        ("Rate 3%, 30 looks", 300),
        ("Revenue, 2% buy, 1,000 v 19,000", 800),
        ("Revenue as typed totals, 1,000 v 19,000", 800),
        ("Ratio, order value, 1% buy, 2 arms of 500", 800),
        ("Revenue, 2% buy, 2,000 v 4,000", 1500),
    ],
)
def test_identical_arms_seldom_ship(name, runs):
    limit = BY_NAME[name].most_false_ships
    assert simulate(BY_NAME[name], runs, intervals=False)["ship"] <= limit + slack(limit, runs)


@pytest.mark.parametrize(
    "name",
    [
        "Rate 1.2%, 19,000 v 1,000",
        "Cost, 2% pay, 19,000 v 1,000",
        "Mean with CUPED, 3 arms of 300",
        "Count, 100 v 1,900",
        "Ratio, 100 v 1,900",
        "95th percentile, 2 arms of 1,000",
        "Median of whole numbers, 2 arms of 500",
    ],
)
def test_intervals_cover(name):
    found = simulate(BY_NAME[name], 600)
    assert found.pop("ship") <= 0.03 + slack(0.03, 600)
    assert min(found.values()) >= LEAST_COVERAGE - slack(LEAST_COVERAGE, 600)


@pytest.mark.parametrize(
    "name",
    [
        "Cost, 2% pay, 19,000 v 1,000, limit 50%",
        "Cost as typed totals, 19,000 v 1,000, limit 50%",
    ],
)
def test_harm_at_the_limit_is_seldom_cleared_or_broken(name):
    assert max(guardrail_states(BY_NAME[name], 1000)) <= 0.03 + slack(0.03, 1000)


@pytest.mark.parametrize(
    "name", ["Rate 1%, +50%, 5 arms", "Normal mean, +30%, 2 arms", "Median, +15%, 2 arms"]
)
def test_a_test_of_the_needed_size_ships_four_times_in_five(name):
    shipped = simulate(sized_for_power(BY_NAME[name]), 500, intervals=False)["ship"]
    assert LEAST_POWER - slack(LEAST_POWER, 500) <= shipped <= 0.87
