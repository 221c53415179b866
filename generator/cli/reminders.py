"""What only the terminal points out: old data, stray locks, missing fonts and private links."""

import datetime
import glob
import os
from collections.abc import Iterable

from generator.cli.console import say
from generator.definition.sources import EXPERIMENTS_FOLDER, LOCK_SUFFIX
from generator.pipeline.options import Built, BuiltPage
from generator.text import numbers
from generator.text.numbers import counted

_OLD_AFTER_DAYS = 7
_SOURCES_ARE_PLAIN = """\
Only the built site is encrypted. If you push this project, as the Pages workflow needs, the sources
of its private pages are as public as the repository."""


def remind_of_old_data(name: str, last: str | None) -> None:
    """`last` is the last date in a running test's data. Pages never read the clock."""
    age = (datetime.date.today() - datetime.date.fromisoformat(last)).days if last else 0
    if last and age > _OLD_AFTER_DAYS:
        say(
            f"{name} is marked as running, but its data is {age:,} days old: it ends on "
            f"{numbers.date(last)}. Update the data, or set `status: finished`.",
            err=True,
        )


def remind(pages: Iterable[BuiltPage]) -> None:
    for page in pages:
        remind_of_old_data(page.url.rstrip("/"), page.running_to)
    for lock in sorted(EXPERIMENTS_FOLDER.glob(f"*{LOCK_SUFFIX}")):
        slug = glob.escape(lock.name.removesuffix(LOCK_SUFFIX))
        if not any(lock.parent.glob(f"{slug}.[mM][dD]")):
            say(f"{lock.as_posix()} locks nothing. Give it its definition's name.", err=True)


def warn_of_fonts(built: Built) -> None:
    if letters := built.missing_letters:
        shown = " ".join(letters[:8]) + " …" * (len(letters) > 8)
        say(
            f"Link previews or figures leave out {counted(len(letters), 'letter')} that no font on "
            f"this machine has: {shown}\n  Install a font that has them, such as one of the Noto "
            "fonts, and build again.",
            err=True,
        )


def show_notes(built: Built) -> None:
    """Says what the author of private pages must know."""
    for note in built.notes:
        say(note, err=True)
    has_workflow = os.environ.get("GITHUB_ACTIONS") or os.path.exists(".github/workflows/pages.yml")
    if has_workflow and (built.private or any(page.private for page in built.pages)):
        say(_SOURCES_ARE_PLAIN, err=True)


def point_to_private_links(built: Built) -> None:
    """Keys stay out of this output, which is often a log."""
    if built.private:
        say("The site is private. `liftlog link` prints the link that opens it.")
    elif private := sum(page.private for page in built.pages):
        say(f"For the {counted(private, 'private page')}, run: liftlog link SLUG")
