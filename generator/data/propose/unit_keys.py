"""Chooses the keys that say what a row stands for: its unit or its size, and its cluster."""

from generator.data.propose import units, words
from generator.data.propose.choices import GIVEN, Candidate, KeyAnswer, is_clear, ranked
from generator.data.propose.draft import Draft
from generator.data.propose.profiles import Profile
from generator.data.propose.units import NONE


def choose_unit(draft: Draft, arm: Profile | None, test: Profile | None) -> Profile | None:
    key = ("data", "unit_id")
    if draft.given.unit_id:
        unit = draft.likely_unit()
        return draft.take(key, KeyAnswer(unit.name if unit else NONE, GIVEN))
    if not arm or not (found := units.unit_candidates(draft.free, arm, test)):
        return None
    # Between columns that are all different in every row, nothing hangs on the choice.
    rivals = [found[0], *(c for c in found[1:] if not draft.columns[c.value].is_unique)]
    found = ranked([*found, Candidate(NONE, 2.5, ["each row is a unit of its own"])])
    return draft.choose(key, "Which column identifies a unit?", found, sure=is_clear(rivals))


def choose_size(
    draft: Draft, arm: Profile | None, counted: tuple[Profile, Profile] | None
) -> Profile | None:
    key = ("data", "size")
    if counted:
        return draft.take(key, KeyAnswer(counted[1].name, "it counts each arm's outcomes"))
    unit = draft.proposal.answers.get(("data", "unit_id"))
    if unit and unit.value != NONE:
        column = draft.columns[unit.value]
        if draft.given.unit_id or column.is_named(words.PERSON):
            return None
    found = units.size_candidates([*filter(None, [arm]), *draft.free], arm)
    if not (found := draft.without_metrics(found) if arm else found):
        return None
    sure = not arm or is_clear(found[:1])
    found.append(Candidate(NONE, reasons=["each row is one unit"]))
    size = draft.choose(key, "Which column counts the units in a row?", found, sure=sure)
    if not size:
        del draft.proposal.answers[key]
    return size


def choose_cluster(draft: Draft, arm: Profile, unit: Profile | None, size: Profile | None) -> None:
    found = units.cluster_candidates(draft.free, arm, unit)
    sure = is_clear(found[:1])
    if not found or (size and not sure):
        return
    found.append(Candidate(NONE, reasons=["units were assigned one by one"]))
    text = "Were units assigned in groups, and by which column?"
    draft.choose(("data", "cluster"), text, found, sure=sure)
