"""The time zones of a Parquet file's columns.

Parquet stores instants. pandas, Polars and Arrow keep each column's zone beside them, in an Arrow
schema that DuckDB does not read. It is a FlatBuffer, laid out by Arrow's Schema.fbs.
"""

import base64
import struct

from generator.data.session import Session

_TIMESTAMP = 10  # in the union `Type`


def zones_of(session: Session, file: str) -> dict[str, str]:
    """The zone of each column that has one besides UTC. `file` is a SQL literal."""
    stored = f"SELECT value FROM parquet_kv_metadata({file}) WHERE key = 'ARROW:schema'"
    try:
        found = [_zones(base64.b64decode(row["value"])) for row in session.fetch(stored)]
    except (struct.error, ValueError, IndexError):  # DuckDB reads the instants without it
        return {}
    return {name: zone for zones in found for name, zone in zones.items() if zone != "UTC"}


def _zones(message: bytes) -> dict[str, str]:
    buffer = message.removeprefix(b"\xff" * 4)[4:]

    def number(at: int, form: str = "<i") -> int:
        return int(struct.unpack_from(form, buffer, at)[0])

    def slot(table: int, index: int) -> int:
        """Where a table keeps one of its fields; 0 if it is left out."""
        layout, entry = table - number(table), 4 + 2 * index
        offset = number(layout + entry, "<H") if entry < number(layout, "<H") else 0
        return offset and table + offset

    def follow(at: int) -> int:
        return at + number(at)

    def text(at: int) -> str:
        return buffer[follow(at) + 4 :][: number(follow(at))].decode() if at else ""

    schema = follow(slot(follow(0), 2))
    fields = follow(slot(schema, 1))
    zones = {}
    for index in range(number(fields)):
        field = follow(fields + 4 + 4 * index)
        if buffer[slot(field, 2)] == _TIMESTAMP and (zone := text(slot(follow(slot(field, 3)), 1))):
            zones[text(slot(field, 0))] = zone
    return zones
