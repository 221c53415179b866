"""Tests with many dates or segment columns, whose passes are split up."""

from collections import Counter

import pytest

from tests.data.reading import as_csv

ROWS = [
    {
        "arm": "AB"[n % 2],
        "day": None if n % 97 == 0 else n % 151,
        "bought": int(n % 7 < 2),
        "spend": n % 13,
    }
    for n in range(3000)
]


def test_each_look_of_a_thinned_timeline_has_every_metric_of_the_units_so_far(folder):
    text = """data: {path: data.csv, variant: arm, date: day}
metrics: {bought: {type: rate}, spend: {type: mean}}"""
    evidence = folder.read(text, as_csv(ROWS))
    assert [look.at for look in evidence.timeline] == list(range(0, 151, 3))
    for look in evidence.timeline:
        so_far = [r for r in ROWS if (150 if r["day"] is None else r["day"]) <= look.at]
        for name, arm in look.arms.items():
            spent = [row["spend"] for row in so_far if row["arm"] == name]
            assert (arm.size, arm.samples["spend"].total) == (len(spent), pytest.approx(sum(spent)))
    daily = Counter((row["day"], row["arm"]) for row in ROWS if row["day"] is not None)
    assert {(own.group, own.arm): own.assigned for own in evidence.intake} == daily


def test_the_last_pair_of_many_columns_is_regrouped_like_the_first(folder):
    """Two units of each arm set `e` apart from `d`, and would show by subtraction."""
    rows = [
        {"arm": "AB"[n % 2], "bought": n % 5 // 4}
        | {name: "xy"[n >> place & 1] for place, name in enumerate("abcd", 1)}
        | {"e": "y" if n < 4 else "xy"[n >> 4 & 1]}
        for n in range(640)
    ]
    text = """data: {path: data.csv, variant: arm, cluster: none}
segments: [a, b, c, d, e]
metrics: {bought: {type: rate}}"""
    segments = folder.read(text, as_csv(rows)).segments
    for column in "abcde":
        assert [arms["A"].size for arms in segments[column].values()] == [160, 160]
