"""Which column names the arm, and which arm is the control."""

import re
from collections.abc import Sequence

from generator.data.parse.column_names import words_of
from generator.data.propose import words
from generator.data.propose.association import are_related, follows_from, splits_evenly
from generator.data.propose.choices import Candidate, is_clear, ranked
from generator.data.propose.profiles import Profile
from generator.model.limits import MAX_ARMS
from generator.names import fold

_USUAL_ARMS = 6
_PLAIN_WORDS = {"id", "name", "label", "user", "number", "no", "code"}


def arm_candidates(
    columns: Sequence[Profile], unit: Profile | None = None, test: Profile | None = None
) -> list[Candidate]:
    """The columns that could be the arm, best first. Of two that say the same, one is left."""
    possible = {c.name: c for c in columns if c not in (unit, test) and _may_be_arm(c, test)}
    traits = [_by_unit(c, unit) for c in columns if is_trait(c) and len(c.counts) > 1]
    found = [_weighed(column, traits, unit) for column in possible.values()]
    unexplained = [c for c in found if not _is_explained(possible[c.value])]
    # A bare 0 or 1 could be anything, so it gains nothing by elimination while it has rivals.
    bare = [c for c in unexplained if possible[c.value].is_flag and c.points < 2 < len(found)]
    if len(unexplained) == 1 and not bare:
        unexplained[0].weigh(True, 2, "nothing else looks like one" * (unexplained[0].points < 4))
    elif len(texts := [c for c in unexplained if possible[c.value].is_text]) == 1:
        texts[0].weigh(True, 1)
    if not is_clear((found := ranked(found))[:1]):
        return found
    best = possible[found[0].value]
    if best.is_unique and len(best.cells) <= _USUAL_ARMS:  # each row is an arm, by any name
        return [found[0], *(c for c in found[1:] if not possible[c.value].is_unique)]
    return [found[0], *(c for c in found[1:] if not follows_from(possible[c.value], best))]


def lone_arm(columns: Sequence[Profile]) -> Profile | None:
    """A column that names the same arm in every row."""
    for column in (c for c in columns if len(c.counts) == 1 and c.filled > 0.9):
        named = column.is_named(words.ARM, words.GROUP) and not column.is_named(words.TRAIT)
        if named or column.values_like(words.CONTROL) or column.values_like(words.TREATMENT):
            return column
    return None


def control_candidates(arms: Sequence[str], column: str = "") -> list[Candidate]:
    heading = words_of(column)
    marks_control = bool(words.CONTROL.search(heading) and not words.TREATMENT.search(heading))
    yes_or_no = {"0", "0.0", "false", "no"}, {"1", "1.0", "true", "yes"}
    is_flag = all(fold(arm) in yes_or_no[0] | yes_or_no[1] for arm in arms)
    marks_treated = bool(words.TREATMENT.search(heading))
    others_treated = [arm for arm in arms if not words.TREATMENT.search(words_of(arm))]
    found = []
    for arm in arms:
        found.append(candidate := Candidate(arm))
        name = words_of(arm)
        candidate.weigh(words.CONTROL.search(name), 6, "its name says so")
        candidate.weigh(name == "control", 2)
        if is_flag and fold(arm) in yes_or_no[marks_control]:
            told = marks_control or marks_treated
            candidate.weigh(True, 3 if told else 2, f"{column} is {arm} for the untreated")
        elif not is_flag and not candidate.points:
            candidate.weigh(words.MAYBE_CONTROL.search(name), 3, "its name suggests no change")
            candidate.weigh(others_treated == [arm], 1, "the others are named as treatments")
            candidate.weigh(re.search(r"\b[a0]$", name), 1, "it comes first")
    return ranked(found)


def _may_be_arm(column: Profile, test: Profile | None) -> bool:
    if column.is_date or column.is_row_number or len(column.counts) < 2:
        return False
    if test:  # each test may name its arms in its own way
        pairs = set(zip(test.cells, column.cells, strict=True))
        return 1.5 * len(test.counts) <= len(pairs) <= MAX_ARMS * len(test.counts) and (
            len(column.counts) <= MAX_ARMS or column.is_named(words.ARM, words.GROUP)
        )
    if not column.is_number:
        return len(column.counts) <= MAX_ARMS
    repeats = 2 * len(column.counts) <= len(column.cells)
    if not column.is_named(words.ARM, words.GROUP):
        return repeats and len(column.counts) <= _USUAL_ARMS
    numbered = column.is_count and max(column.known_numbers) <= len(column.counts)
    return len(column.counts) <= (MAX_ARMS if numbered else 2 * _USUAL_ARMS * repeats)


