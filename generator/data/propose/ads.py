"""What an ad platform's export implies: who chose the split, the goal, and what a result cost."""

from collections.abc import Sequence

from generator.data.propose import words
from generator.data.propose.metrics import OutcomeColumn
from generator.data.propose.model import ProposedMetric, Value
from generator.data.propose.profiles import Profile


def amount_spent(columns: Sequence[Profile], size: Profile) -> Profile | None:
    """The column of costs, where rows count impressions that were paid for."""
    costs = (c for c in columns if c.is_number and c.is_named(words.COST))
    sums = (c for c in costs if not c.is_named(words.QUOTIENT, words.AVERAGE, words.SETTING))
    return next(sums, None) if size.is_named(words.IMPRESSIONS) else None


def weigh_results(outcomes: Sequence[OutcomeColumn], columns: Sequence[Profile]) -> None:
    """Results are whatever each ad was set to win, so they compare only if that is one thing."""
    kinds = [c for c in columns if c.is_text and c.is_named(words.RESULT)]
    is_one_thing = all(len(kind.counts) == 1 for kind in kinds)
    for outcome in (o for o in outcomes if words.RESULT.fullmatch(o.column.words)):
        outcome.evidence.weigh(is_one_thing, 2.5, "it is what the ads were set to win")
        outcome.evidence.weigh(not is_one_thing, -10, "the ads count different things as one")


def cost_per_result(spent: Profile, result: OutcomeColumn) -> ProposedMetric:
    keys: dict[str, Value] = {"type": "ratio", "numerator": spent.name}
    keys |= {"denominator": result.column.name, "better": "lower"}
    name = f"cost per result ({result.column.name})"
    if words.RESULT.fullmatch(result.column.words):
        name = "cost per result"
    return ProposedMetric(name, keys, blank=result.metric.blank)
