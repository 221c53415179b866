"""What the commands say as they work."""

import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from generator.problems import Problem
from generator.text.numbers import counted
from generator.windows import IS_WINDOWS

if TYPE_CHECKING:
    from generator.pipeline.options import Built, ProgressCallback

_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 5.0


def printable(text: str) -> str:
    """Escapes control codes, so that users' text cannot drive the terminal."""
    return _CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], text)


def as_argument(text: str) -> str:
    """Quotes text for the user's shell. Windows' cmd knows no single quotes."""
    if not IS_WINDOWS:
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:/\\-]+", text) else f'"{text}"'


def say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def contents(built: "Built") -> str:
    reports = sum(page.members or bool(page.decision) for page in built.pages)
    others = sum(not page.decision for page in built.pages)
    return f"{counted(reports, 'report')} and {counted(others, 'other page')}"


def show_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(str(problem), err=True)
    if len(problems) > 1:
        say(f"\n{len(problems):,} problems.", err=True)


@contextmanager
def progress() -> Iterator["ProgressCallback"]:
    """A bar on a terminal and plain lines elsewhere; nothing for work that is soon over."""
    with ExitStack() as stack:
        show: ProgressCallback | None = None  # made when first needed: rich is slow to import
        pause = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
        due = time.monotonic() + _QUIET_SECONDS

        def report(what: str, done: int, total: int) -> None:
            nonlocal due, show
            if done < total and time.monotonic() >= due:
                show = show or (_bar(stack) if sys.stderr.isatty() else _line)
                show(what, done, total)
                due = time.monotonic() + pause

        yield report


def _line(what: str, done: int, total: int) -> None:
    say(f"{done:,} of {total:,} {what}", err=True)


def _bar(stack: ExitStack) -> "ProgressCallback":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # its thread would rule out forked workers
        transient=True,
    )
    task = stack.enter_context(bar).add_task("", visible=False)
    return lambda what, done, total: bar.update(
        task, description=what, completed=done, total=total, visible=True, refresh=True
    )
