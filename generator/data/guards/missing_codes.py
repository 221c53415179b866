"""Notices numbers that are probably codes for no value, such as -99 on a scale of 1 to 5."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from generator.data.parse import numbers
from generator.data.plan import Field, MetricFields, ReadPlan
from generator.data.reduce.rows import Rows
from generator.data.source import Column, Record
from generator.data.sql import among, any_of
from generator.problems import Problem

# The codes of SPSS and Stata users and of survey houses: runs of one digit, or nines and one other.
_RUNS: set[float] = {int(digit * length) for digit in "6789" for length in range(2, 10)}
_LONG = _RUNS | {10**length - less for length in range(2, 10) for less in (2, 3)}
_LONG |= {999.9, 9999.9, 2**31 - 1, 2**32 - 1}  # instruments', and the largest integers
_CODES = frozenset({8, 9, -1, -7, -8, -9, *_LONG, *(-code for code in _LONG)})
_SMALL = frozenset(range(-6, -1))  # codes only where no value is zero
_FAR = 7  # how many times larger than any other value a code is
_SCALE = 10  # the highest point of a rating scale


class _Others(NamedTuple):
    """The values that are not under suspicion."""

    low: float
    high: float
    distinct: int


def doubtful_codes(
    rows: Rows, head: dict[Column, list[str]], extremes: set[float]
) -> Iterator[Problem]:
    """Asks about codes that lie far outside a column's other values.

    The first rows, with the least and greatest values of the first pass, show whether to look.
    """

    @cache  # metrics may share their covariates
    def codes_in(field: Field) -> list[float]:
        top = Counter(v for t in head[field.column] if (v := numbers.likely_value(t)) is not None)
        top.update(dict.fromkeys(extremes & (_CODES | _SMALL), 3))
        return _suspects(top) and _suspects(_counted(rows, field))

    for measure in rows.plan.own_measures:
        if measure.metric.missing is not None:
            continue
        fields = (f for f in (measure.y, measure.x, *measure.covariates) if f)
        for field in (f for f in fields if f.reading in ("number", "count", "covariate")):
            if codes := codes_in(field):
                yield _question(measure, field, codes)


def codes_in_totals(plan: ReadPlan, records: list[Record]) -> Iterator[Problem]:
    """Asks about a row's mean or count that is a code, and far from the other rows' for a unit."""
    assert plan.size
    for measure in (m for m in plan.measures if m.metric.missing is None and not m.y.success):
        cell, size = plan.name_of(measure.y), plan.name_of(measure.x or measure.of or plan.size)
        is_mean, found = bool(measure.metric.mean), _CODES & set(map(itemgetter(cell), records))
        # A small count is a code far less often than it is a count.
        if not (codes := {value for value in found if is_mean or abs(value) > 99}):
            continue
        known = [(r[cell], r[size]) for r in records if r[cell] is not None and r[size]]
        means = [(value, value if is_mean else value / units) for value, units in known]
        others = [mean for value, mean in means if value not in codes]
        if len(others) > 1 and (most := max(map(abs, others))):
            far = {
                value
                for value, mean in means
                if value in codes and (abs(mean) >= _FAR * most or mean < 0 < min(others))
            }
            if far:
                yield _question(measure, measure.y, sorted(far))


def _question(measure: MetricFields, field: Field, codes: list[float]) -> Problem:
    shown = ", ".join(f"{code:.12g}" for code in codes)
    cause = f"Column '{field.column.name}' has {shown}, far from its other values, "
    remedy = f"Give the metric `missing: [{shown}]` if so, or `missing: []` if it is real."
    return Problem(f"{cause}which may be a code for no answer.", remedy, ("metrics", measure.name))


def coded_metrics(rows: Rows) -> Iterator[str]:
    """The metrics that list `missing` codes and have no blank cell, so that no gap is in doubt."""
    for measure in (m for m in rows.plan.measures if m.metric.missing and not m.metric.blank):
        markers = numbers.NO_NUMBER - {code.lower() for code in measure.metric.missing or ()}
        fields = (measure.y, measure.x if measure.metric.denominator else None, measure.of)
        cells = (f"COALESCE(LOWER(TRIM({field.column.text})), '')" for field in fields if field)
        blanks = f"""SELECT status FROM {rows.analysed}
            AND {any_of(among(cell, markers) for cell in cells)} LIMIT 1"""
        if not list(rows.source.fetch(blanks)):
            yield measure.name


def _counted(rows: Rows, field: Field) -> Counter[float]:
    """How often each code occurs, and enough of the other values to show their range."""
    value = rows.plan.name_of(field)
    counts = f"""SELECT {value} AS v, COUNT(*) AS row_count FROM {rows.analysed}
        AND {value} IS NOT NULL GROUP BY 1"""
    ranked = f"""SELECT v, row_count, RANK() OVER (ORDER BY v) AS up,
        RANK() OVER (ORDER BY v DESC) AS down FROM ({counts}) AS counts"""
    found = rows.source.fetch(f"SELECT * FROM ({ranked}) AS ranked WHERE up <= 30 OR down <= 30")
    return Counter({row["v"]: row["row_count"] for row in found})


def _suspects(counts: Counter[float]) -> list[float]:
    """The codes at either end of the values that stand apart from all the rest."""
    values, found = sorted(counts), []
    # A scale from -3 to 3 may skip its zero, but then it has both ends.
    is_signed = 0 in counts or not values or values[0] == -values[-1]
    low_codes = _CODES if is_signed else _CODES | _SMALL
    first = next((n for n, value in enumerate(values) if value >= 0 or value not in low_codes), 0)
    last = next((n for n in range(len(values), 0, -1) if values[n - 1] not in _CODES), 0)
    # 9 or 99 may be the highest real value, so each end of the real values is tried.
    for end in range(max(last, first + 2), len(values) + 1):
        others = _Others(values[first], values[end - 1], end - first)
        if all(_is_high_code(code, counts, others) for code in values[end:]):
            low = [code for code in values[:first] if _is_low_code(code, counts, others)]
            found = low + values[end:]
            break
    return found


def _is_high_code(code: float, counts: Counter[float], others: _Others) -> bool:
    if code in (8, 9):
        return others.low >= 1 and others.high <= 5 and others.distinct > 2 and counts[code] > 2
    # A few prices, like 0, 9 and 99, are as far apart.
    is_scale = others.high <= _SCALE and others.distinct > (others.high - others.low) / 2
    return code >= _FAR * others.high and (is_scale or (code > 99 and others.distinct > _SCALE))


def _is_low_code(code: float, counts: Counter[float], others: _Others) -> bool:
    if code == -1:  # it may be the end of a scale from -1 to 1
        return others.low >= 1 or (others.low >= 0 and others.high >= 5 and counts[code] > 2)
    if code in _SMALL:
        return others.low >= 1 and others.high <= _SCALE and counts[code] > 2
    is_refund = -code in counts and others.distinct < _SCALE
    return not is_refund and (others.low >= 0 or -code >= _FAR * max(-others.low, others.high))
