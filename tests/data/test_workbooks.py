"""A workbook is read as the person who saved it sees it."""

import zipfile

import openpyxl
import pytest

from tests.data.reading import counts

UNITS = "data: {path: data.xlsx, variant: arm}\nmetrics: {spend: {type: mean, blank: zero}}"
ROWS = [["arm", "spend"], ["A", 1], ["B", 2], ["A", 4], ["B", 8]]
EXPECTED = {"A": (2, 5), "B": (2, 10)}


@pytest.fixture
def book(folder):
    made = openpyxl.Workbook()
    for row in ROWS:
        made.active.append(row)
    made.keep = lambda: made.save(folder.path / "data.xlsx")
    return made


def edit_sheet(folder, old, new):
    with zipfile.ZipFile(folder.path / "data.xlsx") as saved:
        members = {name: saved.read(name).decode() for name in saved.namelist()}
    sheet = members["xl/worksheets/sheet1.xml"].replace("<v />", "<v/>").replace("<v></v>", "<v/>")
    assert old in sheet
    members["xl/worksheets/sheet1.xml"] = sheet.replace(old, new)
    with zipfile.ZipFile(folder.path / "data.xlsx", "w") as saved:
        for name, content in members.items():
            saved.writestr(name, content)


def test_a_hidden_sheet_is_read_only_when_named(folder, book):
    old = book.create_sheet("Old", 0)
    old.sheet_state = "hidden"
    for row in (["arm", "spend"], ["A", 70]):
        old.append(row)
    book.active = 1
    book.keep()
    assert counts(folder.read(UNITS), "spend") == EXPECTED
    assert counts(folder.read(UNITS.replace("arm}", "arm, sheet: Old}")), "spend") == {"A": (1, 70)}
    book["Sheet"]["B1"] = "Spend in all"
    book.keep()
    assert "only the hidden sheet 'Old'" in folder.refusal(UNITS)


def test_hidden_rows_are_asked_about(folder, book):
    book.active.row_dimensions[4].hidden = True
    book.keep()
    assert "data.xlsx:4: Sheet 'Sheet' hides 1 of its rows" in folder.refusal(UNITS)
    told = UNITS.replace("arm}", "arm, hidden_rows: include}")
    assert counts(folder.read(told), "spend") == EXPECTED
    evidence = folder.read(told.replace("include", "exclude"))
    assert (counts(evidence, "spend")["A"], evidence.rows.skipped) == ((1, 1), 1)


def test_hidden_rows_in_an_ods_file(folder):
    office, table, text = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f'<table:table-row table:visibility="{"filter" if row[1] == 4 else "visible"}">'
        f"{''.join(map(cell.format, row))}</table:table-row>"
        for row in ROWS
    )
    with zipfile.ZipFile(folder.path / "data.ods", "w") as saved:
        saved.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        saved.writestr("META-INF/manifest.xml", "<manifest/>")
        saved.writestr(
            "content.xml",
            f"<office:document-content {office} {table} {text}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert "data.ods:4: Sheet 'S' hides 1" in folder.refusal(UNITS.replace("xlsx", "ods"))


def test_a_formula_needs_its_stored_value(folder, book):
    book.active["B3"] = "=1+1"
    book.active["C2"] = "=B2*2"  # in a column that nothing reads
    book.active.append(["Total", "=SUM(B2:B5)"])
    book.keep()
    words = "Row 3 of sheet 'Sheet', column 'spend' has a formula with no stored value"
    assert words in folder.refusal(UNITS)
    edit_sheet(folder, "<v/>", "<v>0</v>")  # as XlsxWriter leaves them
    assert words in folder.refusal(UNITS)
    edit_sheet(folder, "1+1</f><v>0", "1+1</f><v>2")
    assert counts(folder.read(UNITS), "spend") == EXPECTED


def test_a_last_column_of_formulas_with_no_values(folder, book):
    for row in range(2, 6):
        book.active[f"B{row}"] = "=1+1"
    book.keep()
    assert "no stored value" in folder.refusal(UNITS)


@pytest.mark.parametrize("more", ["", ", query: 'SELECT arm, spend FROM data'"])
@pytest.mark.parametrize("error", ["#REF!", "#N/A"])
def test_an_error_cell_is_never_a_zero_unasked(folder, book, error, more):
    book.active.append(["A", error])
    book.keep()
    text = UNITS.replace("arm}", f"arm{more}}}")
    assert f"Row 6 of sheet 'Sheet', column 'spend' has '{error}'" in folder.refusal(text)
    assert counts(folder.read(text.replace("zero", "missing")), "spend") == EXPECTED
    told = text.replace("zero", f"zero, missing: '{error}'")
    assert counts(folder.read(told), "spend")["A"] == (3, 5)


def test_currencies_in_cell_formats(folder, book):
    for row in range(2, 6):
        book.active[f"B{row}"].number_format = '"$"#,##0.00'
    book.keep()
    assert counts(folder.read(UNITS), "spend") == EXPECTED
    book.active["B4"].number_format = "#,##0.00 [$€-407]"
    book.keep()
    assert "mixes '$', '€'" in folder.refusal(UNITS)


@pytest.mark.parametrize(("value", "shown"), [(0.01125, "0.00%"), (1.125, "0.00"), (1.125, '0"%"')])
def test_a_percentage_is_scaled_once(folder, value, shown):
    book = openpyxl.Workbook()
    for row in (["arm", "users", "CTR (%)"], ["A", 8000, value]):
        book.active.append(row)
    book.active["C2"].number_format = shown
    book.save(folder.path / "data.xlsx")
    text = "data: {path: data.xlsx, variant: arm, size: users}\n"
    text += "metrics: {clicks: {type: rate, mean: CTR (%)}}"
    assert counts(folder.read(text), "clicks") == {"A": (8000, 90)}
