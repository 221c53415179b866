"""The SQL that gives each unit one row, with one value for each metric."""

from collections import Counter
from typing import NamedTuple

from generator.data.guards.cells import CellCheck
from generator.data.plan import Field, MetricFields, ReadPlan
from generator.data.reduce.held_rows import HeldRows
from generator.data.reduce.moments import Series
from generator.data.reduce.rows import ANALYSED, Rows, RowStatus
from generator.data.sql import any_of, indicator, repeatable_sum, select

_FEW_ROWS_A_UNIT = 1.2  # up to this, it is quicker to find the ids that repeat than to group all


class UnitRows(NamedTuple):
    relation: str
    arm_spellings: Counter[str] | None = None  # by rows, where grouping them could hide some


def unit_relation(rows: Rows, checks: list[CellCheck]) -> UnitRows:
    """SQL for one row a unit, with its status and its metrics' values as y0, x0, y1, ..."""
    plan = rows.plan
    kept = ["status", "test", *plan.detail_columns, *plan.subgroup_columns, *plan.trait_columns]
    columns = {name: name for name in (*kept, *plan.count_columns)}
    # Rows that are filtered out may have any number of arms, each of which would be a group.
    filtered = plan.keep or plan.data.where or plan.unit
    columns["arm"] = f"CASE WHEN {ANALYSED} THEN arm ELSE '' END" if filtered else "arm"
    if plan.date:
        columns["last_moment"] = "moment"
    columns["faulty"] = indicator(any_of(check.condition for check in checks))
    columns |= {name: name for name in map(plan.name_of, plan.covariates)}
    columns |= {name: name for name in stage_columns(plan)}
    for number, measure in enumerate(plan.measures):
        columns |= _row_values(plan, number, measure)
    parsed = rows.events.relation if rows.events else rows.relation
    if rows.events:  # a unit is as it was at its first exposure
        for name in single_valued(plan).keys() - {"cluster_id"}:
            columns[name] = f"CASE WHEN later = 0 THEN {columns[name]} END"
    relation, names, spellings = f"({select(columns, parsed)})", list(columns), None
    if plan.unit:
        columns["unit"] = f"CASE WHEN {ANALYSED} THEN unit END"
        if plan.weight and plan.date:  # a unit that returns after a ramp keeps its first weight
            first = "MIN(moment) OVER (PARTITION BY status, test, unit)"
            columns["weight"] = f"CASE WHEN moment > {first} THEN NULL ELSE weight END"
        names = list(_collapsed(plan))
        relation, spellings = _one_row_a_unit(rows, columns, parsed)
    if plan.cluster:
        relation = rows.source.hold(_within_clusters(plan, relation, names))
    return UnitRows(f"{relation} AS units", spellings)


def _one_row_a_unit(rows: Rows, columns: dict[str, str], parsed: str) -> UnitRows:
    plan, collapsed = rows.plan, _collapsed(rows.plan)
    if rows.source.session is None:
        grouped = select(collapsed, f"({select(columns, parsed)}) AS valued")
        return UnitRows(rows.source.hold(f"{grouped} GROUP BY valued.status, test, unit"))
    values = {f"y{number}": measure for number, measure in enumerate(plan.measures)}
    held = HeldRows(
        rows.source.session,
        columns,
        parsed,
        values=values,
        flags=[y for y, measure in values.items() if measure.y.reading == "flag" and not measure.x],
        has_tests=bool(plan.test),
        usual_arms=rows.usual_arms,
    )
    signs = {"row_count": "AVG(row_count)", "rows_differ": "MAX(rows_differ)"}
    (seen,) = rows.source.fetch(select(signs, held.sample({n: collapsed[n] for n in signs})))
    # Each aggregate costs time and memory, so those whose answer is known are left out.
    known = {f"blanks{n}": "0" for n, y in enumerate(values) if y in held.never_blank}
    known |= {} if plan.test else {"test": "''"}
    known |= {} if held.has_faults else {"faulty": "0"}
    known |= {"rows_differ": "1"} if seen["rows_differ"] else {}
    aggregates = {name: sql for name, sql in collapsed.items() if name not in known}
    completed = {name: known.get(name, name) for name in collapsed}
    if (seen["row_count"] or 0) > _FEW_ROWS_A_UNIT:
        return UnitRows(f"({select(completed, held.group_all(aggregates))})", held.arm_spellings)
    alone = {name: name if name in columns else "0" for name in collapsed} | {"row_count": "1"}
    alone |= {
        f"blanks{n}": indicator(f"{y} IS NULL")
        for n, y in enumerate(values)
        if y not in held.never_blank
    }
    units = select(alone, held.relation)
    if repeated := held.group_repeated(aggregates):
        units += f" UNION ALL {select(completed, repeated)}"
    return UnitRows(f"({units})", held.arm_spellings)


