import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from generator.pipeline.loading import load_file
from generator.problems import ProblemError
from tests.data.engines import CASES, TABLES, VARIABLE, assert_same_as_file
from tests.data.reading import counts

ONE_TABLE = """CREATE TABLE users AS SELECT ['A', 'B'][1 + n % 2]::ENUM('A', 'B') AS arm,
    IF(n < 3, 'yes', 'no')::ENUM('yes', 'no') AS bought FROM range(10) AS t(n);"""
RATE = "data: {path: shop.duckdb, variant: arm}\nmetrics: {bought: {type: rate}}"


def write(folder, sql):
    with duckdb.connect(folder.path / "shop.duckdb") as connection:
        connection.execute(sql)


@CASES
def test_a_url_gives_the_files_summaries(folder, monkeypatch, table, text):
    with duckdb.connect(folder.path / "any name") as connection:
        for name, rows in TABLES.items():
            connection.from_df(pd.DataFrame(rows)).create(name)
    monkeypatch.setenv(VARIABLE, f"duckdb:///{folder.path}/any name")
    assert_same_as_file(folder, table, text)


@pytest.mark.parametrize("query", ["", ", query: FROM data", ", query: FROM users"])
def test_a_path_reads_the_only_table_and_leaves_the_file_alone(folder, query):
    write(folder, ONE_TABLE)
    before = (folder.path / "shop.duckdb").read_bytes()
    evidence = folder.read(RATE.replace(", variant", f"{query}, variant"))
    assert counts(evidence, "bought") == {"A": (5, 2), "B": (5, 1)}
    assert [path.read_bytes() for path in folder.path.iterdir()] == [before]


def test_several_tables_need_a_query_which_may_join_a_file(folder):
    write(folder, f"{ONE_TABLE} CREATE SCHEMA mart; CREATE VIEW mart.seen AS FROM main.users")
    assert "several tables: 'users', 'mart.seen'" in folder.refusal(RATE)
    folder.write("names.csv", "arm,name\nA,Old\nB,New\n")
    query = "tables: {names: names.csv}, query: FROM mart.seen JOIN names USING (arm)"
    evidence = folder.read(RATE.replace("variant: arm", f"{query}, variant: name"))
    assert counts(evidence, "bought") == {"New": (5, 1), "Old": (5, 2)}


def test_a_query_may_join_two_of_its_tables(folder):
    users = "SELECT n AS id, ['A', 'B'][1 + n % 2] AS arm FROM range(4) AS t(n)"
    orders = "SELECT n % 4 AS id, n AS spend FROM range(8) AS t(n)"
    write(folder, f"CREATE TABLE users AS {users}; CREATE TABLE orders AS {orders}")
    keys = "path: shop.duckdb, query: FROM users JOIN orders USING (id), variant: arm, unit_id: id"
    evidence = folder.read(f"data: {{{keys}}}\nmetrics: {{spend: {{type: mean}}}}")
    assert counts(evidence, "spend") == {"A": (2, 12), "B": (2, 16)}


def test_changes_that_are_still_in_the_log_count(project):
    path = project.write("content/experiments/rate.md", f"---\ncontrol: A\n{RATE}\n---\n")
    file = path.with_name("shop.duckdb")
    with duckdb.connect(file) as connection:
        connection.execute(ONE_TABLE)
    project.build()
    with duckdb.connect(file) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        connection.execute("INSERT INTO users SELECT 'A', 'no' FROM range(1229)")
    project.build()
    assert "1,234" in project.page("experiments/rate")


def test_a_file_that_is_being_written_is_named(folder):
    write(folder, ONE_TABLE)
    folder.write("test.md", f"---\ntitle: Shop\n{RATE}\n---\n")
    holder = "import duckdb; held = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], cwd=folder.path, **pipes) as process:
        process.stdout.readline()
        try:
            with pytest.raises(ProblemError, match=r"(?s)shop\.duckdb.*close any program"):
                load_file(folder.path / "test.md").analysis(None)
        finally:
            process.communicate(b"\n")
