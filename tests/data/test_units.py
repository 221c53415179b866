"""Rows of units, against pandas, NumPy and exact fractions."""

import random
import statistics

import msgspec
import numpy as np
import pandas as pd
import pytest

from generator.data.read import local
from generator.data.reduce import quantiles
from generator.model.summaries import RowCounts
from tests.data.reading import SHOP_METRICS, Folder, as_csv, counts, shop_events

SHOP = "segments: country\ndata: {path: '*.csv', variant: arm, unit_id: user_id, date: day}"
SHOP += SHOP_METRICS


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("shop")).read(SHOP, as_csv(shop_events()))


@pytest.fixture(scope="module")
def users():
    rows = pd.DataFrame(shop_events())
    rows["arm"] = rows.arm.str.strip().str.lower()
    rows = rows[rows.groupby("user_id").arm.transform("nunique") == 1]
    rows["visit_spend"] = rows.spend.where(rows.visits.notna())
    by_user = rows.groupby("user_id")
    users = by_user.agg({"arm": "first", "country": "first", "day": "min", "before": "first"})
    users["bought"] = by_user.bought.any()
    users = users.join(by_user[["spend", "visits", "visit_spend"]].sum(min_count=1))
    users["capped"] = users.spend.clip(upper=users.spend[users.spend != 0].quantile(0.95))
    users["before"] = users.before.fillna(users.before.mean())
    return users


def assert_moments(sample, y, x):
    dy, dx = y - y.mean(), x - x.mean()
    assert sample.size == len(y)
    assert (sample.total, sample.variance, sample.third) == pytest.approx(
        (y.sum(), y.var(), (dy**3).mean()), rel=1e-11
    )
    thirds = [(dx**3).mean(), (dx * dx * dy).mean(), (dx * dy * dy).mean()]
    expected = (x.sum(), x.var(), x.cov(y), *thirds)
    assert msgspec.structs.astuple(sample.paired) == pytest.approx(expected, rel=1e-10)


def test_a_capped_mean_with_a_covariate_that_some_lack(shop, users):
    old, sample = users[users.arm == "old"], shop.arms["Old"].samples["spend"]
    assert_moments(sample, old.capped, old.before)
    assert_moments(sample.uncapped, old.spend, old.before)
    assert sample.cap == pytest.approx(users.capped.max())
    assert sample.nonzero == (old.spend != 0).sum()


def test_a_ratio_drops_a_blank_row_from_both_sides(shop, users):
    new = users[(users.arm == "new") & users.visits.notna()]
    assert_moments(shop.arms["New"].samples["per_visit"], new.visit_spend, new.visits)
    assert shop.rows.missing == {"per_visit": users.visits.isna().sum()}
    assert shop.rows.partly_missing["per_visit"] > 50


def test_a_quantile_and_its_order_statistics(shop, users):
    values = np.sort(users.spend[users.arm == "old"])
    sample = shop.arms["Old"].samples["p90"]
    assert sample.quantile == pytest.approx(np.quantile(values, 0.9))
    ranks, found = zip(*sample.order, strict=True)
    assert found == pytest.approx(values[np.array(ranks) - 1])
    assert ranks[-1] - ranks[0] == pytest.approx(8 * (len(values) * 0.09) ** 0.5, abs=1)


def test_segments(shop, users):
    assert list(shop.segments["country"]) == ["UK", "US", "(missing)"]
    cell = users[(users.arm == "old") & users.country.isna()]
    samples = shop.segments["country"]["(missing)"]["Old"].samples
    assert_moments(samples["spend"], cell.capped, cell.before)
    assert samples["p90"].quantile == pytest.approx(cell.spend.quantile(0.9))


def test_a_unit_enters_on_its_first_date(shop, users):
    early = users[(users.arm == "old") & (users.day <= "2026-03-03")]
    look = shop.timeline[2]
    assert (look.at, look.arms["Old"].samples["bought"].total) == ("2026-03-03", early.bought.sum())
    assert_moments(look.arms["Old"].samples["spend"], early.capped, early.before)
    assert shop.timeline[-1].arms["Old"].size == shop.arms["Old"].size


