"""What a check may look at, and the forms of its answer."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

from generator.analysis.allocation import PlannedSplit, planned_splits
from generator.analysis.arms import describe_arms
from generator.analysis.decision import decide
from generator.analysis.estimators import build_model
from generator.analysis.metrics import metric_label
from generator.analysis.trial import Trial
from generator.definition.design import Metric
from generator.model.checks import Check, CheckStatus
from generator.model.limits import CHECK_ALPHA, DAILY_LOOKS
from generator.model.results import Ruling
from generator.model.summaries import Arm, Evidence, Sample
from generator.stats.normal import beyond, reportable, tail
from generator.text import numbers
from generator.text.labels import quoted


class Answer(NamedTuple):
    status: CheckStatus
    text: str
    details: dict[str, Any] = {}  # further fields of the Check


class CheckType(NamedTuple):
    label: str
    run: Callable[["Inspection"], Answer]
    can_fail: bool = False  # or else it only warns
    is_routine: bool = True  # or else it is listed only when it finds something


def passed(text: str, p_value: float | None = None) -> Answer:
    return Answer("passed", text, {"p_value": p_value})


def skipped(text: str) -> Answer:
    return Answer("skipped", text)


def fault(status: CheckStatus, diagnosis: str, finding: str, remedy: str, **details: Any) -> Answer:
    """`diagnosis` says where it went wrong, and the likely causes. `finding` follows "because"."""
    return Answer(
        status, f"{diagnosis} {remedy}".strip(), {"finding": finding, "remedy": remedy, **details}
    )


class Imbalance(NamedTuple):
    """The arm that differs most from the control in something that should not differ."""

    arm: str
    value: float
    base: float  # the control's
    z: float
    p_value: float  # corrected for the arms and for the other things compared


class Inspection:
    def __init__(self, trial: Trial, evidence: Evidence, checks: Mapping[str, CheckType]) -> None:
        self.trial, self.design, self.evidence = trial, trial.design, evidence
        self.arms = {arm: evidence.arms[arm] for arm in trial.arms}  # the control first
        self.control = trial.primary.control
        self.is_stratified = any(arm.strata for arm in self.arms.values())
        parts = (own for arm in self.arms.values() for own in arm.strata.values())
        self.is_clustered = any(own.clusters is not None for own in parts)
        self.units = self.design.units
        self.assigned = "clusters" if self.is_clustered else self.units  # what was randomised
        # A test that is looked at every day gives chance many tries.
        looks = 1 if trial.primary.criterion.progress is None else DAILY_LOOKS
        self.alpha = CHECK_ALPHA / looks
        self._types, self._found = checks, dict[str, Check]()

    def check(self, name: str) -> Check:
        if name not in self._found:
            own = self._types[name]
            status, text, details = own.run(self)
            self._found[name] = Check(name, status, text, own.label, **details)
        return self._found[name]

    @cached_property
    def splits(self) -> list[PlannedSplit]:
        return planned_splits(self.design, self.arms)

    @cached_property
    def ruling(self) -> Ruling:
        """The decision that the numbers would give if every check passed."""
        return decide(self.trial)

    @cached_property
    def deciding_arms(self) -> list[str]:
        """The arms whose clear gain or loss on the primary metric the decision rests on."""
        ruling, outcomes = self.ruling, self.trial.primary.significance
        if ruling.decision == "ship" and ruling.variant:
            return [ruling.variant]
        worse = [arm for arm, own in outcomes.items() if own.outcome == "worse"]
        return worse if ruling.decision == "keep-control" else []

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {arm: own.label for arm, own in describe_arms(self.design, self.arms).items()}

    def name(self, arm: str) -> str:
        label = self._labels[arm]
        return f"the {label.lower()}" if label.lower() == "control" else quoted(label)

    def metric_label(self, name: str) -> str:
        return metric_label(name, self.design.metrics[name])

    def p(self, value: float) -> str:
        return numbers.p_equals(value, CHECK_ALPHA)

    def imbalance(
        self, samples: dict[str, Sample], tests: int, *, is_share: bool
    ) -> Imbalance | None:
        """Compares each arm with the control as the design does, as one of so many `tests`."""
        arms = {arm: Arm(own.size, {"": own}) for arm, own in samples.items()}
        model = build_model("", _plain_metric(is_share), arms, uncontrolled=False)
        others = [arm for arm in model.testable if arm != self.control]
        if self.control not in model.testable or not others:
            return None
        contrasts = {arm: model.contrast(arm, self.control) for arm in others}
        arm = max(contrasts, key=lambda arm: abs(contrasts[arm].z))
        contrast, tries = contrasts[arm], 2 * tests * len(contrasts)
        p = reportable(tries * tail(abs(contrast.z)))
        if p < self.alpha and contrast.guard(beyond(self.alpha / tries)):
            p = self.alpha  # too few events, or too much skew, for the normal curve
        return Imbalance(arm, model.estimates[arm], contrast.base, contrast.z, p)


@cache
def _plain_metric(is_share: bool) -> Metric:
    return Metric(type="rate" if is_share else "mean")
