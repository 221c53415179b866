"""Quantiles, and the order statistics around them, from the ranks of distinct values in SQL."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from generator.data.source import Source
from generator.data.sql import literal
from generator.model.summaries import ORDER_STEPS


@dataclass(frozen=True)
class SampleQuantile:
    value: float  # interpolated between ranks: type 7 of Hyndman and Fan (1996), NumPy's default
    order: tuple[tuple[int, float], ...]


def grouped_quantiles(
    source: Source, relation: str, keys: Sequence[str], value: str, q: float
) -> dict[tuple[Any, ...], SampleQuantile]:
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
    found: dict[tuple[Any, ...], list[tuple[int, float]]] = defaultdict(list)
    sizes = {}
    for row in source.fetch(f"SELECT * FROM ({ranked}) AS ranked WHERE {nearby} AND ({near})"):
        group = tuple(row[key] for key in keys)
        found[group].append((int(row["last_rank"]), row["v"] + 0.0))  # no negative zero
        sizes[group] = int(row["size"])
    return {group: _quantile(sorted(runs), sizes[group], q) for group, runs in found.items()}


def _quantile(runs: list[tuple[int, float]], size: int, q: float) -> SampleQuantile:
    """The quantile and nearby order statistics, from each distinct value's last rank."""

    def at(rank: int) -> float:
        return runs[bisect_left(runs, min(rank, size), key=lambda run: run[0])][1]

    below, share = divmod((size - 1) * q, 1)
    low, high = at(int(below) + 1), at(int(below) + 2)
    spread = math.sqrt(size * q * (1 - q))
    centre = (size - 1) * q + 1
    ranks = [min(size, max(1, round(centre + step * spread))) for step in ORDER_STEPS]
    return SampleQuantile(low + (high - low) * share, tuple((rank, at(rank)) for rank in ranks))
