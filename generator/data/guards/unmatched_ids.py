"""Ids that a log writes otherwise than the exposures do. Their events would pass for none."""

from collections.abc import Sequence

from generator.data.parse.ids import without_point
from generator.data.source import Column
from generator.problems import Problem, ProblemError

_KEY = ("data", "unit_id")
_LONGEST_SHOWN = 60


def no_match(exposed: Sequence[str], logged: Sequence[str], column: Column) -> Problem:
    if not logged:
        cause = f"No row that is kept has an id in column '{column.name}'."
        return Problem(cause, "Check the export, and any filter.", _KEY)
    one, other = (texts[0][:_LONGEST_SHOWN] for texts in (logged, exposed))
    cause = f"No id in column '{column.name}' belongs to a unit in the test. "
    cause += f"Its ids are like '{one}', and the test's like '{other}'."
    return Problem(cause, "Name the column that holds the same ids in `data.unit_id`.", _KEY)


def refuse_lost_zeros(exposed: Sequence[str], logged: Sequence[str], column: Column) -> None:
    """If 007 became 7 on one side, only the ids that never began with a zero would match."""
    sides = [
        [text for each in texts if (text := without_point(each.strip())).isdigit()]
        for texts in (exposed, logged)
    ]
    for padded, plain in (sides, sides[::-1]):
        zeroed = [text for text in padded if text != "0" and text.startswith("0")]
        if not zeroed or len(set(map(len, padded))) > 1:
            continue
        short = [text for text in plain if len(text) < len(zeroed[0])]
        if short and not any(text != "0" and text.startswith("0") for text in plain):
            cause = f"Ids in column '{column.name}' and the test's differ by leading zeros, "
            cause += f"as '{zeroed[0]}' and '{short[0]}' do."
            raise ProblemError(Problem(cause, "Export the ids again as text.", _KEY))
