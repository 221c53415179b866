"""Tells whether the files that we wrote are still as we left them, without reading them."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from generator.cores import usable_cores
from generator.digests import value_digest
from generator.windows import changed_at, long_path

_FILES_WORTH_A_PROCESS = 8000
_MISSING = 0


class Stamps:
    """Looks at each file of a folder once in a build, unless the build replaces it."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = str(folder or "")
        self._seen: dict[str, int] = {}

    def of(self, files: Iterable[str]) -> str | None:
        """A digest that changes when one of the files does; None if one is missing."""
        if not self._folder:
            return ""
        states = self._states(files)
        return None if _MISSING in states else value_digest(states)

    def forget(self, files: Iterable[str]) -> None:
        for file in files:
            self._seen.pop(file, None)

    @contextmanager
    def looking_ahead(self, files: Sequence[str]) -> Iterator[None]:
        """Has another process look at many files while this one does something else."""
        child = None
        # A fork copies the locks that other threads hold.
        can_fork = sys.platform != "win32" and threading.active_count() == 1 and usable_cores() > 1
        if can_fork and self._folder and len(files) >= _FILES_WORTH_A_PROCESS:
            with suppress(OSError):
                child = self._fork(files)
        try:
            yield
        finally:
            if child:
                process, pipe = child
                # If it failed, each file is looked at when it is asked about.
                with open(pipe, "rb") as answer, suppress(msgspec.DecodeError):
                    self._seen.update(
                        zip(files, msgspec.msgpack.decode(answer.read()), strict=True)
                    )
                with suppress(ChildProcessError):
                    os.waitpid(process, 0)

    def _fork(self, files: Sequence[str]) -> tuple[int, int]:
        """Gives the process, and the pipe that it answers on. A pool takes too long to import."""
        assert sys.platform != "win32"
        reading, writing = os.pipe()
        if process := os.fork():
            os.close(writing)
            return process, reading
        try:
            os.close(reading)
            with open(writing, "wb") as answer:
                answer.write(msgspec.msgpack.encode(self._states(files)))
        finally:
            os._exit(0)

    def _states(self, files: Iterable[str]) -> list[int]:
        seen = self._seen
        return [seen.get(file) or self._look(file) for file in files]

    def _look(self, file: str) -> int:
        # Inputs are always hashed. For our own output the change time is enough, as no tool can
        # set it back.
        try:
            found = os.lstat(path := long_path(f"{self._folder}/{file}"))
        except OSError:
            return _MISSING
        # Unlike that of text, the hash of numbers is the same in every process.
        self._seen[file] = hash((found.st_size, found.st_mtime_ns, changed_at(path, found)))
        return self._seen[file]
