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
    paths = (
        os.path.join(folder, name)
        for folder, _, names in os.walk(top, followlinks=True)
        for name in names
        if name.endswith(suffix)
    )
    start = len(str(top))
    return sorted((os.fsencode(p[start:]), file_digest(p)) for p in paths if os.path.isfile(p))
