"""Stops at a heading or a second header among rows with `success`, where any other word is a no."""

from collections.abc import Sequence

from generator.data.guards.cells import CellCheck, explain
from generator.data.reduce.rows import Rows
from generator.data.reduce.summaries import RawSummary
from generator.names import find
from generator.problems import ProblemError

_LEAST_REAL_ARM = 10  # units; beside smaller arms, one of a single unit is no surprise


def refuse_stray_rows(rows: Rows, summaries: Sequence[RawSummary]) -> None:
    """Such a row makes an arm of its own, and any rows under it may join the real arms unseen."""
    plan = rows.plan
    has_words = any(field.success for field in plan.fields)
    if plan.size or plan.test or not (plan.arm and has_words and rows.source.sheets):
        return
    sizes = {name: arm.size for summary in summaries for name, arm in summary.arms.items()}
    lone = {name for name, size in sizes.items() if size == 1 and not find(name, plan.named_arms)}
    if lone and max(sizes.values()) >= _LEAST_REAL_ARM:
        fault = "no other unit has, so the row may be a note or the header of another table"
        remedy = "Delete it and any table under it, or correct its spelling. "
        remedy += "If it is a real arm, list it under `variants`."
        check = CellCheck("", plan.arm, fault, remedy, ("data", "variant"))
        raise ProblemError(explain(rows, check, lone))
