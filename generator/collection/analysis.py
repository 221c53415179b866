"""What tests of one metric say as a whole: their wins, effects, power and faults."""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.collection import effects
from generator.collection.faults import faults_over_time, in_cluster
from generator.collection.rows import with_wins
from generator.model.collection import Overview, ResultRow
from generator.text.collection.findings import finding


def read_together(
    rows: Sequence[ResultRow], known: Overview, min_effect: float | None = None
) -> Overview:
    """Adds the rows' findings to what is `known` of them all, such as their metric and prior."""
    faults = faults_over_time(rows)
    rows = [
        replace(row, in_suspect_period=True)
        if row.is_valid and row.sample_ratio_passed and in_cluster(row, faults)
        else row
        for row in rows
    ]
    valid = [row for row in rows if row.is_valid]
    found = replace(
        with_wins(rows, known),
        curse=effects.curse(valid, known),
        effects=effects.effects(valid),
        sensitivity=effects.sensitivity(valid, known, min_effect),
        faults=faults,
    )
    return replace(found, text=finding(found))
