"""Tables of one arm, with a row for each metric."""

from generator.text import adjustment, margin, numbers
from generator.text.headline import GUARDRAIL_TONES, WITHHELD
from generator.text.labels import capitalised
from generator.text.tables.cells import Cell, Table, reasons_missing, tone_of
from generator.text.view import ResultView


def scorecard_table(view: ResultView) -> Table:
    """Every metric, for the view's arm."""
    stories = [ResultView(view.result, name, view.arm) for name in view.result.metrics]
    rows = [
        (
            Cell(capitalised(each.metric.label), _role(each)),
            Cell(
                each.estimate(each.arm), f"v\N{NO-BREAK SPACE}{each.estimate(each.result.control)}"
            ),
            Cell(*each.change(), tone_of(each.comparison)),
            _reading(each),
        )
        for each in stories
    ]
    named: dict[str, list[str]] = {}
    for each in stories:
        named.setdefault(each.interval_name, []).append(each.metric_name)
    first, *others = named
    note = f"Each range is the {first}"
    note += (
        "".join(f"; for {numbers.joined(named[name])}, it is the {name}" for name in others) + "."
    )
    note += adjustment.basis_note(view, list(view.result.metrics.values()))
    return Table(
        f"{view.arm_name} against {view.control}",
        ("Metric", "Result", "Change", "Reading"),
        rows,
        note + reasons_missing((each.comparison for each in stories), "difference", "p_value"),
    )


def other_scorecards(view: ResultView, *, broken: bool) -> dict[str, Table]:
    """By name, the other arms that broke a guardrail, or else those that broke none."""
    return {
        other.arm_name: scorecard_table(other)
        for other in view.others()
        if broken == any(each.comparison.guardrail == "broken" for each in other.guardrails())
    }


def _role(view: ResultView) -> str:
    roles = [] if view.metric.role == "secondary" else [view.metric.role]
    return "; ".join([*roles, "lower is better"] if view.metric.better == "lower" else roles)


def _reading(view: ResultView) -> Cell:
    comparison, beats = view.comparison, view.comparison.prob_beats_control
    if comparison.margin:
        found, limit = comparison.margin.state, f"margin: {margin.margin_size(view)} worse"
        return Cell(found.capitalize(), limit, GUARDRAIL_TONES[found])
    if state := comparison.guardrail:
        limit = f"limit: {numbers.percent(view.metric.guardrail or 0)} worse"
        return Cell(state.capitalize(), limit, GUARDRAIL_TONES[state])
    if comparison.withheld:
        return Cell("Unclear", WITHHELD[comparison.withheld])
    detail = ""
    if beats is not None:
        chance, way = max((beats, "better"), (1 - beats, "worse"))
        likely = "likely" if way == comparison.outcome else f"likely {way}"
        detail = f"{numbers.probability(chance)} {likely}"
    return Cell(comparison.outcome.capitalize(), detail, tone_of(comparison))
