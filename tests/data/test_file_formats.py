"""Encodings, zips, foreign formats and tables laid out in other ways."""

import gzip
import io
import json
import pickle
import zipfile

import pandas as pd
import pytest

from generator.analysis.experiment import analyze
from generator.data.read import byte_scan
from generator.data.read.files import data_files, paths_named
from tests.data.reading import counts, definition

TOTALS = "data: {path: data.csv, variant: arm, size: users}\nmetrics: {sales: {type: rate}}"
UNITS = "data: {path: data.csv, variant: arm}\nmetrics: {spend: {type: mean}}"
CLEAN = "arm,users,sales\nOld,900,30\nCafé,800,45\n"
EXPECTED = {"Old": (900, 30), "Café": (800, 45)}


def zipped(members):
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stored.getvalue()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_gives_the_encoding(folder, encoding):
    text = "\ufeff" + CLEAN.replace("arm", '"arm"').replace(",", "\t").replace("\n", "\r\n")
    assert counts(folder.read(TOTALS, text.encode(encoding)), "sales") == EXPECTED
    rows = [{"arm": arm, "users": size, "sales": won} for arm, (size, won) in EXPECTED.items()]
    folder.write("data.json", f"\ufeff{json.dumps(rows, ensure_ascii=False)}".encode(encoding))
    assert counts(folder.read(TOTALS.replace(".csv", ".json")), "sales") == EXPECTED


def test_a_zip_with_one_data_file_is_read(folder):
    extras = {"README.txt": "Our test", "__MACOSX/._d.csv": "\0\5", "export/": ""}
    for name, content in {
        "export/d.csv": CLEAN,
        "../d.csv.gz": gzip.compress(CLEAN.encode()),
    }.items():
        folder.write("data.ZIP", zipped(extras | {name: content}))
        assert counts(folder.read(TOTALS.replace(".csv", ".ZIP")), "sales") == EXPECTED


def test_the_path_chooses_among_a_zips_files(folder):
    header, old, new = CLEAN.splitlines(keepends=True)
    folder.write("d.zip", zipped({"a.csv": header + old, "b.csv": header + new, "c.tsv": header}))
    assert "like 'd.zip/a.csv'" in folder.refusal(TOTALS.replace("data.csv", "d.zip"))
    assert "Did you mean 'b.csv'" in folder.refusal(TOTALS.replace("data.csv", "d.zip/bb.csv"))
    text = TOTALS.replace("data.csv", "d.zip/*.csv")
    assert counts(folder.read(text), "sales") == EXPECTED
    assert data_files(definition(text), folder.path) == [folder.path / "d.zip"]
    assert "d.zip" in paths_named(definition(text))
    query = TOTALS.replace("path: data.csv", "query: \"SELECT * FROM 'd.zip/a.csv'\"")
    assert counts(folder.read(query), "sales") == {"Old": (900, 30)}


def test_a_fault_in_a_zip_names_the_file_inside(folder):
    folder.write("data.zip", zipped({"d.csv": CLEAN.replace("45", "lots")}))
    assert "data.zip/d.csv:3" in folder.refusal(TOTALS.replace(".csv", ".zip"))
    folder.write("data.zip", zipped({"d.csv": CLEAN})[:40])
    assert "not a zip that can be read" in folder.refusal(TOTALS.replace(".csv", ".zip"))


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_is_named_whatever_its_extension(folder, version):
    pd.DataFrame({"users": [1]}).to_stata(folder.path / "data.csv", version=version)
    assert "This is a Stata file" in folder.refusal(TOTALS)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("data.sav", b"$FL2@(#) IBM SPSS", "an SPSS file"),
        ("data.rds", gzip.compress(b"X\n\0\0\0\3"), "an R data file"),
        ("data.csv", pickle.dumps([1]), "a Python pickle"),
        ("data.csv", b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ("data.csv", zipped({"xl/workbook.xml": ""}), "End its name with .zip or .xlsx"),
        ("data.csv", gzip.compress(CLEAN.encode()), "Add .gz"),
    ],
    ids=["spss", "r", "pickle", "page", "workbook", "gzip"],
)
def test_other_formats_are_named(folder, name, content, words):
    folder.write(name, content)
    assert words in folder.refusal(TOTALS.replace("data.csv", name))


