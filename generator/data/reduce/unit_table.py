"""The analysed units in SQL, to which later passes join what earlier ones found for each test."""

from collections.abc import Mapping, Sequence

from generator.data.sql import values


class UnitTable:
    def __init__(self, relation: str, tests: Sequence[str]) -> None:
        self.relation, self.tests, self._serial = relation, tests, 0

    def constant(self, by_test: Mapping[str, float], otherwise: float) -> str:
        """Joins a value for each test, and names its column."""
        return self.constants({test: [by_test.get(test, otherwise)] for test in self.tests}, 1)[0]

    def constants(self, by_test: Mapping[str, Sequence[float]], count: int) -> list[str]:
        """Likewise so many values, which are zeros for a test that has none."""
        names = [self._name() for _ in range(count)]
        rows: list[list[str | float]] = [
            [test, *map(float, by_test.get(test, [0] * count))] for test in self.tests
        ]
        table = values(self._name(), ("tested", *names), rows)
        self._add(", ".join(names), f"JOIN {table} ON tested = test")
        return names

    def looked_up(self, category: str, by_level: Mapping[tuple[str, str], float]) -> str:
        """Joins a value for each test and level. A level that is not listed gets zero."""
        if not by_level:
            return "0"
        name, rows = self._name(), ((*key, float(value)) for key, value in by_level.items())
        table = values(self._name(), ("tested", "named", "worth"), rows)
        match = f"tested = test AND named = COALESCE({category}, '')"
        self._add(f"COALESCE(worth, 0) AS {name}", f"LEFT JOIN {table} ON {match}")
        return name

    def computed(self, expression: str) -> str:
        name = self._name()
        self._add(f"{expression} AS {name}", "")
        return name

    def _add(self, columns: str, join: str) -> None:
        self.relation = f"(SELECT units.*, {columns} FROM {self.relation} {join}) AS units"

    def _name(self) -> str:
        self._serial += 1
        return f"joined{self._serial}"
