"""A build from end to end: load, analyse, render, check, and only then touch the output."""

from dataclasses import dataclass

from generator.definition.sources import Source
from generator.model.site import Rendered
from generator.pipeline import one_page
from generator.pipeline.analyses import analyse_all
from generator.pipeline.cache import Cache
from generator.pipeline.context import BuildContext
from generator.pipeline.links import collisions, dead_links
from generator.pipeline.loading import load_content
from generator.pipeline.options import BuildOptions, Built, Listed, Progress
from generator.pipeline.output import commit, staged
from generator.pipeline.rendering import render_documents, render_site_pages
from generator.pipeline.site_index import SiteIndex
from generator.pipeline.workers import Workers
from generator.pipeline.workshop import Workshop
from generator.problems import Problems, raise_any


@dataclass(frozen=True)
class Done:
    built: Built
    files: set[str]
    repeatable: bool


def run_pipeline(
    options: BuildOptions,
    settings: str,
    sources: list[Source],
    templates: str,
    problems: Problems,
    progress: Progress,
    sought: set[str],
) -> Done:
    content = load_content(options, settings, sources, problems)
    documents = content.documents
    if options.only:
        documents = [one_page.chosen(content, options.only.name)]
        content = one_page.seen_from(documents[0], content)
    experiments = [document for document in content.documents if document.kind == "experiment"]
    needed = one_page.needed_by(documents[0], experiments) if options.only else experiments
    with staged(options) as staging:
        workshop = Workshop(
            options.root, content.site, templates, Cache.of_project(options), staging
        )
        workers = Workers(options.jobs, progress)
        context = BuildContext(options, content, workshop, workers, problems, sought)
        analyses = analyse_all(context, needed, keep={source.file for source in sources})
        index = SiteIndex(options.root, content, analyses)
        pages = render_documents(context, index, documents)
        render_site_pages(context, index, pages)
        sought.update(context.inputs)
        files = {path for _, paths in context.files for path in paths}
        if not options.only:
            built = {page.entry.file for page in pages}
            failed = [source.url for source in content.broken]
            failed += [each.url for each in documents if each.file not in built]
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
