"""Notices a table that counts the units with each outcome, whose rows would pass for units."""

from collections import Counter

from generator.data.parse.column_names import FREQUENCY, looks_like_id, words_of
from generator.data.parse.numbers import likely_value
from generator.data.reduce.rows import Rows
from generator.data.reduce.summaries import RawSummary
from generator.data.source import Column
from generator.data.sql import row_for_each_unit, select
from generator.problems import Problem, ProblemError

_MOST_ROWS = 10_000
_MOST_COLUMNS = 12
_LEAST_ROWS_PER_GROUP = 1.5  # a group in which nobody converted may lack that row

CellsByColumn = dict[Column, list[str]]


def refuse_count_table(rows: Rows, summaries: list[RawSummary]) -> None:
    plan, columns = rows.plan, rows.source.columns
    size = sum(summary.counts["analysed"] for summary in summaries)
    if plan.size or plan.data.unit_id or not 2 < size <= _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        return
    used = {plan.arm, plan.test, plan.date, plan.cluster, *plan.segments.values(), *plan.strata}
    used |= {field.column for field in plan.fields}
    if not (unused := [c for c in columns if c not in used and not looks_like_id(c.name)]):
        return
    texts = select({f"v{n}": column.text for n, column in enumerate(columns)}, rows.analysed)
    records = list(rows.source.fetch(texts))
    cells = {c: [(r[f"v{n}"] or "").strip() for r in records] for n, c in enumerate(columns)}
    # A share beside each count is no label of its row.
    cells = {c: own for c, own in cells.items() if c not in unused or not _are_shares(own)}
    outcome, is_rate = plan.measures[0].y.column, plan.measures[0].metric.kind.is_rate
    for column in (column for column in unused if column in cells):
        counts = [likely_value(text) for text in cells[column] if text]
        if not counts or any(count is None or count < 0 for count in counts):
            continue
        is_named = FREQUENCY.search(words_of(column.name))
        largest = max(count or 0 for count in counts)
        is_large = largest > 1 if is_named else is_rate and largest > 2 * size
        if is_large and _has_a_row_for_each_outcome(cells, outcome, column):
            raise ProblemError(_question(outcome, column, is_rate))


def _are_shares(texts: list[str]) -> bool:
    return all("%" in text or 0 <= (likely_value(text) or -1) < 1 for text in texts)


def _has_a_row_for_each_outcome(cells: CellsByColumn, outcome: Column, count: Column) -> bool:
    """Rows of units either repeat an outcome among like rows, or have an id that parts them."""
    labels = [own for column, own in cells.items() if column not in (outcome, count)]
    groups, outcomes = list(zip(*labels, strict=True)), cells[outcome]
    is_once = max(Counter(zip(groups, outcomes, strict=False)).values(), default=0) == 1
    most = len(outcomes) / _LEAST_ROWS_PER_GROUP
    return is_once and len(set(groups)) <= most and len(set(outcomes)) <= most


def _question(outcome: Column, count: Column, is_rate: bool) -> Problem:
    cause = f"Each arm has a row for each '{outcome.name}', as if '{count.name}' counted its units."
    fix = f"`data.size: {count.name}`, and name the outcome that counts in the metric's `success`"
    fix = fix if is_rate else f"`data.query: {row_for_each_unit(count.name)}`"
    remedy = f"If so, set {fix}. If each row is one unit, set `data.unit_id: none`."
    return Problem(cause, remedy, ("data",))
