"""What the terminal points out by today's date. Pages never depend on it."""

import datetime
from collections.abc import Iterable

from generator.cli.console import say
from generator.pipeline.options import Listed
from generator.text import numbers

_OLD_AFTER_DAYS = 7


def remind_of_old_data(name: str, last: str | None) -> None:
    """`last` is the last date in a running test's data."""
    if (
        last
        and (age := (datetime.date.today() - datetime.date.fromisoformat(last)).days)
        > _OLD_AFTER_DAYS
    ):
        say(
            f"{name} is marked as running, but its data is {age:,} days old: it ends on "
            f"{numbers.date(last)}. Update the data, or set `status: finished`.",
            err=True,
        )


def remind(pages: Iterable[Listed]) -> None:
    for page in pages:
        remind_of_old_data(page.url.rstrip("/"), page.running_to)
