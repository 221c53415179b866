"""A long file is tidied only from where it needs it, and must read as a short one does."""

import gzip

import pytest

from generator.data.read import byte_scan
from tests.data.reading import counts

UNITS = "data: {path: %s, variant: arm, %s}\nmetrics: {spend: {type: mean}}"
PLAIN = UNITS % ("data.csv", "")
ROWS = [f"{['Zoë', 'B'][n % 2]},note {n},{n}\n" for n in range(300)]
NOTED = [row.replace(f"note {n},", '"a\rb\n""c""",') for n, row in enumerate(ROWS)]
HEADER, TITLE = "arm,note,spend\n", "Export of 2 March\n\n"
EXPECTED = {"Zoë": (150, sum(range(0, 300, 2))), "B": (150, sum(range(1, 300, 2)))}


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(byte_scan, "_BLOCK", 200)


def table(extra="", at=300, rows=ROWS):
    return HEADER + "".join(rows[:at]) + extra + "".join(rows[at:])


LAYOUTS = {
    "title": TITLE + table(),
    "footer": table("(300 rows)\n"),
    "both, with CRLF": (TITLE + table("(300 rows)")).replace("\n", "\r\n"),
    "semicolons": (TITLE + table()).replace(",", ";"),
    "blank line": table("\n", 170),
    "empty rows below": table(",,\n" * 200),
    "line ends change": HEADER + "".join(ROWS[:170]) + "".join(ROWS[170:]).replace("\n", "\r\n"),
    "cells of several lines": TITLE + table(rows=NOTED),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_row_is_read_once(folder, layout):
    assert counts(folder.read(PLAIN, LAYOUTS[layout]), "spend") == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_read_when_gzipped_too(folder, encoding):
    folder.write("data.csv.gz", gzip.compress((TITLE + table()).encode(encoding)))
    evidence = folder.read(UNITS % ("data.csv.gz", f"encoding: {encoding}"))
    assert counts(evidence, "spend") == EXPECTED


@pytest.mark.parametrize("rows", [ROWS, NOTED], ids=["plain", "cells of several lines"])
def test_a_faulty_row_is_found_on_its_own_line(folder, rows):
    text = TITLE + table("B,one,too many,7\n", 250, rows)
    line = text.splitlines().index("B,one,too many,7") + 1
    assert f"data.csv:{line}: This row has 4 cells" in folder.refusal(PLAIN, text)


def test_a_padded_row_and_its_copy_far_below_are_alike(folder):
    rows = [f"{'AB'[n % 2]}, u{n}, {n}\n" for n in range(300)]
    text = TITLE + table(rows[1], rows=rows)
    evidence = folder.read(UNITS % ("data.csv", "unit_id: note, duplicates: drop"), text)
    assert counts(evidence, "spend")["B"] == EXPECTED["B"]


@pytest.mark.parametrize("gap", ["\n", ",,\n"])
def test_a_second_table_is_seen_where_a_block_ends(folder, monkeypatch, gap):
    rows = "".join(ROWS * 20)
    monkeypatch.setattr(byte_scan, "_BLOCK", len(rows.encode()))
    text = f"{HEADER}{rows}{gap}channel,source,visits\nmail,list,5\nads,search,7\n"
    assert "Another table starts here" in folder.refusal(PLAIN, text)
