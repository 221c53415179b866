"""A collection's reports between analysis and rendering: on disk, since there may be 50,000."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from generator.model.collection import MemberResult
from generator.model.frozen import Frozen
from generator.pipeline.cache import Cache, Slot
from generator.pipeline.options import BuildOptions
from generator.problems import Problem, ProblemError

_ON_DISK = b"on disk"  # stands in for a report that is in its file


@contextmanager
def reports_folder(options: BuildOptions) -> Iterator[Cache]:
    """In the cache; or, in a build without one, a folder that goes when the build ends."""
    if options.cache:
        yield Cache.of_project(options).below("reports")
    else:
        with tempfile.TemporaryDirectory(prefix="liftlog-") as folder:
            yield Cache(Path(folder))


class MemberReports(Frozen, frozen=True):
    """A file for each test, named by the digest of its inputs."""

    cache: Cache

    def put(self, key: str, member: MemberResult) -> MemberResult:
        """Gives the result without its report, or whole if that cannot be written."""
        if member.report and self.cache.write(key, member.report):
            return MemberResult(member.row, _ON_DISK)
        return member

    def has(self, slot: Slot[MemberResult]) -> bool:
        return slot.value.report != _ON_DISK or bool(self.cache.read(slot.key, bytes))

    def whole(self, slot: Slot[MemberResult]) -> MemberResult:
        if slot.value.report != _ON_DISK:
            return slot.value
        if not (report := self.cache.read(slot.key, bytes)):
            raise ProblemError(Problem("The cache was changed during the build.", "Build again."))
        return MemberResult(slot.value.row, report)

    def keep_only(self, keys: Iterable[str]) -> None:
        self.cache.keep_only(set(keys))
