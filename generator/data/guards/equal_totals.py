"""Finds rows that agree with each other too well to be counts of different units."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, combinations
from statistics import pvariance

from generator.data.guards.labelled_rows import LabelledRow, grouped, summed

_MOST_CHANCE = 0.01  # the coincidences to expect in a file of different units
_MOST_COMBINED = 10  # groups, whose 2^n subsets are all tried
_MOST_APART = 0.02  # of all units, between two breakdowns
Counts = tuple[int, ...]


def has_twins(slots: list[list[list[LabelledRow]]]) -> bool:
    """Whether on some date every arm has two rows with the same counts, beyond coincidence."""
    for arms in slots:
        chance = float(len(slots))
        seen: set[Counts] = set()  # arms with the same numbers are one coincidence
        for rows in arms:
            found = Counter(_whole(row.counts) for row in rows)
            twins = [counts for counts, times in found.items() if times > 1]
            if not twins:
                break
            if (rarest := min(twins, key=_chance_of_twin)) not in seen:
                chance *= min(1, math.comb(len(rows), 2) * _chance_of_twin(rarest))
                seen.add(rarest)
        else:
            if chance < _MOST_CHANCE:
                return True
    return False


def equal_sets(groups: list[list[LabelledRow]]) -> tuple[list[int], list[int]] | None:
    """Two sets of groups with the same counts in every arm, as two breakdowns of one test have."""
    counts = _counts_by_arm(groups)
    # A group's counts become the digits of one number, so that a set's are one addition.
    packed = [sum(count << 64 * place for place, count in enumerate(own)) for own in counts]
    distinct = {number: group for group, number in enumerate(packed) if number}
    largest = sorted(distinct.values(), key=lambda group: (sum(counts[group]), counts[group]))
    whole, everything = sum(packed), range(len(groups))
    subsets: dict[int, list[int]] = {0: []}
    for group in largest[-_MOST_COMBINED:]:
        for total, members in list(subsets.items()):
            total, members = total + packed[group], [*members, group]
            others = subsets.setdefault(total, members)
            if 2 * total == whole:
                others = [other for other in everything if other not in members]
            if not set(members) & set(others):
                both = [counts[member] for member in (*members, *others)]
                tried = min(len(groups), _MOST_COMBINED)
                # Two sets that use every group are what breakdowns give, and need less evidence.
                ways = 2 ** (tried - 3) if len(both) == len(groups) else 3**tried / 2
                if len(both) > 2 and ways * _chance_of_balance(both) < _MOST_CHANCE:
                    return members, others
    return None


def nearly_equal_halves(groups: list[list[LabelledRow]]) -> tuple[list[int], list[int]] | None:
    """A split of the groups into two sets whose counts are closer than chance explains.

    Two breakdowns differ a little, since tools count a unit on two devices or omit small groups.
    """
    counts, everything = _counts_by_arm(groups), range(len(groups))
    sizes = [sum(row.size for row in rows) for rows in groups]
    # Breakdowns usually follow each other in the file. Any other split needs more evidence.
    splits = [[list(range(end)) for end in everything[1:]]]
    if len(groups) <= _MOST_COMBINED:
        rest = (combinations(everything[1:], n) for n in everything[:-1])
        splits.append([[0, *others] for others in chain(*rest)])
    whole = sum(sizes)
    for tried in splits:
        for members in tried:
            if abs(2 * sum(sizes[n] for n in members) - whole) > _MOST_APART * whole:
                continue
            signs = [1 if n in members else -1 for n in everything]
            chance = _chance_of_closeness(counts, signs, len(groups[0][0].counts))
            if len(tried) * chance < _MOST_CHANCE:
                return members, [n for n in everything if n not in members]
    return None


def _chance_of_closeness(groups: list[Counts], signs: list[int], width: int) -> float:
    """Fisher's (1925) combination of the chances that each count differs so little between sets.

    Each arm has `width` counts, its size first. The first size varies as the groups do. Given
    that, the other arms' sizes and all outcomes vary as Poisson counts.
    """
    chances: dict[Counts, float] = {}  # by shape, as a multiple of a count is no more evidence
    imbalance = 0.0
    for place, cells in enumerate(zip(*groups, strict=True)):
        if not (total := sum(cells)):
            continue
        gap: float = sum(sign * cell for sign, cell in zip(signs, cells, strict=True))
        variance: float = total
        if not chances:
            imbalance, variance = gap / total, max(total, len(cells) * pvariance(cells))
        elif place % width == 0:
            gap -= imbalance * total
        reach = abs(gap) + math.gcd(1000, *cells) / 2
        shape = tuple(cell // math.gcd(*cells) for cell in cells)
        chances.setdefault(shape, math.erf(reach / math.sqrt(2 * variance)))
    surprise = -sum(map(math.log, chances.values()))
    # The tail of the chi-squared distribution, for an even number of degrees of freedom.
    terms = accumulate(range(1, len(chances)), lambda term, n: term * surprise / n, initial=1.0)
    return math.exp(-surprise) * sum(terms)


def _counts_by_arm(groups: list[list[LabelledRow]]) -> list[Counts]:
    """Each group's counts, for one arm after another."""
    arms = sorted({row.arm for rows in groups for row in rows})
    none = (0,) * len(groups[0][0].counts)

    def counts_of(rows: list[LabelledRow]) -> Counts:
        by_arm = {own[0].arm: _whole(summed(own)) for own in grouped(rows, lambda row: row.arm)}
        return tuple(count for arm in arms for count in by_arm.get(arm, none))

    return list(map(counts_of, groups))


def _whole(counts: Iterable[float | None]) -> Counts:
    return tuple(int(count or 0) for count in counts)


def _chance_of_twin(counts: Counts) -> float:
    return math.prod(_chance_of_zero([count], 2 * count) for count in counts)


def _chance_of_balance(groups: list[Counts]) -> float:
    """Groups differ freely in their first count; given that, the others vary as Poisson counts."""
    chance = 1.0
    shapes: set[Counts] = set()
    for cells in filter(any, zip(*groups, strict=True)):
        shape = tuple(cell // math.gcd(*cells) for cell in cells)
        if shape not in shapes:  # a multiple of an earlier count balances whenever that does
            chance *= _chance_of_zero(
                cells, sum(cells) if shapes else sum(n * n for n in cells) / 4
            )
            shapes.add(shape)
    return chance


def _chance_of_zero(cells: Sequence[int], variance: float) -> float:
    """The normal approximation to the chance of no difference. Round numbers agree more easily."""
    return min(1, math.gcd(1000, *cells) / math.sqrt(math.tau * variance)) if variance > 0 else 1
