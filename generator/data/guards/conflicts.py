"""Keys that the shape of the data rules out, found before any file is opened."""

from collections.abc import Iterator

from generator.data.guards.event_keys import event_conflicts
from generator.data.sql import row_for_each_unit
from generator.definition.design import Metric
from generator.definition.schema import Data, Experiment
from generator.problems import Problem


def conflicts(experiment: Experiment, data: Data) -> Iterator[Problem]:
    for key, cause, remedy in _data_conflicts(experiment, data):
        yield Problem(cause, remedy, ("data", key))
    yield from _design_conflicts(experiment, data)
    yield from event_conflicts(experiment, data)
    for name, metric in experiment.metrics.items():
        for key, cause, remedy in _metric_conflicts(name, metric, data):
            yield Problem(cause, remedy, ("metrics", name, key))


def _design_conflicts(experiment: Experiment, data: Data) -> Iterator[Problem]:
    if experiment.phases and not data.date:
        remedy = "Name the column with each row's date in `data.date`."
        yield Problem("`phases` need to know when each unit entered.", remedy, ("phases",))
    if experiment.phases and data.cumulative:
        cause = "`phases` cannot be applied to running totals, which mix each phase with the last."
        remedy = "Export totals by date of entry, or keep the first phase alone with `data.where`."
        yield Problem(cause, remedy, ("phases",))
    if experiment.uncontrolled and data.cluster_column:
        cause = "With `data.cluster` chance chose the arms, and with `uncontrolled` it did not."
        yield Problem(cause, "Keep one.", ("data", "cluster"))
    designs = {"phases": experiment.phases, "strata": experiment.strata}
    for key, used in (designs | {"data.cluster": data.cluster_column}).items():
        for name in (name for name, metric in experiment.metrics.items() if used and metric.q):
            cause = f"The quantile '{name}' cannot be combined with `{key}`."
            remedy = "Use a mean with a `cap`, or the rate of units beyond a fixed value."
            yield Problem(cause, remedy, ("metrics", name, "type"))


def _data_conflicts(experiment: Experiment, data: Data) -> Iterator[tuple[str, str, str]]:
    rows_are_arms = not data.variant and not data.arms
    if rows_are_arms and not (experiment.collection and data.size):
        remedy = "Name that column with `data.variant`, or give each arm a file under `data.arms`."
        yield "variant", "Nothing says which arm a row belongs to.", remedy
    if rows_are_arms and experiment.collection and (data.date or experiment.segments):
        cause = "Each row is taken as an arm, so there is nothing to break down by date or segment."
        remedy = "Name the arm's column with `data.variant`, or date each test with "
        yield "variant", cause, f"{remedy}`collection.date`."
    if data.variant and data.arms:
        yield "arms", "Both `variant` and `arms` name the arms.", "Keep one."
    if data.size and data.unit_column:
        cause = "With `size` a row is a total of many units, and with `unit_id` it is part of one."
        remedy = "Keep one. If rows are totals by store, keep `size` and set `data.cluster`."
        yield "size", cause, remedy
    if data.cumulative and not (data.size and data.date):
        remedy = "Name their columns with `data.size` and `data.date`."
        yield "cumulative", "Running totals need a size and a date.", remedy
    if data.duplicates == "largest" and not data.size:
        cause = "Only rows of totals have a largest."
        yield "duplicates", cause, "Use `drop`, or name the column of sizes with `data.size`."
    if data.duplicates == "drop" and not (data.size or data.unit_column):
        cause = "Without an id, a copy of a row cannot be told from another unit that is alike."
        yield "duplicates", cause, "Name the id with `data.unit_id`, or remove the copies."
    if data.database and (not data.query or data.path or data.arms or data.tables):
        remedy = "Give a query, like SELECT * FROM experiment_users, and name no files."
        yield "database", "A database is read through `data.query` alone.", remedy
    if any(arm.size or arm.totals for arm in experiment.variants.values()):
        remedy = "Remove `data`, or the numbers under `variants`."
        yield "path", "The experiment has both typed totals and data.", remedy
    if data.tables and not data.query:
        remedy = "Add `data.query`, or name the one file with `data.path`."
        yield "tables", "Only a query reads `data.tables`.", remedy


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
    for option in ("cap", "covariate"):
        if getattr(metric, option):
            yield option, f"`{option}` cannot be applied to totals.", f"{units}, or remove it."
    if metric.q:
        yield "type", f"Totals cannot give the quantile '{name}'.", f"{units}."
    if metric.denominator and not (data.date or data.cluster_column):
        cause = f"Totals alone cannot show how uncertain the ratio '{name}' is."
        yield "type", cause, f"{units}, or name the days in `data.date`, or use a rate with `of`."
    spread_known = metric.mean and (metric.sd or metric.variance)
    needs_spread = metric.kind.additive and not metric.kind.is_rate and metric.model != "poisson"
    if needs_spread and not spread_known and not data.cluster_column:
        other = "set `model: poisson`" if metric.kind.counts_events else "use a `ratio` over days"
        cause = f"Rows are totals, so '{name}' needs its mean and its spread between units."
        remedy = f"Name their columns with `mean` and `sd` (or `variance`), or {other}. "
        remedy += "If a row counts the units with one value, replace `size` with "
        yield "type", cause, f"{remedy}`query: {row_for_each_unit(data.size or '')}`."
