"""The passes over a source, in order: its top rows, its names and dates, and then the sums."""

import re
from collections import Counter
from dataclasses import replace

from generator.data.events.reading import with_events
from generator.data.guards.clusters import refuse_undeclared_clusters
from generator.data.guards.copied_rows import refuse_copied_rows
from generator.data.guards.count_tables import refuse_count_table
from generator.data.guards.missing_codes import coded_metrics, doubtful_codes
from generator.data.guards.mixed_units import mixed_units, unit_columns
from generator.data.guards.placeholder_ids import refuse_placeholder_ids
from generator.data.guards.repeated_units import refuse_repeated_units
from generator.data.guards.stray_rows import refuse_stray_rows
from generator.data.guards.unassigned_outcomes import refuse_unassigned_outcomes
from generator.data.parse import ids
from generator.data.parse.categories import find_categories
from generator.data.parse.column_names import looks_like_id
from generator.data.parse.number_formats import infer_formats
from generator.data.parse.vocabulary import (
    Vocabulary,
    is_total_label,
    read_vocabulary,
    refuse_many,
)
from generator.data.plan import ReadPlan
from generator.data.reduce.by_total import reduce_totals
from generator.data.reduce.by_unit import UnitReduction
from generator.data.reduce.rows import PHRASE, Rows
from generator.data.reduce.summaries import RawSummary
from generator.data.source import Column, Source
from generator.model.limits import MAX_ARMS, MAX_SEGMENT_VALUES
from generator.notation import is_number
from generator.problems import ProblemError, raise_any

RawSummaries = dict[str, RawSummary]  # by test; a lone experiment's is ""
_USUAL_ARMS = 8


def reduce(plan: ReadPlan, source: Source) -> tuple[Rows, RawSummaries]:
    """Infers formats from the first rows; rereads the data if a later row contradicts them."""
    numeric = list(dict.fromkeys(field.column for field in plan.fields))
    others = [*unit_columns(plan, source.columns), plan.unit, plan.cluster]
    first = source.columns[0]
    head = source.head(
        [*numeric, *filter(None, (*others, plan.arm, *plan.segments.values(), first))]
    )
    plan.read_as_categories(find_categories(plan, source, head))
    _refuse_ids_as_names(plan, head)
    for column in filter(None, (plan.unit, plan.cluster)):
        if example := ids.zeroed_example(head[column]):
            raise ProblemError(ids.rounded(column, example))
    has_vocabulary = _needs_vocabulary(plan, source)
    vocabulary = read_vocabulary(plan, source) if has_vocabulary else Vocabulary()
    refuse_repeated_units(plan, source, vocabulary.kept)
    refuse_undeclared_clusters(plan, source, vocabulary.kept)
    samples = {field.column: set(head[field.column]) for field in plan.fields}
    label_column = _label_column(plan, first, head[first])
    id_column = _id_column(plan, source, first, head)
    notations = infer_formats(plan, source, samples)
    arms = Counter(head[plan.arm] if plan.arm else ()).most_common(_USUAL_ARMS)
    usual = tuple(arm for arm, _ in arms)
    plain = _are_seldom_phrases(head[first])
    rows = Rows(
        plan, source, vocabulary, notations, label_column, id_column, plain, usual_arms=usual
    )
    plan.coded_metrics = set(coded_metrics(rows))
    while True:
        if plan.size:
            summaries = reduce_totals(rows)
        else:
            rows = with_events(rows) if plan.data.events else rows
            reduction = UnitReduction(rows)
            spellings = reduction.arm_spellings()
            if not has_vocabulary and vocabulary.learn_arms(plan, source, spellings):
                reduction = UnitReduction(rows)
            has_vocabulary = True
            summaries = reduction.summaries()
        if not any(summary.faults for summary in summaries.values()):
            break
        for summary in summaries.values():
            for check, examples in summary.faults.items():
                if check.column in samples and check.column.kind == "text" and not check.beside:
                    samples[check.column] |= examples
        if (notations := infer_formats(plan, source, samples)) == rows.notations:
            break
        rows = replace(rows, notations=notations)
    refuse_placeholder_ids(rows, list(summaries.values()), head[plan.unit] if plan.unit else [])
    refuse_unassigned_outcomes(rows, list(summaries.values()))
    refuse_stray_rows(rows, list(summaries.values()))
    refuse_count_table(rows, list(summaries.values()))
    refuse_copied_rows(rows, list(summaries.values()))
    for test, problem in mixed_units(rows, head):
        summaries[test].problems.append(problem)
    if not plan.size and not any(summary.faults for summary in summaries.values()):
        raise_any(doubtful_codes(rows, head, reduction.extremes()))
    for summary in summaries.values():
        summary.seems_cut = source.seems_cut
    return rows, summaries


def _needs_vocabulary(plan: ReadPlan, source: Source) -> bool:
    """Whether names and dates need a pass of their own. For plain rows of units, they do not."""
    hides_spellings = plan.unit and (source.session is None or plan.data.events)
    named = (
        plan.size or hides_spellings or plan.test or plan.date or plan.subgroup_columns or plan.keep
    )
    return bool(named) or any(field.success for field in plan.fields)


def _refuse_ids_as_names(plan: ReadPlan, head: dict[Column, list[str]]) -> None:
    if plan.arm and not plan.test:
        refuse_many(head[plan.arm], MAX_ARMS, plan.arm, ("data", "variant"), spare=MAX_ARMS)
    for number, column in enumerate(plan.segments.values()):
        refuse_many(head[column], MAX_SEGMENT_VALUES, column, ("segments", number))


def _label_column(plan: ReadPlan, first: Column, texts: list[str]) -> Column | None:
    """The column that would label a total row: the first, unless 'Total' is common in it."""
    labels = Counter(is_total_label(text) for text in texts)
    ordinary = labels[True] > 3 and labels[True] * 20 > len(texts) and first != plan.unit
    return None if plan.size or ordinary or first == plan.arm or first.kind != "text" else first


def _are_seldom_phrases(texts: list[str]) -> bool:
    return 4 * sum(bool(re.match(PHRASE, text)) for text in texts) < len(texts)


def _id_column(
    plan: ReadPlan, source: Source, first: Column, head: dict[Column, list[str]]
) -> Column | None:
    """Where each arm has a file, its first column if that identifies the units."""
    if not plan.data.arms or plan.size or not source.sheets:
        return None
    is_read = any(field.column == first for field in plan.fields)
    filled = len(head[first]) >= max(map(len, head.values())) - source.sheets
    is_distinct = len(set(head[first])) * source.sheets >= len(head[first]) > 1
    is_amount = any(re.search(r"\d[.,]\d*[1-9]", text) and is_number(text) for text in head[first])
    named = looks_like_id(first.name) or (is_distinct and not is_amount)
    return first if filled and named and not is_read else None
