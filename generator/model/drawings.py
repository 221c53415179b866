"""How pictures look, and what comes back from drawing one."""

from generator.model.frozen import Frozen
from generator.model.results import Decision, Outcome

# CSS pixels. A compact chart is legible on a phone and sits two abreast on a desk.
COMPACT_WIDTH = 400
WIDE_WIDTH = 680


class Palette(Frozen, frozen=True):
    """Arms are `control`, `treatment` or `muted`. A change is `better`, `worse` or `muted`."""

    paper: str = "#FFF1E5"
    panel: str = "#F2DFCE"
    text: str = "#333333"
    muted: str = "#66605C"
    control: str = "#0F5499"
    treatment: str = "#990F3D"
    difference: str = "#0D7680"  # links, and curves that are neither good nor bad
    better: str = "#0A6640"
    worse: str = "#BA2F00"
    caution: str = "#805500"

    def of_change(self, outcome: Outcome) -> str:
        return {"better": self.better, "worse": self.worse, "unclear": self.muted}[outcome]

    @property
    def verdicts(self) -> dict[Decision, str]:
        """For badges, cards and charts alike."""
        return {
            "ship": self.better,
            "promising": self.caution,
            "inconclusive": self.muted,
            "keep-control": self.control,
            "invalid": self.worse,
        }


class Style(Frozen, frozen=True):
    source: str = ""  # the credit, without the word "Source"
    width: int = COMPACT_WIDTH
    palette: Palette = Palette()


class Drawing(Frozen, frozen=True):
    content: bytes
    extension: str  # "svg", "png"
    width: int
    height: int
    title: str = ""
    alt: str = ""  # states the finding
    missing: str = ""  # letters that no font on this machine has
