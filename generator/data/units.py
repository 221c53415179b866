"""The SQL that gives each unit one row, with one value for each metric."""

from generator.data.checks import Check
from generator.data.plan import Measure, Plan
from generator.data.rows import Fate, Rows
from generator.data.sql import any_of, indicator, repeatable_sum, select

_ANALYSED = f"fate = {Fate.analysed:d}"
_PLACE_DIGITS = 16


def unit_relation(rows: Rows, checks: list[Check]) -> str:
    """Has y0, x0, y1, ... for the metrics. Rows that are left out stay, with their fate."""
    plan = rows.plan
    columns = {name: name for name in ("fate", "test", "place", "label", "started", "moment")}
    columns |= {name: name for name in (*segment_columns(plan), *trait_columns(plan))}
    columns["arm"] = f"CASE WHEN {_ANALYSED} THEN arm ELSE '' END"
    # With its place in front, the least title is the first.
    columns["title"] = f"CAST({10 ** (_PLACE_DIGITS - 1)} + place AS VARCHAR) || title"
    columns["weight"] = plan.name_of(plan.weight) if plan.weight else "CAST(NULL AS DOUBLE)"
    columns["faulty"] = indicator(any_of(check.condition for check in checks))
    for number, measure in enumerate(plan.measures):
        columns |= _row_values(plan, number, measure)
    if not plan.unit:
        return f"({select(columns | {'row_count': '1'}, rows.relation)}) AS units"
    columns["unit"] = f"CASE WHEN {_ANALYSED} THEN unit END"
    return f"{rows.source.hold(_collapsed(plan, select(columns, rows.relation)))} AS units"


def split_title(title: str) -> tuple[int, str]:
    return int(title[1:_PLACE_DIGITS]), title[_PLACE_DIGITS:]


def segment_columns(plan: Plan) -> list[str]:
    return [f"s{number}" for number in range(len(plan.segments))]


def trait_columns(plan: Plan) -> list[str]:
    return [f"t{number}" for number in range(len(plan.traits))]


def single_valued(plan: Plan) -> dict[str, str]:
    """The data's columns in which a unit must have one value, by their name here."""
    found = dict(zip(segment_columns(plan), (c.name for c in plan.segments.values()), strict=True))
    for number, measure in enumerate(plan.measures):
        if measure.x and measure.metric.covariate:
            found[f"x{number}"] = measure.x.column.name
    return found if plan.unit else {}


def _row_values(plan: Plan, number: int, measure: Measure) -> dict[str, str]:
    y = plan.name_of(measure.y)
    found = {f"y{number}": y}
    if measure.of:
        found[f"of{number}"] = plan.name_of(measure.of)
    if measure.x:
        found[f"x{number}"] = x = plan.name_of(measure.x)
        if measure.metric.type == "ratio":  # a row with either side blank leaves both
            found[f"y{number}"] = f"CASE WHEN {x} IS NOT NULL THEN {y} END"
            found[f"x{number}"] = f"CASE WHEN {y} IS NOT NULL THEN {x} END"
    return found


def _collapsed(plan: Plan, rows: str) -> str:
    """Only what the plan uses is aggregated: each aggregate takes memory for every unit."""
    two_arms = "MIN(arm) <> MAX(arm)"
    columns = {
        "fate": f"CASE WHEN {two_arms} THEN {Fate.in_two_arms:d} ELSE fate END",
        "test": "test",
        "arm": f"CASE WHEN {two_arms} THEN '' ELSE MIN(arm) END",
        "row_count": "COUNT(*)",
        "faulty": "MAX(faulty)",
        "place": "MIN(place)" if plan.ordered else "0",
    }
    least = (
        ("label", plan.label, "TEXT"),
        ("title", plan.title, "TEXT"),
        ("started", plan.started, "INTEGER"),
        ("moment", plan.date, "INTEGER"),
        ("weight", plan.weight, "DOUBLE"),
    )
    columns |= {
        name: f"MIN({name})" if used else f"CAST(NULL AS {kind})" for name, used, kind in least
    }
    columns |= {name: f"MAX({name})" for name in (*trait_columns(plan), *segment_columns(plan))}
    for number, measure in enumerate(plan.measures):
        y, x, metric = f"y{number}", f"x{number}", measure.metric
        divisor = f" / NULLIF(COUNT({y}), 0)" if metric.per_unit == "mean" else ""
        columns[y] = f"MAX({y})" if metric.type == "rate" else repeatable_sum(y) + divisor
        columns[f"blanks{number}"] = f"COUNT(*) - COUNT({y})"
        if measure.x:
            columns[x] = f"MAX({x})" if metric.covariate else repeatable_sum(x) + divisor
        if measure.of:
            columns[f"of{number}"] = f"MAX(of{number})"
    for name in single_valued(plan):
        given = f"NULLIF({name}, '')" if name in segment_columns(plan) else name
        columns[f"varies_{name}"] = indicator(f"MIN({given}) <> MAX({name})")
    return f"{select(columns, f'({rows}) AS valued')} GROUP BY valued.fate, test, unit"
