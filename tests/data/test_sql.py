"""Filters and queries over files."""

import signal
import threading

import pytest

from generator.data.read.files import data_files
from generator.problems import ProblemError
from tests.data.reading import counts, definition

ROWS = """arm,Country ,age,spend,day,paid
1.10,UK,9,"1,200.50",13/03/2026,TRUE
1.10,uk ,10,n/a,02/04/2026,FALSE
1.1,US,100,9.5,01/03/2026,TRUE
"""


def text(data):
    return f"data: {{path: data.csv, variant: arm, {data}}}\nmetrics: {{age: {{type: mean}}}}"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("keep: {country: [UK]}", {"1.10": (2, 19)}),
        ("keep: {arm: [1.1], age: [100, 9]}", {"1.1": (1, 100)}),
        ("where: age > 9", {"1.1": (1, 100), "1.10": (1, 10)}),
        ("where: spend > 100 -- large", {"1.10": (1, 9)}),
        ("where: day >= '2026-03-10'", {"1.10": (2, 19)}),
        ("where: NOT paid", {"1.10": (1, 10)}),
        ("where: arm = '1.1' AND country = 'US'", {"1.1": (1, 100)}),
        ("query: 'SELECT arm, age * 2 AS age FROM data;', where: age < 20", {"1.10": (1, 18)}),
    ],
)
def test_columns_behave_as_their_values_suggest(folder, data, expected):
    assert counts(folder.read(text(data), ROWS), "age") == expected


def test_a_renamed_arm_stays_as_typed(folder):
    query = text("query: 'SELECT version AS arm, age FROM data'")
    assert list(folder.read(query, ROWS.replace("arm", "version")).arms) == ["1.1", "1.10"]


def test_a_columns_type_comes_from_all_its_rows(folder):
    rows = "arm,age\n" + "A,1\n" * 3000 + "A,1.5\n"
    assert counts(folder.read(text("where: age > 1.2"), rows), "age") == {"A": (1, 1.5)}
    assert "because 'old'" in folder.refusal(text("where: age > 1"), rows + "A,old\n")


@pytest.mark.parametrize(
    ("data", "key", "words"),
    [
        ("keep: {country: [UK, USA]}", "keep", "No row has 'USA'"),
        ("where: agee > 1", "where", "agee"),
        ("where: age > 1000", "where", "leaves no rows"),
        ("query: SELEC 1", "query", "syntax"),
        ("query: 'SELECT 1; SELECT 2'", "query", "not one query"),
        ("query: 'DROP VIEW data'", "query", "not one query"),
    ],
)
def test_faulty_filters(folder, data, key, words):
    (problem,) = folder.problems(text(data), ROWS)
    assert (problem.key[1], words in problem.cause) == (key, True)


@pytest.mark.parametrize("source", ["'more.csv'", "read_csv('more.csv')", "read_csv('m*.csv')"])
def test_a_file_that_a_query_names_is_read_and_listed(folder, source):
    folder.write("more.csv", "arm,age\nZ,4\n")
    query = text(f'query: "SELECT * FROM {source}"')
    assert counts(folder.read(query, ROWS), "age") == {"Z": (1, 4)}
    assert [path.name for path in data_files(definition(query), folder.path)] == [
        "data.csv",
        "more.csv",
    ]


def test_sql_cannot_read_a_file_that_is_not_listed(folder):
    folder.write("other.dat", "arm,age\nZ,4\n")
    other = f"read_csv('{folder.path.as_posix()}/other.dat')"
    for data in (f'query: "SELECT * FROM {other}"', f'where: "age IN (SELECT age FROM {other})"'):
        assert "only the files that the definition names" in folder.refusal(text(data), ROWS)


def test_files_are_listed_in_order_and_a_missing_one_suggests_the_nearest(folder):
    for name in ("in/b.csv", "in/a.csv", "in/~$a.csv", "data.csv"):
        folder.write(name, "")
    found = data_files(definition(text("tables: {more: in/*.csv}")), folder.path)
    assert found == [folder.path / name for name in ("data.csv", "in/a.csv", "in/b.csv")]
    with pytest.raises(ProblemError, match=r"Did you mean 'data\.csv'"):
        data_files(definition(text("size: n").replace("data.csv", "date.csv")), folder.path)


def test_footnotes_and_totals_do_not_make_a_column_text(folder):
    rows = "day,week,arm,age\n13/03/2026,9,A,1\n02/04/2026,10,A,2\nBy us,Total,,\n"
    for condition in ("day >= '2026-04-01'", "week > 9"):
        assert counts(folder.read(text(f"where: {condition}"), rows), "age") == {"A": (1, 2)}


def test_an_empty_column_compares_with_text(folder):
    where = "where: note IS DISTINCT FROM 'bot'"
    assert counts(folder.read(text(where), "arm,age,note\nA,3,\n"), "age") == {"A": (1, 3)}


def test_an_arm_called_none_among_numbers_survives_a_query(folder):
    query = text("query: 'SELECT arm, age FROM data'")
    assert list(folder.read(query, "arm,age\n10,1\n20,1\nnone,1\n").arms) == ["10", "20", "none"]


def test_ctrl_c_during_a_query_is_an_interrupt(folder):
    endless = "SELECT 'A' AS arm, max(hash(n)) % 2 AS y FROM range(10000000000000) AS t (n)"
    text = f'data: {{query: "{endless}", variant: arm}}\nmetrics: {{y: {{type: rate}}}}'
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(1, signal.raise_signal, [signal.SIGINT])
    ctrl_c.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            folder.read(text)
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, usual)
