"""Types for the columns in a user's SQL: numbers compare as numbers, and names stay as typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from generator.data.needs import ColumnNeeds
from generator.data.parse import dates, ids, numbers
from generator.data.parse.column_names import looks_like_id
from generator.data.parse.vocabulary import is_total_label
from generator.data.read.tables import Stack
from generator.data.session import Session
from generator.data.source import HEAD_ROWS, Column
from generator.data.sql import identifier, literal, select
from generator.definition.schema import Data
from generator.names import listed
from generator.notation import is_number
from generator.problems import ProblemError

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_CODE = re.compile(r"0[0-9]+|[0-9]{19,}")  # digits that a number would not keep
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_OFFSET = re.compile(r":\d\d[.\d]* ?[-+]\d\d")
_MOST_EXAMPLES = 2000


@dataclass
class TypedColumns:
    """A table's columns as SQL values, and why any that looks numeric has stayed text."""

    table: Stack
    values: dict[Column, str]
    hints: list[str] = field(default_factory=list)
    times: list[Column] = field(default_factory=list)  # ISO text, typed as instants
    has_offsets: bool = False  # besides UTC's, among those
    has_other_times: bool = False
    lost_percent_signs: bool = False

    @property
    def by_name(self) -> dict[str, str]:
        return {identifier(column.name): value for column, value in self.values.items()}


def typed_columns(
    session: Session,
    table: Stack,
    data: Data,
    sql: str,
    is_name: Callable[[str], bool],
    needs: ColumnNeeds,
) -> TypedColumns:
    typed = TypedColumns(table, {column: column.sql for column in table.columns})
    spoken = [c for c in table.columns if c.kind == "text" and mentions(sql, c.name)]
    typed.has_other_times = any(c.kind == "other" and mentions(sql, c.name) for c in table.columns)
    if not spoken:
        return typed
    cells = {column.sql: f"TRIM({column.sql})" for column in spoken}
    head = list(session.fetch(f"{select(cells, table.relation)} LIMIT {HEAD_ROWS}"))
    examples, dated = {}, set()
    for column in spoken:
        typed.values[column] = f"NULLIF(TRIM({column.sql}), '')"
        if looks_like_id(column.name):  # so that 1 and 1.0 join, among ids of any form
            typed.values[column] = ids.sql_without_point(typed.values[column])
        top = {row[column.sql] for row in head if row[column.sql]}
        texts = {text for text in top if text.lower() not in numbers.NO_NUMBER}
        if sum(map(dates.looks_like_date, texts)) * 2 >= len(texts):
            dated.add(column)
        if sum(map(_may_be_value, texts)) * 2 >= len(texts):
            examples[column] = top if len(head) < HEAD_ROWS else _examples(session, table, column)
    holds: dict[Column, numbers.NumberKind] = dict.fromkeys(examples, "number")
    notations = numbers.infer_notations(examples, holds, table.delimiters, table.decimal)
    for column, texts in examples.items():
        texts = {text for text in texts if not _is_not_data(text, column, is_name(column.name))}
        cell = typed.values[column]
        unread = sorted(text for text in texts if not notations[column].reads(text))
        if not texts:
            continue
        is_key = is_name(column.name) or looks_like_id(column.name)
        if is_key and (rounded := ids.rounded_example(texts)):
            raise ProblemError(ids.rounded(column, rounded))
        if all(_WHOLE.fullmatch(ids.without_point(text) if is_key else text) for text in texts):
            if not (errors := _errors(examples[column], needs)):
                whole = ids.sql_without_point(f"TRIM({column.sql})") if is_key else cell
                typed.values[column] = f"TRY_CAST({whole} AS BIGINT)"
            typed.hints += [_hint(column, error) for error in errors[:1]]
        elif is_name(column.name) or any(map(_CODE.fullmatch, texts)):
            continue
        elif errors := _errors(examples[column], needs):
            typed.hints.append(_hint(column, errors[0]))
        elif not unread and len(units := numbers.units_in(texts)) > 1:
            typed.hints.append(f"Column '{column.name}' is text, as it mixes {listed(units)}.")
        elif not unread:
            value = numbers.number(column, notations[column])
            typed.values[column] = f"NULLIF({value}, {numbers.UNREADABLE})"
            typed.lost_percent_signs |= units == ["%"]
        elif all(text.lower() in ("true", "false") for text in texts):
            typed.values[column] = f"TRY_CAST({cell} AS BOOLEAN)"
        elif column in dated and (days := set(filter(dates.looks_like_date, texts))):
            typed.values[column] = _date(session, table, column, days, data) or cell
            if any(":" in day for day in days):
                is_iso = all(map(_ISO.fullmatch, days))
                typed.times += [column] if is_iso else []
                typed.has_other_times |= not is_iso
                typed.has_offsets |= is_iso and any(map(_OFFSET.search, days))
        else:
            typed.hints.append(_hint(column, unread[0]))
    return typed


