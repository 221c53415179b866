"""Chooses how an experiment's rows are read: from files, a frame, or one of several databases."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from generator.data.events.definitions import EACH_ROW, blaming_log, log_experiment, log_relation
from generator.data.needs import ColumnNeeds, conditions, needs_of
from generator.data.read.connections import Connection, connect, database_url, existing_file
from generator.data.read.files import MAIN_TABLE, Frames, log_table
from generator.data.read.frames import frame_part
from generator.data.read.local import Suppliers, open_files
from generator.data.read.streaming import streamed_part
from generator.data.read.warehouse import Warehouse
from generator.data.source import Source
from generator.definition.schema import Data, Experiment
from generator.problems import Problem, ProblemError

_DUCKDB_URL = re.compile(r"duckdb:/{0,3}([^?]*).*")


@contextmanager
def open_source(
    experiment: Experiment,
    data: Data,
    folder: Path,
    frame: object = None,
    needs: ColumnNeeds | None = None,
) -> Iterator[Source]:
    """`frame` takes the place of `data.path`, or is Frames for that and for any logs."""
    needs, frames = needs or needs_of(experiment, data), Frames.of(frame)
    if data.database:  # where a log's path is a table's name
        tables = {
            name: log.model_copy(update={"path": None, "table": log.table or log.path})
            for name, log in data.events.items()
        }
        data = data.model_copy(update={"events": tables})
        experiment = experiment.model_copy(update={"data": data})

    def locally(suppliers: Suppliers, **changes: object) -> Iterator[Source]:
        local = data.model_copy(update={"database": None, **changes})
        changed = experiment.model_copy(update={"data": local})
        with open_files(changed, local, folder, needs, suppliers) as source:
            yield source

    has_arm_files = any(arm.path for arm in data.arms.values())
    if (frames and data.database) or (MAIN_TABLE in frames and has_arm_files):
        key = "database" if data.database else "arms"
        cause = f"The frame takes the place of `data.path`, but the rows come from `data.{key}`."
        raise ProblemError(Problem(cause, "Remove that key, or pass no frame.", ("data", key)))
    if MAIN_TABLE in frames:
        shared = (log_table(name) for name in data.events if _shares_frame(experiment, name))
        frames = Frames(dict.fromkeys(shared, frames[MAIN_TABLE]) | frames)
    if not data.database:
        yield from locally(_in_memory(frames, data, needs))
    elif file := _DUCKDB_URL.fullmatch(database_url(data.database)):
        yield from locally({}, path=str(existing_file(file[1], data.database)))
    else:
        assert data.query
        with connect(data.database) as connection:
            if connection.dialect:
                yield _warehouse(connection, experiment, data)
            else:
                yield from locally(_streams(connection, experiment, data), query=None)


def _shares_frame(experiment: Experiment, name: str) -> bool:
    """Whether a log names no source, and picks its events from among the exposures' own rows."""
    log = log_experiment(experiment, name)
    assert experiment.data
    assert log.data
    picks = log.data.keep or all(each.column != EACH_ROW for each in log.metrics.values())
    return bool(experiment.data.keep and picks and not (log.data.path or log.data.query))


def _in_memory(frames: Frames, data: Data, needs: ColumnNeeds) -> Suppliers:
    marks = {log_table(name): log.decimal or data.decimal for name, log in data.events.items()}
    marks[MAIN_TABLE] = data.decimal
    for key in frames.keys() - marks.keys():
        cause = f"There is a frame for the log '{key[2]}', which `data.events` lacks."
        raise ProblemError(Problem(cause, "Add it there, with its `date`.", ("data", "events")))
    return {key: partial(frame_part, own, needs.names, marks[key]) for key, own in frames.items()}


def _warehouse(connection: Connection, experiment: Experiment, data: Data) -> Source:
    source, logs = Warehouse(connection, data.query or "", conditions(experiment)), {}
    for name in data.events:
        log, relation = log_experiment(experiment, name), log_relation(experiment, name)
        assert log.data
        with blaming_log(name):
            logs[name] = source.log(relation, log.data.query or "", conditions(log))
    source.logs = logs
    return source


def _streams(connection: Connection, experiment: Experiment, data: Data) -> Suppliers:
    tables = {log_table(name): log_experiment(experiment, name).data for name in data.events}
    return {
        key: partial(streamed_part, connection, own.query, (*key[:-1], "query"), own.decimal)
        for key, own in ({MAIN_TABLE: data} | tables).items()
        if own and own.query
    }
