"""Stops at a log that names the arm on exposures alone, whose other rows would all be left out."""

from collections.abc import Sequence

from generator.data.reduce.rows import Rows, RowStatus
from generator.data.reduce.summaries import RawSummary
from generator.data.sql import indicator, select
from generator.problems import Problem, ProblemError


def refuse_unassigned_outcomes(rows: Rows, summaries: Sequence[RawSummary]) -> None:
    """Refuses where most of the test's units that had an outcome have it on a row with no arm."""
    plan = rows.plan
    if plan.size or not (plan.unit and plan.arm and plan.own_measures):
        return
    measure = plan.own_measures[0]
    surely_counted = max((_with_outcome(summary, measure.name) for summary in summaries), default=0)
    if sum(summary.counts["no_arm"] for summary in summaries) <= surely_counted:
        return  # too few rows to matter, so no pass is needed
    placed, unplaced = (f"status = {s:d}" for s in (RowStatus.analysed, RowStatus.no_arm))
    happened = f"{plan.name_of(measure.y)} <> 0"
    marks = {
        "in_test": placed,
        "counted": f"{placed} AND {happened}",
        "lost": f"{unplaced} AND arm = '' AND {happened}",
    }
    by_unit = select({name: f"MAX({indicator(sql)})" for name, sql in marks.items()}, rows.relation)
    totals = {"counted": "SUM(counted)", "lost": "SUM(lost * (1 - counted))"}
    units = f"({by_unit} GROUP BY unit) AS units"
    (found,) = rows.source.fetch(f"{select(totals, units)} WHERE in_test = 1")
    if (found["lost"] or 0) > (found["counted"] or 0):
        cause = f"{int(found['lost']):,} units in the test have '{measure.name}' only on rows with "
        cause += f"no '{plan.arm.name}', which would be left out."
        remedy = "Choose the rows of exposure with `data.keep`, and name the same table under "
        remedy += "`data.events`. `liftlog new SLUG --data FILE` writes that definition."
        raise ProblemError(Problem(cause, remedy, ("data", "variant")))


def _with_outcome(summary: RawSummary, metric: str) -> float:
    """The analysed units whose value is not zero. For a rate, that is its total."""
    samples = (arm.samples[metric] for arm in summary.arms.values() if metric in arm.samples)
    return sum(each.total if each.nonzero is None else each.nonzero for each in samples)
