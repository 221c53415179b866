"""The recipes in docs/questions.md, built as written."""

import csv
import html
import re

import pytest

from tests.projects import REPOSITORY

PAGE = (REPOSITORY / "docs" / "questions.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"(?ms)^## (.+?)$(.*?)(?=^## |\Z)", PAGE))


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_says_what_the_manual_quotes(project, heading):
    recipe = RECIPES[heading]
    for name, content in re.findall(r"(?s)`([\w.]+)`:\n\n```csv\n(.*?)```", recipe):
        project.write(f"content/experiments/{name}", content)
    keys = re.search(r"(?s)```yaml\n(.*?)```", recipe)[1]
    project.write("content/experiments/recipe.md", f"---\ntitle: Recipe\n{keys}---\n")
    project.build()
    page = (project.root / "site/experiments/recipe/index.html").read_text(encoding="utf-8")
    words = " ".join(html.unescape(re.sub("<[^>]*>", "", page)).replace("\u2060", "").split())
    assert re.search("(?m)^> (.*)", recipe)[1] in words


TWO_ARMS = """---
title: A cheaper supplier
control: Old
audience: {size: 100000, per: month}
metrics:
  purchases: {type: rate, value: 10, unit: £, %s}
variants:
  Old: {size: 200000, purchases: 20000}
  New: {size: 200000, purchases: %d}
%s---
{{ table frequentist }}

{{ chart lifts }}
"""
THIRD_ARM = "  Third: {size: 200000, purchases: 20100}\n"


def shown(project, definition):
    """The words of the page, of its charts and of the terminal."""
    file = project.write("content/experiments/supplier.md", definition)
    project.build()
    folder = project.site / "experiments/supplier"
    charts = " ".join(svg.read_text(encoding="utf-8") for svg in folder.glob("assets/*.svg"))
    markup = "(?s)<style.*?</style>|<script.*?</script>|<[^>]*>"
    texts = [project.page("experiments/supplier"), charts]
    texts = [html.unescape(re.sub(markup, " ", text)) for text in texts]
    texts.append(project.invoke("analyze", str(file)).output)
    return [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize("more", ["", THIRD_ARM])
def test_a_margin_claims_no_gain_even_where_there_is_one(project, more):
    page, charts, terminal = shown(project, TWO_ARMS % ("margin: 5%", 21500, more))
    assert "New is safe to ship" in page
    assert "Within the margin →" in charts
    claim = r"(?i).{0,40}(?:better|beats|winner|is worth|(?<!safe to )\bship\b).{0,40}"
    assert re.findall(claim, f"{page} {charts} {terminal}") == []
    with (project.site / "experiments/supplier/results.csv").open(encoding="utf-8") as file:
        assert [row["margin"] for row in csv.DictReader(file)][:2] == ["", "cleared"]


@pytest.mark.parametrize(("purchases", "state"), [(21500, "Cleared"), (17000, "Broken")])
def test_a_guardrail_on_the_primary_metric_is_shown(project, purchases, state):
    page, _, terminal = shown(project, TWO_ARMS % ("guardrail: 5%", purchases, ""))
    assert re.search(rf"Guardrail {state}\W+purchases \(limit: 5% worse\)", page)
    assert f"Guardrail on “purchases” {state} At most 5% worse" in terminal
