"""Where liftlog's own files are, and where a path really leads."""

import os
from pathlib import Path

from generator.windows import usual_path

PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout has them beside it.
_PACKED = PACKAGE / "_theme"
BUILT_IN_TEMPLATES = _PACKED if _PACKED.is_dir() else PACKAGE.parent / "templates"


def real(path: Path) -> Path:
    """`Path.resolve`, but a loop of symlinks is left to fail as an OSError when it is opened."""
    return Path(os.path.realpath(path))


def path_from(folder: Path, file: Path) -> str:
    """A file's path from a folder, with slashes; its whole path if it is on another drive."""
    try:
        return Path(os.path.relpath(usual_path(file), folder)).as_posix()
    except ValueError:
        return Path(usual_path(file)).as_posix()


def shown_path(path: Path) -> str:
    """A file's name in a message: from the project's folder, where commands run."""
    return path_from(Path.cwd(), path)
