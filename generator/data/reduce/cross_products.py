"""The sums of products that a regression needs, in SQL, the same in any row order.

Each number is scaled to its own range, so that products can be summed as integers. A category
needs no column for each level, since its products are sums within its levels.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from generator.data.source import Record, Source
from generator.data.sql import exact_sum, indicator, literal, select, values
from generator.model.limits import FITTED_LEVELS
from generator.stats.arrays import Array

LEAST_UNITS = 10  # for a level, or a number's absence, to have a term of its own
_BITS = 30  # so that a product fits in 64 bits
_MOST_LISTED_CLUSTERS = 2000

# A column is a number's SQL, and whether it stands for the number's absence.
ProductsFound = dict[tuple[tuple[str, bool], ...], dict[str, float]]  # by two columns and by test


class ArmStratum(NamedTuple):
    """The units of one arm in one stratum, and in one cluster where those are listed."""

    stratum: tuple[Any, ...]
    arm: str
    cluster: str


@dataclass
class CrossProducts:
    """One test's. Its columns are the numbers, then whether each is missing, then the levels."""

    origins: list[float]  # a column holds (number - origin) / scale, or 0 where it is missing
    scales: list[float]
    clusters: int  # 0 where units were randomised
    levels: dict[tuple[int, str], int] = field(default_factory=dict)  # by category and name
    cells: dict[ArmStratum, int] = field(default_factory=dict)  # each one's row
    sizes: Array = field(init=False)  # by cell
    sums: Array = field(init=False)  # by cell and column
    products: Array = field(init=False)  # by column and column


def cross_products(
    source: Source,
    units: str,
    numbers: Sequence[str],
    categories: Sequence[str],
    strata: Sequence[str],
    clustered: bool,
    known: ProductsFound,
) -> dict[str, CrossProducts]:
    """By test, over the units that have the first of the `numbers`.

    `known` has the products that were summed over those same units before, and gains the rest.
    """
    keys = ["test", "arm", *strata, *["cluster_id"] * clustered]
    columns = {key: key for key in keys}
    columns |= {f"v{n}": f"CAST({number} AS DOUBLE)" for n, number in enumerate(numbers)}
    columns |= {f"level{n}": f"COALESCE({name}, '')" for n, name in enumerate(categories)}
    measured = f"({select(columns, units)} WHERE {numbers[0]} IS NOT NULL) AS measured"
    return _Passes(source, measured, numbers, len(categories), list(strata), clustered).run(known)


