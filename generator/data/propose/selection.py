"""Which of the possible metrics a definition uses, and which of them decides."""

from collections.abc import Collection

from generator.data.parse.column_names import words_of
from generator.data.propose.choices import (
    ENOUGH,
    GIVEN,
    Ask,
    Candidate,
    KeyQuestion,
    choose,
    is_clear,
)
from generator.data.propose.metrics import OutcomeColumn, never_a_metric
from generator.data.propose.model import Given, Proposal
from generator.names import find, suggest
from generator.problems import Problem, ProblemError

_MOST_METRICS = 8
_CLEAR_LEAD = 1.0  # less than an arm needs, as the runner-up is an outcome too


def select_metrics(
    proposal: Proposal,
    found: list[OutcomeColumn],
    readable: dict[str, OutcomeColumn],
    given: Given,
    ask: Ask | None,
) -> list[OutcomeColumn]:
    """Records the metrics, and gives those in use with the deciding one first."""
    if given.planned:
        used = _as_planned(proposal, found, readable, given, ask)
    elif named := given.metrics:
        used = [readable[name] for name in dict.fromkeys(_known(n, readable) for n in named)]
        for outcome in used:
            outcome.metric.why, outcome.metric.asked_for = GIVEN, True
    else:
        first = _deciding(proposal, found, readable, ask)
        # A column that nothing marks as an outcome may be a trait, so it is only offered.
        others = [o for o in found if o is not first and o.evidence.points >= 1 and not o.success]
        used = [first, *others][:_MOST_METRICS]
    for outcome in used:
        if outcome.success:
            answer = choose(outcome.success, ask, sure=False)
            outcome.metric.keys["success"], outcome.metric.open = answer.value, answer.open
    rest = [outcome for outcome in found if outcome.column not in (o.column for o in used)]
    rest = [outcome for outcome in rest if outcome.evidence.points >= 0][:_MOST_METRICS]
    for outcome in rest:
        outcome.metric.used = False
    proposal.metrics = [outcome.metric for outcome in (*used, *rest)]
    return used


def _as_planned(
    proposal: Proposal,
    found: list[OutcomeColumn],
    readable: dict[str, OutcomeColumn],
    given: Given,
    ask: Ask | None,
) -> list[OutcomeColumn]:
    """The column of each planned metric: the one given in its place, or else its namesake."""
    stated = {name: m.column or m.numerator or m.mean for name, m in given.planned.items()}
    owns = {name: _alike(column or name, readable) for name, column in stated.items()}
    columns = {name: readable[own] for name, own in owns.items() if own}
    named = (readable[_known(name, readable)] for name in given.metrics)
    columns |= dict(zip(given.planned, named, strict=False))
    if (first := next(iter(given.planned))) not in columns:
        is_rate = given.planned[first].kind.is_rate
        unused = [outcome for outcome in found if outcome not in columns.values()]
        unused = [o for o in unused if (o.metric.keys["type"] == "rate") == is_rate]
        columns[first] = _deciding(proposal, unused, readable, ask, f"Which column holds {first}?")
    for name, outcome in columns.items():
        outcome.metric.planned_as, outcome.metric.asked_for = name, True
    return [columns[name] for name in given.planned if name in columns]


def _alike(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` spells, or else one with the same words."""
    alike = (other for other in known if words_of(other) == words_of(name))
    return find(name, known) or next(alike, None)


def _known(name: str, readable: dict[str, OutcomeColumn]) -> str:
    if (found := _alike(name, readable)) is None:
        cause = f"--metric names '{name}', which is not a column that can be a metric."
        raise ProblemError(Problem(cause, suggest(name, readable)))
    return found


def _deciding(
    proposal: Proposal,
    found: list[OutcomeColumn],
    readable: dict[str, OutcomeColumn],
    ask: Ask | None,
    text: str = "Which metric decides the verdict?",
) -> OutcomeColumn:
    likely = [outcome.evidence for outcome in found if outcome.evidence.points >= 0]
    if len(likely) == 1 and ("data", "variant") not in proposal.questions:
        likely[0].weigh(likely[0].points < ENOUGH, ENOUGH, "it is the only likely outcome")
    elif 1 <= len(likely) <= 3 and all(other.points < 1 for other in likely[1:]):
        likely[0].weigh(likely[0].points >= 2, 1)
    candidates = [outcome.evidence for outcome in found] or [
        Candidate(name) for name, outcome in readable.items() if not never_a_metric(outcome.column)
    ]
    if not candidates:
        remedy = "Export the outcome too, or name its column with --metric."
        raise ProblemError(Problem("No column could be a metric.", remedy))
    question = KeyQuestion(text, candidates, list(readable))
    answer = choose(question, ask, sure=is_clear(candidates, _CLEAR_LEAD))
    first = readable[answer.value]
    first.metric.why, proposal.deciding = answer.why, answer.open
    return first
