"""The passes over the exposures and each log, which end in a table of every unit's outcomes."""

from collections.abc import Iterator
from dataclasses import replace

from generator.data.events import outcomes, windows
from generator.data.events.definitions import EACH_ROW, blaming_log, log_experiment
from generator.data.events.outcomes import TimedRows
from generator.data.guards.cells import CellCheck, checks_of, explain, find_faults
from generator.data.guards.copied_rows import refuse_doubled_log
from generator.data.guards.event_times import refuse_early_end, unstated_zones
from generator.data.guards.missing_codes import doubtful_codes
from generator.data.guards.mixed_units import mixed_units, unit_columns
from generator.data.guards.unmatched_ids import no_match, refuse_lost_zeros
from generator.data.parse import ids
from generator.data.parse.number_formats import infer_formats
from generator.data.parse.times import read_clock, time_fault
from generator.data.parse.vocabulary import read_vocabulary
from generator.data.plan import ReadPlan, find_column, resolve
from generator.data.reduce.rows import JoinedEvents, Rows
from generator.data.source import Column, Record, Source
from generator.data.sql import any_of, select
from generator.names import bare_name
from generator.problems import Problem, ProblemError, raise_any


def with_events(rows: Rows) -> Rows:
    """The exposures' rows, joined to what each unit did in the logs."""
    plan, source = rows.plan, rows.source
    assert plan.date
    assert plan.unit
    logs = {name: _Log(plan, name, source.logs[name]) for name in plan.data.events}
    units = [plan.unit, *(log.unit for log in logs.values())]
    as_text = any(column.kind != "integer" for column in units)

    def key(column: Column) -> str:
        return "unit" if column.kind == "text" or not as_text else replace(column, sql="unit").text

    exposures = TimedRows(rows, read_clock(source, plan.date, plan.data), key(plan.unit))
    _refuse_unreadable_times(exposures)
    through = windows.through_of(
        plan.data, [exposures.clock, *(log.clock for log in logs.values())]
    )
    totals, first = {}, source.hold(outcomes.first_exposures(exposures))
    exposed = source.head([plan.unit])[plan.unit]
    for name, log in logs.items():
        metrics = {m.name: plan.experiment.metrics[m.name] for m in log.rows.plan.measures}
        for metric_name, metric in metrics.items():
            windows.refuse_parts_of_days(metric_name, metric, [exposures.clock, log.clock])
        timed = TimedRows(log.rows, log.clock, key(log.unit))
        events = (
            f"({outcomes.matched_events(timed, first, {'elapsed': windows.ELAPSED})}) AS matched"
        )
        raise_any(
            unstated_zones(exposures.clock, log.clock, name, metrics.values(), source, events)
        )
        with blaming_log(name):
            if not plan.data.through:
                refuse_early_end(log.clock, metrics.values(), exposures.clock, through.wall)
            totals[name] = log.totals(plan, first, exposed, through, key(log.unit))
    held = source.hold(outcomes.unit_outcomes(plan, first, totals, through))
    read = {name: log.clock.row_count for name, log in logs.items()}
    return replace(rows, events=JoinedEvents(outcomes.joined(exposures, held), through.day, read))


def log_columns(name: str, source: Source) -> list[Column]:
    """A log's columns, and two that count its rows: one unnamed, and one named as the log is."""
    taken = {bare_name(column.name) for column in source.columns}
    counting = [each for each in (EACH_ROW, name) if bare_name(each) not in taken]
    return [*source.columns, *(Column(each, "kept", "integer") for each in counting)]


class _Log:
    def __init__(self, main: ReadPlan, name: str, source: Source) -> None:
        experiment = log_experiment(main.experiment, name)
        assert experiment.data
        with blaming_log(name):
            date = find_column(source.columns, main.data.events[name].date, ("data", "date"))
            source.columns = log_columns(name, source)
            plan = resolve(experiment, experiment.data, source.columns)
            assert plan.unit
            self.unit = plan.unit
            numeric = [field.column for field in plan.fields]
            self._head = source.head([*numeric, *unit_columns(plan, source.columns), plan.unit])
            if example := ids.zeroed_example(self._head[plan.unit]):
                raise ProblemError(ids.rounded(plan.unit, example))
            self._samples = {column: set(self._head[column]) for column in numeric}
            formats = infer_formats(plan, source, self._samples)
            self.rows = Rows(plan, source, read_vocabulary(plan, source), formats)
            self.clock = read_clock(source, date, experiment.data)

    def totals(
        self, main: ReadPlan, first: str, exposed: list[str], through: windows.Through, key: str
    ) -> tuple[TimedRows, str]:
        """The log as it was read in the end, and a relation with its totals for each unit."""
        rows, source = self.rows, self.rows.source
        refuse_lost_zeros(exposed, self._head[self.unit], self.unit)
        checks = checks_of(rows.plan)
        faulty = any_of([*(check.condition for check in checks), self.clock.is_unreadable])
        while True:
            log = TimedRows(rows, self.clock, key)
            held = outcomes.unit_totals(main, log, first, through, faulty)
            census = _census(log, held)
            faults = find_faults(rows, checks).get("", {}) if census["faulty"] else {}
            for check, examples in faults.items():
                if check.column in self._samples and check.column.kind == "text":
                    self._samples[check.column] |= examples
            if (formats := infer_formats(rows.plan, source, self._samples)) == rows.notations:
                break
            rows = replace(rows, notations=formats)
        raise_any(explain(rows, check, examples) for check, examples in faults.items())
        if census["faulty"]:
            _refuse_unreadable_times(log, f"JOIN {first} AS exposures ON exposed_unit = {key}")
        if exposed and not census["row_count"]:
            raise ProblemError(no_match(exposed, self._head[self.unit], self.unit))
        refuse_doubled_log(rows, self.clock)
        raise_any(self._doubts(rows, census))
        return log, held

    def _doubts(self, rows: Rows, census: Record) -> Iterator[Problem]:
        yield from (problem for _, problem in mixed_units(rows, self._head))
        for measure in rows.plan.measures:
            low = f"{rows.plan.name_of(measure.y)}_low"
            if census["row_count"] and census.get(low, 0) is None and not measure.metric.blank:
                cause = f"Column '{measure.y.column.name}' is blank for every unit in the test."
                remedy = "Check the export. If that does mean zero, give the metric `blank: zero`."
                yield Problem(cause, remedy, ("metrics", measure.name))
        extremes = {value for name, value in census.items() if name.endswith(("_low", "_high"))}
        yield from doubtful_codes(rows, self._head, extremes - {None})


def _census(log: TimedRows, totals: str) -> Record:
    columns = {"faulty": "MAX(faulty)", "row_count": "SUM(row_count)"}
    columns |= {name: f"{how}({name})" for name, (how, _) in outcomes.extremes(log).items()}
    (census,) = log.rows.source.fetch(select(columns, f"{totals} AS totals"))
    return census


def _refuse_unreadable_times(table: TimedRows, joined: str = "") -> None:
    clock = table.clock
    if not clock.unreadable:
        return
    rows = f"{table.relation} {joined} WHERE {outcomes.JOINABLE} AND {clock.is_unreadable}"
    cells = {"example": clock.column.text, "zone": "written_zone"}
    for row in list(table.rows.source.fetch(f"{select(cells, rows)} ORDER BY 1 LIMIT 1")):
        check = CellCheck("", clock.column, *time_fault(row["zone"]), ("data", "date"))
        raise ProblemError(explain(table.rows, check, {row["example"]}))
