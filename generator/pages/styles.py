"""The palette as CSS variables, each readable as text on the paper and on a tinted box."""

from msgspec.structs import asdict

from generator.drawing.colours import BLACK, WHITE, is_dark, legible_palette, mix, readable
from generator.model.drawings import Palette

# Printers drop backgrounds, which would leave pale text on white.
_ON_DARK_PAPER = (
    ":root { color-scheme: dark; }\n"
    "@media print { :root { background: var(--paper); print-color-adjust: exact; } }\n"
)


def colour_rules(chosen: Palette) -> str:
    palette = legible_palette(chosen)
    paper, tint = palette.paper, mix(palette.paper, palette.panel, 0.55)
    strongest = WHITE if is_dark(paper) else BLACK
    inks: dict[str, str] = asdict(palette) | {
        **{str(name): colour for name, colour in palette.verdicts.items()},
        "unclear": palette.muted,
        "ink": mix(palette.text, strongest, 0.4),
        "link": mix(palette.difference, strongest, 0.15),
    }
    colours = {name: readable(colour, paper, tint) for name, colour in inks.items()}
    colours |= {"paper": paper, "panel": palette.panel, "tint": tint}
    variables = " ".join(f"--{name}: {colour};" for name, colour in colours.items())
    verdicts = "".join(f".{name} {{ --verdict: var(--{name}); }}\n" for name in palette.verdicts)
    return f":root {{ {variables} }}\n{verdicts}{_ON_DARK_PAPER * is_dark(paper)}"
