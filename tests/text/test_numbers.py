import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.text import numbers
from generator.text.numbers import lift, points, rate, unit_format


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (rate(0.00693, (0.00474, 0.01016)), "0.69%"),
        (rate(0.4, (0.2, 0.63)), "40%"),
        (rate(0), "0%"),
        (rate(1), "100%"),
        (rate(0.99999), "99.999%"),
        (rate(0.00001, (0, 0.2)), "0.001%"),
        (rate(None), "n/a"),
        (lift(0.456, (-0.1135, 1.3897)), "+46%"),
        (lift(-0.0431, (-0.069, -0.017)), "−4.3%"),
        (lift(498.56, (410, 600)), "+49,900%"),
        (lift(-0.0), "0%"),
        (lift(-0.0002, (-0.35, 0.54)), "0%"),
        (lift(-0.0002, (-0.0002, 0.54)), "−0.02%"),
        (lift.unsigned(-0.0002, (-0.35, 0.54)), "0.02%"),
        (lift(0.998, (0.2, 2.1)), "+100%"),
        (lift(-0.998, (-1, -0.2)), "−99.8%"),
        (lift.unsigned(-0.043), "4.3%"),
        (lift.interval((-0.1135, 1.3897)), "−11% to +139%"),
        (lift.interval((0.0003, 0.9)), "+0.03% to +90%"),
        (lift.interval((-0.12, None), 0.456), "at least −12%"),
        (lift.interval((None, 0.12), -0.3), "at most +12%"),
        (lift.interval((None, None)), "unbounded"),
        (lift.interval(None), "n/a"),
        (points(-0.0082, (-0.0133, -0.0031)), "−0.82 points"),
        (points.interval((-0.0133, -0.0031)), "−1.33 to −0.31 points"),
        (points(0.012, (-0.2, 0.22)), "+1.2 points"),
        (points.unsigned(-0.012, (-0.22, 0.2)), "1.2 points"),
        (numbers.of_units(1, "mice"), "1 of the mice"),
        (numbers.of_units(1200, "mice", more=True), "1,200 more mice"),
        (unit_format("$", signed=True)(2.57e11, (-1.3e11, 6.4e11)), "+$260bn"),
        (unit_format("Rp").interval((-5.2e7, 2.66e8)), "−50m to 270m Rp"),
        (points.bare(0.024), "+2.4"),
        (unit_format("$")(-5, (-7.8, -2.2)), "−$5.00"),
        (unit_format("R$", signed=True)(61234, (19000, 103000)), "+R$61,000"),
        (unit_format("CHF")(12.3), "12.30 CHF"),
        (unit_format("ms")(398.46, (394.3, 402.7)), "398.5 ms"),
        (numbers.number(1e9 + 0.26, (1e9, 1e9 + 0.5)), "1,000,000,000.26"),
        (numbers.count(4 * 10**12 + 1), "4,000,000,000,001"),
        (numbers.counted(1, "arm"), "1 arm"),
        (numbers.about(10_331), "about 10,300"),
        (numbers.rounded(999_700), "1 million"),
        (numbers.rounded(79), "79"),
        (numbers.compact(1_500_000), "1.5m"),
        (numbers.percent(1 - 0.05), "95%"),
        (numbers.percent(0.025), "2.5%"),
        (numbers.probability(0.9299), "93%"),
        (numbers.probability(0.996), "99.6%"),
        (numbers.probability(1), "> 99.9%"),
        (numbers.chance(0), "less than 0.1%"),
        (numbers.p_value(0.001554), "0.0016"),
        (numbers.p_value(0.0498), "0.0498"),
        (numbers.p_value(1), "> 0.99"),
        (numbers.p_equals(0), "p < 0.001"),
        (numbers.p_equals(0.19), "p = 0.19"),
        (numbers.date("2026-03-04"), "4 March 2026"),
        (numbers.date(datetime.date(2026, 9, 30), short=True, year=False), "30 Sep"),
        (numbers.joined([]), ""),
        (numbers.joined("AB", "or"), "A or B"),
        (numbers.joined("ABC"), "A, B and C"),
    ],
)
def test_formats(written, expected):
    assert written == expected


def test_a_column_shares_its_decimals():
    column = rate.fitted((0.01, 0.02), (0.1, 0.11), (0.2, 0.7))
    assert [column(value) for value in (0.015, 0.105, 0.45)] == ["1.50%", "10.50%", "45.00%"]


@given(st.floats(1e-9, 50), st.floats(1e-9, 50), st.sampled_from((1, -1)))
def test_a_bound_keeps_its_side_of_zero(near, width, sign):
    bounds = tuple(sorted((sign * near, sign * (near + width))))
    written = lift.interval(bounds).replace("−", "-").replace(",", "").replace("%", "")
    assert all(float(end) * sign > 0 for end in written.split(" to "))


@given(st.floats(0, 1))
def test_nothing_is_certain(value):
    assert numbers.probability(value) not in ("0%", "0.0%", "100%", "100.0%")
    assert 0 < float(numbers.p_value(value).lstrip("<> ")) < 1
