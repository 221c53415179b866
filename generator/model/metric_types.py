"""The metric types, and what reading, wording and charts need to know of each.

Other code asks for these traits and never for a type's name. A new type is an entry here and an
estimator in `analysis/estimators.py`.
"""

from typing import Literal

from generator.model.frozen import Frozen


class MetricType(Frozen, frozen=True):
    heading: str  # over a column of its estimates
    values: Literal["flag", "count", "number"]  # what each unit's cell holds
    optional: tuple[str, ...] = ()  # its keys, besides those that every metric has
    required: dict[str, str] = {}  # each with an example of its value
    additive: bool = True  # an average over units, so totals can give it and it scales up

    @property
    def is_rate(self) -> bool:
        """Each unit is a yes or a no, so it is shown in percent and differs by points."""
        return self.values == "flag"

    @property
    def counts_events(self) -> bool:
        return self.values != "number"


_ADJUSTED = ("covariate", "lookback")
_AVERAGED = (*_ADJUSTED, "mean", "sd", "variance")

METRIC_TYPES: dict[str, MetricType] = {
    "rate": MetricType("Rate", "flag", ("prior", "success", "of", *_AVERAGED)),
    "mean": MetricType("Average", "number", ("cap", *_AVERAGED)),
    "count": MetricType("Average", "count", ("model", "cap", *_AVERAGED)),
    "ratio": MetricType(
        "Ratio",
        "number",
        _ADJUSTED,
        required={"numerator": "a column's name", "denominator": "a column's name"},
        additive=False,
    ),
    "quantile": MetricType(
        "Quantile", "number", required={"q": "0.5 for the median"}, additive=False
    ),
}
