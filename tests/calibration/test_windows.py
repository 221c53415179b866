"""A quick seeded subset of the table for event logs. Each bound allows two standard errors."""

import pytest

from tests.calibration.test_calibration import slack
from tests.calibration.windows import WITH_EFFECT, WITHOUT_EFFECT


@pytest.mark.parametrize("row", [1, -1], ids=["sooner", "ramp"])
def test_open_windows_make_no_winner_and_trip_no_check(row):
    found = WITHOUT_EFFECT[row].run(100)
    assert found["ship"] <= 0.03 + slack(0.03, 100)
    assert found["flagged"] <= 0.01 + slack(0.01, 100)


def test_a_lookback_adds_power():
    plain, adjusted = (each.run(150)["ship"] for each in WITH_EFFECT[:2])
    assert adjusted > plain + 0.05
