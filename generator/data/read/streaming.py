"""A query's rows from any database, passed in batches through a scratch file into DuckDB."""

import csv
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from types import NoneType
from typing import Any

from generator.data.read.connections import Connection
from generator.data.read.decimal_marks import with_comma
from generator.data.read.tables import Part
from generator.data.session import Session
from generator.data.source import Column, ColumnType
from generator.data.sql import literal
from generator.problems import Key

_PLAIN = {NoneType, bool, int, float, str}
_BITS = {b"\0": 0, b"\1": 1}  # how MySQL sends BIT(1)
_LONGEST_ROW = 32_000_000  # bytes


def streamed_part(
    connection: Connection, query: str, key: Key, decimal: str | None, session: Session
) -> Part:
    """Runs the query once, unchanged. A column's type follows from every value in it."""
    names, _, batches = connection.run(query, key)
    cells = [f"cell{number}" for number in range(len(names))]
    types: list[set[type]] = [set() for _ in names]
    path = session.new_file(".csv")
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(cells)
        for batch in batches:
            columns = list(map(_plain_column, zip(*batch, strict=True), types))
            if decimal == ",":
                columns = [[with_comma(value) for value in values] for values in columns]
            writer.writerows(zip(*columns, strict=True))
    kinds = [_kind(found - {NoneType}) for found in types]
    declared = ", ".join(f"{cell}: '{sql}'" for cell, (_, sql) in zip(cells, kinds, strict=True))
    relation = f"""read_csv({literal(str(path))}, columns = {{{declared}}}, header = true,
        auto_detect = false, delim = ',', quote = '"', escape = '"', new_line = '\\r\\n',
        decimal_separator = {literal(decimal or ".")},
        max_line_size = {_LONGEST_ROW}, buffer_size = {_LONGEST_ROW}, hive_partitioning = false)"""
    named = zip(names, cells, kinds, strict=True)
    return Part(Path("the query"), relation, [Column(n, c, kind) for n, c, (kind, _) in named])


def _plain_column(values: Sequence[Any], types: set[type]) -> Sequence[Any]:
    """The values as a CSV would hold them. Their types are added to `types`."""
    found = set(map(type, values))
    if not found <= _PLAIN or (float in found and any(value != value for value in values)):
        values = list(map(_plain, values))
        found = set(map(type, values))
    types |= found
    return values


def _plain(value: object) -> object:
    if isinstance(value, bytes | bytearray | memoryview):
        return _BITS.get(bytes(value), str(value, "utf-8", "backslashreplace"))
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)  # it may be an id, with more digits than a float keeps
    if isinstance(value, Decimal | float):
        return float(value) if value == value else None
    return value if type(value) in _PLAIN else str(value)  # a time keeps its offset


def _kind(types: set[type]) -> tuple[ColumnType, str]:
    if types == {bool}:
        return "boolean", "BOOLEAN"
    if types == {int}:
        return "integer", "HUGEINT"
    return ("float", "DOUBLE") if types and types <= {int, float} else ("text", "VARCHAR")
