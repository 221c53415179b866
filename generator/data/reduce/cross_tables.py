"""Counts units by pairs of segment columns, in SQL or among groups of them, for regrouping."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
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
    UnitSet,
)
from generator.data.source import Source
from generator.data.sql import values

# A group's date, then its label in each segment column; its arm; its units by metric and in all.
Counted = tuple[Any, Sequence[str], str, Mapping[str | None, int]]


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


def grouped_units(
    source: Source,
    plan: ReadPlan,
    units: str,
    incomplete: Mapping[str, str],
    dates: Mapping[int, Any],
) -> dict[str, list[Counted]]:
    """By test, the units that are alike in every segment column and in their date."""
    keys = ", ".join(["test", "arm", *plan.segment_columns, *["entry"] * bool(plan.date)])
    sizes, counted = _sizes(incomplete)
    found = defaultdict[str, list[Counted]](list)
    for row in source.fetch(f"SELECT {keys}, {counted} FROM {units} GROUP BY {keys}"):
        labels = [sys.intern(row[column]) for column in plan.segment_columns]
        own = {metric: row[size] for metric, size in sizes.items() if row[size]}
        found[row["test"]].append((dates.get(row.get("entry", -1)), labels, row["arm"], own))
    return found


def _sizes(incomplete: Mapping[str, str]) -> tuple[dict[str | None, str], str]:
    """Columns for a group's units in all and with each metric: their names, and their SQL."""
    counts = dict[str | None, str]([(None, "*"), *incomplete.items()])
    sizes = {metric: f"size{n}" for n, metric in enumerate(counts)}
    return sizes, ", ".join(f"COUNT({counts[metric]}) AS {size}" for metric, size in sizes.items())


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


def of_units(
    source: Source,
    all_pairs: list[ColumnPair],
    relabelled_units: tuple[str, list[str]],
    incomplete: Mapping[str, str],
    dates: Mapping[int, Any],
) -> dict[str, CrossTables]:
    """By test. `incomplete` has the value of each metric that some units lack."""
    units, names = relabelled_units
    sizes, counted = _sizes(incomplete)
    found: dict[str, CrossTables] = defaultdict(_empty)
    cells: dict[tuple[Any, str], tuple[Any, str]] = {}
    for start in range(0, len(all_pairs), PAIRS_AT_ONCE):
        pairs = all_pairs[start : start + PAIRS_AT_ONCE]
        places = sorted({place for pair in pairs for place in pair})
        columns = {place: "entry" if place == DATE else names[place] for place in places}
        sets = (", ".join(dict.fromkeys(("test", "arm", columns[a], columns[b]))) for a, b in pairs)
        query = f"""SELECT test, arm, {", ".join(columns.values())}, {counted} FROM {units}
            GROUP BY GROUPING SETS ({", ".join(f"({each})" for each in sets)})"""
        for row in source.fetch(query):
            given = [place for place in places if row[columns[place]] is not None]
            one, other = given[0], given[-1]
            first = row[columns[one]]
            cell = dates.get(first) if one == DATE else first, row[columns[other]]
            cell = cells.setdefault(cell, cell)  # one copy serves every arm and pair
            table = found[row["test"]][one, other]
            for metric, size in sizes.items():
                layer = table[row["arm"], metric]
                layer[cell] = layer.get(cell, 0) + row[size]
    return found
