"""Tells exposures from the logs of what their units did, in several tables or in one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import compress, takewhile

from generator.data.parse.column_names import words_of
from generator.data.parse.dates import read_dates
from generator.data.parse.ids import without_point
from generator.data.propose import units, words
from generator.data.propose.arms import arm_candidates
from generator.data.propose.choices import ENOUGH
from generator.data.propose.model import Given, Value
from generator.data.propose.profiles import Profile
from generator.data.propose.samples import TableSample
from generator.names import bare_name, find
from generator.problems import ProblemError

_MOST_EVENTS = 500  # the values of a column that says what happened
_LONGEST_LOOKBACK = 4  # weeks


@dataclass(frozen=True)
class ProposedLog:
    name: str
    keys: dict[str, Value]
    columns: list[Profile]  # besides its unit and its date
    weeks_before: int  # the whole weeks that it covers before the first exposure
    has_exposures: bool = False  # among its rows


@dataclass(frozen=True)
class Exposures:
    sample: TableSample
    unit: str
    date: str
    logs: list[ProposedLog]
    chosen_by: dict[str, Value] = field(default_factory=dict)  # keys under `data`


def exposures_among(
    samples: Sequence[TableSample], with_arms: Sequence[TableSample], unit_id: str | None
) -> Exposures | None:
    """The one table that assigns units, if all others are dated rows of the same units."""
    named = [s for s in with_arms if words.EXPOSURE.search(words_of(s.name))]
    if len(found := with_arms if len(with_arms) == 1 else named) != 1:
        return None
    (main,) = found
    others = [sample for sample in samples if sample is not main]
    if not others or any(sample.cells.keys() == main.cells.keys() for sample in others):
        return None
    columns = main.columns
    if not (date := _date(columns)):
        return None
    ids = [candidate.value for candidate in units.unit_candidates(columns)]
    ids += [column.name for column in columns if column.is_id]
    by_name = {bare_name(column.name): column for column in columns}
    for unit in filter(None, (by_name.get(bare_name(n)) for n in ([unit_id] if unit_id else ids))):
        logs = [_log(parts, unit, date) for parts in _by_log(others)]
        if all(logs):
            return Exposures(main, unit.name, date.name, list(filter(None, logs)))
    return None


def exposures_within(sample: TableSample, given: Given) -> Exposures | None:
    """Where one log holds all events, and those of exposure alone name an arm."""
    columns = sample.columns
    kind, date = event_kind(columns), _date(columns)
    sparse = [c for c in columns if c.filled < 1 and find(c.name, [given.variant or c.name])]
    if not (kind and date and sparse):
        return None
    found = arm_candidates(sparse)
    if not found or (found[0].points < ENOUGH and not given.variant):
        return None
    arm = next(column for column in sparse if column.name == found[0].value)
    with_arm = Counter(event for event, name in zip(kind.cells, arm.cells, strict=True) if name)
    naming = [event for event in kind.values if 2 * with_arm[event] > kind.counts[event]]
    telling = {*kind.values_like(words.EXPOSURE), *kind.values_like(words.TEST)}
    exposing = [event for event in naming if event in telling or len(naming) == 1]
    ids = [given.unit_id] if given.unit_id else [c.value for c in units.unit_candidates(columns)]
    named = (c for name in ids for c in columns if bare_name(c.name) == bare_name(name))
    unit = next((column for column in named if not column.is_unique), None)
    if not (exposing and unit) or len(naming) == len(kind.values):
        return None

    def rows(*, exposed: bool) -> TableSample:
        kept = [(event in exposing) == exposed for event in kind.cells]
        cells = {name: list(compress(own, kept)) for name, own in sample.cells.items()}
        return replace(sample, cells={name: own for name, own in cells.items() if any(own)})

    main = rows(exposed=True)
    exposed = _date(main.columns)
    if not (exposed and (log := _log([rows(exposed=False)], unit, exposed))):
        return None
    log = replace(log, name="events", has_exposures=True)
    return Exposures(main, unit.name, exposed.name, [log], {"keep": {kind.name: exposing}})


def event_kind(columns: Sequence[Profile]) -> Profile | None:
    """The column that says what happened."""
    kinds = [c for c in columns if c.is_text and c.is_named(words.EVENT_KIND)]
    kinds = [c for c in kinds if len(c.counts) <= _MOST_EVENTS]
    return min(kinds, key=lambda column: len(column.counts) == 1, default=None)


def _by_log(samples: Sequence[TableSample]) -> list[list[TableSample]]:
    """Files like orders_01 and orders_02, or orders_jan and orders_feb, are parts of one log."""
    logs: dict[tuple[str | None, ...], list[TableSample]] = {}
    for sample in samples:
        logs.setdefault((_stem(sample.name), sample.sheet, *sample.cells), []).append(sample)
    return list(logs.values())


def _stem(name: str) -> str:
    return "_".join(words.SERIAL.sub("", words_of(name)).split()) or "events"


def _log(parts: list[TableSample], unit: Profile, exposed: Profile) -> ProposedLog | None:
    columns = parts[0].columns
    date, own = _date(columns), _same_unit(columns, unit)
    if not (date and own):
        return None
    keys = parts[0].source | {"date": date.name}
    if len(parts) > 1:
        keys["path"] = _glob([part.path for part in parts])
    if bare_name(own.name) != bare_name(unit.name):
        keys["unit_id"] = own.name
    starts, weeks = (_earliest(date), _earliest(exposed)), 0
    if starts[0] and starts[1]:
        weeks = min(max((starts[1].date() - starts[0].date()).days // 7, 0), _LONGEST_LOOKBACK)
    others = [column for column in columns if column not in (date, own)]
    return ProposedLog(_stem(parts[0].name), keys, others, weeks)


def _glob(paths: list[str]) -> str:
    def shared_start(texts: list[str]) -> str:
        places = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        return "".join(letters[0] for letters in places)

    start = shared_start(paths)
    return f"{start}*{shared_start([path[len(start) :][::-1] for path in paths])[::-1]}"


def _same_unit(columns: list[Profile], unit: Profile) -> Profile | None:
    """The column with the unit's name, or else an id that shares values with it."""
    if namesake := next((c for c in columns if bare_name(c.name) == bare_name(unit.name)), None):
        return namesake
    known = set(map(without_point, unit.counts))
    shares = {
        column: len(known & set(map(without_point, column.counts))) / len(column.counts)
        for column in columns
        if column.counts and (column.is_id or column.is_named(words.PERSON))
    }
    # An order's number may equal a user's by chance.
    shared = [column for column, share in shares.items() if share]
    people = [c for c in shared if c.is_named(words.PERSON) or not c.is_number]
    return max(people, key=shares.__getitem__, default=None)


def _date(columns: list[Profile]) -> Profile | None:
    """When a row happened, and not when its unit signed up or the row was last updated."""

    def doubts(column: Profile) -> tuple[bool, ...]:
        is_other = column.is_named(words.BEFORE, words.TRAIT, words.JOINING, words.LATER)
        has_times = any(":" in text for text in column.counts)
        is_exposure = column.is_named(words.EXPOSURE)
        return is_other, not is_exposure, not has_times, column.is_named(words.DELIVERY)

    dates = [column for column in columns if column.is_date and column.filled > 0.5]
    return min(dates, key=doubts, default=None)


def _earliest(column: Profile) -> datetime | None:
    with suppress(ProblemError):  # the day and month may be in doubt
        moments = read_dates(column.counts, column.name, None).values()
        return min((each for each in moments if isinstance(each, datetime)), default=None)
    return None
