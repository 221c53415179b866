"""Files as people save them give the clean result, or a message that names the cause."""

import datetime
import gzip
import json
import unicodedata

import duckdb
import openpyxl
import pytest

from tests.data.reading import counts

TOTALS = "data: {path: data.csv, variant: arm, size: users}\nmetrics: {sales: {type: rate}}"
HEADER, OLD, NEW = "arm,users,sales\n", "Old,12040,1301\n", "New,11987,355\n"
CLEAN = HEADER + OLD + NEW
EXPECTED = {"New": (11987, 355), "Old": (12040, 1301)}
SAME_TOTALS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "header case and spaces": " ARM , Users,Sales \n" + OLD + NEW,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and quotes": '"arm", "users", "sales"\n"Old",  "12,040", 1301\nNew, 11987, 355',
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,\n",
    "thousands commas": HEADER + 'Old,"12,040","1,301"\nNew,"11,987",355\n',
    "thousands points": "arm;users;sales\nOld;12.040;1.301\nNew;11.987;355\n",
    "thousands spaces": HEADER + "Old,12 040,1\u00a0301\nNew,11'987,355\n",
    "whole numbers with a point": HEADER + "Old,12040.0,1301.00\nNew,1.1987e4,355\n",
    "titles": 'Sales report\n"Exported, by users",sales\n\n' + CLEAN,
    "units row": HEADER + ",people,orders\n" + OLD + NEW,
    "empty rows": HEADER + "\n" + OLD + ",,\n   \n" + NEW + "\n\n",
    "footnote": CLEAN + "Source: our shop\n",
    "repeated header": HEADER + OLD + HEADER + NEW,
    "total last": CLEAN + "Total,24027,1656\n",
    "total first": HEADER + "Grand total:,24027,1656\n" + OLD + NEW,
    "total of unique users": CLEAN + "TOTAL,24000,1650\n",
    "unlabelled total": CLEAN + ",24027,1656\n",
    "total called all": CLEAN + "All,24027,1656\n",
    "pivot subtotals": HEADER + OLD + "Old Total,12040,1301\n" + NEW + "New Total,11987,355\n",
    **{
        f"subtotals called '{label}'": "arm,country,users,sales\nOld,UK,12000,1300\nOld,US,40,1\n"
        f"Old,{label},12040,1301\nNew,UK,11987,355\n"
        for label in ("Total", "All", "")
    },
    "a column that is always All": "arm,device,users,sales\nOld,All,12040,1301\nNew,All,11987,355",
}


@pytest.mark.parametrize("kind", SAME_TOTALS)
def test_a_totals_file(folder, kind):
    assert counts(folder.read(TOTALS, SAME_TOTALS[kind]), "sales") == EXPECTED


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEADER + "Old,12.000,3\nNew,11.000,5\n", "data.decimal"),
        (HEADER + "Old,12,040,1301\n" + NEW, "data.csv:2: This row has 4 cells"),
        (HEADER + '"Old,12040,1301\n' + NEW, "data.csv:2: A quoted value"),
        (CLEAN + "Yhteensä,24027,1656\n", "may be a total row"),
        (CLEAN + ",500,5\n,400,4\n", "have no arm"),
        (HEADER + "Old,8,10\n" + NEW, "'10' for arm 'Old'.*type: count"),
        (HEADER + "Old,-8,0\n" + NEW, "'-8' for arm 'Old', which is negative"),
        (HEADER + "Old,0,0\n" + NEW, "Arm 'Old' has no units"),
        (HEADER + "Old,,5\n" + NEW, "no 'users' beside it"),
        (HEADER + "Old,100,5%\n" + NEW, "is a percentage"),
        (CLEAN + "Old.,10,1\n", "full stop"),
        ("arm,users,sale\n" + OLD + NEW, "Did you mean 'sale'"),
        ("arm,users,sales,Sales\nOld,9,1,2\n", "more than one column"),
        (HEADER, "no rows"),
        ("", "is empty"),
        ((CLEAN + "Größer,9,1\n").encode("cp1252"), "data.encoding"),
        (CLEAN.encode("utf-16-le"), "data.encoding"),
    ],
)
def test_a_totals_file_in_doubt(folder, content, words):
    with pytest.raises(Exception, match=f"(?s){words}") as caught:
        folder.read(TOTALS, content)
    assert caught.typename == "ProblemError"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(folder, encoding):
    text = TOTALS.replace("size:", f"encoding: {encoding}, size:")
    assert list(folder.read(text, CLEAN.replace("New", "Größer").encode(encoding)).arms) == [
        "Größer",
        "Old",
    ]


