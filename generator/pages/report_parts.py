"""The sections of a report, in order, and the charts within them."""

import html
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from generator.charts.registry import ResultChart, available_charts, lead_chart
from generator.definition.design import Design
from generator.definition.schema import Experiment
from generator.model.limits import CHECK_ALPHA
from generator.model.reports import Report
from generator.model.results import Result
from generator.pages.arm_images import arm_images
from generator.pages.markdown.markup import keeping_signs
from generator.pages.page import Page
from generator.pages.source import ResultSources, ShownSource
from generator.pages.urls import slug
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
_WITHOUT_ESTIMATES = ("verdict", "arms", "checks", "method")  # all that an invalid test shows
# A collection has thousands of reports, so each leaves out the charts that its text repeats.
_NOT_FOR_MEMBERS = ("estimates", "traffic", "power")


def _broken_down_for(result: Result, wanted: str) -> Result:
    """Without the other metrics' segments and dates, which each chart's key would have to hash."""
    metrics = {
        name: metric if name == wanted else replace(metric, segments={}, timeline=())
        for name, metric in result.metrics.items()
    }
    return replace(result, metrics=metrics)


def _with_links(page: Page, source: ShownSource) -> Markup:
    """Publishes the files that a chart's source reads, and links the first mention of each."""
    code = html.escape(source.code, quote=False)
    for name, content in source.files.items():
        href = page.add(f"assets/{name}", content)
        code = code.replace(name, f'<a href="{href}" download>{name}</a>', 1)
    return Markup(code)


def render_part(page: Page, template: str, /, **values: object) -> Markup:
    return keeping_signs(page.render(f"report/{template}.html", **values))


class ReportParts:
    """The sections and charts of one report, as they appear on one page."""

    def __init__(
        self,
        page: Page,
        design: Design,
        report: Report,
        is_member: bool = False,
        reservations: tuple[str, ...] = (),
    ) -> None:
        omitted = _NOT_FOR_MEMBERS if is_member else ()
        self._is_member, self._reservations = is_member, reservations
        self._page, self._design, self._result = page, design, report.result
        self._view = ResultView(report.result)
        self._sources = ResultSources(design, report)
        self._charted = cache(partial(_broken_down_for, report.result))  # so it is hashed once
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
        return render_part(
            page,
            name,
            id=page.anchor(name),
            folded=folded,
            wide=not self._is_member,  # a wide chart is drawn twice
            view=view,
            charts=self._charts,
            lead=lead_chart(view, self._charts),
            chart=self.chart,
            reservations=self._reservations,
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
        page, charted = self._page, self._charted(metric or self._result.primary)
        request = ResultChart(charted, name, metric, segment)
        code = _with_links(page, self._sources.of(request, page.style(wide)))
        id = slug("-".join(filter(None, (name, metric, segment, "chart"))))
        return page.figure(id, request, caption=caption, code=code, wide=wide)
