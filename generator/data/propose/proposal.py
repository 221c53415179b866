"""A first definition for a data file: which columns look like the arm, the unit and the metrics."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from generator.data.guards.repeated_units import looks_like_id
from generator.data.plan import ColumnNeeds
from generator.data.propose.profiles import Profile, profile_columns
from generator.data.read.files import shown_path
from generator.data.read.local import open_files
from generator.definition.schema import Data, Experiment
from generator.model.limits import MAX_ARMS
from generator.names import find, listed
from generator.problems import Problem, ProblemError

_ARM = re.compile(r"variant|variation|\barm\b|group|version|treatment|bucket|condition|\bcell\b")
_CONTROL = re.compile(r"(?i)(?<![a-z])(control|ctrl|original|baseline|kontroll|contrôle)")
_SIZE = re.compile(r"\b(size|n|users|visitors|impressions|sessions|sent|recipients|units|visits)\b")
_BEFORE = re.compile(r"\b(pre|prior|before|previous|age|year|week|month|hour|index|row|zip)\b")
_MONEY = re.compile(r"\b(revenue|cost|spend|spent|amount|value|umsatz|kosten)\b")
_DELAY = re.compile(r"\b(latency|load|ms)\b")
_EVENT = re.compile(r"\b(event|action|outcome|status|result)\b")
_GOAL = re.compile(r"(?i)purchase|order|paid|conver|sign.?up|subscri|success|complete")
_MOST_METRICS = 8
_LEAST_MEAN_SIZE = 30


def propose(data: Data, folder: Path) -> str:
    """Front matter for the file that `data` names, in a definition that lies in `folder`."""
    bare = Experiment.model_construct(title="", metrics={}, data=data)
    needs = ColumnNeeds(frozenset(), frozenset(), ordered=True)
    with open_files(bare, data, folder, needs) as source:
        columns = profile_columns(source)
    arm = max(filter(_may_be_arm, columns), key=_fit_as_arm, default=None)
    if arm is None:
        cause = f"No column looks like the arm, with 2 to {MAX_ARMS} values and one for each unit."
        remedy = "Run `liftlog new` without --data. Then list a file for each arm under "
        remedy += "`data.arms`, or join a file of assignments with `data.tables` and `data.query`."
        raise ProblemError(Problem(cause, remedy, file=shown_path(folder / (data.path or ""))))
    return "".join(f"{line}\n" for line in _lines(data, arm, [c for c in columns if c != arm]))


def yaml_text(text: str) -> str:
    plain = re.fullmatch(r"[\w./][\w./ -]*(?<! )", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _control(arm: Profile) -> str | None:
    likely = list(filter(_CONTROL.search, arm.distinct))
    return find("control", arm.distinct) or (likely[0] if len(likely) == 1 else None)


def _may_be_arm(column: Profile) -> bool:
    """Whether a column has few values and either one for each unit or an arm-like name."""
    telling = _control(column) or _ARM.search(column.words)
    return len(column.distinct) > 1 and bool(telling or not column.varies)


def _fit_as_arm(column: Profile) -> tuple[bool, bool, bool, int]:
    named = bool(_ARM.search(column.words))
    return bool(_control(column)), named, column.is_category, -len(column.distinct)


def _lines(data: Data, arm: Profile, others: list[Profile]) -> Iterator[str]:
    if control := _control(arm):
        yield f"control: {yaml_text(control)}"
    else:
        yield f"# control: {yaml_text(arm.distinct[0])}  # name it: one of {listed(arm.distinct)}"
    yield "data:"
    for key, value in data.model_dump(exclude_defaults=True).items():
        yield f"  {key}: {yaml_text(value)}"
    yield f"  variant: {yaml_text(arm.name)}  # the column that names the arm"
    unit = next((column for column in others if column.is_unit), None)
    date = next((column for column in others if column.is_date), None)
    size = None if unit else _size(arm, date, others)
    for key, column, meaning in (
        ("size", size, "each row is a total over this many units"),
        ("unit_id", unit, "rows with the same id are one unit"),
        ("date", date, "adds the result over time"),
    ):
        if column:
            yield f"  {key}: {yaml_text(column.name)}  # {meaning}"
    yield "metrics:  # the first decides the verdict; remove those you do not need"
    outcomes = [c for c in others if c != size and not _BEFORE.search(c.words)]
    metrics = _total_metrics(outcomes, size) if size else _unit_metrics(outcomes)
    yield from [f"  {line}" for line in islice(metrics, _MOST_METRICS)] or [
        "  # outcome: {type: rate, success: [bought]}  # name the outcome's column"
    ]
    if groups := [c for c in others if c.is_category and not (c.varies or _goal(c))]:
        yield f"# segments: [{', '.join(yaml_text(column.name) for column in groups)}]"


def _size(arm: Profile, date: Profile | None, others: list[Profile]) -> Profile | None:
    """The column of sizes, found by its name or by there being one row an arm and day."""
    large = [c for c in others if sum(c.whole_numbers) >= _LEAST_MEAN_SIZE * len(c.texts) > 0]
    large = [c for c in large if not (looks_like_id(c.name) or _MONEY.search(c.words))]
    days = len({text for text in date.texts if ":" not in text}) if date else 1
    totals = large if len(arm.texts) <= len(arm.distinct) * days else []
    unnamed = (column for column in totals if not _BEFORE.search(column.words))
    return next((c for c in large if _SIZE.search(c.words)), next(unnamed, None))


def _total_metrics(columns: list[Profile], size: Profile) -> Iterator[str]:
    for column in columns:
        counted = column.is_number and column.whole_numbers and not _MONEY.search(column.words)
        if counted and sum(column.whole_numbers) <= sum(size.whole_numbers):
            yield f"{yaml_text(column.name)}: {{type: rate}}"


def _unit_metrics(columns: list[Profile]) -> Iterator[str]:
    """A metric for each outcome column; rates first, since they give the steadier verdict."""
    for column in columns:
        if column.is_flag:
            yield _metric(column, "rate")
        elif goal := _goal(column):
            source = f"column: {yaml_text(column.name)}, success: {yaml_text(goal)}"
            yield f"{yaml_text(goal)}: {{type: rate, {source}}}"
    for column in columns:
        if column.is_number and not column.is_flag:
            yield _metric(column, "mean")


def _metric(column: Profile, kind: str) -> str:
    start = f"{yaml_text(column.name)}: {{type: {kind}"
    if kind == "mean" and _DELAY.search(column.words):
        return f"{start}, per_unit: mean, better: lower}}"
    if column.mostly_blank and (len(column.distinct) == 1 or _MONEY.search(column.words)):
        return f"{start}, blank: zero}}  # `blank: missing` leaves out units with no value"
    return f"{start}}}"


def _goal(column: Profile) -> str | None:
    """In a column of events or outcomes, the one that sounds like success."""
    is_outcome = column.is_category and _EVENT.search(column.words)
    return next(filter(_GOAL.match, column.distinct), None) if is_outcome else None
