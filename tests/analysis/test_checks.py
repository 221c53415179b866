"""Broken tests, each with the check that must catch it and the truth once it is repaired."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from generator import ProblemError
from generator.analysis.checks import CHECKS
from generator.text.terminal import print_result
from tests.analysis.shortcuts import assert_complete, check_of, of_frame, result_of
from tests.examples import rates

SALES = {"sales": {"type": "rate"}}
SPEND = {"spend": {"type": "mean"}}
DAILY = {"size": "users", "date": "day", "cumulative": False}


def totals(group, *rows):
    """Each row is a group's name, then (users, sales) of the control and of the new arm."""
    flat = [
        (name, arm, *counts)
        for name, *both in rows
        for arm, counts in zip(("control", "new"), both, strict=True)
    ]
    return pd.DataFrame(flat, columns=[group, "arm", "users", "sales"])


def reversal(group, first, second):
    """The new arm is a fifth worse in both groups, and far better in the total."""
    return totals(group, (first, (8000, 80), (2000, 16)), (second, (2000, 400), (8000, 1280)))


def ramp():
    days = [
        (f"2026-05-{day:02}", (1900, 57), (100, 3))
        if day < 7
        else (f"2026-05-{day:02}", (1000, 80), (1000, 80))
        for day in range(1, 13)
    ]
    return totals("day", *days)


def spenders(seed=0, size=1500, lift=1.0):
    random = np.random.default_rng(seed)
    arm = np.tile(["control", "new"], size)
    before = random.gamma(6, 5, 2 * size)
    spend = (0.5 * before + random.gamma(6, 2, 2 * size)) * np.where(arm == "new", lift, 1)
    return pd.DataFrame({"arm": arm, "spend": spend.round(2), "before": before.round(2)})


def test_every_check_is_listed_and_a_skipped_one_says_what_it_needs():
    result = result_of(rates({"Old": (300, 12_000), "New": (380, 12_000)}))
    assert [check.name for check in result.checks.all] == [
        n for n in CHECKS if CHECKS[n].is_routine
    ]
    assert {check.name for check in result.checks.having("passed")} == {
        "sample_ratio", "missing_values", "surprising_lift",
    }  # fmt: skip
    assert "needs the date" in check_of(result, "split_over_time").text


def test_a_split_that_changes_by_date_is_invalid_and_names_the_date(tmp_path):
    result = of_frame(tmp_path, reversal("day", "2026-05-01", "2026-05-02"), DAILY, metrics=SALES)
    check = check_of(result, "split_over_time")
    assert_complete(result)
    assert (result.verdict.decision, result.checks.sample_ratio.passed) == ("invalid", True)
    assert "from 20% to 80% on 2 May" in check.text
    assert (check.split.shares["new"], check.split.changes) == ((0.2, 0.8), (1,))


@pytest.mark.parametrize("allocation", [None, {"control": 72.5, "new": 27.5}])
def test_a_ramp_is_told_to_use_phases_and_is_never_offered_its_own_split(
    tmp_path, capsys, allocation
):
    result = of_frame(tmp_path, ramp(), DAILY, metrics=SALES, allocation=allocation)
    print_result(result)
    printed = capsys.readouterr().out
    assert result.verdict.decision == "invalid"
    assert "phases" in result.verdict.next_step
    assert "allocation" not in result.verdict.next_step
    assert "- {from: 2026-05-07, allocation: {control: PLANNED, new: PLANNED}}" in printed
    assert printed.count("add to the definition") == 1


def test_each_phase_is_held_to_its_own_plan(tmp_path):
    phases = [
        {"from": "2026-05-01", "allocation": {"control": 90, "new": 10}},
        {"from": "2026-05-07"},
    ]
    result = of_frame(tmp_path, ramp(), DAILY, metrics=SALES, phases=phases)
    assert (
        "5.0% of the users in the phase from 1 May instead of 10.0%" in result.checks.failed[0].text
    )
    phases[0]["allocation"] = {"control": 95, "new": 5}
    result = of_frame(tmp_path, ramp(), DAILY, metrics=SALES, phases=phases)
    assert not result.checks.flagged
    assert result.metrics["sales"].comparisons["new"].lift == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("missing", [slice(0, 3), slice(9, 12)], ids=["late", "early"])
def test_an_arm_that_starts_late_or_stops_early_fails(tmp_path, missing):
    rows = totals("day", *((day, (500, 20), (500, 20)) for day in range(1, 13)))
    gone = (rows.arm == "new") & rows.day.isin(range(1, 13)[missing])
    result = of_frame(
        tmp_path, rows[~gone], DAILY, metrics=SALES, allocation={"control": 4, "new": 3}
    )
    assert [check.name for check in result.checks.failed] == ["split_over_time"]


