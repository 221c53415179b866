"""Which columns of a table of units are outcomes, and how each is to be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from generator.data.parse.column_names import words_of
from generator.data.parse.numbers import is_yes_or_no
from generator.data.propose import words
from generator.data.propose.association import are_related, follows_from
from generator.data.propose.choices import Candidate, KeyQuestion, is_clear, ranked
from generator.data.propose.model import ProposedMetric
from generator.data.propose.profiles import Profile
from generator.data.sql import identifier

_MOST_OUTCOMES = 12  # the values of a column of text
_UNIX_2001 = 1e9
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d.*")
_KINDS = (
    (words.MAIN_GOAL, 7.0, "its name is that of a goal"),
    (words.GOAL, 6.0, "its name is that of a goal"),
    (words.MONEY, 4.5, "its name is that of money"),
    (words.RESPONSE, 3.5, "its name is that of a response"),
    (words.MEASURE, 2.0, "its name is that of a measurement"),
)


@dataclass
class OutcomeColumn:
    """A column as a metric, with the evidence that it should decide."""

    column: Profile
    metric: ProposedMetric
    evidence: Candidate
    success: KeyQuestion | None = None  # where the words do not say which value counts


def never_a_metric(column: Profile) -> bool:
    """Whether a column is a row number, an id, a place or a time."""
    if column.is_row_number or column.is_id or column.is_named(words.ROW_NUMBER):
        return True
    if column.is_count and column.is_named(words.WHEN) and min(column.known_numbers) > _UNIX_2001:
        return True
    happened = column.is_flag and column.is_named(words.GOAL, words.RESPONSE, words.MEASURE)
    if column.is_named(words.CALENDAR, words.PLACE):
        return not (happened or _marks_an_event(column))
    return bool(words.PERSON.fullmatch(column.words) or words.CLUSTER.fullmatch(column.words))


def survey_records(columns: Sequence[Profile]) -> list[Profile]:
    """The columns that a survey tool adds to its exports, such as Progress and Finished."""
    is_survey = any(column.is_named(words.SURVEY_ID) for column in columns)
    return [column for column in columns if is_survey and column.is_named(words.SURVEY_RECORD)]


def is_fixed_before(column: Profile) -> bool:
    if column.is_named(words.BEFORE, words.SURELY_TRAIT):
        return True
    named_outcome = column.is_named(words.GOAL, words.MONEY, words.RESPONSE, words.MEASURE)
    return column.is_named(words.TRAIT) and (not named_outcome or column.is_text)


def weigh_name(evidence: Candidate, name: str) -> None:
    for kind, points, reason in _KINDS:
        if kind.search(words_of(name)):
            evidence.weigh(True, points, reason)
            return


def unit_outcomes(
    columns: Sequence[Profile], arm: Profile, unit: Profile | None
) -> list[OutcomeColumn]:
    """The columns that could be outcomes."""
    possible = [c for c in columns if not never_a_metric(c) and not is_fixed_before(c)]
    found = []
    for column in possible:
        named = column.is_named(words.GOAL, words.RESPONSE, words.MEASURE)
        if follows_from(column, arm) and (column.is_text or not named):
            continue  # it describes the arm
        if outcome := unit_outcome(column, columns, unit):
            outcome.evidence.weigh(column.is_named(words.ARM, words.GROUP), -4)
            if column.filled < 1 and are_related(_presence(column), arm):
                outcome.metric.blank = None  # blanks that depend on the arm need a person's word
            found.append(outcome)
    return [
        o for o in found if len(o.column.counts) > 1 or (o.evidence.points > 1 and not o.success)
    ]


def unit_outcome(
    column: Profile, columns: Sequence[Profile], unit: Profile | None
) -> OutcomeColumn | None:
    """The column as a metric, if it can be read as one."""
    evidence = Candidate(column.name)
    weigh_name(evidence, column.name)
    outcome = OutcomeColumn(column, ProposedMetric(column.name, {"type": "rate"}), evidence)
    keys = outcome.metric.keys
    if column.is_flag:
        evidence.weigh(True, 1 if evidence.points > 5 else 0.5, "it is a yes or a no")
    elif column.is_number and not column.is_date:
        keys["type"] = "mean"
        if unit and not unit.is_unique and not _adds_up(column, unit):
            keys["per_unit"] = "mean"
        evidence.weigh(column.is_named(words.MONEY) and evidence.points > 5, 4.5 - evidence.points)
    elif _marks_an_event(column):
        name = words.WHEN.sub("", column.words).split()
        outcome.metric.name = evidence.value = "_".join(["had", *name])
        outcome.metric.derived = f"{identifier(column.name)} IS NOT NULL"
        evidence.weigh(True, 0.5, "only some rows have one")
        return outcome
    elif column.is_text and len(column.counts) <= _MOST_OUTCOMES:
        _read_success(outcome)
    else:
        return None
    if words.HARM.search(words_of(f"{column.name} {keys.get('success', '')}")):
        keys["better"] = "lower"
    if column.filled < 1 and _blank_is_zero(column, columns, unit):
        keys["blank"] = "zero"
    elif column.is_text or 0 in column.known_numbers or column.is_named(words.AVERAGED):
        outcome.metric.blank = "missing"  # since the file writes its zeros out, or has none
    return outcome


def _marks_an_event(column: Profile) -> bool:
    """Whether it holds the time of an outcome, in the rows that had one."""
    timed = column.is_date or all(map(_TIME_OF_DAY.fullmatch, column.counts))
    return timed and 0 < column.filled < 0.95 and column.is_named(words.GOAL, words.RESPONSE)


def _adds_up(column: Profile, unit: Profile) -> bool:
    """Whether a unit's rows hold parts of its value, and not repeats or measurements of it."""
    if column.is_named(words.AVERAGED) or column.share_fixed_by(unit) == 1:
        return False
    return column.is_named(words.GOAL, words.MONEY, words.RESPONSE, words.MEASURE)


