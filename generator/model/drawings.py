"""Requests for figures, and what comes back. A request holds every input, so it is a cache key."""

from typing import Literal

from generator.collection.model import Overview
from generator.model.frozen import Frozen
from generator.model.results import Decision, Result

# CSS pixels. A compact chart is legible on a phone and sits two abreast on a desk.
COMPACT_WIDTH = 400
WIDE_WIDTH = 680

ChartName = Literal[
    "traffic", "estimates", "lifts", "posteriors", "effect", "power",
    "scorecard", "segments", "timeline",
]  # fmt: skip


class Palette(Frozen, frozen=True):
    paper: str = "#FFF1E5"
    panel: str = "#F2DFCE"
    text: str = "#333333"
    muted: str = "#66605C"
    control: str = "#0F5499"
    treatment: str = "#990F3D"
    difference: str = "#0D7680"

    @property
    def verdicts(self) -> dict[Decision, str]:
        """For badges, cards and charts alike."""
        return {
            "ship": "#0A6640",
            "promising": "#8A5200",
            "inconclusive": self.muted,
            "keep-control": self.control,
            "invalid": self.treatment,
        }


class Style(Frozen, frozen=True):
    source: str = ""  # the credit, without the word "Source"
    width: int = COMPACT_WIDTH
    palette: Palette = Palette()


class ResultChart(Frozen, frozen=True, tag=True):
    result: Result
    name: ChartName
    metric: str | None = None  # the primary by default
    segment: str | None = None  # the column, for "segments"; the first by default


class OverviewChart(Frozen, frozen=True, tag=True):
    overview: Overview
    name: str


class BetaChart(Frozen, frozen=True, tag=True):
    """Densities of one or several Betas, or of the second minus the first."""

    curves: dict[str, tuple[float, float]]
    show: Literal["densities", "difference", "histogram"] = "densities"
    title: str | None = None
    draws: int = 100_000
    seed: int = 0


class ScriptFigure(Frozen, frozen=True, tag=True):
    """An author's matplotlib code. A problem with it carries the line within `code`."""

    code: str
    inputs: dict[str, bytes] = {}  # by the path that the code opens
    seconds: float = 60


class ReportCard(Frozen, frozen=True, tag=True):
    """A 1200x630 link preview with the verdict and the key chart."""

    result: Result
    site: str


class PageCard(Frozen, frozen=True, tag=True):
    """A 1200x630 link preview of any other page, around its lead figure if it has one."""

    title: str
    subtitle: str
    site: str
    figure: ResultChart | OverviewChart | BetaChart | ScriptFigure | None = None


Request = ResultChart | OverviewChart | BetaChart | ScriptFigure | ReportCard | PageCard


class Heading(Frozen, frozen=True):
    """A chart's words."""

    title: str  # the finding
    subtitle: str  # what is plotted, with its units
    alt: str  # the finding with its numbers, for those who cannot see the chart


class Drawing(Frozen, frozen=True):
    content: bytes
    extension: str  # "svg", "png"
    width: int
    height: int
    title: str = ""
    alt: str = ""  # states the finding
