"""An analysed experiment, as the pages get it."""

from generator.model.frozen import Frozen
from generator.model.results import Result
from generator.model.summaries import Evidence


class Report(Frozen, frozen=True, tag=True):
    result: Result
    evidence: Evidence  # safe to publish, and enough to compute `result` again
    # Each arm's log estimate and its variance on the primary metric, the control first: what
    # tests of any size and level can be pooled by. Empty where there is no such scale.
    logs: dict[str, tuple[float, float]] = {}
