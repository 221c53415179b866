"""The look of our charts, as matplotlib settings for figures that people write themselves."""

import matplotlib
from cycler import cycler
from matplotlib.font_manager import fontManager

from generator.drawing.colours import grid_colour, legible_palette, readable
from generator.drawing.text import SANS, font_file
from generator.model.drawings import Style

POINTS_PER_INCH = 72  # a script's points become the page's pixels
_FURTHER_SERIES = ("#B45F06", "#66605C", "#593380", "#5C8A1F", "#D9628F")


def use_theme(style: Style | None = None) -> None:
    """Gives matplotlib figures made from now on the colours, fonts and axes of the site's own."""
    style = style or Style()
    palette = legible_palette(style.palette)
    known = {font.fname for font in fontManager.ttflist}
    for file in map(font_file, ("sans-regular", "sans-semibold", "sans-italic")):
        if file not in known:
            fontManager.addfont(file)
    series = (palette.control, palette.treatment, palette.difference, *_FURTHER_SERIES)
    inches = style.width / POINTS_PER_INCH
    matplotlib.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.edgecolor": palette.muted,
            "axes.facecolor": palette.paper,
            "axes.grid": True,
            "axes.grid.axis": "y",
            "axes.labelcolor": palette.muted,
            "axes.prop_cycle": cycler(color=[readable(c, palette.paper, ratio=3) for c in series]),
            "axes.spines.left": False,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlepad": 12,
            "axes.titlesize": 19,
            "axes.titleweight": "semibold",
            "figure.facecolor": palette.paper,
            "figure.figsize": (inches, inches * 0.35 + 2.2),
            "figure.titlesize": 19,
            "figure.titleweight": "semibold",
            "font.family": [SANS, "DejaVu Sans"],
            "font.size": 15,
            "grid.color": grid_colour(palette),
            "grid.linewidth": 1,
            "legend.facecolor": palette.paper,
            "legend.frameon": False,
            "lines.linewidth": 2,
            "mathtext.bf": f"{SANS}:semibold",
            "mathtext.cal": f"{SANS}:italic",
            "mathtext.fontset": "custom",
            "mathtext.it": f"{SANS}:italic",
            "mathtext.rm": SANS,
            "savefig.bbox": "tight",
            "text.color": palette.text,
            "xtick.color": palette.muted,
            "ytick.color": palette.muted,
            "ytick.left": False,
        }
    )
