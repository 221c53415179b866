"""Which local files an experiment reads."""

import glob
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from generator.definition.schema import Data, Experiment
from generator.locations import path_from, shown_path, with_any_case_suffix
from generator.names import nearest, suggest
from generator.problems import Key, Problem, ProblemError, Problems

MAIN_TABLE: Key = ("data", "path")
QUERY: Key = ("data", "query")
_DUCKDB = (".duckdb", ".ddb", ".db")
_QUOTED_FILE = re.compile(r"(?i)'[^'\n]+\.(csv|tsv|txt|parquet|jsonl?|ndjson|xlsx|zip)(\.gz)?'")
_IN_ZIP = re.compile(r"(?i)(.+?\.zip)[/\\](.+)")


@dataclass(frozen=True)
class DataFile:
    path: Path  # as the user knows it, which may lie inside a zip
    stored: Path  # where its bytes are

    @property
    def suffix(self) -> str:
        return suffix_of(self.path.name)

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def error(self, cause: str, remedy: str, line: int | None = None) -> ProblemError:
        return ProblemError(Problem(cause, remedy, file=shown_path(self.path), line=line))

    def empty(self) -> ProblemError:
        return self.error("The file is empty.", "Export it again.")


def suffix_of(name: str) -> str:
    """The suffix that gives a file's format, in lower case: '.csv' for 'Users.CSV.gz'."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def log_table(name: str) -> Key:
    return ("data", "events", name, "path")


class Frames(dict[Key, object]):
    """Tables in memory, each by the key of the path that it stands in for."""

    @classmethod
    def of(cls, frame: object) -> "Frames":
        """A lone frame is the main table."""
        return (
            frame if isinstance(frame, cls) else cls({} if frame is None else {MAIN_TABLE: frame})
        )


def data_files(experiment: Experiment, folder: Path, supplied: Collection[Key] = ()) -> list[Path]:
    """Every file that the results depend on; none for a database, or for a `supplied` table."""
    if experiment.data is None or experiment.data.database:
        return []
    problems = Problems()
    files: set[Path] = set()
    for key, pattern in _patterns(experiment.data, supplied).items():
        with problems.gathering():
            files.update(matching(pattern, folder, key))
    problems.raise_any()
    # DuckDB keeps a database's latest changes in a log beside it.
    logs = [Path(f"{file}.wal") for file in files if file.suffix.lower() in _DUCKDB]
    files.update(filter(Path.is_file, logs))
    return _in_order(files.union(*files_in_query(experiment.data.query or "", folder).values()))


def may_gain_files(experiment: Experiment) -> bool:
    """Whether a new file could join its inputs, by matching a glob or a path in its query."""
    if experiment.data is None or experiment.data.database:
        return False
    if (experiment.data.path or "").lower().endswith(_DUCKDB):  # which may gain a log
        return True
    in_query = _QUOTED_FILE.search(experiment.data.query or "")
    return bool(in_query) or any(map(glob.has_magic, _patterns(experiment.data).values()))


def paths_named(experiment: Experiment) -> list[str]:
    """Its paths and globs, whether or not a file answers to them."""
    if (data := experiment.data) is None or data.database:
        return []
    quoted = (found[0][1:-1] for found in _QUOTED_FILE.finditer(data.query or ""))
    paths = (data.path, *(arm.path for arm in data.arms.values()), *data.tables.values(), *quoted)
    paths += tuple(log.path for log in data.events.values())
    zips = (found[1] for path in paths if (found := _IN_ZIP.fullmatch(path or "")))
    return [path.replace("\\", "/") for path in (*paths, *zips) if path]


def files_in_query(query: str, folder: Path) -> dict[str, list[Path]]:
    """The files behind each quoted path in a query. Other text may only look like a path."""
    found = {}
    for quoted in _QUOTED_FILE.finditer(query):
        with suppress(ProblemError):
            found[quoted[0]] = matching(quoted[0][1:-1], folder, ())
    return found


def split_at_zip(pattern: str, folder: Path) -> tuple[str, str | None]:
    """A path like 'export.zip/users.csv', as the part on disk and the part inside the zip."""
    found = _IN_ZIP.fullmatch(pattern := pattern.replace("\\", "/"))
    return (
        (found[1], found[2]) if found and not os.path.isdir(folder / found[1]) else (pattern, None)
    )


def matching(pattern: str, folder: Path, key: Key) -> list[Path]:
    """The files on disk that a path or a glob names, sorted."""
    pattern, _ = split_at_zip(pattern, folder)
    try:
        if (folder / pattern).is_file():
            return [folder / pattern]
        names = glob.glob(with_any_case_suffix(pattern), root_dir=folder, recursive=True)
        found = [folder / name for name in names]
        # Excel keeps a ~$ lock file beside an open workbook.
        files = [path for path in found if path.is_file() and not path.name.startswith("~$")]
        if files:
            return _in_order(files)
        remedy = _remedy(pattern, folder)
    except (OSError, RuntimeError, ValueError):
        remedy = "Give a path from the folder that holds this definition."
    raise ProblemError(Problem(f"No file matches '{pattern}'.", remedy, key))


def _in_order(files: Iterable[Path]) -> list[Path]:
    """The same order on every system: by themselves, Windows' paths sort without regard to case."""
    return sorted(files, key=lambda file: file.parts)


def _remedy(pattern: str, folder: Path) -> str:
    path = folder / pattern
    if "://" in pattern:
        return "Download the file and give its path. Nothing is fetched from the web."
    if path.is_dir():
        return f"That is a folder. Name its files with a glob, like '{pattern.rstrip('/')}/*.csv'."
    for start in (Path(), Path("content"), Path("data")):
        if (meant := start / Path(pattern).expanduser()).is_file():
            from_here = path_from(folder.absolute(), meant.absolute())
            return f"Paths start from the folder that holds this definition. Write '{from_here}'."
    beside = [other.name for other in sorted(path.parent.glob("*")) if other.suffix != ".md"]
    hint = f"{suggest(path.name, beside)} " if nearest(path.name, beside) else ""
    return f"{hint}Paths start from the folder that holds this definition."


def _patterns(data: Data, supplied: Collection[Key] = ()) -> dict[Key, str]:
    patterns: dict[Key, str | None] = {MAIN_TABLE: data.path}
    patterns |= {("data", "arms", arm, "path"): source.path for arm, source in data.arms.items()}
    patterns |= {("data", "tables", name): path for name, path in data.tables.items()}
    named = {key: pattern for key, pattern in patterns.items() if pattern and key not in supplied}
    if not (named or MAIN_TABLE in supplied or data.query):
        remedy = "Add `path`, or `database` with a `query`."
        raise ProblemError(Problem("`data` names no source.", remedy, ("data",)))
    logs = {log_table(name): log.path for name, log in data.events.items()}
    return named | {key: path for key, path in logs.items() if path and key not in supplied}
