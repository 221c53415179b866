"""The Python shown under a chart: run in an empty folder, it draws that same figure.

It holds the design and the summaries, and never a path, a query or a column's name. Summaries
too long to show are read from a file that is published with the page.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from generator.charts.registry import CHARTS, BetaChart, ResultChart
from generator.definition.design import ArmSpec, Design, Metric
from generator.definition.events import awaits_windows
from generator.definition.schema import Experiment
from generator.digests import digest
from generator.model.collection import Overview
from generator.model.drawings import Palette, Style
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.summaries import Arm, Arms, Evidence, Look, Sample, Span
from generator.pages.literals import Code, keywords, literal, spread

_INSTALL = "# `generator` is liftlog, which is not on PyPI: pip install its git URL or wheel.\n"
_MOST_SHOWN_BYTES = 500_000  # of summaries, as JSON
# Only these keys are published. Any other may hold a path, a query or a column's name.
_DESIGN_KEYS = {
    "control", "baseline", "allocation", "alpha", "alternative", "correction", "status",
    "planned_size", "decision", "units", "segment_labels",
}  # fmt: skip
_METRIC_KEYS = {
    "type", "label", "unit", "better", "prior", "model", "q", "min_effect", "guardrail", "cap",
    "blank", "margin",
}  # fmt: skip
# The analysis asks only whether these are set, so a neutral name stands in for the column's.
_STAND_INS = {"covariate": "before", "numerator": "top", "denominator": "bottom"}


class _Needs(NamedTuple):
    """The part of the evidence that a chart depends on."""

    metrics: tuple[str, ...]
    by_segment: str | None  # a metric
    by_date: str | None
    by_period: bool


class ShownSource(NamedTuple):
    code: str
    files: dict[str, bytes]  # that it reads, by name


class ResultSources:
    """The source of any chart of one report."""

    def __init__(self, design: Design, report: Report) -> None:
        self._design, self._report = design, report
        self._analyses: dict[_Needs, ShownSource] = {}  # most charts share theirs

    def of(self, request: ResultChart, style: Style) -> ShownSource:
        needs = _needs(request)
        if needs not in self._analyses:
            self._analyses[needs] = self._write_analysis(needs)
        analysis, files = self._analyses[needs]
        options = {"metric": request.metric, "segment": request.segment} | _style_options(style)
        imports = "import json\n\n" * bool(files) + "from generator import analyze, chart\n"
        return ShownSource(
            f"{_INSTALL}{imports}\n"
            f"{analysis}\n"
            f'chart(result, "{request.name}"{keywords(options)}).savefig("{request.name}.png")\n',
            files,
        )

    def _write_analysis(self, needs: _Needs) -> ShownSource:
        design, evidence = self._design, _trimmed(self._report.evidence, needs)
        metrics = {name: design.metrics[name] for name in needs.metrics}
        labels = _labels(design, self._report)
        settings = design.non_defaults(_DESIGN_KEYS)
        if planned := self._report.result.settings.planned_size:  # which `plan` may have given
            settings["planned_size"] = planned
        if evidence.stratification and not design.uncontrolled:  # the checks hold the plan
            settings.pop("allocation", None)
        elif isinstance(design.allocation, str) and not design.uncontrolled:
            settings["allocation"] = {name: arm.weight for name, arm in evidence.arms.items()}
        settings["metrics"] = {name: _metric_keys(metric) for name, metric in metrics.items()}
        if _can_be_typed(metrics, evidence):
            arms = {name: _typed_arm(arm, labels.get(name)) for name, arm in evidence.arms.items()}
            return ShownSource(f"result = analyze({spread(settings | {'variants': arms})})", {})
        if labels:
            settings["variants"] = {name: {"label": label} for name, label in labels.items()}
        opening, summaries, files = _written(evidence)
        return ShownSource(
            f"{opening}result = analyze({spread(settings)}, summaries={summaries})", files
        )


def _written(evidence: Evidence) -> tuple[str, str, dict[str, bytes]]:
    """Any opening lines, an expression for the summaries, and the files that those read."""
    if len(content := msgspec.json.encode(evidence)) > _MOST_SHOWN_BYTES:
        name = f"summaries-{digest(content)[:10]}.json"
        opening = (
            f"# The summaries are too long to show. Save {name} in this folder.\n"
            f'with open("{name}", "rb") as file:\n    summaries = json.load(file)\n'
        )
        return opening, "summaries", {name: content}
    summaries = msgspec.to_builtins(evidence)
    if table := _timeline_table(summaries.get("timeline", ())):
        summaries["timeline"] = Code("timeline")
    return table, spread(summaries), {}


def planned_source(experiment: Experiment, test: PlannedTest, style: Style) -> str:
    settings = experiment.non_defaults({*_DESIGN_KEYS, "plan"})
    if isinstance(experiment.allocation, str):
        settings["allocation"] = "uncontrolled"  # sized alike, and it names no column
    metric = experiment.metrics[test.primary]
    settings["variants"] = {name: {} for name in test.arms}
    settings["metrics"] = {test.primary: _metric_keys(metric)}
    return (
        f"{_INSTALL}from generator import analyze, chart\n\n"
        f"plan = analyze({spread(settings)})\n"
        f'chart(plan, "power"{keywords(_style_options(style))}).savefig("power.png")\n'
    )


def beta_source(request: BetaChart, style: Style) -> str:
    options = msgspec.to_builtins(request)  # leaves out what is at its default
    del options["type"], options["curves"]
    return (
        f"{_INSTALL}from generator import beta_chart\n\n"
        f"curves = {spread(request.curves)}\n"
        f"figure = beta_chart(curves{keywords(options | _style_options(style))})\n"
        'figure.savefig("beta.png")\n'
    )


def overview_source(overview: Overview, name: str, style: Style) -> str:
    return (
        f"{_INSTALL}from generator import chart\n\n"
        f"overview = {spread(msgspec.to_builtins(overview))}\n"
        f'figure = chart(overview, "{name}"{keywords(_style_options(style))})\n'
        f'figure.savefig("{name}.png")\n'
    )


def _needs(request: ResultChart) -> _Needs:
    """Secondary metrics cannot move the verdict, but are corrected together: all or none."""
    result, chart = request.result, CHARTS[request.name]
    charted = request.metric or result.primary
    whole = chart.needs_all_metrics or charted != result.primary
    return _Needs(
        tuple(key for key, metric in result.metrics.items() if whole or metric.role != "secondary"),
        charted if chart.needs_segments else None,
        charted if chart.needs_timeline else None,
        chart.needs_periods,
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
    segments = evidence.segments if needs.by_segment else {}
    looks = evidence.timeline if needs.by_date else ()
    checks = evidence.checks  # they saw more than is published, so they cannot be run again
    are_needed = checks and (
        checks.flagged or evidence.stratification or segments or looks or needs.by_period
    )

    def spans(found: Sequence[Span]) -> tuple[Span, ...]:
        wanted = found if needs.by_period else ()
        return tuple(replace(own, arms=_only(own.arms, needs.metrics)) for own in wanted)

    return Evidence(
        arms=_only(evidence.arms, needs.metrics),
        segments={
            column: {value: _only(arms, [needs.by_segment]) for value, arms in values.items()}
            for column, values in segments.items()
        },
        regrouped=evidence.regrouped if needs.by_segment else {},
        unpublished=evidence.unpublished if needs.by_segment else {},
        timeline=tuple(Look(look.at, _only(look.arms, [needs.by_date])) for look in looks),
        by_entry=spans(evidence.by_entry),
        since_exposure=spans(evidence.since_exposure),
        timing=_only(evidence.timing, needs.metrics) if needs.by_period else {},
        stratification=evidence.stratification,
        checks=replace(checks, all=tuple(checks.flagged)) if checks and are_needed else None,
    )


def _only(arms: Arms, metrics: Collection[str | None]) -> Arms:
    def kept(arm: Arm) -> dict[str, Sample]:
        return {k: replace(each, uncapped=None) for k, each in arm.samples.items() if k in metrics}

    return {name: Arm(arm.size, kept(arm), weight=arm.weight) for name, arm in arms.items()}


def _metric_keys(metric: Metric) -> dict[str, Any]:
    keys = metric.non_defaults({*_METRIC_KEYS, *_STAND_INS})
    keys |= {"covariate": None} if metric.lookback else {}
    keys |= {"from": "events", "within": "1 day"} if awaits_windows(metric) else {}
    return {key: _STAND_INS.get(key, value) for key, value in keys.items()}


def _can_be_typed(metrics: dict[str, Metric], evidence: Evidence) -> bool:
    """Whether counts of successes out of each arm's size say all that the summaries do."""
    return (
        not (evidence.segments or evidence.timeline or evidence.checks)
        and all(metric.kind.is_rate and not awaits_windows(metric) for metric in metrics.values())
        and not metrics.keys() & ArmSpec.model_fields.keys()
        and all(
            arm.samples.keys() == metrics.keys()
            and all(sample == Sample(arm.size, sample.total) for sample in arm.samples.values())
            for arm in evidence.arms.values()
        )
    )


