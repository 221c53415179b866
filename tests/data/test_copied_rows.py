"""Rows of units that are there twice: pasted, downloaded again, or repeated by a join."""

import random

import pytest

from tests.data.reading import counts

HEADER = "user,arm,at,spend\n"
TEXT = "data: {path: 'data*.csv', variant: arm%s}\nmetrics: {spend: {type: mean}}"
BY_USER, DROPPED = TEXT % ", unit_id: user", TEXT % ", unit_id: user, duplicates: drop"
USERS = [f"{n},{'AB'[n % 2]},2026-03-0{n // 30 + 1},{n}\n" for n in range(120)]
USERS_TOTAL = {"A": (60, 59 * 60), "B": (60, 60 * 60)}
LOG = [f"{n},{'AB'[n % 2]},2026-03-0{day},{day}\n" for day in (1, 2, 3) for n in range(40)]
TIMED = [row.replace(",2026-03-02", ",2026-03-02 09:30:15") for row in LOG]
TIMED = [f"{row[:-3]}{'' if ':' in row else ' 10:00:00'}{row[-3:]}" for row in TIMED]
LOG_TOTAL = {"A": (20, 120), "B": (20, 120)}


def shuffled(rows):
    return HEADER + "".join(random.Random(1).sample(rows, len(rows)))


@pytest.mark.parametrize(
    ("rows", "keys", "expected"),
    [
        (USERS * 2, "", USERS_TOTAL),
        (USERS + USERS[-1:], "", USERS_TOTAL),
        (LOG * 2, "", LOG_TOTAL),
        (LOG + LOG[40:80], ", date: at", LOG_TOTAL),
        (TIMED + TIMED[50:65], "", LOG_TOTAL),
    ],
    ids=["all users", "one user", "a whole log", "a day of a log", "timed events"],
)
def test_rows_pasted_twice(folder, rows, keys, expected):
    text = TEXT % f", unit_id: user{keys}"
    assert "`data.duplicates: drop`" in folder.refusal(text, shuffled(rows))
    found = folder.read(DROPPED)
    assert (counts(found, "spend"), found.rows.skipped) == (expected, len(rows) - 120)
    kept = folder.read(DROPPED.replace("drop", "keep"))
    assert kept.rows.analysed + kept.rows.merged == len(rows)


def test_rows_without_an_id_pasted_twice(folder):
    rows = [row.partition(",")[2] for row in USERS]
    assert "there twice" in folder.refusal(TEXT % "", "arm,at,spend\n" + "".join(rows * 2))
    assert "Without an id" in folder.refusal(TEXT % ", duplicates: drop")
    found = folder.read(TEXT % "", "arm,at,spend\n" + "".join(rows + rows[:2] * 2))
    assert found.arms["A"].size == 62


def test_a_log_may_hold_the_same_event_again(folder):
    found = folder.read(BY_USER, shuffled(LOG + LOG[:10]))
    assert counts(found, "spend") == {"A": (20, 125), "B": (20, 125)}


def test_copies_do_not_matter_to_whether_a_unit_ever_did_something(folder):
    text = BY_USER.replace("type: mean", "type: rate, success: 3")
    assert counts(folder.read(text, shuffled(LOG * 2)), "spend")["A"] == (20, 20)


@pytest.mark.parametrize("text", [BY_USER, TEXT % ", unit_id: none"])
def test_a_file_downloaded_twice(folder, text):
    folder.write("data (1).csv", shuffled(USERS).replace("\n", "\r\n").replace(",", ";"))
    refusal = folder.refusal(text, HEADER + "".join(USERS))
    assert "data (1).csv' and '" in refusal
    assert "have the same rows" in refusal
    assert counts(folder.read(DROPPED), "spend") == USERS_TOTAL


def test_one_file_saved_for_both_arms(folder):
    for name in "ab":
        folder.write(f"{name}.csv", "spend\n4\n9\n")
    text = "data: {arms: {A: {path: a.csv}, B: {path: b.csv}}}\nmetrics: {spend: {type: mean}}"
    assert "have the same rows" in folder.refusal(text)


@pytest.mark.parametrize(("end", "start"), [(80, 40), (50, 40)], ids=["a day", "part of a day"])
def test_exports_that_overlap(folder, end, start):
    folder.write("data1.csv", shuffled(LOG[:end]))
    folder.write("data2.csv", shuffled(LOG[start:]))
    assert "overlap" in folder.refusal(BY_USER)
    assert counts(folder.read(DROPPED), "spend") == LOG_TOTAL


def test_exports_without_ids_that_overlap(folder):
    def day(n):
        return "".join(f"{'AB'[k % 2]},2026-03-0{n},{int(k < 3 * n)}\n" for k in range(40))

    folder.write("data1.csv", "arm,at,spend\n" + day(1) + day(2))
    folder.write("data2.csv", "arm,at,spend\n" + day(2) + day(3))
    assert "both have the rows of 2026-03-02" in folder.refusal(TEXT % "")


@pytest.mark.parametrize("parts", [(LOG[:50], LOG[50:]), (LOG[::3], LOG[1::3], LOG[2::3])])
def test_files_may_share_dates_and_units(folder, parts):
    for number, rows in enumerate(parts):
        folder.write(f"data{number}.csv", shuffled(rows))
    assert counts(folder.read(BY_USER), "spend") == LOG_TOTAL


def test_a_join_to_a_user_who_is_assigned_twice(folder):
    assigned = [f"{n},{'AB'[n % 2]},2026-03-01\n" for n in range(8)] + ["1,B,2026-03-02\n"]
    folder.write("assigned.csv", "user,arm,since\n" + "".join(assigned))
    folder.write("orders.csv", "user,amount\n0,20\n1,20\n1,20\n2,20\n")
    text = """metrics: {spend: {type: mean, blank: zero}}
data:
  tables: {assigned: assigned.csv, orders: orders.csv}
  query: SELECT a.*, amount AS spend FROM %s a LEFT JOIN orders USING (user)
  variant: arm
  unit_id: user"""
    assert "Table 'assigned' lists some units more" in folder.refusal(text % "assigned")
    once = text % "(SELECT user, arm, min(since) FROM assigned GROUP BY ALL)"
    assert counts(folder.read(once), "spend") == {"A": (4, 40), "B": (4, 40)}
