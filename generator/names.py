"""Matching the names that people type: arms, columns, keys."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_MOST_LISTED = 20


def fold(name: str) -> str:
    """What two spellings of one name share: letter case, spacing and accent encoding aside."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def bare_name(name: str) -> str:
    """What a column's headers share, such as 'User ID' and 'user_id'."""
    return fold(name).replace("_", "").replace(" ", "")


def natural_key(name: str) -> tuple[list[str | int], str]:
    """A sort key under which 'arm 2' comes before 'arm 10'."""
    parts = re.split(r"([0-9]{1,100})", fold(name))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def find(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells; an exact match wins."""
    matches = [other for other in known if fold(other) == fold(name)]
    return name if name in matches else next(iter(matches), None)


def listed(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    rest = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a misspelling of, if any is close."""
    by_fold = {fold(other): other for other in known}
    return next((by_fold[n] for n in difflib.get_close_matches(fold(name), by_fold, n=1)), None)


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest valid one, or else the choices."""
    choices = {fold(other): other for other in known}.values()
    if (meant := nearest(name, choices)) is not None:
        return f"Did you mean '{meant}'?"
    return f"Choose from {listed(choices)}." if choices else "There are none to choose."
