"""Tells a covariate that holds categories from one that holds numbers, and reads its levels."""

from generator.data.parse import numbers
from generator.data.parse.dates import looks_like_date
from generator.data.plan import Field, ReadPlan
from generator.data.source import Column, Source
from generator.data.sql import among, any_of, literal
from generator.names import fold, suggest
from generator.notation import COMMA, POINT, is_number, pattern
from generator.problems import Problem, ProblemError


def find_categories(plan: ReadPlan, source: Source, head: dict[Column, list[str]]) -> set[Column]:
    """Those in `data.categories`, and those of text in which words are no exception."""
    covariates = [field for field in plan.covariates if not field.is_joined]
    found = set(plan.named_categories)
    for column in found - {field.column for field in covariates}:
        cause = f"Column '{column.name}' is listed as categories, but is no metric's covariate."
        remedy = suggest(column.name, (field.column.name for field in covariates))
        raise ProblemError(Problem(cause, remedy, ("data", "categories")))
    for field in (each for each in covariates if each.column not in found):
        absent = numbers.NO_NUMBER | set(map(fold, field.missing))
        texts = [text for text in head[field.column] if fold(text) not in absent]
        words = [text for text in texts if not (is_number(text) or numbers.is_yes_or_no(text))]
        if field.column.kind not in ("text", "other") or (texts and not words):
            continue
        if 2 * sum(map(looks_like_date, words)) > len(texts):
            raise ProblemError(_dated(field))
        if _has_mostly_words(source, field.column, absent):
            found.add(field.column)
    return found


def level(field: Field) -> str:
    """SQL for a cell's category, whatever its letter case. NULL where it has none."""
    name = f"LOWER(TRIM({field.column.text}))"
    absent = numbers.ABSENT | set(map(fold, field.missing))
    return f"CASE WHEN NOT {among(name, absent)} THEN {name} END"


def _has_mostly_words(source: Source, column: Column, absent: frozenset[str]) -> bool:
    """In its rows and among its different values. Otherwise a word is a fault in a number."""
    spellings = f"""SELECT LOWER(TRIM({column.text})) AS written, COUNT(*) AS row_count
        FROM {source.relation} WHERE kept = 1 GROUP BY 1"""
    signs = [f"REGEXP_MATCHES(UPPER(written), {literal(pattern(each))})" for each in (POINT, COMMA)]
    signs.append("TRY_CAST(written AS DOUBLE) IS NOT NULL")
    kinds = source.fetch(f"""SELECT CASE WHEN {any_of(signs)} THEN 1 ELSE -1 END AS side,
        COUNT(*) AS texts, SUM(row_count) AS row_total FROM ({spellings}) AS spellings
        WHERE NOT {among("written", absent)} GROUP BY 1""")
    sides = [(own["side"] * own["texts"], own["side"] * own["row_total"]) for own in kinds]
    return sum(texts for texts, _ in sides) <= 0 and sum(rows for _, rows in sides) < 0


def _dated(field: Field) -> Problem:
    cause = f"Column '{field.column.name}' holds dates, which cannot be a covariate as they are."
    remedy = "Turn them into a number, such as days before the test, in `data.query`."
    return Problem(cause, remedy, field.key)
