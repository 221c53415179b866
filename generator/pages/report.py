"""An experiment's report: the page, and the parts of it that an author can place in prose."""

import html
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from generator.charts.registry import CHARTS, ReportCard, ResultChart, available_charts, lead_chart
from generator.definition.design import Design
from generator.definition.schema import Experiment, FrontMatter
from generator.model.limits import CHECK_ALPHA
from generator.model.reports import Report
from generator.model.results import Result
from generator.model.site import Link
from generator.names import listed
from generator.pages import outline
from generator.pages.arm_images import arm_images
from generator.pages.downloads import BULK_DIGITS, DIGITS, results_csv, results_json
from generator.pages.markdown.markup import keeping_signs
from generator.pages.page import Page
from generator.pages.source import ResultSources
from generator.pages.urls import slug
from generator.problems import Problem, ProblemError
from generator.text import (
    adjustment,
    best,
    checks,
    first_screen,
    headline,
    life,
    margin,
    numbers,
    readings,
    reassurances,
    segments,
    tables,
    trend,
)
from generator.text.differences import printed_difference
from generator.text.labels import is_cut
from generator.text.values import chosen
from generator.text.view import ResultView
from generator.text.windows import window


def _has_arms(view: ResultView, design: Design) -> bool:
    described = any(arm.description for arm in view.result.arms.values())
    return described or any(arm.image for arm in design.variants.values())


class Section(NamedTuple):
    """Part of a report, made by the template of its name in templates/report/."""

    applies: Callable[[ResultView, Design], object] = lambda *_: True
    # Where this gives a line, the section is folded behind it and follows the open ones.
    reassurance: Callable[[ResultView], str] = lambda _: ""


# In page order.
SECTIONS: dict[str, Section] = {
    "verdict": Section(),
    "arms": Section(_has_arms),
    "checks": Section(reassurance=reassurances.checks),
    "results": Section(),
    "best": Section(lambda view, _: view.ranked and view.metric.contenders),
    "margin": Section(lambda view, _: view.tested and view.margin),
    "readings": Section(lambda view, _: view.tested and not view.margin),
    "metrics": Section(lambda view, _: len(view.result.metrics) > 1),
    "segments": Section(lambda view, _: view.metric.segments, reassurances.segments),
    "over-time": Section(lambda view, _: "timeline" in available_charts(view.result)),
    "trend": Section(lambda view, _: view.ranked and view.metric.trends, trend.reassurance),
    "power": Section(lambda view, _: view.metric.power, reassurances.power),
    "robustness": Section(
        lambda view, _: view.tested and view.result.robustness, reassurances.robustness
    ),
    "method": Section(reassurance=reassurances.method),
}
_HEADING = re.compile(r'(?<!<summary>)<h2[^>]* id="([^"]+)"[^>]*>(.*?)</h2>', re.DOTALL)
_LEAST_FOR_CONTENTS = 4  # headings, as in an article
_WITHOUT_ESTIMATES = ("verdict", "arms", "checks", "method")  # all that an invalid test shows
# A collection has thousands of reports, so each leaves out the charts that its text repeats.
_NOT_FOR_MEMBERS = ("estimates", "traffic", "power")
_TABLES = {
    "results": tables.results_table,
    "frequentist": tables.frequentist_table,
    "bayesian": tables.bayesian_table,
    "scorecard": tables.scorecard_table,
    "robustness": tables.robustness_table,
    "traffic": tables.traffic_table,
}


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
    parts = _Parts(page, design, report, is_member=parent is not None)
    parts.reservations = reservations
    sections = parts.sections(name for name in SECTIONS if name not in placed)
    headings = _HEADING.findall("".join((prose, *sections.values())))
    contents = {html.unescape(id): Markup(text).striptags() for id, text in headings}
    digits = BULK_DIGITS if parent else DIGITS
    page.card(ReportCard(result, page.theme.site.title))
    page.write(
        "report/report.html",
        meta=meta,
        description=" ".join([life.summary(result, result.verdict.text), *reservations]),
        parent=parent or (None if meta.unlisted else outline.SECTIONS["experiment"]),
        verdict=sections.pop("verdict", ""),
        contents=contents if len(contents) >= _LEAST_FOR_CONTENTS else {},
        prose=prose,
        sections=sections,
        json=page.add(
            "results.json", results_json(_as_charted(result) if parent else result, digits)
        ),
        csv=page.add("results.csv", results_csv(result, digits)),
    )


def render_section(page: Page, name: str, design: Design, report: Report) -> Markup:
    """Empty where the data does not support that section."""
    return _Parts(page, design, report).section(chosen(name, SECTIONS, "section"))


