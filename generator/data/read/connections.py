"""Connections to a database. Its URL holds a password, so no message may show any of it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, unquote_plus

from generator.problems import Key, Problem, ProblemError

if TYPE_CHECKING:
    from sqlalchemy import URL

DATABASE = ("data", "database")
_BATCH = 2000  # rows
_SPARK_URL = re.compile(r"sc://.*|spark://.*|local(\[.*\])?")
_OLDEST_POSTGRESQL = (12,)  # Redshift answers to the same URL, as PostgreSQL 8
_READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    # Every pass sees the same rows, and writes dates and numbers in the same way.
    "postgres": """SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
        SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';
        SET LOCAL extra_float_digits = 1; SET LOCAL standard_conforming_strings = on""",
}
# What to install, by the module or the SQLAlchemy dialect that is missing.
_PACKAGES = {
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
    "psycopg": "psycopg[binary]",
    "psycopg2": "psycopg2-binary",
    "pyspark": "pyspark[connect]",
    "awsathena": "pyathena[sqlalchemy]",
    "bigquery": "sqlalchemy-bigquery",
    "clickhouse": "clickhouse-sqlalchemy",
    "clickhousedb": "clickhouse-connect",
    "cockroachdb": "sqlalchemy-cockroachdb",
    "databricks": "databricks-sqlalchemy",
    "redshift": "sqlalchemy-redshift",
    "snowflake": "snowflake-sqlalchemy",
    "trino": "trino[sqlalchemy]",
}
_EXTRAS = dict.fromkeys(("sqlalchemy", "psycopg", "pymysql"), "warehouse") | {"pyspark": "spark"}

Batch = Sequence[Sequence[Any]]  # rows


class QueryResult(NamedTuple):
    names: Sequence[str]
    types: Sequence[object]  # in the engine's own codes
    batches: Iterable[Batch]


class Connection(ABC):
    dialect: str | None = None  # sqlglot's name for the engine, if the reduction is tested in it

    def __init__(self, url: str) -> None:
        self._url = url

    @abstractmethod
    def _execute(self, sql: str) -> QueryResult: ...

    def run(self, sql: str, key: Key) -> QueryResult:
        """Sends the SQL as it is. An error, now or among the rows, is a problem with `key`."""

        def reported(batches: Iterable[Batch]) -> Iterator[Batch]:
            with self._reporting(key):
                yield from batches

        with self._reporting(key):
            result = self._execute(sql)
        return result._replace(batches=reported(result.batches))

    @contextmanager
    def _reporting(self, key: Key) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each driver has its own
            cause = f"The database refused the SQL: {_scrubbed(error, self._url)}"
            remedy = "Check it in the database's own dialect."
            raise ProblemError(Problem(cause, remedy, key)) from None


class _SQLAlchemy(Connection):
    def __init__(self, url: str, variable: str, stack: ExitStack) -> None:
        super().__init__(url)
        import sqlalchemy

        address = _with_driver(sqlalchemy.make_url(url))
        backend = address.get_backend_name()
        if backend == "sqlite" and "uri" not in address.query:
            existing_file(address.database or "", variable)  # or SQLite would make an empty one
        try:
            engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        except sqlalchemy.exc.NoSuchModuleError:
            raise ProblemError(_unknown_dialect(address.drivername, variable)) from None
        self._connection = stack.enter_context(engine.connect())
        self._connection.execution_options(no_parameters=True)
        version = engine.dialect.server_version_info or ()
        if engine.name == "postgresql" and version >= _OLDEST_POSTGRESQL:
            self.dialect = "postgres"
        if setting := _READ_ONLY.get(self.dialect or engine.name):
            self._connection.exec_driver_sql(setting)

    def _execute(self, sql: str) -> QueryResult:
        options = {"stream_results": not self.dialect}
        result = self._connection.exec_driver_sql(sql, execution_options=options)
        names = list(result.keys())
        types = [column[1] for column in result.cursor.description]
        return QueryResult(names, types, result.partitions(_BATCH))


class _Spark(Connection):
    dialect = "spark"

    def __init__(self, url: str) -> None:
        super().__init__(url)
        try:
            from pyspark.sql import SparkSession

            builder = SparkSession.builder
            builder = builder.remote(url) if url.startswith("sc://") else builder.master(url)
            self._session = builder.getOrCreate()
        except ImportError:  # of PySpark, or of a package that Spark Connect needs
            raise ImportError(name="pyspark") from None
        self._session.conf.set("spark.sql.session.timeZone", "UTC")

    def _execute(self, sql: str) -> QueryResult:
        frame = self._session.sql(sql)
        types = [field.dataType.typeName() for field in frame.schema]
        return QueryResult(frame.columns, types, [frame.collect()])


def database_url(variable: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", variable):
        remedy = "Put the URL in an environment variable, and give that variable's name here."
        raise ProblemError(Problem("`data.database` is not a variable's name.", remedy, DATABASE))
    if not (url := os.environ.get(variable, "").strip()):
        remedy = "Set it to the database's URL, like postgresql://user:password@host/name."
        raise ProblemError(Problem(f"The variable {variable} is not set.", remedy, DATABASE))
    return url


def existing_file(name: str, variable: str) -> Path:
    """The file that a SQLite or DuckDB URL names."""
    if not os.path.isfile(name):
        remedy = "Put three slashes before a path from the working folder, four before a full one."
        raise ProblemError(Problem(f"The URL in {variable} names no file.", remedy, DATABASE))
    return Path(name).absolute()


@contextmanager
def connect(variable: str) -> Iterator[Connection]:
    url = database_url(variable)
    with ExitStack() as stack:
        try:
            is_spark = _SPARK_URL.fullmatch(url)
            connection = _Spark(url) if is_spark else _SQLAlchemy(url, variable, stack)
        except ProblemError:
            raise
        except ImportError as error:
            raise ProblemError(_missing_driver(error, url, variable)) from None
        except Exception as error:  # each driver has its own, and most quote the URL
            cause = f"The database in {variable} cannot be reached ({type(error).__name__})."
            remedy = "Check the URL's form, host, port, user and password, and that it is running."
            raise ProblemError(Problem(cause, remedy, DATABASE)) from None
        yield connection


def _with_driver(address: "URL") -> "URL":
    """Where the URL names no driver, the one that the `warehouse` extra brings."""
    if address.drivername in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.drivername in ("mysql", "mariadb") and not find_spec("MySQLdb"):
        return address.set(drivername=f"{address.drivername}+pymysql")
    return address


def _missing_driver(error: ImportError, url: str, variable: str) -> Problem:
    if isinstance(error, ModuleNotFoundError) or error.name in _EXTRAS:
        return _missing_package((error.name or "").partition(".")[0], variable)
    cause = f"The driver for the database in {variable} fails to load: {_scrubbed(error, url)}"
    return Problem(cause, "Install it again, with the system libraries that it needs.", DATABASE)


def _missing_package(module: str, variable: str) -> Problem:
    package = _PACKAGES.get(module, module)
    remedy = f'Run `pip install "{package}"`'
    remedy += f", or install liftlog's `{_EXTRAS[module]}` extra." if module in _EXTRAS else "."
    return Problem(f"The database in {variable} needs the package '{package}'.", remedy, DATABASE)


def _unknown_dialect(scheme: str, variable: str) -> Problem:
    from sqlalchemy import dialects

    backend = scheme.partition("+")[0]
    if backend in _PACKAGES and backend not in dialects.__all__:
        return _missing_package(backend, variable)
    cause = f"The URL in {variable} starts with '{scheme}', which SQLAlchemy does not know."
    return Problem(cause, "Correct it, or install that database's SQLAlchemy dialect.", DATABASE)


def _scrubbed(error: Exception, url: str) -> str:
    """The start of a driver's message, without the parts of the URL."""
    message = str(getattr(error, "orig", None) or error).strip()
    secrets = set()
    for spelling in (url, unquote(url), unquote_plus(url)):
        secrets |= {spelling, *re.split(r"[:/@?&;={}]", spelling)[1:]}
        secrets |= {*re.findall(r"://[^:]*:(.*)@", spelling)}  # a password that holds those marks
    for secret in sorted(secrets - {""}, key=lambda secret: (-len(secret), secret)):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "…", message)
    return message.split("\n")[0][:400]
