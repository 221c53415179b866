"""From an example's (design, evidence) to the part of its result that a test is about."""

import math

import msgspec

import generator
from generator.analysis.experiment import analyze

_ALWAYS_OPTIONAL = {"variant", "leader", "baseline"}


def result_of(example):
    return analyze(*example).result


def metric_of(example):
    result = result_of(example)
    return result.metrics[result.primary]


def comparison_of(example):
    """The last arm's."""
    return list(metric_of(example).comparisons.values())[-1]


def assert_complete(result):
    """Every number is finite, and every null has its reason beside it."""
    pending = [msgspec.to_builtins(result)]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            nulls = {name for name, each in value.items() if each is None}
            assert nulls - _ALWAYS_OPTIONAL <= set(value.get("unavailable", ()))
            pending += [each for name, each in value.items() if name != "robustness"]
        elif isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, float):
            assert math.isfinite(value)


def of_frame(folder, frame, data=None, **design):
    """The result of a pandas frame with a column `arm`, saved as a CSV file."""
    frame.to_csv(folder / "rows.csv", index=False)
    data = {"path": str(folder / "rows.csv"), "variant": "arm", **(data or {})}
    return generator.analyze({"data": data, **design})


def check_of(result, name):
    return next(check for check in result.checks.all if check.name == name)
