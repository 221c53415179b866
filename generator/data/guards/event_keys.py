"""Keys of event logs that the rest of the definition rules out."""

import re
from collections.abc import Iterator

from generator.definition.events import EventLog
from generator.definition.schema import Data, Experiment
from generator.names import find, suggest
from generator.problems import Problem

_NAME = r"""([\w$]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_TABLE = re.compile(rf"{_NAME}(\.{_NAME})*")
_FILE = re.compile(r"(?i).*\.(csv|tsv|txt|parquet|jsonl?|xlsx?|zip|gz)")


def event_conflicts(experiment: Experiment, data: Data) -> Iterator[Problem]:
    for name, metric in experiment.metrics.items():
        if metric.log and not find(metric.log, data.events):
            remedy = f"Add it, like `data.events: {{{metric.log}: {{path: FILE, date: COLUMN}}}}`."
            remedy = suggest(metric.log, data.events) if data.events else remedy
            cause = f"`data.events` has no log '{metric.log}'."
            yield Problem(cause, remedy, ("metrics", name, "from"))
    if data.through and not data.events:
        cause = "`through` says how far the event logs are complete, and there are none."
        yield Problem(cause, "To leave out late rows, use `data.where`.", ("data", "through"))
    if data.events and data.size:
        cause = "Events belong to single units, and with `size` a row is a total of many."
        yield Problem(cause, "Use a table with a row for each exposure.", ("data", "events"))
    elif data.events and not (data.unit_column and data.date):
        cause = "To join events, liftlog must know who was exposed, and when."
        remedy = "Name their columns with `data.unit_id` and `data.date`."
        yield Problem(cause, remedy, ("data", "events"))
    for name, log in data.events.items():
        for cause, remedy in _log_conflicts(log, data):
            yield Problem(cause, remedy, ("data", "events", name))


def _log_conflicts(log: EventLog, data: Data) -> Iterator[tuple[str, str]]:
    sources = sum(map(bool, (log.path, log.table, log.query)))
    if sources > 1 or (data.database and not sources):
        yield "A log has one source.", "Give a file's `path`, or a database's `table` or `query`."
    elif data.database and _FILE.fullmatch(log.path or ""):
        cause = "The exposures are in a database, and events are joined where they are."
        yield cause, "Load the file into a table, and name that in `table`."
    elif (table := log.table or (data.database and log.path)) and not _TABLE.fullmatch(table):
        yield f"'{table}' is not a table's name.", "Quote it as your SQL does, or give a `query`."
    if (log.unit_id or "").lower() == "none":
        yield "A log's rows must name their unit.", "Give the column in `unit_id`."
