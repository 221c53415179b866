"""The pages that list other pages: home, the indexes, tags and series."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from generator.model.results import DECISIONS
from generator.model.site import Entry, Link, ProgrammeSection
from generator.names import fold
from generator.pages.outline import INDEXES
from generator.pages.page import Page

_RECENT = 6  # of each kind, on the home page
_TAGS = Link("Tags", "tags/")

NewPage = Callable[[str], Page]  # starts a page at a URL
Programmes = Mapping[str, ProgrammeSection]  # by the URL of their index


def write_listings(entries: list[Entry], new_page: NewPage, programmes: Programmes) -> None:
    """Writes every page that lists `entries`, which are given newest first."""
    _home(entries, new_page)
    for kind, link in INDEXES.items():
        of_kind = [entry for entry in entries if entry.kind == kind]
        # The search page and the 404 always offer the experiments.
        if of_kind or kind == "experiment":
            _paginated(new_page, link, of_kind, programmes)
    _topics(entries, new_page, programmes)


def _home(entries: list[Entry], new_page: NewPage) -> None:
    stories = [entry for entry in entries if entry.kind != "page"]
    new_page("").write(
        "home.html",
        lead=stories[0] if stories else None,
        experiments=[entry for entry in stories[1:] if entry.kind == "experiment"][:_RECENT],
        reading=[entry for entry in stories[1:] if entry.kind != "experiment"][:_RECENT],
        sections={
            kind: link
            for kind, link in INDEXES.items()
            if any(entry.kind == kind for entry in stories)
        },
    )


def _topics(entries: list[Entry], new_page: NewPage, programmes: Programmes) -> None:
    index = new_page(_TAGS.url)
    site_view = index.site_view
    tagged: dict[str, list[Entry]] = defaultdict(list)
    tag_names: dict[str, str] = {}
    series_names: dict[str, str] = {}
    for entry in entries:
        spellings = {fold(tag): tag for tag in reversed(entry.tags)}
        tag_names |= spellings  # as its oldest page spells it
        for key in spellings:
            tagged[key].append(entry)
        if entry.series:
            series_names[fold(entry.series)] = entry.series  # as its first part spells it
    by_url = {entry.url: entry for entry in entries}
    tags, series = [], []
    for key, tag in sorted(tag_names.items()):
        if url := site_view.listing("tags", tag):
            _paginated(new_page, Link(tag, url), tagged[key], programmes, parent=_TAGS)
            tags.append((Link(tag, url), len(tagged[key])))
    for _, name in sorted(series_names.items()):
        if url := site_view.listing("series", name):
            parts = [by_url[part.url] for part in site_view.series(name) if part.url in by_url]
            new_page(url).write("series.html", title=name, entries=parts)
            series.append((Link(name, url), len(parts)))
    index.write("tags.html", title=_TAGS.title, tags=tags, series=series)


def _paginated(
    new_page: NewPage,
    index: Link,
    entries: list[Entry],
    programmes: Programmes,
    parent: Link | None = None,
) -> None:
    first = new_page(index.url)
    size = first.theme.site.per_page
    # Later pages are files beside the first, so that no slug can collide with them.
    later = range(2, (len(entries) - 1) // size + 2)
    pages = [first, *(new_page(f"{index.url}page-{number}.html") for number in later)]
    addresses = [page.url for page in pages]
    programme = programmes.get(index.url)
    first.files |= programme.files if programme else {}
    counts = Counter(e.decision for e in entries if e.status == "finished" and not e.draft)
    verdicts = {each: counts[each] for each in DECISIONS if counts[each]}
    for at, page in enumerate(pages):
        page.write(
            "listing.html",
            title=f"{index.title}, page {at + 1}" if at else index.title,
            heading=index.title,
            parent=parent,
            entries=entries[at * size : (at + 1) * size],
            verdicts=verdicts,
            programme=None if at else programme,
            others=[entry for entry in entries if not entry.status or entry.draft][:size]
            if not at
            else [],
            number=at + 1,
            pages=addresses,
        )
