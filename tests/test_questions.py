"""The recipes in docs/questions.md, built as written."""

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
