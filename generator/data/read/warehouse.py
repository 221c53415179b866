"""A query in a database that the reduction is tested in, as a source. The rows stay there."""

from collections.abc import Iterator
from copy import copy

from generator.data.needs import Conditions
from generator.data.read.connections import DATABASE, Connection
from generator.data.read.files import QUERY
from generator.data.source import SOURCE, Column, Record, Source
from generator.data.sql import indicator, select
from generator.names import fold
from generator.problems import Problem, ProblemError


class Warehouse(Source):
    def __init__(self, connection: Connection, query: str, conditions: Conditions) -> None:
        try:
            from generator.data.read.dialects import DIALECTS
        except ImportError:
            cause = "This database needs the package 'sqlglot'."
            remedy = "Install liftlog with its `warehouse` extra."
            raise ProblemError(Problem(cause, remedy, DATABASE)) from None
        assert connection.dialect
        self._connection, self._dialect = connection, DIALECTS[connection.dialect]
        self._relations: dict[str, str] = {}
        self.columns = self._define(SOURCE, query, conditions)

    def _define(self, name: str, query: str, conditions: Conditions) -> list[Column]:
        """Lets later SQL read a user's query by this name, laid out as SOURCE is."""
        # The user's SQL is in their engine's dialect already, and goes to it untouched.
        relation = f"({query.strip().rstrip('; ')}\n) AS data"
        titles, types, _ = self._connection.run(f"SELECT * FROM {relation} LIMIT 0", QUERY)
        folded = [fold(title) for title in titles]
        columns, cells = [], {}
        for number, (title, code) in enumerate(zip(titles, types, strict=True)):
            kind, cell = self._dialect.cell(title, code)
            repeated = folded.count(fold(title)) > 1
            columns.append(Column(title, f"c{number}", kind, repeated))
            cells[f"c{number}"] = "NULL" if repeated else cell
        cells["kept"] = "1"
        for column, (key, condition) in conditions.items():
            cells[column] = indicator(f"({condition}\n)")
            self._connection.run(f"SELECT {cells[column]} FROM {relation} LIMIT 0", key)
        self._relations[name] = select(cells, relation)
        return columns

    def log(self, name: str, query: str, conditions: Conditions) -> "Warehouse":
        """Another query's rows as a source, which SQL can join to this one."""
        for setting in self._dialect.before_joins:
            self._connection.run(setting, QUERY)
        log = copy(self)
        log.relation, log.columns = name, self._define(name, query, conditions)
        return log

    def fetch(self, sql: str) -> Iterator[Record]:
        named = ", ".join(f"{name} AS ({query})" for name, query in self._relations.items())
        result = self._connection.run(f"WITH {named} {self._dialect.translate(sql)}", QUERY)
        names = [name.lower() for name in result.names]
        return (dict(zip(names, row, strict=True)) for batch in result.batches for row in batch)
