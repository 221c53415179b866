"""The rendering step: from results to staged files, redone only where an input has changed."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import msgspec

from generator.definition.documents import Document
from generator.digests import digest, value_digest
from generator.model.collection import MemberResult, Overview
from generator.model.drawings import Drawing
from generator.model.site import Rendered
from generator.pages.site import render_methods, render_search, render_site, static_files
from generator.pages.site_view import SiteView, files_read, letters_missing
from generator.pipeline.analyses import Analyser, Members
from generator.pipeline.cache import Cache, CacheTable, Slot
from generator.pipeline.context import BuildContext
from generator.pipeline.member_reports import MemberReports
from generator.pipeline.programme import programme_sections
from generator.pipeline.records import PageRecord
from generator.pipeline.stamps import Stamps
from generator.pipeline.titles import unfilled
from generator.pipeline.versions import FileVersions
from generator.pipeline.workers import Workers
from generator.problems import ProblemError, Problems

_SITE_PAGES = "the site's own pages"
_DRAWINGS = "drawings"
_LINKABLE = ("index.html", "results.json", "results.csv")


class Renderer:
    """Renders pages, and lists the files that they make and the files that they read."""

    def __init__(
        self,
        context: BuildContext,
        versions: FileVersions,
        stamps: Stamps,
        workers: Workers,
        problems: Problems,
    ) -> None:
        self.versions, self.stamps = versions, stamps
        self.context, self.workers, self.problems = context, workers, problems
        self.cache = Cache.of_output(context.options)
        self.files: list[tuple[str, Collection[str]]] = []  # by source file
        self.inputs: dict[str, str] = {}
        self.missing_letters: set[str] = set()
        self.lacks_site_pages = False  # then no link can be called dead
        self._tables: list[tuple[CacheTable[Any], Collection[str]]] = []
        self._pages: CacheTable[PageRecord] = CacheTable(self.cache, "pages", PageRecord, stamps)
        self._made: dict[str, PageRecord] = {}

    def static_files(self) -> None:
        """Comes first, since every page's addresses hold the digests of these files."""
        self._site_part("static", partial(static_files, self.context.theme))

    def documents(self, documents: list[Document]) -> list[Rendered]:
        table = self._pages
        self._tables.append((table, {document.file for document in documents}))
        slots = {d.file: self._current(table, d.file, self._key(d)) for d in documents}
        slots |= self._render([document for document in documents if not slots[document.file]])
        self._made = {file: self._keep(file, slot) for file, slot in slots.items() if slot}
        return [record.rendered for record in self._made.values() if record.rendered]

    def update_addresses(self, documents: list[Document]) -> None:
        """Comes last, and renders again the few pages that link to another's changed file."""
        made, hold = self._made, self.versions.still_hold
        self._render([d for d in documents if d.file in made and not hold(made[d.file].versions)])

    def collections(self, analyser: Analyser, documents: list[Document]) -> None:
        """Renders the report of each test in each collection that could be analysed."""
        files = [definition.document.file for definition in analyser.collections.values()]
        table = self._table(self.cache, "collections", keep=files)
        self.cache.below("members").keep_only(set(map(value_digest, files)))
        by_file = {document.file: document for document in documents}  # with titles filled in
        for slug, definition in analyser.collections.items():
            if analyser.results.has_failed(slug):
                continue
            document = by_file.get(definition.document.file, definition.document)
            shared = value_digest(self.context.key, _front_matter(document))
            key = value_digest(shared, definition.inputs)
            slot = None if definition.is_live else self._current(table, document.file, key)
            with self.problems.gathering(), document.locating():
                if not slot:
                    overview = analyser.results[slug]  # as every page sees it
                    assert isinstance(overview, Overview)
                    made = self._members(
                        document,
                        overview,
                        analyser.collection(definition)[1],
                        analyser.reports_of(document),
                        shared,
                    )
                    slot = table.put(document.file, key, *made)
                self._keep(document.file, slot)

    def site_pages(self) -> None:
        """Renders the indexes, the feed and the like. Only search depends on the pages' prose."""
        context, records = self.context, list(self._made.values())
        methods = self._site_part("methods", partial(render_methods, context.theme))
        searched = [*records, methods] if methods else records
        rows = {record.entry.file: record.search_row for record in searched}
        render = partial(render_search, [each.entry for each in searched], rows, context.theme)
        digests = [(each.entry_digest, digest(each.search_row)) for each in searched]
        self._site_part("search", render, digests)

        def indexes(view: SiteView) -> dict[str, bytes]:
            shown = [record.entry_with_figure() for record in records]
            return render_site(shown, programmes, self.versions.paths, context.theme, view)

        with self.problems.gathering():
            programmes = programme_sections(context, [record.entry for record in records])
            self._site_part("indexes", indexes, [each.entry_digest for each in records], programmes)

    def save(self) -> None:
        """Saves the cache. Call it once the files are in the output."""
        for table, keep in self._tables:
            table.save(keep)
        names = [name for table, keep in self._tables if table.cache is self.cache for name in keep]
        self.cache.below(_DRAWINGS).keep_only(set(map(value_digest, names)))

    def _key(self, document: Document) -> str:
        return value_digest(
            self.context.key, _front_matter(document), document.body, document.body_line
        )

    def _render(self, documents: list[Document]) -> dict[str, Slot[PageRecord]]:
        table, slots = self._pages, {}
        done = self.workers.map("pages", partial(_render_document, self.context), documents)
        for document, (record, files) in zip(documents, done, strict=True):
            self.problems.add(*record.problems)
            self.inputs |= files_read(record.asked)
            if record.rendered:
                slots[document.file] = table.put(document.file, self._key(document), record, files)
        return slots

    def _site_part(
        self, name: str, render: Callable[[SiteView], dict[str, bytes] | Rendered], *inputs: object
    ) -> PageRecord | None:
        """Makes files that no document does. Gives their record, unless that fails."""
        table = self._table(self.cache, name, keep=[name])
        key = value_digest(self.context.key, inputs)
        slot = self._current(table, name, key)
        with self.problems.gathering():
            if not (slot and self.versions.still_hold(slot.value.versions)):
                with _redrawing(self.context, name) as view:
                    made = render(view)
                page, files = (made, made.files) if isinstance(made, Rendered) else (None, made)
                slot = table.put(
                    name, key, PageRecord.of(view, page), self.context.staging.add(files)
                )
            return self._keep(_SITE_PAGES, slot)
        self.lacks_site_pages = True
        return None

    def _members(
        self,
        document: Document,
        overview: Overview,
        members: Members,
        reports: MemberReports,
        shared: str,
    ) -> tuple[PageRecord, list[str]]:
        from generator.pages.collection.members import member_urls
        from generator.pages.collection.overview import render_whole_table
        from generator.text.collection.rows import reservations

        overview = msgspec.structs.replace(overview, title=document.meta.title)  # filled in
        urls = member_urls(document.url, members)
        table = self._table(self.cache.below("members"), value_digest(document.file), keep=urls)
        held = {row.id: reservations(row, overview) for row in overview.rows}
        keys = {id: value_digest(shared, members[id].key, urls[id], held[id]) for id in members}
        stale = [id for id, key in keys.items() if not self._current(table, id, key)]
        work = partial(_render_member, self.context, document, reports)
        tasks = [(members[id], urls[id], held[id]) for id in stale]
        done = self.workers.map(f"reports of {document.slug}", work, tasks)
        for id, made in zip(stale, done, strict=True):
            table.put(id, keys[id], *made)
        slots = [table.slots[id] for id in members]
        asked = {question: was for slot in slots for question, was in slot.value.asked.items()}
        view = SiteView(self.context.index, private=document.meta.private)
        whole = render_whole_table(document, overview, self.context.theme, view)
        files = [*self.context.staging.add(whole), *(f for slot in slots for f in slot.files)]
        return PageRecord(asked | view.asked), files

    def _table(self, cache: Cache, name: str, keep: Collection[str]) -> CacheTable[PageRecord]:
        self._tables.append((CacheTable(cache, name, PageRecord, self.stamps), keep))
        return self._tables[-1][0]

    def _current(
        self, table: CacheTable[PageRecord], name: str, key: str
    ) -> Slot[PageRecord] | None:
        slot = table.get(name, key)
        return slot if slot and self.context.index.still_answers(slot.value.asked) else None

    def _keep(self, source: str, slot: Slot[PageRecord]) -> PageRecord:
        self.files.append((source, slot.files))
        self.versions.add(slot.files)
        self.inputs |= files_read(slot.value.asked)
        self.missing_letters |= letters_missing(slot.value.asked)
        return slot.value


