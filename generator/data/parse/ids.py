"""Ids as exports respell them: 1 written as 1.0, and long ones rounded by a spreadsheet."""

import re
from collections.abc import Collection

from generator.data.source import Column, EveryCell
from generator.data.sql import literal
from generator.problems import Problem

_WHOLE_WITH_POINT = "^-?(0|[1-9][0-9]*)[.,](00?|0000+)$"  # 1.000 may be a thousand
# Spreadsheets write a capital E. R writes 100000 as 1e+05, which is exact until ids grow long.
_EXPONENT = "^ *[1-9]([.,][0-9]+)?(E[+][0-9]+|e[+](1[1-9]|[2-9][0-9])) *$"
_SPREADSHEET_DIGITS = 15
_LEAST_TELLING = 5  # ids that all end in zeros
ROUNDED = "has lost digits, as long ids do in a spreadsheet, so different units may share it"
ROUNDED_REMEDY = "Export the ids again as text. If each row is one unit, set `data.unit_id: none`."


def without_point(text: str) -> str:
    """'1.0' as '1'. '007' and '1.10' stay as they are."""
    return re.split("[.,]", text)[0] if re.match(_WHOLE_WITH_POINT, text) else text


def sql_without_point(text: str) -> str:
    return f"""CASE WHEN {text} NOT LIKE '%.0%' AND {text} NOT LIKE '%,0%' THEN {text}
        WHEN REGEXP_MATCHES({text}, {literal(_WHOLE_WITH_POINT)})
        THEN REGEXP_REPLACE({text}, '[.,]0+$', '') ELSE {text} END"""


def sql_is_rounded(column: Column) -> str:
    if column.kind == "float":  # a decimal type is exact, and is written without an exponent
        return f"CASE WHEN ABS({column.sql}) > {2**53} THEN LOWER({column.text}) LIKE '%e%' END"
    if EveryCell.lacks_plus in column.every_cell:
        return "FALSE"
    matches = f"REGEXP_MATCHES({column.text}, {literal(_EXPONENT)})"
    return f"CASE WHEN {column.text} LIKE '%+%' THEN {matches} END"


def rounded_example(texts: Collection[str]) -> str | None:
    """One of the ids, if they show that they were rounded."""
    return min((t for t in texts if re.match(_EXPONENT, t)), default=None) or zeroed_example(texts)


def zeroed_example(texts: Collection[str]) -> str | None:
    """One of the ids, if all long ones have only zeros after a spreadsheet's 15 digits."""
    long = {
        text for text in texts if text.isdigit() and len(text.lstrip("0")) > _SPREADSHEET_DIGITS
    }
    zeroed = all(len(text.strip("0")) <= _SPREADSHEET_DIGITS for text in long)
    return min(long) if zeroed and len(long) >= _LEAST_TELLING else None


def rounded(column: Column, example: str) -> Problem:
    cause = f"Column '{column.name}' has '{example}', which {ROUNDED}."
    return Problem(cause, ROUNDED_REMEDY, ("data", "unit_id"))
