"""The standard of proof: how large a z must be, given every comparison and every look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from generator.model.plans import Correction
from generator.stats import multiplicity, sequential
from generator.stats.normal import beyond, reportable, tail

UNPLANNED_SIZE = 10_000  # what anytime-valid intervals are tuned to where there is no plan

Loadings = tuple[float, ...]  # for each comparison, the control's share of its standard error


@dataclass(frozen=True)
class Criterion:
    alpha: float
    sides: int
    correction: Correction
    all_pairs: bool = False  # the baseline was picked by its outcome
    families: int = 1  # the metrics or segments that share alpha equally
    progress: float | None = None  # the share of the plan reached, where any look must be valid

    @property
    def applied_correction(self) -> Correction:
        """Dunnett's distribution holds at one look only, so Bonferroni's bound takes its place."""
        replaced = self.correction == "dunnett" and self.progress is not None
        return "bonferroni" if replaced else self.correction

    def among(self, parts: int) -> "Criterion":
        """For so many segments or periods. They are always corrected, with intervals to match."""
        correction: Correction = "dunnett" if self.correction == "dunnett" else "bonferroni"
        return replace(self, correction=correction, sides=2, families=parts)

    def comparisons(self, treatments: int) -> int:
        return treatments * (treatments + 1) // 2 if self.all_pairs else treatments

    def p_value(self, z: float, sides: int) -> float:
        """Of one comparison alone. A positive z is a gain."""
        z = abs(z) if sides == 2 else z
        if self.progress is None:
            return reportable(sides * tail(z))
        return reportable(sequential.anytime_p(z, self._information(self.progress), sides))

    def single_critical(self, alpha: float, sides: int) -> float:
        if self.progress is None:
            return beyond(alpha / sides)
        return sequential.anytime_critical(alpha, self._information(self.progress), sides)

    def least_critical(self) -> float:
        """No smaller z is significant, which spares most comparisons the exact correction."""
        shares = self.families if self.applied_correction in ("dunnett", "bonferroni") else 1
        return self.single_critical(self.alpha / shares, self.sides)

    def adjusted(
        self, scores: Sequence[float], loadings: Loadings, sides: int, others: Sequence[float] = ()
    ) -> list[float]:
        """Corrected p-values. Holm's steps also run through the family's `others`, as z."""
        tests = self.comparisons(len(scores)) * self.families
        raw = [self.p_value(z, sides) for z in scores]
        match self.applied_correction:
            case "none":
                return raw
            case "holm":
                ranked = raw + [self.p_value(z, sides) for z in others]
                return multiplicity.holm(ranked, max(tests, len(ranked)))[: len(raw)]
            case "bonferroni":
                return [min(1.0, tests * p) for p in raw]
        if self.all_pairs:
            tails = [multiplicity.all_pairs_tail(abs(z), len(scores) + 1) for z in scores]
        else:
            bars = [abs(z) for z in scores] if sides == 2 else scores
            tails = multiplicity.dunnett_tails(bars, loadings, sides)
        return [reportable(self.families * p) for p in tails]

    def critical(self, loadings: Loadings, sides: int) -> float:
        """The z that intervals are drawn at. Holm's method has none, and borrows Bonferroni's."""
        if self.correction == "none":
            return self.single_critical(self.alpha, sides)
        alpha = self.alpha / self.families
        if self.applied_correction != "dunnett" or len(loadings) == 1:
            return self.single_critical(alpha / self.comparisons(len(loadings)), sides)
        if self.all_pairs:
            return multiplicity.all_pairs_critical(alpha, len(loadings) + 1)
        return multiplicity.dunnett_critical(alpha, loadings, sides)

    def _information(self, progress: float) -> float:
        return sequential.tuned_information(progress, self.alpha)
