"""Does the verdict hold under other defensible analyses of the same data?"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from msgspec import structs

from generator.analysis.reading import Beliefs, Reading
from generator.analysis.trial import Trial, build_models
from generator.analysis.verdict import Ruling, rule_on
from generator.content.design import DecisionRule
from generator.model.results import Alternative
from generator.model.summaries import Arms
from generator.stats.normal import tail

SCEPTICAL_SD = 0.1  # of a true lift: one beyond 20% either way is thought rare


class _Sceptical(Reading):
    """The same reading with each effect shrunk toward zero by a normal prior on its lift."""

    def __init__(self, plain: Reading) -> None:
        arms = [plain.control, *plain.treatments]
        super().__init__(plain.metric, plain.model, arms, plain.standard)
        self._plain = plain

    def weight(self, arm: str) -> float:
        """The share of the observed effect that the posterior keeps."""
        contrast = self.contrasts[arm]
        return 1 / (1 + (contrast.error / contrast.base / SCEPTICAL_SD) ** 2)

    @cached_property
    def scores(self) -> dict[str, float]:
        return {arm: z * math.sqrt(self.weight(arm)) for arm, z in self._plain.scores.items()}

    @cached_property
    def beliefs(self) -> Beliefs:
        beats = {arm: tail(-z) for arm, z in self.scores.items()}
        return self._plain.beliefs._replace(prob_beats_control=beats)


def robustness(trial: Trial, ruling: Ruling, leader: str | None) -> tuple[Alternative, ...]:
    """The figures in each row are those of `leader`, so that they can be read down the table."""
    if ruling.decision == "invalid" or leader is None:
        return ()
    rows = []
    for change, other in _alternatives(trial):
        reading, (decision, variant, _) = other.primary, rule_on(other)
        lift = reading.contrasts[leader].lift if leader in reading.contrasts else None
        if lift is not None and isinstance(reading, _Sceptical):
            lift *= reading.weight(leader)
        probability = reading.beliefs.prob_beats_control.get(leader)
        holds = (decision, variant) == (ruling.decision, ruling.variant)
        rows.append(Alternative(change, decision, variant, lift, probability, holds))
    return tuple(rows)


def _alternatives(trial: Trial) -> Iterator[tuple[str, Trial]]:
    design, primary = trial.design, trial.primary
    has_lifts = all(contrast.lift is not None for contrast in primary.contrasts.values())
    if has_lifts and design.decision.rule != "expected-loss":
        readings = trial.readings | {next(iter(trial.readings)): _Sceptical(primary)}
        yield "With a sceptical prior", replace(trial, readings=readings)
    if design.decision.rule != "significance":
        yield "By statistical significance", _with_settings(trial, decision=DecisionRule())
    elif len(primary.contrasts) > 1:
        if design.correction == "none":
            yield "Corrected for several arms", _with_settings(trial, correction="dunnett")
        elif design.correction == "holm":
            yield "With Bonferroni’s correction", _with_settings(trial, correction="bonferroni")
        else:
            yield "With Holm’s correction", _with_settings(trial, correction="holm")
    deciding = [r for r in trial.readings.values() if r is primary or r.metric.guardrail]
    if any("cap" in reading.model.variance_saved for reading in deciding):
        yield "Without capping", trial.changed(models=build_models(design, _uncapped(trial.arms)))
    if any("cuped" in reading.model.variance_saved for reading in deciding):
        metrics = {k: m.model_copy(update={"covariate": None}) for k, m in design.metrics.items()}
        plain = design.model_copy(update={"metrics": metrics})
        yield "Without CUPED", trial.changed(plain, build_models(plain, trial.arms))


def _with_settings(trial: Trial, **settings: object) -> Trial:
    other = trial.changed(trial.design.model_copy(update=settings))
    other.primary.beliefs = trial.primary.beliefs  # no setting moves them
    return other


def _uncapped(arms: Arms) -> Arms:
    return {
        name: structs.replace(arm, samples={k: s.uncapped or s for k, s in arm.samples.items()})
        for name, arm in arms.items()
    }