def series_of(plan: ReadPlan) -> list[Series]:
    found = []
    for number, measure in enumerate(plan.measures):
        y, x = f"y{number}", f"x{number}" if measure.x else None
        if measure.of:
            y = f"(CASE WHEN of{number} = 1 THEN {y} END)"
        if lone := measure.lone_covariate:
            x = f"(CASE WHEN {y} IS NOT NULL THEN {plan.name_of(lone)} END)"
        binary = measure.metric.kind.is_rate and not x
        found.append(Series(measure.name, y, x, binary, x_optional=bool(lone)))
    return found


def stage_columns(plan: ReadPlan) -> list[str]:
    """The primary metric's value in each part of its window."""
    return [plan.name_of(field) for measure in plan.measures for field in measure.stages]


def single_valued(plan: ReadPlan) -> dict[str, str]:
    """The data's columns in which a unit must have one value, by their name here."""
    columns = filter(None, (*plan.segments.values(), *plan.strata, plan.cluster))
    found = dict(zip(plan.subgroup_columns, (column.name for column in columns), strict=True))
    found |= {plan.name_of(f): f.column.name for f in plan.covariates if not f.is_joined}
    return found if plan.unit else {}


def _row_values(plan: ReadPlan, number: int, measure: MetricFields) -> dict[str, str]:
    def value(field: Field) -> str:
        name = plan.name_of(field)
        is_zeroed = measure.metric.blank == "zero" and not field.is_joined
        return f"COALESCE({name}, 0)" if is_zeroed else name

    y = value(measure.y)
    found = {f"y{number}": y}
    if measure.of:
        is_open = plan.open_columns.get(measure.name)
        of = plan.name_of(measure.of)
        found[f"of{number}"] = f"CASE WHEN {is_open} = 0 THEN {of} END" if is_open else of
    if measure.x:  # a row with either side blank leaves both
        x = value(measure.x)
        found[f"y{number}"] = f"CASE WHEN {x} IS NOT NULL THEN {y} END"
        found[f"x{number}"] = f"CASE WHEN {y} IS NOT NULL THEN {x} END"
    return found


def _collapsed(plan: ReadPlan) -> dict[str, str]:
    two_arms = "MIN(arm) <> MAX(arm)"
    columns = {
        "status": f"CASE WHEN {two_arms} THEN {RowStatus.in_two_arms:d} ELSE status END",
        "test": "test",
        "arm": f"CASE WHEN {two_arms} THEN '' ELSE MIN(arm) END",
        "row_count": "COUNT(*)",
        "faulty": "MAX(faulty)",
    }
    columns |= {name: f"MIN({name})" for name in plan.detail_columns}
    if plan.date:
        columns["last_moment"] = "MAX(last_moment)"
    columns |= {name: f"MAX({name})" for name in (*plan.trait_columns, *plan.subgroup_columns)}
    columns |= {name: f"MAX({name})" for name in (*plan.count_columns, *stage_columns(plan))}
    columns |= {name: f"MAX({name})" for name in map(plan.name_of, plan.covariates)}
    for number, measure in enumerate(plan.measures):
        y, x, metric = f"y{number}", f"x{number}", measure.metric
        divisor = f" / NULLIF(COUNT({y}), 0)" if metric.per_unit == "mean" else ""
        is_whole = measure.y.is_joined  # each of the unit's rows has all of its value
        columns[y] = f"MAX({y})" if metric.kind.is_rate or is_whole else repeatable_sum(y) + divisor
        columns[f"blanks{number}"] = f"COUNT(*) - COUNT({y})"
        if measure.x:
            columns[x] = f"MAX({x})" if is_whole else repeatable_sum(x) + divisor
        if measure.of:
            columns[f"of{number}"] = f"MAX(of{number})"
    amounts = [n for n, measure in enumerate(plan.measures) if not measure.metric.kind.is_rate]
    columns["rows_differ"] = indicator(any_of(f"MIN(y{n}) <> MAX(y{n})" for n in amounts[:1]))
    for name in single_valued(plan):
        given = f"NULLIF({name}, '')" if name in plan.subgroup_columns else name
        columns[f"varies_{name}"] = indicator(f"MIN({given}) <> MAX({name})")
    return columns


def _within_clusters(plan: ReadPlan, units: str, names: list[str]) -> str:
    """Gives each unit its cluster's first date, and leaves out clusters seen in two arms."""
    cluster = "OVER (PARTITION BY status, test, cluster_id)"

    def varies(name: str) -> str:
        return f"{ANALYSED} AND MIN({name}) {cluster} <> MAX({name}) {cluster}"

    columns = {name: name for name in names} | {
        "status": f"CASE WHEN {varies('arm')} THEN {RowStatus.in_two_arms:d} ELSE status END",
        "splits_cluster": indicator(any_of(map(varies, plan.stratum_columns))),
    }
    if plan.date:
        columns["moment"] = f"MIN(moment) {cluster}"
    if plan.weight and plan.date:
        columns["weight"] = f"CASE WHEN moment > MIN(moment) {cluster} THEN NULL ELSE weight END"
    return select(columns, f"{units} AS unclustered")
