"""Renders the reports of a collection's tests, and the files that hold its whole table."""

from functools import partial

import msgspec

from generator.definition.documents import Document
from generator.digests import value_digest
from generator.model.collection import MemberResult, Overview
from generator.model.frozen import Frozen
from generator.pages.site_view import SiteView
from generator.pipeline.analyses import Analyser, Members
from generator.pipeline.cache import Cache, Slot
from generator.pipeline.context import BuildContext
from generator.pipeline.member_reports import MemberReports
from generator.pipeline.records import PageRecord
from generator.pipeline.rendered_files import RenderedFiles
from generator.pipeline.titles import front_matter
from generator.pipeline.workers import Workers
from generator.problems import Problems

_LINKABLE = ("index.html", "results.json", "results.csv")


class CollectionRenderer(Frozen, frozen=True):
    context: BuildContext
    rendered: RenderedFiles
    workers: Workers
    problems: Problems

    @property
    def cache(self) -> Cache:
        return Cache.of_output(self.context.options)

    def render(self, analyser: Analyser, documents: list[Document]) -> None:
        """Renders the report of each test in each collection that could be analysed."""
        files = [definition.document.file for definition in analyser.collections.values()]
        table = self.rendered.table(self.cache, "collections", keep=files)
        self.cache.below("members").keep_only(set(map(value_digest, files)))
        by_file = {document.file: document for document in documents}  # with titles filled in
        for slug, definition in analyser.collections.items():
            if analyser.results.has_failed(slug):
                continue
            document = by_file.get(definition.document.file, definition.document)
            shared = value_digest(self.context.key, front_matter(document))
            key = value_digest(shared, definition.inputs)
            slot = None if definition.is_live else self.rendered.reusable(table, document.file, key)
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
                self.rendered.add(document.file, slot)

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
        table = self.rendered.table(
            self.cache.below("members"), value_digest(document.file), keep=urls
        )
        held = {row.id: reservations(row, overview) for row in overview.rows}
        keys = {id: value_digest(shared, members[id].key, urls[id], held[id]) for id in members}
        stale = [id for id, key in keys.items() if not self.rendered.reusable(table, id, key)]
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
