"""Sums of powers of a metric's values. They merge by addition, and become a Sample at the end.

They are integers over a common denominator, or else decimals with digits to spare (see `DIGITS`),
so subtracting the square of a large mean loses nothing that a float would show.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from generator.model.summaries import Paired, Sample
from generator.stats import power_sums
from generator.stats.power_sums import Exact, Exponents

DIGITS = 200
POWERS: tuple[Exponents, ...] = ((1, 0), (2, 0), (3, 0))
PAIRED_POWERS: tuple[Exponents, ...] = (*POWERS, (0, 1), (0, 2), (0, 3), (1, 1), (2, 1), (1, 2))
Alternate = Literal["uncapped", "trimmed", "adjusted", "measured", "clusters", "days"]
_TERM = "covariate "
_NOISE = Decimal("1e-60")


class Sums(Struct, gc=False):  # there may be millions, and a dataclass is slower to make
    size: int
    powers: dict[Exponents, Exact]  # (2, 1) is the sum of y²x. One that is not known is absent.
    nonzero: int | None = None
    denominator: int = 1  # of each of `powers`; sums that are merged must have the same
    inflation: float = 1.0  # see Sample

    def __add__(self, other: "Sums") -> "Sums":
        powers = {p: own + other.powers[p] for p, own in self.powers.items() if p in other.powers}
        nonzero = None if self.nonzero is None else self.nonzero + (other.nonzero or 0)
        return Sums(self.size + other.size, powers, nonzero, self.denominator, self.inflation)

    def __sub__(self, other: "Sums") -> "Sums":
        powers = {p: own - other.powers[p] for p, own in self.powers.items() if p in other.powers}
        return Sums(self.size - other.size, powers, None, self.denominator)

    def __getitem__(self, power: Exponents) -> Decimal:
        return Decimal(self.powers[power]) / self.denominator

    def moved(self, axis: int, scale: Exact, shift: Exact) -> "Sums":
        """The sums after y (axis 0) or x (axis 1) is multiplied by `scale` and `shift` is added."""
        count = {(0, 0): self.size * self.denominator}
        powers = power_sums.moved(self.powers | count, axis, scale, shift)
        del powers[0, 0]
        return Sums(self.size, powers, self.nonzero, self.denominator)

    def sample(self) -> Sample:
        sums, size, denominator = self.powers, self.size, self.denominator
        if len(sums) == 1:
            return _plain_sample(size, float(sums[1, 0] / denominator), self.nonzero)
        y, x, yy = sums[1, 0], sums.get((0, 1)), sums.get((2, 0))
        total = float(y / denominator)
        paired = None if x is None else Paired(float(x / denominator))
        if size < 2 or yy is None:
            return Sample(size, total, None, None, self.nonzero, paired)
        n = size * denominator  # the count of units, on the scale of the other sums
        if paired and x is not None:
            xx, xy = sums.get((0, 2)), sums.get((1, 1))
            paired = Paired(
                paired.total,
                _covariance(n, denominator, xx, x, x),
                _covariance(n, denominator, xy, x, y),
                _third_moment(n, sums.get((0, 3)), xx, xx, x, x),
                _third_moment(n, sums.get((1, 2)), xx, xy, x, y),
                _third_moment(n, sums.get((2, 1)), yy, xy, y, x),
            )
        variance = _covariance(n, denominator, yy, y, y)
        third = _third_moment(n, sums.get((3, 0)), yy, yy, y, y)
        return Sample(size, total, variance, third, self.nonzero, paired)


@lru_cache(maxsize=4096)  # small groups often have the same counts
def _plain_sample(size: int, total: float, nonzero: int | None) -> Sample:
    return Sample(size, total, None, None, nonzero)


def _covariance(n: int, one: int, ab: Exact | None, a: Exact, b: Exact) -> float | None:
    """From the sums of a and b and of their product, with the divisor of `n` less `one` unit."""
    return None if ab is None else _central(n * ab, a * b, n * (n - one))


def _third_moment(
    n: int, aab: Exact | None, aa: Exact | None, ab: Exact | None, a: Exact, b: Exact
) -> float | None:
    """The central moment of a²b likewise, with the n divisor."""
    if aab is None or aa is None or ab is None:
        return None
    return _central(n * n * aab, n * (aa * b + 2 * ab * a) - 2 * a * a * b, n * n * n)


def _central(raw: Exact, of_means: Exact, divisor: int) -> float:
    central = raw - of_means
    if isinstance(central, Decimal) and abs(central) <= abs(_NOISE * raw):
        return 0.0
    return float(central / divisor)


def of_one_unit(y: Decimal, x: Decimal) -> Sums:
    powers = {(i, j): math.prod([y] * i + [x] * j, start=Decimal(1)) for i, j in PAIRED_POWERS}
    return Sums(1, dict(powers))


@dataclass(slots=True)
class Aggregate:
    """A group of units: how many, and each metric's sums over those that have a value."""

    size: int = 0
    sums: dict[str, Sums] = field(default_factory=dict)  # by metric, or by `alternate` it
    clusters: int = 0

    def add(self, other: "Aggregate") -> None:
        self.size += other.size
        self.clusters += other.clusters
        shared = self.sums.keys() & other.sums.keys()
        self.sums |= other.sums | {name: self.sums[name] + other.sums[name] for name in shared}

    def __add__(self, other: "Aggregate") -> "Aggregate":
        both = Aggregate(self.size, dict(self.sums), self.clusters)
        both.add(other)
        return both

    def samples(self, names: Iterable[str]) -> dict[str, Sample]:
        forms: dict[str, list[str]] = {}
        for name, _, form in [key.rpartition("\t") for key in self.sums if "\t" in key]:
            forms.setdefault(name, []).append(form)
        return {
            name: self._sample(name, forms) if name in forms else sums.sample()
            for name in names
            if (sums := self.sums.get(name))
        }

    def _sample(self, name: str, forms: dict[str, list[str]]) -> Sample:
        sample = self.sums[name].sample()
        if name not in forms:
            return sample
        found = {form: self._sample(f"{name}\t{form}", forms) for form in forms[name]}
        if "adjusted" in found:
            inflation = self.sums[alternate(name, "adjusted")].inflation
            found["adjusted"] = replace(found["adjusted"], inflation=inflation)
        terms = [form.removeprefix(_TERM) for form in found if form.startswith(_TERM)]
        places = sorted(map(int, terms))  # groups arrive in any order
        if covariates := {place: found.pop(f"{_TERM}{place}") for place in places}:
            sample = replace(sample, covariates=covariates)
        return replace(sample, **found)


def alternate(name: str, key: Alternate) -> str:
    """Names the sums that become the field `key` of the sample called `name`."""
    return f"{name}\t{key}"


def covariate_term(name: str, place: int) -> str:
    """Likewise for one of the sample's `covariates`."""
    return f"{name}\t{_TERM}{place}"
