"""The files that programs read: the Atom feed, the sitemap and the search index."""

import uuid
from collections.abc import Iterable
from urllib.parse import quote

import msgspec

from generator.model.site import Entry
from generator.pages import urls
from generator.pages.theme import Theme
from generator.text import numbers

SEARCH_INDEX = "search/index.js"
_MOST_IN_SITEMAP = 50_000  # the protocol's limit for one file


def feed(entries: list[Entry], theme: Theme) -> dict[str, bytes]:
    """Renders the Atom feed. Without the site's URL its links are relative and its ids UUIDs."""
    root = theme.site.url or ""

    def identity(url: str) -> str:
        name = f"{theme.site.title}/{url}"
        return root + quote(url) if root else uuid.uuid5(uuid.NAMESPACE_URL, name).urn

    stories = [entry for entry in entries if entry.kind != "page"]
    # Atom wants a date, and the clock must not reach the output. The site's first seldom changes.
    undated = min(filter(None, (entry.date or entry.updated for entry in entries)), default=None)
    content = theme.render_xml(
        "feed.xml",
        entries=stories,
        root=root,
        identity=identity,
        undated=undated,
        updated=max(filter(None, (entry.updated for entry in stories)), default=undated),
    )
    return {"feed.xml": content}


def sitemap(entries: list[Entry], others: list[str], theme: Theme) -> dict[str, bytes]:
    dates = dict.fromkeys(others) | {entry.url: entry.updated for entry in entries}
    dates |= {member.url: None for entry in entries for member in entry.members}
    root = theme.site.url or "./"
    pages = [(root + quote(url), date) for url, date in sorted(dates.items())]
    parts = [pages[at : at + _MOST_IN_SITEMAP] for at in range(0, len(pages), _MOST_IN_SITEMAP)]
    if len(parts) == 1:
        return {"sitemap.xml": theme.render_xml("sitemap.xml", pages=pages, parts=())}
    files = {
        f"sitemap-{number}.xml": theme.render_xml("sitemap.xml", pages=part, parts=())
        for number, part in enumerate(parts, 1)
    }
    index = theme.render_xml("sitemap.xml", pages=(), parts=[root + name for name in files])
    return files | {"sitemap.xml": index}


def search_row(entry: Entry) -> bytes:
    """One page's part of the search index, in JSON."""
    row = {
        "href": urls.relative("search/", entry.url),
        "title": entry.title,
        "kind": entry.kind,
        "date": numbers.date(entry.date) if entry.date else "",
        "decision": "decided" if entry.decided else entry.decision,
        "verdict": entry.decided.label if entry.decided else entry.verdict,
        "topics": " ".join([*entry.tags, entry.series or "", entry.subtitle or ""]),
        "summary": entry.summary,
        "text": entry.text,
        "members": entry.members,
    }
    return msgspec.json.encode(row).replace(b"<", b"\\u003c")


def search_index(rows: Iterable[bytes]) -> dict[str, bytes]:
    """Renders the search index as a script, since a page opened from disk cannot load JSON."""
    return {SEARCH_INDEX: b"const searchIndex = [%b];\n" % b",".join(rows)}
