"""Notices rows that are not independent: several for each user or store, and no `unit_id`."""

from generator.data.parse.column_names import looks_like_group, looks_like_id
from generator.data.parse.numbers import ABSENT
from generator.data.plan import ReadPlan
from generator.data.source import SOURCE, Column, Source
from generator.data.sql import among
from generator.problems import Problem, raise_any

_ROWS_LOOKED_AT = 100_000


def refuse_repeated_units(plan: ReadPlan, source: Source, kept: str) -> None:
    """Refuses ids that repeat within arms, which would make a result look too certain."""
    settled = plan.size and (plan.data.cluster or plan.experiment.uncontrolled)
    if plan.data.unit_id or not plan.arm or settled:
        return
    used = {plan.arm, plan.test, plan.label, plan.date, plan.cluster, *plan.segments.values()}
    used |= {*plan.strata, *(field.column for field in plan.fields)}
    candidates = [
        column
        for column in source.columns
        if looks_like_id(column.name) and column not in used
        if not (plan.data.cluster and looks_like_group(column.name))
    ]
    raise_any(
        Problem(
            f"Values of '{column.name}' repeat, each within one arm, so rows are not independent.",
            _remedy(plan, column.name),
            ("data",),
        )
        for column in candidates
        if _repeats_within_arms(plan, plan.arm, column, source, kept)
    )


def _remedy(plan: ReadPlan, name: str) -> str:
    cluster = f"If it is what was randomised, and holds many units, set `data.cluster: {name}`."
    unit = f"If it names each unit, set `data.unit_id: {name}`."
    if plan.size:
        return f"{cluster} If each unit was assigned on its own, set `cluster: none`."
    either = f"{cluster} {unit}" if looks_like_group(name) else f"{unit} {cluster}"
    return f"{either} If rows really were assigned one by one, set `unit_id: none`."


def _repeats_within_arms(
    plan: ReadPlan, arm: Column, column: Column, source: Source, condition: str
) -> bool:
    test = plan.test.text if plan.test else "''"
    rows = f"""SELECT {test} AS test, {column.text} AS id, LOWER(TRIM({arm.text})) AS arm
        FROM {SOURCE} WHERE {condition} AND {arm.text} <> ''
        AND NOT {among(f"LOWER({column.text})", ABSENT)} AND {column.sql} IS NOT NULL"""
    # The top of a file sorted by arm has one arm, in which anything would seem to stay.
    for limit in (f"LIMIT {_ROWS_LOOKED_AT}", ""):
        (found,) = source.fetch(f"""SELECT COUNT(*) AS ids, SUM(row_count) AS row_count,
            COUNT(DISTINCT test || CHR(9) || low) AS arms, COUNT(DISTINCT test) AS tests,
            COUNT(CASE WHEN low = high THEN 1 END) AS within,
            COUNT(CASE WHEN row_count > 1 THEN 1 END) AS repeated
            FROM (SELECT test, id, COUNT(*) AS row_count, MIN(arm) AS low, MAX(arm) AS high
                FROM ({rows} {limit}) AS top GROUP BY test, id) AS ids""")
        # An id that goes with the arm, such as a campaign's, is only another name for it.
        few = found["ids"] < 2 * found["arms"]
        if not found["repeated"] or few or found["within"] < 0.9 * found["ids"]:
            return False
        if found["arms"] > found["tests"] or found["row_count"] < _ROWS_LOOKED_AT:
            break
    return True
