"""Measuring and wrapping text, with the same result whatever fonts the machine has.

Charts ask the browser for Arial or a font with its widths, which are Helvetica's. matplotlib ships
those. Other scripts get a width that their usual fonts stay within.
"""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

FAMILY = "Arial,Helvetica,'Liberation Sans',Arimo,sans-serif"
ELLIPSIS = "…"

_SLACK = 1.015  # for a phone that substitutes its own sans-serif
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


def text_width(text: str, font: Font) -> float:
    return _ems(text, font.bold) * font.size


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


def shorten_middle(text: str, font: Font, width: float) -> str:
    """One line that keeps the text's end, where similar names tend to differ."""
    if text_width(text, font) <= width:
        return text
    letters, end = _letters(text), ""
    while text_width(letters[-1] + end, font) <= width * 0.45:
        end = letters.pop() + end
    return _cut(text, font, width - text_width(end, font)) + end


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
def _ems(text: str, bold: bool) -> float:
    widths = _helvetica(bold)
    return _SLACK * sum([widths.get(char) or _other_width(char, bold) for char in text])


@cache
def _helvetica(bold: bool) -> dict[str, float]:
    import matplotlib
    from fontTools.agl import AGL2UV  # type: ignore[import-untyped]

    name = "Helvetica-Bold.afm" if bold else "Helvetica.afm"
    metrics = Path(matplotlib.get_data_path(), "fonts", "pdfcorefonts", name)
    glyphs = re.findall(r"WX (\d+) ; N (\w+)", metrics.read_text(encoding="ascii"))
    return {chr(AGL2UV[glyph]): int(width) / 1000 for width, glyph in glyphs if glyph in AGL2UV}


@lru_cache(maxsize=20_000)
def _other_width(char: str, bold: bool) -> float:
    category = unicodedata.category(char)
    if char == "\ufe0f":  # turns the symbol before it into a wider emoji
        return 0.4
    if category in ("Mn", "Me", "Cf"):
        return 0
    if category[0] == "S":
        return 1.3
    if _is_wide(char):
        return 1
    if base := _helvetica(bold).get(unicodedata.normalize("NFD", char)[0]):
        return base * 1.15  # Vietnamese horns stick out
    script = unicodedata.name(char, "").partition(" ")[0]
    if script in ("LATIN", "GREEK", "CYRILLIC", "HEBREW", "ARABIC", "THAI"):
        width = 0.8 if char.isupper() else 0.62
        return width * (1.35 if char.lower() in "жмфшщыюω" else 1) * (1.12 if bold else 1)
    return 1.15 if bold else 1.05
