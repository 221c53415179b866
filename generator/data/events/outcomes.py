"""The SQL that gives each exposed unit its values from the logs."""

from dataclasses import dataclass

from generator.data import shares
from generator.data.events.windows import (
    ELAPSED,
    FIRST_EXPOSURE,
    Through,
    in_lookback,
    in_window,
    is_closed,
)
from generator.data.parse.times import Clock
from generator.data.plan import Field, MetricFields, ReadPlan
from generator.data.reduce.rows import Rows, RowStatus
from generator.data.sql import indicator, repeatable_sum, select

# The analysed rows. PostgreSQL would expect `=` to leave almost no rows, and join them in pairs.
JOINABLE = f"status <= {RowStatus.analysed:d}"


@dataclass(frozen=True)
class TimedRows:
    """The exposures, or one log."""

    rows: Rows
    clock: Clock
    unit_key: str  # SQL for an id as every table spells it

    @property
    def relation(self) -> str:
        return self.clock.timed(self.rows.relation)


def first_exposures(exposures: TimedRows) -> str:
    columns = {"exposed_test": "test", "exposed_unit": exposures.unit_key} | FIRST_EXPOSURE
    first = f"{select(columns, exposures.relation)} WHERE {JOINABLE} GROUP BY 1, 2"
    if exposures.rows.source.session is None:
        return first
    return f"SELECT *, CAST(ROW_NUMBER() OVER () AS INTEGER) AS exposed_number FROM ({first})"


def _unit_keys(log: TimedRows) -> tuple[str, ...]:
    """What names an exposed unit. Locally it is a number, which is quicker to hold than an id."""
    return ("exposed_number",) if log.rows.source.session else ("exposed_test", "exposed_unit")


def matched_events(log: TimedRows, exposures: str, cells: dict[str, str]) -> str:
    """A query of the events of exposed units, each beside its unit's first exposure."""
    events = f"{log.relation} JOIN {exposures} AS exposures ON exposed_unit = {log.unit_key}"
    return f"{select(cells, events)} WHERE {JOINABLE}"


def unit_totals(
    plan: ReadPlan, log: TimedRows, exposures: str, through: Through, faulty: str
) -> str:
    """Holds a row for each exposed unit that has any event, with each metric's values."""
    own, keys = log.rows.plan, _unit_keys(log)
    cells = {name: name for name in keys}
    cells |= {own.name_of(field): own.name_of(field) for field in own.fields}
    cells |= {"elapsed": ELAPSED, "faulty": indicator(faulty)}
    cells["is_covered"] = through.reaches("wall", "instant")
    columns = {f"logged_{key}": key for key in keys} | {
        "faulty": "MAX(faulty)",
        "row_count": "COUNT(*)",
        "earlier": "COUNT(CASE WHEN elapsed < 0 THEN 1 END)",
        "since": "COUNT(CASE WHEN elapsed >= 0 THEN 1 END)",
        "undated": "COUNT(*) - COUNT(elapsed)",
    }
    columns |= {name: f"{how}({value})" for name, (how, value) in extremes(log).items()}
    in_log = {measure.name: measure for measure in own.measures}
    for measure in (measure for measure in plan.measures if measure.name in in_log):
        metric, values = measure.metric, _event_values(own, in_log[measure.name])
        windows = [(_sides(measure), in_window(metric))]
        windows += [(measure.lookbacks, in_lookback(metric))]
        windows += [
            (
                (field,),
                in_window(metric.model_copy(update={"after": start, "within": end})),
            )
            for field, (start, end) in zip(measure.stages, metric.stages, strict=False)
        ]
        for fields, window in windows:
            for field, value in zip(fields, values, strict=False):
                columns[plan.name_of(field)] = _total(measure, value, window)
        if metric.blank == "missing":
            blank = f"CASE WHEN {windows[0][1]} THEN {indicator(f'{values[0]} IS NULL')} END"
            columns[f"{plan.name_of(measure.y)}_blank"] = f"MIN({blank})"
    matched, source = matched_events(log, exposures, cells), log.rows.source

    def grouped(rows: str) -> str:
        return f"{select(columns, rows)} GROUP BY {', '.join(keys)}"

    if source.session is None:
        return source.hold(grouped(f"({matched}) AS matched"))
    # A join and a wide grouping do not fit in memory together.
    return shares.hold_grouped(
        source.session, source.hold(matched), "HASH(exposed_number)", grouped
    )


