"""The analysed units in SQL, to which later passes join what earlier ones found for each test."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from generator.data.sql import among, literal, values

ByLevel = Mapping[tuple[str, str], float]  # by test and level


class UnitTable:
    """All but `constant` wait for `complete`, so that the passes before it need not plan them."""

    def __init__(self, relation: str, tests: Sequence[str]) -> None:
        self.relation, self.tests, self._serial = relation, tests, 0
        self._joins: list[str] = []
        self._columns: list[str] = []
        self._lookups: dict[str, dict[str, ByLevel]] = defaultdict(dict)  # by category and name

    def drop_other_tests(self) -> None:
        wanted = among("test", self.tests)
        self.relation = f"(SELECT * FROM {self.relation} WHERE {wanted}) AS units"

    def constant(self, by_test: Mapping[str, float], otherwise: float) -> str:
        """SQL for a value that each test has its own of."""
        (sql,), joins = self._by_test({t: [by_test.get(t, otherwise)] for t in self.tests}, 1)
        if joins:
            self._add([sql], joins)
        return sql

    def constants(self, by_test: Mapping[str, Sequence[float]], count: int) -> list[str]:
        """Likewise so many values, for use in `computed`. A test that has none gets zeros."""
        found, joins = self._by_test(by_test, count)
        self._joins += joins
        return found

    def looked_up(self, category: str, by_level: ByLevel) -> str:
        """SQL for a value for each test and level. A level that is not listed gets zero."""
        if not by_level:
            return "0"
        name = self._name()
        self._lookups[category][name] = by_level
        self._columns.append(name)
        return f"COALESCE({name}, 0)"

    def computed(self, expression: str) -> str:
        name = self._name()
        self._columns.append(f"{expression} AS {name}")
        return name

    def complete(self) -> None:
        for category, lookups in self._lookups.items():
            test, level = self._name(), self._name()
            keys = sorted({key for own in lookups.values() for key in own})
            rows: list[list[str | float]] = [
                [*key, *(float(own.get(key, 0)) for own in lookups.values())] for key in keys
            ]
            table = values(self._name(), (test, level, *lookups), rows)
            match = f"{test} = test AND {level} = COALESCE({category}, '')"
            self._joins.append(f"LEFT JOIN {table} ON {match}")
        if self._columns:
            self._add(self._columns, self._joins)

    def _by_test(
        self, by_test: Mapping[str, Sequence[float]], count: int
    ) -> tuple[list[str], list[str]]:
        """SQL for each value, and the join that it needs where there are several tests."""
        found = {test: [*map(float, by_test.get(test, [0] * count))] for test in self.tests}
        if len(found) == 1:
            return [literal(value) for value in found[self.tests[0]]], []
        key, *names = (self._name() for _ in range(count + 1))
        table = values(self._name(), (key, *names), ((test, *own) for test, own in found.items()))
        return names, [f"JOIN {table} ON {key} = test"]

    def _add(self, columns: Sequence[str], joins: Sequence[str]) -> None:
        joined = " ".join((self.relation, *joins))
        self.relation = f"(SELECT units.*, {', '.join(columns)} FROM {joined}) AS units"

    def _name(self) -> str:
        self._serial += 1
        return f"joined{self._serial}"
