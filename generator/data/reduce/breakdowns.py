"""Units summarised by arm, by segment and over time."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from generator.data.parse.dates import shown
from generator.data.plan import ReadPlan
from generator.data.reduce import cross_tables, regrouping, stages
from generator.data.reduce.alternates import MetricSeries
from generator.data.reduce.cross_tables import UnitCounter
from generator.data.reduce.moments import Group, Series, grouped_sums
from generator.data.reduce.quantiles import GroupKey, grouped_quantiles
from generator.data.reduce.regrouping import Tabulator
from generator.data.reduce.rows import ANALYSED, Rows, RowStatus
from generator.data.reduce.strata import Cohort, Strata, has_periods, is_stratified
from generator.data.reduce.summaries import RawSummary
from generator.data.reduce.sums import Aggregate, Sums, alternate
from generator.data.source import Record
from generator.data.sql import among, repeatable_sum, select
from generator.model.limits import MAX_LOOKS
from generator.model.summaries import Arms, thinned
from generator.problems import ProblemError

Cohorts = dict[str, dict[Any, list[Cohort]]]  # by test, then by the value of a breakdown
_WHOLE = "status"  # as a breakdown it has one value, since only analysed rows are left
_UNDATED = -2
_ADJUSTED = alternate("", "adjusted")
_MOST_HELD_CELLS = 60_000_000
_UNITS_IN_A_SUBTOTAL = 1000  # with fewer, Python adds subtotals more slowly than SQL sums units


class Breakdowns:
    def __init__(self, rows: Rows, relation: str, groups: list[Group], is_held: bool) -> None:
        """Starts from the first pass's `groups`, and covers only their arms."""
        self._source, self._plan, self._groups = rows.source, rows.plan, groups
        plan = rows.plan
        self._wanted = {(group.record["test"], group.record["arm"]) for group in groups}
        self._dates = (
            dict(enumerate(map(shown, rows.vocabulary.moments[plan.date]))) if plan.date else {}
        )
        weights = [
            Cohort(
                f"{g.record['test']}\t{g.record['arm']}", None, (), Aggregate(), _weights(g.record)
            )
            for g in groups
        ]
        self._by_period = has_periods(plan, weights)
        self._stratified = is_stratified(plan, weights)
        entry = f", COALESCE(moment, {_UNDATED}) AS entry" if plan.date else ""
        analysed = f"SELECT *{entry} FROM {relation} WHERE {ANALYSED}"
        holds = not is_held and repays_holding(plan, sum(g.record["units"] for g in groups))
        held = rows.source.hold(analysed) if holds else f"({analysed})"
        units = f"{held} AS units"
        self._held = units if is_held or holds or plan.unit or plan.cluster else None
        self._series = MetricSeries(
            plan, rows.source, units, groups, self._stratified, self._by_period
        )
        self._units = self._series.units.relation
        names = (own.name for own in (*self._series.analysed, *self._series.for_checks))
        self._adjusted = {name for name in names if name.endswith(_ADJUSTED)}
        self._subtotals = self._summed_every_way(rows.vocabulary.combinations)

    def _summed_every_way(self, combinations: int) -> list[Group]:
        """The sums by every segment and date at once, where that can save a pass for each."""
        plan = self._plan
        breakdowns = [*plan.segment_columns, *["entry"] * bool(plan.date)]
        most = len(self._wanted) * combinations * max(len(self._dates), 1)
        size = sum(group.record["units"] for group in self._groups)
        if plan.cluster or len(breakdowns) < 2 or size < most * _UNITS_IN_A_SUBTOTAL:
            return []
        keys = ["test", "arm", _WHOLE, *breakdowns, *plan.stratum_columns]
        return self._sums(self._units, keys, self._series.analysed)

    def fill(self, summaries: dict[str, RawSummary]) -> None:
        plan, series = self._plan, self._series
        whole = self._cohorts(self._groups, _WHOLE)
        if self._stratified or series.for_checks or len(series.analysed) > len(plan.measures):
            whole = self._pass(self._units, _WHOLE, [*series.analysed, *series.for_checks])
        strata = {}
        for test, cohorts in whole.items():
            try:
                strata[test] = Strata(plan, cohorts[RowStatus.analysed], self._stratified)
            except ProblemError as error:
                summaries[test].problems += error.problems
        for test, arms in self._arms(self._units, strata, whole, _WHOLE).items():
            capped = _marked(arms[RowStatus.analysed], "cap", series.caps[test])
            summaries[test].arms = _marked(
                capped, "adjustment", series.covariates.adjustments[test]
            )
            summaries[test].outliers = series.outliers[test]
        for name, key in zip(plan.segments, plan.segment_columns, strict=True):
            for test, by_value in self._segments(self._units, strata, key).items():
                summaries[test].segments[name] = by_value
        if plan.date:
            self._fill_timeline(strata, summaries)
        if plan.measures[0].stages:
            self._fill_stages(strata, summaries)
        if plan.segments:
            self._regroup(strata, summaries)

    def _fill_timeline(self, strata: dict[str, Strata], summaries: dict[str, RawSummary]) -> None:
        by_date, by_look = self._dated_cohorts()
        for test, own in strata.items():
            summaries[test].timeline = own.timeline(by_look[test][RowStatus.analysed])
            summaries[test].intake = own.intake(by_date[test][RowStatus.analysed])

    def _dated_cohorts(self) -> tuple[Cohorts, Cohorts]:
        """Those for the checks, which see every date, and those for the timeline."""
        series = self._series.analysed
        is_cheap = self._subtotals or len(self._dates) <= MAX_LOOKS or len(series) == 1
        # Each test of a collection has its own looks, and periods cut across them.
        if is_cheap or self._plan.test or self._by_period:
            by_date = self._pass(self._units, _WHOLE, series, "entry")
            return by_date, by_date
        # The checks need the primary metric alone, so the others are summed only for each look.
        by_date = self._pass(self._units, _WHOLE, series[:1], "entry")
        (only_test,) = by_date.values()
        look = self._look(only_test[RowStatus.analysed])
        with_looks = f"(SELECT *, {look} AS look FROM {self._units}) AS units"
        return by_date, self._pass(with_looks, _WHOLE, series, "look")

    def _look(self, cohorts: list[Cohort]) -> str:
        """SQL for the first published date that includes a unit."""
        looks = set(thinned(sorted({cohort.date for cohort in cohorts if cohort.date is not None})))
        ends = {date: rank for rank, date in self._dates.items() if date in looks}.values()
        look = " ".join(f"WHEN entry <= {end} THEN {end}" for end in (_UNDATED, *ends))
        return f"CASE {look} END"

    def _fill_stages(self, strata: dict[str, Strata], summaries: dict[str, RawSummary]) -> None:
        primary = self._plan.measures[0]
        series = stages.series_of(self._plan, self._series.y[primary.name])
        for test, cohorts in self._pass(self._units, _WHOLE, series).items():
            if test in strata:
                found = stages.summarised(primary, strata[test], cohorts[RowStatus.analysed])
                summaries[test].since_exposure, summaries[test].timing = found

    def _segments(
        self, units: str, strata: dict[str, Strata], key: str
    ) -> dict[str, dict[str, Arms]]:
        return self._arms(units, strata, self._pass(units, key, self._series.analysed), key)

    def _regroup(self, strata: dict[str, Strata], summaries: dict[str, RawSummary]) -> None:
        sound = {test: summaries[test] for test in strata}
        is_merged = all(map(regrouping.has_small_segment, sound.values()))
        found = regrouping.regroup(self._plan, self._tabulator(sound), expects_merges=is_merged)
        units, keys = cross_tables.relabelled(self._plan, self._units, found)
        regrouped: dict[str, dict[int, dict[str, Arms]]] = defaultdict(dict)
        for place, (name, key) in enumerate(zip(self._plan.segments, keys, strict=True)):
            # Only the segments that gave or took units are summarised again.
            if not (changed := {label for own in found.values() for label in own.changed(place)}):
                continue
            affected = f"(SELECT * FROM {units} WHERE {among(key, changed)}) AS units"
            for test, again in self._segments(affected, strata, key).items():
                if found[test].changed(place):
                    recorded = summaries[test].segments[name].items()
                    regrouped[test][place] = {k: v for k, v in recorded if k not in changed} | again
        for test in strata:
            regrouping.apply(self._plan, summaries[test], found[test], regrouped[test])

    def _tabulator(self, summaries: dict[str, RawSummary]) -> Tabulator:
        incomplete = {name: y for name, y in self._series.y.items() if self._some_lack(name)}
        counter = UnitCounter(self._source, self._plan, self._units, incomplete, self._dates)
        return counter.tabulator(summaries)

    def _some_lack(self, metric: str) -> bool:
        return any(
            metric not in group.sums or group.sums[metric].size < group.record["units"]
            for group in self._groups
        )

    def _pass(self, units: str, key: str, series: Sequence[Series], date: str = "") -> Cohorts:
        """Sums the `units` by `key` and stratum, and by any `date` column."""
        plan, date = self._plan, date or "entry" * self._by_period
        if self._subtotals and (units, series) == (self._units, self._series.analysed):
            return self._cohorts(self._subtotals, key, date)
        keys = ["test", "arm", key, *plan.stratum_columns, *filter(None, [date])]
        groups = self._sums(units, keys, series)
        if plan.cluster:
            clusters, ratios = _by_cluster(units, keys, series)
            counts = {"units": "0", "cluster_count": "COUNT(*)"}
            groups += grouped_sums(self._source, clusters, keys, ratios, counts)
        return self._cohorts(groups, key, date)

    def _sums(self, units: str, keys: list[str], series: Sequence[Series]) -> list[Group]:
        weights = {"weight": "MIN(weight)", "most_weight": "MAX(weight)"}
        extras = weights if self._plan.weight else {}
        is_held = units == self._held  # anything joined to it would be joined again for each query
        return grouped_sums(self._source, units, keys, series, extras, is_held=is_held)

    def _cohorts(self, groups: list[Group], key: str, date: str = "") -> Cohorts:
        found: Cohorts = defaultdict(lambda: defaultdict(list))
        for group in groups:
            record, sums = group.record, dict(group.sums)
            test, arm = record["test"], record["arm"]
            if (test, arm) not in self._wanted:
                continue
            for name in group.without_x:
                mean = self._series.covariate_means.get((test, name.partition("\t")[0]), 0)
                sums[name] = sums[name].moved(1, 0, mean)
            self._inflate(test, sums)
            aggregate = Aggregate(record["units"], sums, record.get("cluster_count", 0))
            values = tuple(record.get(column, "") for column in self._plan.stratum_columns)
            entered = self._dates.get(record[date]) if date else None
            found[test][record[key]].append(
                Cohort(arm, entered, values, aggregate, _weights(record))
            )
        return found

    def _inflate(self, test: str, sums: dict[str, Sums]) -> None:
        """Marks each adjusted series, or removes it where this test's covariates were no use."""
        for name in sums.keys() & self._adjusted:
            if inflation := self._series.covariates.inflations[test].get(name.partition("\t")[0]):
                sums[name].inflation = inflation
            else:
                del sums[name]

    def _arms(
        self, units: str, strata: dict[str, Strata], cohorts: Cohorts, key: str
    ) -> dict[str, dict[Any, Arms]]:
        found = {
            test: {value: strata[test].arms(own) for value, own in by_value.items()}
            for test, by_value in cohorts.items()
            if test in strata
        }
        metrics = self._plan.experiment.metrics.items()
        wanted = {name: (self._series.y[name], metric.q) for name, metric in metrics if metric.q}
        sizes: Counter[GroupKey] = Counter()
        for test in found if wanted else ():
            for value, own in cohorts[test].items():
                for cohort in own:
                    sizes[test, value, cohort.arm] += cohort.aggregate.size
        quantiles = grouped_quantiles(self._source, units, ("test", key, "arm"), sizes, wanted)
        for name, (test, value, arm), each in quantiles:
            samples = found[test][value][arm].samples
            samples[name] = replace(samples[name], quantile=each.value, order=each.order)
        return found