class _Passes:
    def __init__(
        self,
        source: Source,
        relation: str,
        numbers: Sequence[str],
        categories: int,
        strata: list[str],
        clustered: bool,
    ) -> None:
        self._source, self._relation, self._strata = source, relation, strata
        self._numbers, self._categories = range(len(numbers)), range(categories)
        self._clustered = clustered
        self._columns = [(number, is_gap) for is_gap in (False, True) for number in numbers]
        self._cell_keys = [*strata, "arm"]
        self._dense: dict[int, str] = {}  # SQL for the columns that are no level, by their place
        self._found: dict[str, CrossProducts] = {}

    def run(self, known: ProductsFound) -> dict[str, CrossProducts]:
        self._scale()
        if not self._found:
            return {}
        for category in self._categories:
            self._code_levels(category)
        self._sum_cells()
        self._multiply_numbers(known)
        for category in self._categories:
            self._sum_levels(category)
        for pair in combinations(self._categories, 2):
            self._count_pairs(*pair)
        return self._found

    def _grouped(self, keys: list[str], aggregates: dict[str, str], where: str = "TRUE") -> Any:
        keys = ["test", *keys]
        columns = {key: key for key in keys} | {"units": "COUNT(*)"} | aggregates
        query = f"{select(columns, self._relation)} WHERE {where} GROUP BY {', '.join(keys)}"
        return sorted(self._source.fetch(query), key=lambda row: [row[key] for key in keys])

    def _scale(self) -> None:
        kinds = {"low": "MIN", "high": "MAX", "known": "COUNT"}
        wanted = {f"{k}{n}": f"{of}(v{n})" for n in self._numbers for k, of in kinds.items()}
        wanted["clusters"] = "COUNT(DISTINCT cluster_id)" if self._clustered else "0"
        records = self._grouped([], wanted)
        for record in records:
            lows = [float(record[f"low{n}"] or 0) for n in self._numbers]
            spans = [float(record[f"high{n}"] or 0) - lows[n] for n in self._numbers]
            scales = [math.ldexp(1.0, max(math.frexp(span)[1], -900)) for span in spans]
            self._found[record["test"]] = CrossProducts(lows, scales, record["clusters"])
        for n in self._numbers:
            self._dense[n] = f"COALESCE((v{n} - origin{n}) / scale{n}, 0)"
            if any(record[f"known{n}"] < record["units"] for record in records):
                self._dense[len(self._numbers) + n] = indicator(f"v{n} IS NULL")
        names = [f"{part}{n}" for part in ("origin", "scale") for n in self._numbers]
        rows: list[list[str | float]] = [
            [test, *own.origins, *own.scales] for test, own in self._found.items()
        ]
        framed = (
            f"{self._relation} JOIN {values('frames', ['framed', *names], rows)} ON framed = test"
        )
        # Named once, since a query takes long to plan where each product spells out its factors.
        named = ", ".join(f"{sql} AS dense{place}" for place, sql in self._dense.items())
        self._relation = f"(SELECT measured.*, {named} FROM {framed}) AS scaled"
        self._dense = {place: f"dense{place}" for place in self._dense}
        if 0 < max((r["clusters"] for r in records), default=0) <= _MOST_LISTED_CLUSTERS:
            self._cell_keys.append("cluster_id")

    def _code_levels(self, category: int) -> None:
        """Gives the commonest levels a column each. The others are left together."""
        level = f"level{category}"
        counts = f"""SELECT test, {level} AS written, COUNT(*) AS units FROM {self._relation}
            GROUP BY test, {level} HAVING COUNT(*) >= {LEAST_UNITS}"""
        ranked = f"""SELECT test, written, units, RANK() OVER (PARTITION BY test ORDER BY units
            DESC) AS place FROM ({counts}) AS counts"""
        common: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for row in self._source.fetch(
            f"SELECT * FROM ({ranked}) AS ranked WHERE place <= {FITTED_LEVELS}"
        ):
            common[row["test"]].append((-row["units"], row["written"]))
        rows = [("", "", -1)] * (not common)  # a table cannot be empty
        for test, own in common.items():
            levels = self._found[test].levels
            for _, name in sorted(own)[:FITTED_LEVELS]:
                levels[category, name] = 2 * len(self._numbers) + len(levels)
                rows.append((test, name, levels[category, name]))
        names = [f"{part}{category}" for part in ("coded", "named", "code")]
        table = values(f"codes{category}", names, rows)
        self._relation += f" LEFT JOIN {table} ON {names[0]} = test AND {names[1]} = {level}"

    def _sums(self) -> dict[str, str]:
        return {f"sum{place}": _whole_sum(sql) for place, sql in self._dense.items()}

    def _read_sums(self, record: Record) -> Iterator[tuple[int, float]]:
        return ((place, _read(record[f"sum{place}"])) for place in self._dense)

    def _cell(self, record: Record) -> ArmStratum:
        stratum = tuple(record[key] for key in self._strata)
        return ArmStratum(stratum, record["arm"], record.get("cluster_id", ""))

    def _sum_cells(self) -> None:
        records = self._grouped(self._cell_keys, self._sums())
        for record in records:
            cells = self._found[record["test"]].cells
            cells[self._cell(record)] = len(cells)
        for own in self._found.values():
            width = 2 * len(self._numbers) + len(own.levels)
            own.sizes, own.sums = np.zeros(len(own.cells)), np.zeros((len(own.cells), width))
            own.products = np.zeros((width, width))
        for record in records:
            own = self._found[record["test"]]
            row = own.cells[self._cell(record)]
            own.sizes[row] = record["units"]
            for place, total in self._read_sums(record):
                own.sums[row, place] = total

    def _multiply_numbers(self, known: ProductsFound) -> None:
        dense, columns = self._dense, self._columns
        pairs = {
            (i, j): (columns[i], columns[j]) for i, j in combinations_with_replacement(dense, 2)
        }
        new = {f"p{i}_{j}": (i, j) for (i, j), key in pairs.items() if key not in known}
        wanted = {name: _whole_sum(f"{dense[i]} * {dense[j]}") for name, (i, j) in new.items()}
        for record in self._grouped([], wanted):
            for name, pair in new.items():
                known.setdefault(pairs[pair], {})[record["test"]] = _read(record[name])
        for test, own in self._found.items():
            for (i, j), key in pairs.items():
                own.products[i, j] = own.products[j, i] = known[key][test]

    def _sum_levels(self, category: int) -> None:
        code = f"code{category}"
        for record in self._grouped([*self._cell_keys, code], self._sums(), f"{code} >= 0"):
            own, level = self._found[record["test"]], record[code]
            own.sums[own.cells[self._cell(record)], level] = record["units"]
            own.products[level, level] += record["units"]
            for place, total in self._read_sums(record):
                own.products[level, place] += total
                own.products[place, level] += total

    def _count_pairs(self, first: int, second: int) -> None:
        one, other = f"code{first}", f"code{second}"
        for record in self._grouped([one, other], {}, f"{one} >= 0 AND {other} >= 0"):
            products, i, j = self._found[record["test"]].products, record[one], record[other]
            products[i, j] = products[j, i] = record["units"]


def _whole_sum(term: str) -> str:
    """Sums a term between 0 and 1 in units so small that nothing is lost."""
    return exact_sum(f"({term} * {literal(float(4**_BITS))})")[0]


def _read(total: Any) -> float:
    return math.ldexp(int(total), -2 * _BITS)
