"""Summaries of data with a row, or several, for each unit."""

from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import Any

import msgspec

from generator.data import units
from generator.data.checks import checks_of, find_faults
from generator.data.dates import shown
from generator.data.drafts import Draft, thinned
from generator.data.moments import Group, Series, grouped_sums
from generator.data.plan import Measure
from generator.data.quantiles import Quantile, grouped_quantiles
from generator.data.rows import Fate, Rows
from generator.data.sql import values
from generator.data.sums import Sums, Tally
from generator.model.summaries import Arm, Arms, Look
from generator.problems import Problem

Tallies = dict[Any, dict[str, Tally]]  # by the value of a breakdown, then by arm


class UnitReduction:
    """The first pass accounts for the rows and sums each arm. Most experiments need no other."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.plan, self.source = rows, rows.plan, rows.source
        self.checks = checks_of(self.plan)
        self.units = units.unit_relation(rows, self.checks)
        self.series = [self._series(*numbered) for numbered in enumerate(self.plan.measures)]
        self.groups = grouped_sums(
            self.source, self.units, ("fate", "test", "arm"), self.series, self._census()
        )
        self.drafts: dict[str, Draft] = defaultdict(Draft)
        self._covariate_means: dict[tuple[str, str], Decimal] = {}

    def arm_spellings(self) -> Counter[str]:
        spellings: Counter[str] = Counter()
        for group in self.groups:
            spellings[group.record["arm"]] += group.record["units"]
        return spellings

    def finish(self) -> dict[str, Draft]:
        analysed = [group for group in self.groups if self._account_for(group)]
        if any(group.record["faulty"] for group in analysed):
            for test, faults in find_faults(self.rows, self.checks).items():
                self.drafts[test].faults = faults
        sound = {
            test for test, draft in self.drafts.items() if not draft.faults and not draft.problems
        }
        analysed = [group for group in analysed if group.record["test"] in sound]
        if analysed:
            self._summarise(analysed)
        return self.drafts

    def _series(self, number: int, measure: Measure) -> Series:
        y, x = f"y{number}", f"x{number}" if measure.x else None
        if measure.of:
            y = f"(CASE WHEN of{number} = 1 THEN {y} END)"
        if measure.metric.covariate:
            x = f"(CASE WHEN {y} IS NOT NULL THEN {x} END)"
        binary = measure.metric.type == "rate" and not x
        return Series(measure.name, y, x, binary, x_optional=bool(measure.metric.covariate))

    def _census(self) -> dict[str, str]:
        plan = self.plan
        least = ["place", "label", "title", "started", "weight"]
        most = ["faulty", *units.trait_columns(plan)]
        most += [f"varies_{name}" for name in units.single_valued(plan)]
        census = {name: f"MIN({name})" for name in least} | {name: f"MAX({name})" for name in most}
        census |= {"most_weight": "MAX(weight)", "row_count": "SUM(row_count)"}
        for n, measure in enumerate(plan.measures):
            if measure.of:
                census[f"outside{n}"] = f"COUNT(CASE WHEN of{n} = 0 THEN 1 END)"
            if plan.unit:
                census[f"blanks{n}"] = f"SUM(CASE WHEN y{n} IS NOT NULL THEN blanks{n} END)"
        return census

    def _account_for(self, group: Group) -> bool:
        """Counts a group's rows, and tells whether they are analysed."""
        record = group.record
        draft, fate = self.drafts[record["test"]], Fate(record["fate"])
        size, row_count = record["units"], int(record["row_count"])
        if fate == Fate.analysed and self._is_footnote(group):
            fate = Fate.skipped
        if fate != Fate.analysed:
            draft.counts[fate.name] += row_count
            draft.counts["units_in_two_arms"] += size * (fate == Fate.in_two_arms)
            return False
        draft.counts.update(analysed=size, merged=row_count - size)
        for number, measure in enumerate(self.plan.measures):
            known = record[f"size{number}"] + record.get(f"outside{number}", 0)
            draft.missing[measure.name] += size - known
            draft.partly_missing[measure.name] += int(record.get(f"blanks{number}") or 0)
        draft.note(
            self.plan,
            record["arm"],
            record | {"title": None},
            (record["weight"], record["most_weight"]),
        )
        if record["title"]:
            title = units.split_title(record["title"])
            draft.title = min(draft.title or title, title)
        for name, column in units.single_valued(self.plan).items():
            if record[f"varies_{name}"]:
                cause = f"Column '{column}' has more than one value for some units."
                remedy = (
                    "Give each unit its value from before the test, in `data.query` if need be."
                )
                draft.problems.append(Problem(cause, remedy, ("data", "unit_id")))
        return True

    def _is_footnote(self, group: Group) -> bool:
        """A line of text under the table, which would otherwise be an arm of one."""
        if not self.source.sheets or group.sums or group.record["row_count"] > 1:
            return False
        own = (group.record["test"], group.record["arm"])
        return sum(own == (g.record["test"], g.record["arm"]) for g in self.groups) == 1

    def _summarise(self, groups: list[Group]) -> None:
        plan = self.plan
        self.units = f"(SELECT * FROM {self.units} WHERE fate = {Fate.analysed:d}) AS units"
        self._learn_covariates(groups)
        uncapped = self._tallies(groups, "fate")
        caps = self._apply_caps()
        capped = self._breakdown("fate") if caps else uncapped
        for test, by_fate in self._arms(capped, "fate", only=uncapped).items():
            (arms,), (plain,) = by_fate.values(), uncapped[test].values()
            for name, arm in arms.items():
                for metric, sample in arm.samples.items():
                    if (cap := caps.get((test, metric))) is not None:
                        before = plain[name].sums[metric].sample()
                        arm.samples[metric] = msgspec.structs.replace(
                            sample, cap=cap, uncapped=before
                        )
            self.drafts[test].arms = arms
        for name, key in zip(plan.segments, units.segment_columns(plan), strict=True):
            for test, by_value in self._arms(self._breakdown(key), key, only=uncapped).items():
                self.drafts[test].segments[name] = by_value
        if plan.date and (moments := self.rows.vocabulary.moments[plan.date]):
            # A unit without a date joins at the last look, which therefore holds everyone.
            self.units = (
                f"(SELECT *, COALESCE(moment, {len(moments)}) AS entry FROM {self.units}) AS units"
            )
            for test, by_rank in self._breakdown("entry").items():
                self.drafts[test].timeline = self._looks(by_rank, [shown(m) for m in moments])

    def _learn_covariates(self, groups: list[Group]) -> None:
        """A unit that lacks a covariate gets the mean of all arms, which adjusts it by nothing."""
        pooled: dict[tuple[str, str], Sums] = {}
        for group in groups:
            for name, sums in group.sums.items():
                if (0, 1) in sums.powers and name not in group.without_x:
                    key = (group.record["test"], name)
                    pooled[key] = pooled[key] + sums if key in pooled else sums
        self._covariate_means = {
            key: Decimal(float(Decimal(sums[0, 1]) / sums.size)) for key, sums in pooled.items()
        }

    def _apply_caps(self) -> dict[tuple[str, str], float]:
        """One cap for all of a test's arms, taken among the values that are not zero."""
        caps: dict[tuple[str, str], float] = {}
        for n, (measure, series) in enumerate(zip(self.plan.measures, self.series, strict=True)):
            if not measure.metric.cap:
                continue
            nonzero = f"NULLIF({series.y}, 0)"
            found = grouped_quantiles(
                self.source, self.units, ["test"], nonzero, measure.metric.cap
            )
            if by_test := [(test, quantile.value) for (test,), quantile in found.items()]:
                caps |= {(test, measure.name): cap for test, cap in by_test}
                lowered = (
                    f"CASE WHEN {series.y} > cap AND {series.y} <> 0 THEN cap ELSE {series.y} END"
                )
                table = values("caps", ("tested", "cap"), by_test)
                self.units = f"""(SELECT units.*, {lowered} AS capped{n}
                    FROM {self.units} LEFT JOIN {table} ON tested = test) AS units"""
                self.series[n] = replace(series, y=f"capped{n}")
        return caps

    def _breakdown(self, key: str) -> dict[str, Tallies]:
        groups = grouped_sums(self.source, self.units, ("test", "arm", key), self.series, {})
        return self._tallies(groups, key)

    def _tallies(self, groups: list[Group], key: str) -> dict[str, Tallies]:
        found: dict[str, Tallies] = defaultdict(lambda: defaultdict(lambda: defaultdict(Tally)))
        for group in groups:
            test, arm = group.record["test"], group.record["arm"]
            if arm in self.drafts[test].facts:
                sums = dict(group.sums)
                for name in group.without_x:
                    sums[name] = sums[name].moved(1, 0, self._covariate_means.get((test, name), 0))
                found[test][group.record[key]][arm].add(Tally(group.record["units"], sums))
        return found

    def _arms(
        self, tallies: dict[str, Tallies], key: str, only: dict[str, Tallies]
    ) -> dict[str, dict[str, Arms]]:
        quantiles: dict[str, dict[tuple[str, ...], Quantile]] = {
            series.name: grouped_quantiles(
                self.source, self.units, ("test", key, "arm"), series.y, q
            )
            for measure, series in zip(self.plan.measures, self.series, strict=True)
            if (q := measure.metric.q)
        }

        def arm(group: tuple[str, ...], tally: Tally) -> Arm:
            samples = tally.samples()
            for name in quantiles.keys() & samples.keys():
                found = quantiles[name][group]
                samples[name] = msgspec.structs.replace(
                    samples[name], quantile=found.value, order=found.order
                )
            return Arm(
                tally.size, {s.name: samples[s.name] for s in self.series if s.name in samples}
            )

        return {
            test: {
                value: {name: arm((test, value, name), tally) for name, tally in arms.items()}
                for value, arms in tallies[test].items()
            }
            for test in only
        }

    def _looks(self, by_rank: Tallies, dates: list[str | float]) -> list[Look]:
        ranks = sorted(by_rank)
        dated = [rank for rank in ranks if 0 <= rank < len(dates)]
        published, looks = thinned(dated), []
        merged = [
            s.name for s, m in zip(self.series, self.plan.measures, strict=True) if not m.metric.q
        ]
        running: dict[str, Tally] = defaultdict(Tally)
        for rank in dated:
            for part in [rank, len(dates)] if rank == dated[-1] else [rank]:
                for arm, tally in by_rank.get(part, {}).items():
                    running[arm].add(tally)
            if rank in published:
                arms = {
                    arm: Arm(
                        t.size, {name: t.sums[name].sample() for name in merged if name in t.sums}
                    )
                    for arm, t in running.items()
                }
                looks.append(Look(dates[rank], arms))
        return looks
