"""The font files behind pictures: our own, and the machine's only for what those lack."""

import re
import unicodedata
from array import array
from collections.abc import Container
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontEntry, FontPath, fontManager, get_font
from matplotlib.ft2font import FaceFlags, FT2Font

from generator.drawing.text import ELLIPSIS

_SANS = files("font_source_sans_pro") / "files"
_SERIF = files("font_source_serif_pro") / "files"
_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
# Skin tones, styles and joined parts, which only a colour emoji font could merge.
_EMOJI_MODIFIERS = re.compile("[\U0001f3fb-\U0001f3ff\ufe0e\ufe0f]|\u200d[\u2600-\U0001ffff]")
_PREFERRED = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Segoe UI Emoji")

SANS_FAMILY = "Source Sans Pro"
SANS_FILES = [str(_SANS / f"SourceSansPro-{cut}.ttf") for cut in ("Regular", "Bold", "It")]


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
        if _has(_own_files(False, False), char) or system_font(char, False):
            kept += char
        elif category == "So":
            name = f"[{unicodedata.name(char, 'symbol').lower()}]"
            kept += name if name_symbols and not kept.endswith(name) else ""
        elif category not in ("Mn", "Me", "Cf") and not kept.endswith(ELLIPSIS):
            kept += ELLIPSIS
    return kept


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

    # Last Resort has every character, as a box.
    return sorted(
        (each for each in fontManager.ttflist if "Last Resort" not in each.name), key=rank
    )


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
    sans = _SANS / ("SourceSansPro-Semibold.ttf" if bold else "SourceSansPro-Regular.ttf")
    wide = _BUNDLED / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    paths = (_SERIF / "SourceSerifPro-Semibold.ttf", sans, wide) if serif else (sans, wide)
    return tuple(FontPath(str(path), 0) for path in paths)


@lru_cache(maxsize=20_000)
def _has(paths: tuple[FontPath, ...], char: str) -> bool:
    return any(get_font(path).get_char_index(ord(char)) for path in paths)
