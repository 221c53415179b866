"""How strongly two columns go together, and how evenly one splits the rows."""

from collections import Counter

import numpy as np

from generator.data.propose.profiles import CellText, Profile
from generator.stats.homogeneity import chi_square_p, independence

_CHANCE = 0.001
_MOST_LEVELS = 12


def splits_evenly(column: Profile) -> bool:
    """Whether its values are about equally common, or as near as Pearson's test allows."""
    counts = np.array(list(column.counts.values()))
    statistic = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    return bool(
        counts.min() > 0.9 * counts.max() or chi_square_p(statistic, len(counts) - 1) > 0.05
    )


def are_related(one: Profile, other: Profile) -> bool:
    """Whether Pearson's test of independence fails, with a Cramér's V of at least 0.1."""
    pairs = Counter(pair for pair in zip(_levels(one), _levels(other), strict=True) if all(pair))
    rows, columns = ({pair[side] for pair in pairs} for side in (0, 1))
    if min(len(rows), len(columns)) < 2 or len(rows) * len(columns) > pairs.total():
        return False
    statistic, dof = independence([[pairs[row, column] for column in columns] for row in rows])
    strong = statistic / pairs.total() / (min(len(rows), len(columns)) - 1) >= 0.1**2
    return strong and chi_square_p(statistic, dof) < _CHANCE


def follows_from(column: Profile, other: Profile) -> bool:
    """Whether the other column's value all but always tells this one's."""
    if other.is_unique or len(column.counts) > len(other.counts):
        return False
    commonest: dict[CellText, int] = {}
    for (key, _), rows in Counter(zip(other.cells, column.cells, strict=True)).most_common():
        commonest.setdefault(key, rows)
    errors_blind = len(column.cells) - max(Counter(column.cells).values())
    return len(column.cells) - sum(commonest.values()) < 0.05 * errors_blind


def correlation(one: Profile, other: Profile) -> float:
    """Pearson's r over the rows that have both numbers; 0 where there is none."""
    both = np.array([one.numbers, other.numbers])
    both = both[:, np.isfinite(both).all(0)]
    return float(np.corrcoef(both)[0, 1]) if both.size and np.ptp(both, axis=1).all() else 0.0


def _levels(column: Profile) -> list[CellText]:
    """Its values, or for a measurement the half that each lies in."""
    if not column.is_number or len(column.counts) <= _MOST_LEVELS:
        return column.cells
    middle = np.median(column.known_numbers)
    return [None if np.isnan(n) else str(n > middle) for n in column.numbers]
