"""Small segments join others, so that a large one is never hidden and a small one never shows."""

from itertools import chain, combinations, product

import numpy as np
import pandas as pd
import pytest

from generator.data.reduce.cross_tables import UnitCounter
from generator.stats.cuts import light_cut
from generator.text.segments import segments_finding
from generator.text.tables import segments_table
from generator.text.view import ResultView
from tests.analysis.shortcuts import of_frame

SPEND = {"spend": {"type": "mean"}}


def people(*groups, arms=("control", "new")):
    """Each group is its labels, its units in each arm, and the last arm's lift."""
    random = np.random.default_rng(1)
    parts = [
        pd.DataFrame(
            labels
            | {"arm": arm, "spend": random.normal(50, 5, size) * (lift if arm == arms[-1] else 1)}
        )
        for labels, size, lift in groups
        for arm in arms
    ]
    return pd.concat(parts, ignore_index=True).round(2)


def sizes(result, column):
    return {
        name: own.size for name, own in result.metrics["spend"].segments[column].segments.items()
    }


def as_totals(rows, *columns):
    return (
        rows.groupby(["arm", *columns], dropna=False)
        .spend.agg(n="size", m="mean", s="std")
        .reset_index()
    )


@pytest.mark.parametrize("shape", ["units", "totals"])
@pytest.mark.parametrize(
    ("strays", "expected"),
    [
        ([(None, 2), ("tv", 1)], {"desk": 2000, "phone": 4006, "tablet": 800}),
        ([(None, 7), ("tv", 6)], {"desk": 2000, "phone": 4000, "tablet": 800, "Other": 26}),
        ([("other", 30), ("tv", 1)], {"desk": 2000, "other": 62, "phone": 4000, "tablet": 800}),
    ],
)
def test_strays_do_not_hide_a_large_segment(tmp_path, strays, expected, shape):
    groups = [
        ("phone", 2000, 1),
        ("desk", 1000, 1),
        ("tablet", 400, 0.5),
        *((*own, 1) for own in strays),
    ]
    rows, data, metrics = people(*(({"device": name}, *rest) for name, *rest in groups)), {}, SPEND
    if shape == "totals":
        rows, data = as_totals(rows, "device"), {"size": "n"}
        metrics = {"spend": {"type": "mean", "mean": "m", "sd": "s"}}
    result = of_frame(tmp_path, rows, data, metrics=metrics, segments="device")
    breakdown = result.metrics["spend"].segments["device"]
    assert sizes(result, "device") == expected
    assert (breakdown.differs, breakdown.segment) == (True, "tablet")
    assert "are counted in" in segments_table(ResultView(result), "device").note


def test_a_segment_that_takes_in_many_says_so_in_its_name(tmp_path):
    rows = people(
        ({"device": "phone"}, 40, 1), ({"device": "desk"}, 30, 1), ({"device": "tv"}, 8, 1)
    )
    result = of_frame(tmp_path, rows, metrics=SPEND, segments="device")
    assert sizes(result, "device") == {"desk": 60, "phone and others": 96}


LONDON, BOSTON = ("UK", "London", 200), ("US", "Boston", 300)
NESTED = {
    "a rare city": [LONDON, ("UK", "Bath", 1), BOSTON, ("US", "Reno", 90)],
    "rare cities in two countries": [
        LONDON,
        ("UK", "Bath", 2),
        BOSTON,
        ("US", "Reno", 8),
        ("US", "Waco", 7),
    ],
    "a mistyped country": [LONDON, ("UK", "Leeds", 50), ("US", "London", 1), BOSTON],
}