@pytest.mark.parametrize("row", ["Mid,700", "700,12", "A long headline,700", "5,Ca", "Red ad,2024"])
@pytest.mark.parametrize("line", [2, 4])
def test_a_short_row_is_refused_with_its_line(folder, row, line):
    rows = CLEAN.splitlines()
    rows.insert(line - 1, row)
    assert f"data.csv:{line}: This row has 2 cells" in folder.refusal(TOTALS, "\n".join(rows))


def test_a_short_row_and_a_long_one_do_not_cancel(folder):
    rows = "arm,note,spend\n" + "A,x,1\nB,y,2\n" * 200 + "A,1\nB,y,z,2\n"
    assert "data.csv:402: This row has 2 cells" in folder.refusal(UNITS, rows)


@pytest.mark.parametrize("end", ["", ","])
def test_rows_that_end_in_a_delimiter_may_be_short_too(folder, end):
    rows = f"arm,spend,age{end}\n" + "A,1,30,\nB,2,40,\n" * 2
    assert counts(folder.read(UNITS, rows), "spend") == {"A": (2, 2), "B": (2, 4)}
    assert counts(folder.read(UNITS, rows + "A,5,50\n"), "spend")["A"] == (3, 7)
    assert "data.csv:6: This row has" in folder.refusal(UNITS, rows + "A,50,\n")


def test_short_rows_are_padded_when_the_definition_says_so(folder):
    rows = "arm,spend,note\nA,1\nA,2,late\nB,4\n"
    assert "data.short_rows: pad" in folder.refusal(UNITS, rows)
    padded = folder.read(UNITS.replace("arm}", "arm, short_rows: pad}"))
    assert counts(padded, "spend") == {"A": (2, 3), "B": (1, 4)}


@pytest.mark.parametrize(
    "note", ["Exported on March 3, 2026", "Rows:,2", "Total,1700", "Made by us, for you, in, May"]
)
def test_a_note_of_another_width_is_skipped(folder, note):
    evidence = folder.read(TOTALS, f"{CLEAN}{note}\n")
    assert (counts(evidence, "sales"), evidence.rows.skipped) == (EXPECTED, 1)


@pytest.mark.parametrize("block", [64, 1 << 18])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (0, 2, 1)])
@pytest.mark.parametrize(("first", "last"), [(3, 4), (150, 290)])
def test_stray_quotes_cannot_swallow_rows(folder, monkeypatch, block, order, first, last):
    monkeypatch.setattr(byte_scan, "_BLOCK", block)
    rows = [["arm", "note", "spend"]] + [["AB"[n % 2], "ok", f"{n}.5"] for n in range(300)]
    rows[first][1], rows[last][1] = '"big sale', 'screen 15"'
    text = "".join(",".join(row[place] for place in order) + "\n" for row in rows)
    assert f"data.csv:{first + 1}: A quote opens" in folder.refusal(UNITS, text)


@pytest.mark.parametrize("block", [16, 1 << 18])
def test_cells_of_several_lines_are_read(folder, monkeypatch, block):
    monkeypatch.setattr(byte_scan, "_BLOCK", block)
    rows = 'A,"Hi, all,\nthanks, and bye",1\nB,"a ""big""\n\nsale",2\n' * 20
    assert counts(folder.read(UNITS, f"arm,note,spend\n{rows}"), "spend") == {
        "A": (20, 20),
        "B": (20, 40),
    }


@pytest.mark.parametrize(
    "subheaders",
    [
        ['Answer ID,Arm,"How much, in all?"', ",".join(['"{""ImportId"":""QID1""}"'] * 3)],
        ["Answer ID,arm,What did you spend?"],
        [",,Open-Ended Response"],
        ["Answer ID,Assigned group,What did you spend?"],
    ],
)
def test_a_survey_tools_further_headers_are_skipped(folder, subheaders):
    rows = ["id,arm,spend", *subheaders, "R_a,A,1", "R_b,B,2", "R_c,A,4", "R_d,B,6"]
    evidence = folder.read(UNITS, "\n".join(rows))
    assert counts(evidence, "spend") == {"A": (2, 5), "B": (2, 8)}
    assert evidence.rows.skipped == len(subheaders)


