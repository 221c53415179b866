"""The shape of the whole site, as far as a single page shows it: navigation, tags and series."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from generator.definition.documents import Document
from generator.definition.schema import FrontMatter
from generator.model.site import Grouping, Kind, Link
from generator.names import fold, natural_key
from generator.pages.urls import word_segments

INDEXES: dict[Kind, Link] = {
    "experiment": Link("Experiments", "experiments/"),
    "article": Link("Articles", "articles/"),
    "project": Link("Projects", "projects/"),
}
_MOST_PAGES_IN_NAVIGATION = 4


def index_above(meta: FrontMatter, kind: Kind) -> Link | None:
    """The index that lists a page, if any does."""
    return None if meta.unlisted else INDEXES.get(kind)


class Outline:
    """Lists the site's sections for the navigation, and gives each tag and series its URL."""

    def __init__(self, documents: Iterable[Document]) -> None:
        listed = [document for document in documents if not document.meta.unlisted]
        kinds = {document.kind for document in listed}
        listed = [d for d in listed if d.kind == "page" or d.meta.tags or d.meta.series]
        listed.sort(key=lambda document: natural_key(document.url))
        pages = [(each.url, each.meta.title) for each in listed if each.kind == "page"]
        self._sections = (
            *(link for kind, link in INDEXES.items() if kind in kinds),
            *(Link(title, url) for url, title in pages[:_MOST_PAGES_IN_NAVIGATION]),
        )
        tags: dict[str, str] = {}  # as the oldest page spells each
        self._series: dict[str, list[Document]] = defaultdict(list)
        for document in sorted(listed, key=_date):
            for tag in document.meta.tags:
                tags.setdefault(fold(tag), tag)
            if document.meta.series:
                self._series[fold(document.meta.series)].append(document)
        self._segments = {
            "tags": {fold(tag): segment for tag, segment in word_segments(tags.values()).items()},
            "series": word_segments(self._series),
        }

    def sections(self) -> tuple[Link, ...]:
        return self._sections

    def listing(self, grouping: Grouping, name: str) -> str | None:
        segment = self._segments[grouping].get(fold(name))
        return f"{grouping}/{segment}/" if segment else None

    def series(self, name: str) -> tuple[Link, ...]:
        days = groupby(self._series.get(fold(name), ()), key=_date)
        return tuple(
            Link(part.meta.title, part.url) for _, day in days for part in _in_order([*day])
        )


def _date(document: Document) -> str:
    return str(document.meta.date)


def _in_order(parts: list[Document]) -> list[Document]:
    """Parts of one date go by their files' names, unless it is their titles that are numbered."""
    in_titles = all(re.search(r"\d", part.meta.title) for part in parts)
    if not in_titles or all(re.search(r"\d", part.slug) for part in parts):
        return parts
    return sorted(parts, key=lambda part: natural_key(re.sub(r"^\D+", "", part.meta.title)))
