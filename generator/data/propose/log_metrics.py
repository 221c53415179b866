"""The metrics that event logs hold: whether each event happened, and the values beside it."""

from collections.abc import Iterator, Sequence

from generator.data.parse.column_names import words_of
from generator.data.propose import metrics, words
from generator.data.propose.choices import Candidate
from generator.data.propose.logs import ProposedLog, event_kind
from generator.data.propose.metrics import OutcomeColumn
from generator.data.propose.model import ProposedMetric, Value
from generator.data.propose.profiles import Profile


def log_outcomes(logs: Sequence[ProposedLog]) -> list[OutcomeColumn]:
    found: dict[str, OutcomeColumn] = {}
    for log in logs:
        for outcome in _outcomes(log):
            metric = outcome.metric
            if metric.name in found:
                metric.name = outcome.evidence.value = f"{log.name}_{metric.name}"
            metric.keys = {"type": metric.keys["type"], "from": log.name} | metric.keys
            if words.HARM.search(words_of(metric.name)):
                metric.keys["better"] = "lower"
            if log.weeks_before:
                metric.keys["lookback"] = f"{7 * log.weeks_before} days"
            found[metric.name] = outcome
    return list(found.values())


def _outcomes(log: ProposedLog) -> Iterator[OutcomeColumn]:
    kind = event_kind(log.columns)
    if words.GOAL.search(words_of(log.name)) and not (kind and kind.is_named(words.EVENT)):
        kind = None  # every kind of order is an order
    if kind:
        for value in kind.values:
            yield _happened(value, {"type": "rate", "column": kind.name, "success": value})
    else:
        yield _happened(log.name, {"type": "rate"})
    each = f"{log.name}_each"
    count = ProposedMetric(each, {"type": "count"}, "its rows for each unit")
    if not log.has_exposures:
        yield OutcomeColumn(Profile(each, []), count, Candidate(each))
    for column in (c for c in log.columns if c.is_number or c.is_flag):
        if metrics.never_a_metric(column) or metrics.is_fixed_before(column):
            continue
        evidence = Candidate(name := words.PROPERTIES.sub("", column.name))
        metrics.weigh_name(evidence, name)
        keys: dict[str, Value] = {"type": "rate" if column.is_flag else "mean"}
        keys["column"] = column.name
        if column.is_named(words.AVERAGED) and not column.is_flag:
            keys["per_unit"] = "mean"
        metric = ProposedMetric(name, keys)
        cells = zip(kind.cells, column.numbers, strict=True) if kind else ()
        if len({event for event, number in cells if abs(number) > 0}) > 1:
            evidence.points = 0  # a cart's value is no revenue
            metric.why = "several kinds of event have one: choose with `keep` on the log"
        yield OutcomeColumn(column, metric, evidence)


def _happened(name: str, keys: dict[str, Value]) -> OutcomeColumn:
    evidence = Candidate(name)
    metrics.weigh_name(evidence, name)
    evidence.weigh(True, 1, "it happened or did not")
    return OutcomeColumn(Profile(name, []), ProposedMetric(name, keys), evidence)
