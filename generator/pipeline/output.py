"""The only writer of the output folder.

New files gather in a staging folder and move in, each by one rename, once the whole build has
succeeded. The manifest claims them before they move, so a killed build leaves nothing unowned.
If one cannot move, those before it are moved back.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from generator.locations import is_within, real, shown_path
from generator.model.frozen import Frozen
from generator.pages.urls import folders_of
from generator.pipeline.manifest import MANIFEST, Claims, files_below
from generator.pipeline.options import BuildOptions, work_folder
from generator.pipeline.stamps import Stamps
from generator.pipeline.transaction import Transaction, blaming
from generator.problems import Problem, ProblemError, raise_any
from generator.windows import IS_WINDOWS, is_reserved, long_path

_STAGING = ".liftlog-staging"
_MOST_CLASHES_SHOWN = 10
_NOT_IN_A_PATH = re.compile(r"[\\\0\ud800-\udfff]")  # the last stand for bytes that are not UTF-8


class Staging(Frozen, frozen=True):
    """Where any process puts finished files. With no folder they are dropped."""

    folder: Path | None = None
    output: Path | None = None
    owned: Claims = Claims()  # what earlier builds wrote in the output

    def add(self, files: Mapping[str, bytes]) -> tuple[str, ...]:
        if unsafe := [path for path in files if not _is_plain(path)]:
            cause = f"'{unsafe[0]}' cannot be a path on the site."
            raise ProblemError(Problem(cause, "Rename what it is made from."))
        for path in files if IS_WINDOWS else ():
            if name := next(filter(is_reserved, path.split("/")), None):
                cause = f"The site needs the name '{name}', which Windows does not allow."
                raise ProblemError(Problem(cause, "Rename the page or the alias."))
        made = set()
        for path, content in files.items() if self.folder else ():
            staged = long_path(f"{self.folder}/files/{path}")
            if path in self.owned and _holds(long_path(f"{self.output}/{path}"), content):
                with suppress(OSError):  # a page may be made twice in one build
                    os.unlink(staged)
            else:
                try:
                    if (parent := os.path.dirname(staged)) not in made:
                        os.makedirs(parent, exist_ok=True)
                        made.add(parent)
                    with open(staged, "wb") as file:
                        file.write(content)
                except OSError:  # of a kind that differs by system
                    # A file where a folder is needed is a clash of URLs, reported before any move.
                    if not (os.path.isdir(staged) or any(map(Path.is_file, Path(staged).parents))):
                        raise
        return tuple(files)

    def read(self, path: str) -> bytes | None:
        """A file of this build, whether it is new or stays as it was."""
        for folder in (self.folder / "files", self.output) if self.folder and self.output else ():
            with suppress(OSError):
                return (folder / path).read_bytes()
        return None


def _is_plain(path: str) -> bool:
    """Whether a path can only mean something below the folder that it starts from."""
    return not ({"", ".", "..", ".git"} & set(path.split("/")) or _NOT_IN_A_PATH.search(path))


def _holds(path: str, content: bytes) -> bool:
    try:
        if os.stat(path).st_size != len(content):
            return False
        with open(path, "rb") as file:
            return file.read() == content
    except OSError:
        return False


def check_place(options: BuildOptions) -> None:
    """The output may not mix with the project's own files."""
    if not options.output:
        return
    output, root = real(options.output), real(options.root)
    sources = (real(root / name) for name in ("content", "templates", ".git"))
    if is_within(root, output) or any(is_within(output, folder) for folder in sources):
        cause = "The site cannot be built here, among the project's own files."
    elif os.path.lexists(options.output) and not os.path.isdir(output):
        cause = "This is a file or a broken link, not a folder."
    else:
        return
    remedy = "Give --output a folder of its own, such as site."
    raise ProblemError(Problem(cause, remedy, file=shown_path(options.output)))


@contextmanager
def staged(options: BuildOptions) -> Iterator[Staging]:
    if not options.output:
        yield Staging()
        return
    output = Path(long_path(options.output))
    missing = [folder for folder in (output, *output.parents) if not folder.exists()]
    places = (Path(long_path(work_folder(options.root) / _STAGING)), output / _STAGING)
    try:
        output.mkdir(parents=True, exist_ok=True)
        for place in places:
            shutil.rmtree(place, ignore_errors=True)
        yield Staging(_staging_folder(*places), output, Claims.read(output))
    finally:
        for place in places:
            shutil.rmtree(place, ignore_errors=True)
        with suppress(OSError):
            for folder in missing:
                folder.rmdir()


def _staging_folder(apart: Path, inside: Path) -> Path:
    """Out of the site's sight, unless a rename cannot cross from there."""
    with blaming(inside.parent):
        inside.mkdir()
    try:
        return inside.rename(apart)
    except OSError:
        return inside


def commit(staging: Staging, files: Collection[str], stamps: Stamps) -> tuple[int, int]:
    """Makes `files` our whole share of the output. Gives the numbers written and removed."""
    if not (staging.folder and staging.output):
        return 0, 0
    output, incoming = staging.output, staging.folder / "files"
    owned, wanted = staging.owned.digests, Claims.of(files).digests
    written = frozenset(files_below(incoming))
    stale = Claims(owned - wanted).found_in(output)
    raise_any(_clashes(output, written, stale, staging.owned))
    stamps.forget([*written, MANIFEST])
    during, after = staging.folder / "during", staging.folder / "after"
    # Both are written first, so that a full disk stops the build before the site is touched.
    if wanted != owned:
        during.write_bytes(Claims(owned | wanted).encoded())
        after.write_bytes(Claims(wanted).encoded())
    with Transaction(staging.folder) as changes:
        if wanted - owned:
            changes.move(str(during), f"{output}/{MANIFEST}")
        for path in sorted(stale):
            changes.remove(f"{output}/{path}")
        for folder in sorted(folders_of(stale), reverse=True):
            changes.remove_if_empty(f"{output}/{folder}")
        if written:
            changes.move(str(incoming), str(output))
        if wanted != owned:
            changes.move(str(after), f"{output}/{MANIFEST}")
    return len(written), len(stale)


def _clashes(
    output: Path, written: frozenset[str], stale: frozenset[str], owned: Claims
) -> list[Problem]:
    """What stands in the way of the files to be written, and is not ours."""
    # Where the file system ignores case, a page renamed by case alone finds its own old file.
    respelt = {path.casefold(): path for path in stale}

    def is_theirs(path: str) -> bool:
        place = long_path(f"{output}/{path}")
        if not os.path.lexists(place):
            return False
        if os.path.isdir(place) and not os.path.islink(place):
            return any(is_theirs(f"{path}/{name}") for name in os.listdir(place))
        if os.path.islink(place) and os.path.isdir(place):
            return True
        old = respelt.get(path.casefold(), path)
        with suppress(OSError):
            return not (path in owned or (old != path and (output / old).samefile(place)))
        return True

    def blocks_folder(path: str) -> bool:
        place = long_path(f"{output}/{path}")
        return os.path.islink(place) or (not os.path.isdir(place) and is_theirs(path))

    blocked = [*filter(blocks_folder, folders_of(written)), *filter(is_theirs, written)]
    cause = "The site needs this path, and liftlog did not write what is there."
    remedy = "Move it away, or build to another folder with --output."
    return [
        Problem(cause, remedy, file=shown_path(output / path))
        for path in sorted(blocked)[:_MOST_CLASHES_SHOWN]
    ]
