"""What a build is asked to do, and what it says when done."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from generator.model.frozen import Frozen

# Told what is being made, how many are done and how many there are.
ProgressCallback = Callable[[str, int, int], None]


def no_progress(_what: str, _done: int, _total: int) -> None:
    """For callers that show none."""


class Only(Frozen, frozen=True):
    """One page to build, and nothing that it does not need."""

    name: str  # its slug, or its file from the project's root
    test: str = ""  # the id of one test, where the page is a collection


@dataclass(frozen=True)
class BuildOptions:
    root: Path
    output: Path | None  # None checks everything and writes no site
    base_url: str | None = None
    drafts: bool = False
    cache: bool = True
    jobs: int | None = None  # at most; every core by default
    only: Only | None = None
    encrypt: bool = True  # False leaves private pages readable, for the author's own eyes
    preview: bool = False  # a link to a draft is refused, as it will be without `drafts`
    has_links: bool = False  # private pages are known to be published, so their secret is needed


def work_folder(root: Path) -> Path:
    """Disposable: the cache, the lock, the preview and files on their way to the output."""
    return root / ".liftlog"


class BuiltPage(Frozen, frozen=True):
    """A page made from a source file."""

    url: str
    title: str
    decision: str | None
    members: int
    running_to: str | None = None  # the last date in a running test's data
    private: bool = False  # by its own key or the site's
    aliases: tuple[str, ...] = ()
    data_to: str | None = None  # the last date in any dated test's data


class Built(Frozen, frozen=True):
    pages: tuple[BuiltPage, ...]
    inputs: dict[str, str]  # the digest of each data file, image and script read, by its path
    url: str | None  # the site's address
    written: int = 0
    removed: int = 0
    missing_letters: str = ""  # those of pictures that no font on this machine has
    private: bool = False  # the whole site
    notes: tuple[str, ...] = ()  # for the author, said once
