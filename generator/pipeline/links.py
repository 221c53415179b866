"""Checks that need the whole site: that no two pages share a URL, and that links lead somewhere."""

from collections.abc import Collection, Iterator, Sequence

from generator.definition.documents import Document, parse
from generator.definition.schema import SiteSettings
from generator.definition.sources import SETTINGS_FILE
from generator.model.site import Rendered
from generator.names import suggest
from generator.pages.urls import as_url, file_of, folders_of, is_external
from generator.problems import Problem, locate

_INDEX = "index.html"


def collisions(files: Sequence[tuple[str, Collection[str]]]) -> Iterator[Problem]:
    """`files` pairs each source with its output. Case is ignored, as macOS and Windows do."""
    makers: dict[str, str] = {}
    clashes: dict[tuple[str, str], str] = {}
    for source, paths in files:
        for path in paths:
            if (first := makers.setdefault(path.casefold(), source)) != source:
                clashes.setdefault((first, source), path)
    for folder in sorted(folders_of(makers) & makers.keys()):
        source = next(source for path, source in makers.items() if path.startswith(f"{folder}/"))
        clashes.setdefault((source, makers[folder]), folder)
    for (first, second), path in clashes.items():
        cause = f"Its address, '{path.removesuffix(_INDEX) or path}', is also taken by {second}."
        yield Problem(cause, "Rename the file, or remove the alias.", file=first, line=1)


def dead_links(
    pages: Sequence[Rendered], files: Collection[str], unknown: tuple[str, ...]
) -> Iterator[Problem]:
    """Links below the `unknown` URLs get the benefit of the doubt: those pages failed to build."""
    anchors = {page.entry.url + _INDEX: page.anchors for page in pages}
    for page in pages:
        for reference in page.references:
            target, fragment = reference.target, reference.fragment
            if target not in files and not _may_exist(target.removesuffix(_INDEX), unknown):
                address = target.removesuffix(_INDEX)
                cause = f"This links to '{address}', which is not on the site."
                remedy = suggest(address, (other.entry.url for other in pages))
            elif fragment and target in anchors and fragment not in anchors[target]:
                cause = f"This links to '#{fragment}', which that page does not have."
                remedy = suggest(fragment, anchors[target])
            else:
                continue
            yield Problem(cause, remedy, file=page.entry.file, line=reference.line)


def links_to_drafts(pages: Sequence[Rendered], drafts: Sequence[Document]) -> Iterator[Problem]:
    """Finds what would stop a build without drafts: a finished page that links to or quotes one."""
    if not drafts:
        return
    slugs = {draft.slug: draft for draft in drafts if draft.kind == "experiment"}
    for page in (page for page in pages if not page.entry.draft):
        uses = [(_draft_at(each.target, drafts), each.line) for each in page.references]
        for draft, line in (*uses, *((slugs.get(s), line) for s, line in page.quoted.items())):
            if draft:
                cause = f"This needs '{draft.slug}', which is a draft, so `build` will refuse it."
                remedy = f"Remove `draft` from {draft.file}, make this page a draft, or drop this."
                yield Problem(cause, remedy, file=page.entry.file, line=line)


def dead_navigation(
    site: SiteSettings,
    settings: str,
    files: Collection[str],
    unknown: tuple[str, ...],
    drafts: Sequence[Document],
) -> Iterator[Problem]:
    """`settings` is the text of site.yaml. The `drafts` are built, but will not be published."""
    for label, typed in (site.navigation or {}).items():
        url = as_url(typed).partition("#")[0]
        if draft := _draft_at(file_of(url), drafts):
            fault, remedy = "is a draft", f"Remove `draft` from {draft.file}, or drop the link."
        elif is_external(url) or file_of(url) in files or _may_exist(url, unknown):
            continue
        else:
            known = (file.removesuffix(_INDEX) for file in sorted(files))
            fault, remedy = "is not on the site", suggest(url, known)
        cause = f"navigation.{label} leads to /{url}, which {fault}."
        problem = Problem(cause, remedy, ("navigation", label))
        yield locate(problem, SETTINGS_FILE, parse(SETTINGS_FILE, settings).lines)


def _may_exist(url: str, unknown: tuple[str, ...]) -> bool:
    """Whether it is below a page that failed to build, or is the index that would list one."""
    return url.startswith(unknown) or any(other.startswith(url) for other in unknown)


def _draft_at(path: str, drafts: Sequence[Document]) -> Document | None:
    def is_at(draft: Document) -> bool:
        aliases = (file_of(as_url(alias)) for alias in draft.meta.aliases)
        return path.startswith(draft.url) or path in aliases

    return next(filter(is_at, drafts), None)