def test_an_address_of_two_lines_is_no_pair_of_rows(folder):
    rows = 'arm,address,spend\nA,"Flat 2,\n12, High St",1\nB,"Unit 4, 7\nLeeds, UK",2\n'
    assert counts(folder.read(UNITS, rows), "spend") == {"A": (1, 1), "B": (1, 2)}


def test_a_few_units_can_show_a_cut_too(folder):
    assert folder.read(UNITS, "arm,spend\nA,250\nB,260\nA,255\nB,2").rows.seems_cut
    assert not folder.read(UNITS, "arm,spend\nA,25\nB,260\nA,55\nB,2").rows.seems_cut


def test_a_first_row_with_a_word_for_a_number_is_no_header(folder):
    assert "'many'" in folder.refusal(UNITS, "arm,spend\nC,many\nA,1\nB,2\n")


def test_a_repeated_column_is_read_if_the_two_agree(folder):
    rows = "arm,users,Arm,sales\nOld,900,Old,30\nCafé,800,Café,45\n"
    assert counts(folder.read(TOTALS, rows), "sales") == EXPECTED
    assert "more than one column" in folder.refusal(TOTALS, rows.replace("0,Old", "0,New"))


COUNTS = "data: {path: data.csv, variant: arm, size: n}\nmetrics: {did: {type: rate%s}}"


@pytest.mark.parametrize(
    ("yes", "no", "keys"),
    [("Click", "No click", ", success: click"), ("1", "0", ", success: 1"), ("Yes", "No", "")],
)
@pytest.mark.parametrize("totals", ["", "Old,Total,900\nCafé,Total,800\n"])
def test_a_table_of_counts_by_outcome(folder, yes, no, keys, totals):
    rows = f"arm,did,n\nOld,{yes},30\nOld,{no},870\nCafé,{no},755\nCafé,{yes},45\n{totals}"
    evidence = folder.read(COUNTS % keys, rows)
    assert (counts(evidence, "did"), evidence.arms["Old"].size) == (EXPECTED, 900)


def test_arms_as_columns(folder):
    arms = "arms: {Old: {columns: {n: before}}, Café: {columns: {n: After}}}"
    text = (COUNTS % "").replace("variant: arm", arms)
    rows = ",did,Before,After\ncount,False,870,755\ncount,True,30,45\n"
    assert counts(folder.read(text, rows), "did") == EXPECTED
    assert "Did you mean 'After'" in folder.refusal(text.replace("After", "Aftr"))
    assert "data.csv:3" in folder.refusal(text, rows.replace("45", "-45"))


def test_columns_of_units_may_differ_in_length(folder):
    arms = "arms: {A: {columns: {spend: A}}, B: {columns: {spend: B}}}"
    evidence = folder.read(UNITS.replace("variant: arm", arms), "row,A,B\n1,1,5\n2,2,7\n3,4,\n")
    assert counts(evidence, "spend") == {"A": (3, 7), "B": (2, 12)}
    assert evidence.arms["B"].size == 2


def test_a_table_on_its_side(folder):
    rows = "Results\n\narm,Old,Café,Total\nUsers,900,800,1700\nSales,30,45,75\nSource: our shop\n"
    assert "data.transpose" in str(folder.problems(TOTALS, rows)[0])
    turned = TOTALS.replace("size:", "transpose: true, size:")
    assert counts(folder.read(turned), "sales") == EXPECTED


@pytest.mark.parametrize("colon", [":", ""])
def test_a_report_in_blocks_is_no_table(folder, colon):
    block = "Version {0}\nSubject{1},Hello {0}\nSent{1},900\nOpened{1},{2} (10%)\n\n"
    report = "Mailing report\n\n" + block.format("A", colon, 90) + block.format("B", colon, 91)
    assert "Type each arm's totals" in folder.refusal(TOTALS, report)


@pytest.mark.parametrize(
    ("last", "is_cut"),
    [
        ("New,5000,25", True),
        ("New,5000,25\n", False),
        ("New,5000,95", False),
        ("New,500,25", False),
    ],
)
def test_a_file_that_seems_cut_inside_its_last_number(folder, last, is_cut):
    evidence = folder.read(TOTALS, f"arm,users,sales\nOld,5000,250\n{last}")
    checks = analyze(definition(TOTALS + "\ncontrol: Old"), evidence).result.checks.all
    assert [check.status for check in checks if check.name == "cut_file"] == ["warning"] * is_cut


