"""Matching the names that people type: arms, columns, keys."""

import difflib
import unicodedata
from collections.abc import Iterable

_MOST_LISTED = 20


def fold(name: str) -> str:
    """What two spellings of one name share: letter case, spacing and accent encoding aside."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def find(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells; an exact match wins."""
    matches = [other for other in known if fold(other) == fold(name)]
    return name if name in matches else next(iter(matches), None)


def listed(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    rest = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, or else the choices."""
    by_fold = {fold(other): other for other in known}
    if nearest := difflib.get_close_matches(fold(name), by_fold, n=1):
        return f"Did you mean '{by_fold[nearest[0]]}'?"
    return f"Choose from {listed(by_fold.values())}." if by_fold else "There are none to choose."
