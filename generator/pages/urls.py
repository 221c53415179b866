"""URLs: safe segments for any name, and links from one page to another.

A URL here starts at the site's root, has no leading slash and is not percent-encoded. A page's URL
ends in a slash, except for the few that are files: "experiments/checkout/", "404.html", "".
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from urllib.parse import quote

from generator.digests import digest
from generator.windows import is_reserved

_LONGEST = 64
_PLAIN = re.compile(r"[A-Za-z0-9]+(?:(?:[-_]|(?<=\d)\.(?=\d))[A-Za-z0-9]+)*", re.ASCII)
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]*$")


def slug(name: str) -> str:
    """The Latin letters and digits of a name, in lower case; possibly none."""
    unaccented = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name))
    return "-".join(re.findall(r"[a-z0-9]+", unaccented.lower()))[:_LONGEST].rstrip("-")


def segment(name: str) -> str:
    """A plain name as it is; any other as its slug, marked with a hash of the whole name."""
    return name if _is_plain(name) else _marked(name)


def segments(names: Iterable[str]) -> dict[str, str]:
    """A segment for each test id, distinct even on a disk that ignores letter case."""
    return _distinct(names, segment)


def word_segments(names: Iterable[str]) -> dict[str, str]:
    """The same for tags and series, whose words are joined in lower case: "a-b-testing"."""
    return _distinct(names, _words)


def _is_plain(name: str) -> bool:
    is_taken = name.lower() == "assets" or is_reserved(name)  # ours is beside each page
    return len(name) <= _LONGEST and bool(_PLAIN.fullmatch(name)) and not is_taken


def _marked(name: str) -> str:
    # No plain name has a double hyphen, so none can be mistaken for a marked one.
    return f"{slug(name) or 'x'}--{digest(name.encode())[:10]}"


def _words(name: str) -> str:
    joined = re.sub(r"[,:]? +|/", "-", name.lower())
    return joined if _is_plain(joined) else _marked(name)


def _distinct(names: Iterable[str], preferred: Callable[[str], str]) -> dict[str, str]:
    wanted = {name: preferred(name) for name in names}
    claims = Counter(wish.lower() for wish in wanted.values())
    return {
        name: wish if claims[wish.lower()] == 1 or name == wish.lower() else _marked(name)
        for name, wish in wanted.items()
    }


def file_of(url: str) -> str:
    """The file that a URL serves."""
    return f"{url}index.html" if not url or url.endswith("/") else url


def folders_of(files: Iterable[str]) -> set[str]:
    """Every folder that holds one of the files, at any depth."""
    folders: set[str] = set()
    while files := {path.rpartition("/")[0] for path in files} - {""}:
        folders |= files
    return folders


def relative(origin: str, target: str) -> str:
    """An href from one URL to another. It names index.html, which a disk does not supply."""
    here = origin.split("/")[:-1]
    *there, name = file_of(target).split("/")
    shared = 0
    while shared < min(len(here), len(there)) and here[shared] == there[shared]:
        shared += 1
    return "../" * (len(here) - shared) + quote("/".join([*there[shared:], name]))


def is_external(href: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|//", href))


def as_url(typed: str) -> str:
    """A place on the site as an author types it ("/about", "about/index.html") as "about/"."""
    if is_external(typed):
        return typed
    path, mark, fragment = typed.partition("#")
    path = re.sub(r"(^|/)index\.html$", r"\1", path.lstrip("/"))
    is_folder = path and not path.endswith("/") and not _EXTENSION.search(path)
    return path + ("/" if is_folder else "") + mark + fragment
