"""Every file of the site that no single document makes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import quote, urlsplit

from markupsafe import Markup

from generator.charts.registry import PageCard
from generator.definition.schema import FrontMatter
from generator.model.drawings import Style
from generator.model.site import Entry, Rendered
from generator.names import natural_key
from generator.pages import feeds, urls
from generator.pages.listings import Programmes, write_listings
from generator.pages.markdown.render import render_prose
from generator.pages.page import SITE_CARD, Page
from generator.pages.redirects import render_redirects
from generator.pages.site_view import SiteView
from generator.pages.theme import STYLESHEET, Theme
from generator.problems import amending

_FAVICON = "static/favicon.svg"
_METHODS = "methods/"
_METHODS_FILE = "templates/methods.md"


def newest_listed(entries: list[Entry]) -> list[Entry]:
    listed = sorted(
        (entry for entry in entries if not entry.unlisted), key=lambda e: natural_key(e.url)
    )
    listed.sort(key=lambda entry: entry.date or "", reverse=True)
    return listed


def render_site(
    entries: list[Entry],
    programmes: Programmes,
    made: Collection[str],
    theme: Theme,
    site_view: SiteView,
) -> dict[str, bytes]:
    """Renders the indexes, feeds and redirects, by path. `made` lists the site's other files."""
    listed = newest_listed(entries)
    public = [entry for entry in listed if not entry.draft]
    pages: list[Page] = []

    def new_page(url: str) -> Page:
        pages.append(Page(url, theme, site_view))
        return pages[-1]

    write_listings(listed, new_page, programmes)
    files = feeds.sitemap(public, [_METHODS, *(page.url for page in pages)], theme)
    files |= feeds.feed(public, theme)
    for page in pages:
        files |= page.files
    files |= _not_found(theme, site_view)

    return files | render_redirects(entries, new_page, {*files, *made})


def render_search(
    entries: list[Entry], rows: Mapping[str, bytes], theme: Theme, site_view: SiteView
) -> dict[str, bytes]:
    """`rows` holds each entry's `search_row`, by its file."""
    page = Page("search/", theme, site_view)
    page.files |= feeds.search_index(rows[entry.file] for entry in newest_listed(entries))
    page.write("search.html", title="Search", hidden=True)
    return page.files


def static_files(theme: Theme, site_view: SiteView) -> dict[str, bytes]:
    files = _theme_files(theme)
    if SITE_CARD not in files:
        site = theme.site
        card = PageCard(site.title, site.description or "", urlsplit(site.url or "").netloc)
        files[SITE_CARD] = site_view.draw(card, Style(palette=theme.palette)).content
    return files


def _theme_files(theme: Theme) -> dict[str, bytes]:
    files = theme.static_files()
    if _FAVICON not in files:
        files[_FAVICON] = theme.render_xml("favicon.svg", palette=theme.palette)
    return files


def render_methods(theme: Theme, site_view: SiteView) -> Rendered:
    page = Page(_METHODS, theme, site_view)
    text = page.theme.text("methods.md")
    # Its first line is its title, so that it reads well as a file too.
    first, _, rest = text.partition("\n")
    title, body, line = (first[2:], rest, 2) if first.startswith("# ") else ("Methods", text, 1)
    with amending(lambda problem: replace(problem, file=problem.file or _METHODS_FILE)):
        prose = render_prose(page, body, line)
    page.write("page.html", meta=FrontMatter(title=title), description=prose.opening, prose=prose)
    entry = Entry(_METHODS_FILE, "page", _METHODS, title, prose.opening, text=prose.text)
    return Rendered(page.files, entry)


class _NotFoundPage(Page):
    """A host serves it at any depth, so only links from the domain's root are sure to work."""

    def link(self, target: str) -> str:
        root = urlsplit(self.theme.site.url or "").path
        href = super().link(target)
        return href if urls.is_external(href) else root + href


def _not_found(theme: Theme, site_view: SiteView) -> dict[str, bytes]:
    files = _theme_files(theme)
    page = _NotFoundPage("404.html", theme, site_view)
    root = urlsplit(theme.site.url or "").path
    styles = files[STYLESHEET].decode("utf-8", "replace")
    styles = styles.replace("url(fonts/", f"url({root}static/fonts/")
    styles = styles if root else re.sub(r"@font-face .*\n", "", styles)  # no way to reach them
    page.write(
        "404.html",
        title="Page not found",
        hidden=True,
        root=root,
        stylesheet=Markup(styles),
        favicon=f"data:image/svg+xml,{quote(files[_FAVICON])}",
    )
    return page.files
