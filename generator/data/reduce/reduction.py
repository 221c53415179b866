"""The passes over a source, in order: its top rows, its names and dates, and then the sums."""

import re
from collections import Counter
from dataclasses import replace

from generator.data.guards.clusters import looks_like_id, refuse_repeated_units
from generator.data.parse import numbers
from generator.data.parse.vocabulary import TOTAL_LABEL, Vocabulary, refuse_many, survey
from generator.data.plan import Plan
from generator.data.reduce.by_total import reduce_totals
from generator.data.reduce.by_unit import UnitReduction
from generator.data.reduce.drafts import Draft
from generator.data.reduce.rows import Rows
from generator.data.source import Column, Source
from generator.model.limits import MAX_ARMS, MAX_SEGMENT_VALUES
from generator.names import fold

_HOLDS: dict[str, numbers.Holds] = {"size": "size", "count": "count"}
Drafts = dict[str, Draft]  # by test; a lone experiment's is ""


def reduce(plan: Plan, source: Source) -> tuple[Rows, Drafts]:
    """Reads on what the top rows show, and again only if the rest shows something else."""
    holds: dict[Column, numbers.Holds] = {
        field.column: _HOLDS.get(field.reading, "number") for field in plan.fields
    }
    first = source.columns[0]
    head = source.head([*holds, *filter(None, (plan.arm, *plan.segments.values(), first))])
    _refuse_ids_as_names(plan, head)
    surveyed = _needs_survey(plan)
    vocabulary = survey(plan, source) if surveyed else Vocabulary()
    refuse_repeated_units(plan, source, vocabulary.kept)
    samples = {column: set(head[column]) if column.kind == "text" else set() for column in holds}

    def settle() -> dict[Column, numbers.Notation]:
        return numbers.settle(samples, holds, source.delimiters, plan.data.decimal)

    titled, keyed = _titled(plan, first, head[first]), _keyed(plan, source, first, head)
    rows = Rows(plan, source, vocabulary, settle(), titled, keyed)
    while True:
        if plan.size:
            drafts = reduce_totals(rows)
        else:
            reduction = UnitReduction(rows)
            if not surveyed and vocabulary.learn_arms(plan, source, reduction.arm_spellings()):
                reduction = UnitReduction(rows)
            surveyed = True
            drafts = reduction.drafts()
        for draft in drafts.values():
            for check, examples in draft.faults.items():
                if check.column in samples and check.column.kind == "text" and not check.beside:
                    samples[check.column] |= examples
        if (notations := settle()) == rows.notations:
            return rows, drafts
        rows = replace(rows, notations=notations)


def _needs_survey(plan: Plan) -> bool:
    """Plain rows of units do without: their one pass shows how the arms are spelt."""
    named = plan.size or plan.unit or plan.test or plan.date or plan.segments or plan.keep
    return bool(named) or any(field.success for field in plan.fields)


def _refuse_ids_as_names(plan: Plan, head: dict[Column, list[str]]) -> None:
    if plan.arm and not plan.test:
        refuse_many(head[plan.arm], MAX_ARMS, plan.arm, ("data", "variant"), spare=MAX_ARMS)
    for number, column in enumerate(plan.segments.values()):
        refuse_many(head[column], MAX_SEGMENT_VALUES, column, ("segments", number))


def _titled(plan: Plan, first: Column, texts: list[str]) -> Column | None:
    """The first column, unless 'Total' is one of its ordinary values."""
    labels = Counter(bool(re.match(TOTAL_LABEL, fold(text))) for text in texts)
    ordinary = labels[True] > 3 and labels[True] * 20 > len(texts) and first != plan.unit
    return None if plan.size or ordinary or first == plan.arm or first.kind != "text" else first


def _keyed(
    plan: Plan, source: Source, first: Column, head: dict[Column, list[str]]
) -> Column | None:
    """The first column of files that are arms, if it gives each unit a name of its own."""
    if not plan.data.arms or plan.size or not source.sheets:
        return None
    is_read = any(field.column == first for field in plan.fields)
    filled = len(head[first]) >= max(map(len, head.values())) - source.sheets
    named = (
        looks_like_id(first.name) or len(set(head[first])) * source.sheets >= len(head[first]) > 1
    )
    return first if filled and named and not is_read else None
