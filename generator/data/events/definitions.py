"""Each log as a small experiment of its own, so that it is read just as the main table is."""

import re
from contextlib import AbstractContextManager
from dataclasses import replace

from generator.data.needs import ColumnNeeds, needs_of
from generator.definition.design import Metric
from generator.definition.events import EventLog
from generator.definition.schema import Data, Experiment
from generator.names import bare_name, find
from generator.problems import Problem, amending

EACH_ROW = "(each row)"  # a column that holds 1, for metrics that name none
_OWN_KEY = re.compile(rf"`data\.({'|'.join(EventLog.model_fields)})\b")


def log_relation(experiment: Experiment, name: str) -> str:
    """What SQL calls the log."""
    assert experiment.data
    return f"liftlog_log{list(experiment.data.events).index(name)}"


def log_experiment(experiment: Experiment, name: str) -> Experiment:
    """The log's rows and the metrics that read them. Its times are left to a Clock."""
    data = experiment.data
    assert data
    log = data.events[name]
    own = Data(
        path=log.path,
        sheet=log.sheet,
        query=f"SELECT * FROM {log.table}" if log.table else log.query,
        unit_id=log.unit_id or data.unit_id,
        keep=log.keep,
        where=log.where,
        duplicates=log.duplicates,
        date_format=log.date_format or data.date_format,
        time_zone=log.time_zone or data.time_zone,
        year=data.year,
        decimal=log.decimal or data.decimal,
        encoding=log.encoding or data.encoding,
        short_rows=data.short_rows,
        hidden_rows=data.hidden_rows,
    )
    metrics = {
        key: _of_one_row(metric)
        for key, metric in experiment.metrics.items()
        if metric.log and find(metric.log, data.events) == name
    }
    guardrails = tuple(key for key in experiment.guardrails if key in metrics)
    return Experiment.model_construct(
        title=experiment.title, data=own, metrics=metrics, guardrails=guardrails
    )


def _of_one_row(metric: Metric) -> Metric:
    counts_rows = metric.kind.counts_events and not (metric.column or metric.success)
    of_units = dict.fromkeys(("log", "of", "lookback")) | {
        "covariate": Metric.model_fields["covariate"].default
    }
    return metric.model_copy(update=of_units | ({"column": EACH_ROW} if counts_rows else {}))


def log_needs(experiment: Experiment, name: str) -> ColumnNeeds:
    assert experiment.data
    log, date = log_experiment(experiment, name), experiment.data.events[name].date
    assert log.data
    needs = needs_of(log, log.data)
    columns = needs.columns - {bare_name(EACH_ROW)} | {bare_name(date)}
    return replace(needs, columns=columns, dates=frozenset({bare_name(date)}))


def blaming_log(name: str) -> AbstractContextManager[None]:
    """Points problems with `data`'s keys to the log's own, and names the log."""

    def moved(problem: Problem) -> Problem:
        cause, remedy = (
            _OWN_KEY.sub(lambda key: f"`data.events.{name}.{key[1]}", text)
            for text in (problem.cause, problem.remedy)
        )
        if not problem.file:
            cause = f"In the log '{name}', {cause[0].lower()}{cause[1:]}"
        is_own = problem.key[:1] == ("data",) and problem.key[:2] != ("data", "events")
        key = ("data", "events", name, *problem.key[1:]) if is_own else problem.key
        return replace(problem, cause=cause, remedy=remedy, key=key)

    return amending(moved)
