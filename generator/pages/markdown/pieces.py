"""Fences, maths and live tags, lifted out of the text before Markdown sees it.

Each leaves a marker and keeps its line. What it becomes goes in last, so it is never read again.
"""

import html
import re
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Literal

from generator.model.frozen import Frozen
from generator.problems import amending

# Noncharacters: Unicode keeps them for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
MARKER = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
BLOCK_TAGS = ("chart", "section", "table", "verdict")

_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
_FENCE = (
    r"^(?P<margin>[ \t>]*)(?P<rule>`{3,}+|~{3,}+)(?P<info>[^`\n]*)\n"
    r"(?P<fence>.*?)(?:^[ \t>]*(?P=rule)[`~]*[ \t]*$|(?P<unclosed>\Z))"
)
_COMMENT = r"(?P<comment><!--.*?-->)"
_ESCAPE = r"\\(?:(?P<escaped>\$|\{\{)|.)"
# These two are matched only so that nothing within them is.
_CODE_SPAN = rf"(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}+?(?<!`)(?P=ticks)(?!`)"
_RAW = r"<(?P<raw>script|style|pre|code)\b.*?</(?P=raw)>"
# An option in quotes may hold braces: those of its maths, or a tag of its own.
_OPTION = "|".join(
    rf"= *{opening}{_IN_PARAGRAPH}*?(?<!\\){closing}(?=\s+\w+ *=|\s*\}}\}})"
    for opening, closing in ('""', "''", "“”")
)
_TAG = (
    r"\{\{ *(?P<tag>(?:[^\W\d]|[\w.-]+:)"
    rf"(?>{_OPTION}|(?!\{{\{{){_IN_PARAGRAPH})*?)\s*\}}\}}"
)

_TEXT_WITH_MATHS = r"\\(?:text[a-z]*|[mh]box)\{[^{}$\n]*(?:\$[^$\n]+\$[^{}$\n]*)+\}"
_LATEX = rf"(?>{_TEXT_WITH_MATHS}|\\.|(?!\n[ \t]*\n|\{{\{{ )[^$`\\])"
_NO_LATEX = r"[^$\\^_=]*\$"
# "$5, or 4$": a number, then a word that no operator leads to, as one does in "$2 + ab$".
_PRICE = rf"(?=\d)(?=[^$]*[^\s$+−*/<>×-]\s+\(?[^\W\d]{{2}}){_NO_LATEX}"
_PRICE_BAND = rf"(?<=[^\n]\$\$)(?=[ ,.;)][^$]*[^\W\d]{{2}}){_NO_LATEX}"  # "from $$ to $$"
_DOLLAR = r"(?<![$A-Za-z0-9])\$"  # not as in US$
_DISPLAY = rf"{_DOLLAR}\$(?!{_PRICE_BAND})(?P<display>{_LATEX}+)\$\$(?![$\d])"
_MATHS = rf"{_DOLLAR}(?![\s$]|\{{\{{|{_PRICE})(?P<maths>{_LATEX}+)(?<![\s(])\$(?![$\d])"

# LaTeX's own delimiters are escaped brackets in Markdown, so they need some sign of maths.
_SIGN = r"(?=\s|(?<= \\\()[A-Za-z]\\\)|(?:(?!\\[)\]]).){0,200}?(?:\\[A-Za-z]|[=<>^]|(?<!\\)_))"
_IN_BRACKETS = rf"\\\[{_SIGN}(?P<brackets>(?:\\[^\]]|(?!\\){_IN_PARAGRAPH})++)\\\]"
_IN_PARENTHESES = rf"\\\({_SIGN}(?P<parentheses>(?:\\[^)]|(?!\\){_IN_PARAGRAPH})++)\\\)"
_ENVIRONMENT = r"(?<![^\n])(?P<environment>\\begin\{(?P<name>[A-Za-z*]+)\}.*?\\end\{(?P=name)\})"
_AS_ON_GITHUB = r"\$`(?P<ticked>[^`\n]+)`\$"
_DISPLAYED = ("display", "brackets", "environment")
_INLINE = ("maths", "parentheses", "ticked")

