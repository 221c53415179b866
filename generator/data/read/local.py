"""An experiment's files, with its query and filter applied, as a source of rows."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from generator.cores import usable_cores
from generator.data.plan import ColumnNeeds, conditions
from generator.data.read.column_types import mentions, typed_columns
from generator.data.read.duckdb_files import attach, is_duckdb
from generator.data.read.files import MAIN_TABLE, data_files, files_in_query, matching
from generator.data.read.session import Session
from generator.data.read.tables import (
    Part,
    Stack,
    TableReader,
    described,
    locate,
    readable_path,
    stack,
)
from generator.data.source import SOURCE, Record, RowLocation, Source
from generator.data.sql import identifier, indicator, literal, select
from generator.definition.schema import Data, Experiment
from generator.names import fold
from generator.problems import Key, Problem, ProblemError

_QUERY = ("data", "query")
# Tables that come from no file, each by the key of the path that it stands in for.
Suppliers = Mapping[Key, Callable[[Session], Part]]


@contextmanager
def open_files(
    experiment: Experiment,
    data: Data,
    folder: Path,
    needs: ColumnNeeds,
    suppliers: Suppliers | None = None,
) -> Iterator[Source]:
    suppliers = suppliers or {}
    with tempfile.TemporaryDirectory(prefix="liftlog-") as temporary:
        scratch = Path(temporary)
        files = data_files(experiment, folder, suppliers)
        names = {path: readable_path(path, scratch) for path in files}
        # Only one thread keeps rows in order, and adds a query's own sums in the same order.
        threads = 1 if needs.ordered or data.query else usable_cores()
        with closing(Session(names, scratch, threads)) as session, session.reporting(("data",)):
            supplied = {key: supply(session) for key, supply in suppliers.items()}
            if data.path and (main := folder / data.path) in names and is_duckdb(main):
                data = data.model_copy(update={"path": None})
                if table := attach(session, main, bool(data.query)):
                    supplied[MAIN_TABLE] = table
            yield _Files(session, data, folder, needs, conditions(experiment), supplied)


class _Files(Source):
    def __init__(
        self,
        session: Session,
        data: Data,
        folder: Path,
        needs: ColumnNeeds,
        conditions: dict[str, tuple[Key, str]],
        supplied: dict[Key, Part],
    ) -> None:
        self._supplied = supplied
        self._has_main_table = bool(data.path or data.arms or MAIN_TABLE in supplied)
        self._session, self._data, self._folder, self._needs = session, data, folder, needs
        self._sql = "\n".join([data.query or "", *(sql for _, sql in conditions.values())])
        self._reader = TableReader(session, data, self._is_wanted)
        self._parts: list[Part] = []
        table = self._queried(data.query) if data.query else self._main_table()
        self.columns = table.columns
        self.delimiters = table.delimiters
        self.sheets = sum(part.grid is not None for part in self._parts)
        self._define_source(table, conditions)

    def fetch(self, sql: str) -> Iterator[Record]:
        return self._session.fetch(sql)

    def hold(self, sql: str) -> str:
        return self._session.hold(sql)

    def locate(self, cells: dict[str, str]) -> RowLocation | None:
        places = (locate(self._session, part, cells) for part in self._parts)
        return next(filter(None, places), None)

    def _is_wanted(self, name: str) -> bool:
        name = fold(name.strip("\ufeff"))
        return name in self._needs.columns or (
            name in self._sql.lower() and not name.isdigit() and mentions(self._sql, name)
        )

    def _is_name(self, column: str) -> bool:
        """Whether a column names arms, units or segments, itself or through the query's `AS`."""
        renamed = rf'(?<!\w){re.escape(column)}"?\s+(?:AS\s+)?(?:"([^"]+)"|(\w+))'
        aliases = ["".join(found) for found in re.findall(renamed, self._sql, re.IGNORECASE)]
        return any(fold(name) in self._needs.names for name in (column, *aliases))

    def _read(self, pattern: str, key: Key, sheet: str | None, sheet_key: Key) -> list[Part]:
        if key in self._supplied:
            parts = [self._supplied[key]]
        else:
            paths = matching(pattern, self._folder, key)
            parts = [self._reader.part(path, sheet, sheet_key) for path in paths]
        self._parts += parts
        return parts

    def _main_table(self) -> Stack:
        data = self._data
        parts: list[tuple[Part, str | None]] = []
        if self._has_main_table and not data.arms:
            found = self._read(data.path or "", MAIN_TABLE, data.sheet, ("data", "sheet"))
            parts += [(part, None) for part in found]
        taken: dict[tuple[Path, str | None], str] = {}
        for arm, own in data.arms.items():
            key = ("data", "arms", arm)
            if not (pattern := own.path or data.path):
                raise ProblemError(Problem(f"Arm '{arm}' has no file.", "Add its `path`.", key))
            for part in self._read(pattern, key, own.sheet or data.sheet, (*key, "sheet")):
                if (twin := taken.setdefault((part.path, part.sheet), arm)) != arm:
                    cause = f"Arms '{twin}' and '{arm}' read the same rows."
                    raise ProblemError(Problem(cause, "Give each its own `path` or `sheet`.", key))
                parts.append((part, arm))
        return stack(parts, self._is_wanted)

    def _other_table(self, pattern: str, key: Key) -> Stack:
        parts = self._read(pattern, key, None, key)
        return stack([(part, None) for part in parts], self._is_wanted)

    def _queried(self, query: str) -> Stack:
        data = self._data
        tables = {"data": self._main_table()} if self._has_main_table else {}
        for name, pattern in data.tables.items():
            tables[name] = self._other_table(pattern, ("data", "tables", name))
        for quoted, paths in files_in_query(query, self._folder).items():
            # A file named after FROM is read like any other; one in a function, as that says.
            bare = re.compile(rf"(?i)\b(FROM|JOIN)\s+{re.escape(quoted)}")
            if bare.search(query):
                name = re.sub(r"\W", "_", Path(quoted[1:-1]).stem)
                name += "_" * sum(other.startswith(name) for other in tables)
                tables[name] = self._other_table(quoted[1:-1], _QUERY)
                query = bare.sub(rf"\1 {identifier(name)}", query)
            listed = ", ".join(literal(self._session.names[path]) for path in paths)
            query = query.replace(quoted, listed if len(paths) == 1 else f"[{listed}]")
        hints = []
        for name, table in tables.items():
            typed = typed_columns(self._session, table, data, self._sql, self._is_name)
            values = {identifier(column.name): value for column, value in typed.values.items()}
            view = f"CREATE OR REPLACE TEMPORARY VIEW {identifier(name)}"
            self._session.run(f"{view} AS {select(values, table.relation)}")
            hints += typed.hints
        with self._session.reporting(_QUERY, " ".join(hints)):
            if not self._session.is_one_query(query):
                remedy = "Write a single SELECT. Use WITH for the steps before it."
                raise ProblemError(Problem("`data.query` is not one query.", remedy, _QUERY))
            held = self._session.hold(query)
        result = Part(Path(), held, described(self._session, held))
        table = stack([(result, None)], self._is_wanted)
        return Stack(table.relation, table.columns, self._parts)

    def _define_source(self, table: Stack, conditions: dict[str, tuple[Key, str]]) -> None:
        cells = {column.sql: column.sql for column in table.columns}
        relation, extras = table.relation, {"kept": "1"}
        if conditions:
            sql = "\n".join(sql for _, sql in conditions.values())
            typed = typed_columns(self._session, table, self._data, sql, self._is_name)
            # The conditions see typed values under the columns' names; we go on with the text.
            cells = {column.sql: f"liftlog_{column.sql}" for column in table.columns}
            both = {hidden: cell for cell, hidden in cells.items()}
            both |= {identifier(column.name): value for column, value in typed.values.items()}
            relation = f"({select(both, table.relation)}) AS data"
            for name, (key, condition) in conditions.items():
                extras[name] = indicator(f"({condition}\n)")
                with self._session.reporting(key, " ".join(typed.hints)):
                    trial = f"SELECT {extras[name]} FROM {relation} LIMIT 1000"
                    if not self._session.is_one_query(trial):
                        cause = "This is not one condition."
                        raise ProblemError(Problem(cause, "Remove ';'.", key))
                    list(self._session.fetch(trial))
        self._session.run(f"CREATE TEMPORARY VIEW {SOURCE} AS {select(cells | extras, relation)}")
