"""A collection's pages: a report for each test, and the overview of what they teach."""

from markupsafe import Markup

from generator.charts.overview import OverviewChart, needed_for, overview_charts
from generator.charts.registry import PageCard
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.model.collection import Overview
from generator.model.site import Link, MemberEntry
from generator.pages.collection.members import member_urls
from generator.pages.collection.table import ResultTable, lines_script, rows_csv
from generator.pages.downloads import results_json
from generator.pages.outline import index_above
from generator.pages.page import Page
from generator.pages.site_view import SiteView
from generator.pages.source import overview_source
from generator.pages.theme import Theme
from generator.text import numbers
from generator.text.collection.faults import reasons_skipped, tests_by_check
from generator.text.collection.findings import key_figures
from generator.text.collection.rows import featured_arm, leader_name
from generator.text.collection.topics import topics
from generator.text.labels import capitalised
from generator.text.numbers import count

_ON_OVERVIEW = 25  # rows of the table at a time
_ON_A_LIST = 500
_SCRIPT, _CSV, _JSON = "assets/tests.js", "results.csv", "results.json"


def render_whole_table(
    collection: Document, overview: Overview, theme: Theme, site_view: SiteView
) -> dict[str, bytes]:
    """Renders the files that hold every test. An edit to the overview's prose leaves them be."""
    meta = collection.meta
    assert isinstance(meta, Experiment)
    page = Page.of(collection, collection.url, theme, site_view)
    table = ResultTable(overview, capitalised(meta.units))
    addresses = member_urls(page.url, (row.id for row in overview.rows))
    lines = table.lines(lambda id: page.link(addresses[id]))
    page.add(_SCRIPT, lines_script(lines))
    page.add(_CSV, rows_csv(overview.rows))
    page.add(_JSON, results_json(overview))
    lists = _lists(collection.url, len(lines))
    for at, link in enumerate(lists):
        listing = Page.of(collection, link.url, theme, site_view)
        own = {"title": f"Tests {link.title}", "subtitle": None, "series": None, "tags": ()}
        listing.write(
            "archive/list.html",
            meta=meta.model_copy(update=own),
            parent=Link(meta.title, collection.url),
            lines=lines[at * _ON_A_LIST : (at + 1) * _ON_A_LIST],
            columns=table.columns,
            lists=lists,
        )
        page.files |= listing.files
    return page.files


def render_overview(
    page: Page, meta: Experiment, overview: Overview, prose: Markup
) -> tuple[MemberEntry, ...]:
    """Writes the overview page, and lists the collection's reports for the sitemap and search."""
    addresses = member_urls(page.url, (row.id for row in overview.rows))
    table = ResultTable(overview, capitalised(meta.units))
    charts = {name: render_chart(page, overview, name) for name in overview_charts(overview)}
    key_chart = OverviewChart(needed_for("verdicts", overview), "verdicts")
    page.card(PageCard(meta.title, overview.text, page.theme.site.title, key_chart))
    menus = table.menus()
    page.write(
        "archive/overview.html",
        meta=meta,
        description=overview.text,
        parent=index_above(meta, "experiment"),
        overview=overview,
        figures=list(key_figures(overview)),
        topics=topics(overview),
        skipped=reasons_skipped(overview),
        by_check=tests_by_check(overview),
        addresses=addresses,
        charts=charts,
        prose=prose,
        lines=table.lines(lambda id: page.link(addresses[id]), _ON_OVERVIEW),
        total=count(len(overview.rows)),
        columns=table.columns,
        scale=table.scale,
        menus=menus,
        verdicts=menus["verdict"],
        lists=_lists(page.url, len(overview.rows)),
        script=_SCRIPT,
        csv=_CSV,
        json=_JSON,
    )
    return tuple(
        MemberEntry(
            url=addresses[row.id],
            title=row.title,
            date=numbers.date(row.date) if row.date else "",
            decision=row.decision,
            verdict=menus["verdict"][row.decision],
            summary=(arm := featured_arm(row)),
            text=row.id if arm else f"{row.id} {leader_name(row)}",
        )
        for row in overview.rows
        if row.decision
    )


def render_chart(page: Page, overview: Overview, name: str, caption: str = "") -> Markup:
    request = OverviewChart(needed_for(name, overview), name)
    wide = name != "verdicts"
    code = overview_source(request.overview, name, page.style(wide))
    return page.figure(f"{name}-chart", request, caption=caption, code=code, wide=wide)


def _lists(url: str, tests: int) -> list[Link]:
    """Files beside the overview, so that they share its links and no test's id can clash."""
    starts = range(0, tests if tests > _ON_OVERVIEW else 0, _ON_A_LIST)
    return [
        Link(f"{count(at + 1)}–{count(min(at + _ON_A_LIST, tests))}", f"{url}tests-{number}.html")
        for number, at in enumerate(starts, 1)
    ]
