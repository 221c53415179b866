"""Keys that the shape of the data rules out, found before any file is opened."""

from collections.abc import Iterator

from generator.definition.design import Metric
from generator.definition.schema import Data, Experiment
from generator.problems import Problem


def conflicts(experiment: Experiment, data: Data) -> Iterator[Problem]:
    rows_are_arms = not data.variant and not data.arms
    rules = [
        (
            rows_are_arms and not (experiment.collection and data.size),
            "variant",
            "Nothing says which arm a row belongs to.",
            "Name that column with `data.variant`, or give each arm a file under `data.arms`.",
        ),
        (
            rows_are_arms and experiment.collection and (data.date or experiment.segments),
            "variant",
            "Each row is taken as an arm, so there is nothing to break down by date or segment.",
            "Name the arm's column with `data.variant`, or date each test with `collection.date`.",
        ),
        (
            data.variant and data.arms,
            "arms",
            "Both `variant` and `arms` name the arms.",
            "Keep one.",
        ),
        (
            data.size and data.unit_column,
            "size",
            "With `size` a row is a total over many units, and with `unit_id` it is part of one.",
            "Keep one. For totals by store or cluster, keep `unit_id` and use `type: ratio`.",
        ),
        (
            data.cumulative and not (data.size and data.date),
            "cumulative",
            "Running totals need a size and a date.",
            "Name their columns with `data.size` and `data.date`.",
        ),
        (
            data.database and (not data.query or data.path or data.arms or data.tables),
            "database",
            "A database is read through `data.query` alone.",
            "Give a query, like SELECT * FROM experiment_users, and name no files.",
        ),
        (
            any(variant.size or variant.totals for variant in experiment.variants.values()),
            "path",
            "The experiment has both typed totals and data.",
            "Remove `data`, or the numbers under `variants`.",
        ),
        (
            data.tables and not data.query,
            "tables",
            "Only a query reads `data.tables`.",
            "Add `data.query`, or name the one file with `data.path`.",
        ),
    ]
    yield from (Problem(cause, fix, ("data", key)) for broken, key, cause, fix in rules if broken)
    for name, metric in experiment.metrics.items():
        for option, cause, remedy in _metric_conflicts(name, metric, data):
            yield Problem(cause, remedy, ("metrics", name, option))


def _metric_conflicts(name: str, metric: Metric, data: Data) -> Iterator[tuple[str, str, str]]:
    if metric.sd and metric.variance:
        yield "sd", f"'{name}' has both `sd` and `variance`.", "Keep one."
    if not data.size:
        for option in ("mean", "sd", "variance"):
            if getattr(metric, option):
                cause = f"`{option}` is for rows of totals, but each row is taken as one unit."
                yield option, cause, "Name the column with each row's units in `data.size`."
        return
    units = "Use data with a row for each unit"
    for option in ("cap", "covariate", "success"):
        if getattr(metric, option):
            yield option, f"`{option}` cannot be applied to totals.", f"{units}, or remove it."
    if metric.q:
        yield "type", f"Totals cannot give the quantile '{name}'.", f"{units}."
    if metric.denominator and not data.date:
        cause = f"Totals alone cannot show how uncertain the ratio '{name}' is."
        yield "type", cause, f"{units}, or name the days in `data.date`, or use a rate with `of`."
    spread_known = metric.mean and (metric.sd or metric.variance)
    if (
        metric.kind.additive
        and not metric.kind.is_rate
        and not spread_known
        and metric.model != "poisson"
    ):
        other = "set `model: poisson`" if metric.kind.counts_events else "use a `ratio` over days"
        cause = f"Rows are totals, so '{name}' needs its mean and its spread between units."
        yield "type", cause, f"Name their columns with `mean` and `sd` (or `variance`), or {other}."
