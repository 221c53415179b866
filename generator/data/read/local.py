"""An experiment's files, with its query and filter applied, as a source of rows."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from generator.cores import usable_cores
from generator.data.events.definitions import blaming_log, log_experiment, log_needs, log_relation
from generator.data.needs import ColumnNeeds, Conditions, conditions
from generator.data.read.column_types import mentions, typed_columns
from generator.data.read.cut_files import seems_cut
from generator.data.read.decimal_marks import with_one_mark
from generator.data.read.delimited import TextGrid
from generator.data.read.duckdb_files import attach, is_duckdb, with_logs
from generator.data.read.files import (
    MAIN_TABLE,
    data_files,
    files_in_query,
    log_table,
    matching,
    split_at_zip,
)
from generator.data.read.offsets import in_local_time, with_offsets
from generator.data.read.overlapping_files import refuse_overlapping_files
from generator.data.read.readers import TableReader, readable_path
from generator.data.read.tables import Part, Stack, described, locate, stack
from generator.data.session import Session
from generator.data.source import SOURCE, Record, RowLocation, Source
from generator.data.sql import identifier, indicator, literal, select
from generator.definition.schema import Data, Experiment
from generator.names import bare_name, fold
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
        main = folder / (data.path or "")
        if is_database := main in names and is_duckdb(main):
            names |= with_logs(main)
        # Only one thread keeps rows in order, and adds a query's own sums in the same order.
        threads = 1 if needs.ordered or data.query else usable_cores()
        with closing(Session(names, scratch, threads)) as session, session.reporting(("data",)):
            supplied = {key: supply(session) for key, supply in suppliers.items()}
            if is_database:
                data = data.model_copy(update={"path": None})
                if table := attach(session, main, bool(data.query)):
                    supplied[MAIN_TABLE] = table
            source = _Files(session, data, folder, needs, conditions(experiment), supplied)
            source.logs = {
                name: _log(session, experiment, name, folder, supplied, is_database)
                for name in data.events
            }
            yield source


def _log(
    session: Session,
    experiment: Experiment,
    name: str,
    folder: Path,
    supplied: dict[Key, Part],
    has_tables: bool,
) -> Source:
    log = log_experiment(experiment, name)
    assert log.data
    data, needs = log.data, log_needs(experiment, name)
    own = {MAIN_TABLE: supplied[key]} if (key := log_table(name)) in supplied else {}
    with blaming_log(name):
        if own:
            data = data.model_copy(update={"query": None})
        elif not (data.path or (data.query and has_tables)):
            remedy = "Name a file in `path`. Only a database has a `table` or a `query`."
            raise ProblemError(Problem("No file is named.", remedy, ("data",)))
        relation = log_relation(experiment, name)
        return _Files(session, data, folder, needs, conditions(log), own, relation)


class _Files(Source):
    def __init__(
        self,
        session: Session,
        data: Data,
        folder: Path,
        needs: ColumnNeeds,
        conditions: Conditions,
        supplied: dict[Key, Part],
        relation: str = SOURCE,
    ) -> None:
        self._supplied, self.relation = supplied, relation
        self.session = session
        self._has_main_table = bool(data.path or data.arms or MAIN_TABLE in supplied)
        self._session, self._data, self._folder, self._needs = session, data, folder, needs
        self._sql = "\n".join([data.query or "", *(sql for _, sql in conditions.values())])
        self._reader = TableReader(session, data, self._is_wanted)
        self._parts: list[Part] = []
        table = self._queried(data.query) if data.query else self._main_table()
        self.columns = table.columns
        self.delimiters, self.decimal = table.delimiters, table.decimal
        grids = [part.grid for part in self._parts if part.grid]
        self.sheets = len(grids)
        self.lost_percent_signs |= any(grid.lost_percent_signs for grid in grids)
        self.may_label_totals = bool(data.query) or not all(
            part.is_numbered and part.columns[0].name == self.columns[0].name
            for part in self._parts
        )
        texts = (grid for grid in grids if isinstance(grid, TextGrid))
        self.seems_cut = any(seems_cut(text, data.size or "", self._is_wanted) for text in texts)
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
        return bare_name(name) in self._needs.columns or (
            name in self._sql.lower()
            and name != ""
            and not name.isdigit()
            and mentions(self._sql, name)
        )

    def _is_name(self, column: str) -> bool:
        """Whether a column names arms, units or segments, itself or through the query's `AS`."""
        renamed = rf'(?<!\w){re.escape(column)}"?\s+(?:AS\s+)?(?:"([^"]+)"|(\w+))'
        aliases = ["".join(found) for found in re.findall(renamed, self._sql, re.IGNORECASE)]
        return any(map(self._needs.is_name, (column, *aliases)))

    def _read(self, pattern: str, key: Key, sheet: str | None, sheet_key: Key) -> list[Part]:
        if key in self._supplied:
            return [self._supplied[key]]
        _, inside_zip = split_at_zip(pattern, self._folder)
        paths = matching(pattern, self._folder, key)
        files = [file for path in paths for file in self._reader.files(path, inside_zip)]
        return [self._reader.part(file, sheet, sheet_key) for file in files]

    def _stacked(self, parts: list[Part]) -> Stack:
        self._parts += parts
        wanted = self._is_wanted
        parts, mark = with_one_mark(self._session, parts, self._needs, wanted, self._data.decimal)
        table = stack(parts, wanted, mark)
        refuse_overlapping_files(self._session, parts, self._data)
        return table

    def _main_table(self) -> Stack:
        data = self._data
        if not data.arms:
            parts = self._read(data.path or "", MAIN_TABLE, data.sheet, ("data", "sheet"))
            return self._stacked(parts)
        parts = []
        taken: dict[tuple[object, ...], str] = {}
        every_column = [name for own in data.arms.values() for name in own.columns.values()]
        for arm, own in data.arms.items():
            key = ("data", "arms", arm)
            is_supplied = not own.path and MAIN_TABLE in self._supplied
            if not (pattern := own.path or data.path or "") and not is_supplied:
                raise ProblemError(Problem(f"Arm '{arm}' has no file.", "Add its `path`.", key))
            source = MAIN_TABLE if is_supplied else key
            for part in self._read(pattern, source, own.sheet or data.sheet, (*key, "sheet")):
                cells = (part.path, part.sheet, *sorted(map(fold, own.columns.values())))
                if (twin := taken.setdefault(cells, arm)) != arm:
                    cause = f"Arms '{twin}' and '{arm}' read the same rows."
                    remedy = "Give each its own `path`, `sheet` or `columns`."
                    raise ProblemError(Problem(cause, remedy, key))
                parts.append(part.of_arm(arm, own.columns, every_column, key))
        return self._stacked(parts)

    def _other_table(self, pattern: str, key: Key) -> Stack:
        return self._stacked(self._read(pattern, key, None, key))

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
        typings = {
            name: typed_columns(self._session, table, data, self._sql, self._is_name, self._needs)
            for name, table in tables.items()
        }
        timestamps = in_local_time(self._session, list(typings.values()), query, row_by_row=False)
        hints = [hint for typed in typings.values() for hint in typed.hints]
        for name, typed in typings.items():
            values = {identifier(column.name): value for column, value in typed.values.items()}
            view = f"CREATE OR REPLACE TEMPORARY VIEW {identifier(name)}"
            self._session.run(f"{view} AS {select(values, typed.table.relation)}")
            self.lost_percent_signs |= typed.lost_percent_signs
        with self._session.reporting(_QUERY, " ".join(hints)):
            if not self._session.is_one_query(query):
                remedy = "Write a single SELECT. Use WITH for the steps before it."
                raise ProblemError(Problem("`data.query` is not one query.", remedy, _QUERY))
            held = self._session.hold(query)
        held = with_offsets(self._session, held, timestamps, self._needs)
        result = Part(Path(), held, described(self._session, held))
        mark = next((table.decimal for table in tables.values()), data.decimal)
        return replace(stack([result], self._is_wanted, mark), parts=self._parts)

    def _define_source(self, table: Stack, conditions: Conditions) -> None:
        cells = {column.sql: column.sql for column in table.columns}
        relation, extras = table.relation, {"kept": "1"}
        if conditions:
            sql = "\n".join(sql for _, sql in conditions.values())
            typed = typed_columns(self._session, table, self._data, sql, self._is_name, self._needs)
            in_local_time(self._session, [typed], sql, row_by_row=True)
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
        view = f"CREATE TEMPORARY VIEW {self.relation}"
        self._session.run(f"{view} AS {select(cells | extras, relation)}")
