"""Measuring and wrapping text, with the same result whatever fonts the machine has.

Letters have their widths in our own fonts. Other scripts get a width that their usual fonts stay
within.
"""

import io
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from generator.locations import BUILT_IN_TEMPLATES
from generator.text.labels import ELLIPSIS

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

SANS = "Liftlog Sans"

_SLACK = 1.03  # for a viewer that substitutes another sans-serif
_JOINER = "\u200d"
_NO_LINE_START = "、。，．！？：；）」』】ー…%,.:;!?)"


class Font(NamedTuple):
    size: float
    bold: bool = False
    serif: bool = False  # on cards only

    @property
    def line(self) -> float:
        """From one baseline to the next."""
        return round(self.size * 1.24)


def font_file(cut: str) -> str:
    """The path of one of our fonts, such as "sans-regular"."""
    return str(BUILT_IN_TEMPLATES / "fonts" / f"{cut}.ttf")


def cut_of(bold: bool, serif: bool) -> str:
    return "serif-semibold" if serif else "sans-semibold" if bold else "sans-regular"


def text_width(text: str, font: Font) -> float:
    return _ems(text, font.bold, font.serif) * font.size


def wrap(text: str, font: Font, width: float, lines: int) -> list[str]:
    """At most this many lines within `width`; an ellipsis marks anything left out."""
    if text_width(text, font) <= width:
        return [text] if text else []
    found: list[str] = []
    line, used = "", 0.0
    for piece in _pieces(text, font, width):
        if line and used + text_width(piece.rstrip(), font) > width:
            if len(found) + 1 >= lines:
                return [*found, _cut(line + piece, font, width)]
            found.append(line.rstrip())
            line, used = "", 0.0
        line += piece
        used += text_width(piece, font)
    return [*found, line.rstrip()]


def without_widow(lines: list[str], font: Font, width: float) -> list[str]:
    """Gives a lone last word some company."""
    if len(lines) < 2 or " " in lines[-1] or not lines[-1][0].isascii():
        return lines
    above, _, word = lines[-2].rpartition(" ")
    last = f"{word} {lines[-1]}"
    return [*lines[:-2], above, last] if above and text_width(last, font) < width / 2 else lines


def _cut(text: str, font: Font, width: float) -> str:
    kept, room = "", width - text_width(ELLIPSIS, font)
    for letter in _letters(text):
        room -= text_width(letter, font)
        if room < 0:
            break
        kept += letter
    return kept.rstrip(" ,;:" + ELLIPSIS) + ELLIPSIS


def _pieces(text: str, font: Font, width: float) -> list[str]:
    """The runs that a line may break after: words, or letters where a word is too long."""
    pieces: list[str] = []
    for word in re.findall(r"\S+ ?", text):
        if text_width(word.rstrip(), font) > width:
            pieces += _letters(word)
        elif word.isascii():
            pieces.append(word)
        else:
            first, *rest = _letters(word)
            pieces.append(first)
            for letter in rest:  # Chinese and Japanese break between any two characters
                if _is_wide(letter[0]) and letter[0] not in _NO_LINE_START:
                    pieces.append("")
                pieces[-1] += letter
    return pieces


def _letters(text: str) -> list[str]:
    """Characters with their accents, and emoji with their modifiers."""
    if text.isascii():
        return list(text)
    letters: list[str] = []
    for char in text:
        attached = unicodedata.category(char) in ("Mn", "Mc", "Me", "Cf", "Sk")
        if letters and (attached or letters[-1].endswith(_JOINER)):
            letters[-1] += char
        else:
            letters.append(char)
    return letters


def _is_wide(char: str) -> bool:
    return unicodedata.east_asian_width(char) in "WF"


@lru_cache(maxsize=20_000)
def _ems(text: str, bold: bool, serif: bool) -> float:
    return _SLACK * sum([advance(char, bold, serif) for char in text])


@lru_cache(maxsize=20_000)
def advance(char: str, bold: bool, serif: bool = False) -> float:
    """A character's width, as a share of the font's size."""
    from matplotlib.ft2font import LoadFlags

    face = _face(cut_of(bold, serif))
    if not face.get_char_index(ord(char)):
        return _estimated_advance(char, bold or serif)
    return face.load_char(ord(char), LoadFlags.NO_SCALE).horiAdvance / face.units_per_EM


@cache
def _face(cut: str) -> "FT2Font":
    from matplotlib.ft2font import FT2Font

    # In memory, since worker processes would share an open file's position.
    return FT2Font(io.BytesIO(Path(font_file(cut)).read_bytes()))


def _estimated_advance(char: str, bold: bool) -> float:
    category = unicodedata.category(char)
    if char == "\ufe0f":  # turns the symbol before it into a wider emoji
        return 0.4
    if category in ("Mn", "Me", "Cf"):
        return 0
    if category[0] == "S":
        return 1.3
    if _is_wide(char):
        return 1
    script = unicodedata.name(char, "").partition(" ")[0]
    if script in ("LATIN", "GREEK", "CYRILLIC", "HEBREW", "ARABIC", "THAI"):
        return (0.8 if char.isupper() else 0.62) * (1.12 if bold else 1)
    return 1.15 if bold else 1.05
