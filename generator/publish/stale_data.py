"""Notices a publish from older data than the last one had, since git does not share data files.

A publish's commit records each report's last date as a digest, keyed for a private page.
"""

import datetime
import hmac
from collections.abc import Collection, Iterable

from generator.pipeline.options import BuiltPage
from generator.text import numbers

TRAILER = "Data-1"  # in the commit's message; the number is the version of its format
_DAYS_AHEAD = 366  # a digest cannot be read back, so each later date is tried


def date_marks(pages: Iterable[BuiltPage], secret: str) -> list[str]:
    return sorted(_mark(page, page.data_to, secret) for page in pages if page.data_to)


def rolled_back(pages: Iterable[BuiltPage], published: Collection[str], secret: str) -> str | None:
    """Why these pages should not replace those whose marks are `published`, if so."""
    for page in pages:
        if not page.data_to or _mark(page, page.data_to, secret) in published:
            continue
        last = datetime.date.fromisoformat(page.data_to)
        days = range(1, min(_DAYS_AHEAD, (datetime.date.max - last).days) + 1)
        for later in (str(last + datetime.timedelta(each)) for each in days):
            if _mark(page, later, secret) in published:
                return (
                    f"/{page.url} is published with data to {numbers.date(later)}, and yours ends "
                    f"on {numbers.date(page.data_to)}."
                )
    return None


def _mark(page: BuiltPage, date: str, secret: str) -> str:
    key = secret.encode() if page.private else b""
    return hmac.new(key, f"data {page.url} {date}".encode(), "sha256").hexdigest()[:16]
