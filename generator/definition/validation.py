"""Values checked against a schema, with pydantic's errors put as causes and remedies."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from generator.definition.design import Design, TypedTotal
from generator.names import nearest, suggest
from generator.problems import Key, Problem, ProblemError

M = TypeVar("M", bound=BaseModel)

_EXPECTED = {
    "bool": "true or false",
    "dict": "keys with values, indented below it or in {braces}",
    "model": "keys with values, indented below it or in {braces}",
    "finite": "a number",
    "float": "a number",
    "int": "a whole number",
    "string": "text, in quotes if it starts with a bracket or holds a colon",
    "tuple": "a list, like [a, b]",
}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def validate(model: type[M], values: Mapping[str, Any]) -> M:
    """The values as a model. Raises problems with keys, which `located` turns into lines."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        errors = {(_key(detail), detail["type"]): detail for detail in error.errors()}
    # A misspelt key is one mistake, though it also leaves the right one missing.
    for key in [key for key, kind in errors if kind == "extra_forbidden"]:
        errors.pop(((*key[:-1], _nearest_key(model, key) or ""), "missing"), None)
    raise ProblemError(*(Problem(*_explain(model, key, e), key) for (key, _), e in errors.items()))


def _key(error: ErrorDetails) -> Key:
    return tuple(part for part in error["loc"] if part not in ("<scalar>", "<mapping>", "[key]"))


def _nearest_key(model: type[BaseModel], key: Key) -> str | None:
    return nearest(str(key[-1]), _keys_at(model, key[:-1]))


def _explain(model: type[BaseModel], key: Key, error: ErrorDetails) -> tuple[str, str]:
    path = ".".join(part for part in key if isinstance(part, str))
    name = str(key[-1]) if key else ""
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    shown = f"'{str(given)[:60]}'" if isinstance(given, str | int | float) else "this"
    if kind == "extra_forbidden":
        if ":" in name:
            return f"'{name}' is not a key.", "Put a space after the colon."
        if given is None and " " in name:
            return f"'{name}' is not a key.", "If it follows a comma in text, put that in quotes."
        if (home := _home_of(model, name)) and key[:1] != ("variants",):
            return f"'{path}' is not a key.", f"Move `{name}` {home}."
        return f"'{path}' is not a key.", suggest(name, _keys_at(model, key[:-1]))
    if kind == "missing":
        choices = _choices_at(model, key)
        return f"'{path}' is missing.", f"Add `{name}:`{choices and f' with one of {choices}'}."
    if kind == "value_error":
        cause, remedy = context["error"].args
        return f"{path}: {cause}", remedy
    if kind == "literal_error":
        choices_named = re.findall(r"'([^']*)'", context["expected"])
        return f"{path} cannot be {shown}.", suggest(str(given), choices_named)
    if kind == "too_long":
        return f"{path} has too many entries.", f"Give at most {context['max_length']}."
    if given is None or kind in ("too_short", "string_too_short"):
        return f"{path} is empty.", "Give it a value."
    if bound := next((bound for bound in _BOUNDS if bound in context), None):
        hint = " Write a share as 0.05 or 5%." if bound == "lt" else ""
        remedy = f"It must be {_BOUNDS[bound]} {context[bound]:g}.{hint}"
        return f"{path} cannot be {shown}.", remedy
    is_arms_total = key[:1] == ("variants",) and kind == "float_parsing"
    if is_arms_total and (meant := _nearest_key(model, key)) and meant != name:
        return f"'{path}' is neither a key nor a number.", suggest(name, [meant])
    if kind == "model_type" and isinstance(given, str):  # like `metrics: {orders: rate}`
        first = _keys_at(model, key)[0]
        return f"{path} cannot be {shown}.", f"Give it keys, like {{{first}: {given[:60]}}}."
    expected = _EXPECTED.get(kind.split("_")[0])
    return f"{path} cannot be {shown}.", f"Write {expected}." if expected else f"{error['msg']}."


def _within(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _within(argument)


def _model_at(model: type[BaseModel], key: Key) -> type[BaseModel]:
    """The model that holds the keys below `key`. Names of arms and metrics are passed over."""
    parts = iter(key)
    for part in parts:
        field = model.model_fields.get(str(part))
        inner = list(_within(field.annotation if field else TypedTotal))  # an arm's free keys
        model = next(t for t in inner if isinstance(t, type) and issubclass(t, BaseModel))
        if field and any(getattr(t, "__origin__", None) is dict for t in inner):
            next(parts, None)
    return model


def _keys_at(model: type[BaseModel], key: Key) -> list[str]:
    return [field.alias or name for name, field in _model_at(model, key).model_fields.items()]


def _home_of(model: type[BaseModel], name: str) -> str | None:
    """Where a key that stands at the wrong depth belongs."""
    if name in model.model_fields:
        return "to the top level, with no indent"
    for parent, place in (("data", "under `data`"), ("metrics", "into a metric, beside `type`")):
        has_keys = issubclass(model, Design) and parent in model.model_fields
        if has_keys and name in _keys_at(model, (parent,)):
            return place
    return None


def _choices_at(model: type[BaseModel], key: Key) -> str:
    annotation = _model_at(model, key[:-1]).model_fields[str(key[-1])].annotation
    return ", ".join(choice for choice in get_args(annotation) if isinstance(choice, str))