def test_an_arm_that_equals_the_others_sum_stays_once_named(folder):
    text = TOTALS + "\nvariants: {Big: {label: Half}}"
    assert list(folder.read(text, CLEAN + "Big,24027,1656\n").arms) == ["Big", "New", "Old"]


UNITS = "data: {path: data.csv, variant: arm}\nmetrics: {won: {type: rate}, spend: {type: mean}}"
ROWS = "id,arm,won,spend\n1,Café,1,1200.5\n2,Café,0,-3\n3,B,1,0.25\n4,B,1,0\n"
SAME_UNITS = {
    "words": ROWS.replace("é,1", "é,TRUE").replace(",0,", ", no ,").replace("B,1", "B,Yes"),
    "money": ROWS.replace("1200.5", '"$1,200.50"').replace("-3", "($3.00)").replace("0.25", "$.25"),
    "decimal commas": ROWS.replace(",", ";").replace("1200.5", "1.200,5 €").replace("0.2", "0,2"),
    "minus sign": ROWS.replace("-3", "−3"),
    "arm spellings": ROWS.replace("2,Café", f"2,{unicodedata.normalize('NFD', ' CAFÉ ')}"),
    "control characters": ROWS.replace("4,B", "4,\x1b[1mB\x1b[0m\u200b"),
    "total in the arm's column": ROWS + ",Total,3,1197.75\n",
    "total in the first column": ROWS + "Total,B,2,0.25\n",
    "unlabelled total": ROWS + ",,3,1197.75\n",
    "no arm": ROWS + "5,n/a,1,7\n6, ,1,7\n",
    "two files pasted together": ROWS.replace("3,B", "id,arm,won,spend\n3,B"),
}


@pytest.mark.parametrize("kind", SAME_UNITS)
def test_a_file_of_units(folder, kind):
    evidence = folder.read(UNITS, SAME_UNITS[kind])
    assert counts(evidence, "won") == {"B": (2, 2), "Café": (2, 1)}
    assert counts(evidence, "spend") == {"B": (2, 0.25), "Café": (2, 1197.5)}


def test_names_stay_as_typed(folder):
    names = ["0", "1", "1.1", "1.10", "007", "no", "on", "'; DROP TABLE x; --"]
    rows = "".join(f"{name},1,2.5\n" for name in names)
    for more in ("", ", where: spend > 1", ", query: 'SELECT * FROM data WHERE arm IS NOT NULL'"):
        text = UNITS.replace("variant: arm", f"variant: arm{more}")
        assert sorted(folder.read(text, "arm,won,spend\n" + rows).arms) == sorted(names)


def test_missing_markers_are_counted_and_are_never_zero(folder):
    markers = "".join(f"9,B,1,{marker}\n" for marker in ("", "n/a", "#DIV/0!", "NaN", "NULL", "--"))
    evidence = folder.read(UNITS.replace("arm}", "arm, unit_id: none}"), ROWS + markers)
    assert (evidence.arms["B"].size, counts(evidence, "spend")["B"]) == (8, (2, 0.25))
    assert evidence.rows.missing == {"spend": 6}


@pytest.mark.parametrize("cell", ["twelve", "inf", "1e200", "12 kg"])
def test_a_word_far_down_is_an_error_with_its_row_and_column(folder, cell):
    rows = "arm,won,spend\n" + "A,1,2.5\nB,0,1\n" * 20_000 + f"A,1,{cell}\nB,7,1\n"
    problems = folder.problems(UNITS, rows)
    assert sorted(problem.line for problem in problems) == [40_002, 40_003]
    assert f"column 'spend' has '{cell}'" in problems[1].cause


