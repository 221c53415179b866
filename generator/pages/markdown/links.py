"""Resolves the links in prose: a page becomes a relative address, and a file is published."""

import posixpath
import re
from urllib.parse import unquote

from generator.definition.sources import FOLDERS
from generator.model.site import Reference
from generator.pages import urls
from generator.pages.addresses import rewrite_addresses
from generator.pages.markdown.pieces import MARKER, Piece, at_line
from generator.pages.page import Page
from generator.problems import Problem, ProblemError, Problems

_PARTS = re.compile(r"([^?#]*)(\?[^#]*)?(?:#(.*))?", re.DOTALL)
# Files that the build makes, which are not to be found in content/.
_MADE = re.compile(r"(^|/)(assets/|static/|results\.(json|csv)$)|\.(html|xml)$")
_OPENING = re.compile(r"""(?:\]\(|\]:|=|,)\s*["'<]?$""")
_BROWSERS_OWN = re.compile(r"^top$|:~:.*")  # fragments that need no id
_ON_A_DRIVE = re.compile(r"[A-Za-z]:")
_DOWNLOADS = ("results.json", "results.csv")
_DOMAIN = re.compile(r"www\.|[\w.-]+\.(com|org|net|io|edu|gov)(/|$)")


class LinkResolver:
    def __init__(self, page: Page, body: str, first_line: int, problems: Problems) -> None:
        self.page = page
        self.body = body
        self.first_line = first_line
        self.problems = problems
        self.references: list[Reference] = []
        self._searched: dict[str, int] = {}

    def rewrite(self, text: str, pieces: list[Piece]) -> str:
        def as_written(address: str) -> str:
            return MARKER.sub(lambda marker: pieces[int(marker[1])].typed, address)

        return rewrite_addresses(text, lambda address: self._href(as_written(address)))

    def _href(self, typed: str) -> str:
        if _ON_A_DRIVE.match(typed):  # which would pass for an address like mailto:
            cause = f"'{typed}' is a place on one computer, which readers cannot open."
            remedy = "Copy the file into content/, and give its path from this file's folder."
            self.problems.add(Problem(cause, remedy, line=self._line(typed)))
        if not typed or urls.is_external(typed) or typed.startswith(("#fn:", "#fnref")):
            return typed
        line = self._line(typed)
        parts = _PARTS.fullmatch(typed)
        assert parts
        path, query, fragment = unquote(parts[1]).replace("\\", "/"), parts[2] or "", parts[3]
        ending = query + (f"#{fragment}" if fragment else "")
        with self.problems.gathering(), at_line(line):
            if href := self._attached(path):
                return href + ending
            url = self._url(path)
            anchor = unquote(_BROWSERS_OWN.sub("", fragment or ""))
            self.references.append(Reference(urls.file_of(url), anchor, line))
            return (urls.relative(self.page.url, url) if path else "") + ending
        return typed

    def _attached(self, path: str) -> str | None:
        """The href of a file in the project; None where the path names a part of the site."""
        if not path or path.endswith(("/", ".")) or path.lower().endswith(".md"):
            return None
        # On a report these are its downloads, even if the raw data has the same name.
        if posixpath.normpath(path) in _DOWNLOADS and self.page.url.startswith("experiments/"):
            return None
        self.page.site_view.refuse_rows(self.page.project_path(self._from_folder(path)))
        try:
            return self.page.attach(self._from_folder(path))
        except ProblemError:
            if _DOMAIN.match(path):
                cause = f"'{path}' is read as a file beside this one, and there is none."
                raise ProblemError(Problem(cause, f"Write https://{path}")) from None
            if _MADE.search(path) or urls.as_url(path).endswith("/"):
                return None
            raise

    def _from_folder(self, path: str) -> str:
        """A path that starts with a slash starts at content/."""
        if not path.startswith("/"):
            return path
        return "../" * len(self.page.folder.split("/")) + "content" + path

    def _url(self, path: str) -> str:
        if not path:
            return self.page.url
        if path.lower().endswith(".md"):
            if link := self.page.site_view.link(self.page.project_path(self._from_folder(path))):
                return link.url
            cause = f"'{path}' is not a page of the site: it is a draft, or there is no such file."
            remedy = "Give its path from this file's folder, publish the draft, or drop the link."
            raise ProblemError(Problem(cause, self._namesake(path) or remedy))
        base = "" if path.startswith("/") else posixpath.dirname(self.page.url)
        url = posixpath.normpath(posixpath.join(base, path.lstrip("/")))
        if url.split("/")[0] == "..":
            cause = f"'{path}' leads out of the site."
            raise ProblemError(Problem(cause, "Start it at the site's root, like /about/."))
        return "" if url == "." else urls.as_url(url + "/" * path.endswith("/"))

    def _namesake(self, path: str) -> str:
        """A remedy, where a page in another folder has that file name."""
        for folder in FOLDERS:
            file = f"content/{folder}/{posixpath.basename(path)}"
            if self.page.site_view.link(file):
                return f"Did you mean '{posixpath.relpath(f'/{file}', f'/{self.page.folder}')}'?"
        return ""

    def _line(self, typed: str) -> int:
        """Markdown keeps no positions, so find the address where it was typed."""
        start = self._searched.get(typed, 0)
        for begin in (start, 0):
            at = self.body.find(typed, begin)
            while at >= 0:
                end = at + len(typed)
                before = self.body[max(at - 8, 0) : at]
                if _OPENING.search(before) and self.body[end : end + 1] in " \n\"'>),":
                    self._searched[typed] = end
                    return self.first_line + self.body.count("\n", 0, at)
                at = self.body.find(typed, end)
        return self.first_line
