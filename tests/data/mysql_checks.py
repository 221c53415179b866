"""Needs a MariaDB server to start, so it runs only by name: see docs/databases.md."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.data.engines import (
    SIMPLE,
    VARIABLE,
    SameAsFiles,
    assert_rows_are_streamed,
    fill,
    from_csv,
    in_database,
    traceback_of,
)

PASSWORD = "hunter2@se/cret"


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
                fill(url.replace(":", "+pymysql:", 1), late="BIT(1)")
                yield url
            finally:
                process.terminate()


@pytest.fixture(autouse=True)
def database(server, monkeypatch):
    monkeypatch.setenv(VARIABLE, server)


class TestMySQL(SameAsFiles):
    pass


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
    assert_rows_are_streamed(folder, query)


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
    shown = traceback_of(folder, query)
    assert words in shown
    assert not any(part in shown for part in ("hunter2", "stranger", "socket"))
