"""The sums of any set of rows of totals, a column at a time. Sums for each row would not fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import attrgetter, itemgetter, mul
from typing import Any

from generator.data.guards.blanks import with_blanks
from generator.data.guards.labelled_rows import grouped
from generator.data.plan import Field, MetricFields, ReadPlan
from generator.data.reduce.sums import Aggregate, Sums
from generator.data.source import Record
from generator.stats.power_sums import Exponents

Subgroup = tuple[str, ...]  # an arm, then its value in each of the plan's `subgroup_columns`
Records = Sequence[Record]


@dataclass(frozen=True, slots=True)
class TotalsRow:
    subgroup: Subgroup
    moment: int | None  # its date's rank
    size: int
    records: Records
    weight: float | None = None
    # Of running totals, for each metric: the records that these replace, or None to add nothing.
    replaced: Sequence[Records | None] = ()


class TotalSums:
    def __init__(self, plan: ReadPlan) -> None:
        assert plan.size
        self._plan = plan
        self._metrics = [_MetricSums(plan, plan.size, measure) for measure in plan.measures]

    def aggregate(self, rows: Sequence[TotalsRow], names: Sequence[str] = ()) -> Aggregate:
        """The rows added up, on these metrics or else on all."""
        whole = Aggregate(sum(row.size for row in rows))
        plain = [record for row in rows if not row.replaced for record in row.records]
        running = [row for row in rows if row.replaced]
        for place, metric in enumerate(self._metrics):
            if names and metric.name not in names:
                continue
            added, replaced = plain.copy(), list[Record]()
            for row in running:
                if (earlier := row.replaced[place]) is not None:
                    added += row.records
                    replaced += earlier
            if sums := metric.of(added):
                before = metric.of(replaced) if replaced else None
                whole.sums[metric.name] = sums - before if before else sums
        return whole

    def blanks(self, rows: Sequence[TotalsRow]) -> dict[str, int]:
        """For each metric, the records that have no value."""
        records = with_blanks(self._plan, (record for row in rows for record in row.records))
        return {each.name: len(records) - len(each.known(records)[0]) for each in self._metrics}

    def partial(self, rows: Sequence[TotalsRow]) -> list[str]:
        """The metrics that some of the rows' units may lack."""
        blanks = self.blanks(rows)
        skipped = {n for row in rows for n, earlier in enumerate(row.replaced) if earlier is None}
        return [
            metric.name
            for place, metric in enumerate(self._metrics)
            if metric.is_of_some or blanks[metric.name] or place in skipped
        ]

    def increments(self, totals: Sequence[TotalsRow]) -> Iterator[TotalsRow]:
        """What each running total adds to the one before it.

        An outcome stays at its last known total where it is blank, or lacks a spread that it has
        later.
        """
        yield from (row for row in totals if row.moment is None)
        dated = (row for row in totals if row.moment is not None)
        for subgroup in grouped(dated, attrgetter("subgroup")):
            dates = grouped(sorted(subgroup, key=attrgetter("moment")), attrgetter("moment"))
            records = [[record for row in rows for record in row.records] for rows in dates]
            replaced = zip(*(metric.replaced(records) for metric in self._metrics), strict=True)
            before = 0
            for rows, own, earlier in zip(dates, records, replaced, strict=True):
                size = sum(row.size for row in rows)
                yield replace(rows[0], size=size - before, records=own, replaced=earlier)
                before = size


class _MetricSums:
    def __init__(self, plan: ReadPlan, size: Field, measure: MetricFields) -> None:
        self.name, self.is_of_some, self._measure = measure.name, bool(measure.of), measure
        is_zeroed = measure.metric.blank == "zero"
        fields = [(measure.of or size, is_zeroed and self.is_of_some), (measure.y, is_zeroed)]
        fields += [(measure.x, is_zeroed)] if measure.x else []
        self._cells = [(itemgetter(plan.name_of(field)), zeroed) for field, zeroed in fields]
        self._spread = plan.name_of(measure.spread) if measure.spread else ""

    def known(self, records: Records) -> list[Sequence[Any]]:
        """The records that have a value, then their sizes, values and any denominators."""
        columns: list[Sequence[Any]] = [records]
        has_blanks = False
        for cell, is_zeroed in self._cells:
            own = list(map(cell, records))
            if None in own:
                own = [each or 0 for each in own] if is_zeroed else own
                has_blanks |= not is_zeroed
            columns.append(own)
        if not has_blanks:
            return columns
        full = [cells for cells in zip(*columns, strict=True) if None not in cells]
        return list(zip(*full, strict=True)) or [()] * len(columns)

    def of(self, records: Records) -> Sums | None:
        known, sizes, values, *below = self.known(records)
        if not known:
            return None
        metric, sizes = self._measure.metric, list(map(int, sizes))
        if below:
            return Sums(sum(sizes), (sum(map(Decimal, values)),), (sum(map(Decimal, below[0])),))
        if not metric.mean:
            return Sums(sum(sizes), (sum(map(int, values)),))
        if metric.kind.is_rate:
            return Sums(sum(sizes), (sum(map(round, map(mul, values, sizes))),))
        return self._of_means(known, sizes, list(map(Decimal, values)))

    def _of_means(self, records: Records, sizes: list[int], means: list[Decimal]) -> Sums:
        totals = list(map(mul, sizes, means))
        spreads = [record.get(self._spread) for record in records]
        if any(spread is None and size > 1 for spread, size in zip(spreads, sizes, strict=True)):
            return Sums(sum(sizes), (sum(totals),))
        power = 2 if self._measure.metric.sd else 1
        within = sum(
            max(size - 1, 0) * Decimal(spread or 0) ** power
            for spread, size in zip(spreads, sizes, strict=True)
        )
        return Sums(sum(sizes), (sum(totals), within + sum(map(mul, totals, means))))

    def replaced(self, dates: Sequence[Records]) -> Iterator[Records | None]:
        """For each date's running total, the last before it that is as complete as the final."""
        every = [record for records in dates for record in records]
        is_complete = len(self.known(every)[0]) == len(every) and not self._lacks_spread(every)
        known = [[]] * len(dates) if is_complete else list(map(self._powers, dates))
        final = next((own for own in reversed(known) if own is not None), [])
        earlier: Records = ()
        for records, own in zip(dates, known, strict=True):
            counts = own is not None and len(own) >= len(final)
            yield earlier if counts else None
            earlier = records if counts else earlier

    def _lacks_spread(self, records: Records) -> bool:
        metric = self._measure.metric
        is_mean = bool(metric.mean) and not metric.kind.is_rate
        return is_mean and any(record.get(self._spread) is None for record in records)

    def _powers(self, records: Records) -> list[Exponents] | None:
        return list(sums.powers) if (sums := self.of(records)) else None
