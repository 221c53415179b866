"""Chi-square tests: of a split against its plan, and of an effect across segments."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from generator.stats.arrays import Array

_SPARSE = 5  # an expected count under this is too small for the chi-square curve


def goodness_of_fit(counts: Sequence[float], shares: Sequence[float]) -> tuple[float, float]:
    """Pearson's (1900) statistic and p-value. Sparse counts get exact binomial tails instead."""
    total = sum(counts)
    pairs = [(count, share) for count, share in zip(counts, shares, strict=True) if share]
    statistic = sum((count - total * share) ** 2 / (total * share) for count, share in pairs)
    if sum(count for count, _ in pairs) < total:  # units where none were planned
        return statistic, 0.0
    if len(pairs) < 2:
        return statistic, 1.0
    if all(total * share >= _SPARSE for _, share in pairs):
        return statistic, chi_square_p(statistic, len(pairs) - 1)
    tails = (
        min(
            special.betainc(k, total - k + 1, share) if k else 1.0,
            special.betainc(total - k, k + 1, 1 - share) if k < total else 1.0,
        )
        for k, share in pairs
    )
    return statistic, min(1.0, float(min(tails)) * (2 if len(pairs) == 2 else 2 * len(pairs)))


def independence(table: Sequence[Sequence[float]]) -> tuple[float, int]:
    """Pearson's statistic that the rows share one split, and its degrees of freedom."""
    counts = np.array(table, dtype=float)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 0.0, 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(((counts - expected) ** 2 / expected).sum()), (len(counts) - 1) * (
        len(counts.T) - 1
    )


def chi_square_p(statistic: float, dof: int) -> float:
    return float(special.chdtrc(dof, statistic))


def same_effects_p(effects: Array, variances: Array, shared: Array) -> float:
    """Cochran's (1954) Q test that each arm's effect is the same in every segment.

    A row is a segment and a column an arm. An effect's variance is its own plus its segment's
    `shared` one, from the control that the arms have in common. NaN marks an effect not seen.
    """
    seen = ~np.isnan(effects)
    known, own = np.where(seen, effects, 0.0), np.where(seen, 1 / variances, 0.0)
    # Each segment's precision matrix (Sherman and Morrison 1950) has -common[i] * common[j] off its
    # diagonal. Summing over the other arms spares a subtraction that a precise arm would swamp.
    spread, others = (1 + shared * own.sum(axis=1))[:, None], 1 - np.eye(effects.shape[1])
    common = own * np.sqrt(shared[:, None] / spread)
    diagonal = own / spread + common * (common @ others)

    def weighted(values: Array) -> Array:
        return np.asarray(diagonal * values - common * ((common * values) @ others))

    precision = np.diag(diagonal.sum(axis=0)) - common.T @ common * others
    residuals = known - np.linalg.pinv(precision, hermitian=True) @ weighted(known).sum(axis=0)
    statistic = float((residuals * weighted(residuals)).sum())
    return float(special.chdtrc(seen.sum() - seen.any(axis=0).sum(), max(0.0, statistic)))