_SYNTAX = re.compile(
    r"(?:^|(?=[`<\\{$]))"  # most characters start nothing, and are passed over at once
    f"(?:{_FENCE}|{_COMMENT}|{_IN_BRACKETS}|{_IN_PARENTHESES}|{_ENVIRONMENT}|{_ESCAPE}"
    f"|{_CODE_SPAN}|{_RAW}|{_TAG}|{_AS_ON_GITHUB}|{_DISPLAY}|{_MATHS})",
    re.DOTALL | re.MULTILINE,
)


class Piece(Frozen, frozen=True):
    kind: Literal["fence", "tag", "display", "maths", "text"]
    text: str
    line: int  # in the file; a fence's text starts on the next
    typed: str
    info: str = ""  # what follows a fence's opening backticks
    alone: bool = False  # it stands between paragraphs
    closed: bool = True


def lift(body: str, first_line: int) -> tuple[str, list[Piece]]:
    """The text with a marker for each piece, and without its comments, which are private."""
    body = re.sub(f"[{_OPEN}{_CLOSE}]", "", body) + "\n"
    pieces: list[Piece] = []

    def marked(match: re.Match[str]) -> str:
        # An indented comment may be code, so it keeps a marker; any other could split a table.
        if match["comment"] and not _before(match).startswith(("    ", "\t")):
            return ""
        piece = _piece(match, first_line)
        if piece is None:
            return match[0]
        pieces.append(piece)
        marker = f"{_OPEN}{len(pieces) - 1}{_CLOSE}"
        if not piece.alone:
            return marker
        # Blank lines make it a paragraph of its own, within the same list item or quotation.
        margin = match["margin"] or _before(match)
        return f"{match['margin'] or ''}\n{margin}{marker}\n{margin}"

    return _SYNTAX.sub(marked, body), pieces


def as_typed(text: str, pieces: list[Piece]) -> str:
    """HTML with each marker put back as the author wrote it."""
    return MARKER.sub(lambda marker: html.escape(pieces[int(marker[1])].typed), text)


def at_line(line: int) -> AbstractContextManager[None]:
    """Gives a line of the page to problems raised without a place."""
    return amending(lambda p: p if p.file or p.line else replace(p, line=line))


def _piece(match: re.Match[str], first_line: int) -> Piece | None:
    kinds = ("rule", "comment", "escaped", "tag", *_DISPLAYED, *_INLINE)
    kind = next((name for name in kinds if match[name]), None)
    if kind is None:
        return None
    line = first_line + match.string.count("\n", 0, match.start())
    typed = match[0]
    if match["rule"]:
        margin = re.compile(rf"^[ \t>]{{0,{len(match['margin'])}}}", re.MULTILINE)
        code, typed = margin.sub("", match["fence"]), margin.sub("", typed)
        closed = match["unclosed"] is None
        return Piece("fence", code, line, typed, match["info"].strip(), alone=True, closed=closed)
    if match["comment"] or match["escaped"]:
        return Piece("text", match["escaped"] or "", line, typed)
    if match["tag"]:
        name = re.sub(r"^[^\s:]+:\s*", "", match["tag"]).split()[:1]
        is_block = bool(name) and name[0].lower() in BLOCK_TAGS
        return Piece("tag", match["tag"], line, typed, alone=is_block and _has_own_line(match))
    formula = match[kind]
    if _before(match).lstrip().startswith(">"):
        formula = re.sub(r"\n[ \t>]*", "\n", formula)
    if kind in _DISPLAYED:
        return Piece("display", formula, line, typed, alone=_has_own_line(match))
    return Piece("maths", formula, line, typed)


def _before(match: re.Match[str]) -> str:
    return match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]


def _has_own_line(match: re.Match[str]) -> bool:
    after = match.string[match.end() : match.string.index("\n", match.end())]
    return not _before(match).strip(" \t>") and not after.strip()