def mentions(sql: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE) is not None


def _may_be_value(text: str) -> bool:
    return is_number(text) or text.lower() in ("true", "false") or dates.looks_like_date(text)


def _is_not_data(text: str, column: Column, is_name: bool) -> bool:
    if is_name:  # an arm may be called None
        return text.lower() in numbers.ABSENT
    is_label = text == column.name or is_total_label(text)
    return is_label or text.lower() in numbers.NO_NUMBER


def _errors(texts: set[str], needs: ColumnNeeds) -> list[str]:
    """A spreadsheet's error cells, where a metric would count them as zeros if they became NULL."""
    return sorted(text for text in texts if text.lower() in needs.refused_errors)


def _examples(session: Session, table: Stack, column: Column) -> set[str]:
    """One text for each way in which the column is written, from top to bottom."""
    cell = column.sql
    whole = f"CAST(TRY_CAST({cell} AS BIGINT) AS VARCHAR) = {cell}"
    shape = f"CASE WHEN {whole} THEN CAST(LENGTH({cell}) AS VARCHAR) ELSE {numbers.shape(cell)} END"
    rows = session.fetch(f"""SELECT TRIM(MIN({cell})) AS text FROM {table.relation}
        WHERE {cell} IS NOT NULL GROUP BY {shape} ORDER BY 1 DESC LIMIT {_MOST_EXAMPLES}""")
    return {row["text"] for row in rows}


def _date(
    session: Session, table: Stack, column: Column, texts: set[str], data: Data
) -> str | None:
    cell = f"TRIM({column.sql})"  # a footnote has no date
    cell = f"(CASE WHEN regexp_full_match({cell}, {literal(dates.DATE_LIKE)}) THEN {cell} END)"
    timed = any(":" in text for text in texts)
    if all(map(_ISO.fullmatch, texts)):
        return f"CAST({dates.iso_text(cell)} AS TIMESTAMPTZ)" if timed else f"CAST({cell} AS DATE)"
    rows = session.fetch(f"SELECT DISTINCT {dates.day_of(cell)} AS day FROM {table.relation}")
    days = {row["day"] for row in rows if row["day"]}
    if len(dates.read_dates(days, column.name, data.date_format)) * 2 <= len(days):
        return None
    formats = ", ".join(map(literal, dates.day_formats(days, column.name, data.date_format)))
    day = f"CAST(strptime({dates.day_of(cell)}, [{formats}]) AS DATE)"
    if not timed:
        return day
    clock = f"NULLIF(regexp_extract({cell}, '(?i)[0-9]+:[0-9:]+( [ap]m)?'), '')"
    clocks = "['%H:%M:%S', '%H:%M', '%I:%M:%S %p', '%I:%M %p']"
    return f"{day} + COALESCE(CAST(strptime({clock}, {clocks}) AS TIME), TIME '00:00')"


def _hint(column: Column, text: str) -> str:
    if is_number(text):
        return f"Column '{column.name}' is text until `data.decimal` says how to read '{text}'."
    return f"Column '{column.name}' is text, because '{text[:60]}' in it is not a number."