def _read_success(outcome: OutcomeColumn) -> None:
    column, evidence, metric = outcome.column, outcome.evidence, outcome.metric
    values = _success_candidates(column)
    best, clear = values[0], is_clear(values)
    metric.keys["success"] = best.value
    is_event = column.is_named(words.EVENT)
    if is_event and clear and not evidence.points:
        weigh_name(evidence, best.value)
    evidence.weigh(is_event and evidence.points < 3, 3 if clear else 2, "it records what happened")
    if clear:
        evidence.weigh(True, 1 if evidence.points else 2, f"{best.value} counts as a success")
        if is_event and not is_yes_or_no(words_of(best.value).rpartition(" ")[2]):
            metric.name = evidence.value = best.value
            metric.keys = {"type": "rate", "column": column.name, "success": best.value}
    else:
        evidence.weigh(not evidence.points, -1)
        evidence.weigh(len(column.counts) > 2 and not is_event, -evidence.points * 0.7)
        outcome.success = KeyQuestion(f"Which value of {column.name} is a success?", values)


def _success_candidates(column: Profile) -> list[Candidate]:
    denied = column.values_like(words.NEGATION)
    found = []
    for value in column.values:
        found.append(success := Candidate(value))
        name = words_of(value)
        if value not in denied:
            success.weigh(words.SUCCESS.search(name), 5, "it sounds like one")
            success.weigh(words.MAYBE_SUCCESS.search(name), 3, "it sounds like one")
            # 'Stroke' and 'no stroke' show what happened, but not whether it is wanted.
            known = words.RESPONSE.search(name) or words.HARM.search(name)
            is_denied = denied and len(column.counts) == 2
            success.weigh(is_denied, 3 if known else 2, "the other value denies it")
    return ranked(found)


def _blank_is_zero(column: Profile, columns: Sequence[Profile], unit: Profile | None) -> bool:
    """Whether a value is written only where something happened."""
    if column.is_text:
        return len(column.counts) == 1 or (column.filled < 0.5 and column.is_named(words.EVENT))
    if column.is_flag:
        return set(column.known_numbers) == {1}
    if not column.is_named(words.MONEY, words.SUCCESS) or 0 in column.known_numbers:
        return False
    presence = _presence(column)
    flags = (c for c in columns if c is not column and 1 < len(c.counts) <= _MOST_OUTCOMES)
    in_log = unit is not None and not unit.is_unique and column.is_named(words.MONEY)
    return in_log or column.filled < 0.5 or any(follows_from(presence, flag) for flag in flags)


def _presence(column: Profile) -> Profile:
    return Profile("", [str(cell is not None) for cell in column.cells])


def in_order(outcomes: Sequence[OutcomeColumn]) -> list[OutcomeColumn]:
    """Best first. Of a series such as retention_1 and retention_7, the last is the one to judge."""
    series: dict[str, list[OutcomeColumn]] = {}
    for outcome in outcomes:
        if outcome.column.is_named(words.GOAL, words.RESPONSE, words.MONEY):
            series.setdefault(re.sub(r"\d+", "#", outcome.column.words), []).append(outcome)
    for members in (members for members in series.values() if len(members) > 1):
        last = max(members, key=lambda o: [*map(int, re.findall(r"\d+", o.column.words))])
        last.evidence.weigh(True, 0, "it is the last of its series")
        for outcome in members:
            outcome.evidence.weigh(outcome is not last, -1)
    return sorted(outcomes, key=lambda outcome: -outcome.evidence.points)
