"""From an experiment's files or database to summaries. Rows go no further than this package."""

import decimal
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from generator.content.schema import Experiment
from generator.data import numbers
from generator.data.by_total import reduce_totals
from generator.data.by_unit import UnitReduction
from generator.data.checks import explain, public_fault
from generator.data.clusters import refuse_repeated_units
from generator.data.dates import shown
from generator.data.drafts import Draft, arm_problems, finish, natural, tidied
from generator.data.local import read_files
from generator.data.plan import Plan, needs_of, resolve
from generator.data.rows import Rows
from generator.data.source import Column, Source
from generator.data.sums import DIGITS
from generator.data.vocabulary import TOTAL_LABEL, Vocabulary, refuse_many, survey
from generator.model.limits import MAX_ARMS, MAX_SEGMENT_VALUES
from generator.model.summaries import Evidence, Member
from generator.names import find, fold, suggest
from generator.problems import Key, Problem, raise_any

T = TypeVar("T")
Drafts = dict[str, Draft]  # by test; a lone experiment's is ""


def summarise(experiment: Experiment, folder: Path) -> Evidence:
    """One experiment's summaries. Its paths start from `folder`."""
    return _run(experiment.model_copy(update={"collection": None}), folder, _evidence)


def summarise_collection(experiment: Experiment, folder: Path) -> list[Member]:
    """Each test's summaries, in the order of their ids, or the reason why it has none."""
    return _run(experiment, folder, _members)


def _run(experiment: Experiment, folder: Path, conclude: Callable[[Rows, Drafts], T]) -> T:
    data = experiment.data
    assert data
    needs = needs_of(experiment, data)

    def read(source: Source) -> T:
        with decimal.localcontext(decimal.Context(prec=DIGITS)):
            return conclude(*_reduce(resolve(experiment, data, source.columns), source))

    if data.database:
        from generator.data.warehouse import open_database

        with open_database(experiment, data) as source:
            return read(source)
    return read_files(experiment, data, folder, needs, read)


def _reduce(plan: Plan, source: Source) -> tuple[Rows, Drafts]:
    """Reads on what the top rows show, and again only if the rest shows something else."""
    holds: dict[Column, numbers.Holds] = {}
    for field in plan.fields:
        whole = field.reading in ("size", "count")
        holds.setdefault(
            field.column, "size" if field.reading == "size" else "count" if whole else "number"
        )
    first = source.columns[0]
    head = source.head([*holds, *filter(None, (plan.arm, *plan.segments.values(), first))])
    _refuse_ids_as_names(plan, head)
    surveyed = _needs_survey(plan)
    vocabulary = survey(plan, source) if surveyed else Vocabulary()
    refuse_repeated_units(plan, source, vocabulary.kept)
    samples = {column: set(head[column]) if column.kind == "text" else set() for column in holds}

    def settle() -> dict[Column, numbers.Notation]:
        return numbers.settle(samples, holds, source.delimiters, plan.data.decimal)

    rows = Rows(plan, source, vocabulary, settle(), _titled(plan, first, head[first]))
    while True:
        if plan.size:
            drafts = reduce_totals(rows)
        else:
            reduction = UnitReduction(rows)
            if not surveyed and vocabulary.learn_arms(plan, source, reduction.arm_spellings()):
                reduction = UnitReduction(rows)
            surveyed = True
            drafts = reduction.finish()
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


def _evidence(rows: Rows, drafts: Drafts) -> Evidence:
    plan, draft = rows.plan, drafts.get("", Draft())
    raise_any(_problems(rows, draft))
    evidence = finish(plan, draft)
    named: dict[str, Key] = {name: ("variants", name) for name in plan.experiment.variants}
    named |= {name: ("data", "arms", name) for name in plan.data.arms}
    raise_any(
        Problem(f"No row is in arm '{name}'.", suggest(name, evidence.arms), key)
        for name, key in named.items()
        if not find(name, evidence.arms)
    )
    return evidence


def _members(rows: Rows, drafts: Drafts) -> list[Member]:
    plan = rows.plan
    tests = {
        test: draft
        for test, draft in sorted(drafts.items(), key=lambda pair: natural(pair[0]))
        if test and (draft.facts or draft.problems or draft.counts["in_two_arms"])
    }
    members = [_member(rows, test, draft) for test, draft in tests.items()]
    # A doubt about notation, or a fault that spoils every test, is the definition's to settle.
    doubtful = [draft for draft in tests.values() if _has_ambiguous_numbers(draft)]
    if doubtful or all(member.fault for member in members):
        raise_any(_problems(rows, next(iter(doubtful or tests.values()), drafts.get("", Draft()))))
    assert members or not plan.test
    return members


def _has_ambiguous_numbers(draft: Draft) -> bool:
    read = (examples for check, examples in draft.faults.items() if check.field)
    return any(numbers.is_ambiguous(example) for examples in read for example in examples)


def _member(rows: Rows, test: str, draft: Draft) -> Member:
    plan = rows.plan
    title = tidied(draft.title[1]) if draft.title else None
    date: str | float | None = draft.timeline[0].at if draft.timeline else None
    if plan.started and draft.started is not None:
        date = shown(rows.vocabulary.moments[plan.started][draft.started])
    fault = public_fault(draft.faults) if draft.faults else None
    fault = fault or next((problem.cause for problem in _problems(rows, draft)), None)
    evidence = Evidence({}) if fault else finish(plan, draft)
    return Member(test, evidence, title, date if isinstance(date, str) else None, fault)


def _problems(rows: Rows, draft: Draft) -> list[Problem]:
    plan = rows.plan
    problems = [
        explain(rows, check, examples, tidied(draft.faulty_arms.get(min(examples), "")))
        for check, examples in draft.faults.items()
    ]
    problems += draft.problems
    if not problems and not draft.arms:
        return [_nothing_left(plan, draft)]
    primary = plan.measures[0]
    if not problems and not any(primary.name in arm.samples for arm in draft.arms.values()):
        cause = f"Column '{primary.y.column.name}' has no values for '{primary.name}'."
        remedy = "Check the column. If a workbook has formulas there, open it and save it again."
        return [Problem(cause, remedy, primary.y.key)]
    return problems or arm_problems(plan, draft)


def _nothing_left(plan: Plan, draft: Draft) -> Problem:
    if draft.counts["in_two_arms"]:
        remedy = "Check that `unit_id` names a column whose values each belong to one arm."
        return Problem("Every unit is in more than one arm.", remedy, ("data", "unit_id"))
    if draft.counts["filtered"]:
        key = ("data", "where" if plan.data.where else "keep")
        return Problem("The filter leaves no rows.", "Check its values against the data.", key)
    if draft.counts["no_arm"]:
        cause = "No row has both an arm and any id that the definition names."
        return Problem(cause, "Check those columns.", ("data", "variant"))
    return Problem("The data has no rows to analyse.", "Check the export or the query.", ("data",))
