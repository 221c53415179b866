"""What the cache keeps of a rendered page."""

import msgspec
from msgspec.structs import replace

from generator.digests import value_digest
from generator.model.frozen import Frozen
from generator.model.site import Entry, Rendered, Thumbnail
from generator.pages.feeds import search_row
from generator.pages.site_view import IndexQuery, SiteView
from generator.problems import Problem


class PageRecord(Frozen, frozen=True):
    """Its bulky parts stay encoded, since an edit to one page loads every page's record."""

    asked: dict[IndexQuery, str]
    rendered: Rendered | None = None  # without its files' contents, its text or its figure
    versions: dict[str, str] = {}
    problems: tuple[Problem, ...] = ()
    figure: msgspec.Raw = msgspec.Raw()
    search_row: bytes = b""
    entry_digest: str = ""  # of all but its text

    @classmethod
    def of(cls, view: SiteView, rendered: Rendered | None) -> "PageRecord":
        if not rendered:
            return cls(view.asked, versions=view.versions)
        entry = rendered.entry
        return cls(
            view.asked,
            replace(rendered, files={}, entry=replace(entry, text="", figure=None)),
            view.versions,
            figure=msgspec.Raw(msgspec.msgpack.encode(entry.figure)),
            search_row=search_row(entry),
            entry_digest=value_digest(replace(entry, text="")),
        )

    @property
    def entry(self) -> Entry:
        assert self.rendered
        return self.rendered.entry

    def entry_with_figure(self) -> Entry:
        return replace(
            self.entry, figure=msgspec.msgpack.decode(self.figure, type=Thumbnail | None)
        )
