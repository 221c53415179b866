"""Reads separate tests together: a row for each, the win rate, and what was launched."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from generator.collection.programme.totals import Launch, add_up, expected_effect, launch_of
from generator.collection.rows import result_row, with_wins
from generator.definition.design import Design
from generator.definition.schema import Experiment
from generator.model.collection import Overview, ResultRow
from generator.model.programme import LogEffect, Omission, Programme
from generator.model.reports import Report
from generator.model.site import Entry
from generator.text.life import cautions
from generator.text.view import ResultView


class ProgrammeTest(NamedTuple):
    entry: Entry
    row: ResultRow
    launch: Launch | Omission | None
    source: str | None


def programme_test(
    id: str, entry: Entry, design: Design, analysis: object, expected: Mapping[str, LogEffect]
) -> ProgrammeTest:
    """`analysis` is a Report, unless the test is only planned."""
    row, launch = ResultRow(id, entry.title, None, date=entry.date, arms=len(design.variants)), None
    if isinstance(analysis, Report):
        result = analysis.result
        row = result_row(id, entry.date, result)
        label = result.metrics[result.primary].label
        guardrail = ResultView(result).blocking_guardrail() if row.leader else None
        held = (
            [f"Guardrail {guardrail.comparison.guardrail}: {guardrail.metric.label}."]
            if guardrail
            else []
        )
        row = replace(row, metric=label, cautions=(*held, *cautions(result)))
        if row.leader and (effect := expected_effect(result, row.leader, expected)):
            row = replace(row, shrunk_lift=math.expm1(effect.mean))
        launch = launch_of(id, design, analysis, expected) if entry.status == "finished" else None
    row = replace(row, status=entry.status, decided=entry.decided, learned=entry.learned)
    return ProgrammeTest(
        entry, row, launch, design.source if isinstance(design, Experiment) else None
    )


def read_programme(tests: Sequence[ProgrammeTest]) -> Programme:
    launches = [test.launch for test in tests if isinstance(test.launch, Launch)]
    omitted: dict[Omission, list[str]] = defaultdict(list)
    for test in tests:
        if isinstance(test.launch, str):
            omitted[test.launch].append(test.row.id)
    lifts_only = [launch.id for launch in launches if len(launch.bases) == 1]
    if 0 < len(lifts_only) < len(launches):
        omitted["no-audience"] = lifts_only
    return Programme(
        with_wins([test.row for test in tests], Overview()),
        add_up(launches),
        {why: tuple(ids) for why, ids in omitted.items()},
    )
