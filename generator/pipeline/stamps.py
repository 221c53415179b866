"""Tells whether the files that we wrote are still as we left them, without reading them."""

import os
from collections.abc import Iterable
from pathlib import Path

from generator.digests import value_digest
from generator.windows import changed_at, long_path


class Stamps:
    """Looks at each file of a folder once in a build, unless the build replaces it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._seen: dict[str, int] = {}

    def of(self, files: Iterable[str]) -> str | None:
        """A digest that changes when one of the files does; None if one is missing."""
        # Inputs are always hashed. For our own output the change time is enough, as no tool can
        # set it back.
        if not self.folder:
            return ""
        folder, seen, states = f"{self.folder}/", self._seen, []
        for file in files:
            if not (state := seen.get(file)):
                try:
                    found = os.lstat(path := long_path(folder + file))
                except OSError:
                    return None
                # Unlike that of text, the hash of numbers is the same in every process.
                state = hash((found.st_size, found.st_mtime_ns, changed_at(path, found)))
                seen[file] = state
            states.append(state)
        return value_digest(states)

    def forget(self, files: Iterable[str]) -> None:
        for file in files:
            self._seen.pop(file, None)
