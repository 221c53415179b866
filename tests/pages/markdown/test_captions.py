"""Captions as people type them."""

import re

import pytest

from generator.pages.markdown.maths_text import spelling_out
from tests.pages.sites import CHECKOUT, ESSAY, FIRST_LINE, elements, markdown, words

EXPERIMENT = {"content/experiments/checkout.md": CHECKOUT}
IN_FIGURES = {
    r'"At $\alpha$, $\beta$, $\theta$, $\nu$ and $\frac{\rho}{\sigma}$"': "At α, β, θ, ν and ρ/σ",
    r'"At $\\alpha$, said \"we\" \u00e9"': 'At α, said "we" é',
    r'"From C:\temp for \$5"': r"From C:\temp for $5",
    r"'It''s $\alpha$'  # check this": "It's α",
    "Arm #2 wins": "Arm #2 wins",
    "#1 reason": "#1 reason",
    "Wins  # check this": "Wins",
    '"Free" beat "Cheap"': '"Free" beat "Cheap"',
    "'Tis the users' choice": "'Tis the users' choice",
    "Left: before.\n  Right: after.": "Left: before. Right: after.",
    "*Both* arms": "Both arms",
    "[Ours](https://example.org/) won": "Ours won",
    "{{ checkout: lift }} in all": "+20.0% in all",
    "2025. A good year": "2025. A good year",
    ">-\n  Folded # text": "Folded # text",
}
IN_TAGS = {
    r'"At $\frac{\alpha}{\sqrt{n}}$"': "At α/(√n)",
    '"The "new" page" metric=bought': 'The "new" page',
    r'"The \"new\" page"': 'The "new" page',
    "'Users' choice #1'": "Users' choice #1",
    '"Up {{ checkout: lift_size }}"': "Up 20.0%",
}


def figure(options):
    return f"```figure\nbeta: [2, 8]\n{options}\n```\n"


def test_captions_read_as_they_were_typed(site):
    blocks = [figure(f"caption: {typed}") for typed in IN_FIGURES]
    blocks += [f"{{{{ checkout: chart caption={typed} }}}}\n" for typed in IN_TAGS]
    html = spelling_out(site.essay("\n".join(blocks), EXPERIMENT))
    found = re.findall(r"(?s)<figcaption><p>(.*?)</p>", html)
    assert [words(each) for each in found] == [*IN_FIGURES.values(), *IN_TAGS.values()]


def test_a_hash_that_may_start_a_comment_is_asked_about(site):
    (problem,) = site.problems(files={ESSAY: markdown(figure("caption: The # of users"))})
    assert problem.line == FIRST_LINE + 2
    assert "quotes" in problem.remedy


def test_a_figures_other_text_is_plain(site):
    options = r'title: "A prior for $\theta$"' + "\nalt: Up {{ checkout: lift_size }} at $10^6$"
    html = site.essay(figure(options), EXPERIMENT)
    assert "A prior for θ" in words(html)
    assert elements(html, "div")[-1]["aria-label"] == "Up 20.0% at 10⁶"


@pytest.mark.parametrize("quote", ['"', ""])
def test_an_unclosed_tag_takes_nothing_from_the_next(site, quote):
    html = site.essay(f"{{{{ chart caption={quote}a and {{{{ checkout: lift }}}}", EXPERIMENT)
    assert words(html).endswith("a and +20.0%")
