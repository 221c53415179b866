"""Keeps adjusted or weighted figures apart from recorded ones, and says what adjusting saved."""

from generator.model.results import MetricResult
from generator.text import numbers
from generator.text.labels import metric_name
from generator.text.view import ResultView

_NOTICEABLE = 0.01  # of the variance
_FEW = 2  # units


def basis(metric: MetricResult) -> str:
    """What was done to the arms' figures: "adjusted", "weighted", or nothing."""
    arms = metric.variants.values()
    if not any(arm.recorded is not None and arm.estimate is not None for arm in arms):
        return ""
    return "adjusted" if "cuped" in metric.variance_saved else "weighted"


def marked(view: ResultView, text: str) -> str:
    """Words that give an arm's figure, with a mark if it is not what the metric's name suggests."""
    mark = f"{basis(view.metric)} {_statistic(view.metric)}".strip()
    return f"{text} ({mark})" if mark else text


def measure(view: ResultView) -> str:
    """What an arm's figure is: "value", "adjusted average", "median"."""
    return f"{basis(view.metric)} {_statistic(view.metric) or 'value'}".strip()


def _statistic(metric: MetricResult) -> str:
    """A count's name suggests a total, and a quantile's an average."""
    is_count = metric.kind.counts_events and not metric.kind.is_rate
    return "average" if is_count else quantile_name(metric).lower()


def quantile_name(metric: MetricResult) -> str:
    if metric.quantile is None:
        return ""
    return "Median" if metric.quantile == 0.5 else f"{numbers.percent(metric.quantile)} quantile"


def recorded(view: ResultView, arm: str) -> str:
    own = view.metric.variants[arm]
    return view.estimates(own.estimate if own.recorded is None else own.recorded)


def basis_note(view: ResultView, metrics: list[MetricResult]) -> str:
    """For a table of these metrics."""
    design = view.settings.stratification
    groups = numbers.joined(design.within) if design and design.within else "groups"
    meanings = {
        "adjusted": "allow for chance differences between the arms before the test",
        "weighted": f"give the {groups} the same weights in each arm",
    }
    notes = []
    for word, meaning in meanings.items():
        labels = [metric_name(metric) for metric in metrics if basis(metric) == word]
        if labels and len(metrics) > 1:
            notes.append(f" The results for {numbers.joined(labels)} are {word}: they {meaning}.")
        elif labels:
            capped = " Both columns are after capping." * (metrics[0].cap is not None)
            notes.append(f" {word.capitalize()} figures {meaning}.{capped}")
    return "".join(notes)


def noise_note(view: ResultView) -> str:
    """What capping and covariates did for the metric's precision."""
    metric, saved, notes = view.metric, view.metric.variance_saved, []
    if metric.cap is not None:
        cut = saved.get("cap", 0)
        removed = f", which removed {numbers.chance(cut)} of the variance" if cut > 0 else ""
        notes.append(f"Values above {view.value(metric.cap)} were capped in every arm{removed}.")
    if "cuped" in saved:
        notes.append(_saving(view, saved["cuped"]))
    return " ".join(notes)


def _saving(view: ResultView, share: float) -> str:
    adjusting = "Adjusting for what was known before the test (CUPED)"
    if share < _NOTICEABLE:
        return f"{adjusting} saved next to nothing."
    whole = "the variance" if view.metric.cap is None else "what remained"
    removed = f"{adjusting} removed {numbers.chance(share)} of {whole}."
    if share > 1 - _NOTICEABLE:
        return removed
    closed = 1 - view.waiting / view.size  # of the units' windows
    further = closed * share / (1 - share)  # variance falls in step with size
    days = round(further * _days_of_entry(view))
    time = f", or {numbers.counted(days, 'more day')}" if days else ""
    if further * view.size < _FEW:
        return removed
    size = f"{numbers.about(further * view.size)} more {view.settings.units}"
    return f"{removed} Without it, the same precision would take {size}{time}."


def _days_of_entry(view: ResultView) -> int:
    """Over how many days the units arrived. Their events may run on for longer."""
    if not (period := view.result.period):
        return 0
    last = str(view.metric.timeline[-1].at) if view.metric.timeline else period.last
    return numbers.days_spanned(period.first, last)
