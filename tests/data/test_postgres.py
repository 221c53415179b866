import os
import shutil
import subprocess
import tempfile
from glob import glob
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy

from tests.data.engines import (
    PASSWORD,
    SIMPLE,
    VARIABLE,
    SameAsFiles,
    fill,
    free_port,
    from_csv,
    in_database,
    traceback_of,
)
from tests.projects import program


@pytest.fixture(scope="module")
def server():
    """A throwaway cluster on loopback."""
    if os.name != "posix":
        pytest.skip("starts PostgreSQL as Unix does")
    initdb = program("initdb", *sorted(glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True))
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)
        Path(home, "password").write_text(PASSWORD, encoding="utf-8")

        def run(name, *arguments):
            command = [Path(initdb).with_name(name), "-D", "cluster", *arguments]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "-U",
            "analyst",
            "-A",
            "password",
            "--pwfile=password",
            "-N",
            "-E",
            "UTF8",
            "--no-locale",
        )
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off"
        run("pg_ctl", "-l", "log", "-o", options, "-w", "start")
        try:
            url = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
            engine = fill(url.replace(":", "+psycopg:", 1))
            with engine.begin() as connection:
                connection.exec_driver_sql("CREATE TYPE answer AS ENUM ('yes', 'no')")
            yield url
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def database(server, monkeypatch):
    monkeypatch.setenv(VARIABLE, server)
    return server


class TestPostgreSQL(SameAsFiles):
    pass


def test_enum_money_json_and_real(folder, database):
    query = """SELECT to_jsonb(chr(65 + n % 2)) AS arm, (n * 1000.25)::money AS spend,
        (ARRAY['yes', 'no', 'no'])[1 + n % 3]::answer AS bought, to_json(n % 4) AS items,
        (n / 10.0)::real AS score, jsonb_build_object('n', n) AS unused, point(n, n) AS place
        FROM generate_series(1, 60) AS n"""
    text = """segments: bought
data: {SOURCE, variant: arm}
metrics: {spend: {type: mean}, bought: {type: rate}, items: {type: count}, score: {type: mean}}"""
    rows = [
        {"arm": "AB"[n % 2], "spend": n * 1000.25, "bought": "no" if n % 3 else "yes"}
        | {"items": n % 4, "score": n / 10}
        for n in range(1, 61)
    ]
    assert folder.read(in_database(text, " ".join(query.split()))) == from_csv(folder, rows, text)


def test_native_types(folder, database):
    query = """SELECT (n % 2)::numeric(4, 1) AS arm, n / 4.0 AS spend, md5(n::text)::uuid AS id,
        timestamptz '2026-03-01 23:00-05' AS seen FROM generate_series(1, 4) AS n;"""
    text = SIMPLE.replace("none", "id, date: seen")
    evidence = folder.read(in_database(text, " ".join(query.split())))
    assert {name: arm.samples["spend"].total for name, arm in evidence.arms.items()} == {
        "0": 1.5,
        "1": 1,
    }
    assert evidence.timeline[0].at == "2026-03-02"


def test_a_bad_value_is_named(folder, database):
    query = "SELECT arm, country AS spend FROM events"
    assert "Column 'spend' has 'UK', which is not a number" in folder.refusal(
        in_database(SIMPLE, query)
    )


def test_a_query_cannot_write(folder, database):
    assert "read-only" in folder.refusal(in_database(SIMPLE, "SELECT * FROM events FOR UPDATE"))


@pytest.mark.parametrize(
    ("mend", "query", "words"),
    [
        (lambda url: url.replace("analyst", "stranger"), "SELECT 1", "cannot be reached"),
        (lambda url: url.replace("://", " "), "SELECT 1", "cannot be reached"),
        (lambda url: url, f"SELECT * FROM {PASSWORD}", "does not exist"),
        (lambda url: "", "SELECT 1", "is not set"),
    ],
)
def test_no_message_or_traceback_shows_the_url(folder, server, monkeypatch, mend, query, words):
    monkeypatch.setenv(VARIABLE, mend(server))
    shown = traceback_of(folder, query)
    assert words in shown
    assert not any(part in shown for part in (PASSWORD, "127.0.0.1", "stranger"))


def test_a_url_in_the_definition_is_not_echoed(folder):
    text = in_database(SIMPLE, "SELECT 1").replace(VARIABLE, f"'postgresql://a:{PASSWORD}@host/b'")
    assert PASSWORD not in folder.refusal(text)


def test_a_build_never_reuses_a_database_result(project, database):
    engine = sqlalchemy.create_engine(
        database.replace(":", "+psycopg:", 1), poolclass=sqlalchemy.NullPool
    )
    text = in_database(SIMPLE, "SELECT * FROM live")
    project.write("content/experiments/live.md", f"---\ncontrol: A\n{text}\n---\n")
    for count in (1234, 1357):
        rows = {"arm": ["A", "B"] * count, "spend": range(2 * count)}
        pd.DataFrame(rows).to_sql("live", engine, if_exists="replace")
        project.build()
        assert f"{count:,}" in project.page("experiments/live")
    written = (path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in content for content in written)
