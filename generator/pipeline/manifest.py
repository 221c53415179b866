"""The record, kept in the output folder, of the files there that are ours to replace or remove.

It holds digests of their paths: it may get uploaded with the site, and must not give away the
addresses of unlisted pages.
"""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from generator.digests import digest
from generator.model.frozen import Frozen
from generator.problems import Problem, ProblemError
from generator.windows import long_path, usual_path

MANIFEST = ".liftlog-manifest.json"
_SCHEMA = 1


class _Manifest(msgspec.Struct):
    schema: int
    files: list[str]


class Claims(Frozen, frozen=True):
    """A set of paths that can be asked about but not listed."""

    digests: frozenset[str] = frozenset()

    @classmethod
    def of(cls, paths: Iterable[str]) -> "Claims":
        return cls(frozenset(map(_claim, paths)))

    @classmethod
    def read(cls, output: Path) -> "Claims":
        return cls(_claims(output / MANIFEST))

    def __contains__(self, path: str) -> bool:
        return _claim(path) in self.digests

    def found_in(self, output: Path) -> frozenset[str]:
        return frozenset(filter(self.__contains__, files_below(output) if self.digests else ()))

    def encoded(self) -> bytes:
        return msgspec.json.encode(_Manifest(_SCHEMA, sorted(self.digests)))


def owned_files(output: Path) -> frozenset[str]:
    """The paths that earlier builds wrote and that are still there."""
    return Claims.read(output).found_in(output)


def files_below(top: Path) -> Iterator[str]:
    """No symlink is followed, so no path leads out of the folder."""
    start = len(long_path(top)) + 1
    for folder, folders, names in os.walk(long_path(top)):
        folders[:] = (name for name in folders if name != ".git")
        below = folder[start:].replace(os.sep, "/")
        yield from (f"{below}/{name}" if below else name for name in names)


def _claim(path: str) -> str:
    return digest(
        path.encode() if path.isascii() else os.fsencode(unicodedata.normalize("NFC", path))
    )


def _claims(file: Path) -> frozenset[str]:
    if not file.exists():
        return frozenset()
    try:
        manifest = msgspec.json.decode(file.read_bytes(), type=_Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError):
        cause = "The record of the files that liftlog wrote here is damaged."
        remedy = "Move any files of your own out of this folder, delete it and build again."
    else:
        if manifest.schema <= _SCHEMA:
            return frozenset(manifest.files)
        cause, remedy = "A newer liftlog built this folder.", "Upgrade, or build to another folder."
    raise ProblemError(Problem(cause, remedy, file=usual_path(file)))
