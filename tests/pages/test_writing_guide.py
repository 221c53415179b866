import re

from generator.charts.registry import CHARTS
from generator.pages.markdown.figures import FigureOptions
from generator.pages.report_parts import SECTIONS
from generator.text.values import NAMES
from tests.pages.sites import CHECKOUT, ESSAY, elements, words
from tests.projects import REPOSITORY

GUIDE = (REPOSITORY / "docs/writing.md").read_text(encoding="utf-8")


def examples(language):
    fences = re.findall(rf"^(`{{3,}}){language}\n(.*?)^\1$", GUIDE, re.DOTALL | re.MULTILINE)
    return [text for _, text in fences]


def test_its_examples_build(site):
    site.build(
        {
            "content/experiments/checkout.md": CHECKOUT.replace("bought", "purchases"),
            ESSAY: "\n".join(examples("markdown")),
            "templates/base.html": examples("jinja")[0],
        }
    )
    page = site.text("articles/essay/")
    assert "{{" not in words(page)
    assert len(elements(page, "figure")) == 3
    assert "../../static/ours.css" in [link["href"] for link in elements(page, "link")]


def test_it_names_every_value_block_and_option():
    names = {*NAMES, *SECTIONS, *CHARTS, *FigureOptions.model_fields}
    assert names - set(re.findall(r"`([\w-]+)`", GUIDE)) == set()
