"""Values as Python source. Text stays text, whoever wrote it."""

from typing import Any

import msgspec

from generator.model.frozen import Frozen

_LINE = 88


class Code(Frozen, frozen=True):
    """An expression of our own, to stand among the values."""

    text: str


def keywords(options: dict[str, Any]) -> str:
    return "".join(
        f", {key}={literal(value)}" for key, value in options.items() if value is not None
    )


def spread(value: Any, indent: int = 0) -> str:
    """A literal on one line where that fits. Otherwise scalars fill lines, and the rest get one."""
    if not (value and isinstance(value, dict | list | tuple)):
        return literal(value)
    keys = [f"{literal(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    items = value.values() if isinstance(value, dict) else value
    texts = [key + spread(item, indent + 2) for key, item in zip(keys, items, strict=True)]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    if indent + len(flat := f"{opening}{', '.join(texts)}{closing}") <= _LINE:
        return flat
    lines: list[str] = []
    has_room = False
    for bare, item in zip(texts, items, strict=True):
        text, small = f"{bare},", not isinstance(item, dict)
        if has_room and small and indent + len(lines[-1]) + len(text) < _LINE:
            lines[-1] += f" {text}"
        else:
            lines.append(text)
        has_room = small
    body = "".join(f"{' ' * (indent + 2)}{line}\n" for line in lines)
    return f"{opening}\n{body}{' ' * indent}{closing}"


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, str):
        # Printable text has the same escapes in JSON as in Python, and keeps its double quotes.
        return msgspec.json.encode(value).decode() if value.isprintable() else repr(value)
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return repr(value)
