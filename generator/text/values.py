"""Any number of a result by name, formatted as its report does: what prose quotes."""

from collections.abc import Callable, Collection

from generator.model.limits import CHECK_ALPHA
from generator.model.results import Interval, Power, Result
from generator.names import find, suggest
from generator.problems import Problem, ProblemError
from generator.text import adjustment, numbers
from generator.text.differences import printed_difference
from generator.text.headline import decision_label
from generator.text.next_step import next_step
from generator.text.verdict import verdict_text
from generator.text.view import ResultView
from generator.text.worth import worth_amounts

_Reader = Callable[[ResultView], str]


def value(result: Result, name: str, metric: str | None = None, arm: str | None = None) -> str:
    """For the primary metric and its leading arm, unless others are named."""
    name = chosen(name.replace("-", "_"), NAMES, "value")
    metric = metric and chosen(metric, result.metrics, "metric")
    arm = arm and _chosen_arm(result, arm)
    if name in _OF_TEST:
        return _OF_TEST[name](ResultView(result, metric))
    if arm is None and result.verdict.decision == "invalid":
        raise ProblemError(
            Problem(
                f"This test is invalid, so it has no leading arm to give '{name}' for.",
                "Name the arm that you mean, with arm=NAME.",
            )
        )
    view = ResultView(result, metric, None if arm == result.control else arm)
    if name in _OF_ARM:
        return _OF_ARM[name](view, arm or view.arm)
    if arm == result.control:
        raise ProblemError(
            Problem(
                f"'{name}' compares an arm with the {view.reference}, and '{arm}' is that.",
                suggest("", view.metric.comparisons),
            )
        )
    return _OF_COMPARISON[name](view)


def chosen(name: str, known: Collection[str], kind: str) -> str:
    """The known name that an author meant."""
    if (found := name if name in known else find(name, known)) is None:
        raise ProblemError(Problem(f"There is no {kind} '{name}' here.", suggest(name, known)))
    return found


def _chosen_arm(result: Result, name: str) -> str:
    known = {info.label: arm for arm, info in result.arms.items()} | {a: a for a in result.arms}
    return known[chosen(name, known, "arm")]


def _ranged(
    name: str, read: Callable[[ResultView], tuple[numbers.Format, float | None, Interval | None]]
) -> dict[str, _Reader]:
    """`name`, `name_interval`, and `name_size`: no sign, for "fell by 4.3%"."""

    def part(write: Callable[[numbers.Format, float | None, Interval | None], str]) -> _Reader:
        return lambda view: write(*read(view))

    return {
        name: part(numbers.Format.__call__),
        f"{name}_size": part(numbers.Format.unsigned),
        f"{name}_interval": part(lambda style, value, interval: style.interval(interval, value)),
    }


def _power(read: Callable[[ResultView, Power], str]) -> _Reader:
    return lambda s: read(s, s.metric.power) if s.metric.power else numbers.UNAVAILABLE


def _size(size: int | None) -> str:
    return numbers.UNAVAILABLE if size is None else numbers.rounded(size)


def _worth(kind: str, part: int) -> _Reader:
    """Of the view's metric where it has one, and else of the first that does."""

    def read(view: ResultView) -> str:
        worths = sorted(view.worths, key=lambda worth: worth.metric != view.name)
        amounts = (worth_amounts(view, worth) for worth in worths)
        return next((each[kind][part] for each in amounts if kind in each), numbers.UNAVAILABLE)

    return read


_OF_TEST: dict[str, _Reader] = {
    "title": lambda s: s.result.title,
    "decision": lambda s: decision_label(s.result).lower(),
    "verdict": verdict_text,
    "next_step": next_step,
    "control": lambda s: s.result.arms[s.result.control].label,
    "arms": lambda s: numbers.count(len(s.result.arms)),
    "total_size": lambda s: numbers.count(s.size),
    "chance": lambda s: numbers.probability(s.verdict.chance),
    "sample_ratio_p": lambda s: numbers.p_value(s.result.checks.sample_ratio.p_value, CHECK_ALPHA),
    "uncorrected_error_rate": lambda s: numbers.probability(s.settings.uncorrected_error_rate),
    "cuped_saving": lambda s: numbers.probability(s.metric.variance_saved.get("cuped")),
    "cap_saving": lambda s: numbers.probability(s.metric.variance_saved.get("cap")),
    "extra": _worth("extra", 0),
    "extra_interval": _worth("extra", 1),
    "money": _worth("money", 0),
    "money_interval": _worth("money", 1),
    "detectable_lift": _power(lambda _, p: numbers.lift(p.detectable_lift)),
    "detectable_difference": _power(lambda s, p: s.difference(p.detectable_difference)),
    "power": _power(lambda _, p: numbers.probability(p.power)),
    "needed_size": _power(lambda _, p: _size(p.needed_size)),
    "follow_up_size": _power(lambda _, p: _size(p.follow_up_size)),
    "textbook_size": _power(lambda _, p: numbers.count(p.textbook_size)),
    "textbook_power": _power(lambda _, p: numbers.probability(p.textbook_power)),
}
_OF_ARM: dict[str, Callable[[ResultView, str], str]] = {
    "arm": lambda s, arm: s.result.arms[arm].label,
    "size": lambda s, arm: numbers.count(s.metric.variants[arm].size),
    "events": lambda s, arm: numbers.count(s.metric.variants[arm].events),
    "estimate": ResultView.estimate,
    "recorded": adjustment.recorded,
    "interval": lambda s, arm: s.value.interval(s.metric.variants[arm].interval),
    "prob_best": lambda s, arm: numbers.probability(s.metric.variants[arm].prob_best),
    "expected_loss": lambda s, arm: s.difference.unsigned(s.metric.variants[arm].expected_loss),
}
_OF_COMPARISON: dict[str, _Reader] = {
    **_ranged("lift", lambda s: (numbers.lift, s.comparison.lift, s.comparison.lift_interval)),
    **_ranged(
        "difference",
        lambda s: (s.difference, printed_difference(s), s.comparison.difference_interval),
    ),
    **_ranged(
        "shrunk_lift",
        lambda s: (numbers.lift, s.comparison.shrunk_lift, s.comparison.shrunk_interval),
    ),
    "p_value": lambda s: numbers.p_value(s.comparison.p_value, s.settings.alpha),
    "p_adjusted": lambda s: numbers.p_value(s.comparison.p_adjusted, s.settings.alpha),
    "cohens_h": lambda s: numbers.number(s.comparison.cohens_h),
    "prob_beats_control": lambda s: numbers.probability(s.comparison.prob_beats_control),
    "credible_lift": lambda s: numbers.lift.interval(s.comparison.credible_lift),
    "credible_difference": lambda s: s.difference.interval(s.comparison.credible_difference),
}
NAMES = (*_OF_TEST, *_OF_ARM, *_OF_COMPARISON)
