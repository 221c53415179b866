"""Gathers one test's sums and row counts, then names and orders its arms as Evidence."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec.structs import replace

from generator.data.guards.cells import BadCells
from generator.data.parse.vocabulary import UNREADABLE_DAY, tidied, too_many
from generator.data.plan import ReadPlan
from generator.data.source import Record
from generator.model.limits import MAX_ARMS
from generator.model.summaries import (
    Arms,
    EventCounts,
    Evidence,
    Intake,
    Look,
    Outliers,
    RowCounts,
    Span,
)
from generator.names import fold, natural_key
from generator.problems import Problem

MISSING_SEGMENT, OTHER_SEGMENT = "(missing)", "Other"
Ordered = TypeVar("Ordered", str, int)


@dataclass
class ArmDetails:
    """What an arm's rows say about it besides numbers. Row order does not sway it."""

    place: float = float("inf")
    label: str | None = None
    weights: set[Any] = field(default_factory=set)
    traits: dict[str, bool] = field(default_factory=dict)


@dataclass
class RawSummary:
    """One test's summaries so far, with arms and segments still spelt as in the data."""

    arms: Arms = field(default_factory=dict)
    segments: dict[str, dict[str, Arms]] = field(default_factory=dict)
    timeline: list[Look] = field(default_factory=list)
    since_exposure: list[Span] = field(default_factory=list)
    timing: Arms = field(default_factory=dict)
    recorded_segments: dict[str, dict[str, Arms]] = field(default_factory=dict)
    regrouped: dict[str, list[str]] = field(default_factory=dict)
    intake: list[Intake] = field(default_factory=list)
    outliers: dict[str, Outliers] = field(default_factory=dict)
    details: dict[str, ArmDetails] = field(default_factory=lambda: defaultdict(ArmDetails))
    counts: Counter[str] = field(default_factory=Counter)  # by field of RowCounts
    missing: Counter[str] = field(default_factory=Counter)
    partly_missing: Counter[str] = field(default_factory=Counter)
    open: Counter[str] = field(default_factory=Counter)
    events: dict[str, Counter[str]] = field(default_factory=dict)  # by log, as in EventCounts
    blank_rows: Counter[str] = field(default_factory=Counter)
    rows_differ: bool = False  # some unit has rows with different amounts
    title: str | None = None  # after its row's place
    started: int | None = None  # the rank of its date
    moments: set[int] = field(default_factory=set)  # ranks of dates, the first and last among them
    faults: BadCells = field(default_factory=dict)
    faulty_arms: dict[str, str] = field(default_factory=dict)  # by example
    problems: list[Problem] = field(default_factory=list)
    seems_cut: bool = False

    def note(self, plan: ReadPlan, record: Record) -> None:
        """Records an arm's label, weight and traits, from one row or a group's aggregates."""
        details = self.details[record["arm"]]
        details.place = min(details.place, record.get("place", 0))
        details.label = _least(details.label, record.get("label"))
        details.weights |= {record.get("weight"), record.get("most_weight")} - {None}
        for trait, column in zip(plan.traits, plan.trait_columns, strict=True):
            details.traits[trait] = details.traits.get(trait, False) or bool(record[column])
        if not plan.size or record[plan.name_of(plan.size)]:  # an export may list days to come
            ends = (record.get("moment"), record.get("last_moment"))
            self.moments.update(rank for rank in ends if rank is not None)
        self.title = _least(self.title, record.get("title"))
        if record.get("started") != UNREADABLE_DAY:
            self.started = _least(self.started, record.get("started"))


def _least(one: Ordered | None, other: Ordered | None) -> Ordered | None:
    return other if one is None else one if other is None else min(one, other)


