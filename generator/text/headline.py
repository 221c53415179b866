"""What a reader gets first: the few numbers behind the verdict, and what qualifies it."""

from collections.abc import Iterator

from msgspec.structs import replace

from generator.model.checks import KeyFigure
from generator.model.results import Decision, Findings
from generator.text import life, margin, numbers
from generator.text.adjustment import marked, quantile_name
from generator.text.labels import capitalised
from generator.text.next_step import next_step
from generator.text.segments import harm_notes
from generator.text.verdict import verdict_text
from generator.text.view import ResultView, with_interval
from generator.text.windows import window
from generator.text.worth import worth_figures

WITHHELD = {"small-counts": "too few events to judge", "skew": "too skewed to judge"}
GUARDRAIL_TONES = {"cleared": "better", "broken": "worse", "unresolved": ""}


def decision_label(result: Findings, decision: Decision | None = None) -> str:
    has_margin = result.metrics[result.primary].margin
    if (decision or result.verdict.decision) == "inconclusive" and life.is_under_way(result):
        return "Running" if not decision else "Not clear yet" if has_margin else "No winner yet"
    decision = decision or result.verdict.decision
    if decision == "ship" and has_margin:
        return "Safe to ship"
    if decision == "keep-control" and result.settings.baseline:
        return "Keep baseline"
    return decision.replace("-", " ").capitalize()


def key_figures(view: ResultView, *, levels: bool = True, size: bool = True) -> list[KeyFigure]:
    """A page that gives the arms' `levels` or the test's `size` nearby leaves them out here."""
    total = KeyFigure(f"Total {view.settings.units}", numbers.count(view.size))
    if view.invalid:
        faults = [check.figure for check in view.result.checks.failed if check.figure]
        return [replace(total, detail=f"In {view.challengers + 1} arms")] * size + faults
    figures = [_change(view), _guardrail(view)]
    # Nothing is projected from a result that cannot be judged.
    if view.tested and not view.comparison.withheld:
        figures.append(_expected(view))
        figures += (row for each in view.worths for row in worth_figures(view, each))
    if levels:
        figures.append(_levels(view, capitalised(size_phrase(view)) * size))
    if size and not view.no_events and view.comparison.difference is None:
        figures.append(total)
    figures.append(None if view.blocking_guardrail() else confidence(view))
    return list(filter(None, figures))


def size_phrase(view: ResultView) -> str:
    """24,027 users; 8,000 users in 3 arms; 1,000 count toward basket size"""
    arms = f" in {len(view.result.arms)} arms" if view.challengers > 1 else ""
    size = f"{numbers.count(view.size)} {view.settings.units}{arms}"
    measured = sum(arm.size for arm in view.metric.variants.values())
    if view.waiting and measured + view.waiting == view.size:
        span = f" toward {view.metric_name} {window(view.metric)}" * bool(view.metric.window)
        return f"{size}; {numbers.count(view.waiting)} came too recently to count{span}"
    if view.metric.of:
        return f"{size}; {view.metric.of}: {numbers.count(measured)}"
    if measured < view.size and not view.settings.days_as_units:
        count = "1 counts" if measured == 1 else f"{numbers.count(measured)} count"
        return f"{size}; {count} toward {view.metric_name}"
    return size


def verdict_notes(view: ResultView) -> Iterator[str]:
    """Whatever changes how far the verdict can be trusted, and so must stand beside it."""
    settings, verdict = view.settings, view.verdict
    if settings.uncontrolled:
        yield (
            "A platform chose who saw each arm, so the arms may have reached different "
            "audiences. A difference may come from that, and the split cannot be checked."
        )
    if view.invalid:
        return
    yield from harm_notes(view)
    if view.result.unmeasured:
        yield life.unmeasured_note(view.result)
    if settings.anytime_valid:
        yield _early_note(view)
    if settings.rule != "significance":
        yield _rule_note(view)
    elif verdict.chance is not None and view.comparison.outcome != "better":
        often = numbers.chance(verdict.chance)
        yield f"Identical arms would show a lead this strong in {often} of tests."
    if settings.correction == "none" and settings.comparisons > 1:
        yield (
            f"The {settings.comparisons} comparisons are not corrected, which raises the risk of "
            f"a false alarm to as much as {numbers.chance(settings.uncorrected_error_rate)}."
        )


def chat_summary(view: ResultView) -> str:
    """Two lines, for the link to follow as the third."""
    step = "" if view.result.decided else next_step(view)
    lines = (view.result.title, f"{life.summary(view.result, verdict_text(view))} {step}")
    return "\n".join(" ".join(line.split()) for line in lines)


