"""Headings that link to themselves, and the contents that they make."""

import html
import re
import unicodedata
from collections.abc import Collection

from generator.model.frozen import Frozen
from generator.pages.markdown.pieces import MARKER
from generator.pages.page import Page

_HEADING = re.compile(r"<h([1-6])((?:\s[^>]*)?)>(.*?)</h\1>", re.DOTALL)
_ID = re.compile(r"""\sid=["']([^"']+)["']""")
_FOOTNOTE = re.compile(r"<sup id=.*?</sup>")
_TAG = re.compile(r"<[^>]*>")


class ContentsEntry(Frozen, frozen=True):
    level: int
    id: str
    text: str


def anchor_headings(
    text: str, page: Page, kept: Collection[str]
) -> tuple[str, list[ContentsEntry]]:
    """Gives each heading an id, never one of `kept`, and lists them for the contents."""
    # The title is the page's only h1, so an author who starts from # moves down a level.
    shift = int("<h1" in text)
    page.reserve(_ID.findall(text))
    found: list[ContentsEntry] = []

    def link(match: re.Match[str]) -> str:
        level, attributes, inside = min(int(match[1]) + shift, 6), match[2], match[3]
        words = _TAG.sub("", _FOOTNOTE.sub("", inside))
        if own := _ID.search(attributes):
            id = own[1]
        else:
            wanted = _identifier(words)
            id = page.anchor(f"{wanted}-2" if wanted in kept else wanted)
            attributes += f' id="{id}"'
        found.append(ContentsEntry(level, html.unescape(id), words))
        if "<a " not in inside:
            inside = f'<a href="#{id}">{inside}</a>'
        return f"<h{level}{attributes}>{inside}</h{level}>"

    return _HEADING.sub(link, text), found


def _identifier(words: str) -> str:
    """Makes an id as GitHub does, without live values, so that it outlasts a change of data."""
    plain = unicodedata.normalize("NFC", html.unescape(MARKER.sub("", words))).lower()
    return "-".join(re.sub(r"[^\w\s-]", "", plain).split()) or "section"