def arm_problems(plan: ReadPlan, summary: RawSummary) -> list[Problem]:
    if len(summary.arms) > MAX_ARMS:
        if plan.arm and not plan.test:
            return [too_many(plan.arm, MAX_ARMS, ("data", "variant"))]
        return [Problem(f"It has more than {MAX_ARMS} arms, which is the limit.", "")]
    problems = []
    unnamed = {fold(name) for name in summary.arms} - set(map(fold, plan.named_arms))
    for name in sorted(summary.arms):
        stem = fold(name).removesuffix(".")
        if not plan.test and fold(name) in unnamed - {stem} and stem in map(fold, summary.arms):
            cause = f"Arm '{tidied(name)}' differs from another only by its full stop."
            remedy = "Correct it in the data, or name it under `variants` if it is meant."
            problems.append(Problem(cause, remedy, ("data", "variant")))
    for name, arm in sorted(summary.arms.items()):
        weights = summary.details[name].weights
        if not arm.size and not _is_switched_off(plan, name, weights):
            remedy = "Check its size, or leave the arm out with `data.keep`."
            cause = f"Arm '{tidied(name)}' has no units."
            problems.append(Problem(cause, remedy, ("data", "size")))
        if plan.weight and arm.size and (not weights or min(weights) < 0):
            column = plan.weight.column.name
            cause = f"Column '{column}' does not give arm '{tidied(name)}' a weight."
            remedy = "Give each row its arm's planned share of the traffic."
            problems.append(Problem(cause, remedy, ("allocation",)))
    return problems


def _is_switched_off(plan: ReadPlan, arm: str, weights: set[Any]) -> bool:
    """Whether the arm was planned to get no traffic. With no units either, it is no arm."""
    typed = plan.experiment.typed_allocations
    planned = {own for each in typed for name, own in each.items() if fold(name) == fold(arm)}
    return weights | planned == {0}


def finish(plan: ReadPlan, summary: RawSummary) -> Evidence:
    names = {t: name for t, name in _arm_names(plan, summary).items() if summary.arms[t].size}

    def ordered(arms: Arms) -> Arms:
        return {name: arms[text] for text, name in names.items() if text in arms}

    arms = {}
    for text, name in names.items():
        arm, details = summary.arms[text], summary.details[text]
        label = details.label and tidied(details.label)
        weight = max(details.weights, default=None)
        arms[name] = replace(arm, label=label, weight=weight, traits=details.traits)

    def named(segments: dict[str, dict[str, Arms]]) -> dict[str, dict[str, Arms]]:
        return {
            column: {
                tidied(value) or MISSING_SEGMENT: ordered(by_value[value])
                for value in sorted(
                    by_value, key=lambda v: (v == OTHER_SEGMENT, not v, natural_key(v))
                )
            }
            for column, by_value in segments.items()
        }

    timeline = tuple(Look(look.at, ordered(look.arms)) for look in summary.timeline)
    return Evidence(
        arms,
        named(summary.segments),
        timeline,
        _row_counts(plan, summary),
        since_exposure=tuple(replace(s, arms=ordered(s.arms)) for s in summary.since_exposure),
        timing=ordered(summary.timing),
        intake=tuple(
            replace(own, arm=names[own.arm]) for own in summary.intake if own.arm in names
        ),
        recorded_segments=named(summary.recorded_segments),
        regrouped={column: tuple(own) for column, own in summary.regrouped.items()},
        outliers=summary.outliers,
        has_ids=bool(plan.unit or plan.cluster),
    )


def _arm_names(plan: ReadPlan, summary: RawSummary) -> dict[str, str]:
    """Each arm's name by its text, in display order."""
    spelt = {fold(name): name for name in reversed(plan.named_arms)}
    if plan.experiment.baseline == "first" or not plan.arm:
        order = sorted(summary.arms, key=lambda text: summary.details[text].place)
    else:
        listed = {fold(name): place for place, name in enumerate(plan.experiment.variants)}
        order = sorted(
            summary.arms, key=lambda t: (listed.get(fold(tidied(t)), len(listed)), natural_key(t))
        )
    return {text: spelt.get(fold(tidied(text))) or tidied(text) for text in order}


def _row_counts(plan: ReadPlan, summary: RawSummary) -> RowCounts:
    counts = summary.counts
    names = [measure.name for measure in plan.measures]
    return RowCounts(
        read=counts.total() - counts["units_in_two_arms"],
        missing={name: count for name in names if (count := summary.missing[name])},
        partly_missing={name: count for name in names if (count := summary.partly_missing[name])},
        open={name: count for name in names if (count := summary.open[name])},
        events={log: EventCounts(**own) for log, own in summary.events.items()},
        seems_cut=summary.seems_cut,
        **counts,
    )
