"""What a change adds up to over its audience, in figures and words."""

from collections.abc import Iterator

from generator.model.checks import KeyFigure
from generator.model.results import Worth
from generator.text import numbers
from generator.text.view import ResultView, with_interval
from generator.text.windows import window

_NEARLY_ALL = 0.995


def worth_figures(view: ResultView, worth: Worth) -> Iterator[KeyFigure]:
    """No label names a total by its metric's alone, which may be "revenue per user"."""
    own = ResultView(view.result, worth.metric, worth.variant)
    metric, per = own.metric, f" per {worth.per}" if worth.per else ""
    audience = f"{numbers.rounded(worth.audience)} {view.settings.units}"
    what = f"Change in {metric.label}, added up over {audience}{per}"
    if metric.kind.is_rate:
        what = "Conversions" if metric.better == "higher" else "Events"
        what += f" ({metric.label})" * (own.name != view.name or len(view.worths) > 1)
        what += f"{per}, if launched to {audience}"
    # A test with a margin claims no gain.
    money = "What that could cost or bring" if own.margin else "What that is worth"
    labels = {"extra": what, "money": f"{money}{per}"}
    for kind, (amount, interval) in worth_amounts(view, worth).items():
        details = [f"{own.interval_name}: {interval}"]
        if kind == "extra":
            details += _assumptions(own, first=worth == view.result.worth)
        yield KeyFigure(labels[kind], amount, ". ".join(details))


def worth_amounts(view: ResultView, worth: Worth) -> dict[str, tuple[str, str]]:
    """The extra events or units, and any money, each with its interval."""
    metric = view.result.metrics[worth.metric]
    counts = metric.kind.counts_events
    style = numbers.unit_format(None if counts else metric.unit, signed=True)
    amounts = {"extra": with_interval(style, worth.extra, worth.extra_interval)}
    if worth.money is not None:
        money = numbers.unit_format(worth.currency, signed=True)
        amounts["money"] = with_interval(money, worth.money, worth.money_interval)
    return amounts


def _assumptions(view: ResultView, first: bool) -> Iterator[str]:
    """What a total rests on: who counts toward it, and for how long."""
    result, control = view.result, view.result.control
    share = view.metric.variants[control].size / (result.arms[control].size or 1)
    rows = result.provenance.rows
    if share < _NEARLY_ALL and not (view.metric.kind.is_rate or view.waiting):
        yield f"Only the {numbers.rate(share)} who have a value count"
    if not first:
        return
    if span := window(view.metric):
        yield f"Counts only events {span}"
        return
    days = ""
    # Events may be counted over a window of their own, which is shorter than the test.
    if (period := result.period) and not (rows and rows.events):
        length = numbers.days_spanned(period.first, period.last)
        days = f" (up to {numbers.counted(length, 'day')})"
    yield f"Assumes exposure as long as in the test{days}"
