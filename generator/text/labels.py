"""Anyone's text, made fit to stand among our own."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from generator.model.metric_types import METRIC_TYPES
from generator.model.planned import PlannedMetric
from generator.model.results import ArmInfo, MetricResult

ELLIPSIS = "…"
LEFT_TO_RIGHT = "\u200e"
_LONGEST_NAME = 48  # characters, in a title
# Not allowed in XML, or able to move a terminal's cursor or to reverse the text around them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# Words, or single characters where a script has no spaces or a word is very long.
_PIECE = r"(?s)[^\s_/=\u2e80-\ud7ff-]{1,16}[\s_/=-]?|."  # slow to compile, and seldom needed
# A plain word ("new", "off") or a phrase would otherwise melt into the sentence around it.
_NEEDS_QUOTES = re.compile(
    r"^[a-z ]+$|[,:;!?…]|\.(\s|$)|(\S+\s){3}"
    r"|\s(?!([A-Za-z]\d*|[A-Z]{2}|[-+]?[\d.]+)$)\S+$"  # "One page", but not "Gate 30"
    r"|^(On|Off|In|Out|Yes|No|None|All|Both|With|Without|Before|After|More|Less)$"
)


@lru_cache(maxsize=4096)
def clean(text: str) -> str:
    """One line that any format can hold."""
    return unicodedata.normalize("NFC", UNPRINTABLE.sub("", " ".join(text.split())))


def quoted(label: str) -> str:
    """A label as a name within a sentence."""
    label = clean(label)
    # Without a mark, the names and figures after a right-to-left one would join its run.
    backward = not label.isascii() and bool({"R", "AL"} & {*map(unicodedata.bidirectional, label)})
    name = f"“{label}”" if _NEEDS_QUOTES.search(label) else label
    return name + LEFT_TO_RIGHT * backward


def shortened(text: str) -> str:
    if len(text) <= _LONGEST_NAME:
        return text
    return text[:_LONGEST_NAME].rsplit(" ", 1)[0].rstrip(" ,.:;…") + "…"


def metric_name(metric: MetricResult | PlannedMetric, *, short: bool = False) -> str:
    """A metric within a sentence. A rate's key may be no noun: it raised “improved”."""
    label = shortened(metric.label) if short else metric.label
    return f"“{label}”" if METRIC_TYPES[metric.type].is_rate and not metric.labelled else label


def abbreviated(name: str, others: Iterable[str], fits: Callable[[str], bool]) -> str:
    """Shortens a name until it fits, keeping the words where it first differs from each other."""
    if fits(name):
        return name
    pieces = re.findall(_PIECE, name)
    rivals = (re.findall(_PIECE, other) for other in others if other != name)
    forks = sorted({_first_difference(pieces, rival) for rival in rivals}, reverse=True)
    # Next come the start and what surrounds each fork, a piece at a time from each.
    runs = zip(
        *(range(at, at + len(pieces)) for at in (0, *(fork - 1 for fork in forks))), strict=True
    )
    kept: set[int] = set()

    def joined(places: set[int]) -> str:
        runs = itertools.groupby(range(len(pieces)), places.__contains__)
        texts = ("".join(pieces[at] for at in run) if shown else ELLIPSIS for shown, run in runs)
        return re.sub(f"[ ,;:.]*{ELLIPSIS} ?", ELLIPSIS, "".join(texts))

    for at in itertools.chain(forks, *runs):
        if not fits(joined(kept | {at})):
            break
        kept.add(at)
    return joined(kept)


def is_cut(arm: ArmInfo) -> bool:
    """Whether an arm's label is only its description, abbreviated."""
    kept = (piece.strip() for piece in arm.label.split(ELLIPSIS))
    whole = arm.description or ""
    return ELLIPSIS in arm.label and " — " not in whole and all(piece in whole for piece in kept)


def _first_difference(pieces: list[str], other: list[str]) -> int:
    unlike = (at for at, piece in enumerate(pieces) if other[at : at + 1] != [piece])
    return next(unlike, len(pieces) - 1)


def capitalised(label: str) -> str:
    """For the start of a line; a name with capitals of its own, such as "eCPM", is left alone."""
    return label[:1].upper() + label[1:] if label.partition(" ")[0].islower() else label


def spaced(name: str) -> str:
    """A key or a column's name as words, where it was given no label: device type."""
    return name.replace("_", " ").strip() or name
