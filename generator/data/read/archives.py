"""The data files inside a zip."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from generator.data.read.files import DataFile, suffix_of
from generator.data.read.formats import DATA_SUFFIXES
from generator.locations import with_any_case_suffix
from generator.names import listed, suggest


def members(path: Path) -> list[str]:
    """The names of a zip's data files, or of all its files if none looks like data."""
    with _opened(DataFile(path, path)) as archive:
        return _likely(_names(archive))


def unpack(file: DataFile, pattern: str | None, folder: Path) -> list[DataFile]:
    """Copies out the members that match a name or a glob; with neither, the only data file."""
    with _opened(file) as archive:
        names = _names(archive)
        if not names:
            raise file.empty()
        if pattern:
            loose = with_any_case_suffix(pattern)
            chosen = [name for name in names if name == pattern or fnmatchcase(name, loose)]
            if not chosen:
                raise file.error(f"This zip holds no '{pattern}'.", suggest(pattern, names))
        elif len(chosen := _likely(names)) > 1:
            one, several = (
                f"{file.path.name}/{n}" for n in (chosen[0], f"*{suffix_of(chosen[0])}")
            )
            remedy = f"Name one in the path, like '{one}', or several, like '{several}'."
            raise file.error(f"This zip holds several files: {listed(chosen)}.", remedy)
        folder.mkdir()
        size = sum(archive.getinfo(name).file_size for name in chosen)
        if size > shutil.disk_usage(folder).free:
            remedy = "Make room in the system's temporary folder."
            raise file.error(f"This zip unpacks to {size:,} bytes, more than is free.", remedy)
        unpacked = []
        for number, name in enumerate(chosen):  # a member's own name never becomes a place on disk
            with archive.open(name) as source, (folder / str(number)).open("wb") as target:
                shutil.copyfileobj(source, target)
            unpacked.append(DataFile(file.path / name.lstrip("/"), folder / str(number)))
        return unpacked


@contextmanager
def _opened(file: DataFile) -> Iterator[ZipFile]:
    try:
        with ZipFile(file.stored) as archive:
            if any(entry.flag_bits & 1 for entry in archive.infolist()):
                raise file.error("This zip has a password.", "Unpack it, and name the data file.")
            yield archive
    except (BadZipFile, NotImplementedError, OSError, EOFError, zlib.error) as error:
        cause = f"This is not a zip that can be read ({error})."
        raise file.error(cause, "Download it again, or unpack it yourself.") from None


def _names(archive: ZipFile) -> list[str]:
    """Its files, without those that macOS and Excel leave beside them."""
    names = {entry.filename for entry in archive.infolist() if not entry.is_dir()}
    return sorted(name for name in names if not PurePosixPath(name).name.startswith((".", "~$")))


def _likely(names: list[str]) -> list[str]:
    return [name for name in names if suffix_of(name) in DATA_SUFFIXES] or names
