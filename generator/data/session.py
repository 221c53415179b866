"""A DuckDB connection that can read the experiment's own files and nothing else."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from numpy.typing import NDArray

from generator.data.source import Batch, Record
from generator.data.sql import among, literal, values
from generator.locations import shown_path
from generator.problems import Key, Problem, ProblemError

_MEMORY = 700_000_000  # bytes; larger work spills to the scratch folder
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_file_cache": False,
    "memory_limit": f"{_MEMORY}B",
    "allowed_configs": ["threads", "memory_limit"],
}
# DuckDB takes any text file for 42 rows, and would hold it in memory to join a short list to it.
_JOIN_PLANNERS = ("join_order", "build_side_probe_side")
_SLOW_PLANNERS = ("partial_aggregate_pushdown",)  # takes most of a second over fifty metrics
_MOST_THREADS = 4  # each needs its share of that memory
_CELLS_IN_A_BATCH = 50_000
T = TypeVar("T")
Arrays = list[NDArray[Any]]


class Session:
    def __init__(
        self, names: dict[Path, str], scratch: Path, threads: int, *, plans_joins: bool = True
    ) -> None:
        """Unless it `plans_joins`, the table on the right of each is the one held in memory."""
        self.names = names  # what DuckDB calls each file
        self.scratch = scratch
        # For each text file that DuckDB reads in place, what finds a faulty row in it.
        self.row_checks: list[Callable[[], None]] = []
        self._serial = count()
        self.threads = min(threads, _MOST_THREADS)
        self._connection = duckdb.connect(config=_SETTINGS | {"threads": self.threads})
        # Only where it is on: in Jupyter without ipywidgets, even turning it off is an error.
        if next(self.fetch("SELECT current_setting('enable_progress_bar') AS shown"))["shown"]:
            self.run("SET enable_progress_bar = false")
        unwanted = among("name", _SLOW_PLANNERS + (() if plans_joins else _JOIN_PLANNERS))
        # A later DuckDB may lack one of them, and would refuse its name.
        planners = self.fetch(f"SELECT name FROM duckdb_optimizers() WHERE {unwanted}")
        self.run(f"""
            SET disabled_optimizers = {literal(",".join(row["name"] for row in planners))};
            SET TimeZone = 'UTC'; SET Calendar = 'gregorian';
            SET temp_directory = {literal(str(scratch / "spill"))};
            SET allowed_directories = [{literal(str(scratch))}];
            SET allowed_paths = [{", ".join(map(literal, names.values()))}];
            SET enable_external_access = false; SET lock_configuration = true""")

    def close(self) -> None:
        self._connection.close()

    def new_file(self, suffix: str) -> Path:
        return self.scratch / f"{next(self._serial)}{suffix}"

    def run(self, sql: str) -> None:
        self._call(self._connection.execute, sql)

    def _call(self, method: Callable[[Any], T], argument: object) -> T:
        try:
            return method(argument)
        except RuntimeError:  # how DuckDB passes on Ctrl-C; its own errors are duckdb.Error
            self._connection.interrupt()  # its other threads are still at work
            raise KeyboardInterrupt from None

    def fetch(self, sql: str) -> Iterator[Record]:
        for names, rows in self._batches(sql):
            yield from (dict(zip(names, row, strict=True)) for row in rows)

    def fetch_columns(self, sql: str) -> Iterator[Batch]:
        for names, rows in self._batches(sql):
            yield dict(zip(names, zip(*rows, strict=True), strict=True))

    @contextmanager
    def fetching(self, queries: Sequence[str]) -> Iterator[Iterator[Batch]]:
        """Runs queries on held tables in other threads, and gives the whole result of each.

        Their columns must be of text, floats or 64-bit integers.
        """
        with ExitStack() as stack:
            cursors = [stack.enter_context(self._connection.cursor()) for _ in queries]
            pool = ThreadPoolExecutor(self.threads)
            try:
                done = pool.map(duckdb.DuckDBPyConnection.execute, cursors, queries)
                yield map(partial(self._call, _whole_batch), done)
            finally:  # so that Ctrl-C waits for none of them
                pool.shutdown(wait=False, cancel_futures=True)
                for cursor in cursors:
                    cursor.interrupt()
                pool.shutdown()

    def _batches(self, sql: str) -> Iterator[tuple[list[str], list[tuple[Any, ...]]]]:
        result = self._call(self._connection.execute, sql)
        names = [column[0] for column in result.description]
        while rows := self._call(result.fetchmany, 1 + _CELLS_IN_A_BATCH // len(names)):
            yield names, rows

    def arrays(self, sql: str) -> Arrays:
        """The whole of each of a query's columns, which hold numbers and no NULL."""
        return self._call(lambda own: [*self._connection.execute(own).fetchnumpy().values()], sql)

    @contextmanager
    def leaving(self, memory: int) -> Iterator[None]:
        """Leaves so many bytes of DuckDB's memory for our own arrays."""
        self.run(f"SET memory_limit = '{_MEMORY - memory}B'")
        yield
        self.run(f"SET memory_limit = '{_MEMORY}B'")

    def types(self, relation: str) -> dict[str, str]:
        """DuckDB's type for each column, by name."""
        rows = self.fetch(f"DESCRIBE SELECT * FROM {relation}")
        return {row["column_name"]: row["column_type"] for row in rows}

    def hold(self, sql: str) -> str:
        name = self._new_name("held")
        self.run(f"CREATE TABLE {name} AS {sql}")
        return name

    def _new_name(self, kind: str) -> str:
        """In full, since an attached file may be the default. Every cursor can see it."""
        return f"memory.main.liftlog_{kind}{next(self._serial)}"

    def side_by_side(self, queries: Sequence[str], then: Callable[[Arrays], T]) -> list[T]:
        """Runs each query on held tables in one thread, which goes on with its columns."""

        def alone(sql: str) -> T:
            with closing(self._connection.cursor()) as cursor:
                return then([*cursor.execute(sql).fetchnumpy().values()])

        with self.one_thread_a_query(), ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(alone, queries))

    @contextmanager
    def one_thread_a_query(self) -> Iterator[None]:
        self.run("SET threads = 1")
        yield
        self.run(f"SET threads = {self.threads}")

    def enum(self, names: Iterable[str]) -> str:
        """A type whose values are these texts."""
        name = self._new_name("enum")
        listed = values("names", ["name"], zip(names))
        self.run(f"CREATE TYPE {name} AS ENUM (FROM {listed})")
        return name

    def register(self, table: object) -> str:
        """A relation that reads a pandas frame, an Arrow stream or named arrays in place."""
        name = f"liftlog_frame{next(self._serial)}"
        self._connection.register(name, table)
        return name

    def is_one_query(self, sql: str) -> bool:
        statements = self._connection.extract_statements(sql)
        return [statement.type for statement in statements] == [duckdb.StatementType.SELECT]

    @contextmanager
    def reporting(self, culprit: Path | Key, hint: str = "") -> Iterator[None]:
        """Turns DuckDB's errors into problems with a file, or with a key of the definition."""
        try:
            yield
        except duckdb.Error as error:
            if isinstance(error, duckdb.InvalidInputException):
                for check in self.row_checks:  # if a row is at fault, ours is the clearer message
                    check()
            raise ProblemError(self._problem(error, culprit, hint)) from None

    def _problem(self, error: duckdb.Error, culprit: Path | Key, hint: str) -> Problem:
        message = " ".join(re.split(r"\n\s*(LINE \d|Possible solution)", str(error))[0].split())
        for path, name in self.names.items():
            message = message.replace(name, path.name)
        message = re.sub(r'(, )?"liftlog_\w+"', "", message.split(" Try ")[0])[:400]
        if isinstance(culprit, Path):
            remedy = "Mend it there, or export it again, in UTF-8."
            return Problem(f"The file cannot be read. {message}", remedy, file=shown_path(culprit))
        if isinstance(error, duckdb.PermissionException):
            cause = "SQL can read only the files that the definition names."
            return Problem(cause, "Name the file under `data.tables`.", culprit)
        if culprit == ("data",):
            remedy = "Check that the files are whole, and that the disk has room for scratch files."
            return Problem(f"The data cannot be read. {message}", remedy, culprit)
        return Problem(f"The SQL fails. {message}", hint or "Correct it, in DuckDB's SQL.", culprit)


def _whole_batch(result: duckdb.DuckDBPyConnection) -> Batch:
    """By way of arrays, which takes half as long as by rows."""
    return {name: column.tolist() for name, column in result.fetchnumpy().items()}
