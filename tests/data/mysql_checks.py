"""Needs a MariaDB server to start, so it runs only by name: see docs/databases.md."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
import traceback
import tracemalloc
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pytest
import sqlalchemy

from generator.problems import ProblemError
from tests.data.engines import (
    AWKWARD_CASES,
    CASES,
    TABLES,
    VARIABLE,
    assert_same_as_file,
    fill_awkward,
    from_csv,
    in_database,
)
from tests.data.reading import counts

PASSWORD = "hunter2@se/cret"
SIMPLE = "data: {SOURCE, variant: arm, unit_id: none}\nmetrics: {spend: {type: mean}}"


@pytest.fixture(scope="module")
def server():
    """A throwaway server, which listens on a socket in its own folder and on no port."""
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "MariaDB is not installed"
    with tempfile.TemporaryDirectory() as home:
        socket, setup = Path(home, "socket"), Path(home, "setup.sql")
        setup.write_text(
            f"CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"CREATE USER analyst@localhost IDENTIFIED BY '{PASSWORD}';\n"
            "GRANT ALL ON shop.* TO analyst@localhost;\n"
        )
        common = ["--no-defaults", f"--datadir={home}/data", f"--user={getpass.getuser()}"]
        subprocess.run(["mariadb-install-db", *common], check=True, stdout=subprocess.DEVNULL)
        options = ["--skip-networking", f"--socket={socket}", f"--init-file={setup}"]
        with subprocess.Popen([program, *common, *options]) as process:
            try:
                while not socket.exists():
                    assert process.poll() is None, "MariaDB did not start"
                    time.sleep(0.1)
                url = f"mysql://analyst:{quote(PASSWORD, safe='')}@/shop?unix_socket={socket}"
                engine = sqlalchemy.create_engine(url.replace(":", "+pymysql:", 1))
                for name, rows in TABLES.items():
                    pd.DataFrame(rows).to_sql(name, engine, index=False)
                fill_awkward(engine, late="BIT(1)")
                engine.dispose()
                yield url
            finally:
                process.terminate()


@pytest.fixture(autouse=True)
def database(server, monkeypatch):
    monkeypatch.setenv(VARIABLE, server)


@CASES
def test_summaries_equal_the_files(folder, table, text):
    assert_same_as_file(folder, table, text)


@AWKWARD_CASES
def test_awkward_values_equal_the_files(folder, text):
    assert_same_as_file(folder, "awkward", text)


def test_binary_ids_and_times(folder):
    query = """SELECT UNHEX(MD5(seq DIV 2)) AS id, seq DIV 2 % 2 AS arm, seq / 8 AS spend,
        TIMESTAMP'2026-03-01 23:30:00' + INTERVAL seq DAY AS seen FROM seq_0_to_19"""
    rows = [
        {"id": n // 2, "arm": n // 2 % 2, "spend": n / 8, "seen": f"2026-03-{n + 1:02} 23:30"}
        for n in range(20)
    ]
    text = SIMPLE.replace("none", "id, date: seen")
    assert folder.read(in_database(text, " ".join(query.split()))) == from_csv(folder, rows, text)


def test_rows_are_not_gathered_in_memory(folder):
    query = "SELECT seq % 2 AS arm, seq AS spend, REPEAT('x', 500) AS wide FROM seq_1_to_{}"
    folder.read(in_database(SIMPLE, query.format(10)))  # imports
    tracemalloc.start()
    try:
        evidence = folder.read(in_database(SIMPLE, query.format(40_000)))  # 20 MB of text
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert counts(evidence, "spend")["1"] == (20_000, 20_000**2)
    assert peak < 6e6


def test_a_query_cannot_write(folder):
    assert "READ ONLY" in folder.refusal(in_database(SIMPLE, "DROP TABLE events"))


@pytest.mark.parametrize(
    ("user", "query", "words"),
    [
        ("stranger", "SELECT 1", "cannot be reached"),
        ("analyst", f"SELECT * FROM `{PASSWORD}`", "doesn't exist"),
    ],
)
def test_no_message_or_traceback_shows_the_url(folder, server, monkeypatch, user, query, words):
    monkeypatch.setenv(VARIABLE, server.replace("analyst", user))
    with pytest.raises(ProblemError, match=words) as caught:
        folder.read(in_database(SIMPLE, query))
    shown = "".join(traceback.format_exception(caught.value))
    assert not any(part in shown for part in ("hunter2", "stranger", "socket"))
