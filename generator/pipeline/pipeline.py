"""A build from end to end: load, analyse, render, check, and only then touch the output."""

from msgspec.structs import replace

from generator.data.read.files import may_gain_files
from generator.definition.documents import Document
from generator.definition.sources import SETTINGS_FILE, SourceFile
from generator.digests import value_digest
from generator.model.site import Entry
from generator.pages.site_view import SiteIndex
from generator.pages.urls import file_of
from generator.pipeline import one_page, titles
from generator.pipeline.analyses import Analyser
from generator.pipeline.cache import Cache
from generator.pipeline.collection_rendering import CollectionRenderer
from generator.pipeline.context import BuildContext
from generator.pipeline.experiments import Definition, data_patterns
from generator.pipeline.links import collisions, dead_links, dead_navigation, links_to_drafts
from generator.pipeline.loading import Content, load_content
from generator.pipeline.member_reports import reports_folder
from generator.pipeline.options import BuildOptions, Built, BuiltPage, ProgressCallback
from generator.pipeline.output import commit, staged
from generator.pipeline.rendered_files import RenderedFiles
from generator.pipeline.rendering import Renderer
from generator.pipeline.results import Results
from generator.pipeline.stamps import Stamps
from generator.pipeline.versions import FileVersions
from generator.pipeline.workers import Workers
from generator.private import rules
from generator.problems import ProblemError, Problems, raise_any

_DRAWING = ("generator.charts.cards", "generator.drawing.svg")


def run_pipeline(
    options: BuildOptions,
    settings: str,
    sources: list[SourceFile],
    templates: str,
    stamps: Stamps,
    problems: Problems,
    progress: ProgressCallback,
    sought: set[str],
) -> tuple[Built, set[str] | None]:
    """Builds the site. Also gives its files, if unchanged inputs would prove them up to date."""
    content = load_content(options, settings, sources, problems)
    site, documents = content.site, content.documents
    if options.only:
        documents = [one_page.chosen(content, options.only.name)]
        content = one_page.seen_from(documents[0], content)
    experiments = [document for document in content.documents if document.kind == "experiment"]
    needed = one_page.needed_by(documents[0], content.documents) if options.only else experiments
    workers = Workers(options.jobs, progress)
    faulty = {s.slug: found for s, found in content.broken.items() if s.kind == "experiment"}
    definitions = []
    for document in needed:
        sought.update(data_patterns(document))
        try:
            definitions.append(
                replace(Definition.of(document, options.root), later_imports=_DRAWING)
            )
        except ProblemError as error:
            faulty[document.slug] = error.problems  # reported by the pages that ask for it
    problems.add(*rules.definition_problems(site, content.documents, documents))
    encryption = None
    if site.private or any(document.meta.private for document in content.documents):
        from generator.pipeline.encryption import Encryption

        encryption = Encryption.if_needed(options, content)
    # With private pages, the site is first built unencrypted in a folder of ours.
    options = encryption.plain_options if encryption else options
    plain_stamps = Stamps(options.output) if encryption else stamps
    with reports_folder(options) as reports, staged(options) as staging:
        analyser = Analyser(definitions, Cache.of_project(options), reports, workers)
        analyser.results.outcomes |= faulty
        analyses = analyser.analyse_all(keep={source.file for source in sources})
        key = value_digest(repr(site), templates)
        versions = FileVersions(staging)
        index, documents = _site_index(options, content, documents, analyses, versions, problems)
        context = BuildContext(options, site, key, index, staging)
        rendered = RenderedFiles(index, versions, plain_stamps)
        renderer = Renderer(context, documents, rendered, workers, problems)
        renderer.static_files()
        CollectionRenderer(context, rendered, workers, problems).render(analyser, documents)
        pages = renderer.document_pages()
        if not options.only:
            renderer.site_pages()
        renderer.update_addresses()
        inputs = {
            file: was for d in definitions for file, was in (d.inputs | d.lock_inputs).items()
        } | rendered.inputs
        sought.update(inputs)
        files = versions.paths
        private = rules.private_files(documents, pages, rendered.by_source)
        if not options.only:
            texts = {SETTINGS_FILE: settings} | {source.file: source.text for source in sources}
            problems.add(*rules.link_problems(site, documents, pages, private, texts))
            built = {page.entry.file for page in pages}
            failed = [source.url for source in content.broken]
            failed += [each.url for each in documents if each.file not in built]
            problems.add(*collisions(rendered.by_source))
            unknown = ("",) if renderer.lacks_site_pages else tuple(failed)
            drafts = [each for each in documents if options.preview and each.meta.draft]
            problems.add(*dead_links(pages, files, unknown), *links_to_drafts(pages, drafts))
            problems.add(*dead_navigation(site, settings, files, unknown, drafts))
        raise_any(sorted(problems.found, key=lambda p: (p.file or "", p.line or 0)))
        written, removed = commit(staging, files, plain_stamps)
    renderer.save()
    notes: tuple[str, ...] = ()
    if encryption:
        files, written, removed = encryption.write(
            files, pages, private, context.theme, workers, stamps
        )
        notes = encryption.record()
    built_pages = tuple(
        _built_page(entry, site.private or file_of(entry.url) in private)
        for entry in (page.entry for page in pages)
    )
    missing = "".join(sorted(rendered.missing_letters))
    built_site = Built(
        built_pages, inputs, site.url, written, removed, missing, site.private, notes
    )
    repeatable = not any(d.is_live or any(map(may_gain_files, d.experiments)) for d in definitions)
    return built_site, files if repeatable and not missing else None


def _site_index(
    options: BuildOptions,
    content: Content,
    documents: list[Document],
    analyses: Results,
    versions: FileVersions,
    problems: Problems,
) -> tuple[SiteIndex, list[Document]]:
    """Indexes the site, and gives the `documents` to build, all with their titles filled in."""

    def index_of(every: list[Document], analyses: Results) -> SiteIndex:
        index = SiteIndex(options.root, every, content.broken, analyses, content.drafts, versions)
        index.digests |= analyses.digests()
        return index

    index = index_of(content.documents, analyses)
    if not any(map(titles.unfilled, content.documents)):
        return index, documents
    built = {document.file for document in documents}
    every = [
        titles.filled(each, index, problems if each.file in built else Problems())
        for each in content.documents
    ]
    documents = [each for each in every if each.file in built]
    return index_of(every, titles.retitled(analyses, every)), documents


def _built_page(entry: Entry, private: bool) -> BuiltPage:
    last, tests, aliases = entry.data_to, len(entry.members), tuple(entry.aliases)
    running_to = last if entry.status == "running" else None
    return BuiltPage(
        entry.url, entry.title, entry.decision, tests, running_to, private, aliases, last
    )
