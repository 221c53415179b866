"""One page being made: its links, its figures and the files beside it."""

import base64
import html
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from markupsafe import Markup

from generator.definition.documents import Document
from generator.digests import digest
from generator.drawing.requests import Chart, Request
from generator.model.drawings import COMPACT_WIDTH, WIDE_WIDTH, Drawing, Style
from generator.model.frozen import Frozen
from generator.model.site import Link
from generator.pages import urls
from generator.pages.site_view import SiteView
from generator.pages.theme import Theme
from generator.pages.versions import is_lasting, version_of, versioned_html, with_version
from generator.windows import is_reserved

SITE_CARD = "static/card.png"


class PlacedFigure(Frozen, frozen=True):
    """A drawing that the page shows."""

    path: str  # from the site's root
    request: Request
    drawing: Drawing
    alt: str
    source: str


def inline_svg(request: Request, *drawings: Drawing | None) -> Markup:
    """A chart's drawings as elements of a page; nothing for an author's own figure."""
    ours = drawings if isinstance(request, Chart) else ()
    svgs = "".join(drawing.content.decode() for drawing in ours if drawing)
    return Markup(svgs.replace('<svg xmlns="http://www.w3.org/2000/svg"', "<svg"))  # implied


class Page:
    """Gathers a page's files. `folder` holds its Markdown file; `source` credits its data."""

    def __init__(
        self,
        url: str,
        theme: Theme,
        site_view: SiteView,
        *,
        folder: str = "templates",
        source: str = "",
    ) -> None:
        self.url = url
        self.theme = theme
        self.site_view = site_view
        self.folder = folder
        self.source = source
        self.files: dict[str, bytes] = {}  # by path from the site's root
        self.pictures: list[PlacedFigure] = []  # each at its narrowest
        self.preview = SITE_CARD
        self.has_chart_files = True  # besides the charts that stand in the page
        self.stylesheets: set[str] = set()  # besides the site's own, by URL
        self._ids = {"main"}

    @classmethod
    def of(cls, document: Document, url: str, theme: Theme, site_view: SiteView) -> "Page":
        """One of the pages that a document makes."""
        source = document.meta.source or theme.site.source or ""
        return cls(url, theme, site_view, folder=posixpath.dirname(document.file), source=source)

    def link(self, target: str) -> str:
        """An href for a URL from the site's root, such as "methods/#dunnett"."""
        if urls.is_external(target):
            return target
        url, mark, fragment = target.partition("#")
        return urls.relative(self.url, url) + mark + fragment

    def absolute(self, url: str) -> str:
        """The address to share; a relative one while the site's own is unknown."""
        root = self.theme.site.url
        address = root + quote(url) if root else self.link(url)
        return address if is_lasting(url) else with_version(address, self.version(url))

    def version(self, path: str) -> str:
        """The digest for a file's address, by its path from the site's root."""
        return version_of(self.files[path]) if path in self.files else self.site_view.version(path)

    def navigation(self) -> tuple[Link, ...]:
        chosen = self.theme.site.navigation
        if chosen is None:
            return self.site_view.sections()
        return tuple(Link(label, urls.as_url(target)) for label, target in chosen.items())

    def add(self, name: str, content: bytes) -> str:
        """Publishes a file beside the page, such as "results.json", and gives its href."""
        self.files[self._beside(name)] = content
        return quote(name)

    def attach(self, path: str) -> str:
        """Publishes a file, named relative to the page's source, and gives its href."""
        content = self.site_view.read(self.project_path(path))
        stem, extension = posixpath.splitext(posixpath.basename(path))
        extension = f".{urls.slug(extension)}".rstrip(".")
        return self._asset(urls.slug(stem) or "file", extension, content)

    def project_path(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path.replace("\\", "/")))

    def reserve(self, ids: Iterable[str]) -> None:
        """Keeps ids that the author wrote from being given to headings and figures."""
        self._ids.update(ids)

    def anchor(self, wanted: str) -> str:
        """An id that nothing else on the page has."""
        free, count = wanted, 1
        while free in self._ids:
            count += 1
            free = f"{wanted}-{count}"
        self._ids.add(free)
        return free

    @contextmanager
    def crediting(self, source: str) -> Iterator[None]:
        """Gives another source line to the figures drawn within."""
        own, self.source = self.source, source
        try:
            yield
        finally:
            self.source = own

    def style(self, wide: bool = False) -> Style:
        return Style(self.source, WIDE_WIDTH if wide else COMPACT_WIDTH, self.theme.palette)

    def figure(
        self,
        id: str,
        request: Request,
        *,
        caption: str,
        code: str,
        wide: bool = False,
        alt: str | None = None,
    ) -> Markup:
        """A chart with its caption, anchor, download and source code. Markup is left unescaped.

        A wide one has a compact twin, since its text would be too small on a phone.
        """
        drawing = self.site_view.draw(request, self.style(wide))
        twin = self.site_view.draw(request, self.style()) if wide else None
        id = self.anchor(id)
        href = self._chart_file(id, drawing)
        twin_href = self._chart_file(f"{id}-compact", twin) if twin else None
        alt = alt or drawing.alt or Markup.escape(caption).striptags() or "A chart"
        self.pictures.append(
            PlacedFigure(
                self._beside(twin_href or href), request, twin or drawing, alt, self.source
            )
        )
        return self.render(
            "figure.html",
            svg=inline_svg(request, drawing, twin),
            id=id,
            wide=wide,
            href=href,
            drawing=drawing,
            twin=twin,
            twin_href=twin_href,
            alt=alt,
            caption=caption,
            # Quotes are most of a shown source, and need no escaping between tags.
            code=code if isinstance(code, Markup) else Markup(html.escape(code, quote=False)),
        )

    def card(self, request: Request) -> None:
        """Draws the page's link preview. Call it before `write`."""
        drawing = self.site_view.draw(request, self.style())
        self.preview = self._beside(self._publish("card", drawing))

    def render(self, template: str, /, **values: object) -> Markup:
        """A part of the page. The template sees `page` and `site` as well as the values."""
        return self.theme.render(template, page=self, **values)

    def write(self, template: str, /, **values: object) -> None:
        """Makes the page itself from a template that extends base.html."""
        text = versioned_html(str(self.render(template, **values)), self.url, self.version)
        self.files[urls.file_of(self.url)] = text.encode("utf-8")

    def _chart_file(self, name: str, drawing: Drawing) -> str:
        if self.has_chart_files:
            return self._publish(name, drawing)
        # A project's own figure.html may still show it as an image.
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing.content).decode()}"

    def _publish(self, name: str, drawing: Drawing) -> str:
        return self._asset(urls.slug(name) or "figure", f".{drawing.extension}", drawing.content)

    def _asset(self, stem: str, extension: str, content: bytes) -> str:
        name = f"assets/{stem}{extension}"
        if is_reserved(stem) or self.files.get(self._beside(name), content) != content:
            name = f"assets/{stem}--{digest(content)[:10]}{extension}"
        return self.add(name, content)

    def _beside(self, name: str) -> str:
        return self.url[: self.url.rfind("/") + 1] + name