def test_one_bad_day_among_more_dates_than_a_timeline_keeps_is_found(tmp_path):
    days = [(day, (400, 9), (400, 9)) for day in range(1, 201)]
    days[100], days[101] = (101, (700, 9), (100, 9)), (102, (100, 9), (700, 9))
    result = of_frame(tmp_path, totals("day", *days), DAILY, metrics=SALES)
    assert check_of(result, "split_over_time").status == "failed"


def test_arms_that_take_turns_are_pointed_to_clusters(tmp_path):
    rows = totals("day", *((day, (500, 20), (500, 20)) for day in range(1, 13)))
    rows = rows[(rows.arm == "new") == (rows.day % 2 == 0)]
    assert "data.cluster" in of_frame(tmp_path, rows, DAILY, metrics=SALES).verdict.next_step
    assert not of_frame(tmp_path, rows, DAILY | {"cluster": "day"}, metrics=SALES).checks.flagged


def test_a_slight_drift_that_makes_the_result_is_a_warning(tmp_path):
    days = [
        (day, (1025, 21), (975, 20)) if day < 8 else (day, (975, 585), (1025, 615))
        for day in range(1, 15)
    ]
    result = of_frame(tmp_path, totals("day", *days), DAILY, metrics=SALES)
    assert result.metrics["sales"].comparisons["new"].outcome == "better"
    assert (result.verdict.decision, check_of(result, "split_over_time").status) == (
        "promising",
        "warning",
    )


def test_a_split_that_differs_by_segment_is_invalid_until_it_is_declared(tmp_path):
    rows, design = reversal("device", "phone", "desk"), {"metrics": SALES, "segments": "device"}
    for strata in ((), "device"):
        result = of_frame(tmp_path, rows, {"size": "users"}, **design, strata=strata)
        assert result.verdict.decision == "invalid"
        assert (
            "20% of the users in “phone” and 80% in “desk”"
            in check_of(result, "split_by_segment").text
        )
    result = of_frame(
        tmp_path, rows, {"size": "users"}, **design, strata="device", allocation="uncontrolled"
    )
    assert result.metrics["sales"].comparisons["new"].lift == pytest.approx(-0.2)
    assert (result.verdict.decision, result.verdict.doubted) == ("inconclusive", "keep-control")
    rows["planned"] = rows.users / 1000
    result = of_frame(
        tmp_path, rows, {"size": "users"}, **design, strata="device", allocation="planned"
    )
    assert (result.verdict.decision, result.checks.flagged) == ("keep-control", [])


def test_the_segment_check_is_pearsons_test(tmp_path):
    rows = totals(
        "device", ("a", (510, 9), (490, 9)), ("b", (300, 9), (345, 9)), ("c", (90, 9), (70, 9))
    )
    result = of_frame(tmp_path, rows, {"size": "users"}, metrics=SALES, segments="device")
    expected = stats.chi2_contingency(rows.users.to_numpy().reshape(3, 2)).pvalue
    assert check_of(result, "split_by_segment").p_value == pytest.approx(expected)


def test_an_arm_of_weight_zero_is_no_arm_unless_it_has_units(tmp_path):
    rows = totals("day", (1, (5000, 200), (5000, 290)))
    rows.loc[2] = (1, "off", 0, 0)
    design = {"metrics": SALES, "allocation": {"control": 1, "new": 1, "off": 0}}
    result = of_frame(tmp_path, rows, {"size": "users"}, **design)
    assert (result.verdict.decision, list(result.arms)) == ("ship", ["control", "new"])
    rows.loc[2, "users"] = 40
    assert of_frame(tmp_path, rows, {"size": "users"}, **design).verdict.decision == "invalid"


def test_a_covariate_that_the_change_moved_is_invalid(tmp_path):
    rows, metrics = spenders(), {"spend": {"type": "mean", "covariate": "before"}}
    groups = [own.before for _, own in rows.groupby("arm")]
    expected = stats.ttest_ind(*groups, equal_var=False).pvalue
    assert check_of(of_frame(tmp_path, rows, metrics=metrics), "balance").p_value == pytest.approx(
        expected
    )
    rows.loc[rows.arm == "new", "before"] *= 0.9
    assert [check.name for check in of_frame(tmp_path, rows, metrics=metrics).checks.failed] == [
        "balance"
    ]
    with pytest.raises(ProblemError, match="its own covariate"):
        of_frame(tmp_path, rows, metrics={"spend": {"type": "mean", "covariate": "Spend"}})


