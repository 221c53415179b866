"""From data files to results: figures worked out elsewhere, invariances, and what is published."""

import msgspec
import numpy as np
import pandas as pd
import pytest
import tea_tasting
from scipy import stats

from generator import analyze
from tests.analysis.shortcuts import assert_complete

METRICS = {
    "spend": {"type": "mean"},
    "bought": {"type": "rate"},
    "visits": {"type": "count"},
    "per_visit": {"type": "ratio", "numerator": "spend", "denominator": "visits"},
    "wait": {"type": "quantile", "q": 0.5, "better": "lower", "guardrail": 0.1},
    "adjusted": {"type": "mean", "column": "spend", "cap": 0.99, "covariate": "before"},
}


@pytest.fixture(scope="module")
def users():
    """Two even arms, in which one user in twenty buys and spending has a long tail."""
    random, size = np.random.default_rng(8), 8000
    treated = random.random(size) < 0.5
    bought = random.random(size) < 0.05 + 0.02 * treated
    columns = {
        "arm": np.where(treated, "new", "control"),
        "bought": bought.astype(int),
        "spend": (bought * random.lognormal(3, 1, size)).round(2),
        "before": (bought * 9 + random.exponential(9, size)).round(2),
        "visits": 1 + random.poisson(2, size),
        "wait": random.lognormal(5, 0.5, size).round(1),
        "device": random.choice(["phone", "desktop"], size),
    }
    return pd.DataFrame(columns)


def analysed(folder, parts, metrics=METRICS, data=None, **settings):
    folder.mkdir(exist_ok=True)
    for number, part in enumerate(parts):
        part.to_csv(folder / f"{number}.csv", index=False)
    data = {"path": str(folder / "*.csv"), "variant": "arm", **(data or {})}
    return analyze({"data": data, "metrics": metrics, **settings})


def test_ordinary_revenue_gives_the_textbook_figures(tmp_path, users):
    metrics = analysed(tmp_path, [users]).metrics
    old, new = (users[users.arm == arm] for arm in ("control", "new"))
    for name in ("spend", "visits"):
        expected = stats.ttest_ind(new[name], old[name], equal_var=False)
        found = metrics[name].comparisons["new"]
        assert (found.p_value, metrics[name].caveats) == (pytest.approx(expected.pvalue), ())
    found = metrics["spend"].comparisons["new"].difference_interval
    welch = stats.ttest_ind(new.spend, old.spend, equal_var=False)
    assert found == pytest.approx(tuple(welch.confidence_interval()))
    cap = metrics["adjusted"].cap
    assert cap == pytest.approx(users.spend[users.spend > 0].quantile(0.99), rel=0.1)
    rows = users.assign(capped=users.spend.clip(upper=cap))
    for name, theirs in (
        ("per_visit", tea_tasting.RatioOfMeans("spend", "visits")),
        ("adjusted", tea_tasting.Mean("capped", "before")),
    ):
        expected = theirs.analyze(rows, "control", "new", "arm").pvalue
        assert metrics[name].comparisons["new"].p_value == pytest.approx(expected)


def test_row_order_and_splitting_the_file_change_nothing(tmp_path, users):
    shuffled = users.sample(frac=1, random_state=1)
    whole = analysed(tmp_path / "whole", [users], segments=["device"])
    parts = analysed(tmp_path / "parts", [shuffled[:3000], shuffled[3000:]], segments=["device"])
    assert (parts.metrics, parts.verdict) == (whole.metrics, whole.verdict)


def test_totals_in_place_of_rows_change_no_comparison(tmp_path, users):
    columns = {"users": ("bought", "size"), "bought": ("bought", "sum")}
    columns |= {"mean": ("spend", "mean"), "sd": ("spend", "std")}
    totals = users.groupby(["arm", "device"]).agg(**columns).reset_index()
    plain = {name: METRICS[name] for name in ("spend", "bought")}
    spread = plain | {"spend": {"type": "mean", "mean": "mean", "sd": "sd"}}
    rows = analysed(tmp_path / "rows", [users], plain)
    summed = analysed(tmp_path / "totals", [totals], spread, {"size": "users"})
    assert summed.verdict == rows.verdict
    for name in plain:
        found, expected = (each.metrics[name].comparisons["new"] for each in (summed, rows))
        for figure in ("p_adjusted", "lift_interval", "prob_beats_control", "credible_lift"):
            assert getattr(found, figure) == pytest.approx(getattr(expected, figure))


def test_swapping_the_arms_mirrors_every_type_of_metric(tmp_path, users):
    plain, swapped = (analysed(tmp_path, [users], control=arm) for arm in ("control", "new"))
    assert (plain.verdict.decision, swapped.verdict.decision) == ("ship", "keep-control")
    for name, metric in plain.metrics.items():
        one, other = metric.comparisons["new"], swapped.metrics[name].comparisons["control"]
        low, high = one.difference_interval
        assert other.difference_interval == pytest.approx((-high, -low))
        assert (low > 0 or high < 0) == (one.p_adjusted < 0.05)
        assert one.prob_beats_control + other.prob_beats_control == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("spends", "mean"), [([7351.25], None), ([7351.25, 1112.75], 4232)])
def test_an_arm_of_one_or_two_units_does_not_give_their_values_away(project, users, spends, mean):
    staff = users[: len(spends)].assign(arm="staff", spend=spends, wait=spends)
    result = analysed(project.root.parent, [users, staff], waive={"sample_ratio": "Staff"})
    found = result.metrics["spend"].variants["staff"]
    assert_complete(result)
    assert (found.size, found.estimate, found.interval) == (len(spends), mean, None)
    assert (result.verdict.decision, result.verdict.variant) == ("ship", "new")
    design = {"metrics": METRICS, "waive": {"sample_ratio": "Staff"}}
    design["data"] = {"path": "users.csv", "variant": "arm"}
    project.write("content/experiments/users.csv", pd.concat([users, staff]).to_csv(index=False))
    project.write(
        "content/experiments/shop.md", f"---\n{msgspec.json.encode(design).decode()}\n---"
    )
    project.build()
    site = b"".join(path.read_bytes() for path in project.site.rglob("*") if path.is_file())
    variance = np.var([7351.25, 1112.75], ddof=1)
    assert not any(f"{secret}".encode() in site for secret in (*spends, int(variance)))


def test_cookie_cats(public_data):
    metrics = {name: {"type": "rate"} for name in ("retention_7", "retention_1")}
    metrics["sum_gamerounds"] = {"type": "mean"}
    data = {"path": str(public_data("cookie_cats.csv")), "variant": "version"}
    result = analyze({"control": "gate_30", "data": data, "metrics": metrics})
    found = [metric.comparisons["gate_40"] for metric in result.metrics.values()]
    assert [round(each.p_value, 4) for each in found] == [0.0016, 0.0744, 0.3759]
    assert round(100 * found[0].difference, 2) == -0.82
    assert round(result.checks.sample_ratio.p_value, 4) == 0.0086
    assert result.verdict.decision == "keep-control"