def extremes(log: TimedRows) -> dict[str, tuple[str, str]]:
    """The columns of `unit_totals` that bound each amount, with their aggregate and its value."""
    plan = log.rows.plan
    amounts = [plan.name_of(field) for field in plan.fields if field.reading != "flag"]
    ends = {"low": "MIN", "high": "MAX"}
    return {f"{name}_{end}": (how, name) for name in amounts for end, how in ends.items()}


def unit_outcomes(
    plan: ReadPlan, exposures: str, logs: dict[str, tuple[TimedRows, str]], through: Through
) -> str:
    """SQL for a row for each exposed unit. `logs` has the relation of each one's `unit_totals`."""
    columns = {name: name for name in ("exposed_test", "exposed_unit", *FIRST_EXPOSURE)}
    relation, tables, closed = f"{exposures} AS exposures", {}, {}
    for number, (name, (log, totals)) in enumerate(logs.items()):
        table = f"log{number}"
        match = " AND ".join(f"{table}.logged_{key} = {key}" for key in _unit_keys(log))
        relation += f" LEFT JOIN {totals} AS {table} ON {match}"
        for count, column in plan.event_columns[name].items():
            columns[column] = f"COALESCE({table}.{count}, 0)"
        for key in log.rows.plan.experiment.metrics:
            tables[key] = table
            closed[key] = is_closed(plan.experiment.metrics[key], through, log.clock)
    for measure in (measure for measure in plan.measures if measure.y.is_joined):
        metric, y = measure.metric, plan.name_of(measure.y)
        earlier_steps = [other.name for other in plan.measures if other.y == measure.of]
        has_closed = " AND ".join(closed[name] for name in (measure.name, *earlier_steps))
        known = has_closed
        if metric.blank == "missing":
            known += f" AND COALESCE({tables[measure.name]}.{y}_blank, 0) = 0"
        # No rows add up to zero, but they have no average.
        is_zero = metric.kind.is_rate or metric.per_unit == "sum" or metric.blank == "zero"
        for name in map(plan.name_of, (*_sides(measure), *measure.lookbacks, *measure.stages)):
            value = f"{tables[measure.name]}.{name}"
            value = f"COALESCE({value}, 0)" if is_zero else value
            columns[name] = f"CASE WHEN {known} THEN {value} END"
        columns[plan.open_columns[measure.name]] = indicator(f"NOT ({has_closed})")
    return select(columns, relation)


def joined(exposures: TimedRows, outcomes: str) -> str:
    """The main table's parsed rows, with their unit's outcomes and whether they came `later`."""
    later = indicator("COALESCE(instant > exposed, wall > exposed_wall, exposed_wall IS NOT NULL)")
    return f"""(SELECT timed.*, outcomes.*, {later} AS later FROM {exposures.relation}
        LEFT JOIN {outcomes} AS outcomes
        ON exposed_test = test AND exposed_unit = {exposures.unit_key}) AS joined"""


def _sides(measure: MetricFields) -> tuple[Field, ...]:
    return (measure.y, measure.x) if measure.x and measure.metric.denominator else (measure.y,)


def _event_values(plan: ReadPlan, measure: MetricFields) -> list[str]:
    """What one event adds to each side. As in the main table, a blank takes both out."""
    sides = [plan.name_of(field) for field in _sides(measure)]
    if measure.metric.blank == "zero":
        return [f"COALESCE({side}, 0)" for side in sides]
    if len(sides) == 1:
        return sides
    both = " AND ".join(f"{side} IS NOT NULL" for side in sides)
    return [f"CASE WHEN {both} THEN {side} END" for side in sides]


def _total(measure: MetricFields, value: str, window: str) -> str:
    counted = f"(CASE WHEN {window} THEN {value} END)"
    if measure.metric.kind.is_rate:
        return f"MAX({counted})"
    divisor = f" / NULLIF(COUNT({counted}), 0)" if measure.metric.per_unit == "mean" else ""
    return repeatable_sum(counted) + divisor
