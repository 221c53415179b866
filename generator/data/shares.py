"""Work on a held table by the hashes of its keys, a share at a time so that it fits in memory.

Each share has one thread to itself. DuckDB's threads would each meet most of the hashes, and then
have to merge what they had found.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from generator.data.sql import hash_shares

if TYPE_CHECKING:
    from generator.data.session import Arrays, Session

_GROUPED_AT_ONCE = 6_000_000  # rows, among all threads
_SORTED_AT_ONCE = 4_000_000  # hashes, likewise
_FEW_ROWS = 100_000  # are done before a second query could be planned
_MOST_SHARES = 16  # each reads the whole table


def hold_grouped(session: "Session", table: str, hashed: str, grouped: Callable[[str], str]) -> str:
    """Replaces a held table by its groups."""
    none, *parts = (
        grouped(f"(SELECT * FROM {table} WHERE {share}) AS part")
        for share in ("FALSE", *_shares(session, table, hashed, _GROUPED_AT_ONCE))
    )
    held = session.hold(none)
    session.side_by_side([f"INSERT INTO {held} {part}" for part in parts], len)
    session.run(f"DROP TABLE {table}")
    return held


def repeated(session: "Session", table: str, hashed: str, condition: str) -> NDArray[np.uint64]:
    """The hashes that several rows have. A sort finds them ten times as fast as grouping."""

    def find(columns: "Arrays") -> NDArray[np.uint64]:
        (hashes,) = columns
        hashes.sort()
        return np.unique(hashes[1:][hashes[1:] == hashes[:-1]])

    shares = _shares(session, table, hashed, _SORTED_AT_ONCE)
    queries = [f"SELECT {hashed} FROM {table} WHERE {condition} AND {share}" for share in shares]
    return np.concatenate(session.side_by_side(queries, find))


def _shares(session: "Session", table: str, hashed: str, rows_at_once: int) -> list[str]:
    size = next(session.fetch(f"SELECT COUNT(*) AS size FROM {table}"))["size"]
    threads = session.threads if size > _FEW_ROWS else 1
    return hash_shares(hashed, min(threads * (1 + size // rows_at_once), _MOST_SHARES))
