"""Turns rows of totals into cohorts, from which arms, strata and the timeline are built."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, cached_property

from generator.data.guards.labelled_rows import grouped
from generator.data.parse.dates import Moment, shown
from generator.data.plan import ReadPlan
from generator.data.reduce.cross_tables import Counted
from generator.data.reduce.rows import RowStatus
from generator.data.reduce.strata import Cohort, EntryDate, cluster_across_strata, is_stratified
from generator.data.reduce.summaries import RawSummary
from generator.data.reduce.sums import Aggregate, Alternate, Sums, alternate, of_one_unit
from generator.data.reduce.total_sums import Subgroup, TotalsRow, TotalSums
from generator.data.source import Record
from generator.problems import ProblemError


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
    def __init__(
        self, plan: ReadPlan, sums: TotalSums, totals: list[TotalsRow], moments: list[Moment]
    ) -> None:
        self._plan, self._sums = plan, sums
        self._rows = list(sums.increments(totals)) if plan.data.cumulative else totals
        ranks = {row.moment for row in totals}
        self._dates = {rank: None if rank is None else shown(moments[rank]) for rank in ranks}
        # Totals show no spread of a ratio, so its noise is measured between days.
        self._ratios = {m.name for m in plan.measures if m.x and not plan.experiment.uncontrolled}
        self._whole = self._merged(self._rows, by_date=True)
        self.is_stratified = is_stratified(plan, (cohort for _, cohort in self._whole))

    def counted(self) -> list[Counted]:
        """With only the metrics that some units lack, since the others have the arm's counts."""
        columns, partial = slice(1, 1 + len(self._plan.segments)), self._sums.partial(self._rows)

        def sizes(row: TotalsRow) -> dict[str | None, int]:
            found = self._sums.aggregate([row], partial).sums if partial else {}
            return {None: row.size} | {name: sums.size for name, sums in found.items()}

        return [
            (self._dates[row.moment], row.subgroup[columns], row.subgroup[0], sizes(row))
            for row in self._rows
        ]

    def whole(self) -> list[Cohort]:
        return self._cohorts(self._whole)

    def by_segment(self, label_of: Callable[[Subgroup], str]) -> Iterator[tuple[str, list[Cohort]]]:
        """Their cohorts have dates only where strata or a ratio's noise need them."""
        by_date = self.is_stratified or bool(self._ratios)
        label_of = cache(label_of)
        for rows in grouped(self._rows, lambda row: label_of(row.subgroup)):
            yield label_of(rows[0].subgroup), self._cohorts(self._merged(rows, by_date=by_date))

    def _merged(self, rows: list[TotalsRow], *, by_date: bool) -> list[tuple[Subgroup, Cohort]]:
        """Adds up the rows that differ only in their segments."""
        first = 1 + len(self._plan.segments)
        strata = slice(first, first + len(self._plan.strata))

        def key(row: TotalsRow) -> Hashable:
            return row.subgroup[0], row.subgroup[first:], row.weight, by_date and row.moment

        def cohort(same: list[TotalsRow]) -> Cohort:
            row, aggregate = same[0], self._sums.aggregate(same)
            weights = frozenset(() if row.weight is None else (row.weight,))
            date = self._dates[row.moment] if by_date else None
            return Cohort(row.subgroup[0], date, row.subgroup[strata], aggregate, weights)

        return [(same[0].subgroup, cohort(same)) for same in grouped(rows, key)]

    @cached_property
    def _entered(self) -> dict[str, EntryDate]:
        """Each cluster's first date."""
        return _first_dates((key[-1], own.date) for key, own in self._whole)

    def _cohorts(self, rows: list[tuple[Subgroup, Cohort]]) -> list[Cohort]:
        """With sums over clusters or days, where those are needed."""
        if self.is_stratified:
            rows = [(key, self._with_measured(own)) for key, own in rows]
        if self._plan.cluster:
            dated = ((key[-1], _entering(own, self._entered.get(key[-1]))) for key, own in rows)
            return _as_units(dated, "clusters", None)
        if self._ratios:
            return _as_units(((own.date, own) for _, own in rows), "days", self._ratios)
        return [own for _, own in rows]

    def _with_measured(self, cohort: Cohort) -> Cohort:
        own, names = cohort.aggregate, self._plan.experiment.deciding_metrics
        measured = {
            alternate(name, "measured"): Sums(
                own.size, (own.sums[name].size if name in own.sums else 0,)
            )
            for name in names
        }
        return replace(cohort, aggregate=Aggregate(own.size, own.sums | measured))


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
    units: dict[tuple[object, ...], list[Cohort]] = defaultdict(list)
    for unit, cohort in cohorts:
        units[unit, cohort.arm, cohort.values].append(cohort)
    return [_as_unit(same, key, names) for same in units.values()]


def _as_unit(same: Sequence[Cohort], key: Alternate, names: set[str] | None) -> Cohort:
    whole = sum((cohort.aggregate for cohort in same), Aggregate())
    for name, sums in list(whole.sums.items()):
        below = sums[0, 1] if sums.with_x else sums.size
        if (names is None or name in names) and (below or sums[1, 0]):
            whole.sums[alternate(name, key)] = of_one_unit(Decimal(sums[1, 0]), Decimal(below))
    whole.clusters = int(whole.size > 0)
    weights = frozenset(weight for cohort in same for weight in cohort.weights)
    return replace(same[0], aggregate=whole, weights=weights)
