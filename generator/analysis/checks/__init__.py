"""Whether the test was sound. A new check is a module here and an entry in `run_checks`."""

from generator.analysis.checks import crossover, sample_ratio
from generator.definition.design import Design
from generator.model.results import Checks
from generator.model.summaries import Arms, RowCounts


def run_checks(design: Design, arms: Arms, rows: RowCounts | None) -> Checks:
    ratio, crossed = sample_ratio.measure(design, arms), crossover.measure(arms, rows)
    found = (sample_ratio.check(design, ratio), crossover.check(design, crossed))
    return Checks(ratio, crossed, found)