@pytest.mark.parametrize("order", ["country, city", "city, country"])
@pytest.mark.parametrize("places", NESTED.values(), ids=NESTED)
def test_no_difference_of_published_groups_is_small(folder, places, order):
    rows = people(
        *(({"country": country, "city": city}, size, 1) for country, city, size in places)
    )
    # Each unit's value is its own bit, so a group's total shows how many of each place it holds.
    rows["spend"] = 1000.0 ** rows.groupby(["country", "city"]).ngroup()
    text = (
        f"data: {{path: data.csv, variant: arm}}\nsegments: {order}\nmetrics: "
        f"{{spend: {{type: mean}}}}"
    )
    segments = folder.read(text, rows.to_csv(index=False)).segments

    def unions(column):
        cells = [int(arms["new"].samples["spend"].total) for arms in segments[column].values()]
        subsets = chain.from_iterable(combinations(cells, n) for n in range(len(cells) + 1))
        return [np.array([sum(subset) // 1000**n % 1000 for n in range(5)]) for subset in subsets]

    assert min(map(len, segments.values())) >= 2
    for one, other in product(unions("country"), unions("city")):
        assert not 0 < np.abs(one - other).sum() < 10


def test_a_date_that_nearly_matches_a_segment_is_not_published(tmp_path):
    groups = [("old", 1, 100), ("old", 2, 100), ("old", 3, 2), ("beta", 3, 100), ("beta", 4, 100)]
    rows = people(*(({"app": app, "day": day}, size, 1) for app, day, size in groups))
    result = of_frame(tmp_path, rows, {"date": "day"}, metrics=SPEND, segments="app")
    assert [point.at for point in result.metrics["spend"].timeline] == [1, 3, 4]


def test_the_arm_and_the_segment_that_differ_are_named(tmp_path):
    groups = [
        ({"device": name}, 300, lift) for name, lift in {"a": 1, "b": 1, "Tablet": 0.7}.items()
    ]
    rows = people(*groups, arms=("control", "Leader", "Uneven"))
    rows.loc[rows.arm == "Leader", "spend"] *= 1.2
    view = ResultView(of_frame(tmp_path, rows, metrics=SPEND, segments="device"))
    assert view.arm == "Leader"
    assert segments_finding(view, "device").startswith("The effect of Uneven differs by device")
    assert "for Tablet" in segments_finding(view, "device")
    assert segments_table(view, "device").caption.startswith("Uneven against")


def test_segments_share_one_scale(tmp_path):
    rows = people(({"device": "a"}, 200, 1), ({"device": "b"}, 200, 1))
    rows.loc[rows.device == "b", "spend"] -= 50  # so that this one has no lift
    table = segments_table(
        ResultView(of_frame(tmp_path, rows, metrics=SPEND, segments="device")), "device"
    )
    assert not any("%" in row[2].text for row in table.rows)


def test_a_light_cut_is_found_exactly_when_trying_every_one_finds_it():
    random = np.random.default_rng(0)
    for _ in range(300):
        edges = {
            pair: int(random.choice([0, 0, 0, 3, 6, 20])) for pair in combinations(range(6), 2)
        }

        def weight(side, edges=edges):
            return sum(w for (a, b), w in edges.items() if (a in side) != (b in side))

        sides = chain.from_iterable(combinations(range(6), n) for n in range(1, 6))
        upper = np.zeros((6, 6))
        upper[np.triu_indices(6, 1)] = list(edges.values())
        found = light_cut(upper + upper.T, 10)
        assert bool(found) == any(0 < weight(side) < 10 for side in sides)
        assert not found or 0 < weight(found) < 10


def test_units_are_regrouped_alike_whether_counted_in_sql_or_fetched(folder, monkeypatch):
    random, size = np.random.default_rng(5), 700
    city = random.geometric(0.35, size)
    rows = pd.DataFrame(
        {
            "arm": random.choice(["control", "new"], size),
            "day": np.where(random.random(size) < 0.01, 1, np.minimum(city, 3)),
            "city": city,
            "country": np.where(random.random(size) < 0.01, 0, city % 2),
            "spend": np.where(random.random(size) < 0.2, np.nan, random.normal(50, 5, size)),
        }
    )
    text = """data: {path: data.csv, variant: arm, date: day, cluster: none}
segments: [country, city]
metrics: {spend: {type: mean, blank: missing}}"""

    def read(fetched):
        monkeypatch.setattr(UnitCounter, "_repays_fetching_units", lambda *_: fetched)
        return folder.read(text, rows.to_csv(index=False))

    evidence = read(fetched=True)
    assert evidence.regrouped.keys() == {"city"}
    assert len(evidence.timeline) < 3
    assert evidence == read(fetched=False)
