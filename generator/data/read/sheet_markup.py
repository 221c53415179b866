"""What a sheet's XML says besides its values: hidden rows, formulas and number formats.

calamine reports none of these. Cells are found by pattern, since parsing each would take several
times as long as reading the values.
"""

import posixpath
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from generator.data.read.files import DataFile
from generator.notation import CURRENCY

CellPlace = tuple[int, int]  # row and column, from zero

_ROW = re.compile(rb"<(?:\w+:)?row\b([^>]*)>")
_HIDDEN = re.compile(rb"""hidden=["'](1|true)""")
_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*)>")
_FORMULA = re.compile(
    _CELL.pattern + rb"\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_BUILT_IN_FORMATS = {"9": "%", "10": "%", **dict.fromkeys(("5", "6", "7", "8"), "$")}
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetMarkup:
    hidden: set[int] = field(default_factory=set)  # rows, from zero
    uncalculated: list[CellPlace] = field(default_factory=list)
    units: dict[CellPlace, str] | None = None  # None where the file's formats cannot be seen


def read_markup(file: DataFile, sheet: str) -> SheetMarkup:
    """An xlsx sheet's markup, or an ods sheet's hidden rows. Binary workbooks give none."""
    if not is_zipfile(file.stored):
        return SheetMarkup()
    try:
        with ZipFile(file.stored) as book:
            if "xl/workbook.xml" in book.namelist():
                return _xlsx(book, sheet)
            if "content.xml" in book.namelist():
                return SheetMarkup(_hidden_in_ods(book.read("content.xml"), sheet))
    except (BadZipFile, ElementTree.ParseError, KeyError, ValueError) as error:
        cause = f"This is not a workbook that can be read ({error})."
        raise file.error(cause, "Save it again as .xlsx.") from None
    return SheetMarkup()


def _xlsx(book: ZipFile, sheet: str) -> SheetMarkup:
    workbook = ElementTree.fromstring(book.read("xl/workbook.xml"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    listed = {entry.get("name"): entry.attrib for entry in workbook.iterfind(".//{*}sheet")}
    link = next((value for name, value in listed[sheet].items() if name.endswith("}id")), "")
    xml = book.read(posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/"))
    calculation = workbook.find("{*}calcPr")
    is_stale = calculation is not None and calculation.get("fullCalcOnLoad") in ("1", "true")
    return SheetMarkup(_hidden_rows(xml), _uncalculated(xml, is_stale), _units(book, xml))


def _hidden_rows(xml: bytes) -> set[int]:
    hidden, number = set(), 0
    for attributes in _ROW.findall(xml) if _HIDDEN.search(xml) else ():
        number = int(_attribute(attributes, "r") or number + 1)
        if _HIDDEN.search(attributes):
            hidden.add(number - 1)
    return hidden


def _uncalculated(xml: bytes, is_stale: bool) -> list[CellPlace]:
    """Formulas with no value. Some writers store 0 for all, and ask for a recalculation."""
    formulas = _FORMULA.findall(xml) if b"f>" in xml else []
    if not (is_stale and {value for _, value in formulas} <= {b"0", b""}):
        formulas = [(a, v) for a, v in formulas if not v and _attribute(a, "t") != "str"]
    return [place for attributes, _ in formulas if (place := _place(attributes))]


def _units(book: ZipFile, xml: bytes) -> dict[CellPlace, str]:
    """The sign that each cell's format adds. One currency throughout is left unsaid."""
    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    formats = _BUILT_IN_FORMATS | {
        entry.get("numFmtId", ""): _unit_of(entry.get("formatCode", ""))
        for entry in styles.iterfind("{*}numFmts/*")
    }
    used = (formats.get(style.get("numFmtId", "")) for style in styles.iterfind("{*}cellXfs/*"))
    units = {str(number): unit for number, unit in enumerate(used) if unit}
    if len(set(units.values()) - {"%"}) < 2:
        units = {style: unit for style, unit in units.items() if unit == "%"}
    if not units:
        return {}
    styled = rf"""<(?:\w+:)?c(\s[^>]*?\bs=["']({"|".join(units)})["'][^>]*)>"""
    cells = re.findall(styled.encode(), xml)
    return {place: units[style.decode()] for found, style in cells if (place := _place(found))}


def _unit_of(code: str) -> str:
    if "%" in re.sub(r'"[^"]*"|\\.', "", code):  # in quotes, the sign scales nothing
        return "%"
    currency = re.search(CURRENCY, re.sub(r"\[\$([^]-]*)[^]]*\]", r" \1 ", code))
    return currency[0] if currency else ""


def _attribute(attributes: bytes, name: str) -> str:
    found = re.search(rf"""(?<![\w:]){name}=["']([^"']*)""", attributes.decode())
    return found[1] if found else ""


def _place(attributes: bytes) -> CellPlace | None:
    if not (found := re.fullmatch(r"([A-Z]+)(\d+)", _attribute(attributes, "r"))):
        return None
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(found[1][::-1]))
    return int(found[2]) - 1, column - 1


def _hidden_in_ods(xml: bytes, sheet: str) -> set[int]:
    hidden: set[int] = set()
    tables = ElementTree.fromstring(xml).iter(f"{_ODS_TABLE}table") if b":visibility" in xml else ()
    for table in (table for table in tables if table.get(f"{_ODS_TABLE}name") == sheet):
        start = 0
        for row in table.iter(f"{_ODS_TABLE}table-row"):
            end = start + int(row.get(f"{_ODS_TABLE}number-rows-repeated", 1))
            if row.get(f"{_ODS_TABLE}visibility", "visible") != "visible" and any(row.itertext()):
                hidden.update(range(start, end))
            start = end
    return hidden
