"""The look of our charts, as matplotlib settings for figures that people write themselves."""

import matplotlib
from cycler import cycler
from matplotlib.font_manager import fontManager

from generator.drawing.canvas import grid_colour
from generator.drawing.fonts import SANS_FAMILY, SANS_FILES
from generator.model.drawings import Style

POINTS_PER_INCH = 72  # a script's points become the page's pixels


def use_theme(style: Style | None = None) -> None:
    """Gives matplotlib figures made from now on the colours, fonts and axes of the site's own."""
    style = style or Style()
    palette = style.palette
    known = {font.fname for font in fontManager.ttflist}
    for file in SANS_FILES:
        if file not in known:
            fontManager.addfont(file)
    series = (palette.control, palette.treatment, palette.difference, "#B45F06", palette.muted)
    inches = style.width / POINTS_PER_INCH
    matplotlib.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.edgecolor": palette.muted,
            "axes.facecolor": palette.paper,
            "axes.grid": True,
            "axes.grid.axis": "y",
            "axes.labelcolor": palette.muted,
            "axes.prop_cycle": cycler(color=[*series, "#593380", "#5C8A1F", "#D9628F"]),
            "axes.spines.left": False,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlepad": 12,
            "axes.titlesize": 18,
            "axes.titleweight": "bold",
            "figure.facecolor": palette.paper,
            "figure.figsize": (inches, inches * 0.35 + 2.2),
            "figure.titlesize": 18,
            "figure.titleweight": "bold",
            "font.family": [SANS_FAMILY, "DejaVu Sans"],
            "font.size": 14,
            "grid.color": grid_colour(palette),
            "grid.linewidth": 1,
            "legend.frameon": False,
            "lines.linewidth": 2,
            "savefig.bbox": "tight",
            "text.color": palette.text,
            "xtick.color": palette.muted,
            "ytick.color": palette.muted,
            "ytick.left": False,
        }
    )
