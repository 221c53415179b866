"""Past a limit, the command refuses clearly within a cap on memory and on processor time."""

import sys

import duckdb
import pytest

from tests.projects import experiment, patched

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (800 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
import os; os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
"""
FILE = "content/experiments/test.md"
BOMB = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(15))


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    file = tmp_path_factory.mktemp("limits") / "rows.csv"
    duckdb.sql(f"""COPY (
        SELECT 'u' || i AS user_id, ['a', 'b'][i % 2 + 1] AS arm, (i % 7 = 0)::INT AS sales
        FROM range(1000000) AS numbers(i)) TO '{file}'""")
    return file


def refusal(project):
    result = project.run("build", command=patched(CAPPED))
    assert result.returncode == 1, result.stderr
    assert result.stderr.startswith(FILE), result.stderr
    assert len(result.stderr) < 1000
    return result.stderr


@pytest.mark.parametrize(
    ("data", "more", "words"),
    [
        ("variant: user_id", "", "50"),
        ("variant: arm", "segments: [user_id]", "100"),
        ("variant: arm", "collection: {id: user_id}", "300,000"),
    ],
    ids=["arm", "segment", "test"],
)
def test_the_user_id_named_as_something_else(project, rows, data, more, words):
    keys = f"data: {{path: '{rows}', {data}}}\nmetrics: {{sales: {{type: rate}}}}\n{more}"
    project.write(FILE, f"---\ncontrol: a\n{keys}\n---\n")
    said = refusal(project)
    assert "user_id" in said
    assert words in said


@pytest.mark.parametrize(
    ("more", "words"), [(BOMB, "aliases"), (f"a: {'[' * 40_000}", "deep")], ids=["aliases", "depth"]
)
def test_front_matter_that_would_grow_without_end(project, more, words):
    project.write(FILE, experiment(more=more))
    assert words in refusal(project)


def test_a_page_larger_than_memory(project):
    with project.write(FILE, experiment()).open("ab") as file:
        file.truncate(2 << 30)  # sparse, so it takes no disk
    assert "2,000,000 bytes" in refusal(project)
