"""Weighing the candidates for a key, and asking where none is clearly right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

# Evidence is in points. A candidate is taken unasked when it has enough and is well ahead.
ENOUGH = 3.0
CLEAR_LEAD = 2.0
_MOST_OFFERED = 6
GIVEN = "as you said"


@dataclass
class Candidate:
    value: str
    points: float = 0.0
    reasons: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def weigh(self, holds: object, points: float, evidence: str = "") -> None:
        if holds:
            self.points += points
            if evidence:
                (self.reasons if points >= 0 else self.doubts).append(evidence)

    @property
    def why(self) -> str:
        return ", but ".join(filter(None, map(", ".join, (self.reasons, self.doubts))))


@dataclass(frozen=True)
class KeyQuestion:
    text: str
    candidates: Sequence[Candidate]  # the best guess first
    others: Sequence[str] = ()  # further answers that are valid


@dataclass(frozen=True)
class KeyAnswer:
    value: str
    why: str = ""
    open: KeyQuestion | None = None  # where nobody could be asked, so that the value is a guess


Ask = Callable[[KeyQuestion], str]


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.points)


def is_clear(candidates: Sequence[Candidate], lead: float = CLEAR_LEAD) -> bool:
    """Whether the first of these ranked candidates can be taken without asking."""
    if not candidates or candidates[0].points < ENOUGH:
        return False
    return all(candidates[0].points - other.points >= lead for other in candidates[1:])


def choose(question: KeyQuestion, ask: Ask | None, *, sure: bool) -> KeyAnswer:
    best = question.candidates[0]
    if sure:
        return KeyAnswer(best.value, best.why)
    others = [*(candidate.value for candidate in question.candidates), *question.others]
    question = KeyQuestion(question.text, question.candidates[:_MOST_OFFERED], others)
    return KeyAnswer(ask(question)) if ask else KeyAnswer(best.value, best.why, question)
