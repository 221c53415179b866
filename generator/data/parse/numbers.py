"""Infers each column's decimal mark, and writes the SQL that reads its cells as numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from generator.data.source import Column
from generator.data.sql import among, literal
from generator.notation import COMMA, CURRENCY, POINT, Notation, is_number, pattern

# What a column holds. A size is always a whole number, and a count nearly always.
NumberKind = Literal["number", "count", "size"]

UNREADABLE = "1e50"  # stands for a cell that is neither a number nor missing
LARGEST = "1e15"
ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
ABSENT = ERRORS | {"", "n/a", "null", "(null)", "nan", "\\n", "<na>", "(not set)", "(blank)"}
# These can name an arm or a region, but never a number.
NO_NUMBER = ABSENT | {"na", "n.a.", "none", "nil", "nat", "missing", "-", "--", "–", "—", ".", "?"}
_TRUE = ("true", "t", "yes", "y")
_FALSE = ("false", "f", "no", "n")
NO_UNIT = "plain numbers"
_SPELLINGS = {
    "$": ("$", "US$", "USD"),
    "€": ("€", "EUR"),
    "£": ("£", "GBP"),
    "¥": ("¥", "JPY"),
    "₹": ("₹", "INR"),
    "CAD": ("CAD", "C$", "CA$"),
    "AUD": ("AUD", "A$", "AU$"),
}
_DIGITS_ALIKE = str.maketrans("23456789", "1" * 8)  # a notation tells only 0 from the rest
_USUAL_SPELLING = {other: usual for usual, others in _SPELLINGS.items() for other in others}


@dataclass(frozen=True)
class NumberFormat(Notation):
    """How one column's numbers are written."""

    unit: str | None = None  # the one currency or % that its cells may have; None allows any
    out_of: int = 1  # 100 or 1000, where its header says that a rate is in percent or per mille
    is_yes_or_no: bool = False


def units_in(texts: Collection[str]) -> list[str]:
    """The currencies and percent signs among numbers. A plain number conflicts only with %."""
    sign_in = re.compile(f"{CURRENCY}|%").search
    signs = {text: found[0] for text in texts if (found := sign_in(text)) and is_number(text)}
    units = {_USUAL_SPELLING.get(sign, sign) for sign in signs.values()}
    if "%" in units and any(text not in signs and likely_value(text) for text in texts):
        units.add(NO_UNIT)
    return sorted(units)


def likely_value(text: str) -> float | None:
    """A cell's number, for a guess made before its column's decimal mark is known."""
    notation = POINT if POINT.reads(text) else COMMA
    return float(notation.plain(text)) if notation.reads(text) else None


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
    marked = sorted({text for text in texts if "." in text or "," in text})
    for text, count in Counter(text.translate(_DIGITS_ALIKE) for text in marked).items():
        point, comma = POINT.reads(text), COMMA.reads(text)
        if point != comma:
            votes[POINT if point else COMMA] += count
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
    unit = notation.unit if isinstance(notation, NumberFormat) else None
    if unit == "%" and percent:  # where 5 might mean 5% or 500%
        plain = f"CASE WHEN {plain} <> 0 THEN {UNREADABLE} ELSE {plain} END"
    digits = f"REPLACE(REGEXP_REPLACE({cell}, '[^0-9{notation.decimal}]', '', 'g'), ',', '.')"
    scale = "e-2" if percent else "?"  # which no cast reads
    exponent = f"CASE WHEN {cell} LIKE '%!%%' ESCAPE '!' THEN '{scale}' ELSE '' END"
    sign = f"CASE WHEN REGEXP_MATCHES({cell}, '[-−(]') THEN '-' ELSE '' END"
    written = f"""CASE WHEN {cell} IS NULL THEN NULL
        WHEN REGEXP_MATCHES({cell}, {literal(_pattern_with(notation, unit))})
        THEN COALESCE(TRY_CAST({sign} || {digits} || {exponent} AS DOUBLE), {UNREADABLE})
        WHEN NOT {among(f"LOWER(TRIM({cell}))", NO_NUMBER)} THEN {UNREADABLE} END"""
    return f"NULLIF(COALESCE({plain}, {written}), CAST('NaN' AS DOUBLE))"


def _pattern_with(notation: Notation, unit: str | None) -> str:
    if unit is None:
        return pattern(notation)
    signs = "|".join(sign.replace("$", "[$]") for sign in _SPELLINGS.get(unit, (unit or " ",)))
    return pattern(notation, " " if unit == "%" else signs, signs)


def without_codes(value: str, column: Column, codes: Collection[str]) -> str:
    """SQL for a value, or NULL where its cell is one of the codes, as a number or as a word."""
    if numeric := sorted(literal(float(POINT.plain(code))) for code in codes if POINT.reads(code)):
        value = f"CASE WHEN {value} NOT IN ({', '.join(numeric)}) THEN {value} END"
    if not (words := [code.lower() for code in codes if not POINT.reads(code)]):
        return value
    return f"CASE WHEN {among(f'LOWER(TRIM({column.text}))', words)} THEN NULL ELSE {value} END"


def as_share(value: str, column: Column, out_of: int) -> str:
    """SQL for a value whose cell is so many out of 100, say, unless it has a percent sign."""
    as_it_is = f"{column.text} LIKE '%!%%' ESCAPE '!' OR ABS({value}) > {LARGEST}"
    return f"CASE WHEN {as_it_is} THEN {value} ELSE {value} / {out_of} END"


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
