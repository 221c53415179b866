"""YAML read with every scalar as text, so `007`, `no` and `1.10` stay as typed, and with lines."""

import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import ScannerError

from generator.definition.quoting import keeping_backslashes, keeping_windows_paths, quoting_colours
from generator.model.limits import MAX_FRONT_MATTER_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES
from generator.problems import Key, Lines, Problem, ProblemError, raise_any

_NULLS = ("", "~", "null", "Null", "NULL")
_PROSE_KEYS = (
    "title", "subtitle", "description", "label", "series", "source", "hypothesis", "learned", "why",
    "caption", "alt",
)  # fmt: skip
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_SINGLE_QUOTES = "Use single quotes around text that holds a backslash."
_QUOTE = 'Put the value in quotes, like "this: one".'
_REMEDIES = {  # by the character at which reading stopped
    "\t": "Indent with spaces, not tabs.",
    ":": f"If the value holds a colon: {_QUOTE.lower()} Otherwise check the indentation.",
    "\\": _SINGLE_QUOTES,
    **dict.fromkeys("@`%*", _QUOTE),
}


def read_yaml(text: str, first_line: int = 1) -> tuple[dict[str, Any], Lines]:
    """A YAML mapping and the line of each key. Problems carry a line but no file."""
    if len(text) > MAX_FRONT_MATTER_BYTES:
        cause = f"These settings are over {MAX_FRONT_MATTER_BYTES:,} characters long."
        raise _refusal(cause, "Move the numbers to a file and name it in data.path.", first_line)
    text = text.replace("\u00a0", " ")  # pasted from a web page, it looks like a space
    text = keeping_backslashes(keeping_windows_paths(quoting_colours(text)), _PROSE_KEYS)
    root = _compose(text, first_line)
    if root is None:
        return {}, {(): first_line}
    if not isinstance(root, MappingNode):
        remedy = "Write one `key: value` a line, with a space after the colon."
        raise _refusal("These are not keys with values.", remedy, first_line)
    reader = _Reader(text, first_line)
    values = reader.value(root, ())
    raise_any(reader.problems)
    return values, reader.lines


def _refusal(cause: str, remedy: str, line: int) -> ProblemError:
    return ProblemError(Problem(cause, remedy, line=line))


def _compose(text: str, first_line: int) -> Node | None:
    try:
        root: Node | None = YAML(typ="base", pure=True).compose(text)
    except MarkedYAMLError as error:
        mark, start = error.problem_mark, error.context_mark
        escaped = text[: mark.index].endswith(("\\", "\\x", "\\u", "\\U"))
        stopped_at = "\\" if escaped else text[mark.index : mark.index + 1]
        # An unclosed bracket or quote is noticed far below the line that opened it.
        if start and (isinstance(error, ScannerError) or text.startswith(("[", "{"), start.index)):
            mark = start
        general = "Check the indentation, and that quotes and brackets are closed."
        remedy = _REMEDIES.get(stopped_at if mark.line == error.problem_mark.line else "", general)
        cause = f"This is not valid YAML: {error.problem}."
        raise _refusal(cause, remedy, first_line + mark.line) from None
    except ReaderError as error:
        line = first_line + text.count("\n", 0, error.position)
        raise _refusal("This line holds a control character.", "Retype it.", line) from None
    except RecursionError:
        raise _too_deep(first_line) from None
    except (AssertionError, OverflowError, ValueError) as error:  # a bad directive or escape
        raise _refusal(f"This is not valid YAML: {error}.", _QUOTE, first_line) from None
    return root


def _too_deep(line: int) -> ProblemError:
    cause = f"These settings nest more than {MAX_YAML_DEPTH} deep."
    return _refusal(cause, "Flatten them, and let no alias refer to itself.", line)


class _Reader:
    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self.lines: Lines = {(): first_line}
        self.problems: list[Problem] = []
        self.values_read = 0

    def value(self, node: Node, key: Key) -> Any:
        self.values_read += 1
        if len(key) > MAX_YAML_DEPTH:
            raise _too_deep(self._line(node))
        if self.values_read > MAX_YAML_VALUES:
            cause = f"These settings hold over {MAX_YAML_VALUES:,} values, counting aliases."
            raise _refusal(cause, "Use fewer aliases, or move numbers to a file.", self._line(node))
        if isinstance(node, MappingNode):
            return self._mapping(node, key)
        if isinstance(node, SequenceNode):
            self.lines.update({(*key, i): self._line(item) for i, item in enumerate(node.value)})
            return [self.value(item, (*key, i)) for i, item in enumerate(node.value)]
        return self._scalar(node, key)

    def _line(self, node: Node) -> int:
        return self.first_line + int(node.start_mark.line)

    def _complain(self, node: Node, cause: str, remedy: str) -> None:
        self.problems.append(Problem(cause, remedy, line=self._line(node)))

    def _scalar(self, node: Any, key: Key) -> str | None:
        # JSON writes an emoji as two escapes, which arrive here as halves.
        text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = sys.intern(text)  # a thousand definitions then share their words in the cache
        if node.style == '"' and _CONTROL_CHARACTER.search(text) and key[-1] not in _PROSE_KEYS:
            self._complain(node, "YAML takes this backslash for an escape.", _SINGLE_QUOTES)
        if node.style:
            return text
        after = self.text[node.end_mark.index : node.end_mark.index + 80]
        if key[-1] in _PROSE_KEYS and re.match(r" *#[^\s#]", after):
            self._complain(node, "YAML takes everything from '#' on for a comment.", _QUOTE)
        is_name = key[-1] == "control" or isinstance(key[-1], int)
        return None if text in _NULLS and not (text and is_name) else text

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        name, previous_end = "", -2
        for name_node, value_node in node.value:
            if not isinstance(name_node, ScalarNode):
                self._complain(node, "A list or mapping stands where a key should.", _QUOTE)
                continue
            touches = name_node.start_mark.index == previous_end + 1
            if touches and value_node.value == "" and re.fullmatch(r"[\d.]+%?", name_node.value):
                # In {size: 12,040} YAML ends the number at the comma.
                own[name] += f",{name_node.value}"
                previous_end = name_node.end_mark.index
                continue
            name, previous_end = (self._scalar(name_node, (*key, 0)) or "").strip(), -2
            if name == "<<":
                merged = self._merged(value_node, key) | merged
                continue
            if name in own:
                cause = f"'{name}' is given twice, first on line {self.lines[*key, name]}."
                self._complain(name_node, cause, "Keep one of them.")
            self.lines[*key, name] = self._line(name_node)
            own[name] = self.value(value_node, (*key, name))
            if node.flow_style and isinstance(own[name], str):
                previous_end = value_node.end_mark.index
        return merged | own

    def _merged(self, node: Node, key: Key) -> dict[str, Any]:
        value = self.value(node, (*key, "<<"))
        sources = value if isinstance(value, list) else [value]
        if all(isinstance(source, dict) for source in sources):
            return {name: item for source in reversed(sources) for name, item in source.items()}
        self._complain(node, "'<<' merges mappings, and this is not one.", "Point it at a mapping.")
        return {}
