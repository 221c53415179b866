"""Accumulates dated rows of totals into a timeline, and into sums with days as the units."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from generator.data.parse.dates import Moment, shown
from generator.data.reduce.sums import Aggregate, Sums, of_one_unit

Subgroup = tuple[str, ...]  # an arm, then its value in each of the plan's `subgroup_columns`


@dataclass(frozen=True, slots=True)
class TotalsRow:
    subgroup: Subgroup
    moment: int | None  # its date's rank
    aggregate: Aggregate
    weight: float | None = None


def by_arm(subgroups: dict[Subgroup, Aggregate]) -> dict[str, Aggregate]:
    arms: dict[str, Aggregate] = defaultdict(Aggregate)
    for (arm, *_), aggregate in subgroups.items():
        arms[arm].add(aggregate)
    return arms


def states(
    totals: list[TotalsRow], moments: list[Moment], *, cumulative: bool
) -> Iterator[tuple[str | float, dict[Subgroup, Aggregate]]]:
    """Each subgroup's totals so far, at the end of each date. Undated rows are left out."""
    by_moment: dict[int, dict[Subgroup, Aggregate]] = defaultdict(lambda: defaultdict(Aggregate))
    for total in totals:
        if total.moment is not None:
            by_moment[total.moment][total.subgroup].add(total.aggregate)
    state: dict[Subgroup, Aggregate] = {}
    for date, ranks in groupby(sorted(by_moment), key=lambda rank: shown(moments[rank])):
        for rank in ranks:
            for subgroup, aggregate in by_moment[rank].items():
                before = state.get(subgroup, Aggregate())
                if not cumulative:
                    aggregate.add(before)
                # An outcome left blank stays at its last known total, with that day's size.
                state[subgroup] = Aggregate(aggregate.size, before.sums | aggregate.sums)
        yield date, dict(state)


def latest_totals(totals: list[TotalsRow]) -> list[TotalsRow]:
    """The running totals that no later one replaces."""
    last: dict[Subgroup, int] = {}
    for total in totals:
        last[total.subgroup] = max(last.get(total.subgroup, 0), total.moment or 0)
    return [total for total in totals if total.moment == last[total.subgroup]]


def with_day(days: Sums | None, before: Sums | None, now: Sums) -> Sums | None:
    """Adds what one day brought, as a unit whose x is the denominator or else the size."""
    below = (0, 1) if (0, 1) in now.powers else (0, 0)
    y, x = (Decimal(now[power] - (before[power] if before else 0)) for power in ((1, 0), below))
    if not x and not y:
        return days
    return days + of_one_unit(y, x) if days else of_one_unit(y, x)
