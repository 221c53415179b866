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
from generator.pipeline.stamps import Stamps
from generator.windows import long_path

T = TypeVar("T")

_OUTPUTS_REMEMBERED = 6
_SEAL_LENGTH = len(digest(b""))


class Cache:
    """A folder of sealed files; with no folder, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    @classmethod
    def of_project(cls, options: BuildOptions) -> "Cache":
        return cls(Path(long_path(work_folder(options.root))) / "cache" if options.cache else None)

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
                content = memoryview(sealed)[_SEAL_LENGTH:]
                if sealed[:_SEAL_LENGTH] == _seal(name, content):
                    return (
                        bytes(content)
                        if kind is bytes
                        else msgspec.msgpack.decode(content, type=kind)
                    )
        return None

    def write(self, name: str, value: object) -> bool:
        """Says whether it could. Needs no atomic replace: a torn file fails its seal."""
        if self.folder:
            content = value if isinstance(value, bytes) else msgspec.msgpack.encode(value)
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                with (self.folder / name).open("wb") as file:
                    file.writelines([_seal(name, content), content])
                return True
        return False

    def keep_only(self, names: Collection[str]) -> None:
        if self.folder and os.path.isdir(self.folder):
            for name in set(os.listdir(self.folder)).difference(names):
                shutil.rmtree(self.folder / name, ignore_errors=True)
                with suppress(OSError):
                    (self.folder / name).unlink()

    def forget_old_siblings(self) -> None:
        if self.folder:
            with suppress(OSError):
                os.utime(self.folder)
                newest = sorted(self.folder.parent.iterdir(), key=os.path.getmtime, reverse=True)
                for folder in newest[_OUTPUTS_REMEMBERED:]:
                    shutil.rmtree(folder)


def _seal(name: str, content: bytes | memoryview) -> bytes:
    return value_digest(name, digest(content), code_digest()).encode()


class Slot(msgspec.Struct, Generic[T], array_like=True):
    key: str
    value: T
    files: tuple[str, ...]  # what the work put in the output
    stamp: str | None = None  # how those files stood afterwards


class CacheTable(Generic[T]):
    """Slots of one kind, in one file. A slot holds only while its output files are untouched."""

    def __init__(self, cache: Cache, name: str, kind: Any, stamps: Stamps | None = None) -> None:
        self.cache, self.name, self.stamps = cache, name, stamps or Stamps(None)
        self.slots: dict[str, Slot[T]] = cache.read(name, dict[str, Slot[kind]]) or {}

    def get(self, name: str, key: str) -> Slot[T] | None:
        slot = self.slots.get(name)
        if not slot or slot.key != key or slot.stamp is None:
            return None
        return slot if slot.stamp == self.stamps.of(slot.files) else None

    def put(self, name: str, key: str, value: T, files: Iterable[str] = ()) -> Slot[T]:
        self.slots[name] = Slot(key, value, tuple(files))
        return self.slots[name]

    def save(self, keep: Collection[str]) -> None:
        """Call once the slots' files are in the output."""
        kept = {name: slot for name, slot in self.slots.items() if name in keep}
        fresh = [slot for slot in kept.values() if slot.stamp is None]
        for slot in fresh:
            slot.stamp = self.stamps.of(slot.files)
        if fresh or len(kept) < len(self.slots):
            self.cache.write(self.name, kept)
