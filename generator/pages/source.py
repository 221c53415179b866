"""The Python shown under a chart: run in an empty folder, it draws that same figure.

It holds the design and the summaries, and never a path, a query or a column's name.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from generator.content.design import Design, Metric, Variant
from generator.model.drawings import BetaChart, OverviewChart, Palette, ResultChart, Style
from generator.model.reports import Report
from generator.model.summaries import Arm, Arms, Evidence, Look, Sample

_LINE = 88
_DESIGN_KEYS = set(Design.model_fields) - {"title", "variants", "metrics", "audience"}
_COLUMN_KEYS = {"column", "success", "of", "mean", "sd", "variance", "per_unit", "value"}
# The analysis asks only whether these are set, so a neutral name stands in for the column's.
_STAND_INS = {"covariate": "before", "numerator": "top", "denominator": "bottom"}


class _Needs(NamedTuple):
    """The part of the evidence that a chart depends on."""

    metrics: tuple[str, ...]
    by_segment: str | None  # a metric
    by_date: str | None


class ResultSources:
    """The source of any chart of one report."""

    def __init__(self, design: Design, report: Report) -> None:
        self._design, self._report = design, report
        self._arguments: dict[_Needs, str] = {}  # most charts share theirs

    def of(self, request: ResultChart, style: Style) -> str:
        needs = _needs(request)
        if needs not in self._arguments:
            self._arguments[needs] = self._write_arguments(needs)
        options = {"metric": request.metric, "segment": request.segment} | _style_options(style)
        return (
            "from generator import analyze, chart\n\n"
            f"result = analyze({self._arguments[needs]})\n"
            f'chart(result, "{request.name}"{_keywords(options)}).savefig("{request.name}.png")\n'
        )

    def _write_arguments(self, needs: _Needs) -> str:
        design, evidence = self._design, _trimmed(self._report.evidence, needs)
        metrics = {name: design.metrics[name] for name in needs.metrics}
        labels = _labels(design, self._report)
        settings = design.model_dump(include=_DESIGN_KEYS, exclude_defaults=True)
        if isinstance(design.allocation, str) and not design.uncontrolled:
            settings["allocation"] = {name: arm.weight for name, arm in evidence.arms.items()}
        settings["metrics"] = {name: _metric_keys(metric) for name, metric in metrics.items()}
        if _can_be_typed(metrics, evidence):
            arms = {name: _typed_arm(arm, labels.get(name)) for name, arm in evidence.arms.items()}
            return _spread(settings | {"variants": arms})
        if labels:
            settings["variants"] = {name: {"label": label} for name, label in labels.items()}
        return f"{_spread(settings)}, summaries={_spread(msgspec.to_builtins(evidence))}"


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


def _needs(request: ResultChart) -> _Needs:
    """Secondary metrics cannot move the verdict, but are corrected together: all or none."""
    result, name = request.result, request.name
    charted = request.metric or result.primary
    whole = name == "scorecard" or charted != result.primary
    return _Needs(
        tuple(key for key, metric in result.metrics.items() if whole or metric.role != "secondary"),
        charted if name == "segments" else None,
        charted if name == "timeline" else None,
    )


def _labels(design: Design, report: Report) -> dict[str, str]:
    """The labels as shown, but for those that the analysis makes from the name: "Variant B"."""
    given = {each.label for each in design.variants.values()}
    given |= {arm.label for arm in report.evidence.arms.values()}
    return {
        name: arm.label
        for name, arm in report.result.arms.items()
        if arm.label != name and (arm.label in given or not arm.label.endswith(f" {name}"))
    }


def _trimmed(evidence: Evidence, needs: _Needs) -> Evidence:
    rows = evidence.rows  # they reach a chart only by making the test invalid
    segments = evidence.segments if needs.by_segment else {}
    looks = evidence.timeline if needs.by_date else ()
    return Evidence(
        arms=_only(evidence.arms, needs.metrics),
        segments={
            column: {value: _only(arms, [needs.by_segment]) for value, arms in values.items()}
            for column, values in segments.items()
        },
        unpublished=evidence.unpublished if needs.by_segment else {},
        timeline=tuple(Look(look.at, _only(look.arms, [needs.by_date])) for look in looks),
        rows=replace(rows, missing={}) if rows and rows.units_in_two_arms else None,
    )


def _only(arms: Arms, metrics: Collection[str | None]) -> Arms:
    def kept(arm: Arm) -> dict[str, Sample]:
        return {k: replace(each, uncapped=None) for k, each in arm.samples.items() if k in metrics}

    return {name: Arm(arm.size, kept(arm), weight=arm.weight) for name, arm in arms.items()}


def _metric_keys(metric: Metric) -> dict[str, Any]:
    keys = metric.model_dump(exclude=_COLUMN_KEYS, exclude_defaults=True)
    return {key: _STAND_INS.get(key, value) for key, value in keys.items()}


def _can_be_typed(metrics: dict[str, Metric], evidence: Evidence) -> bool:
    """Whether counts of successes out of each arm's size say all that the summaries do."""
    return (
        not (evidence.segments or evidence.timeline or evidence.rows)
        and all(metric.type == "rate" for metric in metrics.values())
        and not metrics.keys() & Variant.model_fields.keys()
        and all(
            arm.samples.keys() == metrics.keys()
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
    """A literal on one line where that fits. Otherwise scalars fill lines, and the rest get one."""
    flat = _flat(value)
    if indent + len(flat) <= _LINE or not isinstance(value, dict | list | tuple):
        return flat
    keys = [f"{_flat(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    items = value.values() if isinstance(value, dict) else value
    lines: list[str] = []
    has_room = False
    for key, item in zip(keys, items, strict=True):
        text, small = f"{key}{_spread(item, indent + 2)},", not isinstance(item, dict)
        if has_room and small and indent + len(lines[-1]) + len(text) < _LINE:
            lines[-1] += f" {text}"
        else:
            lines.append(text)
        has_room = small
    body = "".join(f"{' ' * (indent + 2)}{line}\n" for line in lines)
    return f"{flat[0]}\n{body}{' ' * indent}{flat[-1]}"


def _flat(value: Any) -> str:
    if isinstance(value, str):
        # Printable text has the same escapes in JSON as in Python, and keeps its double quotes.
        return msgspec.json.encode(value).decode() if value.isprintable() else repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flat(key)}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flat, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return repr(value)
