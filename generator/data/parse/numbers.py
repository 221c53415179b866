"""Infers each column's decimal mark, and writes the SQL that reads its cells as numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from generator.data.source import Column
from generator.data.sql import among, literal
from generator.notation import COMMA, POINT, Notation, pattern

# What a column holds. A size is always a whole number, and a count nearly always.
NumberKind = Literal["number", "count", "size"]

UNREADABLE = "1e50"  # stands for a cell that is neither a number nor missing
LARGEST = "1e15"
ABSENT = frozenset(
    {"", "n/a", "#n/a", "null", "(null)", "nan", "\\n", "<na>", "(not set)", "(blank)"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# These can name an arm or a region, but never a number.
NO_NUMBER = ABSENT | {"na", "n.a.", "none", "nil", "nat", "missing", "-", "--", "–", "—", ".", "?"}
_TRUE = ("true", "t", "yes", "y")
_FALSE = ("false", "f", "no", "n")


def infer_notations(
    samples: Mapping[Column, Iterable[str]],
    holds: Mapping[Column, NumberKind],
    delimiters: Collection[str],
    decimal: str | None,
) -> dict[Column, Notation]:
    """Each column's notation: as the definition says, else as it or its neighbours show."""
    if decimal:
        return dict.fromkeys(samples, POINT if decimal == "." else COMMA)
    shown = {column: _shown(texts, holds[column]) for column, texts in samples.items()}
    in_file = {notation for notation in shown.values() if notation}
    if "" in delimiters:
        # Numbers stored as numbers reach us with a point, whatever the text beside them uses.
        # So decimal commas speak for their own column alone, and a point among them is refused.
        in_file.discard(COMMA)
        for column in (column for column, found in shown.items() if found == COMMA):
            shown[column] = None if any("." in text for text in samples[column]) else Notation(",")
    shared = in_file.pop() if len(in_file) == 1 else None

    def unsettled(column: Column) -> Notation:
        doubtful = ";" in delimiters or holds[column] != "number" or COMMA in in_file
        return Notation() if doubtful else Notation(".")

    return {column: found or shared or unsettled(column) for column, found in shown.items()}


def _shown(texts: Iterable[str], holds: NumberKind) -> Notation | None:
    votes: Counter[Notation] = Counter()
    hints: set[Notation] = set()
    for text in sorted({text for text in texts if "." in text or "," in text}):
        point, comma = POINT.reads(text), COMMA.reads(text)
        if point != comma:
            votes[POINT if point else COMMA] += 1
        elif point and "," in text and (holds != "number" or re.search("[$£]", text)):
            hints.add(POINT)
        elif point and holds == "size" and ".000" not in text:
            hints.add(COMMA)
    if votes:
        return votes.most_common(1)[0][0]
    return hints.pop() if len(hints) == 1 else None


def shape(text: str) -> str:
    """SQL that is equal for texts that are written alike, so that a few stand for all."""
    return f"SUBSTRING({text}, 1, 1) || REGEXP_REPLACE({text}, '[0-9]', '9', 'g')"


def number(column: Column, notation: Notation, *, percent: bool = True) -> str:
    """SQL for a cell's value: NULL where it is missing, UNREADABLE where it is something else."""
    cell = column.text
    if column.kind == "boolean":
        return f"CAST(CAST({column.sql} AS INTEGER) AS DOUBLE)"
    if column.kind in ("integer", "float"):
        return f"NULLIF(CAST({column.sql} AS DOUBLE), CAST('NaN' AS DOUBLE))"
    plain = f"REPLACE({cell}, ',', '.')" if notation.decimal == "," else cell
    plain = f"TRY_CAST({plain} AS DOUBLE)"
    if notation.decimal != ".":
        plain = f"CASE WHEN {cell} NOT LIKE '%.%' THEN {plain} END"
    digits = f"REPLACE(REGEXP_REPLACE({cell}, '[^0-9{notation.decimal}]', '', 'g'), ',', '.')"
    scale = "e-2" if percent else "?"  # which no cast reads
    exponent = f"CASE WHEN {cell} LIKE '%!%%' ESCAPE '!' THEN '{scale}' ELSE '' END"
    sign = f"CASE WHEN REGEXP_MATCHES({cell}, '[-−(]') THEN '-' ELSE '' END"
    written = f"""CASE WHEN {cell} IS NULL THEN NULL
        WHEN REGEXP_MATCHES({cell}, {literal(pattern(notation))})
        THEN COALESCE(TRY_CAST({sign} || {digits} || {exponent} AS DOUBLE), {UNREADABLE})
        WHEN NOT {among(f"LOWER(TRIM({cell}))", NO_NUMBER)} THEN {UNREADABLE} END"""
    return f"NULLIF(COALESCE({plain}, {written}), CAST('NaN' AS DOUBLE))"


def yes_or_no(column: Column, notation: Notation) -> str:
    """Like `number`, but TRUE and yes are 1, and FALSE and no are 0."""
    if column.kind != "text":
        return number(column, notation)
    word = f"LOWER(TRIM({column.sql}))"
    return f"""CASE WHEN {column.sql} = '0' THEN 0 WHEN {column.sql} = '1' THEN 1
        WHEN {column.sql} IN ('FALSE', 'False', 'false') THEN 0
        WHEN {among(word, _TRUE)} THEN 1 WHEN {among(word, _FALSE)} THEN 0
        ELSE {number(column, notation, percent=False)} END"""


def is_yes_or_no(text: str) -> bool:
    return text.strip().lower() in (*_TRUE, *_FALSE, "0", "1", "0.0", "1.0")
