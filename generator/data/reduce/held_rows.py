"""Holds parsed rows in a compact local table, which is quicker to group by unit than a file is."""

from collections import Counter
from typing import TYPE_CHECKING

from generator.data.reduce.rows import RowStatus
from generator.data.sql import literal, select

if TYPE_CHECKING:
    from generator.data.read.session import Session


class HeldRows:
    """An id becomes a 64-bit hash. Of files with ten million ids, one in 370,000 has two alike."""

    def __init__(
        self, session: "Session", columns: dict[str, str], parsed: str, has_tests: bool
    ) -> None:
        self._session = session
        self._columns = {name: name for name in columns} | ({} if has_tests else {"test": "''"})
        narrow = {name: f"CAST({columns[name]} AS TINYINT)" for name in ("status", "faulty")}
        stored = columns | narrow | {"unit": f"HASH({'test, ' * has_tests}{columns['unit']})"}
        self._table = session.hold(
            select({k: v for k, v in stored.items() if self._columns[k] == k}, parsed)
        )
        self._analysed = f"{self._table} WHERE status = {RowStatus.analysed:d}"
        counts = session.fetch(f"SELECT arm, COUNT(*) AS size FROM {self._analysed} GROUP BY arm")
        self.arm_spellings = Counter({row["arm"]: row["size"] for row in counts})

    def has_repeated_ids(self) -> bool:
        """Sorting the hashes takes a tenth of the time that grouping by them would."""
        hashes = self._session.column(f"SELECT unit FROM {self._analysed}")
        hashes.sort()
        return bool((hashes[1:] == hashes[:-1]).any())

    @property
    def relation(self) -> str:
        return f"({select(self._columns, self._table)}) AS valued"

    def grouped(self, aggregates: dict[str, str]) -> str:
        """Holds one row a unit in place of the rows. Arms are compared as bytes meanwhile."""
        names = ", ".join(map(literal, sorted({"", *self.arm_spellings})))
        columns = self._columns | {"arm": f"CAST(arm AS ENUM({names}))"}
        aggregates = aggregates | {
            "arm": f"CAST({aggregates['arm']} AS VARCHAR)",
            "test": self._columns["test"],
        }
        keys = "valued.status, unit" + ", test" * (self._columns["test"] == "test")
        return self._session.hold_grouped(
            self._table,
            "unit",
            lambda part: (
                f"{select(aggregates, f'({select(columns, part)}) AS valued')} GROUP BY {keys}"
            ),
        )
