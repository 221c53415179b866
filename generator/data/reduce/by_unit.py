"""Data with a row, or several, for each unit: the pass that accounts for rows and sums each arm."""

from collections import Counter, defaultdict

from generator.data.guards.blanks import doubtful_blanks
from generator.data.guards.cells import checks_of, find_faults
from generator.data.reduce import units
from generator.data.reduce.breakdowns import Breakdowns, repays_holding
from generator.data.reduce.moments import Group, grouped_sums
from generator.data.reduce.rows import Rows, RowStatus
from generator.data.reduce.strata import cluster_across_strata
from generator.data.reduce.summaries import RawSummary
from generator.data.sql import identifier
from generator.problems import Problem


class UnitReduction:
    """Counts and sums the rows in one pass. Segments, dates and caps take further passes."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._plan = rows, rows.plan
        self._checks = checks_of(rows.plan)
        self._units, self._spellings = units.unit_relation(rows, self._checks)
        # Where the number of rows is known already, one parse serves the first pass too.
        is_filtered = rows.plan.keep or rows.plan.data.where
        self._is_held = not is_filtered and repays_holding(rows.plan, rows.vocabulary.kept_rows)
        if self._is_held:
            self._units = f"{rows.source.hold(f'SELECT * FROM {self._units}')} AS units"
        keys = ("status", "test", "arm") if rows.plan.test else ("status", "arm")
        series = units.series_of(rows.plan)
        self._groups = grouped_sums(
            rows.source, self._units, keys, series, self._row_aggregates(), is_held=self._is_held
        )
        self._missing: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)  # by test
        self._arm_sizes: Counter[tuple[str, str]] = Counter()
        for record in (group.record for group in self._groups):
            if record["status"] == RowStatus.analysed:
                self._arm_sizes[record["test"], record["arm"]] += record["units"]

    def arm_spellings(self) -> Counter[str]:
        if self._spellings is not None:
            return self._spellings
        return Counter({arm: size for (_, arm), size in self._arm_sizes.items()})

    def extremes(self) -> set[float]:
        """The least and greatest value of every metric in every arm."""
        ranges = (axes for group in self._groups for axes in group.ranges.values())
        found = {end for axes in ranges for ends in axes for end in ends}
        ends = (group.record[name] for group in self._groups for name in self._covariate_ends())
        return found | {end for end in ends if end is not None}

    def _covariate_ends(self) -> dict[str, str]:
        names = [self._plan.name_of(f) for f in self._plan.covariates if not f.is_category]
        return {f"{end}_{name}": f"{end}({name})" for name in names for end in ("min", "max")}

    def summaries(self) -> dict[str, RawSummary]:
        summaries: dict[str, RawSummary] = defaultdict(RawSummary)
        analysed = [g for g in self._groups if self._account_for(g, summaries[g.record["test"]])]
        # A fault may be why a unit is in two arms, as when its id was rounded.
        crossed = [g for g in self._groups if g.record["status"] == RowStatus.in_two_arms]
        if any(group.record["faulty"] for group in (*analysed, *crossed)):
            for test, faults in find_faults(self._rows, self._checks).items():
                summaries[test].faults = faults
        failed = {test for test, summary in summaries.items() if summary.faults or summary.problems}
        if sound := [group for group in analysed if group.record["test"] not in failed]:
            Breakdowns(self._rows, self._units, sound, self._is_held).fill(summaries)
        for test, summary in summaries.items():
            summary.problems += doubtful_blanks(self._plan, summary, self._missing[test])
        return summaries

    def _row_aggregates(self) -> dict[str, str]:
        plan = self._plan
        most = ["faulty", *plan.trait_columns]
        most += [f"varies_{name}" for name in units.single_valued(plan)]
        most += ["rows_differ"] if plan.unit else []
        most += ["splits_cluster"] if plan.cluster else []
        most += ["last_moment"] if plan.date else []
        census = {name: f"MIN({name})" for name in plan.detail_columns}
        census |= {name: f"MAX({name})" for name in most}
        census |= {name: f"SUM({name})" for name in plan.count_columns}
        census |= self._covariate_ends()
        if not plan.test:
            census["test"] = "''"
        if plan.weight:
            census["most_weight"] = "MAX(weight)"
        if plan.unit:
            census["row_count"] = "SUM(row_count)"
        for n, measure in enumerate(plan.measures):
            if measure.of:
                census[f"outside{n}"] = f"COUNT(CASE WHEN of{n} = 0 THEN 1 END)"
            if plan.unit:
                census[f"blanks{n}"] = f"SUM(CASE WHEN y{n} IS NOT NULL THEN blanks{n} END)"
                census[f"all_blanks{n}"] = f"SUM(blanks{n})"
        return census

    def _account_for(self, group: Group, summary: RawSummary) -> bool:
        """Counts a group's rows, and tells whether they are analysed."""
        record, size = group.record, group.record["units"]
        status, row_count = RowStatus(record["status"]), int(record.get("row_count") or size)
        if status == RowStatus.analysed and self._is_footnote(group):
            status = RowStatus.skipped
        if status != RowStatus.analysed:
            summary.counts[status.name] += row_count
            summary.counts["units_in_two_arms"] += size if status == RowStatus.in_two_arms else 0
            return False
        summary.counts.update(analysed=size, merged=row_count - size)
        for number, measure in enumerate(self._plan.measures):
            sums = group.sums.get(measure.name)
            known = (sums.size if sums else 0) + record.get(f"outside{number}", 0)
            still_open = int(record.get(self._plan.open_columns.get(measure.name, ""), 0))
            summary.open[measure.name] += still_open
            summary.missing[measure.name] += size - known - still_open
            self._missing[record["test"]][measure.name, record["arm"]] += size - known - still_open
            summary.partly_missing[measure.name] += int(record.get(f"blanks{number}") or 0)
            summary.blank_rows[measure.name] += int(record.get(f"all_blanks{number}", size - known))
        for log, read in (self._rows.events.rows_read if self._rows.events else {}).items():
            columns = self._plan.event_columns[log]
            counts = summary.events.setdefault(log, Counter(read=read))
            counts.update({count: int(record[column]) for count, column in columns.items()})
        summary.rows_differ |= bool(record.get("rows_differ"))
        summary.note(self._plan, record)
        for name, column in units.single_valued(self._plan).items():
            if record[f"varies_{name}"]:
                summary.problems.append(self._varying(column))
        if record.get("splits_cluster"):
            summary.problems.append(cluster_across_strata(self._plan))
        return True

    def _varying(self, column: str) -> Problem:
        plan, name = self._plan, identifier(column)
        assert plan.unit
        remedy = "Give each unit its value from before the test, with `data.query`."
        if plan.date and not plan.data.query:
            first = f"arg_min({name}, {identifier(plan.date.name)})"
            remedy = (
                "To give each unit its first value, add to `data`: query: SELECT * REPLACE "
                f"({first} OVER (PARTITION BY {identifier(plan.unit.name)}) AS {name}) FROM data"
            )
        cause = f"Column '{column}' has more than one value for some units."
        return Problem(cause, remedy, ("data", "unit_id"))

    def _is_footnote(self, group: Group) -> bool:
        """Whether a group is a line of text under the table, and not an arm of one unit."""
        alone = self._arm_sizes[group.record["test"], group.record["arm"]] == 1
        filled = {m.name for m in self._plan.measures if m.metric.blank == "zero"}
        empty = all(name in filled and not sums[1, 0] for name, sums in group.sums.items())
        return alone and empty and bool(self._rows.source.sheets) and not self._rows.events
