"""Digests in addresses, so that no browser or chat app shows an old file beside a new page.

A file keeps its path, and its address gains `?v=` and a digest of its content.
"""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from generator.digests import digest
from generator.pages import urls
from generator.pages.addresses import rewrite_addresses, rewrite_css_addresses

Versions = Callable[[str], str]  # a file's version by its path; empty if there is no such file

_LENGTH = 8
_LASTING = re.compile(r"(?!(.*/)?assets/(?!index\.html)[^/]*$).*\.html?|(feed|sitemap(-\d+)?)\.xml")


def version_of(content: bytes) -> str:
    return digest(content)[:_LENGTH]


def is_lasting(url: str) -> bool:
    """Whether people and programs keep an address: that of a page, the feed or the sitemap."""
    return bool(_LASTING.fullmatch(urls.file_of(url)))


def with_version(href: str, version: str) -> str:
    address, mark, fragment = href.partition("#")
    if not version or address.endswith(f"v={version}"):
        return href
    return f"{address}{'&' if '?' in address else '?'}v={version}{mark}{fragment}"


def versioned_html(text: str, url: str, versions: Versions) -> str:
    """The page at `url`, with a digest in the address of each of the site's files."""
    return rewrite_addresses(text, lambda href: _versioned(href, url, versions))


def versioned_sheets(files: dict[str, bytes]) -> dict[str, bytes]:
    """The files, with a digest in each address by which a stylesheet names one of them."""
    done: dict[str, bytes] = {}

    def version(path: str) -> str:
        return version_of(finished(path)) if path in files else ""

    def finished(path: str) -> bytes:
        if path not in done:
            done[path] = files[path]  # as it stands, for sheets that import each other
            if path.endswith(".css"):
                sheet = files[path].decode(errors="surrogateescape")
                sheet = rewrite_css_addresses(sheet, lambda href: _versioned(href, path, version))
                done[path] = sheet.encode(errors="surrogateescape")
        return done[path]

    return {path: finished(path) for path in files}


def _versioned(href: str, origin: str, versions: Versions) -> str:
    path = _file_named(href, origin)
    return with_version(href, versions(path)) if path else href


def _file_named(href: str, origin: str) -> str | None:
    """The path that a relative address leads to, unless that address must last."""
    typed = href.partition("#")[0].partition("?")[0]
    if not typed or typed.startswith("/") or typed.endswith("/") or urls.is_external(typed):
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(typed)))
    return None if is_lasting(path) else path
