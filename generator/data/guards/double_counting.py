"""Notices rows of totals that must not be added up, because they count the same units."""

import re
from collections import defaultdict
from collections.abc import Callable

from generator.data.plan import ReadPlan
from generator.data.source import Column, Record, Source
from generator.problems import Problem, ProblemError

_GOAL = re.compile(r"(?i)(goal|metric|event|kpi|step|stage|conversion.action)([\W_]?name)?")
_LEAST_TELLING_SIZE = 30  # smaller rows can be alike by chance
Peers = list[Record]  # the rows of one arm, date and segment


class DoubleCounting:
    """Looks for signs of double counting. A sign must show in every arm, to rule out chance."""

    def __init__(self, plan: ReadPlan, source: Source) -> None:
        assert plan.size
        self._plan, self._size = plan, plan.name_of(plan.size)
        self._counts = [plan.name_of(f) for f in plan.fields if f.reading in ("size", "count")]
        self._goal = next((c for c in source.columns if _GOAL.fullmatch(c.name)), None)
        self.columns = {  # what `refuse` needs besides the parsed row
            "goal": _joined([self._goal] if self._goal else []),
            "cells": _joined(source.columns if plan.date else []),
        }

    def refuse(self, rows: list[Record]) -> None:
        plan = self._plan
        if len({row["arm"] for row in rows}) in (1, len(rows)):
            return
        slots: dict[tuple[object, ...], dict[str, Peers]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            slots[row.get("moment"), *map(row.get, plan.segment_columns)][row["arm"]].append(row)
        compared = [list(arms.values()) for arms in slots.values() if len(arms) > 1]

        def shows(sign: Callable[[Peers], bool]) -> list[bool]:
            return [all(map(sign, arms)) for arms in compared] or [False]

        if self._goal and all(shows(self._has_a_row_for_each_goal)):
            cause = f"The same units seem to be listed again for each '{self._goal.name}'."
            remedy = "Choose one with `data.keep`, or give each its own column with `data.query`."
        elif plan.date and any(shows(self._has_a_copy)):
            cause = "Every arm has a date whose row is there twice, as when two exports overlap."
            remedy = "Remove the copies, or use SELECT DISTINCT in `data.query`."
        elif not plan.segments and all(shows(self._has_its_own_sum)):
            cause = "In every arm, one row is the sum of the others, so it may be a total."
            remedy = "If it is, remove it. If not, name each row's `segments` or `data.date`."
        elif all(shows(self._is_a_frequency_table)):
            cause = "Each arm has one row with 0 and one with 1, as if they counted no and yes."
            remedy = "In `data.query`, multiply that column by the size, to give the successes."
        else:
            return
        raise ProblemError(Problem(cause, remedy, ("data", "size")))

    def _has_a_row_for_each_goal(self, rows: Peers) -> bool:
        sizes: dict[str, float] = defaultdict(float)
        for row in rows:
            sizes[row["goal"]] += row[self._size] or 0
        return len(sizes) > 1 and len(set(sizes.values())) == 1

    def _has_a_copy(self, rows: Peers) -> bool:
        telling = [row["cells"] for row in rows if (row[self._size] or 0) >= _LEAST_TELLING_SIZE]
        return len(set(telling)) < len(telling)

    def _has_its_own_sum(self, rows: Peers) -> bool:
        columns = ([row[name] or 0 for row in rows] for name in self._counts)
        return len(rows) > 2 and all(2 * max(cells) == sum(cells) for cells in columns)

    def _is_a_frequency_table(self, rows: Peers) -> bool:
        outcomes = (name for name in self._counts if name != self._size)
        first = next(outcomes, self._size)
        return len(rows) == 2 and {row[first] for row in rows} == {0, 1}


def _joined(columns: list[Column]) -> str:
    return " || CHR(9) || ".join(f"COALESCE({column.text}, '')" for column in columns) or "''"
