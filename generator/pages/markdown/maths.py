"""LaTeX as MathML Core, by math-core, with care for what it would drop without a word."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from markupsafe import Markup

from generator.problems import Problem, ProblemError

if TYPE_CHECKING:
    from math_core import LatexToMathML

# Commands of LaTeX, amsmath, MathJax and KaTeX that math-core lacks.
_MACROS = {
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    "pmb": r"\boldsymbol{#1}",
    "strut": r"\mathstrut",
    "euro": "€",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
    **dict.fromkeys(("mbox", "hbox", "textnormal", "textup", "textmd"), r"\text{#1}"),
    **dict.fromkeys(("mathclap", "mathllap", "mathrlap", "mathnormal", "smash"), "{#1}"),
    **dict.fromkeys(("dotsb", "dotsi", "dotsm"), r"\cdots"),
    **dict.fromkeys(("dotsc", "dotso"), r"\ldots"),
}
_TOKEN = re.compile(r"\\(?:begin|end)\b|\\(?:substack|displaylines)\s*\{|\\[A-Za-z]+|\\.|[{}&]")
_PERCENT = re.compile(r"\\.|(?P<sign>(?<=[\d)])%)|(?P<comment>%.*)")
_TEXT = re.compile(r"\\(?:text[a-z]*|[mh]box)\s*\{(?:\\.|[^\\{}])*\}")
_MATHS_IN_TEXT = re.compile(r"(\\(?:text[a-z]*|[mh]box)\{)((?:\\.|[^\\{}$])*)\$([^$]+)\$")
_OPERATOR = re.compile(r"\\DeclareMathOperator(\*?)\s*\{?(\\[A-Za-z]+)\}?\s*\{([^{}]*)\}")
_ERROR = re.compile(r"(\d+): (.*)", re.DOTALL)
_NOT_MATHS = "Correct the LaTeX; or, if this is not maths, write each dollar sign as \\$."
_UNKNOWN_LABEL = "(??)</a>"


class Formulas:
    """Converts one page's formulas, which share their equation numbers, labels and commands."""

    def mathml(self, latex: str, *, display: bool) -> Markup:
        from math_core import LatexError

        prepared = re.sub(r"\\cr\b", r"\\\\", _with_percent_signs(_unnested(latex)))
        prepared = _in_rows(prepared, display)
        prepared = _OPERATOR.sub(r"\\def\2{\\operatorname\1{\3}}", prepared)
        try:
            made = self._converter.convert_with_global_state(prepared, displaystyle=display)
        except LatexError as error:
            reason = _ERROR.sub(r"\2", str(error)).rstrip(".")
            raise _refusal(latex, reason[:1].lower() + reason[1:], _NOT_MATHS) from None
        if _UNKNOWN_LABEL in made:
            remedy = "Put that \\label in a numbered equation above this one."
            raise _refusal(latex, "it refers to an unknown label", remedy)
        return Markup(_without_menclose(made))

    @cached_property
    def _converter(self) -> "LatexToMathML":
        from math_core import LatexToMathML

        return LatexToMathML(
            macros=_MACROS,
            allow_unreliable_rendering=True,  # \widetilde and the like, which the site's font has
            global_group=True,
            fancy_error=False,
            id_prefix="equation-",
        )


def _without_menclose(mathml: str) -> str:
    """Leaves boxes and strikes to maths.css, since only some browsers draw them by themselves."""
    mathml = re.sub(r'<mrow class="menclose-\w+"></mrow>', "", mathml)
    return mathml.replace("<menclose notation=", "<mrow class=").replace("</menclose>", "</mrow>")


def _unnested(latex: str) -> str:
    """Closes a \\text before each $formula$ within it, and opens it again after."""
    count = 1
    while count:
        latex, count = _MATHS_IN_TEXT.subn(r"\1\2}{\3}\1", latex)
    return latex


def _with_percent_signs(latex: str) -> str:
    """Keeps the % of "2.5%", which LaTeX takes for the start of a comment, and drops comments."""

    def in_text(text: re.Match[str]) -> str:
        # The braces keep the space after the sign, which math-core would swallow.
        return re.sub(r"\\?([%&#])|\\([$_{}])", r"\\\1\2{}", text[0])

    def in_maths(match: re.Match[str]) -> str:
        if not match["comment"]:
            return r"\%" if match["sign"] else match[0]
        before = match.string[: match.start()].rpartition("\n")[2]
        is_clear = not re.search(r"(\d|\\[,;:!])\s*$|[\w=]$", before)
        if is_clear and "\n" in latex.strip():
            return ""
        remedy = "Write \\% for a percent sign, or give a comment a line of its own."
        raise _refusal(latex, "LaTeX would drop everything after its %", remedy)

    return _PERCENT.sub(in_maths, _TEXT.sub(in_text, latex))


def _in_rows(latex: str, display: bool) -> str:
    """Gives a bare \\\\, & or \\tag the environment without which math-core drops or refuses it."""
    bare: set[str] = set()
    groups: list[str] = []
    for token in _TOKEN.finditer(latex):
        if token[0] == r"\begin" or (token[0].endswith("{") and token[0] != r"\{"):
            groups.append(token[0])
        elif token[0] in (r"\end", "}"):
            del groups[-1:]
        elif token[0] == r"\\" and groups[-1:] in ([], ["{"]):
            if groups or not display or re.match(r"[A-Za-z]{2}|[%{}]", latex[token.end() :]):
                remedy = "Start a command with one backslash; for rows, use \\begin{aligned}."
                raise _refusal(latex, "a new row (\\\\) cannot start there", remedy)
            bare.add(token[0])
        elif not groups:
            bare.add(token[0])
    if not display:
        return latex
    if bare & {r"\\", "&"}:
        environment = "align*" if "&" in bare else "gather*"
        environment = environment if r"\tag" in bare else "aligned" if "&" in bare else "gathered"
    elif bare & {r"\tag", r"\label"}:
        environment = "equation"
    else:
        return latex
    return rf"\begin{{{environment}}}{latex}\end{{{environment}}}"


def _refusal(latex: str, reason: str, remedy: str) -> ProblemError:
    shown = " ".join(latex.split())[:60]
    return ProblemError(Problem(f"The maths '{shown}' cannot be set: {reason}.", remedy))
