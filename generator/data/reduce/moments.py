"""Sums of powers for each group of units, in SQL, the same to the last bit in any row order.

One pass suffices for values of ordinary size. A group whose values are huge, tiny or nearly equal
(1e9, give or take 1) would lose digits, so it is summed again from its own minimum and scale.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import compress, repeat

import numpy as np
from numpy.typing import NDArray

from generator.data.reduce.sums import PAIRED_POWERS, POWERS, Sums
from generator.data.source import Batch, Record, Source
from generator.data.sql import FRACTION_UNITS, exact_sum, indicator, select, values
from generator.stats.arrays import Array
from generator.stats.power_sums import Exponents

_LARGEST_BITS = 20  # so that a cube's whole part fits in 64 bits
_LARGEST = 2.0**_LARGEST_BITS
_LEAST_VARIANCE = 2**-14  # so that a cube's fraction keeps nine digits
_LEAST_RELATIVE_VARIANCE = 1e-5  # so that rounding the squares costs under 1e-11
_AGGREGATES_AT_ONCE = 60  # in a query on a held table; each query groups the rows again

Ranges = list[list[float]]  # the least and most of each axis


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
    ends: dict[str, Array]  # by series, for all of the pass's groups: by axis, end and group
    place: int  # among those groups

    @cached_property
    def ranges(self) -> dict[str, Ranges]:
        """By series. Most passes never ask."""
        ends = self.ends.items()
        return {name: own[..., self.place].tolist() for name, own in ends if name in self.sums}


def grouped_sums(
    source: Source,
    relation: str,
    keys: Sequence[str],
    series: Sequence[Series],
    extras: dict[str, str],
    *,
    is_held: bool = False,
) -> list[Group]:
    """Sums each series by `keys`, none NULL. Units that lack a covariate are grouped apart.

    A relation that `is_held` locally is quick to read again, so it is summed a few series at a
    time. DuckDB is quicker over narrow rows, and sums the next few while Python reads the last.
    """
    columns = {key: key for key in keys}
    for number, one in enumerate(series):
        if one.x_optional:
            columns[f"lacks{number}"] = indicator(f"{one.x} IS NULL")
    readers = [_SeriesColumns(source, number, one) for number, one in enumerate(series)]
    first, *others = _few_at_a_time(readers) if is_held and source.session else [readers]
    grouping = ", ".join(str(place + 1) for place in range(len(columns)))
    if others:  # which leave out the keys, so the groups must come in one order
        grouping = "{0} ORDER BY {0}".format(", ".join(columns.values()))

    def query(part: Sequence[_SeriesColumns], also: dict[str, str]) -> str:
        aggregates = {name: sql for reader in part for name, sql in reader.aggregates.items()}
        return f"{select(also | aggregates, relation)} GROUP BY {grouping}"

    recorded = columns | {"units": "COUNT(*)", **extras}
    groups: list[Group] = []
    ends: dict[str, Array] = {}
    queries = [query(part, {}) for part in others]
    with source.session.fetching(queries) if source.session else nullcontext(()) as later:
        for batch in source.fetch_columns(query(first, recorded)):
            start = len(groups)
            for row in zip(*(batch[name] for name in recorded), strict=True):
                record = dict(zip(recorded, row, strict=True))
                groups.append(Group(record, {}, set(), ends, place=len(groups)))
            for reader in first:
                reader.read_into(groups[start:], batch)
        for batch, part in zip(later, others, strict=True):
            for reader in part:
                reader.read_into(groups, batch)
    ends |= {own.series.name: np.concatenate(own.ends, axis=-1) for own in readers if own.ends}
    for reader in readers:
        if reader.doubtful:
            _sum_again(source, relation, columns, reader)
    return groups


def _few_at_a_time(readers: Sequence["_SeriesColumns"]) -> list[list["_SeriesColumns"]]:
    parts: list[list[_SeriesColumns]] = [[]]
    for reader in readers:
        if sum(len(own.aggregates) for own in parts[-1]) >= _AGGREGATES_AT_ONCE:
            parts.append([])
        parts[-1].append(reader)
    return parts


class _SeriesColumns:
    """The columns of a query that sum one series: their SQL, and how to read them."""

    def __init__(self, source: Source, number: int, series: Series) -> None:
        self.series = series
        self.doubtful: list[Group] = []  # whose sums may have lost digits
        self.ends: list[Array] = []  # of each batch, laid out as in Group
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

    @cached_property
    def aggregates(self) -> dict[str, str]:
        y, axes = self.series.y, self.series.axes
        nonzero = f"SUM(CAST({y} <> 0 AS INTEGER))"
        found = {self._size: f"COUNT({y})", self._nonzero: f"CAST({nonzero} AS BIGINT)"}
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

    def columns(self, batch: Batch) -> list[list[int]]:
        """One for each sum of powers, over `FRACTION_UNITS`."""
        return [
            [
                int(whole or 0) * FRACTION_UNITS + int(fraction or 0)
                for whole, fraction in zip(batch[wholes], batch[fractions], strict=True)
            ]
            for _, wholes, fractions in self._powers
        ]

    def read_into(self, groups: Sequence[Group], batch: Batch) -> None:
        """Gives each group its sums, from its row, and notes those that are not accurate."""
        name, sizes, nonzeros = self.series.name, batch[self._size], batch[self._nonzero]
        if self.series.x_optional:
            for group in compress(groups, sizes):
                if group.record[self._lacks]:
                    group.without_x.add(name)

        def give(found: Iterable[Sums]) -> None:
            for group, sums in compress(zip(groups, found, strict=True), sizes):
                group.sums[name] = sums

        if self.series.binary:
            give(map(_counted, sizes, nonzeros))
        else:
            columns = self.columns(batch)
            give(_sums(sizes, nonzeros, columns))
            self._vet(groups, batch, dict(zip(self.series.powers, columns, strict=True)))

    def _vet(
        self, groups: Sequence[Group], batch: Batch, columns: dict[Exponents, list[int]]
    ) -> None:
        """Gives a constant a variance of exactly zero, and finds the doubtful groups."""
        name, sizes = self.series.name, np.array(batch[self._size], float)
        ends = [[[end or 0.0 for end in batch[own]] for own in pair] for pair in self._ends]
        self.ends.append(np.array(ends, float))
        is_doubtful = np.zeros(len(groups), bool)
        for axis, (lows, highs) in enumerate(self.ends[-1]):
            for row in np.flatnonzero((lows == highs) & (sizes > 0)).tolist():
                sums = groups[row].sums
                sums[name] = sums[name].moved(axis, 0, Decimal(lows[row]))
            totals = np.array([columns[n - n * axis, n * axis] for n in (1, 2)], float)
            means, mean_squares = totals / (np.maximum(sizes, 1) * FRACTION_UNITS)
            is_doubtful |= (lows != highs) & _loses_digits(lows, highs, means, mean_squares)
        self.doubtful += compress(groups, is_doubtful)


def _sums(
    sizes: Iterable[int], nonzeros: Iterable[int | None], columns: list[list[int]]
) -> Iterator[Sums]:
    """For each row."""
    of_y = zip(*columns[: len(POWERS)], strict=True)
    with_x = zip(*rest, strict=True) if (rest := columns[len(POWERS) :]) else repeat(())
    return map(Sums, sizes, of_y, with_x, nonzeros, repeat(FRACTION_UNITS))


@lru_cache(maxsize=4096)  # small groups often have the same counts
def _counted(size: int, ones: int) -> Sums:
    return Sums(size, (ones,))


def _loses_digits(
    lows: Array, highs: Array, means: Array, mean_squares: Array
) -> NDArray[np.bool_]:
    """For each group, whether its values are too large or too alike for one pass."""
    least = np.maximum(_LEAST_VARIANCE, _LEAST_RELATIVE_VARIANCE * means**2)
    return (highs > _LARGEST) | (lows < -_LARGEST) | (mean_squares - means**2 < least)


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
        rough = [groups[frame].sums[series.name] for frame in batch["frame"]]
        again = _sums([s.size for s in rough], [s.nonzero for s in rough], reader.columns(batch))
        for frame, exact in zip(batch["frame"], again, strict=True):
            for axis, (origin, scale) in enumerate(frames[frame]):
                exact = exact.moved(axis, Decimal(scale), Decimal(origin))
            groups[frame].sums[series.name] = exact


def _scale(span: float) -> float:
    """The power of two that brings a span to the largest size that is summed exactly."""
    return math.ldexp(1.0, max(math.frexp(span)[1] - _LARGEST_BITS, -1000))