def test_one_clear_value_far_down_settles_the_decimal_mark(folder):
    rows = "arm;won;spend\n" + "A;1;1.200\n" * 3000
    assert "could mean two things" in folder.refusal(UNITS, rows)
    assert counts(folder.read(UNITS, rows + "A;1;0,5\n"), "spend")["A"][1] == 3_600_000.5
    assert counts(folder.read(UNITS, rows + "A;1;0.5\n"), "spend")["A"][1] == pytest.approx(3600.5)
    told = UNITS.replace("arm}", "arm, decimal: ','}")
    assert counts(folder.read(told, rows), "spend")["A"][1] == 3_600_000


def test_two_decimal_marks_in_a_column_are_an_error(folder):
    assert "another decimal mark" in folder.refusal(UNITS, ROWS + '5,B,1,"2,5"\n')


def test_outcome_words_are_listed_until_success_names_them(folder):
    rows = "arm,won,spend\nA,1_yes,1\nA,0_no,1\nA,,1\n"
    assert "'0_no', '1_yes'. List those that count under the metric's `success`" in folder.refusal(
        UNITS, rows
    )
    assert counts(folder.read(UNITS.replace("rate", "rate, success: 1_YES")), "won") == {
        "A": (2, 1)
    }
    assert "No row has 'won'" in folder.refusal(UNITS.replace("rate", "rate, success: won"))


DATED = TOTALS.replace("size:", "date: day, size:")


def dated(*days):
    return "arm,users,sales,day\n" + "".join(f'A,10,1,"{day}"\n' for day in days)


@pytest.mark.parametrize(
    "days",
    [
        ("2026-04-03T23:10:00-05:00", "2026-04-13 01:00"),
        ("03/04/2026", "13/04/2026"),
        ("4/3/26 9:30 PM", "4/13/26 9:30 AM"),
        ("03.04.2026", "13.04.2026"),
        ("2026/04/03", "2026/4/13"),
        ("3 Apr 2026", "Mon, April 13, 2026"),
        ("20260403", "20260413"),
        ("46115.5", "46125"),
        ("1775217600", "1776042000"),
    ],
)
def test_dates(folder, days):
    looks = folder.read(DATED, dated(*reversed(days))).timeline
    assert [look.at for look in looks] == ["2026-04-03", "2026-04-13"]


def test_dates_in_doubt(folder):
    assert "which order" in folder.refusal(DATED, dated("03/04/2026", "05/04/2026"))
    told = folder.read(DATED.replace("size:", "date_format: MM/DD/YYYY, size:"))
    assert [look.at for look in told.timeline] == ["2026-03-04", "2026-05-04"]
    assert "Row 3, column 'day' has '2025-02-30'" in folder.refusal(
        DATED, dated("2025-02-01", "2025-02-30")
    )
    assert [look.at for look in folder.read(DATED, dated(10, 9.5)).timeline] == [9.5, 10]


RECORDS = [
    {"arm": "Old", "users": 12040, "sales": 1301},
    {"sales": "355", "arm": "New", "users": 11987.0},
]
LINES = "".join(json.dumps(record) + "\r\n\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.jsonl", LINES),
        ("data.JSONL.gz", gzip.compress(LINES.encode())),
        ("marked.jsonl", "\ufeff" + LINES),
        ("array.json", json.dumps(RECORDS, indent=1)),
        ("data.csv.gz", gzip.compress(CLEAN.encode())),
        ("titled.tsv.gz", gzip.compress(("Title\n" + CLEAN.replace(",", "\t")).encode())),
        ("año=1/it's [final] (2).CSV", CLEAN),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "content",
)
def test_other_formats_and_names(folder, name, content):
    folder.write(name, content)
    assert counts(folder.read(TOTALS.replace("data.csv", f'"{name}"')), "sales") == EXPECTED


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.jsonl", "a.csv.gz"])
def test_a_damaged_file_is_named(folder, name):
    folder.write(name, "not what its name says")
    (problem,) = folder.problems(TOTALS.replace("data.csv", name))
    assert problem.file.endswith(name)


