"""Holds parsed rows in a compact local table, which is quicker to group by unit than a file is."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from generator.data import shares
from generator.data.reduce.rows import ANALYSED, RowStatus
from generator.data.sql import hash_shares, literal, select

if TYPE_CHECKING:
    from generator.data.session import Session

_SAMPLED_ROWS = 50_000
_RARE_ARM = len(RowStatus)  # the first kind that is no status; the usual arms come after it


class HeldRows:
    """An id becomes a 64-bit hash. Of files with ten million ids, one in 370,000 has two alike.

    Each column takes time to store, so one small number, `kind`, gives a row's status, or its arm
    if it is analysed, and is negative if the row is faulty. Only an arm that is not among the
    `usual_arms` is also stored as text. `values` are the metrics' columns, and `flags` those of
    them that hold 0 or 1 on any row that is not faulty.
    """

    def __init__(
        self,
        session: "Session",
        columns: dict[str, str],
        parsed: str,
        *,
        values: Collection[str],
        has_tests: bool,
        flags: Collection[str],
        usual_arms: Sequence[str],
    ) -> None:
        self._session = session
        self._keys = "valued.status, unit" + ", test" * has_tests
        arms = dict(enumerate(usual_arms, _RARE_ARM + 1))
        kinds = " ".join(f"WHEN arm = {literal(arm)} THEN {kind}" for kind, arm in arms.items())
        valued = columns | {
            "arm": "arm",
            "kind": f"CASE WHEN NOT {ANALYSED} THEN status {kinds} ELSE {_RARE_ARM} END",
            "unit": f"CASE WHEN {ANALYSED} THEN HASH({'test, ' * has_tests}unit) ELSE 0 END",
        }
        unstored = {"status", "faulty"} | (set() if has_tests else {"test"})
        stored = {name: name for name in valued if name not in unstored}
        stored |= {name: f"TRY_CAST({name} AS TINYINT)" for name in flags}
        stored["kind"] = "CAST(CASE WHEN faulty = 1 THEN -kind ELSE kind END AS TINYINT)"
        stored["arm"] = f"CASE WHEN kind = {_RARE_ARM} THEN arm END"
        self._table = session.hold(select(stored, f"({select(valued, parsed)}) AS valued"))

        self._columns = {name: name for name in columns} | ({} if has_tests else {"test": "''"})
        self._columns |= {name: f"CAST({name} AS DOUBLE)" for name in flags}
        self._columns |= self._count(arms, values)

    def _count(self, arms: dict[int, str], values: Collection[str]) -> dict[str, str]:
        """Takes stock of the rows, and gives the SQL that reads `kind`, as simply as they allow."""
        counts = {"kind": "kind", "size": "COUNT(*)"} | {name: f"COUNT({name})" for name in values}
        every = list(self._session.fetch(f"{select(counts, self._table)} GROUP BY 1"))
        groups = [group for group in every if abs(group["kind"]) >= _RARE_ARM]
        self.arm_spellings: Counter[str] = Counter()
        for group in groups:
            if (kind := abs(group["kind"])) in arms:
                self.arm_spellings[arms[kind]] += group["size"]
        if any(abs(group["kind"]) == _RARE_ARM for group in groups):
            rare = f"SELECT arm, COUNT(*) AS size FROM {self._table} WHERE arm IS NOT NULL"
            for group in self._session.fetch(f"{rare} GROUP BY 1"):
                self.arm_spellings[group["arm"]] = group["size"]
        self.has_faults = any(group["kind"] < 0 for group in groups)
        self.never_blank = {name for name in values if all(g[name] == g["size"] for g in groups)}
        has_others = len(groups) < len(every)
        self._analysed = f"ABS(kind) >= {_RARE_ARM}" if has_others else "TRUE"
        analysed = f"{RowStatus.analysed:d}"
        return {
            "status": f"CASE WHEN {self._analysed} THEN {analysed} ELSE ABS(kind) END",
            "faulty": "CAST(kind < 0 AS INTEGER)" if self.has_faults else "0",
            "arm": self._arm(arms),
        }

    def _arm(self, arms: dict[int, str]) -> str:
        """SQL for the arm as an enum, which is compared and grouped as a number is."""
        enum = self._session.enum(sorted({"", *arms.values(), *self.arm_spellings}))
        by_kind = [literal(arms.get(kind, "")) for kind in range(1, _RARE_ARM + len(arms) + 1)]
        usual = f"CAST([{', '.join(by_kind)}] AS {enum}[])[ABS(kind)]"
        has_rare = self.arm_spellings.keys() - set(arms.values())
        return f"COALESCE(CAST(arm AS {enum}), {usual})" if has_rare else usual

    def sample(self, aggregates: dict[str, str]) -> str:
        """A relation with one row for each of some units, drawn by their hashes."""
        share = hash_shares("unit", 1 + self.arm_spellings.total() // _SAMPLED_ROWS)[0]
        rows = f"{self._table} WHERE {self._analysed} AND {share}"
        return f"({self._grouping(aggregates, rows)})"

    @property
    def relation(self) -> str:
        return f"({select(self._columns, self._table)}) AS valued"

    def group_all(self, aggregates: dict[str, str]) -> str:
        """Holds one row a unit in place of the rows."""
        return shares.hold_grouped(
            self._session, self._table, "unit", lambda part: self._grouping(aggregates, part)
        )

    def group_repeated(self, aggregates: dict[str, str]) -> str | None:
        """Likewise for any units that have several rows. The others stay in `relation`."""
        hashes = shares.repeated(self._session, self._table, "unit", self._analysed)
        if not len(hashes):
            return None
        listed = self._session.register({"unit": hashes})
        rows = f"{self._table} WHERE {self._analysed} AND unit IN (FROM {listed})"
        grouped = self._session.hold(self._grouping(aggregates, rows))
        self._session.run(f"DELETE FROM {rows}")
        return grouped

    def _grouping(self, aggregates: dict[str, str], rows: str) -> str:
        valued = f"({select(self._columns, rows)}) AS valued"
        return f"{select(aggregates, valued)} GROUP BY {self._keys}"
