"""A table as text, and the cells and notes that several tables share."""

from collections.abc import Iterable, Sequence

from generator.model.frozen import Frozen
from generator.model.results import Comparison, Effect, Estimate, Interval
from generator.text import numbers
from generator.text.view import ResultView, with_interval


class Cell(Frozen, frozen=True):
    text: str
    detail: str = ""
    tone: str = ""  # "better", "worse" or "caution"; the words always say so too


class Table(Frozen, frozen=True):
    caption: str
    columns: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    note: str = ""


def arm_cell(view: ResultView, name: str) -> Cell:
    label = view.result.arms[name].label
    marked = name == view.result.control and label.casefold() != view.reference
    return Cell(label, view.reference if marked else "")


def ranged(style: numbers.Format, value: float | None, interval: Interval | None) -> Cell:
    return Cell(*with_interval(style, value, interval))


def tone_of(found: Comparison | Effect) -> str:
    return "" if found.outcome == "unclear" else found.outcome


def reasons_missing(records: Iterable[Estimate | Comparison | Effect], *fields: str) -> str:
    """Why figures in these fields are missing, each reason once."""
    reasons = (record.unavailable.get(field) for record in records for field in fields)
    distinct = " ".join(dict.fromkeys(filter(None, reasons)))
    return distinct and f" {numbers.UNAVAILABLE}: {distinct}"
