"""What only the terminal points out: old data, as pages never read the clock, and stray locks."""

import datetime
import glob
from collections.abc import Iterable
from pathlib import Path

from generator.cli.console import say
from generator.definition.sources import LOCK_SUFFIX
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
    for lock in sorted(Path("content", "experiments").glob(f"*{LOCK_SUFFIX}")):
        if not any(
            lock.parent.glob(glob.escape(lock.name.removesuffix(LOCK_SUFFIX)) + ".[mM][dD]")
        ):
            say(f"{lock.as_posix()} locks nothing. Give it its definition's name.", err=True)
