"""Counts units by pairs of segment columns, in SQL or among groups of them, for regrouping."""

import math
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from generator.data.plan import ReadPlan
from generator.data.reduce.regrouping import (
    DATE,
    PAIRS_AT_ONCE,
    CellCounts,
    ColumnPair,
    CrossTables,
    Regrouping,
    Tabulator,
    UnitSet,
    column_pairs,
)
from generator.data.reduce.summaries import RawSummary
from generator.data.source import Source
from generator.data.sql import values

# A group's date, then its label in each segment column; its arm; its units by metric and in all.
Counted = tuple[Any, Sequence[str], str, Mapping[str | None, int]]
_COUNTS_IN_A_FETCH = 8  # fetching a row takes about as long as counting it in so many tables


def _empty() -> CrossTables:
    return defaultdict(lambda: defaultdict(CellCounts))


def of_groups(
    groups: Iterable[Counted], regrouping: Regrouping, pairs: list[ColumnPair]
) -> CrossTables:
    layers: dict[UnitSet, list[tuple[list[Any], int]]] = defaultdict(list)
    for date, recorded, arm, sizes in groups:
        labels = [*regrouping.relabelled(recorded), date]
        for metric, size in sizes.items():
            layers[arm, metric].append((labels, size))
    tables = _empty()
    cells: dict[tuple[Any, str], tuple[Any, str]] = {}
    for pair in pairs:
        cell_of = itemgetter(*pair)
        for layer, own in layers.items():
            counts: dict[tuple[Any, str], int] = {}
            for labels, size in own:
                cell = cell_of(labels)
                cell = cells.setdefault(cell, cell)  # one copy serves every arm and pair
                counts[cell] = counts.get(cell, 0) + size
            tables[pair][layer] = CellCounts(counts)
    return tables


def relabelled(
    plan: ReadPlan, units: str, regroupings: Mapping[str, Regrouping]
) -> tuple[str, list[str]]:
    """The units with each test's moves applied, and the columns that hold their new labels."""
    steps: dict[tuple[int, int, int], list[tuple[str, ...]]] = defaultdict(list)
    for test, regrouping in regroupings.items():
        for step, (column, by, labels) in enumerate(regrouping.moves):
            steps[step, column, by] += [(test, *old, new) for old, new in sorted(labels.items())]
    names = list(plan.segment_columns)
    for number, ((_, column, by), rows) in enumerate(sorted(steps.items())):
        table = values(f"moves{number}", ("tested", "by_label", "old_label", "new_label"), rows)
        match = f"tested = test AND by_label = {names[by]} AND old_label = {names[column]}"
        units = f"""(SELECT units.*, COALESCE(new_label, {names[column]}) AS label{number}
            FROM {units} LEFT JOIN {table} ON {match}) AS units"""
        names[column] = f"label{number}"
    return units, names


class UnitCounter:
    """Makes the cross tables of data that has a row for each unit."""

    def __init__(
        self,
        source: Source,
        plan: ReadPlan,
        units: str,
        incomplete: Mapping[str, str],  # SQL for the value of each metric that some units lack
        dates: Mapping[int, Any],  # by rank
    ) -> None:
        self._source, self._plan, self._units, self._dates = source, plan, units, dates
        counted = dict[str | None, str]([(None, "*"), *incomplete.items()])
        self._sizes = {metric: f"size{n}" for n, metric in enumerate(counted)}
        self._counts = ", ".join(
            f"COUNT({counted[m]}) AS {size}" for m, size in self._sizes.items()
        )

    def tabulator(self, summaries: Mapping[str, RawSummary]) -> Tabulator:
        """For the tests that have these summaries."""
        if not self._repays_fetching_units(summaries.values()):
            return partial(self._in_sql, summaries)
        groups = self._alike_units()
        return lambda so_far, pairs: {t: of_groups(groups[t], so_far[t], pairs) for t in summaries}

    def _repays_fetching_units(self, summaries: Iterable[RawSummary]) -> bool:
        """Whether the tables may have so many cells that fetching those would take longer."""
        pairs, cells, units = column_pairs(self._plan), 0, 0
        for summary in summaries:
            labels = [*map(len, summary.segments.values()), len(self._dates)]
            for arm in summary.arms.values():
                units += arm.size
                cells += sum(min(arm.size, math.prod(labels[n] for n in {*own})) for own in pairs)
        return cells > units * (1 + len(pairs) / _COUNTS_IN_A_FETCH)

    def _alike_units(self) -> dict[str, list[Counted]]:
        """By test, the groups that are alike in every segment column and in their date."""
        columns = self._plan.segment_columns
        keys = ", ".join(["test", "arm", *columns, *["entry"] * bool(self._plan.date)])
        query = f"SELECT {keys}, {self._counts} FROM {self._units} GROUP BY {keys}"
        found = defaultdict[str, list[Counted]](list)
        for row in self._source.fetch(query):
            date = self._dates.get(row["entry"]) if self._plan.date else None
            labels = [sys.intern(row[column]) for column in columns]
            sizes = {metric: row[size] for metric, size in self._sizes.items() if row[size]}
            found[row["test"]].append((date, labels, row["arm"], sizes))
        return found

    def _in_sql(
        self, tests: Container[str], so_far: Mapping[str, Regrouping], all_pairs: list[ColumnPair]
    ) -> dict[str, CrossTables]:
        units, names = relabelled(self._plan, self._units, so_far)
        found: dict[str, CrossTables] = defaultdict(_empty)
        cells: dict[tuple[Any, str], tuple[Any, str]] = {}
        for start in range(0, len(all_pairs), PAIRS_AT_ONCE):
            pairs = all_pairs[start : start + PAIRS_AT_ONCE]
            places = sorted({place for pair in pairs for place in pair})
            columns = {place: "entry" if place == DATE else names[place] for place in places}
            sets = (dict.fromkeys(("test", "arm", columns[a], columns[b])) for a, b in pairs)
            # A row has labels only in the columns of its own pair.
            given = [f"WHEN {name} IS NOT NULL THEN {place}" for place, name in columns.items()]
            query = f"""SELECT test, arm, {", ".join(columns.values())}, {self._counts},
                CASE {" ".join(given)} END AS first_place,
                CASE {" ".join(reversed(given))} END AS last_place
                FROM {units}
                GROUP BY GROUPING SETS ({", ".join(f"({', '.join(each)})" for each in sets)})"""
            for batch in self._source.fetch_columns(query):
                labels = {place: batch[name] for place, name in columns.items()}
                if DATE in labels:
                    labels[DATE] = list(map(self._dates.get, labels[DATE]))
                row_pairs = list(zip(batch["first_place"], batch["last_place"], strict=True))
                met = [(labels[a][row], labels[b][row]) for row, (a, b) in enumerate(row_pairs)]
                own = list(map(cells.setdefault, met, met))  # one copy serves every arm and pair
                for metric, size in self._sizes.items():
                    rows = zip(
                        batch["test"], row_pairs, batch["arm"], own, batch[size], strict=True
                    )
                    for test, pair, arm, cell, count in rows:
                        layer = found[test][pair][arm, metric]
                        layer[cell] = layer.get(cell, 0) + count
        return {test: tables for test, tables in found.items() if test in tests}
