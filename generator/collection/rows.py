"""A row for any result, and the count of verdicts and wins over any set of rows."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from generator.model.collection import FlaggedCheck, Overview, ResultRow, Wins
from generator.model.results import DECISIONS, Result
from generator.stats.false_discovery import benjamini_hochberg


def with_wins(rows: Sequence[ResultRow], known: Overview) -> Overview:
    """Gives an overview its rows, counts their verdicts, and corrects the wins for their number."""
    rows = _with_q_values(rows)
    valid = [row for row in rows if row.could_win]
    found = sum(row.decision == "ship" for row in valid)
    surviving = sum(row.q_value is not None and row.q_value <= known.alpha for row in valid)
    decisions = Counter(row.decision for row in rows if not row.is_under_way)
    return replace(
        known,
        verdicts={decision: decisions[decision] for decision in DECISIONS},
        wins=Wins(len(valid), found, surviving) if valid else None,
        rows=tuple(rows),
    )


def is_doubted(result: Result) -> bool:
    """Whether a check warns about the deciding metric."""
    warnings = result.checks.having("warning")
    return any(not check.metrics or result.primary in check.metrics for check in warnings)


def result_row(id: str, date: str | None, result: Result) -> ResultRow:
    """One test's figures on its primary metric, for its leading arm."""
    metric, settings = result.metrics[result.primary], result.settings
    row = ResultRow(
        id=id,
        title=result.title,
        date=date,
        decision=result.verdict.decision,
        arms=len(result.arms),
        size=sum(arm.size for arm in result.arms.values()),
        sample_ratio_p=result.checks.sample_ratio.p_value,
        sample_ratio_passed=result.checks.sample_ratio.passed,
        checks=tuple(
            FlaggedCheck(c.name, c.label, c.status, c.waiver) for c in result.checks.flagged
        ),
        margin=metric.margin,
    )
    if metric.leader is None:
        return row
    leading = metric.comparisons[metric.leader]
    p_value = leading.p_adjusted
    if p_value is not None and settings.correction == "none":
        p_value = min(1.0, p_value * settings.comparisons)
    if row.is_valid:
        arm = result.arms[metric.leader]
        row = replace(
            row,
            leader=metric.leader,
            leader_label=arm.label,
            leader_description=arm.description,
            outcome=leading.outcome,
        )
    return replace(
        row,
        lift=leading.lift,
        lift_interval=leading.lift_interval,
        shrunk_lift=leading.shrunk_lift,
        p_value=p_value,
        detectable_lift=metric.power.detectable_lift if metric.power else None,
    )


def _with_q_values(rows: Sequence[ResultRow]) -> list[ResultRow]:
    """Every valid test is a try. One with no winner claims nothing, so it enters as p = 1."""
    valid = [row for row in rows if row.could_win]
    p_values = [
        row.p_value if row.decision == "ship" and row.p_value is not None else 1.0 for row in valid
    ]
    q_values = dict(zip((row.id for row in valid), benjamini_hochberg(p_values), strict=True))
    return [
        replace(row, q_value=q_values.get(row.id)) if row.decision == "ship" else row
        for row in rows
    ]