def _front_matter(document: Document) -> object:
    """Its keys as typed, and those that live tags have filled in."""
    return document.values, [getattr(document.meta, key, None) for key in unfilled(document)]


@contextmanager
def _redrawing(context: BuildContext, name: str, private: bool = False) -> Iterator[SiteView]:
    """A view with the page's earlier drawings. They have their own file, as few builds need it."""
    cache = Cache.of_output(context.options).below(_DRAWINGS)
    view = SiteView(context.index, cache.read(value_digest(name), dict[str, Drawing]), private)
    yield view
    if view.drawings != view.earlier:
        cache.write(value_digest(name), view.drawings)


def _render_document(
    context: BuildContext, document: Document
) -> tuple[PageRecord, tuple[str, ...]]:
    from generator.pages.document import render_document

    try:
        with _redrawing(context, document.file, document.meta.private) as view, document.locating():
            rendered = render_document(document, context.theme, view)
            files = context.staging.add(rendered.files)
    except ProblemError as error:
        return PageRecord(view.asked, problems=error.problems), ()
    return PageRecord.of(view, rendered), files


def _render_member(
    context: BuildContext,
    collection: Document,
    reports: MemberReports,
    task: tuple[Slot[MemberResult], str, tuple[str, ...]],
) -> tuple[PageRecord, tuple[str, ...]]:
    from generator.pages.collection.members import render_member

    (slot, url, reservations), options = task, context.options
    if not slot.value.report:
        return PageRecord({}), ()
    if not (options.only.test == slot.value.row.id if options.only else options.output):
        return PageRecord({}), tuple(url + name for name in _LINKABLE)  # links are still checked
    view = SiteView(context.index, private=collection.meta.private)
    files = render_member(url, collection, reports.whole(slot), reservations, context.theme, view)
    return PageRecord(view.asked), context.staging.add(files)
