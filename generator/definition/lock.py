"""The lock file: a dated copy of the settings that can change a test's verdict.

The settings are kept as they were typed, so a lock opens wherever its definition would.
"""

import datetime
import hashlib
import posixpath
import re
from collections.abc import Container
from operator import attrgetter
from typing import Any

import msgspec

from generator.definition.schema import STANDARD, Experiment, FrontMatter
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
    "time_zone",
}  # fmt: skip
_LOCATING_METRIC = {"column", "success", "mean", "sd", "variance", "from", "percent"}
_FILTERS = {"where", "query"}  # of a log, whose other keys say where its events are
_CREDENTIAL = re.compile(
    r"""(?i)://\S*:\S*@|(password|passwd|pwd|secret|token|_key|key_id)['"]?(\s*[=:]|\s+['"])"""
)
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
    data = _only(values["data"], _LOCATING_DATA)
    if logs := data.get("events"):
        data["events"] = {name: _only(keys, keys.keys() - _FILTERS) for name, keys in logs.items()}
    if exposures := _exposure_events(now):
        data["keep"] = exposures
    located = {"data": data | settings.get("data", {})}
    if "data" not in settings:
        located["metrics"] = {}
        for place, (name, keys) in enumerate(settings["metrics"].items()):
            # What counts as no value can move an estimate, so it is locked where that could decide.
            free = {"blank", "missing"} if place and not keys.get("guardrail") else set()
            located["metrics"][name] = (
                _only(values["metrics"].get(name), _LOCATING_METRIC | free) | keys
            )
    return settings | located


def _exposure_events(experiment: Experiment) -> LockedValues:
    """The part of `data.keep` that says which events of a single log are its exposures.

    It chooses by the column in which a metric or the log finds other events, so it is no filter.
    """
    data = experiment.data
    assert data
    source = attrgetter("path", "sheet", "query")
    logs = {name: log for name, log in data.events.items() if source(log) == source(data)}
    others = [chosen for log in logs.values() for chosen in log.keep.items()]
    others += (
        (metric.column or name, metric.success)
        for name, metric in experiment.metrics.items()
        if metric.success and find(metric.log or "", logs)
    )
    return {
        column: list(kept)
        for column, kept in data.keep.items()
        for other, events in others
        if fold(other) == fold(column) and {*map(fold, kept)}.isdisjoint(map(fold, events))
    }


def _only(keys: LockedValues | None, wanted: Container[str]) -> LockedValues:
    return {key: value for key, value in (keys or {}).items() if key in wanted}
