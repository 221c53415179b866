"""Quotes the YAML values that people type in ways that YAML would misread. No line moves."""

import re
from collections.abc import Collection

from generator.problems import Problem, ProblemError

_COLOURS = re.compile(r"^colors *:.*(?:\n(?:[ #].*)?$)*", re.MULTILINE)
_BARE_COLOUR = re.compile(r"(?<=\w:) *(#[0-9A-Fa-f]{3,8})\b")
_IN_DOUBLE_QUOTES = r'"(?:[^"\\]|\\(?s:.))*"'
_IN_SINGLE_QUOTES = r"'(?:[^']|'')*'"
_LEFT_TO_YAML = re.compile(
    rf"(?s)(?:{_IN_DOUBLE_QUOTES}|{_IN_SINGLE_QUOTES})\s*(?:#.*)?|#.*|[|>].*"
)
# The escapes that writers of YAML and JSON make. Within maths, \n starts \nu or \neq.
_ESCAPE = re.compile(r'\\(?:[\\"/ \n]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|(n)|())')
_MATHS = re.compile(r"\$(?=\S)[^$]*(?<=\S)\$|\\\(.*?\\\)")


def quoting_colours(text: str) -> str:
    """In `paper: #FFF1E5` YAML sees only a comment."""
    return _COLOURS.sub(lambda colours: _BARE_COLOUR.sub(r" '\1'", colours[0]), text)


def keeping_backslashes(text: str, keys: Collection[str]) -> str:
    """Keeps the \\alpha of these keys' text in double quotes, where YAML reads \\a as a bell."""

    def kept(value: re.Match[str]) -> str:
        formulas = [range(*formula.span()) for formula in _MATHS.finditer(value[0])]

        def doubled(escape: re.Match[str]) -> str:
            in_maths = any(escape.start() in formula for formula in formulas)
            return f"\\{escape[0]}" if escape[2] == "" or (escape[1] and in_maths) else escape[0]

        return _ESCAPE.sub(doubled, value[0])

    return re.sub(rf"(?m)^ *(?:{'|'.join(keys)}) *: +{_IN_DOUBLE_QUOTES}", kept, text)


def keeping_windows_paths(text: str) -> str:
    """Takes `path: "C:\\new\\tests.csv"` as typed, which is how Windows' Explorer copies a path."""

    def kept(path: re.Match[str]) -> str:
        is_typed = any(escape.lastindex for escape in _ESCAPE.finditer(path[0]))
        return path[0].replace("\\", "\\\\") if is_typed else path[0]

    return re.sub(r'\bpath *: +"[^"\n]*(?<!\\)"', kept, text)


def quoting_sentences(text: str, keys: Collection[str], first_line: int) -> str:
    """Takes these keys' text as typed, with any colon, hash, bracket or quotation in it."""

    def quoted(entry: re.Match[str]) -> str:
        value, comment = entry["value"], ""
        if _LEFT_TO_YAML.fullmatch(value) and not re.match(r"#\S|>\w", value):
            return entry[0]
        if found := re.search(r"  +#(?: .*)?$", value):
            value, comment = value[: found.start()], found[0]
        if re.search(r"\S # ", value):
            cause = "This '#' may start a comment, or be part of the text."
            remedy = "Put the text in quotes, or put two spaces before a comment."
            line = first_line + text.count("\n", 0, entry.start())
            raise ProblemError(Problem(cause, remedy, line=line))
        return entry["key"] + "'" + value.rstrip().replace("'", "''") + "'" + comment

    pattern = rf"(?m)^(?P<key>(?:{'|'.join(keys)}) *: +)(?P<value>\S.*(?:\n +[^\s#].*)*)"
    return re.sub(pattern, quoted, text)
