"""A query in the user's database as a source of rows. The rows stay there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Any

from generator.data.plan import conditions
from generator.data.read.connections import Connection, connect
from generator.data.source import HEAD_ROWS, SOURCE, Column, ColumnType, Record, Source
from generator.data.sql import indicator, select
from generator.definition.schema import Data, Experiment
from generator.names import fold
from generator.problems import Key, Problem, ProblemError

_KINDS: dict[type, ColumnType] = {
    str: "text",
    bool: "boolean",
    int: "integer",
    float: "float",
    Decimal: "float",
}


@contextmanager
def open_database(experiment: Experiment, data: Data) -> Iterator[Source]:
    assert data.database
    with connect(data.database) as connection:
        yield _Warehouse(connection, data.query or "", conditions(experiment))


class _Warehouse(Source):
    def __init__(
        self, connection: Connection, query: str, conditions: dict[str, tuple[Key, str]]
    ) -> None:
        try:
            from generator.data.read import dialects
        except ImportError:
            remedy = "Install liftlog with its `warehouse` extra."
            cause = "A database needs sqlglot."
            raise ProblemError(Problem(cause, remedy, ("data", "database"))) from None
        if not (dialect := dialects.dialect_named(connection.engine)):
            cause = f"liftlog cannot write SQL for {connection.engine}."
            raise ProblemError(Problem(cause, "Export the rows to Parquet.", ("data", "database")))
        self._connection = connection
        self._translate = partial(dialects.translate, dialect=dialect)
        # The user's SQL is in their engine's dialect already, and goes to it untouched.
        relation = f"({query.rstrip('; ')}\n) AS data"
        names, head = self._run(f"SELECT * FROM {relation} LIMIT {HEAD_ROWS}", ("data", "query"))
        folded = [fold(name) for name in names]
        self.columns = [
            Column(name, f"c{n}", _kind([row[n] for row in head]), folded.count(fold(name)) > 1)
            for n, name in enumerate(names)
        ]
        cells = {
            c.sql: "NULL" if c.repeated else dialects.quoted(c.name, dialect) for c in self.columns
        }
        cells["kept"] = "1"
        for name, (key, condition) in conditions.items():
            cells[name] = indicator(f"({condition}\n)")
            self._run(f"SELECT {cells[name]} FROM {relation} LIMIT 0", key)
        self._with_source = f"WITH {SOURCE} AS ({select(cells, relation)})"

    def fetch(self, sql: str) -> Iterator[Record]:
        names, rows = self._run(f"{self._with_source} {self._translate(sql)}", ("data", "query"))
        lowered = [name.lower() for name in names]
        return (dict(zip(lowered, row, strict=True)) for row in rows)

    def _run(self, sql: str, key: Key) -> tuple[Sequence[str], list[Sequence[Any]]]:
        try:
            names, rows = self._connection.execute(sql)
            return names, list(rows)
        except Exception as error:  # each driver has its own
            cause = f"The database refused the SQL: {self._connection.scrubbed(error)}"
            remedy = "Check it in the database's own dialect."
            raise ProblemError(Problem(cause, remedy, key)) from None


def _kind(values: list[Any]) -> ColumnType:
    return next(
        (_KINDS.get(type(value), "other") for value in values if value is not None), "other"
    )
