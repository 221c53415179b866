"""From an experiment's files or database to summaries. Rows go no further than this package."""

import datetime
import decimal
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from generator.data.events.definitions import log_experiment
from generator.data.events.reading import log_columns
from generator.data.guards.cells import explain, public_fault
from generator.data.guards.conflicts import conflicts
from generator.data.needs import amount_columns, without_absent_guardrails
from generator.data.parse.dates import shown
from generator.data.parse.vocabulary import tidied
from generator.data.plan import ReadPlan, resolve
from generator.data.read.opening import open_source
from generator.data.reduce.reduction import RawSummaries, reduce
from generator.data.reduce.rows import PLACE_DIGITS, Rows
from generator.data.reduce.summaries import RawSummary, arm_problems, finish
from generator.data.reduce.sums import DIGITS
from generator.data.source import Source
from generator.definition.schema import Experiment
from generator.model.life import Period
from generator.model.planned import Waiting
from generator.model.summaries import Evidence, Member
from generator.names import find, listed, natural_key, suggest
from generator.notation import is_ambiguous
from generator.problems import Key, Problem, raise_any

T = TypeVar("T")


@dataclass(frozen=True)
class OpenWindows(Problem):
    """No fault in a running test, whose page says how far it has come."""

    waiting: Waiting | None = field(default=None, compare=False)


def summarise(
    experiment: Experiment,
    folder: Path,
    frame: object = None,
    on_open: Callable[[], object] = lambda: None,
) -> Evidence:
    """One experiment's summaries. Its paths start from `folder`; `frame` replaces `data.path`.

    After `on_open`, the work is mostly SQL, which leaves Python free for another thread.
    """
    alone = experiment.model_copy(update={"collection": None})
    return _run(alone, folder, frame, _evidence, on_open)


def summarise_collection(
    experiment: Experiment, folder: Path, frame: object = None
) -> list[Member]:
    """Each test's summaries, in the order of their ids, or the reason why it has none."""
    return _run(experiment, folder, frame, _members)


def _run(
    experiment: Experiment,
    folder: Path,
    frame: object,
    conclude: Callable[[Rows, RawSummaries], T],
    on_open: Callable[[], object] = lambda: None,
) -> T:
    data = experiment.data
    assert data
    raise_any(conflicts(experiment.without(experiment.guardrails), data))

    opened = open_source(experiment, data, folder, frame)
    with opened as source, decimal.localcontext(decimal.Context(prec=DIGITS)):
        experiment = without_absent_guardrails(experiment, data, source.columns)
        for name, log in source.logs.items():
            own = log_experiment(experiment, name)
            assert own.data
            found = without_absent_guardrails(own, own.data, log_columns(name, log))
            experiment = experiment.without(own.metrics.keys() - found.metrics.keys())
        raise_any(conflicts(experiment, data))
        on_open()

        def work(own: Source) -> T:
            return conclude(*reduce(resolve(experiment, data, own.columns), own))

        amounts = amount_columns(resolve(experiment, data, source.columns))
        done = source.attempt_with_doubles(amounts, work)
        return work(source) if done is None else done


def _evidence(rows: Rows, summaries: RawSummaries) -> Evidence:
    plan, summary = rows.plan, summaries.get("", RawSummary())
    raise_any(_problems(rows, summary))
    evidence = _dated(rows, summary)
    named: dict[str, Key] = {name: ("variants", name) for name in plan.experiment.variants}
    named |= {name: ("data", "arms", name) for name in plan.data.arms}
    raise_any(
        Problem(f"No row is in arm '{name}'.", suggest(name, evidence.arms), key)
        for name, key in named.items()
        if not find(name, evidence.arms)
    )
    return evidence


def _dated(rows: Rows, summary: RawSummary) -> Evidence:
    """The evidence, with the first and last date of its rows unless they give elapsed time."""
    evidence, column = finish(rows.plan, summary), rows.plan.date
    if not (column and summary.moments):
        return evidence
    moments = rows.vocabulary.moments[column]
    first, last = shown(moments[min(summary.moments)]), shown(moments[max(summary.moments)])
    last = _last_counted(rows.plan, str(last), rows.events.through) if rows.events else last
    is_dated = isinstance(first, str) and isinstance(last, str)
    return replace(evidence, period=Period(str(first), str(last))) if is_dated else evidence


def _last_counted(plan: ReadPlan, last_exposure: str, through: str) -> str:
    """A collection's logs run on after most of its tests, which end with their last window."""
    windows = [measure.metric.within for measure in plan.measures if measure.metric.log]
    if not (plan.test and all(windows)):
        return through
    longest = max(filter(None, windows), default=datetime.timedelta())
    return min((datetime.date.fromisoformat(last_exposure) + longest).isoformat(), through)