def test_blanks_in_one_arm_hold_back_a_win_and_only_a_loss_that_rests_on_them(tmp_path):
    rows = spenders()
    rows["rating"] = rows.spend.mask((rows.arm == "new") & (rows.spend < 20))
    rating = {"type": "mean", "blank": "missing"}
    result = of_frame(tmp_path, rows, metrics={"rating": rating})
    assert (result.verdict.decision, check_of(result, "missing_values").status) == (
        "promising",
        "warning",
    )
    assert "have a value for rating" in result.verdict.text
    result = of_frame(tmp_path, rows, metrics={"rating": rating | {"better": "lower"}})
    assert result.verdict.decision == "inconclusive"
    rows.loc[rows.arm == "new", "spend"] *= 0.8
    result = of_frame(tmp_path, rows, metrics=SPEND | {"rating": rating | {"guardrail": 0.05}})
    assert result.verdict.decision == "keep-control"
    assert "Warning: the arms differ" in result.verdict.text


@pytest.mark.parametrize(
    ("bots", "value", "decision"),
    [(6, 7919.37, "promising"), (1, 7919.37, "inconclusive"), (10, 611.37, "promising")],
)
def test_a_handful_of_units_that_makes_or_hides_the_verdict_is_a_warning(
    tmp_path, bots, value, decision
):
    rows = spenders(lift=0.96)
    rows.loc[rows.index[1 : 2 * bots : 2], "spend"] = value
    result = of_frame(tmp_path, rows, metrics=SPEND)
    check, share = check_of(result, "outliers"), bots * value / rows.spend.sum()
    assert (result.verdict.decision, check.status) == (decision, "warning")
    assert f"{bots} of the users account" in check.text
    assert f"{share:.0%} of the total for spend" in check.text
    assert str(int(value)) not in check.text.replace(",", "")


def test_outliers_are_found_below_zero_and_in_a_ratios_denominator(tmp_path):
    rows = spenders().assign(visits=lambda rows: 1 + rows.index % 5)
    refunds, crawlers = rows.copy(), rows.copy()
    refunds.loc[0:14:2, "spend"] = -4000
    crawlers.loc[0:14:2, "visits"] = 900
    ratio = {"each": {"type": "ratio", "numerator": "spend", "denominator": "visits"}}
    for broken, metrics in ((refunds, SPEND), (crawlers, ratio)):
        result = of_frame(tmp_path, broken, metrics=metrics)
        assert (result.verdict.doubted, check_of(result, "outliers").status) == ("ship", "warning")


def test_outliers_that_change_nothing_pass(tmp_path):
    rows = spenders(lift=1.3)
    rows.loc[1, "spend"] = 900
    result = of_frame(tmp_path, rows, metrics=SPEND)
    assert (result.verdict.decision, check_of(result, "outliers").status) == ("ship", "passed")


@pytest.mark.parametrize(
    ("old", "new", "decision"),
    [(30, 300, "promising"), (0, 300, "promising"), (300, 30, "inconclusive"), (60, 330, "ship")],
)
def test_a_fivefold_change_is_doubted(old, new, decision):
    result = result_of(rates({"Old": (old, 6000), "New": (new, 6000)}))
    assert result.verdict.decision == decision


def test_a_running_test_allows_for_daily_looks():
    arms = {"Old": (500, 10_250), "New": (500, 9_750)}  # p = 0.0004
    assert result_of(rates(arms)).verdict.decision == "invalid"
    assert result_of(rates(arms, status="running")).verdict.decision == "inconclusive"


def test_a_waiver_stands_beside_the_verdict():
    arms = {"Old": (500, 11_000), "New": (600, 9_000)}
    result = result_of(rates(arms, waive={"Sample ratio": "A cache served Old for an hour."}))
    assert (result.verdict.decision, check_of(result, "sample_ratio").status) == ("ship", "waived")
    assert "A cache served Old for an hour" in result.verdict.text
    assert "waive" not in result_of(rates(arms)).verdict.next_step
    with pytest.raises(ProblemError, match="no check called 'sample_rate'"):
        result_of(rates(arms, waive={"sample_rate": "Typo"}))


@pytest.mark.parametrize("events", [(0, 1), (1, 0), (1, 4)])
@pytest.mark.parametrize(
    "rule",
    [{"rule": "expected-loss", "threshold": 0.001}, {"rule": "probability", "threshold": 0.7}],
)
def test_a_handful_of_events_decides_nothing_under_any_rule(events, rule):
    arms = {"Old": (events[0], 600), "New": (events[1], 600)}
    assert result_of(rates(arms, decision=rule)).verdict.decision == "inconclusive"
