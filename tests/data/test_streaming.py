"""Databases that the reduction is not pushed down to, with SQLite standing for them."""

import sqlite3
import sys
from contextlib import closing

import pytest
import sqlalchemy

from tests.data.engines import (
    PASSWORD,
    SIMPLE,
    TABLES,
    VARIABLE,
    SameAsFiles,
    assert_rows_are_streamed,
    fill,
    from_csv,
    in_database,
    traceback_of,
)
from tests.data.reading import counts

COUNTING = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < {}) "


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "shop.db"
    fill(f"sqlite:///{path}")
    return path


@pytest.fixture(autouse=True)
def database(file, monkeypatch):
    monkeypatch.setenv(VARIABLE, f"sqlite:///{file}")


class TestSQLite(SameAsFiles):
    pass


def test_a_column_may_change_its_type_at_any_row(folder):
    query = COUNTING.format(5000) + (
        "SELECT n % 2 AS arm, CASE n WHEN 4000 THEN 2.5 WHEN 4500 THEN '1,000.25' WHEN 4502 THEN ''"
        " WHEN 4504 THEN 'n/a' WHEN 4506 THEN x'37' ELSE 0 END AS spend FROM t"
    )
    evidence = folder.read(in_database(SIMPLE, query))
    assert counts(evidence, "spend") == {"0": (2498, 1009.75), "1": (2500, 0)}


def test_stored_numbers_ignore_the_decimal_mark_of_the_text_beside_them(folder):
    query = "SELECT 'A' AS arm, 1.125 AS spend UNION ALL VALUES ('A', '2,5'), ('B', 1), ('B', 3)"
    evidence = folder.read(in_database(SIMPLE.replace("none", "none, decimal: ','"), query))
    assert counts(evidence, "spend") == {"A": (2, 3.625), "B": (2, 4)}


def test_the_query_is_sent_once_and_unchanged(folder):
    query = "SELECT arm, spend FROM events WHERE arm NOT LIKE '%:x?%' ORDER BY 2; -- all"
    sent = []

    def note(connection, cursor, statement, *rest):
        sent.append(statement)

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", note)
    try:
        evidence = folder.read(in_database(SIMPLE, query))
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", note)
    assert [statement for statement in sent if "events" in statement] == [query]
    assert evidence == from_csv(folder, TABLES["events"], SIMPLE)


def test_rows_are_not_gathered_in_memory(folder):
    query = COUNTING + "SELECT n % 2 AS arm, n AS spend, hex(zeroblob(250)) AS wide FROM t"
    assert_rows_are_streamed(folder, query)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT arm, country AS spend FROM events", "'UK', which is not a number"),
        ("SELECT arm, spend FROM events WHERE 0", "no rows"),
        ("SELECT arm, spend, 1 AS spend FROM events", "more than one column called 'spend'"),
        ("SELECT * FROM evnts", "no such table: evnts"),
        (
            COUNTING.format(5000)
            + "SELECT n % 2 AS arm, json(iif(n < 4500, n, 'x')) AS spend FROM t",
            "malformed JSON",
        ),
    ],
)
def test_a_fault_is_named(folder, query, words):
    assert words in folder.refusal(in_database(SIMPLE, query))


def test_a_query_cannot_write(folder, file):
    assert "readonly" in folder.refusal(in_database(SIMPLE, "DROP TABLE events"))
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT count(*) FROM events").fetchone() == (902,)


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_mistyped_file_is_not_made(folder, monkeypatch, engine):
    monkeypatch.setenv(VARIABLE, f"{engine}:///{folder.path}/absent.db")
    assert "names no file" in folder.refusal(in_database(SIMPLE, "SELECT 1"))
    assert not list(folder.path.iterdir())


@pytest.mark.parametrize(
    ("scheme", "absent", "words"),
    [
        ("mysql", "MySQLdb pymysql", 'pip install "pymysql"'),
        ("mysql+mysqldb", "MySQLdb", 'pip install "mysqlclient"'),
        ("mysql+mysqlconnector", "mysql", 'pip install "mysql-connector-python"'),
        ("postgres", "psycopg", 'pip install "psycopg[binary]"'),
        ("postgresql+psycopg2", "psycopg2", 'pip install "psycopg2-binary"'),
        ("mssql+pyodbc", "pyodbc", 'pip install "pyodbc"'),
        ("snowflake", "snowflake.sqlalchemy", 'pip install "snowflake-sqlalchemy"'),
        ("bigquery", "sqlalchemy_bigquery", 'pip install "sqlalchemy-bigquery"'),
        ("sqlite", "sqlalchemy", "`warehouse` extra"),
        ("sc", "pyspark.sql", "`spark` extra"),
        ("mysql+pymsql", "", "'mysql+pymsql', which SQLAlchemy does not know"),
    ],
)
def test_a_missing_driver_is_named_without_the_url(folder, monkeypatch, scheme, absent, words):
    for module in absent.split():
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setenv(VARIABLE, f"{scheme}://analyst:{PASSWORD}@/shop")
    shown = traceback_of(folder, "SELECT 1")
    assert words in shown
    assert PASSWORD not in shown
