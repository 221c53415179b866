"""Checks for cells that cannot be used, and the messages that explain them."""

from collections.abc import Iterator
from dataclasses import dataclass

from generator.data.parse import dates, ids, numbers
from generator.data.parse.vocabulary import UNREADABLE_DAY
from generator.data.plan import Field, ReadPlan
from generator.data.reduce.rows import Rows
from generator.data.source import Column
from generator.data.sql import among
from generator.model.limits import MAX_DISTINCT
from generator.names import listed
from generator.notation import POINT, Notation, is_ambiguous, is_number
from generator.problems import Key, Problem

_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class CellCheck:
    condition: str  # true of a faulty parsed row
    column: Column
    fault: str  # completes "... has a value that"
    remedy: str
    key: Key
    beside: Column | None = None  # a second column that takes part
    field: Field | None = None  # where the fault may be one of notation
    excess: tuple[str, str] | None = None  # the parsed columns of successes and of their units
    harmless_once: bool = False  # a value that one row alone has does no harm

    @property
    def example(self) -> str:
        """SQL for the cell, and after a tab the cell beside it."""
        cells = [f"COALESCE({column.text}, '')" for column in (self.column, self.beside) if column]
        return " || CHR(9) || ".join(cells)


BadCells = dict[CellCheck, set[str]]  # examples


def checks_of(plan: ReadPlan) -> list[CellCheck]:
    checks = [check for field in plan.fields for check in _number_checks(plan, field)]
    for name, column in (("moment", plan.date), ("started", plan.started)):
        if column:
            key = ("data", "date") if name == "moment" else ("collection", "date")
            checks.append(
                CellCheck(
                    f"{name} = {UNREADABLE_DAY}", column, "is not a date", dates.NO_DATE_REMEDY, key
                )
            )
    for column in (c for c in (plan.unit, plan.cluster) if c and c.kind in ("text", "float")):
        rounded, key = ids.sql_is_rounded(column), ("data", "unit_id")
        # A rounded id merges units only if rows share it, but it matches nothing in a log.
        once = not (plan.size or plan.data.events)
        checks.append(
            CellCheck(rounded, column, ids.ROUNDED, ids.ROUNDED_REMEDY, key, harmless_once=once)
        )
    checks += _error_checks(plan)
    # A row gives its first fault alone, so those that may be excused come last.
    return [*checks, *sorted(_totals_checks(plan), key=lambda check: bool(check.excess))]


def _error_checks(plan: ReadPlan) -> Iterator[CellCheck]:
    """A broken formula is no blank, so `blank: zero` must not count it as a zero."""
    remedy = "Correct it. If it does mean zero, list it under the metric's `missing`."
    for measure in (measure for measure in plan.own_measures if measure.metric.blank == "zero"):
        for field in (measure.y, measure.x):
            if field and field.column.kind == "text":
                is_error = among(f"LOWER(TRIM({field.column.sql}))", field.refused_errors)
                condition = f"CASE WHEN {field.column.sql} LIKE '#%' THEN {is_error} END"
                fault = "is a spreadsheet's error, and not a blank"
                yield CellCheck(condition, field.column, fault, remedy, field.key)


def _number_checks(plan: ReadPlan, field: Field) -> Iterator[CellCheck]:
    if field.success:
        return
    value, column, key = plan.name_of(field), field.column, field.key
    readable = f"ABS({value}) <= {numbers.LARGEST}"
    if field.reading == "flag":
        other = f"{value} * ({value} - 1) <> 0"
        yield CellCheck(other, column, "is neither yes nor no", "", key, field=field)
        return
    remedy = "Correct it, or leave the cell empty if the value is not known."
    if plan.size and field.reading == "count":
        remedy += " If the column names outcomes, list those that count under `success`."
    if field.reading == "covariate":
        remedy += " If the column's values are names, list it under `data.categories`."
    yield CellCheck(
        f"ABS({value}) > {numbers.LARGEST}", column, "is not a number", remedy, key, field=field
    )
    is_count = field.reading == "count"
    if field.reading in ("count", "size", "spread"):
        remedy = "Correct it, or list it under the metric's `missing` if it means no value."
        remedy += " For values of either sign, use `type: mean`." * is_count
        yield CellCheck(f"({readable} AND {value} < 0)", column, "is negative", remedy, key)
    if field.reading == "size" or (is_count and plan.size):
        remedy = "Give the number counted. If the mark groups thousands, set `data.decimal`."
        remedy += " If it is the rate itself, name its column in `mean`." * is_count
        fractional = f"CASE WHEN {readable} THEN {value} <> FLOOR({value}) ELSE FALSE END"
        yield CellCheck(fractional, column, "is not a whole number", remedy, key)
    if field.reading == "share":
        remedy = "Write a rate as 0.025 or as 2.5%."
        outside = f"({readable} AND {value} NOT BETWEEN 0 AND 1)"
        yield CellCheck(outside, column, "is not between 0 and 1", remedy, key)


