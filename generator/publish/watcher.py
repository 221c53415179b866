"""Waits for a save in content/ or templates/, or of a file elsewhere that the build looked for."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from watchfiles import Change, watch

from generator.locations import real, with_any_case_suffix
from generator.windows import changed_at

_SETTLE_MS = 15  # an editor's save is several events
_LONGEST_BURST_MS = 300
_IDLE_MS = 250

FileStates = dict[str, tuple[int, int, int]]  # each file's size, and times of writing and of change


class Watcher:
    """Watches a project's files. Saves made during a build are seen by the next `wait`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.sources = [real(root / name) for name in ("content", "templates")]
        self.elsewhere: dict[str, FileStates] = {}
        self.watched: list[Path] = []
        self.events: Iterator[set[tuple[Change, str]]] = iter(())
        self._watch_new_folders()

    def follow(self, patterns: Iterable[str], since: int) -> None:
        """Polls these globs too; their folders may be large, or on a drive that sends no events.

        A file that changed after `since`, in nanoseconds, may have been read too early.
        """
        known, self.elsewhere = self.elsewhere, {}
        is_watched = cache(self._is_watched)  # a thousand files may share a folder
        for pattern in patterns:
            if pattern in known:
                self.elsewhere[pattern] = known[pattern]
            elif "\0" not in pattern and not is_watched(self._deciding_path(pattern)):
                found = self._state(pattern).items()
                self.elsewhere[pattern] = {file: was for file, was in found if was[-1] < since}

    def wait(self) -> None:
        while not any([self._has_events(), self._watch_new_folders(), self._poll()]):
            pass

    def _deciding_path(self, pattern: str) -> str:
        """A file is where its folder is, unless it is a symlink."""
        path = os.path.join(self.root, pattern)
        return path if os.path.islink(path) else os.path.dirname(path)

    def _is_watched(self, path: str) -> bool:
        return any(map(real(Path(path)).is_relative_to, self.sources))

    def _has_events(self) -> bool:
        events = next(self.events)
        if any((Change.deleted, str(folder)) in events for folder in self.watched):
            self.watched = []  # as on a change of branch; a new folder of its name is not watched
        return bool(events)

    def _poll(self) -> bool:
        before, self.elsewhere = self.elsewhere, {p: self._state(p) for p in self.elsewhere}
        return before != self.elsewhere

    def _state(self, pattern: str) -> FileStates:
        state = {}
        matches = glob.glob(with_any_case_suffix(pattern), root_dir=self.root, recursive=True)
        for file in (pattern, *matches):
            with suppress(OSError):
                found = os.stat(path := os.path.join(self.root, file))
                state[file] = found.st_size, found.st_mtime_ns, changed_at(path, found)
        return state

    def _watch_new_folders(self) -> bool:
        present = [folder for folder in self.sources if folder.is_dir()]
        if not present or present == self.watched:
            return False
        self.watched = present
        self.events = watch(
            *present,
            debounce=_LONGEST_BURST_MS,
            step=_SETTLE_MS,
            rust_timeout=_IDLE_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        next(self.events)  # it starts to watch only when first asked
        return True
