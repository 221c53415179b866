"""Worksheets as rows of cells, read as the person who saved them sees them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from generator.data.parse.vocabulary import is_total_label
from generator.data.read.files import DataFile
from generator.data.read.grids import TOP_ROWS, Grid, HeaderRow, Wanted, find_header, refuse_report
from generator.data.read.sections import table_at
from generator.data.read.sheet_markup import SheetMarkup, read_markup
from generator.definition.schema import Data
from generator.names import find, listed, suggest
from generator.problems import Key, Problem, ProblemError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

Cells = list[list[str]]


def visible_sheets(path: Path) -> list[str]:
    with _opened(DataFile(path, path)) as book:
        return _visible(book)


def sheet_grid(file: DataFile, sheet: str | None, data: Data, wanted: Wanted, key: Key) -> Grid:
    """The named sheet, or else the visible one that has the wanted columns."""
    with _opened(file) as book:
        names = book.sheet_names
        if sheet is not None:
            if (name := find(sheet, names)) is None:
                cause = f"'{file.path.name}' has no sheet '{sheet}'."
                raise ProblemError(Problem(cause, suggest(sheet, names), key))
            names = [name]
        merges = file.suffix != ".ods"
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names}
        shown = names if sheet else _visible(book)
    tops = {name: enumerate(_cells(sheets[name], data.decimal, TOP_ROWS), 1) for name in names}
    headers = {name: best for name in names if (best := find_header(tops[name], wanted))}
    name = _chosen(file, headers, shown, key)
    header_line, header = headers[name].row
    cells, markup = _cells(sheets[name], data.decimal), read_markup(file, name)
    refuse_report(file, list(enumerate(cells[:TOP_ROWS], 1)), headers[name])
    _apply_hidden_rows(file, name, cells, {n for n in markup.hidden if n >= header_line}, data)
    _refuse_uncalculated(file, name, cells, markup, header_line, wanted)
    _apply_formats(cells, markup, data.decimal)
    rows = list(enumerate(cells, 1))
    if not data.transpose:
        rows = table_at(rows, (header_line, header), wanted, file, is_one_arm=bool(data.arms))
    grid = Grid(file, rows.__iter__, header_line, header, rows[:TOP_ROWS], name)
    grid.lost_percent_signs = markup.units is None
    return grid


@contextmanager
def _opened(file: DataFile) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.stored.open("rb") as stored:
            yield CalamineWorkbook.from_filelike(stored)
    except (CalamineError, OSError) as error:
        cause = f"This is not a workbook that can be read ({error})."
        raise file.error(cause, "Save it again as .xlsx, without a password.") from None


def _visible(book: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetVisibleEnum

    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _chosen(file: DataFile, headers: dict[str, HeaderRow], shown: list[str], key: Key) -> str:
    if not headers:
        raise file.empty()
    # A sheet of notes, one cell to a row, is no rival to a table.
    ranks = {name: (h.wanted, h.is_wide or h.wanted > 0) for name, h in headers.items()}
    best = max(ranks.values())
    rivals = [name for name in ranks if ranks[name] == best]
    visible = [name for name in rivals if name in shown]
    if len(visible) == 1:
        return visible[0]
    if visible:
        cause = f"The data could be in any of the sheets {listed(visible)} of '{file.path.name}'."
        remedy = "Name one with `data.sheet`, or give each arm its own under `data.arms`."
    else:
        cause = f"In '{file.path.name}', only the hidden sheet '{rivals[0]}' has the columns."
        remedy = "Name the sheet to read with `data.sheet`."
    raise ProblemError(Problem(cause, remedy, key))


def _cells(sheet: "CalamineSheet", decimal: str | None, most: int | None = None) -> Cells:
    if not sheet.height:
        return []
    values = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    rows = [[_text(value, decimal) for value in row] for row in values]
    # A name merged down several rows belongs to each of them. A number would be counted twice.
    for (top, left), (bottom, _) in _merged(sheet):
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and not re.fullmatch(r"[-\d][\d.,]+", rows[top][left]):
                row[left] = rows[top][left]
    return rows


def _merged(sheet: "CalamineSheet") -> list[tuple[tuple[int, int], tuple[int, int]]]:
    from python_calamine import MergedCellsNotSupported

    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in an ods file
        return []


def _text(value: object, decimal: str | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(getattr(value, "value", value))  # an error's value is its text, like #REF!


def _apply_hidden_rows(
    file: DataFile, sheet: str, cells: Cells, hidden: set[int], data: Data
) -> None:
    filled = sorted(index for index in hidden if index < len(cells) and any(cells[index]))
    if filled and not data.hidden_rows:
        cause = f"Sheet '{sheet}' hides {len(filled):,} of its rows, by a filter or by hand."
        remedy = "Set `data.hidden_rows` to `include` to count them, or `exclude` to omit them."
        raise file.error(cause, remedy, filled[0] + 1)
    for index in filled if data.hidden_rows == "exclude" else ():
        cells[index] = [""] * len(cells[index])


def _refuse_uncalculated(
    file: DataFile, sheet: str, cells: Cells, markup: SheetMarkup, header_line: int, wanted: Wanted
) -> None:
    """Refuses formulas that were saved without their values, as scripts write them."""
    header = cells[header_line - 1]
    needed = {place for place, name in enumerate(header) if wanted(name)}
    for row, column in markup.uncalculated:
        if row < len(cells) and column < len(header):
            cells[row][column] = ""
    for row, column in markup.uncalculated:
        texts = cells[row] if header_line <= row < len(cells) else []
        is_data = any(texts) and not any(is_total_label(text) for text in texts)
        if is_data and column in needed:
            cause = f"Row {row + 1} of sheet '{sheet}', column '{header[column]}' has a formula "
            remedy = "Open the workbook in a spreadsheet program, recalculate it and save it."
            raise file.error(f"{cause}with no stored value.", remedy, row + 1)


def _apply_formats(cells: Cells, markup: SheetMarkup, decimal: str | None) -> None:
    """Writes out the percent and currency signs that cells show through their formats."""
    for (row, column), unit in (markup.units or {}).items():
        text = cells[row][column] if row < len(cells) and column < len(cells[row]) else ""
        if re.fullmatch(r"-?\d+([.,]\d+)?(e-\d+)?", text):
            number = Decimal(text.replace(",", ".")).scaleb(2 if unit == "%" else 0)
            # A fourth decimal keeps 1.125 from passing for thousands.
            digits = re.sub(r"(\.\d{3})$", r"\g<1>0", f"{number:f}")
            cells[row][column] = digits.replace(".", decimal or ".") + unit
