"""The files that make pages, found and read but not yet parsed. Light to import."""

import fnmatch
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from generator.locations import real
from generator.model.frozen import Frozen
from generator.model.limits import MAX_DOCUMENT_BYTES
from generator.model.site import Kind
from generator.names import listed, nearest
from generator.problems import Problem, ProblemError, Problems, locate

SETTINGS_FILE = "content/site.yaml"
EXPERIMENTS_FOLDER = Path("content", "experiments")
LOCK_SUFFIX = ".lock.json"
FOLDERS: dict[str, Kind] = {
    "experiments": "experiment",
    "articles": "article",
    "projects": "project",
    "pages": "page",
}


class SourceFile(Frozen, frozen=True):
    file: str  # from the project's root
    kind: Kind
    text: str

    @property
    def slug(self) -> str:
        return unicodedata.normalize("NFC", os.path.splitext(os.path.basename(self.file))[0])

    @property
    def url(self) -> str:
        return f"{self.slug}/" if self.kind == "page" else f"{self.kind}s/{self.slug}/"


def read_sources(root: Path, problems: Problems) -> list[SourceFile]:
    sources = []
    for folder, kind in FOLDERS.items():
        with problems.gathering():
            is_linked = os.path.islink(root / "content" / folder)
            for entry in _markdown_files(root, f"content/{folder}"):
                file = f"content/{folder}/{entry.name}"
                try:
                    require_text_name(file)
                    _require_linkable_name(file)
                    if is_linked or entry.is_symlink():
                        require_inside(root, file)
                    sources.append(SourceFile(file, kind, read_text(root, file)))
                except ProblemError as error:
                    problems.add(*(locate(problem, file, {}) for problem in error.problems))
            problems.add(*_misplaced_pages(root, f"content/{folder}"))
    problems.add(*_misnamed_folders(root, any_will_do=not sources))
    return sources


def _misplaced_pages(root: Path, folder: str) -> Iterator[Problem]:
    """Reports pages in subfolders, which other generators read and liftlog does not."""
    in_subfolders = (
        Path(below, name)
        for below, _, names in itertools.islice(os.walk(root / folder), 1, None)
        for name in fnmatch.filter(names, "*.md")
    )
    for path in _pages_among(root / folder, in_subfolders):
        file = path.relative_to(root).as_posix()
        remedy = f"Move it into {folder}/, or start its name with _ to leave it out."
        yield Problem("A file in a subfolder makes no page.", remedy, file=file, line=1)


def _misnamed_folders(root: Path, any_will_do: bool) -> Iterator[Problem]:
    """Reports unread folders of pages: those named almost like ours, or any on an empty site."""
    content = root / "content"
    for folder in sorted(content.glob("[!._~]*/")):
        meant = nearest(folder.name, FOLDERS)
        if meant and (content / meant).is_dir() and (content / meant).samefile(folder):
            continue
        if (meant or any_will_do) and any(_pages_among(folder, folder.rglob("*.md"))):
            names = f"'{meant}'" if meant else f"one of {listed(FOLDERS)}"
            remedy = f"Rename it {names}, or start its name with _ to leave it out."
            cause = "The pages in this folder are not read, because of its name."
            yield Problem(cause, remedy, file=f"content/{folder.name}")


def _pages_among(folder: Path, files: Iterable[Path]) -> Iterator[Path]:
    """Those of a folder's files that have front matter and are not hidden."""
    for path in sorted(files):
        if not re.search("/[._~]", f"/{path.relative_to(folder).as_posix()}") and path.is_file():
            with suppress(OSError), path.open("rb") as text:
                if b"---" in text.read(8):
                    yield path


def _markdown_files(root: Path, folder: str) -> list[os.DirEntry[str]]:
    """Lists a folder's pages. Failing to is an error, or its published pages would be pruned."""
    try:
        entries = list(os.scandir(root / folder)) if os.path.lexists(root / folder) else []
    except OSError as error:
        remedy = "Check the folder and its permissions."
        raise ProblemError(Problem(f"{error.strerror}.", remedy, file=folder)) from None
    # Editors leave `.#name.md` and `~$name.md` behind; `_name.md` is the author's own.
    pages = (e for e in entries if e.name.lower().endswith(".md") and e.name[0] not in "._~")
    return sorted(pages, key=lambda entry: entry.name)


def read_settings(root: Path) -> str:
    if not (root / SETTINGS_FILE).is_file():
        remedy = "Run liftlog in the project's folder, or start a project with `liftlog init`."
        raise ProblemError(Problem("There is no such file here.", remedy, file=SETTINGS_FILE))
    return read_text(root, SETTINGS_FILE)


def read_text(root: Path, file: str) -> str:
    try:
        with open(os.path.join(root, file), "rb", buffering=0) as stream:
            if os.fstat(stream.fileno()).st_size <= MAX_DOCUMENT_BYTES:
                text = stream.read().decode().removeprefix("\ufeff")
                return text.replace("\r\n", "\n").replace("\r", "\n")
        cause = f"This file is over {MAX_DOCUMENT_BYTES:,} bytes."
        problem = Problem(cause, "Split it, or move its data to a file of its own.", file=file)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = Problem("This is not UTF-8 text.", "Save the file as UTF-8.", (), file, line)
    except OSError as error:
        problem = Problem(f"{error.strerror}.", "Check the file and its permissions.", file=file)
    raise ProblemError(problem)


def require_text_name(file: str) -> None:
    """Refuses a file name that is not UTF-8, such as an old zip file can leave."""
    if (shown := file.encode(errors="replace").decode()) != file:
        raise ProblemError(Problem(f"The name '{shown}' is not UTF-8.", "Rename the file."))


def _require_linkable_name(file: str) -> None:
    """A page's name is its address, in which these marks would end the path."""
    if mark := re.search("[#?]", file):
        cause = f"The file's name becomes the page's address, which cannot hold '{mark[0]}'."
        raise ProblemError(Problem(cause, "Rename the file. Its `title` may hold any character."))


def require_inside(root: Path, file: str) -> None:
    """Refuses to publish a file that is hidden, or that `..` or a symlink puts outside."""
    path = real(root / file)
    bases = (real(root / "content"), real(root))
    base = next((base for base in bases if path.is_relative_to(base)), None)
    if not base:
        cause = f"'{file}' is outside the project, so it will not be published."
        raise ProblemError(Problem(cause, "Copy it into content/."))
    if any(part.startswith(".") for part in path.relative_to(base).parts):
        cause = f"'{file}' is hidden, so it will not be published."
        raise ProblemError(Problem(cause, "Give it a path in which no name starts with a dot."))
