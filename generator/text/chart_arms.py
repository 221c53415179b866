"""Titles and alt text for the charts that show every arm."""

from generator.model.drawings import Heading
from generator.model.results import SampleRatio
from generator.text import numbers
from generator.text.charts import Measure, Subject
from generator.text.numbers import Format

UNSOUND = "The test failed a validity check, so these figures cannot be trusted"

_UNUSUAL_SPLIT = 0.01  # a p-value
_DEAD_HEAT = 0.02  # between two chances of being best
_DOUBTS = {
    None: "but that could be chance",
    "small-counts": "but on too few events to judge",
    "skew": "but on values too skewed to judge",
}


def shares(subject: Subject) -> dict[str, float]:
    sizes = {arm: info.size for arm, info in subject.result.arms.items()}
    total = sum(sizes.values()) or 1
    return {arm: size / total for arm, size in sizes.items()}


def share_format(subject: Subject) -> Format:
    """With enough decimals to show a failed split's largest miss."""
    check, observed = subject.result.checks.sample_ratio, shares(subject)
    miss = max((abs(observed[arm] - share) for arm, share in check.planned.items()), default=0)
    if check.passed is False and miss < 0.002:
        return numbers.rate.fitted((0, miss * 20))
    return numbers.rate.fitted((0, 0.1))


def furthest_from_plan(subject: Subject) -> str:
    planned, observed = subject.result.checks.sample_ratio.planned, shares(subject)
    return max(planned, key=lambda arm: abs(observed[arm] - planned[arm]))


def split_p(check: SampleRatio) -> str:
    return numbers.p_equals(check.p_value, alpha=0.001)


def traffic(subject: Subject) -> Heading:
    result, observed, share = subject.result, shares(subject), share_format(subject)
    check = result.checks.sample_ratio
    plan = "evenly" if check.assumed_equal else "as planned"
    if check.passed is None:
        title = "The split was not checked against a plan"
        if result.settings.uncontrolled:
            title = "The platform chose the split, so it cannot be checked"
    elif check.passed and (check.p_value or 1) < _UNUSUAL_SPLIT:
        title = "The split was further off than usual, but passed the check"
    elif check.passed:
        title = f"Traffic was split {plan}, within chance"
    else:
        arm = furthest_from_plan(subject)
        title = (
            f"Traffic was not split {plan}: {subject.name(arm)} got {share(observed[arm])} "
            f"instead of {share(check.planned[arm])}"
        )
    total = numbers.count(subject.view.size)
    subtitle = f"Each arm’s share of the {total} {subject.units}"
    each = subject.recite({arm: share(value) for arm, value in observed.items()})
    test = "" if check.p_value is None else f" Sample-ratio check: {split_p(check)}."
    return Heading(title, subtitle, f"{title}. {subtitle}: {each}.{test}")


def estimates(subject: Subject, number: Format) -> Heading:
    values = {
        arm: each.estimate
        for arm, each in subject.metric.variants.items()
        if each.estimate is not None
    }
    title = UNSOUND if subject.invalid else _estimates_title(subject, values, number)
    subtitle = f"{subject.quantity()}, with {subject.level} intervals"
    each = subject.recite({arm: number(value) for arm, value in values.items()})
    return Heading(title, subtitle, f"{title}. {subject.quantity()}: {each}.")


def lifts(subject: Subject, measure: Measure) -> Heading:
    title = lifts_title(subject, measure)
    change = subject.quantity(measure)
    each = subject.recite({arm: measure.stated(c) for arm, c in subject.metric.comparisons.items()})
    return Heading(title, f"{change}, with {intervals(subject)}", f"{title}. {change}: {each}.")


def lifts_title(subject: Subject, measure: Measure) -> str:
    if subject.invalid:
        return UNSOUND
    if subject.view.no_events:
        return f"No arm recorded a single event{subject.so_far}"
    comparisons, control, so_far = subject.metric.comparisons, subject.control, subject.so_far
    better = [arm for arm, each in comparisons.items() if each.outcome == "better"]
    worse = [arm for arm, each in comparisons.items() if each.outcome == "worse"]
    if better:
        arm = max(better, key=lambda arm: abs(measure.of(comparisons[arm])[0] or 0))
        change, catch = measure.of(comparisons[arm]), _catch(subject, arm)
        if len(better) > 1:
            leader = f"{subject.name(arm)} at {measure.number(*change)}"
            verb = "are beating" if so_far else "beat"
            title = f"{len(better)} arms {verb} {control}, led by {leader}"
            return title + (catch and f", which {catch}")
        verb, gap = "is beating" if so_far else "beat", measure.number.unsigned(*change)
        return f"{subject.name(arm)} {verb} {control} by {gap}" + (catch and f", but {catch}")
    if len(comparisons) > 1:
        if len(worse) == len(comparisons):
            return f"Every arm did worse than {control}{so_far}"
        if (named := subject.result.verdict.variant) and subject.key == subject.result.primary:
            return _gap(subject, named, measure)
        harm = f", and {len(worse) if len(worse) > 1 else 'one'} did worse" if worse else ""
        return f"No arm {'has clearly beaten' if so_far else 'clearly beat'} {control}{harm}"
    return _gap(subject, subject.featured, measure)