def test_a_glob_matches_columns_by_name_across_formats(folder):
    folder.write("in/a.csv", "Sales;ARM;users\n1301;Old;12040\n")
    duckdb.sql("SELECT 'New' arm, 11987.0 users, 355 sales").write_parquet(
        str(folder.path / "in/b.parquet")
    )
    assert counts(folder.read(TOTALS.replace("data.csv", "in/*")), "sales") == EXPECTED
    folder.write("in/c.csv", "arm,users\nOld,5\n")
    assert "c.csv: This file has no column" in folder.refusal(TOTALS.replace("data.csv", "in/*"))


def workbook(folder, merged=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(folder.path / "data.xlsx")


def test_a_workbook_with_notes_titles_merged_cells_and_a_total(folder):
    first, second = datetime.date(2026, 4, 3), datetime.datetime(2026, 4, 4, 9)
    table = [
        ["Results"],
        [],
        [None, "Arm", "Day", "Users", "Sales"],
        [None, "Old", first, 12000, "1,300"],
        [None, None, second, 40.0, 1],
        [None, "New", first, "11987", 355],
        [None, "New", second, 5, "#DIV/0!"],
        [None, "Total", None, 24032, 1656],
    ]
    workbook(folder, "B4:B5", Notes=[["Ask about sales"]], Results=table)
    evidence = folder.read(DATED.replace(".csv", ".xlsx").replace("rate", "rate, blank: missing"))
    assert counts(evidence, "sales") == EXPECTED
    assert [look.at for look in evidence.timeline] == ["2026-04-03", "2026-04-04"]


def test_sheets_are_chosen_by_name_or_taken_as_arms(folder):
    header = ["arm", "users", "sales"]
    workbook(
        folder,
        May=[header, [1.1, 10, 1]],
        June=[header, [7, 20, "lots"]],
        July=[header, [0, 30, 3]],
    )
    text = TOTALS.replace(".csv", ".xlsx")
    assert "data.sheet" in folder.refusal(text)
    assert counts(folder.read(text.replace("size:", "sheet: may, size:")), "sales") == {
        "1.1": (10, 1)
    }
    assert "Row 2 of sheet 'June'" in folder.refusal(text.replace("size:", "sheet: June, size:"))
    assert "Did you mean 'June'" in folder.refusal(text.replace("size:", "sheet: Juni, size:"))
    arms = text.replace("variant: arm", "arms: {A: {sheet: May}, B: {sheet: July}}")
    assert counts(folder.read(arms), "sales") == {"A": (10, 1), "B": (30, 3)}


def test_an_outcome_spelt_like_its_column_is_not_a_header(folder):
    text = "data: {path: data.csv, variant: arm}\nmetrics: {y: {type: rate}}"
    assert counts(folder.read(text, "arm,y\nA,y\nA,n\n"), "y") == {"A": (2, 1)}


def test_a_value_called_total_that_is_no_total_is_not_dropped(folder):
    rows = "arm,plan,users,sales\nA,Basic,800,9\nA,Total,900,3\n"
    assert "do not add up" in folder.refusal(TOTALS, rows)
    chosen = TOTALS.replace("size:", "keep: {plan: [Basic, Total]}, size:")
    assert counts(folder.read(chosen), "sales") == {"A": (1700, 12)}


def test_unlabelled_totals_in_one_arms_file(folder):
    text = "data: {arms: {A: {path: data.csv}}}\nmetrics: {y: {type: mean}}"
    assert counts(folder.read(text, "name,y\nann,1\nbo,2\n,3\n"), "y") == {"A": (2, 3)}
    assert counts(folder.read(text, "note,y\nodd,1\n,2\n,3\n"), "y") == {"A": (3, 6)}
    totals = text.replace("}}}", "}}, size: n}", 1).replace("mean", "rate")
    assert "may be a total" in folder.refusal(totals, "y,n\n1,9\n2,10\n3,19\n")