def test_order_splitting_and_threads_change_no_bit(shop, folder, monkeypatch):
    rows = shop_events()
    random.Random(1).shuffle(rows)
    for part in range(3):
        folder.write(f"{part}.csv", as_csv(rows[part::3]))
    monkeypatch.setattr(local, "usable_cores", lambda: 3)
    assert msgspec.json.encode(folder.read(SHOP)) == msgspec.json.encode(shop)


MEAN = "data: {path: data.csv, variant: arm}\nmetrics: {y: {type: mean}}"


def test_variances_hold_at_any_size(folder):
    rng = np.random.default_rng(3)
    scales = {
        "far": (1e9, 1),
        "tiny": (0, 1e-9),
        "huge": (0, 1e13),
        "plain": (-5, 2),
        "flat": (0.1, 0),
    }
    drawn = {arm: rng.normal(mean, sd, 500).tolist() for arm, (mean, sd) in scales.items()}
    rows = [{"arm": arm, "y": y} for arm, values in drawn.items() for y in values]
    for arm, found in folder.read(MEAN, as_csv(rows)).arms.items():
        expected = statistics.mean(drawn[arm]), statistics.variance(drawn[arm])
        sample = found.samples["y"]
        assert (sample.mean, sample.variance) == pytest.approx(expected, rel=1e-13, abs=0)


def test_an_arm_of_one_has_no_variance_and_identical_rows_all_count(folder):
    arms = folder.read(MEAN, "arm,y\nA,5\nB,2\nB,2\n").arms
    assert [(arm.size, arm.samples["y"].variance) for arm in arms.values()] == [(1, None), (2, 0)]


def test_the_cap_is_taken_among_values_that_are_not_zero(folder):
    rows = "arm,y\n" + "A,0\nB,0\n" * 1000 + "".join(f"{'AB'[n % 2]},{n}\n" for n in range(1, 22))
    evidence = folder.read(MEAN.replace("mean", "mean, cap: 0.95"), rows)
    assert [arm.samples["y"].cap for arm in evidence.arms.values()] == [20, 20]
    assert counts(evidence, "y")["B"] == (1011, 120)


def test_every_row_is_accounted_for(folder):
    rows = "id,arm,y\n1,A,1\n1,a,2\n2,A,\n3,B,4\n4,A,1\n4,B,1\n4,B,1\n,B,1\n5,,1\n6,B,99\n,,\n"
    text = MEAN.replace("arm}", "arm, unit_id: id, where: 'y IS NULL OR y < 50'}")
    evidence = folder.read(text, rows)
    assert counts(evidence, "y") == {"A": (1, 3), "B": (1, 4)}
    assert evidence.rows == RowCounts(
        read=11,
        analysed=3,
        skipped=1,
        filtered=1,
        no_arm=2,
        merged=1,
        in_two_arms=3,
        units_in_two_arms=1,
        missing={"y": 1},
    )


def test_a_funnel_step_and_a_rates_covariate(folder):
    text = """data: {path: data.csv, variant: arm}
metrics: {paid: {type: rate, of: cart}, cart: {type: rate, covariate: before}}"""
    evidence = folder.read(text, "arm,cart,paid,before\nA,1,1,yes\nA,1,0,no\nA,0,,no\nA,1,,yes\n")
    assert (counts(evidence, "paid"), evidence.rows.missing) == ({"A": (2, 1)}, {"paid": 1})
    cart = evidence.arms["A"].samples["cart"]
    assert (cart.variance, cart.paired.covariance) == pytest.approx((1 / 4, 1 / 6))


@pytest.mark.parametrize("use", ["y: {type: mean, covariate: x}}", "y: {type: mean}}\nsegments: x"])
def test_a_unit_has_one_covariate_and_one_segment(folder, use):
    text = f"data: {{path: data.csv, variant: arm, unit_id: id}}\nmetrics: {{{use}"
    assert folder.read(text, "id,arm,y,x\n1,A,1,5\n1,A,1,\n").rows.merged == 1
    assert "'x' has more than one value" in folder.refusal(text, "id,arm,y,x\n1,A,1,5\n1,A,1,6\n")


