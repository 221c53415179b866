"""Infers how each column of numbers is written: its marks, its unit, and what its header says."""

import re
from collections.abc import Mapping
from itertools import filterfalse

from generator.data.parse import numbers
from generator.data.parse.numbers import NumberFormat, NumberKind
from generator.data.plan import Field, FieldKind, ReadPlan
from generator.data.source import Column, Source
from generator.notation import is_number
from generator.problems import Problem, ProblemError

_PERCENT_WORD = re.compile(r"(?i)(?<![a-z])(per.?cent(age)?|pct|prozent)(?![a-z])")
PER_MILLE = re.compile(r"(?i)‰|(?<![a-z])p(er|ro).?mill?e?(?![a-z])")


def infer_formats(
    plan: ReadPlan, source: Source, samples: Mapping[Column, set[str]]
) -> dict[Column, NumberFormat]:
    """Each column's format, as strict as its sample allows: a cell that departs from it is unread.

    The caller adds such cells to the samples and asks again, so most files need only one pass.
    """
    for field in plan.fields if plan.size else ():
        if field.reading == "count" and PER_MILLE.search(field.column.name):
            cause = f"Column '{field.column.name}' is per mille, so it is not the number counted."
            remedy = "If it is the rate itself, name its column in `mean`."
            raise ProblemError(Problem(cause, remedy, field.key))
    kinds = {field.column: kind_of(field.reading) for field in plan.fields}
    texts = {column: own if column.kind == "text" else set() for column, own in samples.items()}
    decimal = source.decimal or plan.data.decimal
    formats = {}
    for column, notation in numbers.infer_notations(
        texts, kinds, source.delimiters, decimal
    ).items():
        units = numbers.units_in(texts[column])
        unit = None if len(units) > 1 or column.kind == "other" else "".join(units)
        shares = [f for f in plan.fields if f.column == column and f.reading == "share"]
        unsaid = [field for field in shares if field.percent is None and "%" not in units]
        formats[column] = NumberFormat(
            notation.decimal,
            notation.group,
            unit,
            out_of=_out_of(shares, unsaid, source, samples[column]),
            is_yes_or_no=column.kind == "boolean" or _is_worded(texts[column]),
        )
    return formats


def kind_of(reading: FieldKind) -> NumberKind:
    return reading if reading in ("size", "count") else "number"


def _out_of(shares: list[Field], unsaid: list[Field], source: Source, texts: set[str]) -> int:
    """What a rate's header says that its plain numbers are out of."""
    if any(PER_MILLE.search(field.column.name) for field in shares):
        return 1000
    return 100 if any(_is_percent(field, source, texts) for field in unsaid) else 1


def _is_percent(field: Field, source: Source, texts: set[str]) -> bool:
    """Whether a rate's header says that its plain numbers are percentages."""
    name = field.column.name
    if "%" in name and not source.lost_percent_signs:
        return True
    if "%" not in name and not _PERCENT_WORD.search(name):
        return False
    values = {text: value for text in texts if (value := numbers.likely_value(text))}
    if not values or max(values.values()) > 1:
        return bool(values)
    text = max(values, key=values.__getitem__)
    cause = f"'{text}' in column '{name}' could mean {text}% or {values[text] * 100:g}%."
    remedy = "Give the metric `percent: true` for the first, or `percent: false` for the second."
    raise ProblemError(Problem(cause, remedy, field.key))


def _is_worded(texts: set[str]) -> bool:
    digits, words = filter(is_number, texts), filterfalse(is_number, texts)
    return all(map(numbers.is_yes_or_no, digits)) and any(map(numbers.is_yes_or_no, words))
