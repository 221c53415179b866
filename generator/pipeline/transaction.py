"""Changes to a folder's files that are all made or, if one fails, all undone."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from generator.locations import shown_path
from generator.problems import Problem, ProblemError
from generator.windows import long_path

_IN_USE = (5, 32)  # Windows' errors when another program has a file open
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # seconds


class Transaction:
    """Keeps what it replaces or removes in `backups`, a folder on the same file system."""

    def __init__(self, backups: Path) -> None:
        self._backups = backups
        self._undo: list[Callable[[], object]] = []

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        # If one step cannot be undone, the manifest is left claiming the old files and the new.
        with suppress(OSError):
            for undo in reversed(self._undo) if failure else ():
                with suppress(FileNotFoundError, FileExistsError):  # Ctrl-C came just before it
                    _once_free(undo)

    def remove(self, target: str) -> None:
        target, backup = long_path(target), self._next_backup()
        with blaming(target):
            self._do(partial(os.replace, target, backup), partial(os.replace, backup, target))

    def remove_if_empty(self, folder: str) -> None:
        folder = long_path(folder)
        with suppress(OSError):
            self._do(partial(os.rmdir, folder), partial(os.mkdir, folder))

    def move(self, source: str, target: str) -> None:
        """Moves a file, or a folder's files, each by one rename. A new folder moves whole."""
        source, target = long_path(source), long_path(target)
        if os.path.isdir(target):
            if os.path.isdir(source):
                for name in sorted(os.listdir(source)):
                    self.move(f"{source}/{name}", f"{target}/{name}")
                return
            self.remove(target)  # only empty folders are left in it
        with blaming(target):
            undo = partial(os.replace, target, source)
            if os.path.lexists(target):
                undo = partial(os.replace, self._copy(target), target)
            self._do(partial(os.replace, source, target), undo)

    def _do(self, change: Callable[[], object], undo: Callable[[], object]) -> None:
        self._undo.append(undo)  # first, since Ctrl-C is most often noticed as a change ends
        try:
            _once_free(change)
        except OSError:
            self._undo.pop()
            raise

    def _copy(self, file: str) -> str:
        """Backs up a file and leaves it in place, so that a server never finds it missing."""
        backup = self._next_backup()
        try:
            os.link(file, backup)
        except OSError:  # a file system without hard links
            shutil.copy2(file, backup)
        return backup

    def _next_backup(self) -> str:
        return long_path(f"{self._backups}/backup-{len(self._undo)}")


def _once_free(change: Callable[[], object]) -> object:
    """Windows moves no open file, and the preview, a virus scanner or OneDrive soon closes it."""
    for pause in _PAUSES:
        try:
            return change()
        except OSError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    return change()


@contextmanager
def blaming(target: Path | str) -> Iterator[None]:
    """Reports a failure against the user's own file, where the system would name a staged one."""
    try:
        yield
    except OSError as error:
        cause = f"This cannot be changed: {error.strerror or error}. The site is as it was."
        remedy = "Close any program that has it open, and check that you may write in its folder."
        file = shown_path(Path(target))
        raise ProblemError(Problem(cause, remedy, file=file)) from None


def replace_file(target: Path, content: bytes) -> None:
    """Writes one file, and leaves the earlier one whole if that fails."""
    unfinished = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        unfinished.write_bytes(content)
        _once_free(partial(os.replace, unfinished, target))
    finally:
        unfinished.unlink(missing_ok=True)
