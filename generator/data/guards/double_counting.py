"""Lets rows of totals be added up only where the data rules out that they count the same units."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, pairwise

from generator.data.guards import running_totals
from generator.data.guards.equal_totals import has_twins
from generator.data.guards.labelled_rows import (
    LEAST_TELLING_SIZE,
    Label,
    LabelledRow,
    LabelledRows,
    Labeller,
    extent,
    grouped,
    slots_of,
)
from generator.data.guards.shared_units import Doubt, overlapping_periods, repeated_views
from generator.data.parse.vocabulary import tidied
from generator.data.plan import ReadPlan
from generator.data.reduce.rows import Rows
from generator.data.source import Record
from generator.data.sql import row_for_each_unit
from generator.problems import Problem, ProblemError

_KEEP = "If each row counts different units, set `data.duplicates: keep`."
_KEEP_THE_REST = "If not, delete the copies from the data, and set `data.duplicates: keep`."
_DROP = "Set `data.duplicates: drop` to count each once."
_KEY = ("data", "size")
_LEAST_DATES_ALONE = 8  # to doubt one test of a collection whose others are not running totals


class DoubleCounting:
    def __init__(self, parsed: Rows) -> None:
        self._plan, self._labeller = parsed.plan, Labeller(parsed.plan, parsed.source)
        self._moments = parsed.vocabulary.moments[parsed.plan.date] if parsed.plan.date else []
        self._dated_tests = 0
        self._running: dict[str, int] = {}  # the tests that may be running totals, and their dates
        self.columns = {"cells": self._labeller.cells}  # needed besides the parsed row

    def to_add(self, records: list[Record]) -> list[Record]:
        """One test's rows less the duplicates that the definition drops, unless in doubt."""
        plan, data = self._plan, self._plan.data
        assert plan.size
        size = plan.size.column.name
        if not plan.arm:
            return self._without_copied_arms(records)
        if len({record["arm"] for record in records}) == len(records):
            return records
        rows = self._without_duplicates(self._labeller.label(records))
        _refuse_frequency_table(rows, size)
        if data.duplicates != "keep":
            self._refuse(_duplicates(plan, rows))
        if data.cumulative is None or (data.cumulative and data.duplicates != "keep"):
            running_totals.refuse_other_running_totals(plan, rows)
        if data.duplicates != "keep":
            self._refuse(chain(overlapping_periods(plan, rows), repeated_views(rows, size)))
        dates = len({row.moment for row in rows} - {None})
        if data.cumulative:
            running_totals.refuse_falling_totals(rows, self._moments)
        elif data.cumulative is None and dates > 1:
            self._dated_tests += 1
            if running_totals.runs_over_dates(rows):
                self._running[records[0]["test"]] = dates
        return [row.record for row in rows]

    def running_tests(self) -> dict[str, Problem]:
        """Once every test is seen, those in doubt. One export is all running totals or none."""
        problem = running_totals.undeclared_running_totals()
        if 2 * len(self._running) > self._dated_tests:
            raise ProblemError(problem)
        return {test: problem for test, n in self._running.items() if n >= _LEAST_DATES_ALONE}

    def _refuse(self, doubts: Iterable[Doubt]) -> None:
        keep = _KEEP_THE_REST if self._plan.data.duplicates == "drop" else _KEEP
        for cause, remedy in doubts:
            raise ProblemError(Problem(cause, f"{remedy} {keep}", _KEY))

    def _without_copied_arms(self, records: list[Record]) -> list[Record]:
        """Where each row is an arm, a copy would be one more arm."""
        names = ["cells", *map(self._plan.name_of, self._plan.fields)]
        copies = grouped(records, lambda record: tuple(map(record.get, names)))
        if self._plan.data.duplicates in ("drop", "largest"):
            return [min(own, key=lambda record: record["place"]) for own in copies]
        if not self._plan.data.duplicates and len(copies) > 1 and min(map(len, copies)) > 1:
            self._refuse([("Every row is there twice, as when rows are pasted twice.", _DROP)])
        return records

    def _without_duplicates(self, rows: LabelledRows) -> LabelledRows:
        plan = self._plan
        if plan.data.duplicates == "drop":
            return _without_copies(plan, rows)
        if plan.data.duplicates == "largest":
            versions = grouped(rows, _identity)
            if plan.date and len(versions) == len(rows):  # told apart by when they were taken
                times = [label for label, _ in running_totals.running_labels(plan, rows)]
                versions = grouped(rows, lambda row: _identity(row, *times))
            return [max(own, key=extent) for own in versions]
        return rows


