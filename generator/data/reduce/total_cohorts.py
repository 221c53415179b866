"""Turns rows of totals into cohorts, from which arms, strata and the timeline are built."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from generator.data.parse.dates import Moment, shown
from generator.data.plan import ReadPlan
from generator.data.reduce.cross_tables import Counted
from generator.data.reduce.rows import RowStatus
from generator.data.reduce.strata import Cohort, EntryDate, cluster_across_strata, is_stratified
from generator.data.reduce.summaries import RawSummary
from generator.data.reduce.sums import Aggregate, Alternate, Sums, alternate, of_one_unit
from generator.data.source import Record
from generator.problems import ProblemError

Subgroup = tuple[str, ...]  # an arm, then its value in each of the plan's `subgroup_columns`


@dataclass(frozen=True, slots=True)
class TotalsRow:
    subgroup: Subgroup
    moment: int | None  # its date's rank
    aggregate: Aggregate
    weight: float | None = None


def latest_totals(totals: list[TotalsRow]) -> list[TotalsRow]:
    """The running totals that no later one replaces."""
    last: dict[Subgroup, int] = {}
    for total in totals:
        last[total.subgroup] = max(last.get(total.subgroup, 0), total.moment or 0)
    return [total for total in totals if total.moment == last[total.subgroup]]


def without_crossed_clusters(
    plan: ReadPlan, records: list[Record], summary: RawSummary
) -> list[Record]:
    """Leaves out, and counts, the rows of any cluster that is in more than one arm."""
    assert plan.size
    arms, strata = defaultdict(set), defaultdict(set)
    for record in records:
        arms[record["cluster_id"]].add(record["arm"])
        strata[record["cluster_id"]].add(tuple(record[name] for name in plan.stratum_columns))
    if any(len(own) > 1 for own in strata.values()):
        raise ProblemError(cluster_across_strata(plan))
    for record in records:
        if len(arms[record["cluster_id"]]) > 1:
            summary.counts[RowStatus.in_two_arms.name] += 1
            summary.counts["units_in_two_arms"] += int(record[plan.name_of(plan.size)] or 0)
    return [record for record in records if len(arms[record["cluster_id"]]) == 1]


class TotalCohorts:
    def __init__(self, plan: ReadPlan, totals: list[TotalsRow], moments: list[Moment]) -> None:
        self._plan = plan
        first = 1 + len(plan.segments)
        self._rows = [
            (
                row.subgroup,
                Cohort(
                    row.subgroup[0],
                    None if row.moment is None else shown(moments[row.moment]),
                    row.subgroup[first : first + len(plan.strata)],
                    row.aggregate,
                    frozenset(() if row.weight is None else (row.weight,)),
                ),
            )
            for row in (_increments(totals) if plan.data.cumulative else totals)
        ]
        self.is_stratified = is_stratified(plan, (cohort for _, cohort in self._rows))

    def counted(self) -> list[Counted]:
        """With only the metrics that some units lack, since the others have the arm's counts."""
        columns = slice(1, 1 + len(self._plan.segments))
        aggregates = [own.aggregate for _, own in self._rows]
        partial = [
            name
            for name in self._plan.experiment.metrics
            if any(name not in own.sums or own.sums[name].size != own.size for own in aggregates)
        ]

        def sizes(own: Aggregate) -> dict[str | None, int]:
            return {None: own.size} | {
                name: own.sums[name].size for name in partial if name in own.sums
            }

        return [(own.date, key[columns], own.arm, sizes(own.aggregate)) for key, own in self._rows]

    def whole(self) -> list[Cohort]:
        return self._cohorts(self._rows)

    def by_segment(self, label_of: Callable[[Subgroup], str]) -> dict[str, list[Cohort]]:
        segments: dict[str, list[tuple[Subgroup, Cohort]]] = defaultdict(list)
        for row in self._rows:
            segments[label_of(row[0])].append(row)
        return {label: self._cohorts(rows) for label, rows in segments.items()}

    @cached_property
    def _entered(self) -> dict[str, EntryDate]:
        """Each cluster's first date."""
        return _first_dates((key[-1], own.date) for key, own in self._rows)

    def _cohorts(self, rows: list[tuple[Subgroup, Cohort]]) -> list[Cohort]:
        """With sums over clusters or days, where those are needed."""
        plan = self._plan
        if self.is_stratified:
            rows = [(key, self._with_measured(own)) for key, own in rows]
        if plan.cluster:
            dated = ((key[-1], _entering(own, self._entered.get(key[-1]))) for key, own in rows)
            return _as_units(dated, "clusters", None)
        # Totals show no spread of a ratio, so its noise is measured between days.
        ratios = {measure.name for measure in plan.measures if measure.x}
        if ratios and not plan.experiment.uncontrolled:
            return _as_units(((own.date, own) for _, own in rows), "days", ratios)
        return [own for _, own in rows]

    def _with_measured(self, cohort: Cohort) -> Cohort:
        own, names = cohort.aggregate, self._plan.experiment.deciding_metrics
        measured = {
            alternate(name, "measured"): Sums(
                own.size, {(1, 0): own.sums[name].size if name in own.sums else 0}
            )
            for name in names
        }
        return replace(cohort, aggregate=Aggregate(own.size, own.sums | measured))


