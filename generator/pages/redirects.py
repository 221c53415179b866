"""A page's earlier addresses, each of which sends readers on to it."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from generator.definition.documents import Document
from generator.model.site import Entry, Link
from generator.pages import urls
from generator.pages.theme import Theme
from generator.problems import Problem, raise_any

_SEGMENT = re.compile(r"""[^\x00-\x1f\\:*?"<>|#.][^\x00-\x1f\\:*?"<>|#]*""")
_LONGEST_SEGMENT = 200  # bytes; disks allow 255
_LONGEST = 800


def alias_urls(document: Document) -> dict[str, int]:
    """Each alias as a URL, with the line that gives it."""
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


def redirect(old: str, to: Link, theme: Theme) -> bytes:
    return theme.render("redirect.html", entry=to, href=urls.relative(old, to.url)).encode("utf-8")


def render_redirects(entries: list[Entry], theme: Theme, taken: Iterable[str]) -> dict[str, bytes]:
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
            files[file] = redirect(alias, Link(entry.title, entry.url), theme)
    raise_any(problems)
    return files
