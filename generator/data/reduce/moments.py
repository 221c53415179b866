"""Sums of powers for each group of units, in SQL, the same to the last bit in any row order.

One pass suffices for values of ordinary size. A group whose values are huge, tiny or nearly equal
(1e9, give or take 1) would lose digits, so it is summed again from its own minimum and scale.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from generator.data.reduce.sums import PAIRED_POWERS, POWERS, SumExponents, Sums
from generator.data.source import Record, Source
from generator.data.sql import FRACTION_UNITS, exact_sum, indicator, select, values

_FRACTION = Decimal(1 / FRACTION_UNITS)  # exact, as a power of two
_LARGEST_BITS = 20  # so that a cube's whole part fits in 64 bits
_LEAST_VARIANCE = 2**-14  # so that a cube's fraction keeps nine digits
_LEAST_RELATIVE_VARIANCE = 1e-5  # so that rounding the squares costs under 1e-11


@dataclass(frozen=True)
class Series:
    """One metric's value on a unit, with a second value that is NULL wherever the first is."""

    name: str
    y: str
    x: str | None = None
    binary: bool = False  # only the count of ones is needed
    x_optional: bool = False  # a covariate, which a unit may lack

    @property
    def axes(self) -> list[str]:
        return [self.y, self.x] if self.x else [self.y]

    @property
    def powers(self) -> tuple[SumExponents, ...]:
        return PAIRED_POWERS if self.x else POWERS


@dataclass
class Group:
    record: Record  # its keys, `units`, and whatever else was asked for
    sums: dict[str, Sums]  # by series; one with no value here is absent
    without_x: set[str]  # series whose covariate these units lack; its sums are zero
    ranges: dict[str, list[tuple[float, float]]]  # by series: the least and most of each axis


def grouped_sums(
    source: Source,
    relation: str,
    keys: Sequence[str],
    series: Sequence[Series],
    extras: dict[str, str],
) -> list[Group]:
    """Sums each series by `keys`, none NULL. Units that lack a covariate are grouped apart."""
    columns = {key: key for key in keys}
    for number, one in enumerate(series):
        if one.x_optional:
            columns[f"lacks{number}"] = indicator(f"{one.x} IS NULL")
    aggregates = {"units": "COUNT(*)", **extras}
    for number, one in enumerate(series):
        aggregates |= _aggregates(number, one)
    grouping = ", ".join(str(place + 1) for place in range(len(columns)))
    groups = []
    doubtful: dict[int, list[Group]] = {}
    for record in source.fetch(f"{select(columns | aggregates, relation)} GROUP BY {grouping}"):
        groups.append(group := Group(record, {}, set(), {}))
        for number, one in enumerate(series):
            if record[f"size{number}"]:
                ranges = [] if one.binary else _ranges(record, number, one)
                group.sums[one.name] = sums = _sums(record, number, one, ranges)
                if record.get(f"lacks{number}"):
                    group.without_x.add(one.name)
                if one.binary:
                    continue
                group.ranges[one.name] = ranges
                if not _is_accurate(sums, ranges):
                    doubtful.setdefault(number, []).append(group)
    for number, again in doubtful.items():
        _sum_again(source, relation, columns, number, series[number], again)
    return groups


def _aggregates(number: int, series: Series) -> dict[str, str]:
    found = {f"size{number}": f"COUNT({series.y})"}
    if series.binary:
        return found | {f"nonzero{number}": f"SUM({series.y})"}
    found[f"nonzero{number}"] = f"COUNT(NULLIF({series.y}, 0))"
    for axis, value in enumerate(series.axes):
        found |= {f"low{number}_{axis}": f"MIN({value})", f"high{number}_{axis}": f"MAX({value})"}
    return found | _power_sums(number, series.powers, series.axes)


def _power_sums(
    number: int, powers: tuple[SumExponents, ...], axes: Sequence[str]
) -> dict[str, str]:
    found: dict[str, str] = {}
    for i, j in powers:
        parts = exact_sum(f"({' * '.join([axes[0]] * i + [axes[-1]] * j)})")
        found.update(zip(_power_columns(number, i, j), parts, strict=True))
    return found


@cache
def _power_columns(number: int, i: int, j: int) -> tuple[str, str]:
    return f"whole{number}_{i}{j}", f"fraction{number}_{i}{j}"


def _read_powers(
    record: Record, number: int, series: Series
) -> Iterator[tuple[SumExponents, Decimal]]:
    for i, j in series.powers:
        whole, fraction = _power_columns(number, i, j)
        yield (i, j), (record[whole] or 0) + (record[fraction] or 0) * _FRACTION


def _ranges(record: Record, number: int, series: Series) -> list[tuple[float, float]]:
    return [
        (record[f"low{number}_{axis}"] or 0.0, record[f"high{number}_{axis}"] or 0.0)
        for axis in range(len(series.axes))
    ]


def _sums(record: Record, number: int, series: Series, ranges: list[tuple[float, float]]) -> Sums:
    size, nonzero = record[f"size{number}"], int(record[f"nonzero{number}"])
    if series.binary:
        return Sums(size, {(1, 0): nonzero})
    sums = Sums(size, dict(_read_powers(record, number, series)), nonzero)
    for axis, (low, high) in enumerate(ranges):
        if low == high:  # so that a constant has a variance of exactly zero
            sums = sums.moved(axis, 0, Decimal(low))
    return sums


def _is_accurate(sums: Sums, ranges: list[tuple[float, float]]) -> bool:
    for axis, (low, high) in enumerate(ranges):
        if low == high:
            continue
        if max(-low, high) > 2**_LARGEST_BITS:
            return False
        square = (float(sums[1 - axis, axis]) / sums.size) ** 2
        variance = float(sums[2 - 2 * axis, 2 * axis]) / sums.size - square
        if variance < max(_LEAST_VARIANCE, _LEAST_RELATIVE_VARIANCE * square):
            return False
    return True


def _sum_again(
    source: Source,
    relation: str,
    keys: dict[str, str],
    number: int,
    series: Series,
    groups: list[Group],
) -> None:
    frames = [
        [(low, _scale(high - low)) for low, high in _ranges(group.record, number, series)]
        for group in groups
    ]
    axes = range(len(series.axes))
    names = ["frame", *(f"key_{key}" for key in keys)]
    names += [f"{part}{axis}" for axis in axes for part in ("origin", "scale")]
    listed = (
        (index, *(group.record[key] for key in keys), *(part for pair in frame for part in pair))
        for index, (group, frame) in enumerate(zip(groups, frames, strict=True))
    )
    match = " AND ".join(f"key_{key} = {expression}" for key, expression in keys.items())
    framed = {f"u{axis}": f"({series.axes[axis]} - origin{axis}) / scale{axis}" for axis in axes}
    joined = f"{relation} JOIN {values('frames', names, listed)} ON {match}"
    sums = {"frame": "frame"} | _power_sums(number, series.powers, list(framed))
    inner = f"({select({'frame': 'frame'} | framed, joined)}) AS framed"
    for record in source.fetch(f"{select(sums, inner)} GROUP BY 1"):
        group = groups[record["frame"]]
        rough = group.sums[series.name]
        exact = Sums(rough.size, dict(_read_powers(record, number, series)), rough.nonzero)
        for axis, (origin, scale) in enumerate(frames[record["frame"]]):
            exact = exact.moved(axis, Decimal(scale), Decimal(origin))
        group.sums[series.name] = exact


def _scale(span: float) -> float:
    """The power of two that brings a span to the largest size that is summed exactly."""
    return math.ldexp(1.0, max(math.frexp(span)[1] - _LARGEST_BITS, -1000))
