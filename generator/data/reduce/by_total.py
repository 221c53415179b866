"""Summaries of data whose rows are totals. They are summaries already, so they are only added."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from generator.data.guards.blanks import blank_totals
from generator.data.guards.cells import checks_of
from generator.data.guards.double_counting import DoubleCounting
from generator.data.guards.late_counts import excuse_late_counts
from generator.data.guards.missing_codes import codes_in_totals
from generator.data.guards.total_rows import TotalRows
from generator.data.reduce import regrouping
from generator.data.reduce.cross_tables import of_groups
from generator.data.reduce.regrouping import Regrouping
from generator.data.reduce.rows import Rows, RowStatus
from generator.data.reduce.strata import Strata
from generator.data.reduce.summaries import RawSummary
from generator.data.reduce.total_cohorts import (
    TotalCohorts,
    latest_totals,
    without_crossed_clusters,
)
from generator.data.reduce.total_sums import TotalsRow, TotalSums
from generator.data.source import Record
from generator.data.sql import select
from generator.model.limits import MAX_TOTAL_ROWS
from generator.model.summaries import Arm, Arms, Look
from generator.problems import Problem, ProblemError


def reduce_totals(rows: Rows) -> dict[str, RawSummary]:
    return _TotalsReduction(rows).summaries()


class _TotalsReduction:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.plan = rows, rows.plan
        assert self.plan.size
        self.size = self.plan.name_of(self.plan.size)
        self.numbers = [self.plan.name_of(field) for field in self.plan.fields]
        self.sums = TotalSums(self.plan)
        self.checks = checks_of(self.plan)
        self.total_rows = TotalRows(self.plan, rows.source)
        self.double_counting = DoubleCounting(rows)

    def summaries(self) -> dict[str, RawSummary]:
        summaries: dict[str, RawSummary] = defaultdict(RawSummary)
        by_test = defaultdict(list)
        for record in self._fetch():
            by_test[record["test"]].append(record)
        if self.plan.keep or self.plan.data.where:
            counting = f"""SELECT test, COUNT(*) AS row_count FROM {self.rows.relation}
                WHERE status = {RowStatus.filtered:d} GROUP BY test"""
            for record in self.rows.source.fetch(counting):
                summaries[record["test"]].counts["filtered"] = record["row_count"]
        while by_test:
            test, records = by_test.popitem()
            summary = summaries[test]
            try:
                analysed = self._rows_to_analyse(records, summary)
                if analysed and not summary.faults:
                    added = self.double_counting.to_add(analysed)
                    summary.counts["skipped"] += len(analysed) - len(added)
                    self._summarise(added, summary)
                    summary.problems += blank_totals(self.plan, added)
                    summary.problems += codes_in_totals(self.plan, added)
            except ProblemError as error:
                summary.problems += error.problems
        for test, problem in self.double_counting.running_tests().items():
            summaries[test].problems.append(problem)
        return summaries

    def _fetch(self) -> Iterable[Record]:
        plan = self.plan
        names = ["status", "test", "arm", *self.numbers, *plan.detail_columns]
        names += [*plan.subgroup_columns, *plan.trait_columns]
        faults = " ".join(
            f"WHEN {check.condition} THEN '{number} ' || {check.example}"
            for number, check in enumerate(self.checks)
        )
        columns = {name: name for name in names} | self.double_counting.columns
        columns |= {"marks": self.total_rows.marks, "fault": f"CASE {faults} END"}
        query = f"{select(columns, self.rows.relation)} WHERE status <> {RowStatus.filtered:d}"
        records = self.rows.source.fetch(f"{query} LIMIT {MAX_TOTAL_ROWS + 1}")
        for count, record in enumerate(records):
            if count == MAX_TOTAL_ROWS:
                cause = f"There are over {MAX_TOTAL_ROWS:,} rows of totals, which is the limit."
                remedy = "Add them up with GROUP BY in `data.query`."
                raise ProblemError(Problem(cause, remedy, ("data", "size")))
            yield record

    def _rows_to_analyse(self, records: list[Record], summary: RawSummary) -> list[Record]:
        """The rows to analyse. The others are counted, and any faults noted."""
        numbered = [r for r in records if any(r[name] is not None for name in self.numbers)]
        placed = [record for record in numbered if record["status"] == RowStatus.analysed]
        unplaced = [record for record in numbered if record["status"] == RowStatus.no_arm]
        if not placed and sum(record["status"] == RowStatus.analysed for record in records) > 1:
            raise ProblemError(Problem("Its rows have no numbers.", "Check the export.", ("data",)))
        analysed = self.total_rows.without_totals(placed)
        unplaced = self.total_rows.without_arm(unplaced, analysed)
        if self.plan.arm and analysed and len(unplaced) >= len(analysed):
            cause = f"Half of the rows or more have no arm in column '{self.plan.arm.name}'."
            remedy = "Write the arm on every row, or choose the rows to use with `data.keep`."
            raise ProblemError(Problem(cause, remedy, ("data", "variant")))
        skipped = len(records) - len(analysed) - len(unplaced)
        if self.plan.cluster:
            analysed = without_crossed_clusters(self.plan, analysed, summary)
        summary.counts.update(no_arm=len(unplaced), skipped=skipped)
        if not self.plan.arm:
            for number, record in enumerate(sorted(analysed, key=lambda record: record["place"])):
                record["arm"] = _letters(number)
        excuse_late_counts(self.plan, self.checks, analysed)
        for record in analysed:
            summary.note(self.plan, record)
            if record["fault"]:
                number, _, example = record["fault"].partition(" ")
                summary.faults.setdefault(self.checks[int(number)], set()).add(example)
                summary.faulty_arms[example] = record["arm"]
        return analysed

    def _summarise(self, records: list[Record], summary: RawSummary) -> None:
        plan, keys = self.plan, ["arm", *self.plan.subgroup_columns]
        totals = [
            TotalsRow(
                tuple(map(row.__getitem__, keys)),
                row.get("moment"),
                int(row[self.size] or 0),
                (row,),
                row.get("weight"),
            )
            for row in records
        ]
        counted = latest_totals(totals) if plan.data.cumulative else totals
        summary.counts.update(analysed=len(counted), merged=len(totals) - len(counted))
        summary.missing.update(self.sums.blanks(counted))
        moments = self.rows.vocabulary.moments[plan.date] if plan.date else []
        cohorts = TotalCohorts(plan, self.sums, totals, moments)
        whole = cohorts.whole()
        strata = Strata(plan, whole, active=cohorts.is_stratified)

        summary.arms = self._possible(strata.arms(whole))
        summary.timeline = [
            Look(each.at, self._possible(each.arms)) for each in strata.timeline(whole)
        ]
        summary.intake = strata.intake(whole)
        if plan.segments:
            self._fill_segments(cohorts, strata, summary)

    def _possible(self, arms: Arms) -> Arms:
        """A part of an arm may hold successes that came late, and not their units."""
        rates = [measure.name for measure in self.plan.measures if measure.metric.kind.is_rate]

        def limited(arm: Arm) -> Arm:
            samples = {
                name: replace(own, total=own.size)
                if name in rates and own.total > own.size
                else own
                for name, own in arm.samples.items()
            }
            strata = {key: limited(own) for key, own in arm.strata.items()}
            return replace(arm, samples=samples, strata=strata)

        return {name: limited(arm) for name, arm in arms.items()}

    def _fill_segments(self, cohorts: TotalCohorts, strata: Strata, summary: RawSummary) -> None:
        plan, counted = self.plan, cohorts.counted()

        def column(place: int, moves: Regrouping) -> dict[str, Arms]:
            by_label = cohorts.by_segment(lambda subgroup: moves.relabelled(subgroup[1:])[place])
            return {label: self._possible(strata.arms(own)) for label, own in by_label}

        summary.segments = {name: column(n, Regrouping()) for n, name in enumerate(plan.segments)}
        found = regrouping.regroup(
            plan, lambda so_far, pairs: {"": of_groups(counted, so_far[""], pairs)}
        )[""]
        moved = {move.column for move in found.moves}
        regrouping.apply(plan, summary, found, {place: column(place, found) for place in moved})


def _letters(number: int) -> str:
    """A, B, ..., Z, AA, as a spreadsheet names its columns."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)
