"""The Python shown under a chart: run in an empty folder, it draws that same figure.

It holds the design and the summaries, and never a path, a query or a column's name.
"""

import json
import textwrap
from typing import Any

import msgspec
from msgspec.structs import replace

from generator.content.design import Design, Metric, Variant
from generator.model.drawings import BetaChart, OverviewChart, Palette, ResultChart, Style
from generator.model.summaries import Arm, Evidence, Sample

_LINE = 88
_DESIGN_KEYS = set(Design.model_fields) - {"title", "variants", "metrics", "audience"}
_COLUMN_KEYS = {"column", "success", "of", "mean", "sd", "variance", "per_unit", "value"}
# The analysis asks only whether these are set, so a neutral name stands in for the column's.
_STAND_INS = {"covariate": "before", "numerator": "top", "denominator": "bottom"}


def result_source(design: Design, evidence: Evidence, request: ResultChart, style: Style) -> str:
    result = request.result
    evidence = _needed(evidence, request)
    settings = design.model_dump(include=_DESIGN_KEYS, exclude_defaults=True)
    if isinstance(design.allocation, str) and not design.uncontrolled:
        settings["allocation"] = {name: arm.weight for name, arm in evidence.arms.items()}
    settings["metrics"] = {name: _metric_keys(metric) for name, metric in design.metrics.items()}
    labels = {name: arm.label for name, arm in result.arms.items() if arm.label != name}
    inputs = {}
    if _can_be_typed(design, evidence):
        settings["variants"] = {
            name: _typed_arm(arm, labels.get(name)) for name, arm in evidence.arms.items()
        }
    else:
        if labels:
            settings["variants"] = {name: {"label": label} for name, label in labels.items()}
        inputs["summaries"] = msgspec.to_builtins(evidence)
    options = {"metric": request.metric, "segment": request.segment} | _style_options(style)
    if request.metric == result.primary:
        del options["metric"]
    arguments = ", ".join([_spread(settings), *(f"{k}={_spread(v)}" for k, v in inputs.items())])
    return (
        "from generator import analyze, chart\n\n"
        f"result = analyze({arguments})\n"
        f"chart(result, {_flat(request.name)}{_keywords(options)})"
        f'.savefig("{request.name}.png")\n'
    )


def beta_source(request: BetaChart, style: Style) -> str:
    options = msgspec.to_builtins(request)  # leaves out what is at its default
    del options["type"], options["curves"]
    return (
        "from generator import beta_chart\n\n"
        f"curves = {_spread(request.curves)}\n"
        f"figure = beta_chart(curves{_keywords(options | _style_options(style))})\n"
        'figure.savefig("beta.png")\n'
    )


def overview_source(request: OverviewChart, style: Style) -> str:
    return (
        "from generator import chart\n\n"
        f"overview = {_spread(msgspec.to_builtins(request.overview))}\n"
        f'figure = chart(overview, "{request.name}"{_keywords(_style_options(style))})\n'
        f'figure.savefig("{request.name}.png")\n'
    )


def _needed(evidence: Evidence, request: ResultChart) -> Evidence:
    """Segments and dates never change another chart, and row counts only through crossover."""
    rows = evidence.rows
    segmented = request.name == "segments"
    return Evidence(
        arms={name: replace(arm, label=None, traits={}) for name, arm in evidence.arms.items()},
        segments=evidence.segments if segmented else {},
        unpublished=evidence.unpublished if segmented else {},
        timeline=evidence.timeline if request.name == "timeline" else (),
        rows=rows if rows and rows.units_in_two_arms else None,
    )


def _metric_keys(metric: Metric) -> dict[str, Any]:
    keys = metric.model_dump(exclude=_COLUMN_KEYS, exclude_defaults=True)
    return {key: _STAND_INS.get(key, value) for key, value in keys.items()}


def _can_be_typed(design: Design, evidence: Evidence) -> bool:
    """Whether counts of successes out of each arm's size say all that the summaries do."""
    return (
        not (evidence.segments or evidence.timeline or evidence.rows)
        and all(metric.type == "rate" for metric in design.metrics.values())
        and not design.metrics.keys() & Variant.model_fields.keys()
        and all(
            arm.samples.keys() == design.metrics.keys()
            and all(sample == Sample(arm.size, sample.total) for sample in arm.samples.values())
            for arm in evidence.arms.values()
        )
    )


def _typed_arm(arm: Arm, label: str | None) -> dict[str, Any]:
    totals = {"size": arm.size} | {name: sample.total for name, sample in arm.samples.items()}
    return {**totals, "label": label} if label else totals


def _style_options(style: Style) -> dict[str, Any]:
    return {
        "source": style.source or None,
        "width": None if style.width == Style().width else style.width,
        "colors": None if style.palette == Palette() else msgspec.to_builtins(style.palette),
    }


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {key}={_flat(value)}" for key, value in options.items() if value is not None)


def _spread(value: Any, indent: int = 0) -> str:
    """A literal on one line where that fits, and otherwise with an item on each line."""
    flat = _flat(value)
    if indent + len(flat) <= _LINE or not isinstance(value, dict | list | tuple):
        return flat
    pad = " " * (indent + 2)
    if isinstance(value, dict):
        lines = (
            f"{pad}{_flat(key)}: {_spread(item, indent + 2)},\n" for key, item in value.items()
        )
        return "{\n" + "".join(lines) + " " * indent + "}"
    if all(isinstance(item, int | float) for item in value):
        filled = textwrap.fill(flat[1:-1], _LINE, initial_indent=pad, subsequent_indent=pad)
        return f"[\n{filled}\n{' ' * indent}]"
    lines = (f"{pad}{_spread(item, indent + 2)},\n" for item in value)
    return "[\n" + "".join(lines) + " " * indent + "]"


def _flat(value: Any) -> str:
    if isinstance(value, str):
        # Printable text has the same escapes in JSON as in Python, and keeps its double quotes.
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flat(key)}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flat, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return repr(value)