def _increments(totals: list[TotalsRow]) -> Iterator[TotalsRow]:
    """What each running total adds to the one before it.

    An outcome stays at its last known total where it is blank, or lacks a spread that it has later.
    """
    by_subgroup: dict[Subgroup, dict[int, list[TotalsRow]]] = defaultdict(lambda: defaultdict(list))
    for row in totals:
        if row.moment is None:
            yield row
        else:
            by_subgroup[row.subgroup][row.moment].append(row)
    for by_moment in by_subgroup.values():
        dated = [
            replace(rows[0], aggregate=sum((row.aggregate for row in rows), Aggregate()))
            for _, rows in sorted(by_moment.items())
        ]
        final = {name: own for row in dated for name, own in row.aggregate.sums.items()}
        before = Aggregate()
        for row in dated:
            size, sums = row.aggregate.size, row.aggregate.sums
            now = {k: own for k, own in sums.items() if own.powers.keys() >= final[k].powers.keys()}
            added = {k: own - before.sums[k] if k in before.sums else own for k, own in now.items()}
            yield replace(row, aggregate=Aggregate(size - before.size, added))
            before = Aggregate(size, before.sums | now)


def _first_dates(dates: Iterable[tuple[str, EntryDate | None]]) -> dict[str, EntryDate]:
    return dict(sorted((each for each in dates if each[1] is not None), reverse=True))


def _entering(cohort: Cohort, first: EntryDate | None) -> Cohort:
    """A cluster enters whole on its first date, with the weight that it had then."""
    return replace(
        cohort, date=first, weights=cohort.weights if cohort.date == first else frozenset()
    )


def _as_units(
    cohorts: Iterable[tuple[object, Cohort]], key: Alternate, names: set[str] | None
) -> list[Cohort]:
    """Adds up the cohorts of each cluster or day, and counts its totals as one unit of a ratio."""
    grouped: dict[tuple[object, ...], list[Cohort]] = defaultdict(list)
    for unit, cohort in cohorts:
        grouped[unit, cohort.arm, cohort.values].append(cohort)
    return [_as_unit(same, key, names) for same in grouped.values()]


def _as_unit(same: Sequence[Cohort], key: Alternate, names: set[str] | None) -> Cohort:
    whole = sum((cohort.aggregate for cohort in same), Aggregate())
    for name, sums in list(whole.sums.items()):
        below = sums[0, 1] if (0, 1) in sums.powers else sums.size
        if (names is None or name in names) and (below or sums[1, 0]):
            whole.sums[alternate(name, key)] = of_one_unit(Decimal(sums[1, 0]), Decimal(below))
    whole.clusters = int(whole.size > 0)
    weights = frozenset(weight for cohort in same for weight in cohort.weights)
    return replace(same[0], aggregate=whole, weights=weights)
