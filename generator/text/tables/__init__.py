"""A report's tables as text, for the page and the terminal alike.

None has more than four columns, so that each fits a phone; an interval goes under its value.
"""

from generator.text.tables.arms import (
    bayesian_table,
    frequentist_table,
    losses,
    margin_table,
    results_table,
)
from generator.text.tables.cells import Cell, Table
from generator.text.tables.counts import rows_table, traffic_table
from generator.text.tables.metrics import other_scorecards, scorecard_table
from generator.text.tables.reanalyses import robustness_table, segments_table

__all__ = [
    "Cell",
    "Table",
    "bayesian_table",
    "frequentist_table",
    "losses",
    "margin_table",
    "other_scorecards",
    "results_table",
    "robustness_table",
    "rows_table",
    "scorecard_table",
    "segments_table",
    "traffic_table",
]
