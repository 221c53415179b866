"""An experiment's report: its page, its card and its downloads."""

import html
import re
from collections.abc import Collection

from markupsafe import Markup
from msgspec.structs import replace

from generator.charts.registry import ReportCard
from generator.definition.design import Design
from generator.definition.schema import FrontMatter
from generator.model.reports import Report
from generator.model.results import Result
from generator.model.site import Link
from generator.pages.downloads import BULK_DIGITS, DIGITS, begin_result_files
from generator.pages.outline import index_above
from generator.pages.page import Page
from generator.pages.report_parts import SECTIONS, ReportParts
from generator.text import life

_HEADING = re.compile(r'(?<!<summary>)<h2[^>]* id="([^"]+)"[^>]*>(.*?)</h2>', re.DOTALL)
_LEAST_FOR_CONTENTS = 4  # headings, as in an article


def render_report(
    page: Page,
    meta: FrontMatter,
    design: Design,
    report: Report,
    prose: Markup = Markup(),  # noqa: B008
    placed: Collection[str] = (),
    parent: Link | None = None,
    reservations: tuple[str, ...] = (),
) -> None:
    """Adds the page and all its files.

    `parent` is the collection that the test belongs to, and `reservations` what that holds
    against it.
    """
    result, page.has_chart_files = report.result, parent is None
    published, digits = (_as_charted(result), BULK_DIGITS) if parent else (result, DIGITS)
    finish_files = begin_result_files(published, digits, page.site_view.map_metrics)
    parts = ReportParts(
        page, design, report, is_member=parent is not None, reservations=reservations
    )
    sections = parts.sections(name for name in SECTIONS if name not in placed)
    headings = _HEADING.findall("".join((prose, *sections.values())))
    contents = {html.unescape(id): Markup(text).striptags() for id, text in headings}
    page.card(ReportCard(result, page.theme.site.title, reservations))
    files = finish_files()
    page.write(
        "report/report.html",
        meta=meta,
        description=" ".join([life.summary(result, result.verdict.text), *reservations]),
        parent=parent or index_above(meta, "experiment"),
        verdict=sections.pop("verdict", ""),
        contents=contents if len(contents) >= _LEAST_FOR_CONTENTS else {},
        prose=prose,
        sections=sections,
        json=page.add("results.json", files.json),
        csv=page.add("results.csv", files.csv),
    )


def _as_charted(result: Result) -> Result:
    """Without the timelines that the page does not draw, which would be most of the file."""
    metrics = {
        name: metric if name == result.primary else replace(metric, timeline=())
        for name, metric in result.metrics.items()
    }
    return replace(result, metrics=metrics)
