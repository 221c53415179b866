"""The list, kept in the output folder, of the files there that are ours to replace or remove."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from generator.problems import Problem, ProblemError

MANIFEST = ".liftlog-manifest.json"
_SCHEMA = 1


class _Manifest(msgspec.Struct):
    schema: int
    files: list[str]


def is_plain_path(path: str) -> bool:
    """Whether a path can only mean something below the folder that it starts from."""
    parts = path.split("/")
    return not ({"", ".", "..", ".git"} & set(parts) or "\\" in path or "\0" in path)


def read_manifest(output: Path) -> frozenset[str]:
    file = output / MANIFEST
    if not file.exists():
        return frozenset()
    try:
        manifest = msgspec.json.decode(file.read_bytes(), type=_Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError):
        manifest = None
    if manifest and manifest.schema > _SCHEMA:
        cause, remedy = "A newer liftlog built this folder.", "Upgrade, or build to another folder."
    elif manifest and all(map(is_plain_path, manifest.files)):
        return frozenset(manifest.files)
    else:
        cause = "The list of the files that liftlog wrote here is damaged."
        remedy = "Move any files of your own out of this folder, delete it and build again."
    raise ProblemError(Problem(cause, remedy, file=str(file)))


def manifest_bytes(files: Iterable[str]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_Manifest(_SCHEMA, sorted(files))), indent=1)
