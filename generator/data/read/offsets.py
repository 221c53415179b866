"""Keeps a time on the day written in it, through a user's SQL.

Times from one zone are typed as their clocks show them. Otherwise they must be instants, to compare
rightly. An instant has no day, so each in a query's result is looked up among its sources' texts.
"""

import re
from itertools import pairwise

from generator.data.needs import ColumnNeeds
from generator.data.parse.dates import DATE_LIKE, iso_text
from generator.data.read.column_types import TypedColumns
from generator.data.read.tables import Stack
from generator.data.session import Session
from generator.data.source import Column
from generator.data.sql import identifier, literal, select
from generator.names import bare_name

# SQL that speaks of zones or instants itself.
_ZONE_AWARE = re.compile(
    r"(?i)time.?zone|timestamptz|epoch|to_timestamp|now\(|current_time|:\d\d ?(Z|UTC|[-+]\d\d)"
)
_SUMMER_TIME = 3600  # seconds


def in_local_time(
    session: Session, typings: list[TypedColumns], sql: str, *, row_by_row: bool
) -> list[tuple[Stack, Column]]:
    """Retypes times as local if that changes no comparison; else lists those left as instants."""
    if not any(typed.has_offsets for typed in typings):
        return []
    times = [(typed.table, column) for typed in typings for column in typed.times]
    if _ZONE_AWARE.search(sql) or any(typed.has_other_times for typed in typings):
        return times
    if not ((row_by_row and len(times) == 1) or _share_a_zone(session, times)):
        return times
    for typed in typings:
        typed.values |= {column: f"CAST({_clock(column)} AS TIMESTAMP)" for column in typed.times}
    return []


def _clock(column: Column) -> str:
    """SQL for a time's text without its offset; NULL for a cell that is no time."""
    text = f"TRIM({column.sql})"
    clock = f"regexp_extract({text}, '^[0-9-]{{10}}([T ][0-9:.]+)?')"
    return f"CASE WHEN regexp_full_match({text}, {literal(DATE_LIKE)}) THEN {clock} END"


def _instant(column: Column) -> str:
    return f"TRY_CAST({iso_text(f'TRIM({column.sql})')} AS TIMESTAMPTZ)"


def _share_a_zone(session: Session, times: list[tuple[Stack, Column]]) -> bool:
    """Whether all have one offset, or one after another as summer time starts or ends."""
    cells = " UNION ALL ".join(
        f"SELECT epoch({_instant(c)}) AS utc, epoch(TRY_CAST({_clock(c)} AS TIMESTAMP)) AS clock "
        f"FROM {table.relation}"
        for table, c in times
    )
    spans = list(
        session.fetch(f"""SELECT round(clock - utc) AS ahead, MIN(utc) AS first, MAX(utc) AS last
            FROM ({cells}) WHERE clock - utc IS NOT NULL GROUP BY 1 ORDER BY 2""")
    )
    return all(
        abs(later["ahead"] - earlier["ahead"]) <= _SUMMER_TIME < later["first"] - earlier["last"]
        for earlier, later in pairwise(spans)
    )


def with_offsets(
    session: Session, held: str, sources: list[tuple[Stack, Column]], needs: ColumnNeeds
) -> str:
    """A query's result, with its dates as they were written in the `sources` columns."""
    if not sources:
        return held
    types = session.types(held)
    for name, type_name in types.items():
        if type_name == "TIMESTAMP WITH TIME ZONE" and bare_name(name) in needs.dates:
            namesakes = [pair for pair in sources if bare_name(pair[1].name) == bare_name(name)]
            held = session.hold(_looked_up(held, name, list(types), namesakes or sources, needs))
    return held


def _looked_up(
    held: str, name: str, names: list[str], sources: list[tuple[Stack, Column]], needs: ColumnNeeds
) -> str:
    """Two rows may write one instant in two zones, so the row of the same unit or arm is best."""
    tables = [{bare_name(c.name): c for c in table.columns} for table, _ in sources]
    keys = [n for n in names if needs.is_name(n) and all(bare_name(n) in own for own in tables)]
    selects = []
    for (table, column), own in zip(sources, tables, strict=True):
        written, label = f"TRIM({column.sql})", _label([own[bare_name(key)].text for key in keys])
        cells = {"instant": _instant(column), "written": written}
        selects.append(select(cells | {"label": label}, table.relation))
    instant, label = f"result.{identifier(name)}", _label([f"result.{identifier(k)}" for k in keys])
    written = f"COALESCE(own.written, anyone.written, CAST({instant} AS VARCHAR))"
    return f"""WITH texts AS (SELECT instant, label, MIN(written) AS written
            FROM ({" UNION ALL ".join(selects)}) GROUP BY 1, 2)
        SELECT result.* REPLACE ({written} AS {identifier(name)}) FROM {held} AS result
        LEFT JOIN texts AS own ON own.instant = {instant} AND own.label = {label}
        LEFT JOIN (SELECT instant, MIN(written) AS written FROM texts GROUP BY 1) AS anyone
            ON anyone.instant = {instant}
        ORDER BY result.rowid"""


def _label(cells: list[str]) -> str:
    texts = "".join(f", TRIM(CAST({cell} AS VARCHAR))" for cell in cells)
    return f"concat_ws(CHR(9), ''{texts})"
