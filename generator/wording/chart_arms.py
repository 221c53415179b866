"""Titles and alt text for the charts that show every arm."""

from generator.model.drawings import Heading
from generator.wording import numbers
from generator.wording.charts import Measure, Subject, recited
from generator.wording.numbers import Format

UNSOUND = "The test failed a validity check, so these figures cannot be trusted"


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


def traffic(subject: Subject) -> Heading:
    result, observed, share = subject.result, shares(subject), share_format(subject)
    check = result.checks.sample_ratio
    plan = "evenly" if check.assumed_equal else "as planned"
    if check.passed is None:
        title = "The split was not checked against a plan"
        if result.settings.uncontrolled:
            title = "The platform chose the split, so it cannot be checked"
    elif check.passed:
        title = f"Traffic was split {plan}, within chance"
    else:
        arm = max(check.planned, key=lambda arm: abs(observed[arm] - check.planned[arm]))
        title = (
            f"Traffic was not split {plan}: {subject.name(arm)} got {share(observed[arm])} "
            f"instead of {share(check.planned[arm])}"
        )
    total = numbers.count(sum(arm.size for arm in result.arms.values()))
    subtitle = f"Share of {total} {result.settings.units} in each arm"
    each = recited(f"{subject.name(arm)} {share(value)}" for arm, value in observed.items())
    test = (
        "" if check.p_value is None else f" Sample-ratio check: {numbers.p_equals(check.p_value)}."
    )
    return Heading(title, subtitle, f"{title}. {subtitle}: {each}.{test}")


def estimates(subject: Subject, number: Format) -> Heading:
    values = {
        arm: each.estimate
        for arm, each in subject.metric.variants.items()
        if each.estimate is not None
    }
    title = UNSOUND if subject.invalid else _estimates_title(subject, values, number)
    subtitle = f"{subject.quantity()}, with {subject.level} intervals"
    each = recited(f"{subject.name(arm)} {number(value)}" for arm, value in values.items())
    return Heading(title, subtitle, f"{title}. {subject.quantity()}: {each}.")


def lifts(subject: Subject, measure: Measure) -> Heading:
    title = lifts_title(subject, measure)
    against = f"{subject.quantity(measure)} against the {subject.role}"
    each = recited(
        f"{subject.name(arm)} {measure.stated(comparison)}"
        for arm, comparison in subject.metric.comparisons.items()
    )
    return Heading(title, f"{against}, with {intervals(subject)}", f"{title}. {against}: {each}.")


def lifts_title(subject: Subject, measure: Measure) -> str:
    if subject.invalid:
        return UNSOUND
    comparisons, control, so_far = subject.metric.comparisons, subject.control, subject.so_far
    better = [arm for arm, each in comparisons.items() if each.outcome == "better"]
    worse = [arm for arm, each in comparisons.items() if each.outcome == "worse"]
    beat = "is beating" if so_far else "beat"
    if better:
        arm = subject.featured if subject.featured in better else better[0]
        gap = measure.number.unsigned(*measure.of(comparisons[arm]))
        if len(better) > 1:
            verb = "are beating" if so_far else "beat"
            return f"{len(better)} arms {verb} {control}, {subject.name(arm)} by {gap}"
        return f"{subject.name(arm)} {beat} {control} by {gap}{_catch(subject, arm)}"
    if len(comparisons) > 1:
        if len(worse) == len(comparisons):
            return f"Every arm did worse than {control}{so_far}"
        harm = f", and {len(worse)} did worse" if worse else ""
        return f"No arm {'has clearly beaten' if so_far else 'clearly beat'} {control}{harm}"
    ((arm, comparison),) = comparisons.items()
    value, interval = measure.of(comparison)
    was = "is" if so_far else "was"
    if not value:
        return f"{subject.name(arm)} {was} level with {control}{so_far}"
    gap = f"{measure.number.unsigned(value, interval)} {'higher' if value > 0 else 'lower'}"
    ending = ", a clear loss" if worse else ", but that could be chance"
    return f"{subject.name(arm)} {was} {gap} than {control}{so_far}{ending}"


def intervals(subject: Subject) -> str:
    """ "95% intervals", with whatever sets them apart from the plain kind."""
    settings, arms = subject.result.settings, len(subject.metric.comparisons)
    kinds = (
        settings.anytime_valid and "anytime-valid",
        settings.alternative == "one-sided" and subject.metric.role != "guardrail" and "one-sided",
        settings.correction in ("holm", "bonferroni") and settings.comparisons > 1 and "Bonferroni",
        settings.correction == "dunnett" and settings.comparisons > 1 and "simultaneous",
        "intervals" if arms > 1 else "interval",
    )
    return " ".join(filter(None, (arms == 1 and "its", subject.level, *kinds)))


def posteriors(subject: Subject) -> Heading:
    variants = subject.metric.variants
    chances = {arm: each.prob_best for arm, each in variants.items() if each.prob_best is not None}
    subtitle = f"{subject.quantity()}: how plausible each true value is, given the data"
    if subject.invalid:
        return Heading(UNSOUND, subtitle, f"{UNSOUND}. {subtitle}.")
    title = "Where each arm's true value is likely to lie"
    if chances:
        ranked = sorted(chances, key=chances.__getitem__, reverse=True)
        best = "the better arm" if len(variants) == 2 else "the best"
        chance = numbers.chance(chances[ranked[0]])
        title = f"{subject.name(ranked[0])} has {article(chance)} chance of being {best}"
        if len(ranked) > 1 and chances[ranked[0]] - chances[ranked[1]] < 0.02:
            title = f"No single arm stands out as {best}"
        title += subject.so_far
    each = recited(f"{subject.name(arm)} {numbers.chance(p)}" for arm, p in chances.items())
    return Heading(title, subtitle, f"{title}." + (f" Chance of being best: {each}." * bool(each)))


def article(chance: str) -> str:
    """ "a 93%", "an 86%"."""
    vowel = chance.startswith(("8", "11%", "18%"))
    return f"{'an' if vowel else 'a'} {chance}"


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
    reason = subject.result.verdict.ruled_out.get(arm)
    if reason == "guardrail":
        return ", but broke a guardrail"
    if subject.metric.comparisons[arm].min_effect_ruled_out:
        return ", too little to matter"
    return ""
