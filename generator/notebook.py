"""How a result shows itself: as a few lines in a REPL, and with tables and a chart in Jupyter.

The model may not import the words and charts that describe it, so the API returns subclasses.
"""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import asdict

from generator.charts.overview import OverviewChart, overview_charts
from generator.charts.planned import PlannedPowerChart
from generator.charts.registry import ResultChart, available_charts, lead_chart
from generator.drawing.requests import Chart
from generator.locations import BUILT_IN_TEMPLATES
from generator.model.collection import Overview
from generator.model.drawings import Palette, Style
from generator.model.planned import PlannedTest
from generator.model.results import Result
from generator.text import headline, life, tables
from generator.text.collection.faults import reasons_skipped
from generator.text.collection.findings import key_figures, verdict_shares
from generator.text.labels import UNPRINTABLE, clean
from generator.text.next_step import next_step
from generator.text.verdict import verdict_text
from generator.text.view import ResultView

T = TypeVar("T", bound=Result | Overview | PlannedTest)


@dataclass(frozen=True)
class Synopsis:
    title: str
    verdict: str
    label: str = ""
    colour: str = Palette().muted
    notes: Sequence[str] = ()  # what must stand beside the verdict
    figures: Sequence[tuple[str, str, str]] = ()  # each a label, a value and a detail
    next_step: str = ""
    evidence: Sequence[tables.Table] = ()
    chart: Chart | None = None
    caveats: Sequence[str] = ()

    def text(self) -> str:
        lines = [
            self.title,
            f"{self.label.upper()}: {self.verdict}".removeprefix(": "),
            *self.notes,
        ]
        lines += [
            f"{label}: {value}" + (f" ({detail})" if detail else "")
            for label, value, detail in self.figures
        ]
        lines += [f"What to do: {self.next_step}"] if self.next_step else []
        return "\n".join(map(clean, lines))

    def html(self) -> str:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(BUILT_IN_TEMPLATES),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            finalize=lambda value: UNPRINTABLE.sub(" ", str(value)),
        )
        picture = _picture(self.chart) if self.chart else None
        return environment.get_template("notebook.html").render(vars(self), picture=picture)


class ShownResult(Result, frozen=True):
    def __repr__(self) -> str:
        return _of_result(self).text()

    def _repr_html_(self) -> str:
        return _of_result(self).html()


class ShownOverview(Overview, frozen=True):
    def __repr__(self) -> str:
        return _of_overview(self).text()

    def _repr_html_(self) -> str:
        return _of_overview(self).html()


class ShownPlan(PlannedTest, frozen=True):
    def __repr__(self) -> str:
        return _of_plan(self).text()

    def _repr_html_(self) -> str:
        return _of_plan(self).html()


def shown(value: T) -> T:
    """The same fields, in a class that can show them."""
    kinds: tuple[type, ...] = (ShownResult, ShownOverview, ShownPlan)
    kind = next(kind for kind in kinds if issubclass(kind, type(value)))
    return kind(**asdict(value))


def _of_result(result: Result) -> Synopsis:
    view = ResultView(result)
    chart = lead_chart(view, available_charts(result))
    decided = [result.decided.text] if result.decided else []
    return Synopsis(
        result.title,
        verdict_text(view),
        headline.decision_label(result),
        Palette().verdicts[result.verdict.decision],
        [*decided, *life.lock_lines(result.plan, view.units), *headline.verdict_notes(view)],
        [(each.label, each.value, each.detail) for each in headline.key_figures(view)],
        "" if decided else next_step(view),
        list(_tables(view)),
        ResultChart(result, chart) if chart else None,
        () if view.invalid else (*view.metric.caveats, *view.further_caveats()),
    )


def _tables(view: ResultView) -> Iterator[tables.Table]:
    if view.invalid:
        yield tables.traffic_table(view)
        return
    yield tables.results_table(view)
    yield tables.frequentist_table(view)
    if len(view.result.metrics) > 1:
        yield from map(tables.scorecard_table, (view, *view.others()))


def _of_overview(overview: Overview) -> Synopsis:
    rows = [tuple(map(tables.Cell, row)) for row in verdict_shares(overview)]
    skipped = reasons_skipped(overview)
    # The chart of verdicts would repeat the table, so it is the last choice.
    charts = sorted(overview_charts(overview), key=lambda name: name == "verdicts")
    return Synopsis(
        overview.title,
        overview.text,
        notes=[f"Not analysed: {reason} ({which})" for reason, which in skipped],
        figures=[(f.label, f.value, f.detail) for f in key_figures(overview)],
        evidence=[tables.Table("Tests by verdict", ("Verdict", "Tests", "Share"), rows)],
        chart=OverviewChart(overview, charts[0]) if charts else None,
    )


def _of_plan(plan: PlannedTest) -> Synopsis:
    verdict, chart = plan.verdict, PlannedPowerChart(plan) if plan.power_curve else None
    return Synopsis(plan.title, verdict.text, plan.label, next_step=verdict.next_step, chart=chart)


def _picture(chart: Chart) -> dict[str, object]:
    """A PNG, which needs no font, and which an untrusted notebook shows too."""
    from generator.drawing.portable import as_figure

    figure, png = as_figure(chart, Style()), io.BytesIO()
    # Whatever the user's rcParams ask for:
    figure.savefig(png, format="png", dpi="figure", facecolor="auto", transparent=False)
    encoded = base64.b64encode(png.getvalue()).decode()
    return {"base64": encoded, "width": Style().width, "alt": figure.get_label()}
