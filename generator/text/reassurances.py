"""The one line that stands for a section when it holds nothing to worry about.

Each function gives an empty string where the section must stay open.
"""

from generator.text import margin, numbers
from generator.text.segments import is_notable
from generator.text.view import ResultView


def checks(view: ResultView) -> str:
    found = view.result.checks
    if found.flagged or not found.having("passed"):
        return ""
    return "No check found a fault."


def segments(view: ResultView) -> str:
    columns = view.metric.segments
    if any(is_notable(view, column) for column in columns):
        return ""
    tested = [column for column, each in columns.items() if each.p_adjusted is not None]
    if not tested:
        return "There is too little data to tell."
    return f"No clear difference by {numbers.joined(map(view.segment_label, tested), 'or')}."


def power(view: ResultView) -> str:
    found = view.metric.power
    # A guardrail or a warning may hold back a result that is clear in itself.
    is_clear = (
        margin.state(view) == "cleared" if view.margin else view.comparison.outcome != "unclear"
    )
    decision = view.verdict.decision
    is_settled = decision in ("ship", "keep-control") or (decision == "promising" and is_clear)
    if found is None or not is_settled:
        return ""
    if view.settings.rule != "significance" and view.comparison.outcome == "unclear":
        return ""
    if view.margin:
        tightest = found.tightest_margin and numbers.lift.unsigned(found.tightest_margin)
        return f"It could reliably clear a margin of {tightest} or more." if tightest else ""
    if found.detectable_difference is None:
        return ""
    size = view.difference.unsigned(found.detectable_difference)
    if found.detectable_lift is not None:
        size = numbers.lift.unsigned(found.detectable_lift)
    return f"It could reliably detect a change of {size} or more."


def method(view: ResultView) -> str:
    return f"{view.metric.method}."


def robustness(view: ResultView) -> str:
    tried = view.result.robustness
    if not all(each.holds for each in tried):
        return ""
    if len(tried) == 1:
        return f"Yes, also {tried[0].change[0].lower()}{tried[0].change[1:]}."
    return f"Yes, under {'both' if len(tried) == 2 else f'all {len(tried)}'} alternatives."
