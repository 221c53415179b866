"""What a collection of tests says as a whole."""

from generator.model.frozen import Frozen
from generator.model.results import ArchivePrior, Decision


class Row(Frozen, frozen=True):
    """One test's line in the overview and in results.csv."""

    id: str
    title: str
    decision: Decision | None  # None where the test could not be analysed
    reason: str | None = None


class Overview(Frozen, frozen=True):
    title: str
    text: str  # the collection's finding in one sentence
    rows: tuple[Row, ...]
    prior: ArchivePrior | None