def _change(view: ResultView) -> KeyFigure | None:
    comparison = view.comparison
    if comparison.difference is None or view.no_events:
        return None
    value, interval = view.change()
    detail = interval and f"{view.interval_name}: {interval}"
    if comparison.withheld:
        detail = WITHHELD[comparison.withheld].capitalize()
    elif view.hides_harm and comparison.outcome == "worse":
        detail = "Significantly worse, by a two-sided test"
    notes = (quantile_name(view.metric).lower(), "lower is better" * (view.toward < 0))
    aside = f" ({'; '.join(filter(None, notes))})" * any(notes)
    tone = "" if comparison.outcome == "unclear" else comparison.outcome
    arm = f" for {view.arm_name}" if view.challengers > 1 else ""
    return KeyFigure(f"Change in {view.metric_name}{arm}{aside}", value, detail, tone)


def _levels(view: ResultView, detail: str) -> KeyFigure | None:
    if view.no_events:
        return KeyFigure("Events in any arm", "0", detail)
    if view.comparison.difference is None:
        return None
    control = view.estimate(view.result.control)
    label = f"For {view.arm_name}, against {control} for {view.control}"
    return KeyFigure(marked(view, label), view.estimate(view.arm), detail)


def _guardrail(view: ResultView) -> KeyFigure | None:
    if not (guarded := view.blocking_guardrail()):
        return None
    state, (value, interval) = guarded.comparison.guardrail, guarded.change()
    limit = f"Limit: {numbers.percent(guarded.metric.guardrail or 0)} worse"
    detail = f"{limit}. {guarded.interval_name}: {interval}" if interval else limit
    tone = GUARDRAIL_TONES[state or "unresolved"]
    return KeyFigure(f"Guardrail {state}: {guarded.metric.label}", value, detail, tone)


def confidence(view: ResultView) -> KeyFigure | None:
    """How sure we are; or, where the test is not sure, what it could have seen."""
    comparison, power = view.comparison, view.metric.power
    if view.margin:
        return margin.margin_figure(view)
    if view.verdict.decision == "inconclusive":
        if power is None or power.detectable_difference is None or comparison.withheld:
            return None
        detail = f"With {numbers.percent(power.target)} power"
        if power.detectable_lift is None:
            size = view.difference(power.detectable_difference, comparison.difference_interval)
            return KeyFigure("Smallest difference the test could detect", size, detail)
        return KeyFigure(
            "Smallest lift the test could detect", numbers.lift(power.detectable_lift), detail
        )
    if comparison.prob_beats_control is None or comparison.p_adjusted is None:
        return None
    best = view.treated.prob_best
    detail = "" if view.hides_harm else f"Significance test: {view.p(comparison.p_adjusted)}"
    if view.challengers > 1 and best is not None:
        ranked = sum(arm.prob_best is not None for arm in view.metric.variants.values())
        among = f"all {ranked}" if ranked > view.challengers else f"the {ranked} ranked"
        detail = f"{numbers.probability(best)} chance that it is the best of {among}"
    return KeyFigure(
        f"Chance that {view.arm_name} beats the {view.reference}",
        numbers.probability(comparison.prob_beats_control),
        detail,
    )


def _expected(view: ResultView) -> KeyFigure | None:
    comparison = view.comparison
    if comparison.shrunk_lift is None:
        return None
    value, interval = with_interval(
        numbers.lift, comparison.shrunk_lift, comparison.shrunk_interval
    )
    return KeyFigure(
        "Lift to expect after launch, given past tests",
        value,
        f"{view.level} interval: {interval}",
    )


def _early_note(view: ResultView) -> str:
    state, timing = "Decided while running" if view.running else "Stopped early", ""
    if life.is_under_way(view.result):
        state, timing = "Still running", life.timing(view.result)
    allows = "allows" if view.settings.rule == "significance" else "makes no allowance"
    looks = f"The verdict {allows} for looking early and often."
    return " ".join(filter(None, (f"{state}{_progress(view)}.", timing, looks)))


def _progress(view: ResultView) -> str:
    planned = view.settings.planned_size
    if planned is None:
        return ""
    size, units = numbers.count(view.size), view.settings.units
    if view.waiting:
        settled = numbers.of_units(view.size - view.waiting, units)
        return f", with results for {settled} against a plan of {numbers.count(planned)}"
    if view.size > planned:
        return f", with {size} {units} against a plan of {numbers.count(planned)}"
    return f", with {size} of a planned {numbers.count(planned)} {units}"


def _rule_note(view: ResultView) -> str:
    settings, chance = view.settings, view.verdict.chance
    if settings.rule == "expected-loss":
        rule = f"an expected loss of at most {view.difference.unsigned(settings.threshold)}"
    else:
        rule = (
            f"a {numbers.percent(settings.threshold or 0)} chance of beating the {view.reference}"
        )
        rule += " and a lift above the mean lift" if settings.above_mean_lift else ""
    note = f"This verdict follows the author’s rule, not a significance test: it asks for {rule}."
    if chance is None:
        return note
    return (
        f"{note} Among identical arms of these sizes, that rule names a winner in "
        f"{numbers.chance(chance)} of simulated tests."
    )
