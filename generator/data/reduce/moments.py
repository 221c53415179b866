"""Sums of powers for each group of units, in SQL, the same to the last bit in any row order.

One pass suffices for values of ordinary size. A group whose values are huge, tiny or nearly equal
(1e9, give or take 1) would lose digits, so it is summed again from its own minimum and scale.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial

from generator.data.reduce.sums import PAIRED_POWERS, POWERS, Sums
from generator.data.source import Batch, Record, Source
from generator.data.sql import FRACTION_UNITS, exact_sum, indicator, select, values
from generator.stats.power_sums import Exact, Exponents

_LARGEST_BITS = 20  # so that a cube's whole part fits in 64 bits
_LARGEST = 2.0**_LARGEST_BITS
_LEAST_VARIANCE = 2**-14  # so that a cube's fraction keeps nine digits
_LEAST_RELATIVE_VARIANCE = 1e-5  # so that rounding the squares costs under 1e-11

Ranges = tuple[tuple[float, float], ...]  # the least and most of each axis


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
    ranges: dict[str, Ranges]  # by series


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
    groups: list[Group] = []
    names = [*columns, "units", *extras]
    query = f"{select(columns | aggregates, relation)} GROUP BY {grouping}"
    for batch in source.fetch_columns(query):
        rows = zip(*(batch[name] for name in names), strict=True)
        groups += (
            own := [Group(dict(zip(names, row, strict=True)), {}, set(), {}) for row in rows]
        )
        for reader in readers:
            reader.read_into(own, batch)
    for reader in readers:
        if reader.doubtful:
            _sum_again(source, relation, columns, reader)
    return groups


class _SeriesColumns:
    """The columns of a query that sum one series: their SQL, and how to read them."""

    def __init__(self, source: Source, number: int, series: Series) -> None:
        self.series = series
        self.doubtful: list[Group] = []  # whose sums may have lost digits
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

    def sums(self, batch: Batch) -> Iterator[dict[Exponents, Exact]]:
        """Each row's sums of powers, over `FRACTION_UNITS`."""
        columns = [
            [
                int(whole or 0) * FRACTION_UNITS + int(fraction or 0)
                for whole, fraction in zip(batch[wholes], batch[fractions], strict=True)
            ]
            for _, wholes, fractions in self._powers
        ]
        return map(dict, map(partial(zip, self.series.powers), zip(*columns, strict=True)))

    def read_into(self, groups: Sequence[Group], batch: Batch) -> None:
        """Gives each group its sums, from its row, and notes those that are not accurate."""
        name, sizes, nonzeros = self.series.name, batch[self._size], batch[self._nonzero]
        for group, size, lacks in zip(groups, sizes, batch.get(self._lacks, ()), strict=False):
            if size and lacks:
                group.without_x.add(name)
        if self.series.binary:
            for group, size, nonzero in zip(groups, sizes, nonzeros, strict=True):
                if size:
                    group.sums[name] = _counted(size, int(nonzero))
            return
        axes = (
            [(low or 0.0, high or 0.0) for low, high in zip(batch[lows], batch[highs], strict=True)]
            for lows, highs in self._ends
        )
        rows = zip(groups, sizes, nonzeros, self.sums(batch), zip(*axes, strict=True), strict=True)
        for group, size, nonzero, powers, ranges in rows:
            if not size:
                continue
            sums = Sums(size, powers, int(nonzero), FRACTION_UNITS)
            for axis, (low, high) in enumerate(ranges):
                if low == high:  # so that a constant has a variance of exactly zero
                    sums = sums.moved(axis, 0, Decimal(low))
            group.sums[name], group.ranges[name] = sums, ranges
            if not _is_accurate(sums, ranges):
                self.doubtful.append(group)


@lru_cache(maxsize=4096)  # small groups often have the same counts
def _counted(size: int, ones: int) -> Sums:
    return Sums(size, {(1, 0): ones})


def _is_accurate(sums: Sums, ranges: Ranges) -> bool:
    for axis, (low, high) in enumerate(ranges):
        if low == high:
            continue
        if high > _LARGEST or low < -_LARGEST:
            return False
        count = float(sums.size * sums.denominator)
        square = (float(sums.powers[1 - axis, axis]) / count) ** 2
        variance = float(sums.powers[2 - 2 * axis, 2 * axis]) / count - square
        if variance < _LEAST_VARIANCE or variance < _LEAST_RELATIVE_VARIANCE * square:
            return False
    return True


def _sum_again(source: Source, relation: str, keys: dict[str, str], reader: _SeriesColumns) -> None:
    series, groups = reader.series, reader.doubtful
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
    for batch in source.fetch_columns(f"{select(sums, inner)} GROUP BY 1"):
        for frame, powers in zip(batch["frame"], reader.sums(batch), strict=True):
            rough = groups[frame].sums[series.name]
            exact = Sums(rough.size, powers, rough.nonzero, FRACTION_UNITS)
            for axis, (origin, scale) in enumerate(frames[frame]):
                exact = exact.moved(axis, Decimal(scale), Decimal(origin))
            groups[frame].sums[series.name] = exact


def _scale(span: float) -> float:
    """The power of two that brings a span to the largest size that is summed exactly."""
    return math.ldexp(1.0, max(math.frexp(span)[1] - _LARGEST_BITS, -1000))
