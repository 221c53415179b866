"""The charts that a result can give, and the requests for them."""

from collections.abc import Collection
from typing import Literal

from generator.charts import (
    effect,
    estimates,
    lifts,
    periods,
    posteriors,
    power,
    scorecard,
    segments,
    split,
    timeline,
    traffic,
)
from generator.charts.common import ChartType, known
from generator.drawing.canvas import Canvas
from generator.drawing.requests import Chart, Request
from generator.model.drawings import Drawing, Style
from generator.model.results import Findings, Result
from generator.names import listed
from generator.problems import Problem, ProblemError
from generator.text.view import ResultView

# In reading order. Each name is also a live tag, and a name for `generator.chart`.
CHARTS: dict[str, ChartType] = {
    "traffic": traffic.CHART,
    "split": split.CHART,
    "estimates": estimates.CHART,
    "lifts": lifts.CHART,
    "posteriors": posteriors.CHART,
    "effect": effect.CHART,
    "power": power.CHART,
    "scorecard": scorecard.CHART,
    "segments": segments.CHART,
    "timeline": timeline.CHART,
    "periods": periods.BY_ENTRY,
    "since-exposure": periods.SINCE_EXPOSURE,
}


def available_charts(result: Findings, metric: str | None = None) -> tuple[str, ...]:
    """Names the charts that one metric can give: the primary by default."""
    view = ResultView(result, metric)
    return tuple(name for name, chart in CHARTS.items() if chart.applies(view))


def lead_chart(view: ResultView, available: Collection[str]) -> str | None:
    """Names the chart beside the verdict: the one that shows what decided it."""
    if view.invalid and any(check.split for check in view.result.checks.failed):
        return "split"
    if view.invalid:
        return "traffic" if view.result.checks.sample_ratio.passed is False else None
    if "lifts" not in available:
        return None
    is_blocked = view.challengers == 1 and view.blocking_guardrail()
    return "scorecard" if is_blocked and view.has_lifts else "lifts"


class ResultChart(Chart, frozen=True):
    result: Result
    name: str
    metric: str | None = None  # the primary by default
    segment: str | None = None  # a column; the first by default

    def lay_out(self, canvas: Canvas) -> None:
        metric = known("metric", self.metric or self.result.primary, self.result.metrics)
        view = ResultView(self.result, metric, segment=self.segment or "")
        if not (chart := CHARTS.get(self.name)) or not chart.applies(view):
            cause = f"This result has no '{self.name}' chart for '{metric}'."
            remedy = f"Choose from {listed(available_charts(self.result, metric))}."
            raise ProblemError(Problem(cause, remedy))
        chart.draw(canvas, view)


class BetaChart(Chart, frozen=True):
    """Densities of one or several Betas, or of the second minus the first."""

    curves: dict[str, tuple[float, float]]
    show: Literal["densities", "difference", "histogram"] = "densities"
    title: str | None = None
    draws: int = 100_000
    seed: int = 0

    def lay_out(self, canvas: Canvas) -> None:
        from generator.charts.beta import beta_chart  # the only chart that needs scipy

        beta_chart(canvas, self)


class ReportCard(Request, frozen=True):
    """A 1200x630 link preview with the verdict and the key chart."""

    result: Result
    site: str
    reservations: tuple[str, ...] = ()  # its collection's; the first clause of each is drawn

    def draw(self, style: Style) -> Drawing:
        from generator.charts.cards import report_card

        return report_card(self.result, self.site, self.reservations, style)


class PageCard(Request, frozen=True):
    """A 1200x630 link preview of any other page, around its lead figure if it has one."""

    title: str
    subtitle: str
    site: str
    figure: Request | None = None

    def draw(self, style: Style) -> Drawing:
        from generator.charts.cards import page_card

        return page_card(self.title, self.subtitle, self.site, self.figure, style)
