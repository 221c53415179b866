"""A Parquet file as a table, with its times in their own zones.

Parquet stores instants. pandas, Polars and Arrow keep each column's zone beside them, in an Arrow
schema that DuckDB does not read. It is a FlatBuffer, laid out by Arrow's Schema.fbs.
"""

import base64
import re
import struct

from generator.data.read.files import DataFile
from generator.data.read.grids import Wanted
from generator.data.read.tables import Part, described
from generator.data.session import Session
from generator.data.source import Column
from generator.data.sql import literal

_TIMESTAMP = 10  # in the union `Type`


def parquet_part(session: Session, file: DataFile, wanted: Wanted) -> Part:
    name = literal(str(file.stored))
    relation = f"read_parquet({name}, hive_types_autocast = false)"
    with session.reporting(file.path):
        columns = described(session, relation)
        has_times = any(column.kind == "other" for column in columns)
        zones = _zones_of(session, name) if has_times else {}
    columns = [_in_zone(c, zones[c.name]) if c.name in zones else c for c in columns]
    is_plain = all(c.kind != "text" or not wanted(c.name) for c in columns)
    return Part(file.path, relation, columns, is_plain=is_plain)


def _in_zone(column: Column, zone: str) -> Column:
    """A column of instants as text with the zone's offsets, like 2026-03-01 20:00:00-08:00."""
    utc = f"timezone('UTC', {column.sql})"
    if fixed := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone):
        local = f"({utc} {fixed[1]} INTERVAL {int(fixed[2]) * 60 + int(fixed[3])} MINUTE)"
    else:
        local = f"timezone({literal(zone)}, {column.sql})"
    ahead = f"date_diff('minute', {utc}, {local})"
    sign = f"CASE WHEN {ahead} < 0 THEN '-' ELSE '+' END"
    offset = f"printf('%s%02d:%02d', {sign}, abs({ahead}) // 60, abs({ahead}) % 60)"
    return Column(column.name, f"(CAST({local} AS VARCHAR) || {offset})")


def _zones_of(session: Session, file: str) -> dict[str, str]:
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
