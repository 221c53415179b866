"""The one grammar of written numbers, for data files, definitions and the command line."""

import re
from dataclasses import dataclass
from functools import cache

_SPACE = "[ \t\u00a0\u202f\u2009]"
CURRENCY = "([A-Z]{0,2}[$]|[£€¥₹₩₽₺]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|kr|zł)"
_BLANK_GROUP = "[ _'’\u00a0\u202f\u2009]"


@dataclass(frozen=True)
class Notation:
    """The decimal and thousands marks. An empty one is not known, and no value may use it."""

    decimal: str = ""
    group: str = ""

    def reads(self, text: str) -> bool:
        return self._is_plain(text) or re.search(pattern(self), text) is not None

    def plain(self, text: str) -> str:
        """A text that this notation reads, rewritten for `float`."""
        if not self._is_plain(text):
            sign = "-" if re.search("[-−(]", text) else ""
            text = sign + re.sub(f"[^0-9{self.decimal}]", "", text) + "e-2" * ("%" in text)
        return text.replace(",", ".")

    def _is_plain(self, text: str) -> bool:
        return _plain_pattern(self.decimal).fullmatch(text) is not None


POINT = Notation(".", ",")
COMMA = Notation(",", ".")


@cache
def _plain_pattern(decimal: str) -> re.Pattern[str]:
    fraction = f"[0-9]+[{decimal}][0-9]*|[{decimal}][0-9]+|" if decimal else ""
    return re.compile(rf"\s*[-+]?({fraction}[0-9]+)([eE][-+]?[0-9]+)?\s*")


@cache
def pattern(notation: Notation, currency: str = CURRENCY, unit: str = f"{CURRENCY}|%") -> str:
    """A regular expression, for Python and SQL alike, for a number with its signs and units."""
    groups = [_BLANK_GROUP, *([f"[{notation.group}]"] if notation.group else [])]
    whole = "|".join(["[0-9]+", *(f"[1-9][0-9]{{0,2}}({mark}[0-9]{{3}})+" for mark in groups)])
    if notation.group == ",":
        whole += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    fraction = f"([{notation.decimal}][0-9]+)?" if notation.decimal else ""
    bare = f"|[{notation.decimal}][0-9]+" if notation.decimal else ""
    amount = f"(({whole}){fraction}{bare}){_SPACE}*({unit})?"
    before = f"(({currency}){_SPACE}*)?"
    signed = f"[-−+]?{before}{amount}|{before}[-−]{amount}|{before}[(]{before}{amount}[)]"
    return f"^{_SPACE}*({signed}){_SPACE}*$"


def is_number(text: str) -> bool:
    return POINT.reads(text) or COMMA.reads(text)


def is_ambiguous(text: str) -> bool:
    """Like 1,200 or 1.200, which is a thousand times larger in one notation than in the other."""
    return ("." in text or "," in text) and POINT.reads(text) and COMMA.reads(text)


def typed_number(text: str, *, is_count: bool = False, is_share: bool = False) -> str:
    """A number typed with a decimal point, in plain digits. Other text comes back as it is.

    Raises ValueError(cause, remedy) for a number that may have been meant with a decimal comma.
    """
    text = text.strip()
    if text.endswith("%"):
        return f"{typed_number(text[:-1])}e-2" if is_share else text
    if is_count and "." in text and is_ambiguous(text):  # half the world reads 12.000 as thousands
        remedy = f"Write a count in digits alone: {COMMA.plain(text)}."
        raise ValueError(f"'{text}' could mean two things.", remedy)
    if COMMA.reads(text) and not POINT.reads(text):
        raise ValueError(f"'{text}' has a decimal comma.", f"Write {COMMA.plain(text)}.")
    return POINT.plain(text) if POINT.reads(text) else text
