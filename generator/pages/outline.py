"""The shape of the whole site, as far as a single page shows it: navigation, tags and series."""

from collections.abc import Iterable

from generator.definition.documents import Document
from generator.model.site import Grouping, Kind, Link
from generator.names import fold
from generator.pages.urls import word_segments

SECTIONS: dict[Kind, Link] = {
    "experiment": Link("Experiments", "experiments/"),
    "article": Link("Articles", "articles/"),
    "project": Link("Projects", "projects/"),
}
_MOST_PAGES_IN_NAVIGATION = 4


class Outline:
    """Lists the site's sections for the navigation, and gives each tag and series its URL."""

    def __init__(self, documents: Iterable[Document]) -> None:
        listed = [document for document in documents if not document.meta.unlisted]
        kinds = {document.kind for document in listed}
        pages = sorted((each.url, each.meta.title) for each in listed if each.kind == "page")
        self._sections = (
            *(link for kind, link in SECTIONS.items() if kind in kinds),
            *(Link(title, url) for url, title in pages[:_MOST_PAGES_IN_NAVIGATION]),
        )
        self._segments = {
            "tags": word_segments(tag for each in listed for tag in each.meta.tags),
            "series": word_segments(fold(each.meta.series) for each in listed if each.meta.series),
        }

    def sections(self) -> tuple[Link, ...]:
        return self._sections

    def listing(self, grouping: Grouping, name: str) -> str | None:
        segment = self._segments[grouping].get(fold(name) if grouping == "series" else name)
        return f"{grouping}/{segment}/" if segment else None
