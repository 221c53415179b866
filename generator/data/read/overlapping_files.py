"""Refuses files of one table that hold the same rows: a second download, or an overlap."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from generator.data.parse.dates import DATE_LIKE, day_of
from generator.data.read.tables import Part, union
from generator.data.session import Session
from generator.data.source import Column
from generator.data.sql import literal
from generator.definition.schema import Data
from generator.locations import shown_path
from generator.names import bare_name
from generator.problems import Problem, ProblemError

_LEAST_ROWS_A_DATE = 20  # fewer could be alike by chance
_LEAST_SHARED = 3
# Longer data is compared on a sample of about so many rows, chosen by their content.
_DATED_SAMPLE, _UNDATED_SAMPLE = 2_000_000, 100_000


@dataclass(frozen=True)
class _Content:
    """The same rows, in any order, have the same content."""

    rows: int
    checksum: int


def refuse_overlapping_files(session: Session, parts: list[Part], data: Data) -> None:
    parts = list({(part.path, part.sheet): part for part in parts}.values())
    if len(parts) < 2 or data.duplicates == "keep" or (data.duplicates and not data.query):
        return
    layouts = [part.layout() for part in parts]
    if not (names := sorted(set.intersection(*map(set, layouts)))):
        return
    date = _date_column(session, parts[0], {name: layouts[0][name] for name in names}, data)
    hashed = _hashed(parts, layouts, names, date)
    by_date: dict[str, dict[int, _Content]] = defaultdict(dict)
    whole: dict[int, _Content] = {}
    groups = "part, entry" if date else "part"
    sums = f"SELECT {groups}, COUNT(*) AS rows, SUM(hash) AS checksum FROM {hashed} GROUP BY ALL"
    for row in session.fetch(f"{sums} ORDER BY ALL"):
        own = by_date[row.get("entry", "")][row["part"]] = _Content(row["rows"], row["checksum"])
        rest = whole.get(row["part"], _Content(0, 0))
        whole[row["part"]] = _Content(rest.rows + own.rows, rest.checksum + own.checksum)
    if pair := _same(whole, 2 if data.arms else 1):  # the totals of two arms may tie
        raise _refusal(parts, pair, "have the same rows", "Remove one")
    # Rows of totals are compared later, one by one.
    if data.size or data.arms or re.search(r"(?i)\bDISTINCT\b", data.query or ""):
        return
    remedy = "Export each date once"
    if data.unit_column and not data.query:
        remedy += ", or set `data.duplicates: drop` to count identical rows once"
    for day, contents in sorted(by_date.items()):
        if day and (pair := _same(contents, _LEAST_ROWS_A_DATE)):
            raise _refusal(parts, pair, f"overlap: both have the rows of {day}", remedy)
    if date and not any(len(contents) > 1 for contents in by_date.values()):
        return
    if pair := _sharing_rows(session, hashed, whole, is_dated=bool(date)):
        raise _refusal(parts, pair, "overlap: some rows are in both", remedy)
    if date and (unit := _spelling(data.unit_column, names)):
        entries = _hashed(parts, layouts, [unit, date], date)
        if pair := _sharing_rows(session, entries, whole, is_dated=False):
            fault = "have the same units on the same dates, as an export and a later one do"
            raise _refusal(parts, pair, fault, "Use the later one alone")


def _spelling(name: str | None, names: Iterable[str]) -> str | None:
    """A column of the definition, as the files spell it."""
    return next((own for own in names if name and bare_name(own) == bare_name(name)), None)


def _date_column(
    session: Session, part: Part, columns: dict[str, Column], data: Data
) -> str | None:
    if named := _spelling(data.date, columns):
        return named
    texts = ", ".join(column.text for column in columns.values())
    for row in list(session.fetch(f"SELECT [{texts}] AS cells FROM {part.relation} LIMIT 1")):
        cells = zip(columns, row["cells"], strict=True)
        return next((name for name, text in cells if re.fullmatch(DATE_LIKE, text or "")), None)
    return None


def _hashed(
    parts: list[Part], layouts: list[dict[str, Column]], names: list[str], date: str | None
) -> str:
    """SQL for each row's part, date and hash."""
    mixed = {name for name in names if len({layout[name].kind for layout in layouts}) > 1}
    selects = []
    for number, (part, layout) in enumerate(zip(parts, layouts, strict=True)):
        cells = [layout[name].text if name in mixed else layout[name].sql for name in names]
        day = f"COALESCE({day_of(layout[date].text)}, '')" if date else literal("")
        filled = " OR ".join(f"{cell} IS NOT NULL" for cell in cells)
        selects.append(f"""SELECT {number} AS part, {day} AS entry, HASH({", ".join(cells)}) AS hash
            FROM {part.relation} WHERE {filled}""")
    return f"({union(selects)})"


def _same(contents: dict[int, _Content], least: int) -> tuple[int, int] | None:
    first: dict[_Content, int] = {}
    for part, content in contents.items():
        if content.rows >= least and first.setdefault(content, part) != part:
            return first[content], part
    return None


def _sharing_rows(
    session: Session, hashed: str, whole: dict[int, _Content], *, is_dated: bool
) -> tuple[int, int] | None:
    """Two files that have far more rows in common than either repeats within itself."""
    sample = _DATED_SAMPLE if is_dated else _UNDATED_SAMPLE
    stride = sum(content.rows for content in whole.values()) // sample + 1
    kinds = f"""SELECT MIN(part) AS one, MAX(part) AS other,
        COUNT(*) - COUNT(DISTINCT part) AS again
        FROM {hashed} WHERE hash % {stride} = 0 GROUP BY hash HAVING COUNT(*) > 1"""
    shared = f"SELECT one, other, COUNT(*) AS rows, SUM(again) AS again FROM ({kinds}) GROUP BY ALL"
    found = {(row["one"], row["other"]): row for row in session.fetch(shared)}
    for pair in sorted(pair for pair in found if pair[0] != pair[1]):
        own = {pair, (pair[0], pair[0]), (pair[1], pair[1])} & found.keys()
        by_chance = sum(found[key]["again"] for key in own)
        # Undated files may be one a day, in which a unit often does the same again.
        least = 0 if is_dated else 0.9 * min(whole[part].rows for part in pair) / stride
        if found[pair]["rows"] >= max(least, _LEAST_SHARED + 10 * by_chance):
            return pair
    return None


def _refusal(parts: list[Part], pair: tuple[int, int], fault: str, remedy: str) -> ProblemError:
    one, other = (
        f"'{shown_path(part.path)}'" + f" (sheet '{part.sheet}')" * bool(part.sheet)
        for part in (parts[number] for number in pair)
    )
    remedy += ". If the rows are separate, set `data.duplicates: keep`."
    return ProblemError(Problem(f"{one} and {other} {fault}.", remedy, ("data",)))
