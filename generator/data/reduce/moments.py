"""Sums of powers for each group of units, in SQL, the same to the last bit in any row order.

One pass suffices for values of ordinary size. A group whose values are huge, tiny or nearly equal
(1e9, give or take 1) would lose digits, so it is summed again from its own minimum and scale.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from generator.data.reduce.sums import PAIRED_POWERS, POWERS, Sums
from generator.data.source import Record, Source
from generator.data.sql import FRACTION_UNITS, exact_sum, indicator, select, values
from generator.stats.power_sums import Exact, Exponents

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
    def powers(self) -> tuple[Exponents, ...]:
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
    readers = [_SeriesColumns(source, number, one) for number, one in enumerate(series)]
    aggregates = {"units": "COUNT(*)", **extras}
    for reader in readers:
        aggregates |= reader.aggregates()
    grouping = ", ".join(str(place + 1) for place in range(len(columns)))
    groups = []
    doubtful: dict[_SeriesColumns, list[Group]] = {}
    for record in source.fetch(f"{select(columns | aggregates, relation)} GROUP BY {grouping}"):
        groups.append(group := Group(record, {}, set(), {}))
        for reader in readers:
            if not reader.read_into(group):
                doubtful.setdefault(reader, []).append(group)
    for reader, again in doubtful.items():
        _sum_again(source, relation, columns, reader, again)
    return groups


class _SeriesColumns:
    """The columns of a query that sum one series: their SQL, and how to read them."""

    def __init__(self, source: Source, number: int, series: Series) -> None:
        self.series = series
        self._size, self._nonzero, self._lacks = (
            f"size{number}",
            f"nonzero{number}",
            f"lacks{number}",
        )
        self._ends = [(f"low{number}_{n}", f"high{number}_{n}") for n in range(len(series.axes))]
        self._powers = [
            ((i, j), f"whole{number}_{i}{j}", f"fraction{number}_{i}{j}") for i, j in series.powers
        ]
        # DuckDB hands over a 128-bit integer three times as quickly if it is text.
        self._fetched = "CAST({} AS VARCHAR)" if source.session else "{}"

    def aggregates(self) -> dict[str, str]:
        y, axes = self.series.y, self.series.axes
        found = {self._size: f"COUNT({y})", self._nonzero: f"COUNT(NULLIF({y}, 0))"}
        if self.series.binary:
            return found
        for (low, high), value in zip(self._ends, axes, strict=True):
            found |= {low: f"MIN({value})", high: f"MAX({value})"}
        return found | self.power_sums(axes)

    def power_sums(self, axes: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for (i, j), *names in self._powers:
            parts = exact_sum(f"({' * '.join([axes[0]] * i + [axes[-1]] * j)})")
            found.update(zip(names, map(self._fetched.format, parts), strict=True))
        return found

    def sums(self, record: Record, size: int, nonzero: int | None) -> Sums:
        powers: dict[Exponents, Exact] = {
            power: int(record[whole] or 0) * FRACTION_UNITS + int(record[fraction] or 0)
            for power, whole, fraction in self._powers
        }
        return Sums(size, powers, nonzero, FRACTION_UNITS)

    def read_into(self, group: Group) -> bool:
        """Gives the group its sums, from its record, and tells whether they are accurate."""
        record, name = group.record, self.series.name
        if not (size := record[self._size]):
            return True
        if record.get(self._lacks):
            group.without_x.add(name)
        nonzero = int(record[self._nonzero])
        if self.series.binary:
            group.sums[name] = Sums(size, {(1, 0): nonzero})
            return True
        sums = self.sums(record, size, nonzero)
        ranges = [(record[low] or 0.0, record[high] or 0.0) for low, high in self._ends]
        for axis, (low, high) in enumerate(ranges):
            if low == high:  # so that a constant has a variance of exactly zero
                sums = sums.moved(axis, 0, Decimal(low))
        group.sums[name], group.ranges[name] = sums, ranges
        return _is_accurate(sums, ranges)


def _is_accurate(sums: Sums, ranges: list[tuple[float, float]]) -> bool:
    for axis, (low, high) in enumerate(ranges):
        if low == high:
            continue
        if max(-low, high) > 2**_LARGEST_BITS:
            return False
        count = sums.size * sums.denominator
        square = (float(sums.powers[1 - axis, axis]) / count) ** 2
        variance = float(sums.powers[2 - 2 * axis, 2 * axis]) / count - square
        if variance < max(_LEAST_VARIANCE, _LEAST_RELATIVE_VARIANCE * square):
            return False
    return True


def _sum_again(
    source: Source,
    relation: str,
    keys: dict[str, str],
    reader: _SeriesColumns,
    groups: list[Group],
) -> None:
    series = reader.series
    frames = [[(low, _scale(high - low)) for low, high in g.ranges[series.name]] for g in groups]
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
    sums = {"frame": "frame"} | reader.power_sums(list(framed))
    inner = f"({select({'frame': 'frame'} | framed, joined)}) AS framed"
    for record in source.fetch(f"{select(sums, inner)} GROUP BY 1"):
        group = groups[record["frame"]]
        rough = group.sums[series.name]
        exact = reader.sums(record, rough.size, rough.nonzero)
        for axis, (origin, scale) in enumerate(frames[record["frame"]]):
            exact = exact.moved(axis, Decimal(scale), Decimal(origin))
        group.sums[series.name] = exact


def _scale(span: float) -> float:
    """The power of two that brings a span to the largest size that is summed exactly."""
    return math.ldexp(1.0, max(math.frexp(span)[1] - _LARGEST_BITS, -1000))
