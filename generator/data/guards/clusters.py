"""Notices a column that may be what was randomised, such as the account that users belong to."""

import math
from collections import Counter

from generator.data.parse.column_names import looks_like_group, looks_like_id
from generator.data.parse.numbers import ABSENT
from generator.data.plan import ReadPlan
from generator.data.source import SOURCE, Column, Source
from generator.data.sql import among, indicator, literal, select, values
from generator.problems import Problem, raise_any

_ROWS_LOOKED_AT = 10_000  # from the top, and as many again that are not in the top row's arm
_COLUMNS_AT_ONCE = 24  # each cell is picked from among them
_LEAST_FILLED = 0.9
_MOST_CROSSING = 0.1  # of the values that would be in two arms by chance
_LEAST_SURPRISE = 14  # minus the log of the chance that so many stay within their arms

ValueCounts = Counter[tuple[int, bool]]  # values, by their units and whether they cross arms


def refuse_undeclared_clusters(plan: ReadPlan, source: Source, kept: str) -> None:
    """Units of one cluster are alike, so counting them apart would turn noise into a result."""
    if plan.data.cluster or not plan.arm or plan.experiment.uncontrolled:
        return
    used = {plan.arm, plan.test, plan.label, plan.title, plan.date, plan.started, plan.unit}
    used |= {field.column for field in plan.fields}
    candidates = [
        column
        for column in source.columns
        if column not in used and column.kind != "boolean"
        # Every row of totals holds many units, so there only a name can tell.
        if not plan.size or looks_like_group(column.name)
        if plan.unit or not (plan.data.unit_id and looks_like_id(column.name))
    ]
    if not candidates:
        return
    top = _top_rows(plan, plan.arm, source, candidates, kept)
    *histograms, arms = _value_counts(
        source, top, [*(column.sql for column in candidates), "arm"], bool(plan.unit)
    )
    found = [
        column
        for column, own in zip(candidates, histograms, strict=True)
        if _is_cluster(own, arms, bool(plan.size))
    ]
    if found:
        name = max(found, key=lambda column: looks_like_group(column.name)).name
        cause = f"Each value of '{name}' holds several units, and lies within one arm."
        remedy = (
            f"If that is what was randomised, set `data.cluster: {name}`. "
            "If each unit was assigned on its own, set `cluster: none`."
        )
        raise_any([Problem(cause, remedy, ("data",))])


def _top_rows(
    plan: ReadPlan, arm: Column, source: Source, candidates: list[Column], condition: str
) -> str:
    """A relation with each candidate's text. A file may be sorted by arm, so it has two parts."""
    name = f"LOWER(TRIM({arm.text}))"
    placed = f"{condition} AND {name} <> ''"
    tops = list(source.fetch(f"SELECT {name} AS arm FROM {SOURCE} WHERE {placed} LIMIT 1"))
    columns = {"test": plan.test.text if plan.test else "''", "arm": name}
    columns["unit"] = plan.unit.text if plan.unit else "''"
    rows = select(columns | {column.sql: column.text for column in candidates}, SOURCE)
    first = literal(tops[0]["arm"] if tops else "")
    halves = (
        f"SELECT * FROM ({rows} WHERE {placed} AND {name} {sign} {first} LIMIT {_ROWS_LOOKED_AT}) "
        "AS half"
        for sign in ("=", "<>")
    )
    return source.hold(" UNION ALL ".join(halves))


def _value_counts(source: Source, top: str, columns: list[str], has_ids: bool) -> list[ValueCounts]:
    """How the values of each column fall among the arms."""
    found: list[ValueCounts] = [Counter() for _ in columns]
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        some = dict(enumerate(columns[start : start + _COLUMNS_AT_ONCE], start))
        value = " ".join(f"WHEN {place} THEN {column}" for place, column in some.items())
        places = values("places", ["which"], ([place] for place in some))
        cells = f"""SELECT which, test, arm, unit, CASE which {value} END AS cell
            FROM {top} AS top CROSS JOIN {places}"""
        grouped = f"""SELECT which, cell, {indicator("MIN(arm) <> MAX(arm)")} AS crosses,
                COUNT({"DISTINCT unit" if has_ids else "*"}) AS units
            FROM ({cells}) AS cells GROUP BY which, test, cell"""
        # A share, such as a planned weight, cannot name a cluster.
        is_name = f"NOT ({among('LOWER(cell)', ABSENT)} OR cell LIKE '0.%')"
        for row in source.fetch(f"""SELECT which, units, crosses, COUNT(*) AS value_count
                FROM ({grouped}) AS grouped WHERE which = {len(columns) - 1} OR {is_name}
                GROUP BY which, units, crosses"""):
            found[row["which"]][row["units"], bool(row["crosses"])] += row["value_count"]
    return found


def _is_cluster(values: ValueCounts, arms: ValueCounts, are_totals: bool) -> bool:
    whole, covered = (
        sum(units * count for (units, _), count in own.items()) for own in (arms, values)
    )
    if not whole:  # no row has an id, which a later message explains
        return False
    # A column with one value to an arm is only another name for it.
    if arms.total() < 2 or values.total() < 2 * arms.total() or covered < _LEAST_FILLED * whole:
        return False
    crossing = sum(count for (_, crosses), count in values.items() if crosses)
    if are_totals:
        return not crossing
    stays = max(0.5, max(units for units, _ in arms) / whole)  # that one more unit shares an arm
    by_chance = sum(count * (1 - stays ** (units - 1)) for (units, _), count in values.items())
    surprise = (covered - values.total()) * -math.log(stays)
    return crossing <= _MOST_CROSSING * by_chance and surprise >= _LEAST_SURPRISE
