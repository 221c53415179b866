"""Notices values in different units, such as dollars and euros, which must not be added up."""

import re
from collections import defaultdict
from collections.abc import Iterator

from generator.data.parse import numbers
from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce.rows import Rows
from generator.data.source import Column
from generator.model.limits import MAX_DISTINCT
from generator.names import fold, listed
from generator.problems import Problem, ProblemError

_CONVERT = "Choose one with `data.keep` or `data.where`, or convert them in `data.query`."
_UNIT_COLUMN = re.compile(
    r"(?i)(.*?)[\W_]*(currency|curr?|ccy|iso|w(ä|ae)hrung|devise|mon?eda|[vw]aluta|units?|uom)"
    r"([\W_]?(code|iso|cd|symbol))?"
)
_MONEY = re.compile(r"(?i)revenue|amount|spen[dt]|price|value|total|cost|sales|paid|profit|gmv|aov")
_CURRENCY_CODES = (
    "usd eur gbp jpy cny inr cad aud nzd chf sek nok dkk pln czk huf ron brl mxn ars clp cop zar "
    "ngn kes egp krw sgd hkd twd thb idr myr php vnd try ils aed sar rub uah"
)
_SIGNS = set("$€£¥₹₩")
_CURRENCIES = {*_CURRENCY_CODES.split(), *_SIGNS}
_MEASURES = (
    "ms s sec secs second seconds millisecond milliseconds min mins minute minutes h hour hours "
    "day days mg g kg lb lbs oz mm cm m km in ft mi ml l kb mb gb cents dollars"
)


def mixed_units(rows: Rows, head: dict[Column, list[str]]) -> Iterator[tuple[str, Problem]]:
    """Each test whose analysed rows differ in unit, by their signs or by another column."""
    plan = rows.plan
    for field in plan.fields:
        if rows.notations[field.column].unit is not None or field.success:
            continue
        value, cell = plan.name_of(field), field.column.text
        counted = f"{value} <> 0 AND ABS({value}) <= {numbers.LARGEST}"
        sign = f"REGEXP_REPLACE({cell}, '[-+0-9.,]', '', 'g')"
        for test, texts in _examples(rows, cell, sign, counted).items():
            units, name = numbers.units_in(texts), field.column.name
            if len(signs := [unit for unit in units if unit != numbers.NO_UNIT]) > 1:
                yield test, Problem(f"Column '{name}' mixes {listed(signs)}.", _CONVERT, field.key)
            elif len(units) > 1 and field.percent is None:
                plain = min(text for text in texts if "%" not in text).strip()
                cause = f"Some cells of column '{name}' have % and some, like '{plain}', do not."
                remedy = f"Give the metric `percent: true` if that is {plain}%, or else `false`."
                yield test, Problem(cause, remedy, field.key)
    for measure in plan.own_measures:
        said, found = measure.metric.unit, rows.notations[measure.y.column].unit
        if said != found and {said, found} <= _SIGNS:
            cause = f"'{measure.name}' has `unit: {said}`, but its column is in {found}."
            remedy = f"Write `unit: {found}`, or convert the values in `data.query`."
            raise ProblemError(Problem(cause, remedy, ("metrics", measure.name, "unit")))
    for column in unit_columns(plan, rows.source.columns):
        for measure in (m for m in plan.own_measures if _is_unit_of(column, m, rows, head[column])):
            cell, counted = f"LOWER(TRIM({column.text}))", f"{plan.name_of(measure.y)} <> 0"
            for test, texts in _examples(rows, f"TRIM({column.text})", cell, counted).items():
                if len(units := sorted(t for t in texts if fold(t) not in numbers.NO_NUMBER)) > 1:
                    cause = (
                        f"Column '{column.name}' says that '{measure.name}' mixes {listed(units)}."
                    )
                    remedy = (
                        f"{_CONVERT} If they are in one unit, give the metric `converted: true`."
                    )
                    yield test, Problem(cause, remedy, ("metrics", measure.name))


def unit_columns(plan: ReadPlan, columns: list[Column]) -> list[Column]:
    """The columns whose names say that they hold a currency or another unit of measure."""
    used = (plan.arm, plan.unit, plan.test)
    return [
        c for c in columns if c.kind == "text" and _UNIT_COLUMN.fullmatch(c.name) and c not in used
    ]


def _is_unit_of(column: Column, measure: MetricFields, rows: Rows, texts: list[str]) -> bool:
    amount, metric, columns = measure.y.column, measure.metric, rows.source.columns
    found = _UNIT_COLUMN.fullmatch(column.name)
    words = set(re.split(r"[\W_]+", fold(amount.name)))
    if not found or metric.kind.counts_events or metric.converted or words & _CURRENCIES:
        return False
    seen = set(map(fold, texts))
    is_own = abs(columns.index(column) - columns.index(amount)) == 1 or fold(found[1]) in words
    if seen & set(_MEASURES.split()):
        return is_own and not words & set(_MEASURES.split())
    is_money = _MONEY.search(amount.name) or numbers.units_in({f"1{metric.unit or ''}"})
    return bool(seen & _CURRENCIES and (is_own or is_money))


def _examples(rows: Rows, cell: str, kind: str, condition: str) -> dict[str, set[str]]:
    """For each test, one analysed cell of each kind."""
    cells = (
        f"""SELECT test, {cell} AS written, {kind} AS kind FROM {rows.analysed} AND {condition}"""
    )
    found = defaultdict(set)
    for row in rows.source.fetch(f"""SELECT test, MIN(written) AS written FROM ({cells}) AS cells
            WHERE written IS NOT NULL GROUP BY test, kind ORDER BY 1, 2 LIMIT {MAX_DISTINCT}"""):
        found[row["test"]].add(row["written"])
    return found