def render_verdict(page: Page, report: Report, link: str | None = None) -> Markup:
    """The verdict and its numbers in a box. `link` is the report's URL, for another page."""
    view = ResultView(report.result)
    return _render(page, "callout", view=view, headline=headline, life=life, link=link)


def render_table(
    page: Page, report: Report, name: str | None = None, metric: str | None = None
) -> Markup:
    """One of the report's tables: each arm's result by default."""
    result = report.result
    view = ResultView(result, metric and chosen(metric, result.metrics, "metric"))
    name = chosen(name or "results", _TABLES, "table")
    if view.invalid and name != "traffic":
        return _render(page, "withheld")
    return _render(page, "table", table=_TABLES[name](view))


def render_chart(
    page: Page,
    design: Design,
    report: Report,
    name: str,
    metric: str | None = None,
    segment: str | None = None,
    caption: str = "",
    wide: bool = False,
) -> Markup:
    result = report.result
    chart = chosen(name, CHARTS, "chart")
    metric = chosen(metric or result.primary, result.metrics, "metric")
    segment = segment and chosen(segment, result.metrics[metric].segments, "segment column")
    if result.verdict.decision == "invalid" and not CHARTS[chart].shown_if_invalid:
        return _render(page, "withheld")
    if chart not in (available := available_charts(result, metric)):
        cause = f"The data for '{metric}' cannot give a '{chart}' chart."
        raise ProblemError(Problem(cause, f"Choose from {listed(available)}."))
    other = None if metric == result.primary else metric
    return _Parts(page, design, report).chart(chart, other, segment, caption, wide)


def _as_charted(result: Result) -> Result:
    """Without the timelines that the page does not draw, which would be most of the file."""
    metrics = {
        name: metric if name == result.primary else replace(metric, timeline=())
        for name, metric in result.metrics.items()
    }
    return replace(result, metrics=metrics)


def _broken_down_for(result: Result, wanted: str) -> Result:
    """Without the other metrics' segments and dates, which each chart's key would have to hash."""
    metrics = {
        name: metric if name == wanted else replace(metric, segments={}, timeline=())
        for name, metric in result.metrics.items()
    }
    return replace(result, metrics=metrics)


def _render(page: Page, template: str, /, **values: object) -> Markup:
    return keeping_signs(page.render(f"report/{template}.html", **values))


class _Parts:
    """The sections and charts of one report, as they appear on one page."""

    def __init__(self, page: Page, design: Design, report: Report, is_member: bool = False) -> None:
        omitted, self._is_member = _NOT_FOR_MEMBERS if is_member else (), is_member
        self._page, self._design, self._result = page, design, report.result
        self._view = ResultView(report.result)
        self.reservations: tuple[str, ...] = ()
        self._sources = ResultSources(design, report)
        self._charts = [name for name in available_charts(report.result) if name not in omitted]

    def sections(self, names: Iterable[str]) -> dict[str, Markup]:
        """The open ones, and then those that are folded."""
        lines = {name: SECTIONS[name].reassurance(self._view) for name in names if self._has(name)}
        in_order = sorted(lines, key=lambda name: bool(lines[name]))
        return {name: self.section(name, lines[name]) for name in in_order}

    def _has(self, name: str) -> bool:
        is_withheld = self._view.invalid and name not in _WITHOUT_ESTIMATES
        return not is_withheld and bool(SECTIONS[name].applies(self._view, self._design))

    def section(self, name: str, folded: str = "") -> Markup:
        page, design, view = self._page, self._design, self._view
        if not self._has(name):
            return Markup()
        return _render(
            page,
            name,
            id=page.anchor(name),
            folded=folded,
            wide=not self._is_member,  # a wide chart is drawn twice
            view=view,
            charts=self._charts,
            lead=lead_chart(view, self._charts),
            chart=self.chart,
            reservations=self.reservations,
            images=arm_images(page, design, self._result.arms) if name == "arms" else {},
            borrows=isinstance(design, Experiment) and design.prior_from,
            sample_ratio_alpha=CHECK_ALPHA,
            checks=checks,
            printed_difference=printed_difference,
            adjustment=adjustment,
            segments=segments,
            first_screen=first_screen,
            n=numbers,
            headline=headline,
            life=life,
            best=best,
            margin=margin,
            window=window,
            is_cut=is_cut,
            trend=trend,
            design=design,
            readings=readings,
            tables=tables,
        )

    def chart(
        self,
        name: str,
        metric: str | None = None,
        segment: str | None = None,
        caption: str = "",
        wide: bool = False,
    ) -> Markup:
        page, charted = self._page, _broken_down_for(self._result, metric or self._result.primary)
        request = ResultChart(charted, name, metric, segment)
        code = self._sources.of(request, page.style(wide))
        id = slug("-".join(filter(None, (name, metric, segment, "chart"))))
        return page.figure(id, request, caption=caption, code=code, wide=wide)
