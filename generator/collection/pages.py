"""A collection's pages: a report for each test, and the overview of what they teach."""

import datetime
import posixpath
from collections.abc import Iterable

import msgspec
from markupsafe import Markup

from generator.charts.registry import PageCard
from generator.collection import table
from generator.collection import text as words
from generator.collection.charts import OverviewChart, needed_for, overview_charts
from generator.collection.model import MemberResult, Overview
from generator.collection.table import TableLine
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.model.reports import Report
from generator.model.site import Link
from generator.pages import urls
from generator.pages.downloads import json_bytes
from generator.pages.outline import SECTIONS
from generator.pages.page import Page
from generator.pages.site_view import SiteView
from generator.pages.source import overview_source
from generator.pages.theme import Theme
from generator.text.numbers import count

_ON_OVERVIEW = 25  # rows of the table at a time
_ON_A_LIST = 500


def member_urls(collection_url: str, ids: Iterable[str]) -> dict[str, str]:
    return {id: f"{collection_url}{segment}/" for id, segment in urls.segments(ids).items()}


def render_member(
    url: str, collection: Document, member: MemberResult, theme: Theme, site_view: SiteView
) -> dict[str, bytes]:
    """One test's report, with its collection's credit and visibility."""
    from generator.pages.report import render_report

    meta, row = collection.meta, member.row
    assert isinstance(meta, Experiment)
    report = msgspec.msgpack.decode(member.report, type=Report)
    source = meta.source or theme.site.source or ""
    page = Page(url, theme, site_view, folder=posixpath.dirname(collection.file), source=source)
    date = datetime.date.fromisoformat(row.date[:10]) if row.date else None
    own = {"date": date, "subtitle": None, "description": None, "series": None, "tags": ()}
    design = meta.for_test(row.title, report.evidence.arms).model_copy(update=own)
    render_report(page, design, design, report, parent=Link(meta.title, collection.url))
    return page.files


def render_overview(page: Page, meta: Experiment, overview: Overview, prose: Markup) -> list[str]:
    """Writes the overview page, and gives the URLs of the collection's reports."""
    addresses = member_urls(page.url, (row.id for row in overview.rows))
    lines = table.lines(page, overview, addresses)
    columns = table.columns(overview, meta.units)
    charts = {name: render_chart(page, overview, name) for name in overview_charts(overview)}
    key_chart = OverviewChart(needed_for("verdicts", overview), "verdicts")
    page.card(PageCard(meta.title, overview.text, page.theme.site.title, key_chart))
    decisions = (*overview.verdicts, None)
    present = {row.decision for row in overview.rows}
    page.write(
        "archive/overview.html",
        meta=meta,
        description=overview.text,
        parent=None if meta.unlisted else SECTIONS["experiment"],
        overview=overview,
        figures=list(words.key_figures(overview)),
        topics=words.topics(overview),
        skipped=words.reasons_skipped(overview),
        charts=charts,
        prose=prose,
        lines=lines[:_ON_OVERVIEW],
        total=count(len(lines)),
        columns=columns,
        verdicts={
            d or "skipped": words.verdict_name(d, overview) for d in decisions if d in present
        },
        lists=_write_lists(page, meta, lines, columns) if len(lines) > _ON_OVERVIEW else [],
        script=page.add("assets/tests.js", table.lines_script(lines)),
        csv=page.add("results.csv", table.overview_csv(overview)),
        json=page.add("results.json", json_bytes(overview)),
    )
    return [addresses[row.id] for row in overview.rows if row.decision]


def render_chart(page: Page, overview: Overview, name: str, caption: str = "") -> Markup:
    request = OverviewChart(needed_for(name, overview), name)
    wide = name != "verdicts"
    code = overview_source(request.overview, name, page.style(wide))
    return page.figure(f"{name}-chart", request, caption=caption, code=code, wide=wide)


def _write_lists(
    page: Page, meta: Experiment, lines: list[TableLine], columns: dict[str, str]
) -> list[Link]:
    """Files beside the overview, so that they share its links and no test's id can clash."""
    parts = [lines[start : start + _ON_A_LIST] for start in range(0, len(lines), _ON_A_LIST)]
    lists = [
        Link(
            f"{count(index * _ON_A_LIST + 1)}–{count(index * _ON_A_LIST + len(part))}",
            f"{page.url}tests-{index + 1}.html",
        )
        for index, part in enumerate(parts)
    ]
    for link, part in zip(lists, parts, strict=True):
        listing = Page(link.url, page.theme, page.site_view, folder=page.folder, source=page.source)
        listing.preview = page.preview
        own = {"title": f"Tests {link.title}", "subtitle": None, "series": None, "tags": ()}
        listing.write(
            "archive/list.html",
            meta=meta.model_copy(update=own),
            parent=Link(meta.title, page.url),
            lines=part,
            columns=columns,
            lists=lists,
        )
        page.files |= listing.files
    return lists
