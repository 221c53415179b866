"""Chooses how an experiment's rows are read: from files, a frame, or one of several databases."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from generator.data.plan import conditions, needs_of
from generator.data.read.connections import connect, database_url, existing_file
from generator.data.read.files import MAIN_TABLE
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
    experiment: Experiment, data: Data, folder: Path, frame: object = None
) -> Iterator[Source]:
    """`frame` takes the place of `data.path`."""
    needs = needs_of(experiment, data)

    def locally(suppliers: Suppliers, **changes: object) -> Iterator[Source]:
        local = data.model_copy(update={"database": None, **changes})
        changed = experiment.model_copy(update={"data": local})
        with open_files(changed, local, folder, needs, suppliers) as source:
            yield source

    if frame is not None and (data.database or any(arm.path for arm in data.arms.values())):
        key = "database" if data.database else "arms"
        cause = f"The frame takes the place of `data.path`, but the rows come from `data.{key}`."
        raise ProblemError(Problem(cause, "Remove that key, or pass no frame.", ("data", key)))
    if not data.database:
        rows = partial(frame_part, frame, needs.names, data.decimal)
        yield from locally({} if frame is None else {MAIN_TABLE: rows})
    elif file := _DUCKDB_URL.fullmatch(database_url(data.database)):
        yield from locally({}, path=str(existing_file(file[1], data.database)))
    else:
        assert data.query
        with connect(data.database) as connection:
            if connection.dialect:
                yield Warehouse(connection, data.query, conditions(experiment))
            else:
                rows = partial(
                    streamed_part, connection, data.query, ("data", "query"), data.decimal
                )
                yield from locally({MAIN_TABLE: rows}, query=None)
