"""Has DuckDB's CSV reader parse a large file's decimals, which is quicker than casting their text.

It fails on a cell such as 'n/a', so whoever asks for this must be ready to read the text instead.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from generator.data.read.readers import csv_relation, is_small
from generator.data.read.tables import Part
from generator.names import fold
from generator.notation import is_ambiguous

_PLAIN = re.compile(r"(-?[0-9]+([.][0-9]+)?)?")


def with_parsed_decimals(parts: Sequence[Part], names: Collection[str]) -> list[Part] | None:
    """The parts, with doubles for any of these columns that hold decimals. None if none does."""
    found = set(map(fold, names)).intersection(*map(_decimal_columns, parts))
    if not found or all(is_small(part.grid.file) for part in parts if part.grid):
        return None
    return [_parsed(part, found) for part in parts]


def _decimal_columns(part: Part) -> set[str]:
    """Those whose first cells are plain and show that the point is no thousands mark."""
    if not (part.is_plain and part.grid):
        return set()
    rows = [cells for _, cells in part.grid.sample]
    return {
        fold(column.name)
        for place, column in part.named()
        if all(_PLAIN.fullmatch(row[place]) for row in rows)
        if any("." in row[place] and not is_ambiguous(row[place]) for row in rows)
    }


def _parsed(part: Part, names: set[str]) -> Part:
    assert part.grid
    places = {place for place, column in part.named() if fold(column.name) in names}
    columns = [replace(c, kind="float") if n in places else c for n, c in enumerate(part.columns)]
    return replace(part, relation=csv_relation([(part.grid.file, ",")], columns), columns=columns)
