"""Makes the site's fonts from Adobe's Source Sans 3 (3.052) and Source Serif 4 (4.005).

    pip install fonttools brotli
    python docs/subset_fonts.py FOLDER_OF_THEIR_TTF_FILES

Pages get WOFF2 files, and matplotlib gets TrueType. The licence reserves the name "Source" for
unchanged fonts, so these subsets have a name of their own.
"""

import sys
from pathlib import Path

from fontTools import subset

TEMPLATES = Path(__file__).parent.parent / "templates"
FAMILIES = {"Sans": "SourceSans3", "Serif": "SourceSerif4"}
CUTS = {"Regular": "Regular", "Semibold": "Semibold", "Italic": "It"}
NOT_IN_PICTURES = ("serif-regular", "serif-italic")
# Latin, Vietnamese, Greek, Cyrillic, punctuation, currencies, arrows and common signs.
CHARACTERS = (
    "20-7E,A0-17F,1A0,1A1,1AF,1B0,218-21B,1EA0-1EF9,384-3CE,400-45F,490,491,2009-2026,202F,2030,"
    "2032,2033,2039,203A,20A0-20BF,2116,2122,2190-2193,2212,221E,2248,2260,2264,2265,25CB,25CF"
)

for kind, original in FAMILIES.items():
    for cut, suffix in CUTS.items():
        options = subset.Options(
            hinting=False,
            notdef_outline=True,
            layout_features=["kern", "tnum"],
            name_IDs=[0, 1, 2, 4, 6, 13, 14],
        )
        font = subset.load_font(Path(sys.argv[1], f"{original}-{suffix}.ttf"), options)
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
        subsetter.subset(font)
        family, stem = f"Liftlog {kind}", f"{kind}-{cut}".lower()
        names = {1: family, 2: cut, 4: f"{family} {cut}", 6: f"Liftlog{kind}-{cut}"}
        for id, name in names.items():
            font["name"].setName(name, id, 3, 1, 0x409)
        if stem not in NOT_IN_PICTURES:
            font.save(TEMPLATES / "fonts" / f"{stem}.ttf")
        font.flavor = "woff2"
        font.save(TEMPLATES / "static" / "fonts" / f"{stem}.woff2")
