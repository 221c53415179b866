"""Units summarised by arm, by segment and over time, with caps and quantiles."""

import dataclasses
from collections import defaultdict
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from generator.data.parse.dates import shown
from generator.data.reduce import units
from generator.data.reduce.moments import Group, grouped_sums
from generator.data.reduce.quantiles import grouped_quantiles
from generator.data.reduce.rows import Rows, RowStatus
from generator.data.reduce.summaries import RawSummary, thinned
from generator.data.reduce.sums import Aggregate, Sums
from generator.data.sql import values
from generator.model.summaries import Arm, Arms, Look

Aggregates = dict[Any, dict[str, Aggregate]]  # by the value of a breakdown, then by arm
_WHOLE = "status"  # as a breakdown it has one value, since only analysed rows are left


class Breakdowns:
    def __init__(self, rows: Rows, relation: str, groups: list[Group]) -> None:
        """Starts from the first pass's `groups`, and covers only their arms."""
        self._rows, self._plan, self._groups = rows, rows.plan, groups
        self._units = f"(SELECT * FROM {relation} WHERE status = {RowStatus.analysed:d}) AS units"
        self._series = units.series_of(rows.plan)
        self._wanted = {(group.record["test"], group.record["arm"]) for group in groups}
        self._covariate_means = _covariate_means(groups)

    def fill(self, summaries: dict[str, RawSummary]) -> None:
        plan = self._plan
        uncapped = self._aggregates(self._groups, _WHOLE)
        caps = self._apply_caps()
        for test, whole in self._arms(self._pass(_WHOLE) if caps else uncapped, _WHOLE).items():
            summaries[test].arms = whole[RowStatus.analysed]
            for name, arm in summaries[test].arms.items():
                for metric in caps.get(test, {}).keys() & arm.samples.keys():
                    before = uncapped[test][RowStatus.analysed][name].sums[metric].sample()
                    cap = caps[test][metric]
                    arm.samples[metric] = replace(arm.samples[metric], cap=cap, uncapped=before)
        for name, key in zip(plan.segments, plan.segment_columns, strict=True):
            for test, by_value in self._arms(self._pass(key), key).items():
                summaries[test].segments[name] = by_value
        if plan.date:
            dates = [shown(moment) for moment in self._rows.vocabulary.moments[plan.date]]
            entry = f"COALESCE(moment, {len(dates)}) AS entry"
            self._units = f"(SELECT *, {entry} FROM {self._units}) AS units"
            for test, by_entry in self._pass("entry").items():
                summaries[test].timeline = self._looks(by_entry, dates)

    def _apply_caps(self) -> dict[str, dict[str, float]]:
        """Winsorises each capped metric at one quantile of all arms' nonzero values."""
        caps: dict[str, dict[str, float]] = defaultdict(dict)
        for number, measure in enumerate(self._plan.measures):
            y, q = self._series[number].y, measure.metric.cap
            if not q:
                continue
            found = grouped_quantiles(
                self._rows.source, self._units, ["test"], f"NULLIF({y}, 0)", q
            )
            by_test = [(test, quantile.value) for (test,), quantile in found.items()]
            for test, cap in by_test:
                caps[test][measure.name] = cap
            if by_test:
                capped, table = f"capped{number}", values("caps", ("tested", "cap"), by_test)
                lowered = f"CASE WHEN {y} > cap AND {y} <> 0 THEN cap ELSE {y} END"
                self._units = f"""(SELECT units.*, {lowered} AS {capped}
                    FROM {self._units} LEFT JOIN {table} ON tested = test) AS units"""
                self._series[number] = dataclasses.replace(self._series[number], y=capped)
        return caps

    def _pass(self, key: str) -> dict[str, Aggregates]:
        keys = ("test", "arm", key)
        groups = grouped_sums(self._rows.source, self._units, keys, self._series, {})
        return self._aggregates(groups, key)

    def _aggregates(self, groups: list[Group], key: str) -> dict[str, Aggregates]:
        found: dict[str, Aggregates] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(Aggregate))
        )
        for group in groups:
            test, arm = group.record["test"], group.record["arm"]
            if (test, arm) in self._wanted:
                sums = dict(group.sums)
                for name in group.without_x:
                    sums[name] = sums[name].moved(1, 0, self._covariate_means.get((test, name), 0))
                found[test][group.record[key]][arm].add(Aggregate(group.record["units"], sums))
        return found

    def _arms(self, aggregates: dict[str, Aggregates], key: str) -> dict[str, dict[Any, Arms]]:
        source, keys = self._rows.source, ("test", key, "arm")
        quantiles = {
            series.name: grouped_quantiles(source, self._units, keys, series.y, measure.metric.q)
            for measure, series in zip(self._plan.measures, self._series, strict=True)
            if measure.metric.q
        }

        def arm(group: tuple[Any, ...], aggregate: Aggregate) -> Arm:
            samples = aggregate.samples(series.name for series in self._series)
            for name in quantiles.keys() & samples.keys():
                found = quantiles[name][group]
                samples[name] = replace(samples[name], quantile=found.value, order=found.order)
            return Arm(aggregate.size, samples)

        return {
            test: {
                value: {name: arm((test, value, name), own) for name, own in arms.items()}
                for value, arms in by_value.items()
            }
            for test, by_value in aggregates.items()
        }

    def _looks(self, by_entry: Aggregates, dates: list[str | float]) -> list[Look]:
        """The cumulative summaries at each date. Units without a date join at the last."""
        undated = by_entry.pop(len(dates), {})
        ranks = sorted(by_entry)
        published, looks = thinned(ranks), []
        names = [measure.name for measure in self._plan.measures if not measure.metric.q]
        running: dict[str, Aggregate] = defaultdict(Aggregate)
        for rank in ranks:
            joining = undated if rank == ranks[-1] else {}
            for arm, aggregate in [*by_entry[rank].items(), *joining.items()]:
                running[arm].add(aggregate)
            if rank in published:
                arms = {arm: Arm(own.size, own.samples(names)) for arm, own in running.items()}
                looks.append(Look(dates[rank], arms))
        return looks


def _covariate_means(groups: list[Group]) -> dict[tuple[str, str], Decimal]:
    """Each covariate's mean over all arms, which stands in where a unit lacks it."""
    pooled: dict[tuple[str, str], Sums] = {}
    for group in groups:
        for name, sums in group.sums.items():
            if (0, 1) in sums.powers and name not in group.without_x:
                key = (group.record["test"], name)
                pooled[key] = pooled[key] + sums if key in pooled else sums
    return {key: Decimal(sums[0, 1]) / sums.size for key, sums in pooled.items()}
