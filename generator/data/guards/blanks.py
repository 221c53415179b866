"""Notices blanks that probably mean zero, such as the revenue of a page view."""

import re
from collections.abc import Iterator

from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce.summaries import RawSummary
from generator.problems import Problem

_OUTER_JOIN = re.compile(r"(?i)\b(LEFT|RIGHT|FULL)\s+(OUTER\s+)?JOIN\b")
_MOST_ZEROS = 0.1  # a few free orders do not show that the file writes its zeros out


def doubtful_blanks(plan: ReadPlan, summary: RawSummary) -> Iterator[Problem]:
    """Asks about blanks that may be zeros: omitting them turns per user into per buyer."""
    for measure in plan.measures:
        name, metric = measure.name, measure.metric
        if metric.blank or metric.per_unit == "mean" or not summary.missing[name]:
            continue
        if _may_mean_zero(plan, summary, measure):
            zero = "no" if metric.kind.is_rate else "zero"
            yield Problem(
                f"{summary.missing[name]:,} of {summary.counts['analysed']:,} units have no value "
                f"for '{name}'. A blank could mean {zero}, or that it is not known.",
                "Give the metric `blank: zero` to count them, or `blank: missing` to omit them.",
                ("metrics", name),
            )


def _may_mean_zero(plan: ReadPlan, summary: RawSummary, measure: MetricFields) -> bool:
    name, is_rate = measure.name, measure.metric.kind.is_rate
    samples = [arm.samples[name] for arm in summary.arms.values() if name in arm.samples]
    known = sum(sample.size for sample in samples)
    zeros = known - sum(s.total if s.nonzero is None else s.nonzero for s in samples)
    zeros_are_written = zeros > (0 if is_rate else _MOST_ZEROS * known)
    if not known:
        return False
    if _OUTER_JOIN.search(plan.data.query or ""):  # which leaves blanks for units with no event
        return bool(measure.y.success) or not zeros_are_written
    share = summary.blank_rows[name] / (summary.counts["analysed"] + summary.counts["merged"])
    return not zeros_are_written and share > (
        0.25 if is_rate or summary.partly_missing[name] else 0.5
    )
