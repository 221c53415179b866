"""A first definition for some data files: one key after another, each weighed or asked."""

from collections.abc import Sequence
from pathlib import Path

from generator.data.parse.column_names import words_of
from generator.data.propose import ads, arms, metrics, totals, units, words
from generator.data.propose.choices import (
    GIVEN,
    Ask,
    Candidate,
    KeyAnswer,
    KeyQuestion,
    choose,
    is_clear,
    ranked,
)
from generator.data.propose.covariates import covariates_for
from generator.data.propose.logs import Exposures, log_outcomes
from generator.data.propose.metrics import OutcomeColumn
from generator.data.propose.model import Given, Proposal
from generator.data.propose.profiles import Profile
from generator.data.propose.selection import select_metrics
from generator.data.propose.tables import ProfiledTable, read_table
from generator.data.propose.trial import settle, settle_later_days
from generator.data.propose.units import NONE
from generator.model.limits import MAX_ARMS, MAX_SEGMENT_COLUMNS
from generator.names import find, fold, listed, suggest
from generator.problems import Key, Problem, ProblemError

_MOST_SEGMENT_VALUES = 20


def propose(files: Sequence[Path], folder: Path, given: Given, ask: Ask | None) -> Proposal:
    """The definition that would lie in `folder`. With nobody to ask, doubts stay open."""
    table = read_table(files, folder, given, ask)
    proposal = _Proposer(table, given, ask).proposal()
    settle(proposal, folder, given.frames, ask)
    if given.planned and ask:
        settle_later_days(proposal, table.columns, ask)
    return proposal


