"""The build's second step: a page for each document, redone only if something it used changed."""

from dataclasses import dataclass

import msgspec

from generator.definition.documents import Document
from generator.digests import value_digest
from generator.model.drawings import Drawing
from generator.model.frozen import Frozen
from generator.model.site import Rendered
from generator.pages.site import render_site, static_files
from generator.pipeline.cache import CacheTable
from generator.pipeline.context import BuildContext
from generator.pipeline.site_index import Question, Recorder, SiteIndex, files_read
from generator.pipeline.workshop import Workshop
from generator.problems import Problem, ProblemError

SITE_PAGES = "the site's own pages"


class _Made(Frozen, frozen=True):
    rendered: Rendered  # without its files' contents
    asked: dict[Question, str]
    drawings: dict[str, Drawing]


class _Failed(Frozen, frozen=True):
    problems: tuple[Problem, ...]
    asked: dict[Question, str]


def render_documents(
    context: BuildContext, index: SiteIndex, documents: list[Document]
) -> list[Rendered]:
    files = {document.file for document in documents}
    shelf: CacheTable[_Made] = context.output_shelf("pages", _Made, keep=files)
    slots, tasks, keys = {}, [], {}
    for document in documents:
        keys[document.file] = key = value_digest(
            context.workshop.key, document.meta.model_dump_json(), document.body, document.body_line
        )
        slot = shelf.get(document.file, key)
        if slot and index.still_answers(slot.value.asked):
            slots[document.file] = slot
        else:
            last = shelf.slots.get(document.file)
            tasks.append((document, last.value.drawings if last else {}))
    done = context.workers.map("pages", _PageWork(context.workshop, index), tasks)
    for (document, _), (made, written) in zip(tasks, done, strict=True):
        if isinstance(made, _Failed):
            context.problems.add(*made.problems)
            context.sought.update(files_read(made.asked))
        else:
            slots[document.file] = shelf.put(document.file, keys[document.file], made, written)
    ordered = {d.file: slots[d.file] for d in documents if d.file in slots}
    for file, slot in ordered.items():
        context.files.append((file, slot.files))
        context.inputs |= files_read(slot.value.asked)
    return [slot.value.rendered for slot in ordered.values()]


@dataclass(frozen=True)
class _PageWork:
    workshop: Workshop
    index: SiteIndex

    def __call__(
        self, task: tuple[Document, dict[str, Drawing]]
    ) -> tuple[_Made | _Failed, tuple[str, ...]]:
        from generator.pages.document import render_document

        document, drawings = task
        site_view = Recorder(self.index, drawings)
        try:
            with document.locating():
                rendered = render_document(document, self.workshop.theme, site_view)
                written = self.workshop.staging.add(rendered.files)
        except ProblemError as error:
            return _Failed(error.problems, site_view.asked), ()
        emptied = msgspec.structs.replace(rendered, files={})
        return _Made(emptied, site_view.asked, site_view.drawings), written


def render_site_pages(context: BuildContext, index: SiteIndex, pages: list[Rendered]) -> None:
    """Indexes, the feed and the like list every page, so only their drawings are kept."""
    cache, theme = context.workshop.cache, context.workshop.theme
    site_view = Recorder(index, cache.read("site-drawings", dict[str, Drawing]))
    with context.problems.gathering():
        if context.options.only:
            files = static_files(theme, site_view)
        else:
            files = render_site([page.entry for page in pages], theme, site_view)
        context.files.append((SITE_PAGES, context.workshop.staging.add(files)))
        context.inputs |= files_read(site_view.asked)
        if site_view.drawings != site_view.earlier:
            cache.write("site-drawings", site_view.drawings)