def _totals_checks(plan: ReadPlan) -> Iterator[CellCheck]:
    if not plan.size:
        return
    size = plan.name_of(plan.size)
    for measure in plan.measures:
        value, whole = plan.name_of(measure.y), measure.of or plan.size
        units, column, key = plan.name_of(whole), measure.y.column, measure.y.key
        remedy = "Fill it in, or remove the row."
        fault = f"has no '{plan.size.column.name}' beside it"
        sizeless = f"({size} IS NULL AND {value} IS NOT NULL)"
        yield CellCheck(sizeless, column, fault, remedy, key, plan.size.column)
        if measure.metric.kind.is_rate and measure.y.reading == "count":
            fault = f"is more than the row's '{whole.column.name}'"
            remedy = "Check the two numbers. If a unit can have several, use `type: count`."
            over = f"({value} > {units} AND {units} >= 0 AND {value} <= {numbers.LARGEST})"
            yield CellCheck(over, column, fault, remedy, key, whole.column, excess=(value, units))
    if plan.date and plan.data.cumulative:
        fault, remedy = "has no date", "Running totals need a date on every row."
        yield CellCheck(
            "moment IS NULL", plan.size.column, fault, remedy, ("data", "date"), plan.date
        )


def find_faults(rows: Rows, checks: list[CellCheck]) -> dict[str, BadCells]:
    """Examples of each fault, by test. It costs a pass, so it is run only when there are some."""
    found: dict[str, BadCells] = {}
    for check in checks:
        faulty = f"""SELECT test, {check.example} AS example FROM {rows.analysed}
            AND {check.condition}"""
        faulty += " GROUP BY 1, 2 HAVING COUNT(*) > 1" * check.harmless_once
        shapes = f"""SELECT test, MIN(example) AS example FROM ({faulty}) AS faulty
            GROUP BY test, {numbers.shape("example")} ORDER BY 2, 1 LIMIT {MAX_DISTINCT}"""
        for row in rows.source.fetch(shapes):
            found.setdefault(row["test"], {}).setdefault(check, set()).add(row["example"])
    return found


def public_fault(faults: BadCells) -> str:
    """Describes a bad cell without quoting it, for a published page."""
    check = next(iter(faults))
    return f"Column '{check.column.name}' has a value that {check.fault}."


def explain(rows: Rows, check: CellCheck, examples: set[str], arm: str | None = None) -> Problem:
    example = min(examples)
    texts = example.split("\t", 1) if check.beside else [example]
    cells = {
        c.name: text for c, text in zip((check.column, check.beside), texts, strict=False) if c
    }
    text, fault, remedy = texts[0].strip(), check.fault, check.remedy
    if check.field and check.field.reading == "flag":
        remedy = _yes_or_no_remedy(rows, check.column, examples)
    elif check.field and text and is_number(text):
        fault, remedy = _notation_fault(text, rows.notations[check.column]) or (fault, remedy)
    elif check.column in (rows.plan.date, rows.plan.started) and dates.lacks_year(text):
        fault, remedy = "has no year", "Give the first date's year, like `data.year: 2026`."
    shown = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
    whose = f" for arm '{arm}'" if arm else ""
    cause = f"'{check.column.name}' has '{shown}'{whose}, which {fault}."
    in_arm = {rows.plan.arm.name: arm} if arm and rows.plan.arm else {}
    place = rows.source.locate(in_arm | cells) if in_arm else None
    if not (place := place or rows.source.locate(cells)):
        return Problem(f"Column {cause}", remedy, check.key)
    sheet = f" of sheet '{place.sheet}'" if place.sheet else ""
    return Problem(f"Row {place.row}{sheet}, column {cause}", remedy, (), place.file, place.row)


def _notation_fault(text: str, notation: Notation) -> tuple[str, str] | None:
    if notation.reads(text):
        if "%" in text:
            return "is a percentage", "Give the number counted, or name a rate's column in `mean`."
        return "is too large", "The limit is 10^15. Correct it, or use a larger unit."
    remedy = 'Set `data.decimal` to "." or to ",", whichever comes before the decimals.'
    if is_ambiguous(text):
        return "could mean two things", remedy
    return "has another decimal mark than expected", f"Write all numbers one way. {remedy}"


def _yes_or_no_remedy(rows: Rows, column: Column, examples: set[str]) -> str:
    commonest = f"""SELECT {column.text} AS written FROM {rows.source.relation}
        WHERE {column.sql} IS NOT NULL GROUP BY 1 ORDER BY COUNT(*) DESC, 1 LIMIT 10"""
    seen = sorted(row["written"][:_LONGEST_SHOWN] for row in rows.source.fetch(commonest))
    remedy = f"Its values include {listed(seen)}. "
    remedy += "List those that count under the metric's `success`"
    if all(POINT.reads(text) for text in examples):
        remedy += ", and codes for no answer under `missing`"
        return f"{remedy}, or use `type: count` or `mean`. If rows are totals, set `data.size`."
    return f"{remedy}."