def _members(rows: Rows, summaries: RawSummaries) -> list[Member]:
    tests = {
        test: summary
        for test, summary in sorted(summaries.items(), key=lambda pair: natural_key(pair[0]))
        if test and (summary.details or summary.problems or summary.counts["in_two_arms"])
    }
    members = [_member(rows, test, summary) for test, summary in tests.items()]
    # A doubt about notation, or a fault that spoils every test, is the definition's to settle.
    doubtful = [summary for summary in tests.values() if _has_ambiguous_numbers(summary)]
    if doubtful or all(member.fault for member in members):
        raise_any(
            _problems(rows, next(iter(doubtful or tests.values()), summaries.get("", RawSummary())))
        )
    raise_any(_collection_problems(rows.plan, summaries.get("", RawSummary()), members))
    return members


def _collection_problems(
    plan: ReadPlan, unnamed: RawSummary, members: list[Member]
) -> Iterator[Problem]:
    """`unnamed` holds the rows with no test id. They may be arms that some test now lacks."""
    if plan.test and (lost := unnamed.counts["no_arm"]):
        name = plan.test.name
        cause = f"{lost:,} {'row has' if lost == 1 else 'rows have'} no test id in column '{name}'."
        remedy = "Give every row its id. If they belong to no test, leave them out with "
        remedy += f"""`data.where: '"{name}" IS NOT NULL'`."""
        yield Problem(cause, remedy, ("collection", "id"))
    if plan.started and members and not any(member.date for member in members):
        remedy = "Name a column of dates like 2026-03-04, or give their form in `data.date_format`."
        cause = f"Column '{plan.started.name}' holds no dates."
        yield Problem(cause, remedy, ("collection", "date"))


def _has_ambiguous_numbers(summary: RawSummary) -> bool:
    read = (examples for check, examples in summary.faults.items() if check.field)
    return any(is_ambiguous(example) for examples in read for example in examples)


def _member(rows: Rows, test: str, summary: RawSummary) -> Member:
    plan = rows.plan
    title = tidied(summary.title[PLACE_DIGITS:]) if summary.title else None
    date: str | float | None = summary.intake[0].group if summary.intake else None
    if plan.started and summary.started is not None:
        date = shown(rows.vocabulary.moments[plan.started][summary.started])
    fault, remedy = None, ""
    if summary.faults:
        fault, remedy = public_fault(summary.faults), next(iter(summary.faults)).remedy
    elif problems := _problems(rows, summary):
        fault, remedy = problems[0].cause, problems[0].remedy
    evidence = Evidence({}) if fault else _dated(rows, summary)
    return Member(test, evidence, title, date if isinstance(date, str) else None, fault, remedy)


def _problems(rows: Rows, summary: RawSummary) -> list[Problem]:
    plan = rows.plan
    problems = [
        explain(rows, check, examples, tidied(summary.faulty_arms.get(min(examples), "")))
        for check, examples in summary.faults.items()
    ]
    problems += summary.problems
    if not problems and not summary.arms:
        return [_nothing_left(plan, summary)]
    primary = plan.measures[0]
    if not problems and not any(primary.name in arm.samples for arm in summary.arms.values()):
        if rows.events and summary.open[primary.name]:
            return [_all_open(rows, summary, rows.events.through)]
        cause = f"Column '{primary.y.column.name}' has no values for '{primary.name}'."
        remedy = "Check the column. If a workbook has formulas there, open it and save it again."
        return [Problem(cause, remedy, primary.y.key)]
    return problems or arm_problems(plan, summary)


def _all_open(rows: Rows, summary: RawSummary, through: str) -> Problem:
    plan = rows.plan
    assert plan.date
    metric, window = plan.measures[0].name, plan.measures[0].metric
    first = shown(rows.vocabulary.moments[plan.date][min(summary.moments)])
    due = datetime.date.fromisoformat(str(first)) + (
        window.within or window.after or datetime.timedelta()
    )
    sizes = {name: arm.size for name, arm in finish(plan, summary).arms.items()}
    cause = f"No unit's window for '{metric}' had closed by {through}, where the data ends."
    remedy = "Set `status: running`, or shorten `within`. If the logs are complete to a later "
    remedy += "date, give it in `data.through`."
    waiting = Waiting(sizes, through, max(due.isoformat(), through))
    return OpenWindows(cause, remedy, ("metrics", metric, "within"), waiting=waiting)


def _nothing_left(plan: ReadPlan, summary: RawSummary) -> Problem:
    if summary.counts["in_two_arms"]:
        remedy = "Check that `unit_id` names a column whose values each belong to one arm."
        return Problem("Every unit is in more than one arm.", remedy, ("data", "unit_id"))
    if summary.counts["filtered"]:
        key = ("data", "where" if plan.data.where else "keep")
        return Problem("The filter leaves no rows.", "Check its values against the data.", key)
    if summary.counts["no_arm"]:
        needed = listed(column.name for column in (plan.arm, plan.test, plan.unit) if column)
        return Problem(f"Every row lacks a value in {needed}.", "Check the export.", ("data",))
    return Problem("The data has no rows to analyse.", "Check the export or the query.", ("data",))
