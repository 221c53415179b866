"""Quantiles, and the order statistics around them.

Local values are sorted in memory. A warehouse's, or too many, are ranked in SQL, which takes
twenty times as long.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from generator.data.session import Session
from generator.data.source import Source
from generator.data.sql import literal, select, values
from generator.model.summaries import ORDER_STEPS

_SORTED_AT_ONCE = 12_000_000  # values
_BYTES_A_ROW = 18  # besides its values, while the rows are put in groups

GroupKey = tuple[Any, ...]
Wanted = Mapping[str, tuple[str, float]]  # by name, SQL for a value and the quantile's level


@dataclass(frozen=True)
class SampleQuantile:
    value: float  # interpolated between ranks: type 7 of Hyndman and Fan (1996), NumPy's default
    order: tuple[tuple[int, float], ...]


Found = Iterator[tuple[str, GroupKey, SampleQuantile]]


def grouped_quantiles(
    source: Source,
    relation: str,
    keys: Sequence[str],
    sizes: Mapping[GroupKey, int],
    wanted: Wanted,
) -> Found:
    """Each quantile of each group that has a value. `sizes` lists the groups, with their rows."""
    rows, names = sum(sizes.values()), list(wanted)
    if source.session and 0 < rows <= _SORTED_AT_ONCE:
        at_once = _SORTED_AT_ONCE // rows
        for start in range(0, len(names), at_once):
            batch = {name: wanted[name] for name in names[start : start + at_once]}
            with source.session.leaving(rows * (_BYTES_A_ROW + 8 * len(batch))):
                yield from _sorted_in_memory(source.session, relation, keys, list(sizes), batch)
    else:
        for name, (value, q) in wanted.items():
            found = _ranked_in_sql(source, relation, keys, value, q)
            yield from ((name, group, own) for group, own in found.items() if group in sizes)


def _sorted_in_memory(
    session: Session, relation: str, keys: Sequence[str], groups: list[GroupKey], wanted: Wanted
) -> Found:
    numbered = ((number, *group) for number, group in enumerate(groups))
    table = values("numbered", ["group_number", *(f"group_{key}" for key in keys)], numbered)
    match = " AND ".join(f"{key} IS NOT DISTINCT FROM group_{key}" for key in keys)
    columns = {"group_number": "group_number"} | {
        f"ranked{place}": f"COALESCE(CAST({value} AS DOUBLE), {literal(math.nan)})"
        for place, (value, _) in enumerate(wanted.values())
    }
    numbers, *arrays = session.arrays(select(columns, f"{relation} JOIN {table} ON {match}"))
    numbers = numbers.astype(np.min_scalar_type(len(groups)))  # small types sort far sooner
    order = numbers.argsort(kind="stable")
    rows = np.split(order, numbers[order].searchsorted(range(1, len(groups))))
    for (name, (_, q)), array in zip(wanted.items(), arrays, strict=True):
        for group, own_rows in zip(groups, rows, strict=True):
            own = array[own_rows]
            own.sort()
            if size := int(own.searchsorted(math.nan)):  # which sorts last
                yield name, group, _quantile(own.item, size, q)


def _ranked_in_sql(
    source: Source, relation: str, keys: Sequence[str], value: str, q: float
) -> dict[GroupKey, SampleQuantile]:
    listed = ", ".join(keys)
    counted = f"""SELECT {listed}, v, COUNT(*) AS ties
        FROM (SELECT {listed}, {value} AS v FROM {relation}) AS valued
        WHERE v IS NOT NULL GROUP BY {listed}, v"""
    ranked = f"""SELECT {listed}, v, ties, SUM(ties) OVER (PARTITION BY {listed}) AS size,
        SUM(ties) OVER (PARTITION BY {listed} ORDER BY v ROWS UNBOUNDED PRECEDING) AS last_rank
        FROM ({counted}) AS counted"""
    # SQL sends the values near each rank, and Python picks, so the two need not round alike.
    spread = f"SQRT(size * {literal(q * (1 - q))})"
    near = " OR ".join(
        f"""GREATEST(1, LEAST(size, size * {literal(q)} + {literal(step)} * {spread}))
            BETWEEN last_rank - ties - 2 AND last_rank + 2"""
        for step in ORDER_STEPS
    )
    reach = f"{literal(max(ORDER_STEPS))} * {spread} + 3"  # one test that rules most values out
    nearby = f"size * {literal(q)} BETWEEN last_rank - ties - ({reach}) AND last_rank + {reach}"
    found: dict[GroupKey, list[tuple[int, float]]] = defaultdict(list)
    sizes = {}
    for row in source.fetch(f"SELECT * FROM ({ranked}) AS ranked WHERE {nearby} AND ({near})"):
        group = tuple(row[key] for key in keys)
        found[group].append((int(row["last_rank"]), row["v"]))
        sizes[group] = int(row["size"])
    return {
        group: _quantile(partial(_in_runs, sorted(runs)), sizes[group], q)
        for group, runs in found.items()
    }


def _in_runs(runs: list[tuple[int, float]], index: int) -> float:
    """A sorted value by its index, from each distinct value's last rank."""
    return runs[bisect_left(runs, index + 1, key=lambda run: run[0])][1]


def _quantile(by_index: Callable[[int], float], size: int, q: float) -> SampleQuantile:
    """The quantile and nearby order statistics of sorted values."""

    def at(rank: int) -> float:
        return by_index(min(rank, size) - 1) + 0.0  # no negative zero

    below, share = divmod((size - 1) * q, 1)
    low, high = at(int(below) + 1), at(int(below) + 2)
    spread = math.sqrt(size * q * (1 - q))
    centre = (size - 1) * q + 1
    ranks = [min(size, max(1, round(centre + step * spread))) for step in ORDER_STEPS]
    return SampleQuantile(low + (high - low) * share, tuple((rank, at(rank)) for rank in ranks))
