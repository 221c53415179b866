"""Gives files that are read together one decimal mark. None may settle the mark of another."""

from dataclasses import replace
from decimal import Decimal

from generator.data.needs import ColumnNeeds
from generator.data.parse import numbers
from generator.data.parse.number_formats import kind_of
from generator.data.read.grids import Wanted
from generator.data.read.tables import Part
from generator.data.session import Session
from generator.data.source import HEAD_ROWS, Column
from generator.data.sql import literal, select
from generator.locations import shown_path
from generator.names import bare_name
from generator.notation import COMMA, POINT, is_ambiguous, is_number, pattern
from generator.problems import Problem, ProblemError

Marks = dict[Column, str]  # the decimal mark of each column whose cells have any mark


def with_one_mark(
    session: Session, parts: list[Part], needs: ColumnNeeds, wanted: Wanted, decimal: str | None
) -> tuple[list[Part], str | None]:
    """The parts, respelt if their marks differ, and the mark that they then have if it is known."""
    if len({(part.path, part.sheet) for part in parts}) < 2 or all(p.is_plain for p in parts):
        return parts, decimal
    marks = [_marks(session, part, needs, wanted, decimal) for part in parts]
    found = {mark for own in marks for mark in own.values()}
    if len(found) < 2:
        return parts, decimal
    common = decimal or "."

    def respelt(column: Column, mark: str) -> Column:
        if mark == common:
            return column
        is_read = (
            f"REGEXP_MATCHES({column.text}, {literal(pattern(POINT if mark == '.' else COMMA))})"
        )
        swapped = f"translate({column.text}, '.,', ',.')"
        return Column(column.name, f"(CASE WHEN {is_read} THEN {swapped} ELSE {column.text} END)")

    return [
        replace(part, columns=[respelt(column, own.get(column, common)) for column in part.columns])
        for part, own in zip(parts, marks, strict=True)
    ], common


def with_comma(value: object) -> object:
    """A stored number as `data.decimal` expects the text among which it may stand."""
    return str(value).replace(".", ",") if isinstance(value, float | Decimal) else value


def _marks(
    session: Session, part: Part, needs: ColumnNeeds, wanted: Wanted, decimal: str | None
) -> Marks:
    columns = [c for c in part.columns if wanted(c.name) and not needs.is_name(c.name)]
    marks = {column: "." for column in columns if column.kind == "float"}
    samples = _samples(session, part, [column for column in columns if column.kind == "text"])
    kinds = {
        column: kind_of(needs.numbers.get(bare_name(column.name), "number")) for column in samples
    }
    notations = numbers.infer_notations(samples, kinds, {part.delimiter}, None)
    for column, texts in samples.items():
        if not any("." in text or "," in text for text in texts):
            continue
        unclear = [text for text in sorted(texts) if not notations[column].reads(text)]
        if decimal and not _show_their_mark(texts):
            marks[column] = decimal
        elif notations[column].decimal and not any(map(is_ambiguous, unclear)):
            marks[column] = notations[column].decimal
        elif unclear:
            cause = f"'{unclear[0]}' in column '{column.name}' could mean two things."
            remedy = 'Set `data.decimal` to "." or to ",", whichever comes before its decimals.'
            raise ProblemError(Problem(cause, remedy, file=shown_path(part.path)))
    return marks


def _samples(session: Session, part: Part, columns: list[Column]) -> dict[Column, set[str]]:
    """The numbers in a part's first rows; and from all its rows, where those show no mark."""
    if not columns:
        return {}
    cells = {f"v{number}": column.sql for number, column in enumerate(columns)}
    head = list(session.fetch(f"{select(cells, part.relation)} LIMIT {HEAD_ROWS}"))
    samples = {}
    for name, column in zip(cells, columns, strict=True):
        texts = {row[name] for row in head if row[name]}
        if 2 * len(read := set(filter(is_number, texts))) >= len(texts):
            samples[column] = read
    if len(head) == HEAD_ROWS and samples and not any(map(_show_their_mark, samples.values())):
        listed = ", ".join(column.sql for column in samples)
        rows = session.fetch(f"""SELECT place, MIN(cell) AS cell FROM (SELECT UNNEST([{listed}]) AS
            cell, UNNEST(range({len(samples)})) AS place FROM {part.relation} WHERE
            regexp_matches(concat({listed}), '[.,]')) GROUP BY place, {numbers.shape("cell")}
            ORDER BY 2, 1 LIMIT {HEAD_ROWS}""")
        for row in rows:
            if row["cell"] and is_number(row["cell"]):
                list(samples.values())[row["place"]].add(row["cell"])
    return samples


def _show_their_mark(texts: set[str]) -> bool:
    return any(POINT.reads(text) != COMMA.reads(text) for text in texts)
