"""Waits for a save in content/ or templates/, or of data that lies elsewhere."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from watchfiles import watch

_SETTLE_MS = 15  # an editor's save is several events
_LONGEST_BURST_MS = 300
_IDLE_MS = 250


class Watcher:
    """Saves made during a build are queued, and seen by the next `wait`."""

    def __init__(self, root: Path) -> None:
        self.sources = [(root / name).resolve() for name in ("content", "templates")]
        self.elsewhere: dict[Path, object] = {}
        self.watched: list[Path] = []
        self.events: Iterator[object] = iter(())
        self._watch_new_folders()

    def follow(self, files: Iterable[Path]) -> None:
        """These are polled: their folders may be large, or on a drive that sends no events."""
        for file in map(Path.resolve, files):
            if not any(file.is_relative_to(folder) for folder in self.sources):
                self.elsewhere.setdefault(file, _state(file))

    def wait(self) -> None:
        while not (next(self.events) or self._watch_new_folders() or self._poll()):
            pass

    def _poll(self) -> bool:
        before, self.elsewhere = self.elsewhere, {file: _state(file) for file in self.elsewhere}
        return before != self.elsewhere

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
        )
        next(self.events)  # it starts to watch only when first asked
        return True


def _state(file: Path) -> object:
    try:
        found = file.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns
