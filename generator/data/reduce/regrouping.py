"""Regroups segments so that no published group, nor the difference of two, has under ten units.

Small segments join "Other", or the largest segment if "Other" would be small too. Where two columns
nearly nest, as cities do in countries, the few units that tell them apart join a neighbour.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from generator.data.parse.vocabulary import tidied
from generator.data.plan import ReadPlan
from generator.data.reduce.summaries import MISSING_SEGMENT, OTHER_SEGMENT, RawSummary
from generator.model.limits import MIN_PUBLISHED_CELL
from generator.model.summaries import Arms
from generator.names import fold
from generator.stats.cuts import light_cut

DATE = -1  # stands for the date of entry among the segment columns
UnitSet = tuple[str, str | None]  # an arm's units, or those of them with a value of a metric
ColumnPair = tuple[int, int]  # by their places
PAIRS_AT_ONCE = 5  # two columns and dates are counted in one pass; many more would not fit
_UNNOTICED = 0.01  # a segment that grows by less than this keeps its name


class CellCounts(Counter[tuple[Any, str]]):
    """Units by their labels in two columns."""

    @cached_property
    def cut(self) -> set[tuple[int, str]] | None:
        """Found once, so ask only when the counts are final."""
        return _cut(self)


CrossTable = dict[UnitSet, CellCounts]
CrossTables = dict[ColumnPair, CrossTable]
Tabulator = Callable[[dict[str, "Regrouping"], list[ColumnPair]], dict[str, CrossTables]]


class Move(NamedTuple):
    """New labels in one column, by the labels that units have in `by` and in that column."""

    column: int
    by: int
    labels: dict[tuple[str, str], str]


@dataclass
class Regrouping:
    moves: list[Move] = field(default_factory=list)  # in order
    withheld: set[tuple[int, UnitSet]] = field(default_factory=set)  # from a column altogether
    exposed_dates: set[Any] = field(default_factory=set)

    def changed(self, column: int) -> set[str]:
        """The column's labels that gave or took units."""
        moves = (move.labels for move in self.moves if move.column == column)
        return {label for own in moves for (_, old), new in own.items() for label in (old, new)}

    def relabelled(self, labels: Sequence[str]) -> list[str]:
        found = list(labels)
        for column, by, new in self.moves:
            found[column] = new.get((found[by], found[column]), found[column])
        return found


def column_pairs(plan: ReadPlan) -> list[ColumnPair]:
    places = range(len(plan.segments))
    dated = [(DATE, place) for place in places if plan.date]
    return [*((place, place) for place in places), *combinations(places, 2), *dated]


def has_small_segment(summary: RawSummary) -> bool:
    segments = (arms for column in summary.segments.values() for arms in column.values())
    return any(arm.size < MIN_PUBLISHED_CELL for arms in segments for arm in arms.values())


def regroup(
    plan: ReadPlan, tabulate: Tabulator, expects_merges: bool = False
) -> dict[str, Regrouping]:
    """By test. `tabulate` counts the units of some pairs of columns, after the moves so far."""
    found: dict[str, Regrouping] = defaultdict(Regrouping)
    tables: dict[str, CrossTables] = defaultdict(dict)
    primary, rounds, pairs = plan.measures[0].name, 3 * len(plan.segments), column_pairs(plan)
    outdated = set(pairs)

    def recount(wanted: Iterable[ColumnPair]) -> None:
        if some := [pair for pair in wanted if pair in outdated]:
            for test, own in tabulate(found, some).items():
                tables[test] |= own
            outdated.difference_update(some)

    for left in range(rounds, -1, -1):
        # Small segments are merged first, and each column alone shows those.
        is_costly = left and (len(outdated) > PAIRS_AT_ONCE or (expects_merges and left == rounds))
        recount((one, other) for one, other in pairs if one == other or not is_costly)
        if outdated and not all(_merges(own, primary) for own in tables.values()):
            recount(pairs)
        moves = {test: _moves(own, primary) for test, own in tables.items() if left}
        if not any(moves.values()):
            break
        for test, own in moves.items():
            found[test].moves += own
            outdated.update(pair for move in own for pair in pairs if move.column in pair)
    for test, own_tables in tables.items():
        for (one, other), table in own_tables.items():
            if one == DATE:
                found[test].exposed_dates |= set(_exposed_dates(table.values()))
            elif one != other:
                exposed = (layer for layer, counts in table.items() if counts.cut)
                found[test].withheld |= {(other, layer) for layer in exposed}
    return found


def _merges(tables: CrossTables, primary: str) -> list[Move]:
    layers, places = _main_layers(tables[0, 0], primary), sorted(a for a, b in tables if a == b)
    moves = (Move(a, a, _merged([tables[a, a][layer] for layer in layers])) for a in places)
    return [move for move in moves if move.labels]


def _moves(tables: CrossTables, primary: str) -> list[Move]:
    if merges := _merges(tables, primary):
        return merges
    layers = _main_layers(tables[0, 0], primary)
    for a, b in sorted(pair for pair in tables if DATE < pair[0] < pair[1]):
        counts = [tables[a, b][layer] for layer in layers]
        if not any(own.cut for own in counts):
            continue
        is_finer = len(tables[b, b][layers[0]]) >= len(tables[a, a][layers[0]])
        turned = (
            counts
            if is_finer
            else [CellCounts({(y, x): n for (x, y), n in c.items()}) for c in counts]
        )
        if labels := _parted(turned):
            return [Move(b, a, labels) if is_finer else Move(a, b, labels)]
    return []


