"""A title or the like as plain text, with its maths spelt out and its live values filled in."""

from collections.abc import Callable

from markupsafe import Markup

from generator.pages.markdown.maths import Formulas
from generator.pages.markdown.maths_text import spelling_out
from generator.pages.markdown.pieces import MARKER, Piece, at_line, lift


def plain_line(text: str, line: int, value: Callable[[Piece], str]) -> str:
    """`value` gives the text for a live tag. Markdown stays as it was typed."""
    marked, pieces = lift(text, line)

    def spelt(piece: Piece) -> str:
        if piece.kind in ("maths", "display"):
            formula = Formulas().mathml(piece.text, display=False)
            return Markup(spelling_out(str(formula))).unescape()
        if piece.kind == "tag":
            return value(piece)
        return piece.text if piece.kind == "text" else piece.typed

    with at_line(line):
        return MARKER.sub(lambda marker: spelt(pieces[int(marker[1])]), marked).strip()