class _Proposer:
    def __init__(self, table: ProfiledTable, given: Given, ask: Ask | None) -> None:
        self._table, self._given, self._ask = table, given, ask
        self._columns = {column.name: column for column in table.columns}
        records = metrics.survey_records(table.columns)
        self._free = [c for c in table.columns if c not in records]  # with no part to play yet
        self._proposal = Proposal(table.source, dict(table.answers))

    def proposal(self) -> Proposal:
        test, arm = self._test_and_arm()
        self._control(arm, test)
        if arm and self._table.exposures:
            return self._with_logs(arm, self._table.exposures)
        counted = totals.counted_outcome(self._table.columns, arm) if arm else None
        unit = None if counted else self._unit(arm, test)
        size = self._size(arm, counted) if not unit or unit.is_unique else None
        if size:
            unit = None
            self._proposal.answers.pop(("data", "unit_id"), None)
        if unit and unit.is_unique and not self._given.unit_id:
            self._proposal.likely["unit_id"] = NONE
        if arm:
            self._cluster(arm, unit, size)
        if date := units.date_column(self._free, grows=bool(self._given.planned)):
            key = ("data", "date") if arm else ("collection", "date")
            self._take(key, KeyAnswer(date.name, "adds the result over time"))
        if arm and size and date and totals.seem_running(size, arm):
            self._proposal.likely["cumulative"] = "true"
        if test and not arm:
            self._label(test)
        if counted:
            outcomes = totals.count_outcome(counted[0], self._free)
        elif size:
            outcomes = totals.total_outcomes(self._free, size, dated=bool(date and arm))
        else:
            assert arm
            outcomes = metrics.unit_outcomes(self._free, arm, unit)
        spent = ads.amount_spent(self._free, size) if arm and size else None
        if spent:
            ads.weigh_results(outcomes, self._free)
        outcomes = self._metrics(metrics.in_order(outcomes), unit, size, dated=bool(date))
        if spent and size:
            self._as_ads(size, spent, outcomes, dated=bool(date))
        if arm and not size:
            self._covariates(outcomes, arm, unit)
        if arm:
            self._segments(outcomes, unit)
        return self._proposal

    def _with_logs(self, arm: Profile, exposures: Exposures) -> Proposal:
        unit = self._take(("data", "unit_id"), KeyAnswer(exposures.unit, "the events have it too"))
        self._take(("data", "date"), KeyAnswer(exposures.date, "events count from a unit's first"))
        self._cluster(arm, unit, None)
        found = [*log_outcomes(exposures.logs), *metrics.unit_outcomes(self._free, arm, unit)]
        self._segments(self._metrics(metrics.in_order(found), unit, None, dated=True), unit)
        return self._proposal

    def _take(self, key: Key, answer: KeyAnswer) -> Profile | None:
        """Records an answer, and gives the column that it names."""
        self._proposal.answers[key] = answer
        column = self._columns.get(answer.value)
        self._free = [other for other in self._free if other is not column]
        return column

    def _choose(self, key: Key, text: str, found: list[Candidate], *, sure: bool) -> Profile | None:
        question = KeyQuestion(text, found, [column.name for column in self._free])
        return self._take(key, choose(question, self._ask, sure=sure))

    def _named(self, name: str, option: str) -> Profile:
        alike = (c.name for c in self._table.columns if c.words == words_of(name))
        if (found := find(name, self._columns) or next(alike, None)) is None:
            cause = f"The data has no column '{name}' for {option}."
            raise ProblemError(Problem(cause, suggest(name, self._columns)))
        return self._columns[found]

    def _test_and_arm(self) -> tuple[Profile | None, Profile | None]:
        """A collection's column, if any, and the arm's, unless each row is an arm."""
        arm = self._table.arm
        if self._given.variant:
            arm = self._named(self._given.variant, "--variant")
            self._take(("data", "variant"), KeyAnswer(arm.name, GIVEN))
        self._free = [column for column in self._free if column is not arm]
        unit = self._likely_unit()
        for candidate in units.test_candidates(self._free):
            test = self._columns[candidate.value]
            found = [] if arm else self._arm_candidates(unit, test)
            holds_arms = arm.share_fixed_by(test) < 0.5 if arm else is_clear(found)
            by_row = not arm and not unit and units.rows_may_be_arms(test)
            if holds_arms or (by_row and units.size_candidates(self._free, None)):
                self._take(("collection", "id"), KeyAnswer(test.name, candidate.why))
                return test, arm or (self._arm(found) if holds_arms else None)
        return None, arm or self._arm(self._arm_candidates(unit, None))

    def _arm_candidates(self, unit: Profile | None, test: Profile | None) -> list[Candidate]:
        found = self._without_metrics(arms.arm_candidates(self._free, unit, test))
        for candidate in found if (control := self._given.control) else ():
            has_it = find(control or "", self._columns[candidate.value].values)
            candidate.weigh(has_it, 3, "it holds the control that you named")
        return ranked(found)

    def _without_metrics(self, found: list[Candidate]) -> list[Candidate]:
        return [candidate for candidate in found if not find(candidate.value, self._given.metrics)]

    def _likely_unit(self) -> Profile | None:
        if (name := self._given.unit_id) is not None:
            return None if fold(name) == NONE else self._named(name, "--unit-id")
        found = units.unit_candidates(self._free)
        return self._columns[found[0].value] if is_clear(found[:1]) else None

    def _arm(self, found: list[Candidate]) -> Profile | None:
        if not is_clear(found) and (lone := arms.lone_arm(self._free)):
            cause = f"This file holds one arm: {lone.name} is {listed(lone.values)} in every row."
            remedy = "Give one file for each arm, like --data control.csv new.csv. "
            raise _refusal(cause, remedy + "Or name the arm's column with --variant.")
        if not found:
            cause = f"No column has 2 to {MAX_ARMS} values that could be arms."
            remedy = "If this file holds one arm, give one file for each: --data old.csv new.csv."
            raise _refusal(cause, remedy)
        text = "Which column names the arm?"
        return self._choose(("data", "variant"), text, found, sure=is_clear(found))

    def _control(self, arm: Profile | None, test: Profile | None) -> None:
        answers, name = self._proposal.answers, self._given.control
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
                cause = f"{'The plan' if self._given.planned else '--control'} names '{name}' as "
                cause += f"the control, which is not a value of {arm.name}."
                raise ProblemError(Problem(cause, suggest(name, arm.values)))
            answers["control",] = KeyAnswer(control, GIVEN)
            return
        found = arms.control_candidates(arm.values, arm.name)
        if test and 2 * arm.counts[found[0].value] < len(test.counts):
            answers["baseline",] = KeyAnswer("first", "the tests share no control")
            return
        guessed = ("data", "variant") in self._proposal.questions
        question = KeyQuestion("Which arm is the control?", found)
        answers["control",] = choose(question, self._ask, sure=is_clear(found) and not guessed)

    def _unit(self, arm: Profile | None, test: Profile | None) -> Profile | None:
        key = ("data", "unit_id")
        if self._given.unit_id:
            unit = self._likely_unit()
            return self._take(key, KeyAnswer(unit.name if unit else NONE, GIVEN))
        if not arm or not (found := units.unit_candidates(self._free, arm, test)):
            return None
        # Between columns that are all different in every row, nothing hangs on the choice.
        rivals = [found[0], *(c for c in found[1:] if not self._columns[c.value].is_unique)]
        found = ranked([*found, Candidate(NONE, 2.5, ["each row is a unit of its own"])])
        return self._choose(key, "Which column identifies a unit?", found, sure=is_clear(rivals))

    def _size(self, arm: Profile | None, counted: tuple[Profile, Profile] | None) -> Profile | None:
        key = ("data", "size")
        if counted:
            return self._take(key, KeyAnswer(counted[1].name, "it counts each arm's outcomes"))
        unit = self._proposal.answers.get(("data", "unit_id"))
        if unit and unit.value != NONE:
            column = self._columns[unit.value]
            if self._given.unit_id or column.is_named(words.PERSON):
                return None
        found = units.size_candidates([*filter(None, [arm]), *self._free], arm)
        if not (found := self._without_metrics(found) if arm else found):
            return None
        sure = not arm or is_clear(found[:1])
        found.append(Candidate(NONE, reasons=["each row is one unit"]))
        size = self._choose(key, "Which column counts the units in a row?", found, sure=sure)
        if not size:
            del self._proposal.answers[key]
        return size

    def _cluster(self, arm: Profile, unit: Profile | None, size: Profile | None) -> None:
        found = units.cluster_candidates(self._free, arm, unit)
        sure = is_clear(found[:1])
        if not found or (size and not sure):
            return
        found.append(Candidate(NONE, reasons=["units were assigned one by one"]))
        text = "Were units assigned in groups, and by which column?"
        self._choose(("data", "cluster"), text, found, sure=sure)

    def _as_ads(
        self, size: Profile, spent: Profile, outcomes: list[OutcomeColumn], *, dated: bool
    ) -> None:
        why = "an ad platform chooses how often each arm is shown, even in its own split tests"
        self._proposal.answers["allocation",] = KeyAnswer("uncontrolled", why)
        if size.words != "reach":
            self._proposal.answers["units",] = KeyAnswer("impressions")
        counted = not outcomes[0].column.is_named(words.MONEY, words.SHARE)
        if dated and counted and not (self._given.metrics or self._given.planned):
            self._proposal.metrics.insert(1, ads.cost_per_result(spent, outcomes[0]))

    def _label(self, test: Profile) -> None:
        texts = [c for c in self._free if c.is_text and not c.is_id and c.share_fixed_by(test) < 1]
        if label := max(texts, key=lambda column: len(column.counts), default=None):
            self._take(("collection", "title"), KeyAnswer(label.name))
            self._take(("collection", "label"), KeyAnswer(label.name, "it differs between arms"))

    def _metrics(
        self, found: list[OutcomeColumn], unit: Profile | None, size: Profile | None, *, dated: bool
    ) -> list[OutcomeColumn]:
        """Chooses the metrics, and gives those in use with the deciding one first."""

        def read(column: Profile) -> OutcomeColumn | None:
            if size:
                return totals.total_outcome(column, self._free, size, dated=dated)
            return metrics.unit_outcome(column, self._free, unit)

        # Anything that can be read as a metric may be asked for, however unlikely it looks.
        records = metrics.survey_records(self._table.columns) if self._given.metrics else []
        readable = [*filter(None, map(read, [*self._free, *records])), *found]
        by_name = {o.column.name: o for o in readable} | {o.metric.name: o for o in readable}
        return select_metrics(self._proposal, found, by_name, self._given, self._ask)

    def _covariates(
        self, outcomes: list[OutcomeColumn], arm: Profile, unit: Profile | None
    ) -> None:
        measured = [outcome.column for outcome in outcomes]
        others = [column for column in self._free if column not in measured]
        for outcome in outcomes:
            first = outcome is outcomes[0]
            if names := covariates_for(outcome.column, others, arm, unit, any_=first):
                outcome.metric.keys["covariate"] = names if len(names) > 1 else names[0]

    def _segments(self, outcomes: list[OutcomeColumn], unit: Profile | None) -> None:
        self._proposal.segments = [
            column.name
            for column in self._free
            if column.is_text and 1 < len(column.counts) <= _MOST_SEGMENT_VALUES
            if column not in (outcome.column for outcome in outcomes)
            if arms.is_trait(column) and (not unit or column.share_fixed_by(unit) == 1)
        ][:MAX_SEGMENT_COLUMNS]


def _refusal(cause: str, remedy: str) -> ProblemError:
    return ProblemError(Problem(cause, remedy))
