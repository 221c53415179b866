"""One document's page and files, and what the rest of the site should know of it."""

import html
import re
from urllib.parse import unquote

import msgspec

from generator.charts.registry import PageCard, ResultChart
from generator.definition.documents import Document
from generator.definition.schema import Experiment, FrontMatter
from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.results import Result
from generator.model.site import Entry, Rendered, Thumbnail
from generator.pages.markdown.render import Prose, render_prose
from generator.pages.outline import index_above
from generator.pages.page import Page, PlacedFigure, inline_svg
from generator.pages.redirects import alias_urls, first_url
from generator.pages.report import render_report
from generator.pages.site_view import SiteView
from generator.pages.theme import Theme
from generator.problems import Problems
from generator.text import life
from generator.text.headline import decision_label

_WORDS_A_MINUTE = 220
_LONGEST_SUMMARY = 200
_ID = re.compile(r"""<(?:[A-Za-z][^<>]*?\sid|a\s[^<>]*?name)=["']([^"'<>]+)""")
# Chinese and Japanese have no spaces, and are read at about two characters to a word.
_WORD = r"[^ \u3040-\u9fff]+|[^ ]{1,2}"  # slow to compile, and no report needs it
_PREVIEWABLE = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def render_document(document: Document, theme: Theme, site_view: SiteView) -> Rendered:
    """Renders a document's page and files, from these arguments alone, so that it can be cached."""
    meta = document.meta
    page = Page.of(document, document.url, theme, site_view)
    slug = document.slug if isinstance(meta, Experiment) else None
    problems = Problems()
    prose, aliases = Prose(), {}
    with problems.gathering():
        aliases = alias_urls(document)
    with problems.gathering():
        prose = render_prose(page, document.body, document.body_line, slug)
    entry = Entry(
        file=document.file,
        kind=document.kind,
        url=document.url,
        title=meta.title,
        summary=meta.description or meta.subtitle or _shortened(prose.opening),
        subtitle=meta.subtitle,
        author=meta.author,
        date=meta.date.isoformat() if meta.date else None,
        tags=meta.tags,
        series=meta.series,
        aliases=aliases,
        draft=meta.draft,
        unlisted=meta.unlisted,
        text=f"{prose.text} {prose.captions}".strip(),
    )
    if isinstance(meta, Experiment):
        entry = _with_notes(entry, meta)
    with problems.gathering():
        if isinstance(meta, Experiment):
            analysis = site_view.analysis(document.slug)
            if isinstance(analysis, Overview):
                entry = _write_overview(page, meta, analysis, prose, entry)
            elif isinstance(analysis, PlannedTest):
                from generator.pages.planned import write_planned

                entry = write_planned(page, meta, analysis, prose.html, entry)
            else:
                entry = _write_report(page, meta, analysis, prose, entry)
        else:
            entry = _write_essay(page, document, prose, entry)
    problems.raise_any()
    updated = _last_date(meta, site_view.analysis(slug) if slug else None)
    entry = msgspec.structs.replace(
        entry, updated=updated, first_url=first_url(document), card=page.preview
    )
    written = page.files[f"{page.url}index.html"].decode("utf-8")
    anchors = tuple(dict.fromkeys(map(html.unescape, _ID.findall(written))))
    return Rendered(page.files, entry, prose.references, anchors, prose.quoted)


def _last_date(meta: FrontMatter, analysis: Report | PlannedTest | Overview | None) -> str | None:
    """When a page last changed, as far as its keys and data say. The clock is never read."""
    dates: list[object] = [meta.date, meta.updated]
    if isinstance(meta, Experiment) and meta.decided:
        dates.append(meta.decided.date)
    if isinstance(analysis, Overview):
        dates += [row.date for row in analysis.rows]
    elif isinstance(analysis, Report) and analysis.result.period:
        dates.append(analysis.result.period.last)
    return max((str(date)[:10] for date in dates if date), default=None)


def _with_notes(entry: Entry, meta: Experiment) -> Entry:
    why = meta.decided.why if meta.decided else None
    text = " ".join(filter(None, (meta.learned, why, meta.hypothesis, meta.owner, entry.text)))
    return msgspec.structs.replace(
        entry, hypothesis=meta.hypothesis, owner=meta.owner, learned=meta.learned, text=text
    )


def _write_essay(page: Page, document: Document, prose: Prose, entry: Entry) -> Entry:
    meta, site = document.meta, page.theme.site
    thumbnail = None
    if page.pictures:
        lead = page.pictures[0]
        with page.crediting(lead.source):
            page.card(PageCard(meta.title, meta.subtitle or "", site.title, lead.request))
        thumbnail = _thumbnail(lead)
    elif prose.image:
        thumbnail = Thumbnail(page.url + unquote(prose.image[0]), prose.image[1])
        if thumbnail.path.endswith(_PREVIEWABLE):
            page.preview = thumbnail.path
    is_plain = document.kind == "page"
    words = len(re.findall(_WORD, prose.text))
    minutes = None if is_plain else max(1, round(words / _WORDS_A_MINUTE))
    page.write(
        f"{document.kind}.html",
        meta=meta,
        description=entry.summary or site.description,
        prose=prose,
        minutes=minutes,
        parent=index_above(meta, document.kind),
    )
    return msgspec.structs.replace(entry, minutes=minutes, figure=thumbnail)


def _write_report(
    page: Page, meta: Experiment, report: Report, prose: Prose, entry: Entry
) -> Entry:
    render_report(page, meta, meta, report, prose.html, prose.placed)
    result = report.result
    arms = (f"{arm.label} {arm.description or ''}" for arm in result.arms.values())
    metrics = (metric.label for metric in result.metrics.values())
    return msgspec.structs.replace(
        entry,
        summary=life.summary(result, result.verdict.text),
        decision=result.verdict.decision,
        verdict=decision_label(result),
        status="finished" if result.decided else result.settings.status,
        data_to=result.period.last if result.period else None,
        decided=result.decided,
        text=" ".join(
            [entry.text, *arms, *metrics, result.verdict.text, result.verdict.next_step]
        ).strip(),
        figure=_key_chart(page, result),
    )


def _write_overview(
    page: Page, meta: Experiment, overview: Overview, prose: Prose, entry: Entry
) -> Entry:
    from generator.pages.collection.overview import render_overview

    members = render_overview(page, meta, overview, prose.html)
    figure = _thumbnail(page.pictures[0]) if page.pictures else None
    return msgspec.structs.replace(entry, summary=overview.text, figure=figure, members=members)


def _key_chart(page: Page, result: Result) -> Thumbnail | None:
    """An invalid test shows why it is, and never its estimates."""
    wanted = ("traffic",) if result.verdict.decision == "invalid" else ("lifts", "estimates")
    for name in wanted:
        for picture in page.pictures:
            chart = picture.request
            if isinstance(chart, ResultChart) and chart.name == name and _is_primary(chart, result):
                return _thumbnail(picture)
    return None


def _is_primary(chart: ResultChart, result: Result) -> bool:
    return chart.metric in (None, result.primary) and chart.result == result


def _thumbnail(picture: PlacedFigure) -> Thumbnail:
    drawing = picture.drawing
    svg = inline_svg(picture.request, drawing)
    return Thumbnail(picture.path, picture.alt, drawing.width, drawing.height, str(svg))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_SUMMARY:
        return text
    start = text[:_LONGEST_SUMMARY]
    if sentences := re.match(r".{60,}[.?!。](?= )", start):
        return sentences[0]
    return f"{start.rsplit(' ', 1)[0].rstrip(',;:')}…"
