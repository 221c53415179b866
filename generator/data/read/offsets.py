"""Gives timestamps their UTC offsets back after a query.

In SQL they are instants, so that events in two zones compare rightly. But a unit's date is the day
as written, and an instant has no day. So each is looked up among the texts that it came from.
"""

from generator.data.plan import ColumnNeeds, bare_name
from generator.data.read.session import Session
from generator.data.read.tables import Stack
from generator.data.source import Column
from generator.data.sql import identifier, select


def with_offsets(
    session: Session, held: str, sources: list[tuple[Stack, Column]], needs: ColumnNeeds
) -> str:
    """A query's result, with its dates as they were written in the `sources` columns."""
    if not sources:
        return held
    types = {row["column_name"]: row["column_type"] for row in session.fetch(f"DESCRIBE {held}")}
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
        cells = {"instant": f"TRY_CAST({written} AS TIMESTAMPTZ)", "written": written}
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
