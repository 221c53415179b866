"""Sums of powers of a metric's values. They merge by addition, and become a Sample at the end.

They are integers over a common denominator, or else decimals with digits to spare (see `DIGITS`),
so subtracting the square of a large mean loses nothing that a float would show.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from operator import add, sub
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from generator.model.summaries import Paired, Sample
from generator.stats import power_sums
from generator.stats.power_sums import Exact, Exponents

DIGITS = 200
POWERS: tuple[Exponents, ...] = ((1, 0), (2, 0), (3, 0))
_POWERS_WITH_X: tuple[Exponents, ...] = ((0, 1), (0, 2), (0, 3), (1, 1), (2, 1), (1, 2))
PAIRED_POWERS = (*POWERS, *_POWERS_WITH_X)
Alternate = Literal["uncapped", "trimmed", "adjusted", "measured", "clusters", "days"]
_TERM = "covariate "
_NOISE = Decimal("1e-60")


class Sums(Struct, gc=False):  # there may be millions, and a dataclass is slower to make
    """The sums are in the order of `PAIRED_POWERS`. Each tuple ends where no more are known."""

    size: int
    of_y: tuple[Exact, ...]  # y, y² and y³
    with_x: tuple[Exact, ...] = ()  # x, x², x³, yx, y²x and yx²
    nonzero: int | None = None
    denominator: int = 1  # of each sum; sums that are merged must have the same
    inflation: float = 1.0  # see Sample

    @property
    def powers(self) -> dict[Exponents, Exact]:
        """Those that are known. (2, 1) is the sum of y²x."""
        with_x = zip(_POWERS_WITH_X, self.with_x, strict=False)
        return dict(zip(POWERS, self.of_y, strict=False)) | dict(with_x)

    def __add__(self, other: "Sums") -> "Sums":
        of_y = tuple(map(add, self.of_y, other.of_y))
        with_x = self.with_x and tuple(map(add, self.with_x, other.with_x))
        nonzero = None if self.nonzero is None else self.nonzero + (other.nonzero or 0)
        return Sums(self.size + other.size, of_y, with_x, nonzero, self.denominator, self.inflation)

    def __sub__(self, other: "Sums") -> "Sums":
        of_y = tuple(map(sub, self.of_y, other.of_y))
        with_x = self.with_x and tuple(map(sub, self.with_x, other.with_x))
        return Sums(self.size - other.size, of_y, with_x, None, self.denominator)

    def __getitem__(self, power: Exponents) -> Decimal:
        own = self.with_x[_POWERS_WITH_X.index(power)] if power[1] else self.of_y[power[0] - 1]
        return Decimal(own) / self.denominator

    def moved(self, axis: int, scale: Exact, shift: Exact) -> "Sums":
        """The sums after y (axis 0) or x (axis 1) is multiplied by `scale` and `shift` is added."""
        count = {(0, 0): self.size * self.denominator}
        *found, _ = power_sums.moved(self.powers | count, axis, scale, shift).values()
        of_y, with_x = found[: len(self.of_y)], found[len(self.of_y) :]
        return Sums(self.size, tuple(of_y), tuple(with_x), self.nonzero, self.denominator)

    def sample(self) -> Sample:
        size, denominator, y = self.size, self.denominator, self.of_y[0]
        total = float(y / denominator)
        if len(self.of_y) == 1 and not self.with_x:
            return _plain_sample(size, total, self.nonzero)
        paired = Paired(float(self.with_x[0] / denominator)) if self.with_x else None
        if size < 2 or len(self.of_y) == 1:
            return Sample(size, total, None, None, self.nonzero, paired)
        n = size * denominator  # the count of units, on the scale of the other sums
        yy, yyy = self.of_y[1], self.of_y[2] if len(self.of_y) > 2 else None
        if paired and len(self.with_x) > 1:
            x, xx, xxx, xy, xyy, xxy = self.with_x
            paired = Paired(
                paired.total,
                _covariance(n, denominator, xx, x, x),
                _covariance(n, denominator, xy, x, y),
                _third_moment(n, xxx, xx, xx, x, x),
                _third_moment(n, xxy, xx, xy, x, y),
                _third_moment(n, xyy, yy, xy, y, x),
            )
        variance = _covariance(n, denominator, yy, y, y)
        third = None if yyy is None else _third_moment(n, yyy, yy, yy, y, y)
        return Sample(size, total, variance, third, self.nonzero, paired)


@lru_cache(maxsize=4096)  # small groups often have the same counts
def _plain_sample(size: int, total: float, nonzero: int | None) -> Sample:
    return Sample(size, total, None, None, nonzero)


def _covariance(n: int, one: int, ab: Exact, a: Exact, b: Exact) -> float:
    """From the sums of a and b and of their product, with the divisor of `n` less `one` unit."""
    return _central(n * ab, a * b, n * (n - one))


def _third_moment(n: int, aab: Exact, aa: Exact, ab: Exact, a: Exact, b: Exact) -> float:
    """The central moment of a²b likewise, with the n divisor."""
    return _central(n * n * aab, n * (aa * b + 2 * ab * a) - 2 * a * a * b, n * n * n)


def _central(raw: Exact, of_means: Exact, divisor: int) -> float:
    central = raw - of_means
    if isinstance(central, Decimal) and abs(central) <= abs(_NOISE * raw):
        return 0.0
    return float(central / divisor)


def of_one_unit(y: Decimal, x: Decimal) -> Sums:
    return Sums(1, (y, y * y, y * y * y), (x, x * x, x * x * x, y * x, y * y * x, y * x * x))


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
