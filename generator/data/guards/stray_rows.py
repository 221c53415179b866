"""Stops at a heading or a second header among rows with `success`, where any other word is a no."""

from collections.abc import Sequence

from generator.data.guards.cells import CellCheck, explain, find_faults
from generator.data.parse.numbers import NO_NUMBER
from generator.data.plan import Field
from generator.data.reduce.rows import Rows
from generator.data.reduce.summaries import RawSummary
from generator.data.sql import among
from generator.names import bare_name, find, fold
from generator.problems import ProblemError

_LEAST_REAL_ARM = 10  # units; beside smaller arms, one of a single unit is no surprise
_FAULT = "no other unit has, so the row may be a note or the header of another table"
_REMEDY = "Delete it and any table under it, or correct its spelling."


def refuse_stray_rows(rows: Rows, summaries: Sequence[RawSummary]) -> None:
    """Such a row makes an arm of its own, and any rows under it may join the real arms unseen."""
    plan = rows.plan
    worded = [field for field in plan.fields if field.success]
    if plan.size or plan.test or not (plan.arm and worded and rows.source.sheets):
        return
    sizes = {name: arm.size for summary in summaries for name, arm in summary.arms.items()}
    if max(sizes.values(), default=0) < _LEAST_REAL_ARM:
        return
    if lone := {arm for arm, size in sizes.items() if size == 1 and not find(arm, plan.named_arms)}:
        remedy = f"{_REMEDY} If it is a real arm, list it under `variants`."
        check = CellCheck("", plan.arm, _FAULT, remedy, ("data", "variant"))
        raise ProblemError(explain(rows, check, lone))
    for field in worded if plan.data.arms else ():
        _refuse_stray_outcomes(rows, field)


def _refuse_stray_outcomes(rows: Rows, field: Field) -> None:
    """In an arm's own file, it shows as a lone outcome that is a column's name, or is no word."""
    column, spellings = field.column, rows.vocabulary.outcome_rows[field.column]
    won, missing = rows.vocabulary.outcomes[field]
    lone = {text for text, count in spellings.items() if count <= rows.source.sheets} - won
    if not all(map(_is_word, spellings.keys() - lone - missing)):
        return
    strays = {
        text
        for text in lone - missing - {column.name}  # the same header again is skipped
        if fold(text) not in NO_NUMBER
        if bare_name(text) == bare_name(column.name) or not _is_word(text)
    }
    if not strays:
        return
    remedy = f"{_REMEDY} If it means no answer, list it under the metric's `missing`."
    check = CellCheck(among(column.text, strays), column, _FAULT, remedy, field.key)
    for faults in find_faults(rows, [check]).values():
        raise ProblemError(explain(rows, check, faults[check]))


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text))
