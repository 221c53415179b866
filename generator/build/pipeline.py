"""A build from end to end: load, analyse, render, check, and only then touch the output."""

from dataclasses import dataclass

from generator.build.analyses import analyse_all
from generator.build.cache import Cache
from generator.build.context import Context
from generator.build.library import Library
from generator.build.links import collisions, dead_links
from generator.build.loading import Content, load_content
from generator.build.options import Built, Listed, Options, Progress
from generator.build.output import commit, staged
from generator.build.rendering import render_documents, render_site_pages
from generator.build.workers import Workers
from generator.build.workshop import Workshop
from generator.content.documents import Document
from generator.content.sources import Source
from generator.model.site import Rendered
from generator.names import suggest
from generator.problems import Problem, ProblemError, Problems, raise_any


@dataclass(frozen=True)
class Done:
    built: Built
    files: set[str]
    repeatable: bool


def run_pipeline(
    options: Options,
    settings: str,
    sources: list[Source],
    templates: str,
    problems: Problems,
    progress: Progress,
) -> Done:
    content = load_content(options, settings, sources, problems)
    documents = [_chosen(content, options.only)] if options.only else content.documents
    with staged(options) as staging:
        cache = Cache.of_project(options)
        workshop = Workshop(options.root, content.site, templates, cache, staging)
        context = Context(options, content, workshop, Workers(options.jobs, progress), problems)
        needed = _experiments_for(documents, content)
        analyses = analyse_all(context, needed, keep={source.file for source in sources})
        library = Library(options.root, content, analyses)
        pages = render_documents(context, library, documents)
        render_site_pages(context, library, pages)
        files = {path for _, paths in context.files for path in paths}
        if not options.only:
            built = {page.entry.file for page in pages}
            failed = [s.url for s in content.broken] + [
                d.url for d in documents if d.file not in built
            ]
            problems.add(*collisions(context.files))
            problems.add(*dead_links(pages, files, unknown=tuple(failed)))
        raise_any(sorted(problems.found, key=lambda p: (p.file or "", p.line or 0)))
        written, removed = commit(staging, files)
    context.save_shelves()
    listed = tuple(map(_listed, pages))
    built_site = Built(listed, context.inputs, content.site.url, written, removed)
    return Done(built_site, files, context.repeatable)


def _listed(page: Rendered) -> Listed:
    return Listed(page.entry.url, page.entry.title, page.entry.decision, len(page.entry.members))


def _chosen(content: Content, only: str) -> Document:
    slug = only.partition("/")[0]
    raise_any(p for source, found in content.broken.items() if source.slug == slug for p in found)
    by_slug = {document.slug: document for document in reversed(content.documents)}
    if slug not in by_slug:
        raise ProblemError(Problem(f"There is no page '{slug}'.", suggest(slug, by_slug)))
    return by_slug[slug]


def _experiments_for(documents: list[Document], content: Content) -> list[Document]:
    """Those among the documents, and any that they may quote or borrow a prior from."""
    experiments = [document for document in content.documents if document.kind == "experiment"]
    if documents is content.documents:
        return experiments
    (page,) = documents
    quoted = [d for d in experiments if d is page or d.slug in page.body]
    lenders = {getattr(document.meta, "prior_from", None) for document in quoted}
    return [d for d in experiments if d in quoted or d.slug in lenders]
