"""Pieces of SQL, in DuckDB's dialect. Text from data enters a query only through `literal`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

# Floating-point sums depend on the order of their terms; sums of integers do not. So a term is
# split into its whole part and its fraction in small units, and each is summed as an integer.
FRACTION_UNITS = 2**52  # exact for terms of 1 or more; DuckDB is slower to add finer ones
_FINEST_UNITS = 2**62


def literal(value: str | float | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return f"CAST('{value!r}' AS DOUBLE)"
    if not isinstance(value, str):
        return str(value)
    parts = ["'" + part.replace("'", "''") + "'" for part in value.split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || CHR(0) || '.join(parts)})"


def pivot(names: str, values: Iterable[str], numbers: str) -> str:
    """A user's query that gives each value of one column a column of its own."""
    listed = ", ".join(map(literal, values))
    return f"PIVOT data ON {identifier(names)} IN ({listed}) USING sum({identifier(numbers)})"


def row_for_each_unit(size: str) -> str:
    """A user's query that turns a frequency table into rows of units."""
    return f"SELECT data.* EXCLUDE ({identifier(size)}) FROM data, range({identifier(size)})"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


def among(expression: str, values: Iterable[str]) -> str:
    listed = ", ".join(map(literal, sorted(values)))
    return f"{expression} IN ({listed})" if listed else "FALSE"


def any_of(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'FALSE'})"


def indicator(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


def trimmed(text: str) -> str:
    """Quicker than trimming every cell."""
    return f"CASE WHEN {text} LIKE ' %' OR {text} LIKE '% ' THEN TRIM({text}) ELSE {text} END"


def hash_shares(hashed: str, count: int) -> list[str]:
    """Conditions that split the values of a 64-bit hash evenly. A scan tests a range quickest."""
    ends = [2**64 * n // count for n in range(count + 1)]
    return [f"{hashed} BETWEEN {low} AND {high - 1}" for low, high in pairwise(ends)]


def select(columns: dict[str, str], relation: str) -> str:
    listed = ", ".join(f"{expression} AS {name}" for name, expression in columns.items())
    return f"SELECT {listed} FROM {relation}"


def values(name: str, columns: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    """A small table to join to."""
    listed = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"(VALUES {listed}) AS {name} ({', '.join(columns)})"


def exact_sum(term: str, units: int = FRACTION_UNITS) -> tuple[str, str]:
    """The sums of a term's whole parts and of its fractions. Terms past 2^63 are left out."""
    # Rounding would give fractions of either sign, which take far longer to add.
    fraction = f"({term} - TRUNC({term})) * {literal(float(units))}"
    return f"SUM(TRY_CAST(TRUNC({term}) AS BIGINT))", f"SUM(TRY_CAST({fraction} AS BIGINT))"


def repeatable_sum(term: str) -> str:
    """A sum that comes out the same in any order."""
    whole, fraction = (f"CAST({part} AS DOUBLE)" for part in exact_sum(term, _FINEST_UNITS))
    return f"({whole} + {fraction} / {literal(float(_FINEST_UNITS))})"
