"""Markdown, code and signed money as HTML. Each library is imported when first needed."""

import html
import importlib
import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from generator.pages.markdown.lists import regular_lists
from generator.problems import Problem, ProblemError

if TYPE_CHECKING:
    from markdown import Markdown
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexer import Lexer

# Markdown tries every extension on every phrase, so a page loads only those that it can use.
_EXTENSIONS = {
    "markdown.extensions.tables": re.compile(r"\|"),
    "generator.pages.markdown.hash_headings": re.compile(r"#"),
    "markdown.extensions.footnotes": re.compile(r"\[\^"),
    "markdown.extensions.attr_list": re.compile(r"\{:? *(?:[#.][^\W\d]|\w+=)"),
    "markdown.extensions.md_in_html": re.compile(r"<\w[^>]*\smarkdown\b"),
    "pymdownx.tilde": re.compile(r"~~"),
}
_SETTINGS = {
    "markdown.extensions.footnotes": {"USE_DEFINITION_ORDER": False},
    "pymdownx.tilde": {"subscript": False},
}
_SIGNED_MONEY = re.compile(r"[+−][$£¥\u20a0-\u20c0][\d,.]*\d")
_TAG_OR_SOURCE = re.compile(r"(<pre.*?</pre>|<svg.*?</svg>|<[^>]*>)", re.DOTALL)


def markdown_html(text: str) -> str:
    needed = tuple(name for name, sign in _EXTENSIONS.items() if sign.search(text))
    try:
        return _converter(needed).reset().convert(regular_lists(text))
    except RecursionError:
        _converter.cache_clear()  # it stopped halfway, and would spoil the next page
        cause = "This page's lists or quotations nest too deep."
        raise ProblemError(Problem(cause, "Flatten them.")) from None


@cache
def _converter(extensions: tuple[str, ...]) -> "Markdown":
    from markdown import Markdown
    from markdown.extensions.sane_lists import SaneListExtension

    made = [
        importlib.import_module(name).makeExtension(**_SETTINGS.get(name, {}))
        for name in extensions
    ]
    return Markdown(extensions=[SaneListExtension(), *made], output_format="html")


def keeping_signs(markup: Markup) -> Markup:
    """Keeps "−£4" on one line, since a break after its sign would turn a loss into a gain."""
    if not _SIGNED_MONEY.search(markup):
        return markup
    pieces = _TAG_OR_SOURCE.split(str(markup))
    pieces[::2] = (_SIGNED_MONEY.sub(r'<span class="whole">\g<0></span>', p) for p in pieces[::2])
    return Markup("".join(pieces))


def highlighted(code: str, language: str) -> Markup:
    lexer = _lexer(language.lower()) if language else None
    if lexer is None:
        return Markup(html.escape(code, quote=False))
    from pygments import highlight

    return Markup(highlight(code, lexer, _formatter()))


@cache
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@cache
def _formatter() -> "HtmlFormatter[str]":
    from pygments.formatters.html import HtmlFormatter

    return HtmlFormatter(nowrap=True)
