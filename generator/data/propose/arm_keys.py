"""Chooses the keys that say what is compared: the test, the arm and the control."""

from generator.data.propose import arms, units
from generator.data.propose.choices import (
    GIVEN,
    Candidate,
    KeyAnswer,
    KeyQuestion,
    choose,
    is_clear,
    ranked,
)
from generator.data.propose.draft import Draft
from generator.data.propose.profiles import Profile
from generator.model.limits import MAX_ARMS
from generator.names import find, listed, suggest
from generator.problems import Problem, ProblemError


def choose_test_and_arm(draft: Draft) -> tuple[Profile | None, Profile | None]:
    """A collection's column, if any, and the arm's, unless each row is an arm."""
    arm = draft.table.arm
    if draft.given.variant:
        arm = draft.named(draft.given.variant, "--variant")
        draft.take(("data", "variant"), KeyAnswer(arm.name, GIVEN))
    draft.free = [column for column in draft.free if column is not arm]
    unit = draft.likely_unit()
    for candidate in units.test_candidates(draft.free):
        test = draft.columns[candidate.value]
        found = [] if arm else _arm_candidates(draft, unit, test)
        holds_arms = arm.share_fixed_by(test) < 0.5 if arm else is_clear(found)
        by_row = not arm and not unit and units.rows_may_be_arms(test)
        if holds_arms or (by_row and units.size_candidates(draft.free, None)):
            draft.take(("collection", "id"), KeyAnswer(test.name, candidate.why))
            return test, arm or (_choose_arm(draft, found) if holds_arms else None)
    return None, arm or _choose_arm(draft, _arm_candidates(draft, unit, None))


def _arm_candidates(draft: Draft, unit: Profile | None, test: Profile | None) -> list[Candidate]:
    found = draft.without_metrics(arms.arm_candidates(draft.free, unit, test))
    for candidate in found if (control := draft.given.control) else ():
        has_it = find(control or "", draft.columns[candidate.value].values)
        candidate.weigh(has_it, 3, "it holds the control that you named")
    return ranked(found)


def _choose_arm(draft: Draft, found: list[Candidate]) -> Profile | None:
    if not is_clear(found) and (lone := arms.lone_arm(draft.free)):
        cause = f"This file holds one arm: {lone.name} is {listed(lone.values)} in every row."
        remedy = "Give one file for each arm, like --data control.csv new.csv. "
        raise _refusal(cause, remedy + "Or name the arm's column with --variant.")
    if not found:
        cause = f"No column has 2 to {MAX_ARMS} values that could be arms."
        remedy = "If this file holds one arm, give one file for each: --data old.csv new.csv."
        raise _refusal(cause, remedy)
    text = "Which column names the arm?"
    return draft.choose(("data", "variant"), text, found, sure=is_clear(found))


def choose_control(draft: Draft, arm: Profile | None, test: Profile | None) -> None:
    answers, name = draft.proposal.answers, draft.given.control
    if arm is None:
        if name:
            cause = "Each row is an arm with no name, so --control cannot choose one."
            raise _refusal(cause, "Name the arm's column with --variant.")
        answers["baseline",] = KeyAnswer("first", "each test's first row is its control")
        return
    if len(arm.values) < 2 or (len(arm.values) > MAX_ARMS and not test):
        cause = f"A test has 2 to {MAX_ARMS} arms, and {arm.name} has {len(arm.values):,}."
        raise _refusal(cause, "Name another column, or give one file for each arm.")
    if name:
        if (control := find(name, arm.values)) is None:
            cause = f"{'The plan' if draft.given.planned else '--control'} names '{name}' as "
            cause += f"the control, which is not a value of {arm.name}."
            raise ProblemError(Problem(cause, suggest(name, arm.values)))
        answers["control",] = KeyAnswer(control, GIVEN)
        return
    found = arms.control_candidates(arm.values, arm.name)
    if test and 2 * arm.counts[found[0].value] < len(test.counts):
        answers["baseline",] = KeyAnswer("first", "the tests share no control")
        return
    guessed = ("data", "variant") in draft.proposal.questions
    question = KeyQuestion("Which arm is the control?", found)
    answers["control",] = choose(question, draft.ask, sure=is_clear(found) and not guessed)


def choose_label(draft: Draft, test: Profile) -> None:
    texts = [c for c in draft.free if c.is_text and not c.is_id and c.share_fixed_by(test) < 1]
    if label := max(texts, key=lambda column: len(column.counts), default=None):
        draft.take(("collection", "title"), KeyAnswer(label.name))
        draft.take(("collection", "label"), KeyAnswer(label.name, "it differs between arms"))


def _refusal(cause: str, remedy: str) -> ProblemError:
    return ProblemError(Problem(cause, remedy))
