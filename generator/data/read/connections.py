"""Connections to a database. Its URL holds a password, so no message may show any of it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from generator.problems import Problem, ProblemError

_KEY = ("data", "database")
_SPARK_URL = re.compile(r"sc://.*|spark://.*|local(\[.*\])?")
QueryResult = tuple[Sequence[str], Iterable[Sequence[Any]]]  # column names, rows


@dataclass(frozen=True)
class Connection:
    engine: str
    execute: Callable[[str], QueryResult]
    url: str

    def __repr__(self) -> str:
        return f"Connection({self.engine})"

    def scrubbed(self, error: Exception) -> str:
        """The start of the engine's message, without the parts of the URL."""
        message = str(getattr(error, "orig", error)).strip().split("\n")[0]
        parts = re.split(r"[:/@?&;=]", self.url)[1:]
        parts += re.findall(r"://[^:]*:(.*)@", self.url)  # a password that holds those marks
        secrets = {self.url, *parts, *map(unquote, parts)} - {""}
        for secret in sorted(secrets, key=lambda secret: (-len(secret), secret)):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "…", message)
        return message[:400]


@contextmanager
def connect(variable: str) -> Iterator[Connection]:
    if not re.fullmatch(r"[A-Za-z_]\w*", variable):
        remedy = "Put the URL in an environment variable, and give that variable's name here."
        raise ProblemError(Problem("`data.database` is not a variable's name.", remedy, _KEY))
    if not (url := os.environ.get(variable, "").strip()):
        remedy = "Set it to the database's URL, like postgresql://user:password@host/name."
        raise ProblemError(Problem(f"The variable {variable} is not set.", remedy, _KEY))
    with ExitStack() as stack:
        try:
            connection = _spark(url) if _SPARK_URL.fullmatch(url) else _sqlalchemy(url, stack)
        except ImportError as error:
            package = error.name or "of its driver"
            cause = f"The database in {variable} needs the package '{package}'."
            remedy = "Install it, or liftlog's `warehouse` or `spark` extra, which brings it."
            raise ProblemError(Problem(cause, remedy, _KEY)) from None
        except Exception as error:  # each driver has its own, and most quote the URL
            cause = f"The database in {variable} cannot be reached ({type(error).__name__})."
            remedy = "Check the URL's form, host, port, user and password, and that it is running."
            raise ProblemError(Problem(cause, remedy, _KEY)) from None
        yield connection


def _sqlalchemy(url: str, stack: ExitStack) -> Connection:
    import sqlalchemy

    url = re.sub("^postgres(ql)?://", "postgresql+psycopg://", url)
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    connection = stack.enter_context(engine.connect()).execution_options(no_parameters=True)
    if engine.name == "postgresql":
        # Every pass sees the same rows, and writes dates and numbers in the same way.
        connection.exec_driver_sql("""SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
            SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';
            SET LOCAL extra_float_digits = 1; SET LOCAL standard_conforming_strings = on""")

    def execute(sql: str) -> QueryResult:
        result = connection.exec_driver_sql(sql)
        return list(result.keys()), result

    return Connection(engine.name, execute, url)


def _spark(url: str) -> Connection:
    from pyspark.sql import SparkSession

    builder = SparkSession.builder
    builder = builder.remote(url) if url.startswith("sc://") else builder.master(url)
    session = builder.getOrCreate()
    session.conf.set("spark.sql.session.timeZone", "UTC")

    def execute(sql: str) -> QueryResult:
        frame = session.sql(sql)
        return frame.columns, frame.collect()

    return Connection("spark", execute, url)