def _typed_arm(arm: Arm, label: str | None) -> dict[str, Any]:
    totals = {"size": arm.size} | {name: sample.total for name, sample in arm.samples.items()}
    return {**totals, "label": label} if label else totals


def _timeline_table(looks: Sequence[dict[str, Any]]) -> str:
    """Code that makes the timeline from a line for each look; none unless all are shaped alike."""
    arms = [arm for look in looks for arm in look["arms"].values()]
    samples = [each for arm in arms for each in arm["samples"].items()]
    shapes = {(metric, *sample) for metric, sample in samples}
    names = {tuple(look["arms"]) for look in looks}
    plain = len(samples) == len(arms) and all(arm.keys() == {"size", "samples"} for arm in arms)
    if not (plain and len(shapes) == len(names) == 1):
        return ""
    metric, *fields = shapes.pop()

    def row(look: dict[str, Any]) -> list[Any]:
        each = look["arms"].values()
        return [look["at"], *([arm["size"], *arm["samples"][metric].values()] for arm in each)]

    rows = "".join(f"  {literal(row(look))},\n" for look in looks)
    return (
        f"names, fields = {literal(names.pop())}, {literal(fields)}\n"
        f"looks = [  # when; then each arm's size and fields\n{rows}]\n"
        'timeline = [{"at": at, "arms": {\n'
        f'  name: {{"size": size, "samples": {{{literal(metric)}: dict(zip(fields, values))}}}}\n'
        "  for name, (size, *values) in zip(names, arms)\n"
        "}} for at, *arms in looks]\n"
    )


def _style_options(style: Style) -> dict[str, Any]:
    return {
        "source": style.source or None,
        "width": None if style.width == Style().width else style.width,
        "colors": None if style.palette == Palette() else msgspec.to_builtins(style.palette),
    }
