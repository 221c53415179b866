"""A large file's decimals are parsed as they are scanned, and must read as its text does."""

from fractions import Fraction

import pytest

from generator.data.read import readers
from generator.data.session import Session
from tests.data.reading import counts

COUNT = 2400  # more rows than DuckDB reads for a first look
ROWS = [f"u{n},{'AB'[n % 2]},{n % 97}.{n % 4 * 25}\n" for n in range(COUNT)]
VALUES = [n % 97 + Fraction(n % 4, 4) for n in range(COUNT)]
HEADER = "user,arm,spend\n"
SIZE, TOTAL_A, TOTAL_B = COUNT // 2, sum(VALUES[::2]), sum(VALUES[1::2])


def definition(data="path: data.csv, variant: arm", metric=""):
    return f"data: {{{data}, unit_id: user}}\nmetrics: {{spend: {{type: mean, {metric}}}}}"


def table(last=""):
    return HEADER + "".join(ROWS) + last


@pytest.fixture(autouse=True)
def views(monkeypatch):
    """Takes every file for a large one, and lists whether each view of it parses doubles."""
    monkeypatch.setattr(readers, "_SMALL_FILE", 0)
    found, run = [], Session.run

    def noting(session, sql):
        found.extend(["'DOUBLE'" in sql] * (" VIEW " in sql))
        run(session, sql)

    monkeypatch.setattr(Session, "run", noting)
    return found


@pytest.mark.parametrize(
    ("cell", "more", "is_parsed"),
    [
        ("1.250", (1, 1.25), True),
        (" 2e1", (1, 20), True),
        ("", (0, 0), True),
        ("NaN", (0, 0), True),
        ("n/a", (0, 0), False),
        ("$7.50", (1, 7.5), False),
        ("(3.5)", (1, -3.5), False),
    ],
)
def test_a_last_cell_unlike_the_first_ones_keeps_its_meaning(folder, views, cell, more, is_parsed):
    evidence = folder.read(definition(), table(f"last,B,{cell}\n"))
    expected = {"A": (SIZE, TOTAL_A), "B": (SIZE + more[0], TOTAL_B + more[1])}
    assert counts(evidence, "spend") == expected
    assert views == [False, True] + [False] * (not is_parsed)


@pytest.mark.parametrize("last", [HEADER, "Total,,9.5\n"])
def test_a_late_row_that_is_no_unit_is_left_out(folder, last):
    evidence = folder.read(definition(), table(last))
    assert counts(evidence, "spend") == {"A": (SIZE, TOTAL_A), "B": (SIZE, TOTAL_B)}


@pytest.mark.parametrize("cell", ["much", "1.0E+20", "Infinity"])
def test_a_faulty_cell_is_quoted_as_written_with_its_line(folder, cell):
    message = folder.refusal(definition(), table(f"last,B,{cell}\n"))
    assert f"data.csv:{COUNT + 2}: " in message
    assert f"'{cell}'" in message


def test_each_arm_may_have_a_file(folder, views):
    for arm, rows in (("A", ROWS[::2]), ("B", ROWS[1::2])):
        folder.write(f"{arm}.csv", "user,note,spend\n" + "".join(rows))
    evidence = folder.read(definition("arms: {A: {path: A.csv}, B: {path: B.csv}}, cluster: none"))
    assert counts(evidence, "spend") == {"A": (SIZE, TOTAL_A), "B": (SIZE, TOTAL_B)}
    assert views[-1]


def test_a_point_that_may_group_thousands_is_still_asked_about(folder):
    rows = (f"u{n},{'AB'[n % 2]},{1 + n % 9}.{n % 7}00\n" for n in range(60))
    text = definition().replace("mean", "count")
    assert "could mean two things" in folder.refusal(text, HEADER + "".join(rows))


def test_a_column_that_also_names_segments_stays_as_written(folder):
    rows = (f"u{n},{'AB'[n % 2]},{['1.1', '1.10'][n // 2 % 2]}\n" for n in range(200))
    evidence = folder.read(definition() + "\nsegments: [spend]", HEADER + "".join(rows))
    assert set(evidence.segments["spend"]) == {"1.1", "1.10"}


def test_rows_pasted_twice_are_still_noticed(folder):
    assert "Every row is there twice" in folder.refusal(definition(), table("".join(ROWS)))
