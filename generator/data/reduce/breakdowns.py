"""Units summarised by arm, by segment and over time, with caps and quantiles."""

import dataclasses
from collections import defaultdict
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from generator.data.parse.dates import shown
from generator.data.reduce import units
from generator.data.reduce.drafts import Draft, thinned
from generator.data.reduce.moments import Group, grouped_sums
from generator.data.reduce.quantiles import grouped_quantiles
from generator.data.reduce.rows import Fate, Rows
from generator.data.reduce.sums import Sums, Tally
from generator.data.sql import values
from generator.model.summaries import Arm, Arms, Look

Tallies = dict[Any, dict[str, Tally]]  # by the value of a breakdown, then by arm
_WHOLE = "fate"  # as a breakdown it has one value, since only analysed rows are left


class Breakdowns:
    def __init__(self, rows: Rows, relation: str, groups: list[Group]) -> None:
        """`groups` are the first pass's, for the arms to summarise."""
        self._rows, self._plan, self._groups = rows, rows.plan, groups
        self._units = f"(SELECT * FROM {relation} WHERE fate = {Fate.analysed:d}) AS units"
        self._series = units.series_of(rows.plan)
        self._wanted = {(group.record["test"], group.record["arm"]) for group in groups}
        self._covariate_means = _covariate_means(groups)

    def fill(self, drafts: dict[str, Draft]) -> None:
        plan = self._plan
        uncapped = self._tallies(self._groups, _WHOLE)
        caps = self._apply_caps()
        for test, whole in self._arms(self._pass(_WHOLE) if caps else uncapped, _WHOLE).items():
            drafts[test].arms = whole[Fate.analysed]
            for name, arm in drafts[test].arms.items():
                for metric in caps.get(test, {}).keys() & arm.samples.keys():
                    before = uncapped[test][Fate.analysed][name].sums[metric].sample()
                    cap = caps[test][metric]
                    arm.samples[metric] = replace(arm.samples[metric], cap=cap, uncapped=before)
        for name, key in zip(plan.segments, plan.segment_columns, strict=True):
            for test, by_value in self._arms(self._pass(key), key).items():
                drafts[test].segments[name] = by_value
        if plan.date:
            dates = [shown(moment) for moment in self._rows.vocabulary.moments[plan.date]]
            entry = f"COALESCE(moment, {len(dates)}) AS entry"
            self._units = f"(SELECT *, {entry} FROM {self._units}) AS units"
            for test, by_entry in self._pass("entry").items():
                drafts[test].timeline = self._looks(by_entry, dates)

    def _apply_caps(self) -> dict[str, dict[str, float]]:
        """One cap for all of a test's arms, taken among the values that are not zero."""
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

    def _pass(self, key: str) -> dict[str, Tallies]:
        keys = ("test", "arm", key)
        return self._tallies(
            grouped_sums(self._rows.source, self._units, keys, self._series, {}), key
        )

    def _tallies(self, groups: list[Group], key: str) -> dict[str, Tallies]:
        found: dict[str, Tallies] = defaultdict(lambda: defaultdict(lambda: defaultdict(Tally)))
        for group in groups:
            test, arm = group.record["test"], group.record["arm"]
            if (test, arm) in self._wanted:
                sums = dict(group.sums)
                for name in group.without_x:
                    sums[name] = sums[name].moved(1, 0, self._covariate_means.get((test, name), 0))
                found[test][group.record[key]][arm].add(Tally(group.record["units"], sums))
        return found

    def _arms(self, tallies: dict[str, Tallies], key: str) -> dict[str, dict[Any, Arms]]:
        source, keys = self._rows.source, ("test", key, "arm")
        quantiles = {
            series.name: grouped_quantiles(source, self._units, keys, series.y, measure.metric.q)
            for measure, series in zip(self._plan.measures, self._series, strict=True)
            if measure.metric.q
        }

        def arm(group: tuple[Any, ...], tally: Tally) -> Arm:
            samples = tally.samples(series.name for series in self._series)
            for name in quantiles.keys() & samples.keys():
                found = quantiles[name][group]
                samples[name] = replace(samples[name], quantile=found.value, order=found.order)
            return Arm(tally.size, samples)

        return {
            test: {
                value: {name: arm((test, value, name), tally) for name, tally in arms.items()}
                for value, arms in by_value.items()
            }
            for test, by_value in tallies.items()
        }

    def _looks(self, by_entry: Tallies, dates: list[str | float]) -> list[Look]:
        """Units without a date join at the last look, which therefore holds everyone."""
        undated = by_entry.pop(len(dates), {})
        ranks = sorted(by_entry)
        published, looks = thinned(ranks), []
        names = [measure.name for measure in self._plan.measures if not measure.metric.q]
        running: dict[str, Tally] = defaultdict(Tally)
        for rank in ranks:
            for arm, tally in [
                *by_entry[rank].items(),
                *(undated.items() if rank == ranks[-1] else ()),
            ]:
                running[arm].add(tally)
            if rank in published:
                arms = {
                    arm: Arm(tally.size, tally.samples(names)) for arm, tally in running.items()
                }
                looks.append(Look(dates[rank], arms))
        return looks


def _covariate_means(groups: list[Group]) -> dict[tuple[str, str], Decimal]:
    """A unit that lacks a covariate gets its mean over all arms, which adjusts it by nothing."""
    pooled: dict[tuple[str, str], Sums] = {}
    for group in groups:
        for name, sums in group.sums.items():
            if (0, 1) in sums.powers and name not in group.without_x:
                key = (group.record["test"], name)
                pooled[key] = pooled[key] + sums if key in pooled else sums
    return {key: Decimal(sums[0, 1]) / sums.size for key, sums in pooled.items()}
