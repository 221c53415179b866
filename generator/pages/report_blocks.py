"""The parts of a report that an author can place in prose with a live tag."""

from markupsafe import Markup

from generator.charts.registry import CHARTS, available_charts
from generator.definition.design import Design
from generator.model.reports import Report
from generator.names import listed
from generator.pages.page import Page
from generator.pages.report_parts import SECTIONS, ReportParts, render_part
from generator.problems import Problem, ProblemError
from generator.text import headline, life, tables
from generator.text.values import chosen
from generator.text.view import ResultView

_TABLES = {
    "results": tables.results_table,
    "frequentist": tables.frequentist_table,
    "bayesian": tables.bayesian_table,
    "scorecard": tables.scorecard_table,
    "robustness": tables.robustness_table,
    "traffic": tables.traffic_table,
}


def render_section(page: Page, name: str, design: Design, report: Report) -> Markup:
    """Empty where the data does not support that section."""
    return ReportParts(page, design, report).section(chosen(name, SECTIONS, "section"))


def render_verdict(page: Page, report: Report, link: str | None = None) -> Markup:
    """The verdict and its numbers in a box. `link` is the report's URL, for another page."""
    view = ResultView(report.result)
    return render_part(page, "callout", view=view, headline=headline, life=life, link=link)


def render_table(
    page: Page, report: Report, name: str | None = None, metric: str | None = None
) -> Markup:
    """One of the report's tables: each arm's result by default."""
    result = report.result
    view = ResultView(result, metric and chosen(metric, result.metrics, "metric"))
    name = chosen(name or "results", _TABLES, "table")
    if view.invalid and name != "traffic":
        return render_part(page, "withheld")
    return render_part(page, "table", table=_TABLES[name](view))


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
        return render_part(page, "withheld")
    if chart not in (available := available_charts(result, metric)):
        cause = f"The data for '{metric}' cannot give a '{chart}' chart."
        raise ProblemError(Problem(cause, f"Choose from {listed(available)}."))
    other = None if metric == result.primary else metric
    return ReportParts(page, design, report).chart(chart, other, segment, caption, wide)
