"""Anyone's text, made fit to stand among our own."""

import re
import unicodedata

ELLIPSIS = "…"
LEFT_TO_RIGHT = "\u200e"
_LONGEST_NAME = 48  # characters, in a title
# Not allowed in XML, or able to move a terminal's cursor or to reverse the text around them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# A plain word ("new", "off") or a phrase would otherwise melt into the sentence around it.
_NEEDS_QUOTES = re.compile(
    r"^[a-z ]+$|[,:;!?…]|\.(\s|$)|(\S+\s){3}"
    r"|\s(?!([A-Za-z]\d*|[A-Z]{2}|[-+]?[\d.]+)$)\S+$"  # "One page", but not "Gate 30"
    r"|^(On|Off|In|Out|Yes|No|None|All|Both|With|Without|Before|After|More|Less)$"
)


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


def capitalised(label: str) -> str:
    """For the start of a line; a name with capitals of its own, such as "eCPM", is left alone."""
    return label[:1].upper() + label[1:] if label.partition(" ")[0].islower() else label
