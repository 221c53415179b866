"""ASOS's 78 tests, four metrics each, over time (Liu, Cardoso, Couturier and McCoy 2021)."""

import pandas as pd
import pytest
from scipy import stats

from generator.data.summarise import summarise_collection
from generator.definition.schema import Experiment
from tests.analysis.shortcuts import assert_complete, result_of

METRICS = (1, 2, 3, 4)
COLUMNS = ", ".join(
    f"max({moment}) FILTER (metric_id = {metric}) AS {moment}_{metric}"
    for metric in METRICS
    for moment in ("mean", "variance")
)
QUERY = f"""
    SELECT experiment_id, arm, time_since_start, max(users) AS users, {COLUMNS}
    FROM (
        SELECT *, 'control' AS arm, count_c AS users, mean_c AS mean, variance_c AS variance
        FROM asos
        UNION ALL
        SELECT *, 'Treatment ' || variant_id, count_t, mean_t, variance_t FROM asos
    )
    GROUP BY ALL
"""


@pytest.fixture(scope="module")
def results(public_data):
    path = public_data("asos.csv")
    data = {"tables": {"asos": path.name}, "query": QUERY, "variant": "arm", "size": "users"}
    experiment = Experiment(
        title="ASOS",
        collection={"id": "experiment_id"},
        data=data | {"date": "time_since_start", "cumulative": True},
        metrics={
            str(metric): {
                "type": "mean",
                "mean": f"mean_{metric}",
                "variance": f"variance_{metric}",
            }
            for metric in METRICS
        },
    )
    members = summarise_collection(experiment, path.parent)
    return {member.id: result_of((experiment, member.evidence)) for member in members}


def test_every_test_is_analysed_over_time(results):
    assert len(results) == 78
    for result in results.values():
        assert_complete(result)
        assert all(metric.timeline for metric in result.metrics.values())


def test_final_estimates_match_scipy(results, public_data):
    rows = pd.read_csv(public_data("asos.csv"), dtype={"experiment_id": str})
    last = rows.groupby("experiment_id").time_since_start.transform("max")
    final = rows[rows.time_since_start == last].dropna()
    assert len(final) > 350
    for row in final.itertuples():
        metric = results[row.experiment_id].metrics[str(row.metric_id)]
        found = metric.comparisons[f"Treatment {row.variant_id}"]
        treatment = row.mean_t, row.variance_t**0.5, row.count_t
        control = row.mean_c, row.variance_c**0.5, row.count_c
        expected = stats.ttest_ind_from_stats(*treatment, *control, equal_var=False).pvalue
        assert found.difference == pytest.approx(row.mean_t - row.mean_c)
        assert found.p_value == pytest.approx(expected, rel=1e-5, abs=1e-100)


def test_splits_that_changed_by_date_are_those_that_scipy_finds(results, public_data):
    rows = pd.read_csv(public_data("asos.csv"), dtype={"experiment_id": str})
    changed = set()
    for name, test in rows[rows.metric_id == 1].groupby("experiment_id"):
        totals = test.pivot_table("count_t", "time_since_start", "variant_id")
        totals["control"] = test.groupby("time_since_start").count_c.max()
        totals = totals.ffill().fillna(0)
        new = totals.diff().fillna(totals).clip(lower=0)
        if stats.chi2_contingency(new[new.sum(axis=1) > 0], correction=False).pvalue < 0.001:
            changed.add(name)
    failed = {
        name
        for name, result in results.items()
        if "split_over_time" in [check.name for check in result.checks.failed]
    }
    assert len(changed) == 5
    assert failed == changed
