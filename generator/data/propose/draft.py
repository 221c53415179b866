"""A proposal while its keys are being chosen, with the columns that have no part in it yet."""

from generator.data.parse.column_names import words_of
from generator.data.propose import metrics, units
from generator.data.propose.choices import Ask, Candidate, KeyAnswer, KeyQuestion, choose, is_clear
from generator.data.propose.model import Given, Proposal
from generator.data.propose.profiles import Profile
from generator.data.propose.tables import ProfiledTable
from generator.data.propose.units import NONE
from generator.names import find, fold, suggest
from generator.problems import Key, Problem, ProblemError


class Draft:
    def __init__(self, table: ProfiledTable, given: Given, ask: Ask | None) -> None:
        self.table, self.given, self.ask = table, given, ask
        self.columns = {column.name: column for column in table.columns}
        records = metrics.survey_records(table.columns)
        self.free = [column for column in table.columns if column not in records]
        self.proposal = Proposal(table.source, dict(table.answers))

    def take(self, key: Key, answer: KeyAnswer) -> Profile | None:
        """Records an answer, and gives the column that it names."""
        self.proposal.answers[key] = answer
        column = self.columns.get(answer.value)
        self.free = [other for other in self.free if other is not column]
        return column

    def choose(self, key: Key, text: str, found: list[Candidate], *, sure: bool) -> Profile | None:
        question = KeyQuestion(text, found, [column.name for column in self.free])
        return self.take(key, choose(question, self.ask, sure=sure))

    def named(self, name: str, option: str) -> Profile:
        """The column that the user gave in an option."""
        alike = (c.name for c in self.table.columns if c.words == words_of(name))
        if (found := find(name, self.columns) or next(alike, None)) is None:
            cause = f"The data has no column '{name}' for {option}."
            raise ProblemError(Problem(cause, suggest(name, self.columns)))
        return self.columns[found]

    def without_metrics(self, found: list[Candidate]) -> list[Candidate]:
        return [candidate for candidate in found if not find(candidate.value, self.given.metrics)]

    def likely_unit(self) -> Profile | None:
        if (name := self.given.unit_id) is not None:
            return None if fold(name) == NONE else self.named(name, "--unit-id")
        found = units.unit_candidates(self.free)
        return self.columns[found[0].value] if is_clear(found[:1]) else None
