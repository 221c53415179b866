"""Which files are private, and the ways in which another page could give them away."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from urllib.parse import quote

from generator.definition.documents import Document, parse
from generator.definition.schema import Experiment, SiteSettings
from generator.definition.sources import SETTINGS_FILE
from generator.model.site import Rendered
from generator.pages import urls
from generator.pages.site_view import exposing
from generator.private.secret import PRIVATE_FOLDER
from generator.problems import Problem, locate

_LINK_WITH_KEY = rf"\b{PRIVATE_FOLDER}[0-9a-f]{{20}}/(index\.html)?#[0-9a-f]{{64}}"


def private_files(
    documents: Iterable[Document],
    pages: Iterable[Rendered],
    files: Sequence[tuple[str, Collection[str]]],
) -> dict[str, Document]:
    """Maps each file that a private page makes, or that redirects to one, to that page."""
    private = {document.file: document for document in documents if document.meta.private}
    redirects = [(page.entry.file, [*map(urls.file_of, page.entry.aliases)]) for page in pages]
    made = (each for each in (*files, *redirects) if each[0] in private)
    return {path: private[source] for source, paths in made for path in paths}


def definition_problems(
    site: SiteSettings, everything: Iterable[Document], built: Iterable[Document]
) -> Iterator[Problem]:
    """Finds priors borrowed from private pages, and pages that ask to be public in vain."""
    lenders = {d.slug for d in everything if d.meta.private and d.kind == "experiment"}
    for document in (d for d in built if not d.meta.private):
        meta = document.meta
        if isinstance(meta, Experiment) and meta.prior_from in lenders:
            problem = exposing(meta.prior_from or "", "borrow its prior", ("prior_from",))
            yield locate(problem, document.file, document.lines)
        if site.private and "private" in meta.model_fields_set:
            cause = "The whole site is private, so this page cannot be public."
            problem = Problem(cause, "Remove this line.", ("private",))
            yield locate(problem, document.file, document.lines)


def link_problems(
    site: SiteSettings,
    documents: Sequence[Document],
    pages: Iterable[Rendered],
    private: dict[str, Document],
    texts: dict[str, str],
) -> Iterator[Problem]:
    """Finds links to the `private` files from elsewhere. `texts` holds each source file's text."""
    if private:
        yield from _prose_links(pages, private)
        yield from _navigation_links(site, private, texts[SETTINGS_FILE])
    if private and not site.private:
        yield from _pasted_links(site, documents, texts)


def _prose_links(pages: Iterable[Rendered], private: dict[str, Document]) -> Iterator[Problem]:
    for page in pages:
        own = private.get(urls.file_of(page.entry.url))
        for reference in page.references:
            other = private.get(reference.target)
            if other and not own:
                problem = exposing(other.slug, "link to it")
            elif other and other is not own and not reference.target.endswith(".html"):
                cause = f"This is a file of '{other.slug}', which this page's link does not open."
                problem = Problem(cause, "Quote it with a live tag.")
            else:
                continue
            yield Problem(problem.cause, problem.remedy, file=page.entry.file, line=reference.line)


def _navigation_links(
    site: SiteSettings, private: dict[str, Document], settings: str
) -> Iterator[Problem]:
    for label, target in (site.navigation or {}).items():
        if other := private.get(urls.file_of(urls.as_url(target).partition("#")[0])):
            cause = f"'{other.slug}' is private, and the navigation would name it on every page."
            problem = Problem(cause, "Remove it from the navigation.", ("navigation", label))
            yield locate(problem, SETTINGS_FILE, parse(SETTINGS_FILE, settings).lines)


def _pasted_links(
    site: SiteSettings, documents: Sequence[Document], texts: dict[str, str]
) -> Iterator[Problem]:
    """Finds full addresses of private pages, with or without a key, in the text of public ones."""
    private = {document.file: document.url for document in documents if document.meta.private}
    addresses = (re.escape(site.url + quote(url)[:-1]) for url in private.values() if site.url)
    pattern = re.compile("|".join([_LINK_WITH_KEY, *(rf"{each}(?![\w-])" for each in addresses)]))
    public = [SETTINGS_FILE, *(d.file for d in documents if d.file not in private)]
    for file in public:
        if found := pattern.search(texts[file]):
            line = texts[file].count("\n", 0, found.start()) + 1
            cause = "This is the address of a private page, and anyone could read it here."
            yield Problem(cause, "Remove it, or make this page private too.", file=file, line=line)