def _main_layers(table: CrossTable, primary: str) -> list[UnitSet]:
    """Those worth regrouping for. A tiny arm or a sparse metric would leave one group in all."""
    sizes = {layer: counts.total() for layer, counts in table.items()}
    arms = sorted((size for (_, metric), size in sizes.items() if metric is None), reverse=True)
    return [
        (arm, metric)
        for (arm, metric), size in sorted(
            sizes.items(), key=lambda each: (each[0][0], each[0][1] or "")
        )
        if 5 * (whole := sizes[arm, None]) >= arms[:2][-1]
        if metric is None or (size < whole and (metric == primary or 2 * size >= whole))
    ]


def _merged(layers: list[CellCounts]) -> dict[tuple[str, str], str]:
    def is_small(labels: Iterable[tuple[str, str]]) -> bool:
        return any(0 < sum(own[key] for key in labels) < MIN_PUBLISHED_CELL for own in layers)

    sizes = sum(layers, Counter[tuple[str, str]]())
    if not (small := {key for key in sizes if is_small([key])}):
        return {}
    named = {key for key in sizes if fold(key[0]) == fold(OTHER_SEGMENT)}
    if not is_small(small | named):
        return dict.fromkeys(small - named, min(named, default=(OTHER_SEGMENT,))[0])
    largest = max(sorted(sizes.keys() - small), key=sizes.__getitem__, default=None)
    return dict.fromkeys(small, largest[0]) if largest else {}


def _cut(counts: Counter[tuple[str, str]]) -> set[tuple[int, str]] | None:
    """Labels of two columns whose segments differ by a few units, if there are any."""
    rows, columns = zip(*counts, strict=True) if counts else ((), ())
    nodes: list[tuple[int, str]] = []
    ends = []  # of each cell's edge
    for axis, own in enumerate((rows, columns)):
        places = {label: place for place, label in enumerate(sorted({*own}), len(nodes))}
        nodes += ((axis, label) for label in places)
        ends.append(np.fromiter(map(places.__getitem__, own), int, len(own)))
    weights = np.zeros((len(nodes), len(nodes)))
    weights[*ends] = np.fromiter(counts.values(), float, len(counts))
    side = light_cut(weights + weights.T, MIN_PUBLISHED_CELL)
    return {nodes[place] for place in side} if side else None


def _parted(layers: list[CellCounts]) -> dict[tuple[str, str], str]:
    """Gives the units across each light cut the commonest second label on their own side of it."""
    layers, labels = [counts.copy() for counts in layers], dict[tuple[str, str], str]()
    for counts in layers:
        while side := _cut(counts):
            cells = sorted(+counts, key=lambda cell: (-counts[cell], cell))
            across = [(a, b) for a, b in cells if ((0, a) in side) != ((1, b) in side)]
            homes = {a: b for a, b in reversed(cells) if (a, b) not in across}
            if any(a not in homes for a, _ in across):
                break
            for a, b in across:
                labels |= {key: homes[a] for key, new in labels.items() if (key[0], new) == (a, b)}
                labels.setdefault((a, b), homes[a])
                for own in layers:
                    own[a, homes[a]] += own.pop((a, b), 0)
    return labels


def _exposed_dates(layers: Iterable[Counter[tuple[Any, str]]]) -> Iterator[Any]:
    """Dates up to which the units are those of some segments, give or take a few."""
    for counts in layers:
        whole, so_far = Counter[str](), Counter[str]()
        by_date: dict[Any, list[tuple[str, int]]] = defaultdict(list)
        for (date, label), count in counts.items():
            whole[label] += count
            by_date[date].append((label, count))
        apart = 0
        for date in sorted(date for date in by_date if date is not None):
            for label, count in by_date[date]:
                before, size = so_far[label], whole[label]
                so_far[label] = now = before + count
                apart += min(now, size - now) - min(before, size - before)
            if 0 < apart < MIN_PUBLISHED_CELL:
                yield date


def apply(
    plan: ReadPlan,
    summary: RawSummary,
    regrouping: Regrouping,
    regrouped: dict[int, dict[str, Arms]],
) -> None:
    """Puts the regrouped segments in the summary. `regrouped` has each column with a move."""
    for place, name in enumerate(plan.segments):
        recorded = segments = summary.segments[name]
        if place in regrouped:
            segments, summary.regrouped[name] = _renamed(recorded, regrouped[place])
        if withheld := {layer for column, layer in regrouping.withheld if column == place}:
            segments = {label: _without(arms, withheld) for label, arms in segments.items()}
        if segments is not recorded:
            summary.segments[name], summary.recorded_segments[name] = segments, recorded
    summary.timeline[:-1] = [
        each for each in summary.timeline[:-1] if each.at not in regrouping.exposed_dates
    ]


def _renamed(
    recorded: dict[str, Arms], regrouped: dict[str, Arms]
) -> tuple[dict[str, Arms], list[str]]:
    """The new segments under names that are true of them, and the names of those that grew."""
    found, grown = {}, []
    for label, arms in regrouped.items():
        now, before = (
            sum(arm.size for arm in own.values()) for own in (arms, recorded.get(label, {}))
        )
        name = tidied(label) or MISSING_SEGMENT
        if now > (1 + _UNNOTICED) * before and fold(label) != fold(OTHER_SEGMENT):
            label = name = f"{name} and others"
        found[label] = arms
        grown += [name] * (now > before)
    return found, sorted(grown)


def _without(arms: Arms, layers: set[UnitSet]) -> Arms:
    return {
        name: replace(
            arm, samples={k: own for k, own in arm.samples.items() if (name, k) not in layers}
        )
        for name, arm in arms.items()
        if (name, None) not in layers
    }
