"""Asks about blanks that may mean zero, since leaving them out shrinks a denominator."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter

from generator.data.guards.labelled_rows import grouped
from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce.summaries import RawSummary
from generator.data.source import Record
from generator.problems import Problem

_OUTER_JOIN = re.compile(r"(?i)\b(LEFT|RIGHT|FULL)\s+(OUTER\s+)?JOIN\b")
_MOST_ZEROS = 0.1  # a few free orders do not show that the file writes its zeros out
_MOST_BLANKS = 0.25  # of a mean's rows, where no zeros are written
_UNEVEN_ALPHA = 0.001


def doubtful_blanks(
    plan: ReadPlan, summary: RawSummary, missing: Counter[tuple[str, str]]
) -> Iterator[Problem]:
    """Blanks pass where they are spread evenly over the arms, and few or unlike the zeros.

    `missing` counts the units with no value, by metric and arm.
    """
    for measure in plan.own_measures:
        name, metric = measure.name, measure.metric
        known = any(name in arm.samples for arm in summary.arms.values())
        if metric.blank or not summary.missing[name] or not known:
            continue
        if name in plan.coded_metrics:
            continue  # the definition has said that such units have no value
        # Only among the units that the metric is of, since an arm may change how many those are.
        blanks = {text: missing[name, text] for text in summary.arms}
        sizes = {
            text: blanks[text] + (own.samples[name].size if name in own.samples else 0)
            for text, own in summary.arms.items()
        }
        if arm := _arm_with_most(blanks, sizes):
            found = f"{blanks[arm]:,} of {sizes[arm]:,} units in arm '{arm.strip()}' have "
            yield _question(measure, f"{found}no value for '{name}', far more than in the rest.")
        elif metric.per_unit != "mean" and _may_mean_zero(plan, summary, measure):
            found = f"{summary.missing[name]:,} of {summary.counts['analysed']:,} units"
            yield _question(measure, f"{found} have no value for '{name}'.")


def with_blanks(plan: ReadPlan, records: Iterable[Record]) -> list[Record]:
    """The rows of totals that lack any number. To look a row at a time is far quicker."""
    numbers = itemgetter("arm", *map(plan.name_of, plan.fields))  # one name would give no tuple
    return [record for record in records if None in numbers(record)]


def blank_totals(plan: ReadPlan, records: list[Record]) -> Iterator[Problem]:
    """In rows of totals, any blank beside a denominator would take many units with it."""
    assert plan.size
    if plan.data.cumulative:  # a blank that a later total replaces costs nothing
        subgroups = grouped(records, lambda r: (r["arm"], *map(r.get, plan.subgroup_columns)))
        dates = (grouped(own, lambda record: record["moment"]) for own in subgroups)
        records = [r for own in dates for r in max(own, key=lambda date: date[0]["moment"])]
    gappy = with_blanks(plan, records)
    for measure in plan.measures:
        pair = itemgetter(*map(plan.name_of, (measure.y, measure.x or measure.of or plan.size)))
        lost = sum(None in cells and any(cells) for cells in map(pair, gappy))
        if (
            lost
            and not (measure.metric.blank or measure.name in plan.coded_metrics)
            and any(None not in cells for cells in map(pair, records))
        ):
            found = f"{lost:,} of {len(records):,} rows of totals"
            yield _question(
                measure, f"{found} {'has' if lost == 1 else 'have'} no value for '{measure.name}'."
            )


def _question(measure: MetricFields, finding: str) -> Problem:
    zero = "no" if measure.y.reading == "flag" else "zero"
    return Problem(
        f"{finding} A blank could mean {zero}, or that it is not known.",
        "Give the metric `blank: zero` to count them, or `blank: missing` to omit them.",
        ("metrics", measure.name),
    )


def _arm_with_most(blanks: dict[str, int], sizes: dict[str, int]) -> str | None:
    """An arm with more blanks than chance explains: Yates's (1934) test against the other arms."""
    units, blank = sum(sizes.values()), sum(blanks.values())
    for arm, size in sorted(sizes.items()):
        variance = size * (units - size) * blank * (units - blank) / units**3
        excess = blanks[arm] - size * blank / units - 0.5
        p_value = math.erfc(excess / math.sqrt(2 * variance)) / 2 if variance else 1
        if p_value < _UNEVEN_ALPHA / len(sizes):
            return arm
    return None


def _may_mean_zero(plan: ReadPlan, summary: RawSummary, measure: MetricFields) -> bool:
    name, is_rate = measure.name, measure.metric.kind.is_rate
    samples = [arm.samples[name] for arm in summary.arms.values() if name in arm.samples]
    known = sum(sample.size for sample in samples)
    zeros = known - sum(s.total if s.nonzero is None else s.nonzero for s in samples)
    zeros_are_written = zeros > (0 if is_rate else _MOST_ZEROS * known)
    if _OUTER_JOIN.search(plan.data.query or ""):  # which leaves blanks for units with no event
        return bool(measure.y.success) or not zeros_are_written
    share = summary.blank_rows[name] / (summary.counts["analysed"] + summary.counts["merged"])
    return not zeros_are_written and (is_rate or share > _MOST_BLANKS)