def _identity(row: LabelledRow, *ignored: Label) -> Hashable:
    return row.arm, row.subgroup, row.moment, row.labels_except(*ignored)


def _refuse_frequency_table(rows: LabelledRows, size: str) -> None:
    """Refuses rows that count the units with each value, where a value would pass for a total."""
    if len(rows[0].counts) < 2 or (rows[0].labels and max(row.size for row in rows) < 100):
        return
    if all(row.counts[1] != 1 for row in rows):
        return
    by_arm = [own for arms in slots_of(rows) for own in arms]
    for groups in filter(None, (by_arm, grouped(rows, _identity))):
        values = [sorted(row.counts[1] or 0 for row in own) for own in groups]
        if all(own == [0, 1] for own in values):
            cause = "Each arm has one row with 0 and one with 1, as if they counted no and yes."
            raise ProblemError(Problem(cause, "If so, give the metric `success: 1`.", _KEY))
    if all(len(set(own)) == len(own) > 2 and own[:2] == [0, 1] for own in values):
        cause = "Each arm has a row with 0, a row with 1 and so on, as if each counted the units "
        remedy = f"If so, replace `size` with `query: {row_for_each_unit(size)}`."
        raise ProblemError(Problem(f"{cause}with that value.", remedy, _KEY))


def _without_copies(plan: ReadPlan, rows: LabelledRows) -> LabelledRows:
    numbers = list(map(plan.name_of, plan.fields))
    copies = grouped(rows, lambda row: (_identity(row), *map(row.record.get, numbers)))
    return [own[0] for own in copies]


def _duplicates(plan: ReadPlan, rows: LabelledRows) -> Iterator[Doubt]:
    if not (doubtful := _not_told_apart(rows)):
        return
    arm = tidied(min(own[0].arm for own in doubtful))
    date = " for one date" if plan.date else ""
    once = _without_copies(plan, rows)
    if 2 * len(once) > len(rows) and _not_told_apart(once):
        cause = f"Arm '{arm}' has rows{date} that no column tells apart, so one may include "
        cause += "another, as a total or a later export does."
        yield cause, "If so, set `data.duplicates: largest` to count the largest alone."
    else:
        cause = f"Arm '{arm}' has the same row twice{date}, as when rows are pasted twice."
        yield cause, _DROP


def _not_told_apart(rows: LabelledRows) -> list[LabelledRows]:
    """The sets of rows that neither a label nor their counts show to be of different units."""
    groups = grouped(rows, _identity)
    alike = [own for own in groups if len(own) > 1]
    if rows[0].moment is not None and 2 * len(alike) < len(groups):
        return alike  # a breakdown whose column was left out would show on most dates
    nested = [own for own in alike if _may_contain_each_other(own)]
    return nested if 2 * len(nested) > len(alike) else [own for own in alike if _has_copy(own)]


def _has_copy(rows: LabelledRows) -> bool:
    """Whether rows are repeated: any, of a few; of many, more than chance explains."""
    telling = [row.counts for row in rows if row.size >= LEAST_TELLING_SIZE]
    # A paste repeats rows in their order, which chance does not, unless sizes are round quotas.
    runs = [(one, then) for one, then in pairwise(telling) if (one[0] or 0) % 10 and one != then]
    is_pasted = len(runs) - len(set(runs)) > len(runs) // 100
    return len(telling) - len(set(telling)) > len(telling) // 10 or is_pasted or has_twins([[rows]])


def _may_contain_each_other(rows: LabelledRows) -> bool:
    series = [row.counts for row in sorted(rows, key=extent)]
    return len(set(series)) == 1 or running_totals.may_be_running([series])
