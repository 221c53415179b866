"""Work kept between builds under the digest of its inputs. A damaged entry is a miss.

Each page, test or template has one slot, which its next version replaces, so the cache stays in
proportion to the site.
"""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from generator.digests import digest, value_digest
from generator.pipeline.fingerprint import code_digest
from generator.pipeline.options import BuildOptions, work_folder

T = TypeVar("T")

_OUTPUTS_REMEMBERED = 6
_SEAL_LENGTH = len(digest(b""))


class Cache:
    """A folder of sealed files; with no folder, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    @classmethod
    def of_project(cls, options: BuildOptions) -> "Cache":
        return cls(work_folder(options.root) / "cache" if options.cache else None)

    @classmethod
    def of_output(cls, options: BuildOptions) -> "Cache":
        """What is known of one output folder's files."""
        if options.only:
            return cls(None)
        return cls.of_project(options).below("outputs").below(value_digest(ascii(options.output)))

    def below(self, name: str) -> "Cache":
        return Cache(self.folder and self.folder / name)

    def read(self, name: str, kind: Any) -> Any:
        if self.folder:
            with suppress(OSError, msgspec.DecodeError):
                sealed = (self.folder / name).read_bytes()
                content = sealed[_SEAL_LENGTH:]
                if sealed[:_SEAL_LENGTH] == _seal(name, content):
                    return msgspec.msgpack.decode(content, type=kind)
        return None

    def write(self, name: str, value: object) -> None:
        """Needs no atomic replace: a torn file fails its seal. A failure only costs time."""
        if self.folder:
            content = msgspec.msgpack.encode(value)
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_bytes(_seal(name, content) + content)

    def keep_only(self, names: Collection[str]) -> None:
        for path in self.folder.glob("*") if self.folder else ():
            if path.name not in names:
                with suppress(OSError):
                    path.unlink()

    def forget_old_siblings(self) -> None:
        if self.folder:
            with suppress(OSError):
                os.utime(self.folder)
                newest = sorted(self.folder.parent.iterdir(), key=os.path.getmtime, reverse=True)
                for folder in newest[_OUTPUTS_REMEMBERED:]:
                    shutil.rmtree(folder)


def _seal(name: str, content: bytes) -> bytes:
    return value_digest(name, digest(content), code_digest()).encode()


class Slot(msgspec.Struct, Generic[T], array_like=True):
    key: str
    value: T
    files: tuple[str, ...]  # what the work put in the output
    stamp: str | None = None  # how those files stood afterwards


class CacheTable(Generic[T]):
    """Slots of one kind, in one file. A slot holds only while its output files are untouched."""

    def __init__(self, cache: Cache, name: str, kind: Any, output: Path | None = None) -> None:
        self.cache, self.name, self.output = cache, name, output
        self.slots: dict[str, Slot[T]] = cache.read(name, dict[str, Slot[kind]]) or {}

    def get(self, name: str, key: str) -> Slot[T] | None:
        slot = self.slots.get(name)
        if not slot or slot.key != key or slot.stamp is None:
            return None
        return slot if slot.stamp == self._stamp(slot) else None

    def put(self, name: str, key: str, value: T, files: Iterable[str] = ()) -> Slot[T]:
        self.slots[name] = Slot(key, value, tuple(files))
        return self.slots[name]

    def save(self, keep: Collection[str]) -> None:
        """Call once the slots' files are in the output."""
        kept = {name: slot for name, slot in self.slots.items() if name in keep}
        fresh = [slot for slot in kept.values() if slot.stamp is None]
        for slot in fresh:
            slot.stamp = self._stamp(slot)
        if fresh or len(kept) < len(self.slots):
            self.cache.write(self.name, kept)

    def _stamp(self, slot: Slot[T]) -> str | None:
        return files_stamp(self.output, slot.files) if self.output and slot.files else ""


def files_stamp(folder: Path, files: Iterable[str]) -> str | None:
    """A digest that changes when one of our own files does; None if one is missing."""
    # Inputs are always hashed. For our own output the change time is enough, as no tool can
    # set it back, and it spares reading every report to learn that nothing needs doing.
    try:
        found = (os.lstat(f"{folder}/{file}") for file in files)
        return value_digest([(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in found])
    except OSError:
        return None