def test_repeated_ids_within_arms_need_unit_id(folder):
    rows = [
        {"store": s, "week": w, "arm": "AB"[s % 2], "y": s + w} for s in range(8) for w in (1, 2)
    ]
    assert "unit_id: store" in folder.refusal(MEAN, as_csv(rows))
    assert folder.read(MEAN.replace("arm}", "arm, unit_id: none}")).arms["A"].size == 8
    assert folder.read(MEAN.replace("arm}", "arm, unit_id: store}")).arms["A"].size == 4


def test_ids_that_cross_arms_or_only_name_them_are_not_units(folder):
    rows = [
        {"country_id": n % 7, "campaign_id": n // 110_000, "arm": "AB"[n // 110_000], "y": 1}
        for n in range(120_000)
    ]
    assert folder.read(MEAN, as_csv(rows)).rows.analysed == 120_000


@pytest.mark.parametrize("top", ["", "A,1\n" * 2000])
def test_an_id_named_as_the_arm_is_refused(folder, top):
    rows = f"arm,y\n{top}" + "".join(f"{n},1\n" for n in range(500))
    assert "more than 50 different values" in folder.refusal(MEAN, rows)


def test_arm_order_and_spelling(folder):
    rows = "arm,y\nv10,1\nCONTROL,1\nv2,1\nV2,1\nv2,1\n"
    assert list(folder.read(MEAN, rows).arms) == ["CONTROL", "v2", "v10"]
    assert list(folder.read(MEAN + "\nbaseline: first").arms) == ["v10", "CONTROL", "v2"]
    named = MEAN + "\ncontrol: Control\nvariants: {V10: {label: Ten}}"
    assert list(folder.read(named).arms) == ["V10", "Control", "v2"]
    assert "No row is in arm 'v11'" in folder.refusal(MEAN + "\nvariants: {v11: {label: Lost}}")


def test_many_dates_are_thinned_and_the_last_look_holds_everyone(folder):
    rows = "arm,y,day\nA,1,\n" + "".join(f"A,1,{day}\n" for day in range(200))
    looks = folder.read(MEAN.replace("arm}", "arm, date: day}"), rows).timeline
    assert 40 <= len(looks) <= 60
    assert (looks[-1].at, looks[-1].arms["A"].size) == (199, 201)
    assert all(look.arms["A"].size == look.at + 1 for look in looks[:-1])


@pytest.mark.parametrize("again", ["", "1,OLD ,4\n"], ids=["unique ids", "one repeated"])
def test_arms_are_respelt_before_units_are_taken_to_cross(folder, again):
    text = "data: {path: data.csv, variant: arm, unit_id: id}\nmetrics: {spend: {type: mean}}"
    evidence = folder.read(
        text, f"id,arm,spend\n1,Old,1\n2,Old,2\n3,old,3\n4,New,5\n,New,9\n{again}"
    )
    assert counts(evidence, "spend") == {"Old": (3, 10 if again else 6), "New": (1, 5)}
    assert (evidence.rows.in_two_arms, evidence.rows.no_arm) == (0, 1)


def test_ids_grouped_a_share_at_a_time_are_each_counted_once(folder, monkeypatch):
    monkeypatch.setattr("generator.data.shares._GROUPED_AT_ONCE", 50)
    monkeypatch.setattr("generator.data.shares._FEW_ROWS", 50)
    rows = [{"id": f"u{n % 100}", "arm": "AB"[n % 2], "spend": n} for n in range(300)]
    text = "data: {path: data.csv, variant: arm, unit_id: id}\nmetrics: {spend: {type: mean}}"
    expected = {"A": (50, sum(range(0, 300, 2))), "B": (50, sum(range(1, 300, 2)))}
    assert counts(folder.read(text, as_csv(rows)), "spend") == expected


@pytest.mark.parametrize("sorted_at_once", [1000, 70])
def test_a_few_repeated_ids_among_many_are_merged_or_left_out(folder, monkeypatch, sorted_at_once):
    monkeypatch.setattr("generator.data.shares._SORTED_AT_ONCE", sorted_at_once)
    monkeypatch.setattr("generator.data.shares._FEW_ROWS", sorted_at_once)
    rows = [{"id": n, "arm": "AB"[n % 2], "spend": n} for n in range(1, 301)]
    rows += [
        {"id": 2, "arm": "A", "spend": 1000},
        {"id": 2, "arm": "A", "spend": ""},
        {"id": 3, "arm": "A", "spend": 5000},
        {"id": "", "arm": "A", "spend": 7},
    ]
    text = "data: {path: data.csv, variant: arm, unit_id: id}\nmetrics: {spend: {type: mean}}"
    evidence = folder.read(text, as_csv(rows))
    assert counts(evidence, "spend") == {"A": (150, 22650 + 1000), "B": (149, 22500 - 3)}
    assert (evidence.rows.merged, evidence.rows.in_two_arms, evidence.rows.no_arm) == (2, 2, 1)


@pytest.mark.parametrize("late_file", [False, True], ids=["one file", "in a second file"])
@pytest.mark.parametrize(
    ("cell", "merged", "no_id"), [(" 7", 1, 0), ("7 ", 1, 0), ("7.0", 1, 0), ("#N/A", 0, 1)]
)
def test_one_untidy_id_below_many_tidy_ones_is_read_as_at_the_top(
    folder, monkeypatch, cell, merged, no_id, late_file
):
    monkeypatch.setattr("generator.data.read.byte_scan._BLOCK", 1000)
    header, last = "id,arm,spend\n", f"{cell},B,5\n"
    tidy = header + "".join(f"{n},{'AB'[n % 2]},{n}\n" for n in range(1200))
    (folder.path / "data2.csv").write_text(header + "1200,A,0\n" + last * late_file)
    text = "data: {path: data*.csv, variant: arm, unit_id: id}\nmetrics: {spend: {type: mean}}"
    evidence = folder.read(text, tidy + last * (not late_file))
    assert counts(evidence, "spend")["B"] == (600, 600**2 + 5 * merged)
    assert (evidence.rows.merged, evidence.rows.no_arm) == (merged, no_id)


@pytest.mark.parametrize("rows_a_unit", [1, 2])
def test_an_arm_that_starts_late_in_the_file_is_read_like_the_first(folder, rows_a_unit):
    rows = [
        {"id": n // rows_a_unit, "arm": "Old" if n < 1200 else "Zoë's", "spend": n}
        for n in range(1400)
    ]
    text = "data: {path: data.csv, variant: arm, unit_id: id}\nmetrics: {spend: {type: mean}}"
    assert counts(folder.read(text, as_csv(rows)), "spend") == {
        "Old": (1200 // rows_a_unit, sum(range(1200))),
        "Zoë's": (200 // rows_a_unit, sum(range(1200, 1400))),
    }


@pytest.mark.parametrize("at_once", [12_000_000, 900, 0], ids=["together", "in batches", "in SQL"])
def test_many_quantiles_by_segment_however_they_are_ranked(folder, monkeypatch, at_once):
    monkeypatch.setattr(quantiles, "_SORTED_AT_ONCE", at_once)
    rng, levels = np.random.default_rng(5), {"smooth": 0.9, "tied": 0.25, "gappy": 0.5}
    rows = pd.DataFrame({"arm": ["a", "b"] * 200, "place": rng.choice(["x", "y", "z"], 400)})
    rows["smooth"], rows["tied"] = rng.normal(size=400).round(6), rng.integers(0, 9, 400)
    rows["gappy"] = rows.smooth.where((rows.place != "z") & (rows.tied > 1))
    metrics = {name: {"type": "quantile", "q": q, "blank": "missing"} for name, q in levels.items()}
    text = f"segments: place\ndata: {{path: data.csv, variant: arm}}\nmetrics: {metrics}"
    found = folder.read(text, rows.to_csv(index=False)).segments["place"]
    for (place, arm), cell in rows.groupby(["place", "arm"]):
        for name, q in levels.items():
            sample, values = found[place][arm].samples.get(name), np.sort(cell[name].dropna())
            if len(values):
                assert sample.quantile == pytest.approx(np.quantile(values, q))
                ranks, ranked = zip(*sample.order, strict=True)
                assert list(ranked) == list(values[np.array(ranks) - 1])
            else:
                assert sample is None
