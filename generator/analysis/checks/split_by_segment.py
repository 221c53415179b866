"""Whether every segment, and every stratum with the same plan, was split between the arms alike."""

from collections.abc import Iterator

from generator.analysis.allocation import assigned
from generator.analysis.checks import splits
from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.checks.splits import Pool, SplitTest
from generator.model.checks import KeyFigure
from generator.model.summaries import Arm, Intake, Sample, stratum_parts
from generator.names import find
from generator.text import numbers
from generator.text.labels import quoted, spaced


def _run(inspection: Inspection) -> Answer:
    columns = _columns(inspection)
    if not columns:
        return skipped("It needs segments.")
    found = {
        name: splits.compare_groups(inspection, own, in_order=False)
        for name, own in columns.items()
    }
    if not (tests := {column: test for column, test in found.items() if test}):
        return skipped(f"It needs two segments with enough {inspection.assigned} under one plan.")
    column = min(tests, key=lambda column: tests[column].p_value)
    p = min(1.0, tests[column].p_value * len(tests))
    if p < inspection.alpha:
        return _fault(inspection, column, tests[column], p, None)
    for column, test in tests.items():
        if arm := splits.explained_arm(inspection, test.pools):
            return _fault(inspection, column, test, p, arm)
    labels = numbers.joined((_column_label(inspection, column) for column in tests), "or")
    return passed(f"The split did not differ by {labels} ({inspection.p(p)}).", p)


def _columns(inspection: Inspection) -> dict[str, list[Intake]]:
    primary, strata = inspection.design.primary, inspection.design.strata

    evidence = inspection.evidence

    def intake(value: str, name: str, key: str, arm: Arm) -> Intake:
        sample = arm.samples.get(primary, Sample(0, 0.0))
        return Intake(value, name, assigned(arm), key, sample.size, sample.total)

    def of_stratum_column(place: int) -> Iterator[Intake]:
        for name, arm in inspection.arms.items():
            for key, own in arm.strata.items():
                yield intake(stratum_parts(key)[1][place], name, key, own)

    columns = {
        column: [
            intake(value, name, key, own)
            for value, arms in values.items()
            for name, arm in arms.items()
            for key, own in (arm.strata if inspection.is_stratified else {"": arm}).items()
        ]
        for column, values in (evidence.segments | evidence.recorded_segments).items()
        if not find(column, strata)
    }
    return columns | {column: list(of_stratum_column(n)) for n, column in enumerate(strata)}


def _column_label(inspection: Inspection, column: str) -> str:
    return inspection.design.segment_label(column) or spaced(column)


def _label(pool: Pool) -> str:
    """A pool's name. Segments too small to test alone are too small to name."""
    return str(pool.groups[0]) if len(pool.groups) == 1 else "Other"


def _fault(
    inspection: Inspection, column: str, test: SplitTest, p: float, favoured: str | None
) -> Answer:
    design, things, arm = (
        inspection.design,
        inspection.assigned,
        favoured or splits.most_uneven(test),
    )
    one, other = (pick(test.pools, key=lambda pool: pool.share(arm)) for pick in (min, max))
    low, high = splits.shares_text(one.share(arm), other.share(arm))
    name, label = inspection.name(arm), _column_label(inspection, column)
    seen = (
        f"By {label}, {inspection.name(arm)} got {low} of the {things} in {quoted(_label(one))} "
        f"and {high} in {quoted(_label(other))}"
    )
    causes = (
        "The usual causes are targeting that differs between arms, an arm that fails to load or "
        "log for some, and a column that the change itself affects."
    )
    columns = ", ".join(map(splits.as_yaml, dict.fromkeys((*design.strata, column))))
    lines = f"strata: [{columns}]"
    remedy = (
        f"If {label} was fixed before the test, the author should compare within it by listing "
        f"{column} under “strata”."
    )
    if favoured:
        diagnosis = (
            f"{seen}. The gap is slight, but without it the result would not be clear. It may be "
            "chance."
        )
    elif design.uncontrolled:
        diagnosis = (
            f"{seen} ({inspection.p(p)}). The platform showed the arms to different audiences, "
            "and what differs between those passes for an effect."
        )
    else:
        diagnosis = (
            f"{seen} ({inspection.p(p)}). The arms therefore hold different kinds of {things}, "
            f"and what differs between those passes for an effect. {causes}"
        )
        remedy = (
            f"If the uneven split was intended, the author should list {column} under "
            "“strata”, and give the planned split as a column or as “uncontrolled”. Otherwise "
            "find the fault, then test again."
        )
        lines += "\nallocation: THE_PLANNED_WEIGHTS_COLUMN  # or: uncontrolled"
    return fault(
        "warning" if favoured or design.uncontrolled else "failed",
        diagnosis,
        f"the split differed by {label}",
        remedy,
        p_value=p,
        lines=lines,
        figure=KeyFigure(f"Share that got {name}, by {label}", f"{low} to {high}", tone="worse"),
        split=splits.split_table(test, arm, test.pools, map(_label, test.pools), column=label),
    )


CHECK = CheckType("Split by segment", _run, can_fail=True)
