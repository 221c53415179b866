"""A page's earlier addresses, each of which sends readers on to it."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from generator.definition.documents import Document
from generator.model.site import Entry, Link
from generator.pages import urls
from generator.pages.page import SITE_CARD, Page
from generator.problems import Problem, raise_any

_SEGMENT = re.compile(r"""[^\x00-\x1f\\:*?"<>|#.][^\x00-\x1f\\:*?"<>|#]*""")
_LONGEST_SEGMENT = 200  # bytes; disks allow 255
_LONGEST = 800


def alias_urls(document: Document) -> dict[str, int]:
    """Each alias as a URL, with the line that gives it. The page's own is no alias."""
    return {url: line for url, line in _listed(document).items() if url != document.url}


def first_url(document: Document) -> str:
    """Where the page was first published: the first address under `aliases` in its own section."""
    section = document.url.split("/")[:-2]
    earlier = (url for url in _listed(document) if url.endswith("/"))
    return next((url for url in earlier if url.split("/")[:-2] == section), document.url)


def _listed(document: Document) -> dict[str, int]:
    found, problems = {}, []
    for index, alias in enumerate(document.meta.aliases):
        line = document.lines.get(("aliases", index)) or document.lines.get(("aliases",), 1)
        path = re.sub(r"(^|/)index\.html$", "", unquote(alias)).removeprefix("/").removesuffix("/")
        if _is_safe(path):
            found[path if path.endswith((".html", ".htm")) else f"{path}/"] = line
        else:
            cause = f"The alias '{alias[:80]}' is not a path within the site."
            remedy = "Write the old address from the site's root, like /articles/old-name/."
            problems.append(Problem(cause, remedy, line=line))
    raise_any(problems)
    return found


def _is_safe(path: str) -> bool:
    return len(path.encode()) <= _LONGEST and all(
        _SEGMENT.fullmatch(part) and len(part.encode()) <= _LONGEST_SEGMENT
        for part in path.split("/")
    )


def redirect(page: Page, to: Link, summary: str, card: str) -> bytes:
    """The page at an old address. It has the new one's preview: chat apps follow no redirect."""
    page.preview = card
    page.write("redirect.html", entry=to, href=page.link(to.url), summary=summary)
    return page.files[urls.file_of(page.url)]


def render_redirects(
    entries: list[Entry], new_page: Callable[[str], Page], taken: Iterable[str]
) -> dict[str, bytes]:
    """Renders a page at each alias; refuses one that is `taken`, in any letter case."""
    if not any(entry.aliases for entry in entries):
        return {}
    claimed = {file.casefold() for file in taken}
    folders = urls.folders_of(claimed)
    files, problems = {}, []
    for entry in entries:
        for alias, line in entry.aliases.items():
            file = urls.file_of(alias)
            key = file.casefold()
            if key in claimed or key in folders or claimed & urls.folders_of([key]):
                cause = f"The alias /{alias} is already the address of something else."
                remedy = "Remove the alias, or move what is there."
                problems.append(Problem(cause, remedy, file=entry.file, line=line))
                continue
            claimed.add(key)
            folders |= urls.folders_of([key])
            to, card = Link(entry.title, entry.url), entry.card or SITE_CARD
            files[file] = redirect(new_page(alias), to, entry.summary, card)
    raise_any(problems)
    return files
