"""Which of several arms is best, in words that agree with each arm's chance of being so."""

from generator.text import numbers
from generator.text.labels import capitalised
from generator.text.verdict import close_rivals, name, names
from generator.text.view import ResultView

_NOTABLE_GAP = 0.05  # between two chances of being best


def _chances(view: ResultView) -> dict[str, float]:
    found = view.metric.variants.items()
    return {arm: each.prob_best for arm, each in found if each.prob_best is not None}


def _likeliest(view: ResultView) -> tuple[str, float]:
    return max(_chances(view).items(), key=lambda pair: pair[1], default=(view.arm, 0.0))


def among_rivals(view: ResultView) -> str:
    """Why to launch the chosen arm, although the test does not tell it from some others."""
    own, (favourite, chance) = view.treated.prob_best or 0.0, _likeliest(view)
    rivals = [arm for arm in view.verdict.ties if arm not in view.metric.unranked]
    if chance > own + _NOTABLE_GAP:
        return (
            f"{capitalised(name(view, favourite))} is likelier to be the best "
            f"({numbers.chance(chance)} against {numbers.chance(own)}), but "
            f"{_why_passed_over(view, favourite)}."
        )
    if close_rivals(view):
        return "It is the safest pick among close rivals."
    if not rivals:
        return "It clearly beat every arm that is large enough to judge."
    return (
        f"Its chance of being the best is {numbers.chance(own)}, though its lead over "
        f"{names(view, rivals)} falls short of the stricter test of significance."
    )


def _why_passed_over(view: ResultView, arm: str) -> str:
    own = ResultView(view.result, arm=arm) if arm in view.metric.comparisons else None
    if own and any(each.comparison.guardrail != "cleared" for each in own.guardrails()):
        return "it did not clear every guardrail"
    return "its result is less certain, so there is more to lose by choosing it"


def advice(view: ResultView) -> str:
    """What follows the next step: the arms still worth a choice, and any too small to judge."""
    if not view.ranked:
        return ""
    said = [_if_one_must_be_chosen(view)] if view.verdict.decision == "inconclusive" else []
    return " ".join(filter(None, (*said, _too_small(view))))


def _if_one_must_be_chosen(view: ResultView) -> str:
    metric = view.metric
    kept = [arm for arm in metric.contenders if arm not in metric.unranked]
    if view.margin or view.running or not kept or not _beaten(view):
        return ""
    kept = [arm for arm in kept if view.verdict.ruled_out.get(arm) != "guardrail"]
    return f"If you must choose now, take {names(view, kept, 'or')}." if kept else ""


def _too_small(view: ResultView) -> str:
    if not (arms := view.metric.unranked):
        return ""
    had = "had" if not view.running else "has" if len(arms) == 1 else "have"
    return f"{capitalised(names(view, arms))} {had} too few {view.settings.units} to be ranked."


def _beaten(view: ResultView) -> list[str]:
    return [arm for arm in _chances(view) if arm not in view.metric.contenders]


def finding(view: ResultView) -> str:
    """The arms that cannot be told apart from the best. Empty where the test had a control."""
    metric, beaten = view.metric, _beaten(view)
    if not metric.contenders or not view.ranked:
        return ""
    kept = [name(view, arm) for arm in metric.contenders if arm not in metric.unranked]
    if not beaten:
        said = f"No arm can be ruled out as the best on {view.metric_name}{view.so_far}."
    elif len(kept) == 1:
        others = "every arm large enough to judge" if metric.unranked else "every other arm"
        said = f"{capitalised(kept[0])} is clearly ahead of {others} on {view.metric_name}."
    else:
        are = "is" if len(beaten) == 1 else "are"
        said = (
            f"{capitalised(numbers.joined(kept))} cannot be told apart from the best on "
            f"{view.metric_name}. {capitalised(names(view, beaten))} {are} clearly behind."
        )
    favourite, chance = _likeliest(view)
    if len(kept) > 1 and chance >= 0.9:
        said += (
            f" Even so, the chance that {name(view, favourite)} is the best is "
            f"{numbers.chance(chance)}: ruling an arm out takes stronger evidence than that, as "
            "it allows for the number of arms."
        )
    return f"{said} {_too_small(view)}".rstrip()


def method_note(view: ResultView) -> str:
    note = (
        f"This holds whichever arm is the baseline, and keeps the truly best arm in at least "
        f"{view.level} of tests."
    )
    comparisons, control = view.metric.comparisons.values(), view.result.control
    lost = any(each.outcome == "better" for each in comparisons)
    if lost == (control in view.metric.contenders):
        kind = "looser" if lost else "stricter"
        note += f" The verdict’s own test against the baseline is {kind}, so the two differ here."
    return note
