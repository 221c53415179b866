"""The font files behind pictures: our own, and the machine's only for what those lack."""

import contextlib
import re
import unicodedata
from array import array
from collections.abc import Container
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontEntry, FontPath, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FaceFlags, FT2Font

from generator.drawing.text import cut_of, font_file
from generator.text.labels import ELLIPSIS

_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
# Skin tones, styles and joined parts, which only a colour emoji font could merge.
_EMOJI_MODIFIERS = re.compile("[\U0001f3fb-\U0001f3ff\ufe0e\ufe0f]|\u200d[\u2600-\U0001ffff]")
_PREFERRED = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Segoe UI Emoji")


@lru_cache(maxsize=4096)
def font_files(text: str, bold: bool, serif: bool) -> tuple[FontPath, ...]:
    """The files that between them have this text's letters, in order of preference."""
    own = _own_files(bold, serif)
    if text.isascii():
        return own[:1]
    entries = (system_font(char, bold or serif) for char in text if not _has(own, char))
    return (*own, *dict.fromkeys(FontPath(each.fname, each.index) for each in entries if each))


def legible(text: str, *, name_symbols: bool = True) -> str:
    """With nothing left that would be drawn as an empty box.

    An emoji that no font has is named, since it may be all that sets one arm apart from another.
    """
    if text.isascii():
        return text
    kept = ""
    for char in _EMOJI_MODIFIERS.sub("", text):
        category = unicodedata.category(char)
        if _can_draw(char):
            kept += char
        elif category == "So":
            name = f"[{unicodedata.name(char, 'symbol').lower()}]"
            kept += name if name_symbols and not kept.endswith(name) else ""
        elif category not in ("Mn", "Me", "Cf") and not kept.endswith(ELLIPSIS):
            kept += ELLIPSIS
    return kept


def undrawable(text: str) -> str:
    """The letters that `legible` has to leave out, each once."""
    letters = (char for char in sorted(set(text)) if unicodedata.category(char)[0] in "LN")
    return "".join(char for char in letters if not char.isascii() and not _can_draw(char))


def _can_draw(char: str) -> bool:
    return _has(_own_files(False, False), char) or system_font(char, False) is not None


def fallback_families(text: str) -> list[str]:
    """The installed families that a matplotlib script needs for this text."""
    lacking = (char for char in sorted(set(text)) if not char.isascii() and char.isprintable())
    entries = (system_font(c, False) for c in lacking if not _has(_own_files(False, False), c))
    return list(dict.fromkeys(entry.name for entry in entries if entry))


@lru_cache(maxsize=20_000)
def system_font(char: str, bold: bool) -> FontEntry | None:
    for entry in _installed(bold):
        if ord(char) in _letters(FontPath(entry.fname, entry.index)):
            return entry
    return None


@cache
def _installed(bold: bool) -> list[FontEntry]:
    """In an order that does not depend on how the machine listed them, likeliest first."""

    def rank(entry: FontEntry) -> tuple[bool, bool, bool, str, int, str]:
        weight = entry.weight if isinstance(entry.weight, int) else 400
        return (
            entry.name not in _PREFERRED,
            entry.style != "normal",
            "Sans" not in entry.name,
            entry.name,
            abs(weight - (700 if bold else 400)),
            entry.fname,
        )

    _find_new_fonts()
    # Last Resort has every character, as a box.
    return sorted(
        (each for each in fontManager.ttflist if "Last Resort" not in each.name), key=rank
    )


@cache
def _find_new_fonts() -> None:
    """matplotlib lists the machine's fonts once, and never sees those installed later."""
    for file in sorted(set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # not a font that it can read
            fontManager.addfont(file)


@cache
def _letters(path: FontPath) -> Container[int]:
    try:
        font = FT2Font(path.path, face_index=path.face_index)
    except (OSError, RuntimeError):  # matplotlib's list outlives uninstalled fonts
        return ()
    # Colour emoji fonts hold bitmaps, which matplotlib cannot draw.
    drawable = font.scalable and FaceFlags.COLOR not in font.face_flags
    return array("I", font.get_charmap()) if drawable else ()


@cache
def _own_files(bold: bool, serif: bool) -> tuple[FontPath, ...]:
    wide = _BUNDLED / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return FontPath(font_file(cut_of(bold, serif)), 0), FontPath(str(wide), 0)


@lru_cache(maxsize=20_000)
def _has(paths: tuple[FontPath, ...], char: str) -> bool:
    return any(get_font(path).get_char_index(ord(char)) for path in paths)
