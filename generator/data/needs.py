"""What a definition needs of a source, as far as is known before one is opened."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from generator.data.plan import FieldKind, ReadPlan
from generator.data.source import Column
from generator.definition.schema import Data, Experiment
from generator.names import bare_name, find
from generator.problems import Key

_HOLD_VALUES = ("column", "mean", "numerator", "denominator", "of")  # a metric's keys

Conditions = dict[str, tuple[Key, str]]  # the user's SQL and its key, by its column in the source


@dataclass(frozen=True)
class ColumnNeeds:
    """The columns that a definition speaks of, by their bare names."""

    columns: frozenset[str]
    names: frozenset[str]  # the columns that hold names, which stay as typed
    ordered: bool  # the order of the rows matters
    numbers: Mapping[str, FieldKind] = field(default_factory=dict)
    dates: frozenset[str] = frozenset()
    refused_errors: frozenset[str] = frozenset()  # error cells that must not become blanks

    def is_name(self, column: str) -> bool:
        return bare_name(column) in self.names


def conditions(experiment: Experiment) -> Conditions:
    """`data.where`, and a collection's traits."""
    found: Conditions = {}
    if experiment.data and experiment.data.where:
        found["kept"] = (("data", "where"), experiment.data.where)
    traits = experiment.collection.traits if experiment.collection else {}
    for number, (name, condition) in enumerate(traits.items()):
        found[f"t{number}"] = (("collection", "traits", name), condition)
    return found


def needs_of(experiment: Experiment, data: Data) -> ColumnNeeds:
    asked: list[str] = []

    def note(name: str, _key: Key) -> Column:
        asked.append(bare_name(name))
        return Column(name, "")

    plan = ReadPlan(experiment, data, note)
    asked += [bare_name(name) for own in data.arms.values() for name in own.columns.values()]
    zeroed = [measure.y for measure in plan.own_measures if measure.metric.blank == "zero"]
    return ColumnNeeds(
        frozenset(asked),
        frozenset(bare_name(column.name) for column in _name_columns(plan)),
        plan.ordered,
        {bare_name(each.column.name): each.reading for each in plan.fields},
        frozenset(bare_name(column.name) for column in (plan.date, plan.started) if column),
        frozenset(error for each in zeroed for error in each.refused_errors),
    )


def amount_columns(plan: ReadPlan) -> set[str]:
    """The columns of a table of units whose values alone matter, and never how they are written."""
    data = plan.data
    renames = any(own.columns for own in data.arms.values())
    if plan.size or data.events or renames or data.duplicates == "drop" or data.decimal == ",":
        return set()
    written = [*_name_columns(plan), plan.date, plan.started, *plan.named_categories]
    written += [each.column for each in plan.fields if each.success or each.missing or each.percent]
    return {each.column.name for each in plan.fields if each.column not in written}


def _name_columns(plan: ReadPlan) -> list[Column]:
    named = [plan.test, plan.arm, plan.unit, plan.label, plan.title, *plan.segments.values()]
    return [*filter(None, [*named, *plan.keep.values(), *plan.strata, plan.cluster])]


def without_absent_guardrails(
    experiment: Experiment, data: Data, columns: list[Column]
) -> Experiment:
    """Drops each of the site's guardrails whose values are in none of the source's columns."""
    present, absent = {bare_name(column.name) for column in columns}, set()

    def note(name: str, key: Key) -> Column:
        if key[0] == "metrics" and key[-1] in _HOLD_VALUES and bare_name(name) not in present:
            absent.add(key[1])
        return Column(name, "")

    ReadPlan(experiment, data, note)
    absent |= {k for k, m in experiment.metrics.items() if m.log and not find(m.log, data.events)}
    return experiment.without([name for name in experiment.guardrails if name in absent])