def repays_holding(plan: ReadPlan, row_count: int) -> bool:
    """Whether the rows would be parsed several more times, and their numbers fit in memory."""
    ranked = sum(bool(measure.metric.q or measure.metric.cap) for measure in plan.measures)
    passes = ranked + 2 * len(plan.segments) + bool(plan.date)
    cells = row_count * (len(plan.fields) + len(plan.segments) + 4)
    return not (plan.unit or plan.cluster) and passes > 2 and 0 < cells <= _MOST_HELD_CELLS


def _weights(record: Record) -> frozenset[float]:
    return frozenset(w for key in ("weight", "most_weight") if (w := record.get(key)) is not None)


def _by_cluster(units: str, keys: list[str], series: Sequence[Series]) -> tuple[str, list[Series]]:
    """SQL for one row a cluster, and each series as the ratio of two of its totals."""
    columns, ratios = {key: key for key in keys}, []
    for number, one in enumerate(series):
        y, x = f"cluster_y{number}", f"cluster_x{number}"
        columns[y] = repeatable_sum(f"CAST({one.y} AS DOUBLE)")
        count = f"CAST(NULLIF(COUNT({one.y}), 0) AS DOUBLE)"
        columns[x] = repeatable_sum(one.x) if one.x else count
        ratios.append(Series(alternate(one.name, "clusters"), y, x))
    return f"({select(columns, units)} GROUP BY {', '.join(keys)}, cluster_id) AS clusters", ratios


def _marked(arms: Arms, key: str, by_metric: Mapping[str, object]) -> Arms:
    """Sets one field of each metric's samples."""
    for arm in arms.values():
        for name in by_metric.keys() & arm.samples.keys():
            arm.samples[name] = replace(arm.samples[name], **{key: by_metric[name]})
    return arms
