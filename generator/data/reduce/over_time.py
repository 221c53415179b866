"""Accumulates dated rows of totals into a timeline, and into sums with days as the units."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from generator.data.parse.dates import Moment, shown
from generator.data.reduce.sums import Aggregate, Sums, of_one_unit
from generator.problems import Problem, ProblemError

_LEAST_DATES_TO_SUSPECT = 5
_LEAST_RESTATED = 0.95  # a running total may slip a little, as when bots are taken out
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
                elif aggregate.size < _LEAST_RESTATED * before.size:
                    raise _falling(subgroup[0], date)
                # An outcome left blank stays at its last known total, with that day's size.
                state[subgroup] = Aggregate(aggregate.size, before.sums | aggregate.sums)
        yield date, dict(state)


def latest_totals(totals: list[TotalsRow]) -> list[TotalsRow]:
    """The running totals that no later one replaces."""
    last: dict[Subgroup, int] = {}
    for total in totals:
        last[total.subgroup] = max(last.get(total.subgroup, 0), total.moment or 0)
    latest = [total for total in totals if total.moment == last[total.subgroup]]
    latest.sort(key=lambda total: (total.subgroup, total.aggregate.size))
    for one, other in pairwise(latest):
        if one == other and one.aggregate.size:
            cause = f"The last running total of arm '{one.subgroup[0]}' is there twice."
            remedy = "Remove one, or use SELECT DISTINCT in `data.query`."
            raise ProblemError(Problem(cause, remedy, ("data", "cumulative")))
    return latest


def with_day(days: Sums | None, before: Sums | None, now: Sums) -> Sums | None:
    """Adds what one day brought, as a unit whose x is the denominator or else the size."""
    below = (0, 1) if (0, 1) in now.powers else (0, 0)
    y, x = (Decimal(now[power] - (before[power] if before else 0)) for power in ((1, 0), below))
    if not x and not y:
        return days
    return days + of_one_unit(y, x) if days else of_one_unit(y, x)


def refuse_running_totals(totals: list[TotalsRow]) -> None:
    """Refuses rows that look like running totals, whose sum would count units many times."""
    sizes: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for total in totals:
        if total.moment is not None:
            sizes[total.subgroup[0]][total.moment] += total.aggregate.size

    def climbs(by_moment: dict[int, int]) -> bool:
        daily = [size for _, size in sorted(by_moment.items())]
        rising = all(earlier <= later for earlier, later in pairwise(daily))
        return len(daily) >= _LEAST_DATES_TO_SUSPECT and rising and daily[-1] > 2 * daily[0]

    if sizes and all(map(climbs, sizes.values())):
        cause = "Every arm's size rises from each date to the next, as running totals do."
        remedy = "Set `data.cumulative: true` if they are, or `false` if each date stands alone."
        raise ProblemError(Problem(cause, remedy, ("data", "date")))


def _falling(arm: str, date: str | float) -> ProblemError:
    cause = f"The running total of units in arm '{arm}' falls at {date}."
    remedy = "Check that row. If each row is its own date alone, remove `data.cumulative`."
    return ProblemError(Problem(cause, remedy, ("data", "cumulative")))
