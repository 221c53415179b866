"""The examples in docs/data.md and docs/events.md, run as written."""

import re

import pandas as pd
import pytest

from generator.analysis.experiment import analyze
from tests.data.reading import counts, definition
from tests.projects import REPOSITORY

DATA, EVENTS = ((REPOSITORY / f"docs/{name}.md").read_text("utf-8") for name in ("data", "events"))
RECIPES = dict(re.findall(r"(?ms)^### (.+?)$(.*?)(?=^##)", DATA))
RECIPES |= re.findall(r"(?ms)^## (Assignments.+?)$(.*?)(?=^##)", EVENTS)
WIDE = "Control and treatment on one row"
EXPECTED = {
    "A row for each unit": ("spend", {"control": (2, 20.5), "new": (2, 42)}),
    "Several rows for each unit": ("bought", {"control": (2, 1), "new": (2, 1)}),
    "Rows of totals": ("checkout", {"control": (700, 200), "new": (800, 240)}),
    "A count for each outcome": ("clicked", {"control": (1200, 40), "new": (1200, 55)}),
    "A column for each arm": ("finished", {"Old": (500, 120), "New": (500, 150)}),
    "A table on its side": ("orders", {"Old": (4000, 120), "New": (4100, 160)}),
    "A file or sheet for each arm": ("seconds", {"Old": (2, 76), "New": (3, 93)}),
    "Assignments joined to events": ("spend", {"control": (2, 10), "new": (2, 40)}),
    "Outcomes that need SQL": ("engaged", {"control": (2, 1), "new": (2, 2)}),
    "An ad platform's export": ("clicks", {"Blue": (33000, 800), "Red": (31000, 900)}),
    WIDE: ("metric_1", {"Control": (1000, 120), "Treatment 1": (1010, 101)}),
}


def front_matter(heading):
    return re.search(r"(?s)```yaml\n(.*?)```", RECIPES[heading])[1]


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe(folder, heading):
    for name, content in re.findall(r"(?s)`([\w.]+)`:\n\n```csv\n(.*?)```", RECIPES[heading]):
        folder.write(name, content)
    evidence = folder.read(front_matter(heading))
    if heading == WIDE:
        assert [member.id for member in evidence] == ["058875"]
        evidence = evidence[0].evidence
    metric, expected = EXPECTED[heading]
    assert counts(evidence, metric) == expected
    assert metric in analyze(definition(front_matter(heading)), evidence).result.metrics


def test_the_wide_recipe_on_all_of_asos(folder, public_data):
    path = public_data("asos.csv")
    members = {m.id: m for m in folder.read(front_matter(WIDE).replace("asos.csv", str(path)))}
    assert (len(members), {member.fault for member in members.values()}) == (78, {None})
    rows = pd.read_csv(path, dtype={"experiment_id": str}).sort_values("time_since_start")
    for row in rows.groupby(["experiment_id", "variant_id", "metric_id"]).tail(1).itertuples():
        arms = members[row.experiment_id].evidence.arms
        sample = arms[f"Treatment {row.variant_id}"].samples[f"metric_{row.metric_id}"]
        assert (sample.size, sample.mean) == (row.count_t, pytest.approx(row.mean_t))
        if row.metric_id > 1:
            assert sample.variance == (
                pytest.approx(row.variance_t) if row.variance_t >= 0 else None
            )