EVENTS = "data: {path: data.csv, variant: arm}\nmetrics: {event: {type: rate, success: buy}}"
LATER_TABLE = "variant,users,sales\nA,900,30\nB,800,45\n"


def log_of(pairs):
    return "arm,device,event\n" + "A,phone,buy\nB,phone,view\n" * pairs


@pytest.mark.parametrize("gap", ["\n", ",,\n", ", , \n", '"","",""\n', ",,\nSummary,,\n"])
def test_a_table_of_words_ends_where_another_starts(folder, gap):
    evidence = folder.read(EVENTS, log_of(5) + gap + LATER_TABLE)
    assert counts(evidence, "event") == {"A": (5, 5), "B": (5, 0)}


@pytest.mark.parametrize("gap", ["\n", ",,\n", " , , \n", '"","",""\n'])
@pytest.mark.parametrize("pairs", [2620, 3000], ids=["header at the limit", "past it"])
def test_a_table_that_starts_far_down_is_never_read_as_more_rows(folder, gap, pairs):
    for text in (EVENTS, TOTALS.replace("variant: arm", "variant: variant")):
        refusal = folder.refusal(text, log_of(pairs) + gap + LATER_TABLE)
        assert f"data.csv:{2 * pairs + 3}: Another table starts here" in refusal


def saved_as(folder, suffix, text):
    """Writes the rows as text or as a sheet, and gives the definition that reads them."""
    folder.write_table(f"data.{suffix}", text)
    return EVENTS.replace("data.csv", f"data.{suffix}")


LEGEND = "arm,page,owner\nA,Old page,Web\nB,New page,Growth\n"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "below",
    [LEGEND, f"Legend\n{LEGEND}".replace("arm", "Group"), "arm,view,buy\nA,0,9\nB,9,0\n"],
    ids=["words", "titled", "a pivot"],
)
def test_a_later_table_is_left_out_whatever_it_holds(folder, suffix, below):
    evidence = folder.read(saved_as(folder, suffix, f"{log_of(10)}\n{below}"))
    assert counts(evidence, "event") == {"A": (10, 10), "B": (10, 0)}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("below", "line"),
    [
        ("\nA,Old page,Web\nB,New page,Growth\n", 23),
        ("\nWeek two,batch two,checked\nA,phone,buy\nB,phone,buy\n", 23),
        (f"\n{LEGEND}\nA,phone,buy\nB,phone,buy\n", 23),
        (LEGEND, 22),
    ],
    ids=["no header", "a heading", "the first table resumes", "no gap"],
)
def test_rows_that_may_be_another_table_are_named(folder, suffix, below, line):
    refusal = folder.refusal(saved_as(folder, suffix, log_of(10) + below))
    assert f"data.{suffix}:{line}: " in refusal


def test_far_down_a_table_of_words_is_refused_and_notes_are_not(folder):
    assert "data.csv:6003: Another table" in folder.refusal(EVENTS, f"{log_of(3000)}\n{LEGEND}")
    notes = "\nSource: our shop, all markets\nLeaves out staff, and known bots\n"
    assert counts(folder.read(EVENTS, log_of(3000) + notes), "event")["A"] == (3000, 3000)


def test_an_arm_of_one_unit_is_read_once_it_is_named(folder):
    evidence = folder.read(EVENTS + "\nvariants: {C: {}}", log_of(10) + "C,tv,buy\n")
    assert counts(evidence, "event")["C"] == (1, 1)


def test_an_empty_row_far_down_ends_no_table(folder):
    evidence = folder.read(EVENTS, f"{log_of(3000)},,\n{log_of(2)}\nC,tv,gift\nC,tv,buy\n")
    assert counts(evidence, "event") == {"A": (3002, 3002), "B": (3002, 0), "C": (2, 1)}


def test_a_column_named_with_underscores_is_looked_for_in_every_table_and_file(folder):
    text = "data: {path: '*.csv', variant: test_arm}\nmetrics: {order_value: {type: mean}}"
    folder.write("a.csv", "Day,Users,Views\n1,2,3\n\nTest arm,Order Value\nA,1\nB,2\n")
    assert counts(folder.read(text), "order_value") == {"A": (1, 1), "B": (1, 2)}
    folder.write("b.csv", "Test arm,Note\nA,late\n")
    assert "b.csv: This file has no column 'Order Value'" in folder.refusal(text)
