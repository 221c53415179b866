"""Notices a text file that seems to stop inside its last number."""

import re
from collections import deque
from statistics import median

from generator.data.parse.numbers import likely_value
from generator.data.read.delimited import TextGrid
from generator.data.read.grids import TOP_ROWS, Wanted
from generator.data.read.text_files import opened_file
from generator.names import bare_name

_ROWS_COMPARED = 20
_CUT_FACTOR = 3


def seems_cut(grid: TextGrid, size: str, wanted: Wanted) -> bool:
    """Whether the file stops with no line end, on a number far below those above it."""
    if not size and len(grid.top) == TOP_ROWS:  # one unit among so many decides nothing
        return False
    if grid.file.is_gzipped or not wanted(grid.header[-1]):
        return False
    with opened_file(grid.file, None) as file:
        file.seek(max(grid.file.stored.stat().st_size - 2, 0))
        if not re.search(rb"[0-9.]\0?\Z", file.read()):
            return False
    names = [bare_name(name) for name in grid.header]
    beside = names.index(bare_name(size)) if bare_name(size) in names[:-1] and size else None
    pairs = [
        (likely_value(cells[-1]), 1.0 if beside is None else likely_value(cells[beside]))
        for _, cells in deque(grid.body(), _ROWS_COMPARED if size else TOP_ROWS)
    ]
    others = [(value, units) for value, units in pairs[:-1] if value is not None and units]
    if not others or (last := pairs[-1][0]) is None or not (own := pairs[-1][1]):
        return False
    # Losing a digit divides by ten or more. A small arm has small numbers, but the usual rate.
    rates, values = [value / units for value, units in others], [value for value, _ in others]
    if not size and not 10 <= min(values) > max(values) / _CUT_FACTOR:  # units vary anyway
        return False
    return 0 <= _CUT_FACTOR * last / own < min(rates) and _CUT_FACTOR * last < median(values)
