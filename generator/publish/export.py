"""One page as one HTML file, with its styles, scripts, charts and downloads inside."""

import base64
import html
import os
import posixpath
import re
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from generator.media_types import media_type
from generator.pages.addresses import ELEMENT, rewrite_addresses, rewrite_css_addresses
from generator.pages.urls import is_external
from generator.pipeline.options import BuildOptions, Only, ProgressCallback
from generator.pipeline.run import build
from generator.pipeline.transaction import replace_file
from generator.problems import Problem, ProblemError
from generator.windows import long_path

_MARK = '<meta name="generator" content="liftlog export">'
# There is no site around the file to navigate, and no address to copy.
_HEAD = f"{_MARK}\n<style>.masthead nav,.colophon nav,.on-site{{display:none!important}}</style>\n"
_ABOUT_THE_SITE = re.compile(r'(property="og:|name="twitter:|rel="canonical"|rel="alternate")')


def export_page(root: Path, only: Only, target: Path, progress: ProgressCallback) -> None:
    if os.path.lexists(target) and not (target.is_file() and _MARK.encode() in target.read_bytes()):
        remedy = "Move it away, or name another file with --output."
        raise ProblemError(Problem("This file is not an earlier export.", remedy, file=str(target)))
    with tempfile.TemporaryDirectory(dir=long_path(tempfile.gettempdir())) as folder:
        site = Path(folder)
        options = BuildOptions(root, site, drafts=True, only=only, encrypt=False)
        (page,) = build(options, progress).pages
        # Of a collection's tests, only the one asked for was given a page.
        found = next((site / page.url).glob("*/index.html" if only.test else "index.html"), None)
        if not found:
            remedy = "Take an id from the collection's results.csv."
            raise ProblemError(Problem(f"'{page.title}' has no report for '{only.test}'.", remedy))
        content = _Inliner(site, found.relative_to(site).as_posix()).page()
    target.parent.mkdir(parents=True, exist_ok=True)
    replace_file(target, content.encode())


class _Inliner:
    def __init__(self, site: Path, file: str) -> None:
        self.site, self.file = site, file

    def page(self) -> str:
        text = ELEMENT.sub(self._element, (self.site / self.file).read_text(encoding="utf-8"))
        return text.replace("</head>", f"{_HEAD}</head>", 1)

    def _element(self, element: re.Match[str]) -> str:
        if element[1] in ("link", "meta") and _ABOUT_THE_SITE.search(element[0]):
            return ""
        embedded: list[str] = []
        text = rewrite_addresses(element[0], lambda href: self._address(href, embedded))
        if element[1].lower() != "a" or not embedded:
            return text
        name = html.escape(posixpath.basename(embedded[0]))
        return f'{text.removesuffix(">").removesuffix(" download")} download="{name}">'

    def _address(self, href: str, embedded: list[str]) -> str | None:
        if is_external(href) or href.startswith("#"):
            return href
        parts = urlsplit(href)
        path = self._resolve(self.file, parts.path)
        if path == self.file:
            return f"#{parts.fragment}"
        is_page = path.endswith(".html") and posixpath.basename(posixpath.dirname(path)) != "assets"
        if is_page or not (self.site / path).is_file():
            return None  # the words stay, without their link
        embedded.append(path)
        return self._data_url(path)

    def _resolve(self, origin: str, href: str) -> str:
        return posixpath.normpath(posixpath.join("/", origin, "..", unquote(href))).lstrip("/")

    def _data_url(self, path: str) -> str:
        content = (self.site / path).read_bytes()
        if path.endswith(".css"):
            sheet = content.decode(errors="replace")
            content = rewrite_css_addresses(sheet, lambda href: self._in_css(path, href)).encode()
        return f"data:{media_type(path)};base64,{base64.b64encode(content).decode()}"

    def _in_css(self, sheet: str, href: str) -> str:
        if is_external(href):
            return href
        path = self._resolve(sheet, urlsplit(href).path)
        is_asset = (self.site / path).is_file() and not path.endswith(".css")
        return self._data_url(path) if is_asset else href