def _gap(subject: Subject, arm: str, measure: Measure) -> str:
    """An arm that is not clearly better, against the control."""
    comparison, control, so_far = subject.metric.comparisons[arm], subject.control, subject.so_far
    value, interval = measure.of(comparison)
    was = "is" if so_far else "was"
    if value is None:
        return f"{subject.name(arm)} could not be compared with {control}"
    if not value:
        return f"{subject.name(arm)} {was} level with {control}{so_far}"
    gap = f"{measure.number.unsigned(value, interval)} {'higher' if value > 0 else 'lower'}"
    ending = "a clear loss" if comparison.outcome == "worse" else _DOUBTS[comparison.withheld]
    return f"{subject.name(arm)} {was} {gap} than {control}{so_far}, {ending}"


def card_line(subject: Subject) -> str:
    """The reason for the verdict, short enough to read in a thumbnail."""
    verdict, comparisons = subject.result.verdict, subject.metric.comparisons
    measure = subject.measure(comparisons.values())
    winners = [arm for arm, each in comparisons.items() if each.outcome == "better"]
    if verdict.variant:
        value, interval = measure.of(comparisons[verdict.variant])
        gap = measure.number.unsigned(value, interval)
        side = "above" if (value or 0) > 0 else "below"
        line = f"{subject.name(verdict.variant)} came out {gap} {side} {subject.control}"
        if verdict.unresolved_guardrails:
            return f"{line}, but a guardrail is in doubt"
        if verdict.decision != "ship":
            return f"{line}, {_DOUBTS[comparisons[verdict.variant].withheld]}"
        return line if verdict.variant in winners else f"{line}, which meets the chosen rule"
    if subject.invalid or winners or all(each.difference is None for each in comparisons.values()):
        return verdict.text
    return lifts_title(subject, measure)


def intervals(subject: Subject) -> str:
    """ "95% intervals", with whatever sets them apart from the plain kind."""
    view, settings, arms = subject.view, subject.result.settings, subject.view.challengers
    applies = {
        "its": arms == 1,
        subject.level: True,
        "anytime-valid": settings.anytime_valid,
        "one-sided": view.one_sided and subject.metric.role != "guardrail",
        "simultaneous" if settings.correction == "dunnett" else "Bonferroni": view.corrected,
        "intervals" if arms > 1 else "interval": True,
    }
    return " ".join(word for word, needed in applies.items() if needed)


def posteriors(subject: Subject) -> Heading:
    variants = subject.metric.variants
    chances = {arm: each.prob_best for arm, each in variants.items() if each.prob_best is not None}
    subtitle = f"{subject.quantity()}: where each arm’s true value may lie"
    if not (chances and subject.ranked):
        title = UNSOUND if subject.invalid else "The data leave a range of plausible values"
        return Heading(title, subtitle, f"{title}. {subtitle}.")
    best = "the better arm" if len(variants) == 2 else "the best"
    title = likeliest([(subject.name(arm), p) for arm, p in chances.items()], best)
    if withheld := subject.view.comparison.withheld:
        title += f", {_DOUBTS[withheld]}"
    each = subject.recite({arm: numbers.chance(p) for arm, p in chances.items()})
    return Heading(title, subtitle, f"{title}. Chance of being best: {each}.")


def likeliest(chances: list[tuple[str, float]], best: str) -> str:
    """Names the front runner, unless a rival is as good as level with it."""
    (name, chance), *rivals = sorted(chances, key=lambda pair: -pair[1])
    if rivals and chance - rivals[0][1] < _DEAD_HEAT:
        return f"{'Neither' if len(rivals) == 1 else 'None'} stands out as {best}"
    return f"{name} has {a_chance(chance)} of being {best}"


def a_chance(probability: float) -> str:
    """a 93% chance; an 86% chance"""
    chance = numbers.chance(probability)
    vowel = chance.startswith(("8", "11%", "18%"))
    return f"{'an' if vowel else 'a'} {chance} chance"


def _estimates_title(subject: Subject, values: dict[str, float], number: Format) -> str:
    metric, control = subject.metric, subject.result.control
    low, high = min(values.values()), max(values.values())
    if len(values) == 1:
        return f"Only {subject.name(next(iter(values)))} could be measured, at {number(low)}"
    if number(low) == number(high):
        arms = "Both arms" if len(values) == 2 else "All arms"
        return f"{arms} came out at {number(low)}{subject.so_far}"
    end, best = ("highest", high) if metric.better == "higher" else ("lowest", low)
    leaders = [arm for arm, value in values.items() if value == best]
    if len(values) == 2 and control in values:
        (arm,) = values.keys() - {control}
        return (
            f"{subject.name(arm)} came out at {number(values[arm])}{subject.so_far}, "
            f"against {number(values[control])} for {subject.control}"
        )
    leader = f", with {subject.name(leaders[0])} {end}" if len(leaders) == 1 else ""
    return f"The arms ranged from {number.bare(low)} to {number(high)}{subject.so_far}{leader}"


def _catch(subject: Subject, arm: str) -> str:
    """What keeps a winner on this metric from being the choice."""
    verdict = subject.result.verdict
    if verdict.ruled_out.get(arm) == "guardrail":
        return "broke a guardrail"
    if subject.metric.comparisons[arm].min_effect_ruled_out:
        return "fell short of a gain worth having"
    if arm == verdict.variant and verdict.unresolved_guardrails:
        return "has not cleared a guardrail"
    return ""