def is_trait(column: Profile) -> bool:
    if column.is_named(words.ARM):
        return column.is_named(words.BEFORE)
    few = column.is_text and len(column.counts) <= MAX_ARMS
    if few and (len(column.values_like(words.TRAIT_VALUE)) > 1 or column.values == ["F", "M"]):
        return True
    return column.is_named(words.TRAIT, words.BEFORE, words.PLACE)


def _is_outcome(column: Profile) -> bool:
    kinds = words.GOAL, words.MONEY, words.RESPONSE, words.MEASURE, words.EVENT
    return column.is_named(*kinds) and not column.is_named(words.GROUP)


def _is_explained(column: Profile) -> bool:
    """Whether it looks like something other than an arm."""
    counted = column.is_number and len(column.counts) > 2 and not splits_evenly(column)
    counted &= not column.is_named(words.ARM, words.GROUP, words.MAYBE_ARM)
    return counted or is_trait(column) or _is_outcome(column) or column.is_named(words.CALENDAR)


def _by_unit(column: Profile, unit: Profile | None) -> Profile:
    """With one cell for each unit, since it is units that were assigned."""
    if not unit or unit.is_unique:
        return column
    return Profile(column.name, list(dict(zip(unit.cells, column.cells, strict=True)).values()))


def _weighed(column: Profile, traits: Sequence[Profile], unit: Profile | None) -> Candidate:
    arm = Candidate(column.name)
    _weigh_name(arm, column)
    _weigh_values(arm, column)
    assigned = _by_unit(column, unit)
    even = len(assigned.counts) > 1 and splits_evenly(assigned)
    arm.weigh(even and not column.is_unique, 1, "it splits the rows evenly")
    arm.weigh(column.filled < 0.7, -2, "it is often blank")
    arm.weigh(len(column.counts) > 2 * _USUAL_ARMS, -1.5, "it has many values")
    if unit and not unit.is_unique:
        arm.weigh(column.share_fixed_by(unit) < 0.5, -2, f"it changes within one {unit.name}")
    if others := [trait for trait in traits if trait.name != column.name]:
        related = next((trait for trait in others if are_related(assigned, trait)), None)
        arm.weigh(related, -1.5, f"it goes with {related.name if related else ''}")
        arm.weigh(not related, 0.5, f"it is independent of {others[0].name}")
    return arm


def _weigh_name(arm: Candidate, column: Profile) -> None:
    rest = set(words.GROUP.sub("", words.ARM.sub("", column.words)).split()) - _PLAIN_WORDS
    if column.is_named(words.ARM):
        arm.weigh(True, 3.5 if rest else 5, "its name says so")
    elif column.is_named(words.GROUP):
        arm.weigh(True, 2 if rest else 4, "its name suggests it")
    else:
        arm.weigh(column.is_named(words.MAYBE_ARM), 1.5, "its name suggests it")
        arm.weigh(words.TREATMENT.fullmatch(column.words), 1.5)
    arm.weigh(is_trait(column), -3, "it looks like a trait")
    arm.weigh(column.is_named(words.CALENDAR), -3, "it looks like a time")
    arm.weigh(_is_outcome(column) and not column.is_text, -3, "it looks like an outcome")
    arm.weigh(_is_outcome(column) and column.is_text, -1, "it may be an outcome")


def _without_the_others(column: Profile) -> str | None:
    """A value like 'No email', where the others are kinds of email."""
    for value in column.values_like(words.NEGATION):
        thing = words.NEGATION.sub("", words_of(value)).strip()
        if thing and all(thing in words_of(other) for other in column.values):
            return value
    return None


def _weigh_values(arm: Candidate, column: Profile) -> None:
    if not column.is_text:
        arm.weigh(len(column.counts) > 2 and arm.points <= 0, -1)
        return
    some = range(1, len(column.counts))
    endings = [words_of(value).rpartition(" ")[2] for value in column.values]
    if len(controls := column.values_like(words.CONTROL)) in some:
        arm.weigh(True, 5, f"it has the value {controls[0]}")
    elif sorted(endings) == list("abcdefgh"[: len(endings)]):
        arm.weigh(True, 3, "its values are lettered")
    elif len(column.counts) > 2 and (without := _without_the_others(column)):
        arm.weigh(True, 5 if is_trait(column) else 2, f"it has the value {without}")
    elif not is_trait(column) and not _is_outcome(column):
        telling = column.values_like(words.TREATMENT) + column.values_like(words.MAYBE_CONTROL)
        arm.weigh(telling, 1.5, f"it has the value {next(iter(telling), '')}")
