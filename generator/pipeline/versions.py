"""The versions of the files that a build has made so far, for the pages that link to them."""

from collections.abc import Iterable

from generator.pages.versions import version_of
from generator.pipeline.output import Staging


class FileVersions:
    def __init__(self, staging: Staging) -> None:
        self.paths: set[str] = set()
        self._staging = staging
        self._known: dict[str, str] = {}

    def add(self, paths: Iterable[str]) -> None:
        self.paths.update(paths)

    def __call__(self, path: str) -> str:
        """Empty for a file that is not made yet."""
        if path not in self.paths:
            return ""
        if path not in self._known:
            content = self._staging.read(path)
            self._known[path] = "" if content is None else version_of(content)
        return self._known[path]

    def still_hold(self, versions: dict[str, str]) -> bool:
        return versions.items() <= self._known.items() or all(
            self(path) == was for path, was in versions.items()
        )
