"""Chi-square tests: of a split against its plan, and of an effect across segments."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from generator.stats.normal import Array


def goodness_of_fit(counts: Sequence[float], shares: Sequence[float]) -> tuple[float, float]:
    """Pearson's (1900) statistic and p-value."""
    total = sum(counts)
    pairs = zip(counts, shares, strict=True)
    statistic = sum((count - total * share) ** 2 / (total * share) for count, share in pairs)
    return statistic, float(special.chdtrc(len(counts) - 1, statistic))


def same_effects_p(effects: Array, variances: Array, shared: Array) -> float:
    """Cochran's (1954) Q test that each arm's effect is the same in every segment.

    A row is a segment and a column an arm. An effect's variance is its own plus its segment's
    `shared` one, from the control that the arms have in common. NaN marks an effect not seen.
    """
    seen = ~np.isnan(effects)
    arms = effects.shape[1]
    precisions = np.zeros((len(effects), arms, arms))
    for row, present in enumerate(seen):
        covariance = np.diag(variances[row, present]) + shared[row]
        precisions[row][np.ix_(present, present)] = np.linalg.inv(covariance)
    known = np.where(seen, effects, 0.0)
    common = np.linalg.pinv(precisions.sum(axis=0)) @ np.einsum("sij,sj->i", precisions, known)
    statistic = np.einsum("si,sij,sj->", known - common, precisions, known - common)
    return float(special.chdtrc(seen.sum() - seen.any(axis=0).sum(), max(0.0, statistic)))
