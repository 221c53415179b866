"""Metrics and guardrails that site.yaml defines once."""

import json

import openpyxl
import pytest

from tests.projects import COLLECTION, collection_rows

FILE = "content/experiments/a.md"
SITE = """title: Tests
metrics:
  bought: {type: rate, label: purchase rate}
  errors: {type: rate, label: error rate, better: lower, guardrail: 10%}
  wait: {type: quantile, q: 0.9, better: lower, guardrail: 5%}
guardrails: [errors]
"""
# New sells clearly more, and doubles the errors.
TOTALS = (
    "{Old: {size: 9000, bought: 300, errors: 200}, New: {size: 9000, bought: 400, errors: 400}}"
)
NO_ERRORS = "{Old: {size: 9000, bought: 300}, New: {size: 9000, bought: 400}}"
ROWS = [["arm", "users", "bought"], ["Old", 9000, 300], ["New", 9000, 400]]


def write(project, metrics="[bought]", numbers=f"variants: {TOTALS}", site=SITE):
    project.write("content/site.yaml", site)
    project.write(FILE, f"---\ncontrol: Old\n{numbers}\nmetrics: {metrics}\n---\n")


def result_of(project):
    project.build()
    return json.loads((project.site / "experiments/a/results.json").read_bytes())


@pytest.mark.parametrize(
    "metrics", ["[bought]", "bought", "[Bought, errors]", "{bought: }", "[{bought: {unit: $}}]"]
)
def test_a_named_metric_is_the_sites_and_its_guardrail_applies(project, metrics):
    write(project, metrics)
    result = result_of(project)
    assert [each["label"] for each in result["metrics"].values()] == ["purchase rate", "error rate"]
    assert result["verdict"]["decision"] == "keep-control"
    assert json.loads(project.invoke("analyze", "a", "--json").stdout) == result


def test_a_definition_gives_only_the_keys_that_differ(project):
    write(project, "{bought: {label: sales}, errors: {guardrail: 50%}}")
    bought, errors = result_of(project)["metrics"].values()
    assert (bought["label"], errors["guardrail"], errors["better"]) == ("sales", 0.5, "lower")


def test_a_guardrail_in_defaults_outlives_a_tests_own_metrics(project):
    errors = "errors: {type: rate, better: lower, guardrail: 10%}"
    site = f"title: T\ndefaults:\n  metrics: {{other: {{type: rate}}, {errors}}}\n"
    write(project, "{bought: {type: rate}}", site=site)
    result = result_of(project)
    assert list(result["metrics"]) == ["bought", "errors"]
    assert result["verdict"]["decision"] == "keep-control"


@pytest.mark.parametrize("source", [None, "rows.csv", "rows.xlsx"])
def test_a_guardrail_that_the_data_lacks_is_said_to_be_unmeasured(project, source):
    project.write("content/experiments/rows.csv", "\n".join(",".join(map(str, r)) for r in ROWS))
    workbook = openpyxl.Workbook()
    for row in [["Results of the test"], [], *ROWS]:
        workbook.active.append(row)
    workbook.save(project.root / "content/experiments/rows.xlsx")
    data = f"data: {{path: {source}, variant: arm, size: users}}"
    site = SITE.replace("[errors]", "[errors, wait]")
    write(project, numbers=data if source else f"variants: {NO_ERRORS}", site=site)
    result = result_of(project)
    assert result["unmeasured"] == {"errors": "error rate", "wait": "wait"}
    assert result["verdict"]["decision"] == "ship"
    assert "on error rate and wait were not measured" in project.page("experiments/a")
    assert "Not measured: error rate and wait." in project.page("")


def test_a_collections_tests_say_so_too(project):
    project.write("content/site.yaml", SITE)
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(3))
    project.build()
    assert "on error rate was not measured" in project.page("experiments/all/t1")


@pytest.mark.parametrize(
    ("keys", "file", "said"),
    [
        ({"metrics": "[bougth]"}, FILE, "'bought'"),
        ({"metrics": "[bought, bought]"}, FILE, "twice"),
        ({"metrics": "{bought: , errors: {guardrail: ~}}"}, FILE, "must clear"),
        ({"metrics": "[bought, errors]", "numbers": f"variants: {NO_ERRORS}"}, FILE, "no 'errors'"),
        ({"numbers": f"variants: {TOTALS.replace(', errors: 400', '')}"}, FILE, "no 'errors'"),
        ({"site": SITE.replace("[errors]", "[eror]")}, "content/site.yaml", "'errors'"),
        ({"site": SITE.replace("[errors]", "[bought]")}, "content/site.yaml", "no limit"),
        ({"site": SITE.replace("type: rate, label: p", "label: p")}, "content/site.yaml", "type"),
        ({"site": SITE.replace("q: 0.9, ", "")}, "content/site.yaml", "`q`"),
    ],
)
def test_a_fault_is_named_in_the_file_that_has_it(project, keys, file, said):
    write(project, **keys)
    assert any(each.file == file and said in str(each) for each in project.problems())
