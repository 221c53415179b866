"""Sorts a test's units into strata. Phases, shared days and `strata` are all one kind of group."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any

from generator.data.parse.vocabulary import tidied
from generator.data.plan import ReadPlan
from generator.data.reduce.summaries import MISSING_SEGMENT
from generator.data.reduce.sums import Aggregate
from generator.model.summaries import Arm, Arms, Intake, Look, stratum_key, thinned
from generator.names import listed
from generator.problems import Problem, ProblemError

EntryDate = Any  # an ISO date, or elapsed time; one test has only one kind
StratumValues = tuple[str, ...]  # in each column of `strata`
_IntakeKey = tuple[EntryDate, str, str]  # with an arm and a stratum


@dataclass(frozen=True, slots=True)
class Cohort:
    """The units of one arm that entered on one date, with the same value in each stratum column."""

    arm: str
    date: EntryDate | None
    values: StratumValues
    aggregate: Aggregate
    weights: frozenset[float] = frozenset()  # that the allocation's column gives them


def is_stratified(plan: ReadPlan, cohorts: Iterable[Cohort] = ()) -> bool:
    """Whether arms are compared within strata. With clusters alone there is just one."""
    return bool(plan.strata or plan.cluster or has_periods(plan, cohorts))


def has_periods(plan: ReadPlan, cohorts: Iterable[Cohort] = ()) -> bool:
    weights: dict[str, set[float]] = defaultdict(set)
    for cohort in cohorts:
        weights[cohort.arm] |= cohort.weights
    changes = any(len(own) > 1 for own in weights.values())
    design = plan.experiment
    return bool(plan.date and (design.phases or design.uncontrolled or changes))


class Strata:
    """Turns any of one test's cohorts into arms, each with its strata if the design has them."""

    def __init__(self, plan: ReadPlan, cohorts: Sequence[Cohort], active: bool) -> None:
        self._plan, self._names = plan, [measure.name for measure in plan.measures]
        self.active, self._dated = active, has_periods(plan, cohorts)
        self._starts: dict[StratumValues, list[EntryDate]] = defaultdict(
            list
        )  # of each period, in order
        self._weights: dict[tuple[str, str], float] = {}  # by stratum and arm
        if plan.experiment.phases:
            starts = _phase_starts(plan, cohorts)
            self._starts = defaultdict(lambda: starts)
        elif plan.weight:
            self._learn_weights(cohorts)

    def arms(self, cohorts: Iterable[Cohort]) -> Arms:
        running = _RunningArms(self)
        running.add(cohorts)
        return running.arms(self._names)

    def timeline(self, cohorts: Sequence[Cohort]) -> list[Look]:
        """The cumulative summaries at each date. Units without a date join at the last."""
        by_date: dict[EntryDate, list[Cohort]] = defaultdict(list)
        for cohort in cohorts:
            by_date[cohort.date].append(cohort)
        undated, dates = by_date.pop(None, []), sorted(by_date)
        names = [measure.name for measure in self._plan.measures if not measure.metric.q]
        published, running, looks = set(thinned(dates)), _RunningArms(self), []
        for date in dates:
            running.add(by_date[date] + undated * (date == dates[-1]))
            if date in published:
                looks.append(Look(date, running.arms(names)))
        return looks

    def intake(self, cohorts: Iterable[Cohort]) -> list[Intake]:
        assigned, measured = Counter[_IntakeKey](), Counter[_IntakeKey]()
        totals: dict[_IntakeKey, Decimal] = {}
        for cohort in (each for each in cohorts if each.date is not None):
            own, place = cohort.aggregate, (cohort.date, cohort.arm, self.key(cohort) or "")
            assigned[place] += own.clusters if self._plan.cluster else own.size
            if sums := own.sums.get(self._names[0]):
                measured[place] += sums.size
                totals[place] = totals.get(place, 0) + sums[1, 0]
        return [
            Intake(date, arm, max(0, count), key, measured[place], float(totals.get(place, 0)))
            for place, count in sorted(assigned.items())
            for date, arm, key in [place]
        ]

    def key(self, cohort: Cohort) -> str | None:
        """Names the cohort's stratum. None if there are none, or if it lacks the date to tell."""
        if not self.active or (self._dated and cohort.date is None):
            return None
        period: EntryDate = cohort.date if self._dated else None
        if self._dated and (starts := self._starts[cohort.values]):
            period = starts[max(0, bisect_right(starts, period) - 1)]
        return stratum_key(period, tuple(tidied(each) or MISSING_SEGMENT for each in cohort.values))

    def stratum(self, key: str, arm: str, own: Aggregate, names: list[str]) -> Arm:
        clusters = own.clusters if self._plan.cluster else None
        weight = self._weights.get((key, arm))
        return Arm(own.size, own.samples(names), weight=weight, clusters=clusters)

    def _learn_weights(self, cohorts: Sequence[Cohort]) -> None:
        """Reads the planned split from its column. A phase begins where a weight changes."""
        planned = [c for c in cohorts if c.weights and not (self._dated and c.date is None)]
        planned.sort(key=lambda c: (c.values, c.date if self._dated else 0))
        known: dict[StratumValues, dict[str, float]] = {}
        for (values, date), same in groupby(
            planned, key=lambda c: (c.values, c.date if self._dated else None)
        ):
            group, now = list(same), dict[str, float]()
            for cohort in group:
                if cohort.weights != {now.setdefault(cohort.arm, min(cohort.weights))}:
                    raise _several_weights(self._plan, cohort)
            before = known.get(values, {})
            if not before or any(before.get(arm, own) != own for arm, own in now.items()):
                self._starts[values].append(date)
                before = {}
            known[values] = before | now
            key = self.key(group[0]) or ""
            self._weights |= {(key, arm): own for arm, own in now.items()}


