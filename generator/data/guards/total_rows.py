"""Finds the rows of totals that only add up other rows, so that nothing is counted twice."""

import re
from collections.abc import Iterable

from generator.data.guards.labelled_rows import grouped
from generator.data.parse.vocabulary import TOTAL_LABEL, is_total_label
from generator.data.plan import ReadPlan
from generator.data.source import Column, Record, Source
from generator.data.sql import literal
from generator.names import fold
from generator.problems import Problem, ProblemError

# These may head a total, or be the name of a real arm or audience. The numbers decide.
_MAYBE_TOTAL = (
    "^([(]?all[)]?|overall|sum|combined|both|everyone|(all|both|total) ([a-z]+s|traffic))$"
)
_AVERAGE = ("average", "avg", "avg.", "mean")
_TOTAL, _MAYBE, _BLANK, _ORDINARY = "t", "m", "b", "-"


class TotalRows:
    def __init__(self, plan: ReadPlan, source: Source) -> None:
        assert plan.size
        self._plan = plan
        self._named = {*map(fold, plan.named_arms), "control"}
        self._size = plan.name_of(plan.size)
        self._counts = [plan.name_of(f) for f in plan.fields if f.reading in ("size", "count")]
        own = {plan.arm, plan.test, plan.title, *plan.keep.values()}
        own |= {field.column for field in plan.fields}
        self._columns = [c for c in source.columns if c.kind == "text" and c not in own]

    @property
    def marks(self) -> str:
        """SQL for one letter for each other column, which says how its cell is labelled."""
        return " || ".join(map(_mark, self._columns)) or "''"

    def without_totals(self, rows: list[Record]) -> list[Record]:
        """One test's rows, less those that total the other arms or an arm's own rows."""
        if not self._plan.arm:
            rows = [
                row for row in rows if _TOTAL not in row["marks"] or self._all_marked(rows, row)
            ]
            largest = max(rows, key=lambda row: row[self._size] or 0, default=None)
            rest = [row for row in rows if row is not largest]
            if largest and not largest.get("label") and self._add_up([largest], rest):
                return rest
            return rows
        by_arm = {own[0]["arm"]: own for own in grouped(rows, lambda row: row["arm"])}
        sizes = {arm: _sum(own, self._size) for arm, own in by_arm.items()}
        for arm in sizes:
            if self._is_total(arm, by_arm, sizes):
                del by_arm[arm]
        return [row for own in by_arm.values() for row in self._without_subtotals(own)]

    def without_arm(self, unplaced: list[Record], analysed: list[Record]) -> list[Record]:
        """Of the rows with no arm, those that are not totals, alone or together."""
        rest = [row for row in unplaced if _TOTAL not in row["marks"]]
        if self._add_up(rest, analysed):
            return []
        # A table has a total at its top or at its foot, or both.
        return [row for row in rest if len(rest) > 2 or not self._add_up([row], analysed)]

    def _add_up(self, totals: list[Record], parts: list[Record]) -> bool:
        return len(parts) > 1 and all(_sum(totals, n) == _sum(parts, n) for n in self._counts)

    @staticmethod
    def _all_marked(rows: list[Record], row: Record) -> bool:
        return all(other["marks"] == row["marks"] for other in rows)

    def _is_total(self, arm: str, by_arm: dict[str, list[Record]], sizes: dict[str, float]) -> bool:
        name, own = fold(arm), by_arm[arm]
        if name in self._named:
            return False
        subtotal = re.fullmatch(r"(.+) (?:sub)?total|(?:sub)?total (?:for )?(.+)", name)
        if is_total_label(name) or (subtotal and set(subtotal.groups()) & set(map(fold, by_arm))):
            return True
        if all(_TOTAL in row["marks"] for row in own) and name in ("--", "-", "—", "–"):
            return True
        size, others = sizes[arm], len(by_arm) - 1
        rest = sum(sizes[other] for other in by_arm if other != arm)
        if others < 2 or not size:
            return False
        if name in _AVERAGE and abs(size - rest / others) <= len(own):
            return True
        parts = (row for other, rows in by_arm.items() if other != arm for row in rows)
        exact = size == rest and self._add_up(own, list(parts))
        sounds_like = re.match(_MAYBE_TOTAL, name)
        if exact and (sounds_like or re.match(r"(all|total|sum) ", name)):
            return True
        # A total that counts each user once falls a little short of the sum.
        if not exact and not (sounds_like and 0.9 * rest <= size <= 1.1 * rest):
            return False
        about = "" if exact else "about "
        cause = f"'{arm}' is {about}the sum of the other arms, so it may be a total row."
        remedy = "If it is, leave it out with `data.keep`. If not, name it under `variants`."
        raise ProblemError(Problem(cause, remedy, ("data", "variant")))

    def _without_subtotals(self, rows: list[Record]) -> list[Record]:
        """One arm's rows, less subtotals such as a row for all countries."""
        if self._plan.data.arms and not self._columns:  # a total has nowhere to be labelled
            largest = [max(rows, key=lambda row: row[self._size] or 0)]
            if self._add_up(largest, _others(rows, largest)):
                arm = rows[0]["arm"]
                cause = f"A row of arm '{arm}' is the sum of the rest, so it may be a total."
                remedy = "Remove it if it is. If not, add a column that names each row."
                raise ProblemError(Problem(cause, remedy, ("data", "arms")))
        if len({row["marks"] for row in rows}) == 1:
            return rows
        for place, column in enumerate(self._columns):
            for mark in (_TOTAL, _MAYBE, _BLANK):
                marked = [row for row in rows if row["marks"][place] == mark]
                parts = _others(rows, marked)
                if marked and parts and self._are_subtotals(column, mark, marked, parts):
                    rows = parts
        return rows

    def _are_subtotals(
        self, column: Column, mark: str, marked: list[Record], parts: list[Record]
    ) -> bool:
        if mark == _BLANK:
            return self._add_up(marked, parts)
        total, whole = _sum(marked, self._size), _sum(parts, self._size)
        # A total counts once the users who are in several parts, and running totals do not add.
        overlapping = mark == _TOTAL and max(row[self._size] or 0 for row in parts) <= total < whole
        if total == whole or overlapping:
            return True
        if mark == _MAYBE and 2 * total < whole:
            return False
        cause = f"Some rows may be totals over column '{column.name}', but they do not add up."
        remedy = "Choose the rows to use with `data.keep` or `data.where`."
        raise ProblemError(Problem(cause, remedy, ("data",)))


def _mark(column: Column) -> str:
    word = f"LOWER(TRIM({column.sql}))"
    return f"""CASE WHEN COALESCE({word}, '') = '' THEN '{_BLANK}'
        WHEN REGEXP_MATCHES({word}, {literal(TOTAL_LABEL)}) THEN '{_TOTAL}'
        WHEN REGEXP_MATCHES({word}, {literal(_MAYBE_TOTAL)}) THEN '{_MAYBE}'
        ELSE '{_ORDINARY}' END"""


def _sum(rows: Iterable[Record], name: str) -> float:
    return sum(row[name] or 0.0 for row in rows)


def _others(rows: list[Record], left_out: list[Record]) -> list[Record]:
    gone = set(map(id, left_out))
    return [row for row in rows if id(row) not in gone]
