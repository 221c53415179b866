"""An experiment's files, with its query and filter applied, as a source of rows."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from pathlib import Path

import duckdb

from generator.cores import usable_cores
from generator.data.events.definitions import blaming_log, log_experiment, log_needs, log_relation
from generator.data.needs import ColumnNeeds, Conditions, conditions
from generator.data.read.cut_files import seems_cut
from generator.data.read.decimal_columns import with_parsed_decimals
from generator.data.read.delimited import TextGrid
from generator.data.read.duckdb_files import attach, is_duckdb, with_write_ahead_logs
from generator.data.read.file_tables import FileTables
from generator.data.read.files import MAIN_TABLE, data_files, log_table
from generator.data.read.readers import readable_path
from generator.data.read.tables import Part, locate, stack
from generator.data.read.user_sql import queried, with_conditions
from generator.data.session import Session
from generator.data.source import SOURCE, Record, RowLocation, Source, T
from generator.definition.schema import Data, Experiment
from generator.problems import Key, Problem, ProblemError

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
            names |= with_write_ahead_logs(main)
        threads = 1 if needs.ordered else usable_cores()  # only one keeps rows in order
        session = Session(names, scratch, threads, plans_joins=is_database or bool(data.query))
        with closing(session), session.reporting(("data",)):
            supplied = {key: supply(session) for key, supply in suppliers.items()}
            if is_database:
                data = data.model_copy(update={"path": None})
                if table := attach(session, main, bool(data.query)):
                    supplied[MAIN_TABLE] = table
            source = _LocalSource(session, data, folder, needs, conditions(experiment), supplied)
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
        return _LocalSource(session, data, folder, needs, conditions(log), own, relation)


class _LocalSource(Source):
    session: Session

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
        self.session, self.relation = session, relation
        sql = "\n".join([data.query or "", *(sql for _, sql in conditions.values())])
        files = FileTables(session, data, folder, needs, sql, supplied)
        table, lost_signs = queried(files, data.query) if data.query else (files.main(), False)
        self._parts, self.columns = files.parts, table.columns
        self.delimiters, self.decimal = table.delimiters, table.decimal
        grids = [part.grid for part in self._parts if part.grid]
        self.sheets = len(grids)
        self.lost_percent_signs = lost_signs or any(grid.lost_percent_signs for grid in grids)
        texts = (grid for grid in grids if isinstance(grid, TextGrid))
        self.seems_cut = any(seems_cut(text, data.size or "", files.is_wanted) for text in texts)
        self._files, self._rows = files, with_conditions(files, table, conditions)
        self._define()

    def _define(self) -> None:
        self.session.run(f"CREATE OR REPLACE TEMPORARY VIEW {self.relation} AS {self._rows}")

    def attempt_with_doubles(self, names: Collection[str], work: Callable[[Source], T]) -> T | None:
        files = self._files
        if files.sql.strip() or not (parts := with_parsed_decimals(self._parts, names)):
            return None
        table, parsed = stack(parts, files.is_wanted, "."), copy(self)
        parsed.columns, parsed.decimal = table.columns, table.decimal
        parsed._rows = with_conditions(files, table, {})
        parsed._define()
        try:
            return work(parsed)
        except (ProblemError, duckdb.Error):
            self._define()
            return None

    def fetch(self, sql: str) -> Iterator[Record]:
        return self.session.fetch(sql)

    def hold(self, sql: str) -> str:
        return self.session.hold(sql)

    def locate(self, cells: dict[str, str]) -> RowLocation | None:
        places = (locate(self.session, part, cells) for part in self._parts)
        return next(filter(None, places), None)
