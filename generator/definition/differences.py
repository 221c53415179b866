"""The settings in which two definitions of one test differ, spelling and order aside."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from generator.definition.lock import UNLOCKED
from generator.definition.schema import Experiment
from generator.names import fold

# `plan` matters only through the size that it gives, and `guardrails` through `metrics`.
_DERIVED = {"plan", "planned_size", "guardrails"}
_PRESENTATION = {
    "metrics": {"__all__": {"label", "unit", "value"}},
    "data": {"label", "publish"},
}
_OF_NAMED = (("metrics",), ("data", "events"))  # each of their entries has keys of its own


class Difference(NamedTuple):
    key: tuple[str, ...]
    was: Any  # None where it was not set
    now: Any


def differences(was: Experiment, now: Experiment) -> Iterator[Difference]:
    before, after = _comparable(was), _comparable(now)
    primaries = [next(iter(each["metrics"])) for each in (before, after)]
    if primaries[0] != primaries[1]:
        yield Difference(("metrics",), *primaries)
    for key in before | after:
        yield from _within((key,), before.get(key), after.get(key))


def _within(key: tuple[str, ...], was: Any, now: Any) -> Iterator[Difference]:
    if key in (*_OF_NAMED, ("data",), ("decision",), ("waive",)) or (
        key[:-1] in _OF_NAMED and was and now
    ):
        was, now = was or {}, now or {}
        for inner in was | now:
            yield from _within((*key, inner), was.get(inner), now.get(inner))
    elif was != now:
        yield Difference(key, was, now)


def _comparable(experiment: Experiment) -> dict[str, Any]:
    left_out: Any = dict.fromkeys(UNLOCKED | _DERIVED, True) | _PRESENTATION
    settings = experiment.model_dump(mode="json", by_alias=True, exclude=left_out)
    settings["control"] = None if experiment.baseline else fold(experiment.control_name)
    if isinstance(split := experiment.allocation, dict):
        shares = {
            fold(arm): round(weight / sum(split.values()), 9) for arm, weight in split.items()
        }
        settings["allocation"] = shares if len(set(shares.values())) > 1 else None
    settings["waive"] = dict.fromkeys(settings.get("waive") or (), True)  # reasons may be reworded
    for name, keys in settings["metrics"].items():
        keys["column"] = fold(keys["column"] or name)
    settings["metrics"] = {fold(name): keys for name, keys in settings["metrics"].items()}
    tidy: dict[str, Any] = _tidied(settings)
    return tidy


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(each) for key, each in value.items() if each not in (None, [], {})}
    if isinstance(value, list):
        return sorted(map(_tidied, value), key=str)
    return " ".join(value.split()) if isinstance(value, str) else value