class _RunningArms:
    """Adds cohorts up. A stratum is summarised again only if it has changed."""

    def __init__(self, strata: Strata) -> None:
        self._strata = strata
        self._whole: dict[str, Aggregate] = defaultdict(Aggregate)
        self._parts: dict[tuple[str, str], Aggregate] = defaultdict(Aggregate)
        self._changed: set[tuple[str, str]] = set()
        self._summaries: dict[str, dict[str, Arm]] = defaultdict(dict)

    def add(self, cohorts: Iterable[Cohort]) -> None:
        for cohort in cohorts:
            self._whole[cohort.arm].add(cohort.aggregate)
            if (key := self._strata.key(cohort)) is not None:
                self._parts[key, cohort.arm].add(cohort.aggregate)
                self._changed.add((key, cohort.arm))

    def arms(self, names: list[str]) -> Arms:
        for key, arm in self._changed:
            self._summaries[arm][key] = self._strata.stratum(key, arm, self._parts[key, arm], names)
        self._changed.clear()
        return {
            arm: Arm(
                own.size, own.samples(names), strata=dict(sorted(self._summaries[arm].items()))
            )
            for arm, own in self._whole.items()
        }


def _phase_starts(plan: ReadPlan, cohorts: Sequence[Cohort]) -> list[EntryDate]:
    starts: list[EntryDate] = [phase.period for phase in plan.experiment.phases]
    first = min((c.date for c in cohorts if c.date is not None and c.aggregate.size), default=None)
    if first is None or isinstance(first, str) != isinstance(starts[0], str):
        cause = f"The data's dates cannot be compared with a phase from {starts[0]}."
        remedy = "Write each `from` as the data writes time: as a date, or as a number."
    elif first < starts[0]:
        cause = f"The data begins at {first}, before the first phase does, at {starts[0]}."
        remedy = "Start the first phase earlier, or leave those rows out with `data.where`."
    else:
        return starts
    raise ProblemError(Problem(cause, remedy, ("phases", 0, "from")))


def _several_weights(plan: ReadPlan, cohort: Cohort) -> ProblemError:
    assert plan.weight
    when = f" on {cohort.date}" if cohort.date is not None else ""
    column, arm = plan.weight.column.name, tidied(cohort.arm)
    remedy = "A weight may vary only by `data.date` and by the columns in `strata`. Name those."
    cause = f"Column '{column}' does not give arm '{arm}' one weight{when}."
    return ProblemError(Problem(cause, remedy, ("allocation",)))


def cluster_across_strata(plan: ReadPlan) -> Problem:
    columns = listed(column.name for column in plan.strata)
    cause = f"Some clusters have more than one value of {columns}, so they lie in no one stratum."
    return Problem(cause, "List only traits of a whole cluster in `strata`.", ("strata",))
