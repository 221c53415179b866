"""Holds parsed rows in a compact local table, which is quicker to group by unit than a file is."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from generator.data.reduce.rows import ANALYSED
from generator.data.sql import hash_shares, literal, select

if TYPE_CHECKING:
    from generator.data.session import Session

_SAMPLED_ROWS = 50_000
_SORTED_AT_ONCE = 6_000_000  # hashes


class HeldRows:
    """An id becomes a 64-bit hash. Of files with ten million ids, one in 370,000 has two alike.

    `values` are the metrics' columns, and `flags` those of them that hold 0 or 1 on any row that
    is not faulty. A flag takes one byte, and so does an arm that is among the `usual_arms`.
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
        arms = list(dict.fromkeys(["", *usual_arms]))
        numbered = " ".join(f"WHEN {literal(arm)} THEN {n}" for n, arm in enumerate(arms))
        valued = columns | {
            "arm": "arm",
            "arm_number": f"CASE WHEN {ANALYSED} THEN CASE arm {numbered} ELSE -1 END ELSE 0 END",
            "unit": f"CASE WHEN {ANALYSED} THEN HASH({'test, ' * has_tests}unit) ELSE 0 END",
        }
        stored = {name: name for name in valued if has_tests or name != "test"}
        narrow = ("status", "faulty", "arm_number", *flags)
        stored |= {name: f"TRY_CAST({name} AS TINYINT)" for name in narrow}
        stored["arm"] = "CASE WHEN arm_number < 0 THEN arm END"
        self._table = session.hold(select(stored, f"({select(valued, parsed)}) AS valued"))

        self._count(arms, values)
        self._columns = {name: name for name in columns} | ({} if has_tests else {"test": "''"})
        self._columns |= {name: f"CAST({name} AS DOUBLE)" for name in flags}
        self._columns["arm"] = self._arm(arms)

    def _count(self, arms: list[str], values: Collection[str]) -> None:
        counts = {"arm_number": "arm_number", "arm": "arm", "size": "COUNT(*)"}
        counts |= {"faulty": "MAX(faulty)"} | {name: f"COUNT({name})" for name in values}
        analysed = f"{self._table} WHERE {ANALYSED}"
        groups = list(self._session.fetch(f"{select(counts, analysed)} GROUP BY 1, 2"))
        self.arm_spellings = Counter({g["arm"] or arms[g["arm_number"]]: g["size"] for g in groups})
        self.has_faults = any(group["faulty"] for group in groups)
        self.never_blank = {name for name in values if all(g[name] == g["size"] for g in groups)}

    def _arm(self, arms: list[str]) -> str:
        """SQL for the arm as an enum, which is compared and grouped as a number is."""
        names = {"", *self.arm_spellings}
        enum = self._session.enum(sorted(names))
        cases = " ".join(
            f"WHEN {number} THEN CAST({literal(arm)} AS {enum})"
            for number, arm in enumerate(arms)
            if arm in names
        )
        others = "" if names <= set(arms) else f"ELSE CAST(arm AS {enum})"
        return f"CASE arm_number {cases} {others} END"

    def sample(self, aggregates: dict[str, str]) -> str:
        """A relation with one row for each of some units, drawn by their hashes."""
        share = hash_shares("unit", 1 + self.arm_spellings.total() // _SAMPLED_ROWS)[0]
        return f"({self._grouping(aggregates, f'{self._table} WHERE {ANALYSED} AND {share}')})"

    @property
    def relation(self) -> str:
        return f"({select(self._columns, self._table)}) AS valued"

    def group_all(self, aggregates: dict[str, str]) -> str:
        """Holds one row a unit in place of the rows."""
        return self._session.hold_grouped(
            self._table, "unit", lambda part: self._grouping(aggregates, part)
        )

    def group_repeated(self, aggregates: dict[str, str]) -> str | None:
        """Likewise for any units that have several rows. The others stay in `relation`."""
        shares = hash_shares("unit", 1 + self.arm_spellings.total() // _SORTED_AT_ONCE)
        hashes = np.concatenate([self._repeated_hashes(share) for share in shares])
        if not len(hashes):
            return None
        listed = self._session.register({"unit": hashes})
        rows = f"{self._table} WHERE {ANALYSED} AND unit IN (FROM {listed})"
        grouped = self._session.hold(self._grouping(aggregates, rows))
        self._session.run(f"DELETE FROM {rows}")
        return grouped

    def _repeated_hashes(self, share: str) -> NDArray[np.uint64]:
        """Sorting them takes a tenth of the time that grouping by them would."""
        query = f"SELECT unit FROM {self._table} WHERE {ANALYSED} AND {share}"
        hashes = self._session.column(query)
        hashes.sort()
        return np.unique(hashes[1:][hashes[1:] == hashes[:-1]])

    def _grouping(self, aggregates: dict[str, str], rows: str) -> str:
        valued = f"({select(self._columns, rows)}) AS valued"
        columns = aggregates | {"test": self._columns["test"]}
        return f"{select(columns, valued)} GROUP BY {self._keys}"
