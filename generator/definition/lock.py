"""The lock file: a dated copy of the settings that can change a test's verdict.

The settings are kept as they were typed, so a lock opens wherever its definition would.
"""

import datetime
import hashlib
import posixpath
import re
from collections.abc import Container
from typing import Any

import msgspec

from generator.definition.events import EventLog
from generator.definition.schema import STANDARD, Data, Experiment, FrontMatter
from generator.definition.sources import LOCK_SUFFIX
from generator.definition.validation import validate
from generator.names import find, fold
from generator.problems import Problem, ProblemError, amending

VERSION = 1

LockedValues = dict[str, Any]

# Every other key is locked, so a new one needs no mention here.
UNLOCKED = {
    *FrontMatter.model_fields, "hypothesis", "owner", "learned", "decided", "status", "variants",
    "units", "segment_labels", "audience", "prior_from",
}  # fmt: skip
# Keys that only say where the values are, which a plan made before its data cannot know.
_LOCATING_DATA = {
    "path", "sheet", "arms", "tables", "database", "variant", "label", "unit_id", "size", "date",
    "cumulative", "decimal", "date_format", "encoding", "year", "transpose", "events", "through",
    "time_zone", "table",
}  # fmt: skip
_LOCATING_METRIC = {"column", "success", "mean", "sd", "variance", "from", "percent"}
_CREDENTIAL = re.compile(
    r"""(?i)://\S*:\S*@|(password|passwd|pwd|secret|token|_key|key_id)['"]?(\s*[=:]|\s+['"])"""
)
_WHOLE_TABLE = re.compile(r"(?i)^\s*SELECT\s+\*\s+FROM\s+")
_CONCEALED = re.compile("sha256:[0-9a-f]{64}")
_RESTORE = "Restore it from git, or delete it and run `liftlog lock` again."


class Lock(msgspec.Struct, frozen=True):
    version: int
    date: datetime.date
    earlier: tuple[datetime.date, ...]  # of the locks that this one replaced
    size: int  # units already in the data
    arms: tuple[str, ...]  # empty where only the data will name them
    settings: LockedValues


def lock_file(definition: str) -> str:
    return posixpath.splitext(definition)[0] + LOCK_SUFFIX


def locked_settings(values: LockedValues, experiment: Experiment) -> LockedValues:
    """What to record of a definition's keys. The standard of proof is spelt out for readers."""
    standard = experiment.model_dump(include=set(STANDARD))
    typed = {key: each for key, each in values.items() if key not in UNLOCKED and each is not None}
    settings: LockedValues = concealed(standard | typed)
    return settings


def concealed(value: Any) -> Any:
    """With a digest in place of any text that may hold a password, so a change still shows."""
    if isinstance(value, dict):
        return {key: concealed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(concealed, value))
    if isinstance(value, str) and _CREDENTIAL.search(value):
        return "sha256:" + hashlib.sha256(" ".join(value.split()).encode()).hexdigest()
    return value


def encode(lock: Lock) -> bytes:
    return msgspec.json.format(msgspec.json.encode(lock)) + b"\n"


def decode(file: str, text: str) -> Lock:
    try:
        version = msgspec.json.decode(text, type=LockedValues).get("version")
        if isinstance(version, int) and version > VERSION:
            cause = f"This lock has version {version}, which is newer than this liftlog reads."
            raise ProblemError(Problem(cause, "Upgrade liftlog.", file=file))
        return msgspec.json.decode(text, type=Lock)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProblemError(
            Problem(f"This lock is damaged: {error}.", _RESTORE, file=file)
        ) from None


def as_locked(file: str, lock: Lock, values: LockedValues, now: Experiment) -> Experiment:
    """The definition as it would stand had nothing changed since the lock. `values` made `now`."""
    kept = {key: value for key, value in values.items() if key in UNLOCKED - {"decided"}}
    settings = _revealed(lock.settings, values)

    def damaged(problem: Problem) -> Problem:
        return Problem(f"This lock is damaged: {problem.cause}", _RESTORE, file=file)

    with amending(damaged):
        validate(Experiment, settings | kept)
        return validate(
            Experiment, (settings if lock.size else _located(settings, values, now)) | kept
        )


def is_concealed(experiment: Experiment) -> bool:
    return bool(_CONCEALED.search(experiment.model_dump_json(exclude=UNLOCKED)))


def _revealed(locked: Any, now: Any) -> Any:
    """With today's text wherever it has the digest that was locked."""
    if isinstance(locked, dict) and isinstance(now, dict):
        return {key: _revealed(value, now.get(key)) for key, value in locked.items()}
    return now if locked == concealed(now) else locked


def _located(settings: LockedValues, values: LockedValues, now: Experiment) -> LockedValues:
    """Fills in where the data is, as far as the lock left that open."""
    if not now.data:
        return settings
    locked = settings.get("data", {})

    def filled(typed: LockedValues, table: Data | EventLog, fixed: LockedValues) -> LockedValues:
        keep = _kinds_of_event(now, table)
        return _only(typed, _LOCATING_DATA) | ({"keep": keep} if keep else {}) | fixed

    located = {"data": filled(values["data"], now.data, locked)}
    if logs := values["data"].get("events"):
        fixed = locked.get("events") or {}
        located["data"]["events"] = fixed | {
            name: filled(typed, log, fixed.get(name, {}))
            for typed, (name, log) in zip(logs.values(), now.data.events.items(), strict=True)
        }
    if "data" not in settings:
        located["metrics"] = {}
        for place, (name, keys) in enumerate(settings["metrics"].items()):
            # What counts as no value can move an estimate, so it is locked where that could decide.
            free = {"blank", "missing"} if place and not keys.get("guardrail") else set()
            located["metrics"][name] = (
                _only(values["metrics"].get(name), _LOCATING_METRIC | free) | keys
            )
    return settings | located


def same_source(one: Data | EventLog, other: Data | EventLog) -> bool:
    """Whether two tables are chosen from the same rows. A database's may be named in many ways."""

    def source(own: Data | EventLog) -> tuple[str, str | None]:
        named = own.query or own.path or (own.table if isinstance(own, EventLog) else None)
        return posixpath.normpath(_WHOLE_TABLE.sub("", named or "").strip("; \n")), own.sheet

    return source(one) == source(other)


def _kinds_of_event(experiment: Experiment, table: Data | EventLog) -> LockedValues:
    """The part of a table's `keep` that says which kinds of event are meant, and so is no filter.

    Its column holds a metric's `success`, or sets exposures apart from a log in the same file.
    """
    data = experiment.data
    assert data
    logs = {name: log for name, log in data.events.items() if same_source(log, table)}
    named = [
        (metric.column or name, metric.success)
        for name, metric in experiment.metrics.items()
        if metric.success and find(metric.log or "", logs)
    ]
    columns = {fold(column) for column, _ in named} if table is not data else set()
    if same_source(data, table):
        named += (chosen for log in logs.values() for chosen in log.keep.items())
        columns |= {
            fold(column)
            for column, kept in data.keep.items()
            for other, events in named
            if fold(other) == fold(column) and {*map(fold, kept)}.isdisjoint(map(fold, events))
        }
    return {column: list(kept) for column, kept in table.keep.items() if fold(column) in columns}


def _only(keys: LockedValues | None, wanted: Container[str]) -> LockedValues:
    return {key: value for key, value in (keys or {}).items() if key in wanted}
