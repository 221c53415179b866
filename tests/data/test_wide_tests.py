"""Tests with many dates, segment columns or covariates, whose passes are split or shared."""

import statistics
from collections import Counter
from itertools import product

import pytest

from generator.data.reduce import breakdowns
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


@pytest.mark.parametrize("ids", ["", ", unit_id: user"])
def test_each_of_many_metrics_is_summed_into_its_own_segment_and_arm(folder, ids):
    """Some are constant, far from zero, lacking in a segment, or lack their covariate."""
    kinds = (
        lambda n, m: n * m % 23 / 8,
        lambda n, m: 1e9 + n * m % 7,
        lambda n, m: m + n % 5 / 10,
        lambda n, m: None if n % 5 == 3 else -(n % 19) * m,
    )
    names = {f"m{m}": m for m in range(1, 21)}
    rows = [
        {"user": f"u{n}", "arm": "AB"[n % 2], "day": n % 3, "place": "vwxyz"[n % 5]}
        | {"before": None if n % 11 == 0 else n % 13}
        | {name: kinds[m % 4](n, m) for name, m in names.items()}
        for n in range(600)
    ]
    metrics = ", ".join(
        f"{name}: {{type: mean, blank: missing{', covariate: before' * (m % 3 == 0)}}}"
        for name, m in names.items()
    )
    text = f"""data: {{path: data.csv, variant: arm, date: day, cluster: none{ids}}}
segments: [place]
metrics: {{{metrics}}}"""
    segments = folder.read(text, as_csv(rows)).segments["place"]
    for place, arm, name in product("vwxyz", "AB", names):
        own = [row[name] for row in rows if (row["place"], row["arm"]) == (place, arm)]
        if None in own:
            assert name not in segments[place][arm].samples
            continue
        sample = segments[place][arm].samples[name]
        assert (sample.size, sample.total) == (len(own), pytest.approx(sum(own), rel=1e-12))
        assert sample.variance == pytest.approx(statistics.variance(own), rel=1e-9, abs=0)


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


@pytest.mark.parametrize("gaps", [(), ("first",), ("second",)])
def test_a_metric_is_adjusted_alike_beside_others_with_the_same_covariates(folder, gaps):
    rows = [
        {"arm": "AB"[n % 2], "age": n % 41, "visits": None if n % 9 == 0 else n % 17}
        | {"first": n % 41 + n % 7, "second": 2 * (n % 17) - n % 41 + n % 5}
        | dict.fromkeys(gaps if n % 41 > 30 else ())
        for n in range(900)
    ]
    metric = "{type: mean, covariate: [age, visits], blank: missing}"

    def second(*names):
        metrics = ", ".join(f"{name}: {metric}" for name in names)
        text = f"data: {{path: data.csv, variant: arm, cluster: none}}\nmetrics: {{{metrics}}}"
        return folder.read(text, as_csv(rows)).arms["A"].samples["second"].adjusted

    alone, beside = second("second"), second("first", "second")
    assert (beside.total, beside.variance) == (alone.total, alone.variance)


@pytest.mark.parametrize("ids", ["", ", unit_id: user"])
def test_one_pass_serves_every_segment_column_and_the_timeline(folder, monkeypatch, ids):
    monkeypatch.setattr(breakdowns, "_UNITS_IN_A_SUBTOTAL", 2)
    passes, sums = [], breakdowns.grouped_sums
    monkeypatch.setattr(
        breakdowns, "grouped_sums", lambda *args, **kw: passes.append(args) or sums(*args, **kw)
    )
    rows = [
        {"user": f"u{n}", "arm": "AB"[n % 2], "day": n % 7, "place": "xyz"[n % 3]}
        | {"plan": "pqrst"[n % 5], "spend": n % 13 / 4, "clock": 1e9 + n % 11}
        for n in range(6300)
    ]
    text = f"""data: {{path: data.csv, variant: arm, date: day, cluster: none{ids}}}
segments: [place, plan]
metrics: {{spend: {{type: mean}}, clock: {{type: mean}}}}"""
    evidence = folder.read(text, as_csv(rows))
    parts = [
        (arms, [row for row in rows if row[column] == value])
        for column in ("place", "plan")
        for value, arms in evidence.segments[column].items()
    ]
    parts += [(look.arms, [r for r in rows if r["day"] <= look.at]) for look in evidence.timeline]
    assert (len(passes), len(parts)) == (1, 3 + 5 + 7)
    for (arms, own), arm, name in product(parts, "AB", ("spend", "clock")):
        values, sample = [row[name] for row in own if row["arm"] == arm], arms[arm].samples[name]
        assert (sample.size, sample.total) == (len(values), sum(values))
        assert sample.variance == pytest.approx(statistics.variance(values), rel=1e-9)
