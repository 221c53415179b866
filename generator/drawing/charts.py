"""From a request for a chart to its layout."""

from collections.abc import Callable, Collection

from generator import names
from generator.collection import charts as archive
from generator.drawing import arms, breakdowns, leader
from generator.drawing.canvas import Canvas
from generator.model.drawings import BetaChart, OverviewChart, ResultChart
from generator.problems import Problem, ProblemError
from generator.text.charts import Subject, available_charts

Chart = ResultChart | OverviewChart | BetaChart

_RESULT_CHARTS: dict[str, Callable[[Canvas, Subject], None]] = {
    "traffic": arms.traffic,
    "estimates": arms.estimates,
    "lifts": arms.lifts,
    "posteriors": arms.posteriors,
    "effect": leader.effect,
    "power": leader.power,
    "timeline": leader.timeline,
    "scorecard": breakdowns.scorecard,
}


def lay_out(canvas: Canvas, request: Chart) -> Canvas:
    match request:
        case ResultChart():
            _result_chart(canvas, request)
        case OverviewChart():
            archive.overview_chart(canvas, request)
        case BetaChart():
            from generator.drawing.beta import beta_chart  # the only chart that needs scipy

            beta_chart(canvas, request)
    if canvas.style.source:
        canvas.note(f"Source: {canvas.style.source}")
    return canvas


def _result_chart(canvas: Canvas, request: ResultChart) -> None:
    result = request.result
    subject = Subject(result, _known("metric", request.metric or result.primary, result.metrics))
    available = available_charts(result, subject.key)
    if request.name not in available:
        cause = f"This result has no '{request.name}' chart for '{subject.key}'."
        raise ProblemError(Problem(cause, f"Choose from {names.listed(available)}."))
    if request.name == "segments":
        columns = [name for name, each in subject.metric.segments.items() if each.segments]
        column = _known("segment column", request.segment or columns[0], columns)
        breakdowns.segments(canvas, subject, column)
    else:
        _RESULT_CHARTS[request.name](canvas, subject)


def _known(kind: str, name: str, known: Collection[str]) -> str:
    found = names.find(name, known)
    if found is None:
        cause = f"This result has no {kind} '{name}'."
        raise ProblemError(Problem(cause, names.suggest(name, known)))
    return found
