"""The rendering step: from results to staged files, redone only where an input has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from generator.definition.documents import Document
from generator.digests import digest, value_digest
from generator.model.drawings import Drawing
from generator.model.site import Rendered
from generator.pages.site import render_methods, render_search, render_site, static_files
from generator.pages.site_view import SiteView, files_read
from generator.pipeline.cache import Cache, Slot
from generator.pipeline.context import BuildContext
from generator.pipeline.programme import programme_sections
from generator.pipeline.records import PageRecord
from generator.pipeline.rendered_files import PageTable, RenderedFiles
from generator.pipeline.titles import front_matter
from generator.pipeline.workers import Workers
from generator.problems import ProblemError, Problems

_SITE_PAGES = "the site's own pages"
_DRAWINGS = "drawings"


class Renderer:
    """Renders each document's page, and the site's own."""

    def __init__(
        self,
        context: BuildContext,
        documents: list[Document],
        rendered: RenderedFiles,
        workers: Workers,
        problems: Problems,
    ) -> None:
        self.context, self.workers, self.problems = context, workers, problems
        self.documents, self.rendered = documents, rendered
        self.cache = Cache.of_output(context.options)
        self.lacks_site_pages = False  # then no link can be called dead
        files = {document.file for document in documents}
        # In sixteen parts, so that an edit to one page rewrites little.
        self._tables = {
            digit: rendered.table(self.cache, f"pages-{digit}", keep=files)
            for digit in "0123456789abcdef"
        }
        self._names = set(files)  # of all that may have drawings
        self._made: dict[str, PageRecord] = {}

    def static_files(self) -> None:
        """Comes first, since every page's addresses hold the digests of these files."""
        self._site_part("static", partial(static_files, self.context.theme))

    def document_pages(self) -> list[Rendered]:
        reusable, documents = self.rendered.reusable, self.documents
        slots = {d.file: reusable(self._table(d), d.file, self._key(d)) for d in documents}
        slots |= self._render([document for document in documents if not slots[document.file]])
        self._made = {file: self.rendered.add(file, slot) for file, slot in slots.items() if slot}
        return [record.rendered for record in self._made.values() if record.rendered]

    def update_addresses(self) -> None:
        """Comes last, and renders again the few pages that link to another's changed file."""
        made, hold = self._made, self.rendered.versions.still_hold
        stale = [d for d in self.documents if d.file in made and not hold(made[d.file].versions)]
        self._render(stale)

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
            return render_site(shown, programmes, self.rendered.versions.paths, context.theme, view)

        with self.problems.gathering():
            programmes = programme_sections(context, [record.entry for record in records])
            self._site_part("indexes", indexes, [each.entry_digest for each in records], programmes)

    def save(self) -> None:
        """Saves the cache. Call it once the files are in the output."""
        self.rendered.save()
        self.cache.below(_DRAWINGS).keep_only(set(map(value_digest, self._names)))

    def _table(self, document: Document) -> PageTable:
        return self._tables[digest(document.file.encode())[0]]

    def _key(self, document: Document) -> str:
        return value_digest(
            self.context.key, front_matter(document), document.body, document.body_line
        )

    def _render(self, documents: list[Document]) -> dict[str, Slot[PageRecord]]:
        slots = {}
        done = self.workers.map("pages", partial(_render_document, self.context), documents)
        for document, (record, files) in zip(documents, done, strict=True):
            self.problems.add(*record.problems)
            self.rendered.inputs |= files_read(record.asked)
            if record.rendered:
                table, key = self._table(document), self._key(document)
                slots[document.file] = table.put(document.file, key, record, files)
        return slots

    def _site_part(
        self, name: str, render: Callable[[SiteView], dict[str, bytes] | Rendered], *inputs: object
    ) -> PageRecord | None:
        """Makes files that no document does. Gives their record, unless that fails."""
        table = self.rendered.table(self.cache, name, keep=[name])
        self._names.add(name)
        key = value_digest(self.context.key, inputs)
        slot = self.rendered.reusable(table, name, key)
        with self.problems.gathering():
            if not (slot and self.rendered.versions.still_hold(slot.value.versions)):
                with _redrawing(self.context, name) as view:
                    made = render(view)
                page, files = (made, made.files) if isinstance(made, Rendered) else (None, made)
                slot = table.put(
                    name, key, PageRecord.of(view, page), self.context.staging.add(files)
                )
            return self.rendered.add(_SITE_PAGES, slot)
        self.lacks_site_pages = True
        return None


@contextmanager
def _redrawing(context: BuildContext, name: str, private: bool = False) -> Iterator[SiteView]:
    """A view with the page's earlier drawings. They have their own file, as few builds need it."""
    cache = Cache.of_output(context.options).below(_DRAWINGS)
    earlier = cache.read(value_digest(name), dict[str, Drawing])
    view = SiteView(context.index, earlier, private, Workers(context.options.jobs).within_a_task)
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
