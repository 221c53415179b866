"""Makes the site's maths font from STIX Two Math 2.12, as Google Fonts builds it.

    pip install fonttools brotli
    python docs/subset_maths_font.py STIXTwoMath-Regular.ttf

The subset keeps the MATH table, by which browsers stretch brackets and place scripts.
"""

import sys
from pathlib import Path

from fontTools import subset

TARGET = Path(__file__).parent.parent / "templates" / "static" / "fonts" / "maths.woff2"
# Latin, Greek, accents, arrows, operators, brackets, and italic, bold, script and double letters.
CHARACTERS = (
    "20-7E,A0-FF,131,237,2C6-2DD,300-338,391-3F5,2010-2064,20AC,20D0-20E1,2102-2138,2190-21D5,"
    "2200-22FF,2308-230B,23B4,23B5,23DC-23DF,25A0,25A1,25B3,2713,27C2,27E6-27EB,27F5-27FC,"
    "2A00-2A06,2A7D,2A7E,2AEB,1D400-1D503,1D538-1D56B,1D5A0-1D5D3,1D6A4-1D755,1D7CE-1D7E1"
)
PRIMES = "′″‴"
COMBINING = "\u20d7\u0332"  # \vec and \overline

options = subset.Options(hinting=False, notdef_outline=True, name_IDs=[0, 1, 2, 4, 6, 13, 14])
font = subset.load_font(sys.argv[1], options)
subsetter = subset.Subsetter(options)
subsetter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
subsetter.subset(font)
outlines, names = font["glyf"], font.getBestCmap()


def move(character: str, scale: float, down: int, margin: int) -> None:
    """Redraws a glyph between equal margins."""
    name = names[ord(character)]
    glyph = outlines[name]
    glyph.coordinates, glyph.endPtsOfContours, glyph.flags = glyph.getCoordinates(outlines)
    glyph.numberOfContours = len(glyph.endPtsOfContours)
    glyph.program = outlines[names[ord("x")]].program
    glyph.coordinates.scale((scale, scale))
    left, _, right, _ = glyph.coordinates.calcIntBounds()
    glyph.coordinates.translate((margin - left, -down))
    glyph.coordinates.toInt()
    glyph.recalcBounds(outlines)
    font["hmtx"][name] = (right - left + 2 * margin, margin)


for prime in PRIMES:  # drawn raised, and MathML raises and shrinks it again
    move(prime, scale=1.4, down=480, margin=50)
for accent in COMBINING:  # Chrome centres an accent by its width, and these had none
    move(accent, scale=1, down=0, margin=0)
    font["GDEF"].table.GlyphClassDef.classDefs[names[ord(accent)]] = 1  # a mark would lose it again
    attachments = font["MATH"].table.MathGlyphInfo.MathTopAccentAttachment
    if (name := names[ord(accent)]) in (glyphs := attachments.TopAccentCoverage.glyphs):
        attachments.TopAccentAttachment[glyphs.index(name)].Value = font["hmtx"][name][0] // 2

for id, name in {1: "Liftlog Maths", 4: "Liftlog Maths", 6: "LiftlogMaths-Regular"}.items():
    font["name"].setName(name, id, 3, 1, 0x409)
font.flavor = "woff2"
font.save(TARGET)
