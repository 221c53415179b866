"""Where liftlog's own files are, and where a path really leads."""

import os
import re
from pathlib import Path

from generator.windows import usual_path

PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout has them beside it.
_PACKED = PACKAGE / "_theme"
BUILT_IN_TEMPLATES = _PACKED if _PACKED.is_dir() else PACKAGE.parent / "templates"


def real(path: Path) -> Path:
    """`Path.resolve`, but a loop of symlinks is left to fail as an OSError when it is opened."""
    return Path(os.path.realpath(path))


def is_within(path: Path, folder: Path) -> bool:
    """Asks the disk too, since on a Mac `Content` is `content`."""
    same = (
        each.exists() and folder.exists() and each.samefile(folder)
        for each in (path, *path.parents)
    )
    return path.is_relative_to(folder) or any(same)


def with_any_case_suffix(pattern: str) -> str:
    """A glob in which `*.csv` finds DAY.CSV on every system, as it does on Windows."""
    if not (found := re.fullmatch(r"(.*[*?\]][^/]*\.)([A-Za-z]+)", pattern)):
        return pattern
    return found[1] + "".join(f"[{letter.lower()}{letter.upper()}]" for letter in found[2])


def path_from(folder: Path, file: Path) -> str:
    """A file's path from a folder, with slashes; its whole path if it is on another drive."""
    try:
        return Path(os.path.relpath(usual_path(file), folder)).as_posix()
    except ValueError:
        return Path(usual_path(file)).as_posix()


def shown_path(path: Path) -> str:
    """A file's name in a message: from the project's folder, where commands run."""
    return path_from(Path.cwd(), path)
