"""Checks that need the whole site: that no two pages share a URL, and that links lead somewhere."""

from collections.abc import Collection, Iterator, Sequence

from generator.model.site import Rendered
from generator.names import suggest
from generator.pages.urls import folders_of
from generator.problems import Problem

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
            if target not in files and not target.startswith(unknown):
                address = target.removesuffix(_INDEX)
                cause = f"This links to '{address}', which is not on the site."
                remedy = suggest(address, (other.entry.url for other in pages))
            elif fragment and target in anchors and fragment not in anchors[target]:
                cause = f"This links to '#{fragment}', which that page does not have."
                remedy = suggest(fragment, anchors[target])
            else:
                continue
            yield Problem(cause, remedy, file=page.entry.file, line=reference.line)
