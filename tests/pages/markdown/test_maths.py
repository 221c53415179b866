import re

import pytest

from generator.pages.markdown.maths import Formulas
from generator.pages.markdown.maths_text import spelling_out
from generator.problems import ProblemError
from tests.pages.sites import ESSAY, elements, markdown, shared, words


def spelt(latex, display=False):
    return words(spelling_out(str(Formulas().mathml(latex, display=display))))


def test_maths_becomes_mathml_and_markdown_leaves_it_alone(site):
    html = site.essay("Let $a_1 * b_2 * c$ hold at \\$3.\n\n$$\n\\frac{x}{2}\n$$\n\n$$ y $$")
    assert [math.get("display") for math in elements(html, "math")] == [None, "block", "block"]
    assert "<msub><mi>a</mi><mn>1</mn></msub>" in html
    assert "<mfrac>" in html
    assert "<em>" not in html
    assert "hold at $3." in words(html)


def test_punctuation_stays_on_its_formulas_line(site):
    html = site.essay("So $x$ and ($y$), then")
    assert re.findall('<span class="whole">(.*?)</span>', html) == ["(<math><mi>y</mi></math>),"]


def test_text_in_maths_stays_text(site):
    html = site.essay(r"$\text{<img src=x> & co} < 1$")
    assert not elements(html, "img")
    assert words(html) == "<img src=x> & co<1"
    assert shared(site.text("articles/essay/"))["description"] == "<img src=x> & co < 1"


def test_all_bad_maths_is_reported_with_its_line(site):
    body = "Fine $x$.\n\n$x^1^2$\n\n$$\\nosuch{x}$$\n\n$$\\begin{algin}a\\end{algin}$$"
    problems = site.problems(files={ESSAY: markdown(body)})
    assert [(p.file, p.line) for p in problems] == [(ESSAY, 6), (ESSAY, 8), (ESSAY, 10)]
    assert "duplicate subscript or superscript" in problems[0].cause
    assert 'unknown command "\\nosuch"' in problems[1].cause
    assert 'unknown environment "algin"' in problems[2].cause


@pytest.mark.parametrize(
    ("latex", "rows"),
    [
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", [["a", "=b"], ["c", "=d"]]),
        (r"a &= b \\ c &= d", [["a", "=b"], ["c", "=d"]]),
        (r"a &= b \cr c &= d", [["a", "=b"], ["c", "=d"]]),
        (r"a = b \\ c = d", [["a=b"], ["c=d"]]),
        ("a &= 5% \\\\ % by symmetry\n% and so\nc &= d", [["a", "=5%"], ["c", "=d"]]),
        (r"\sum_{\substack{i \\ j}}", [["i"], ["j"]]),
        (r"a \tag{7}", [["", "a", "(7)"]]),
    ],
)
def test_rows_and_columns(latex, rows):
    found = re.findall("<mtr>.*?</mtr>", Formulas().mathml(latex, display=True))
    assert [[words(cell) for cell in re.findall("<mtd.*?</mtd>", row)] for row in found] == rows


@pytest.mark.parametrize(
    ("latex", "display", "reason"),
    [
        ("x % y", False, "after its %"),
        ("a = 5 % of b\n+ c", True, "after its %"),
        ("a = x% \n+ c", True, "after its %"),
        (r"a \\ b", False, "a new row"),
        (r"\\alpha + 1", True, "a new row"),
        (r"\frac{a \\ b}{c}", True, "a new row"),
        (r"a & b", False, '"&"'),
        (r"\eqref{nowhere}", False, "unknown label"),
    ],
)
def test_what_would_be_set_wrongly_is_refused(latex, display, reason):
    with pytest.raises(ProblemError) as refusal:
        Formulas().mathml(latex, display=display)
    assert reason in refusal.value.problems[0].cause


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"2.5% \pm 0.4%", "2.5% ± 0.4%"),
        (r"100(1-\alpha)%", "100(1 − α)%"),
        (r"\text{95\% CI, 5% off}", "95% CI, 5% off"),
        (r"\text{if $x$ is}", "if x is"),
        (r"\frac{1}{2}", "1/2"),
        (r"10^6", "10⁶"),
        (r"10^{-3}", "10⁻³"),
        (r"2^{0.5}", "2^0.5"),
        (r"1\frac12", "1(1/2)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"\frac{a+b}{2n}", "(a + b)/(2n)"),
        (r"\frac{\frac ab}{c}", "(a/b)/c"),
        (r"\sqrt{p(1-p)/n}", "√(p(1 − p)/n)"),
        (r"\sqrt{1-x}^2 e^{x^2}", "(√(1 − x))²e^(x²)"),
        (r"\sqrt{2}x", "√2 x"),
        (r"e^{-x}y", "e^(−x) y"),
        (r"\hat p_B - \bar{x}_1", "p\u0302_B − x\u0304₁"),
        (r"\widehat{\text{lift}} = -3\%", "hat(lift) = −3%"),
        (r"z_{1-\alpha/2}", "z_(1−α/2)"),
        (r"\chi^2_k", "χ²_k"),
        (r"\sum_{i=1}^n x_i", "∑ⁿ_(i=1) x_i"),
        (r"\binom{n}{k}", "(n choose k)"),
        (r"X \sim \mathcal{N}(\mu,\sigma^2)", "X ∼ N(μ, σ²)"),
        (r"\log x + \operatorname{Var}(Y)", "log x + Var(Y)"),
        (r"n = 10{,}000", "n = 10,000"),
        (r"\mbox{per day}\dotsc", "per day..."),
    ],
)
def test_maths_as_plain_text(latex, text):
    assert spelt(latex) == text


def test_summaries_the_feed_and_contents_read_as_the_maths_does(site):
    phrase = r"$\frac{1}{2}$ of $10^6$"
    html = site.essay(f"{phrase}\n\n## {phrase}\n## B\n## C\n## D")
    assert "1/2 of 10⁶" in words(re.search("(?s)<nav.*</nav>", html)[0])
    for url in ("feed.xml", "articles/", "search/index.js"):
        assert "1/2 of 10⁶" in site.text(url)


def test_a_page_shares_its_commands_and_numbers_with_no_other(site):
    numbered = "\\begin{equation}\\E\\Var\\label{%s}\\end{equation}\n\n"
    commands = "$$\\newcommand{\\E}{e}\\DeclareMathOperator{\\Var}{Var}$$\n\n"
    other = {"content/articles/a.md": markdown(commands + numbered % "a")}
    html = site.essay(commands + numbered % "a" + numbered % "b" + "See $\\eqref{b}$.", other)
    assert re.findall(r"\(\d\)", words(html)) == ["(1)", "(2)", "(2)"]
    assert len(elements(html, "math")) == 3
    (problem,) = site.problems(files={ESSAY: markdown("$\\Var$")})
    assert "unknown command" in problem.cause


def test_only_a_page_with_maths_loads_its_font(site):
    site.essay("$x$", {"content/articles/a.md": markdown("No maths for $5.")})
    assert "maths.css" in site.text("articles/essay/")
    assert "maths.css" not in site.text("articles/a/")
