"""Digests of what shapes the output besides the content: our code, libraries and templates."""

import os
import sys
from functools import cache
from pathlib import Path

from generator.digests import file_digest, value_digest
from generator.locations import BUILT_IN_TEMPLATES, PACKAGE


@cache
def code_digest() -> str:
    # Folder names give every library's version far sooner than importlib.metadata does.
    folders = (folder for folder in sys.path if os.path.isdir(folder))
    libraries = {name for f in folders for name in os.listdir(f) if name.endswith(".dist-info")}
    return value_digest(sys.version, sorted(libraries), _tree(PACKAGE, ".py"))


def templates_digest(root: Path) -> str:
    return value_digest(_tree(BUILT_IN_TEMPLATES), _tree(root / "templates"))


def _tree(top: Path, suffix: str = "") -> list[tuple[bytes, str]]:
    found, start = [], len(str(top))
    walked: dict[str, bytes] = {}
    for folder, folders, names in os.walk(top, followlinks=True):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        here = os.fsencode(folder[start:])
        # A symlink may lead back to a folder above it.
        if (first := walked.setdefault(os.path.realpath(folder), here)) != here:
            folders.clear()
            found.append((here, first.hex()))
            continue
        paths = (os.path.join(folder, name) for name in names if name.endswith(suffix))
        found += [(os.fsencode(p[start:]), file_digest(p)) for p in paths if os.path.isfile(p)]
    return sorted(found)
