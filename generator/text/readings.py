"""Whether the frequentist and the Bayesian reading agree about one arm, and if not, why."""

from typing import Literal

from generator.model.frozen import Frozen
from generator.model.results import Interval
from generator.text import numbers, tables
from generator.text.headline import decision_label
from generator.text.labels import capitalised
from generator.text.view import ResultView

# From here on, a reader takes a probability for a finding.
_PERSUASIVE = 0.9

Case = Literal["both-clear", "both-unsure", "withheld", "test-only", "bayes-only"]
Reason = Literal["bar", "selection", "anytime", "prior", "approximation"]


class Agreement(Frozen, frozen=True):
    case: Case
    direction: Literal["better", "worse"]  # the test's finding, or else the way the posterior leans
    probability: float  # of that direction
    bar: float  # the probability that roughly matches one uncorrected test
    spans_zero: bool  # the credible interval
    reasons: tuple[Reason, ...] = ()

    @property
    def agrees(self) -> bool:
        return self.case in ("both-clear", "both-unsure")


def agreement(view: ResultView) -> Agreement | None:
    """None where either reading is unavailable."""
    comparison = view.comparison
    beats = comparison.prob_beats_control
    if beats is None or comparison.p_adjusted is None:
        return None
    clear = comparison.outcome != "unclear"
    better = comparison.outcome == "better" if clear else beats >= 0.5
    probability = beats if better else 1 - beats
    # Harm is always judged two-sided.
    bar = 1 - view.settings.alpha / (1 if view.one_sided and better else 2)
    persuaded = probability >= min(_PERSUASIVE, bar)
    case: Case
    if comparison.withheld:
        case = "withheld"
    elif clear:
        case = "both-clear" if persuaded else "test-only"
    else:
        case = "bayes-only" if persuaded else "both-unsure"
    return Agreement(
        case,
        "better" if better else "worse",
        probability,
        bar,
        _spans_zero(comparison.credible_difference),
        _reasons(view, probability < bar) if case == "bayes-only" else (),
    )


def loss_sentence(view: ResultView) -> str:
    """What each of two arms risks."""
    if view.treated.expected_loss is None:
        return ""
    loss, unit = tables.losses(view)[view.arm].replace("<", "less than"), view.difference.unit
    return (
        f"Its expected loss, or what choosing it risks on average, is {loss}{unit and ' '}{unit}."
    )


def other_verdicts(view: ResultView) -> str:
    """With a sceptical prior or without capping, it would be “promising”."""
    changes: dict[str, list[str]] = {}
    for each in (each for each in view.result.robustness if not each.holds):
        verdict = f"“{decision_label(view.result, each.decision).lower()}”"
        if each.variant and each.variant != view.verdict.variant:
            verdict += f" for {view.named(each.variant)}"
        changes.setdefault(verdict, []).append(each.change[0].lower() + each.change[1:])
    return " ".join(
        f"{capitalised(numbers.joined(ways, 'or'))}, it would be {verdict}."
        for verdict, ways in changes.items()
    )


def has_own_prior(view: ResultView) -> bool:
    return view.metric.prior not in (None, (1, 1))


def _reasons(view: ResultView, below_bar: bool) -> tuple[Reason, ...]:
    """Why the test is not convinced by what persuades the posterior."""
    holds: dict[Reason, bool] = {
        "bar": below_bar,
        "selection": view.corrected,
        "anytime": view.settings.anytime_valid,
        "prior": has_own_prior(view),
    }
    return tuple(reason for reason, held in holds.items() if held) or ("approximation",)


def _spans_zero(interval: Interval | None) -> bool:
    low, high = interval or (None, None)
    return low is not None and high is not None and low <= 0 <= high
