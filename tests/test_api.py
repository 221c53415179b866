import io
import pickle

import pandas as pd
import pytest
from msgspec.structs import replace

from generator import ProblemError, analyze, beta_chart, chart
from tests.projects import COLLECTION, collection_rows, experiment

KEYS = {
    "title": "Checkout",
    "control": "Old",
    "variants": {"Old": {"size": 12040, "sales": 301}, "New": {"size": 11987, "sales": 372}},
    "metrics": {"sales": {"type": "rate"}},
}
IN_DATABASE = KEYS | {
    "variants": {},
    "data": {"database": "URL", "query": "FROM t", "variant": "arm"},
}


def test_a_file_and_its_keys_give_one_result(project):
    result = analyze(project.write("content/experiments/checkout.md", experiment()))
    assert result == analyze(KEYS)
    assert result.metrics["sales"].comparisons["New"].lift == pytest.approx(372 / 11987 / 0.025 - 1)


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        (r"Up {{ lift }} at $\alpha = 0.05$", "Up +24% at α = 0.05"),  # 3.103% against 2.5%
        ("$5 or $10 off, {{ customer }}?", "$5 or $10 off, {{ customer }}?"),
        ("Unlike {{ other-test: lift }}", "Unlike {{ other-test: lift }}"),
    ],
)
def test_a_title_is_filled_in_as_far_as_one_test_allows(typed, title):
    assert analyze(KEYS | {"title": typed}).title == title


def test_keys_may_name_data_from_the_working_folder(project, monkeypatch):
    project.write("rows.csv", "arm,users,sales\nOld,12040,301\nNew,11987,372\n")
    monkeypatch.chdir(project.root)
    data = {"path": "rows.csv", "variant": "arm", "size": "users"}
    assert analyze(KEYS | {"variants": {}, "data": data}).metrics == analyze(KEYS).metrics


def test_the_sites_defaults_apply_from_any_folder(project, monkeypatch):
    project.write("content/site.yaml", "title: Tests\ndefaults: {alpha: 0.001}\n")
    project.write("content/experiments/checkout.md", experiment())
    monkeypatch.chdir(project.write("content/experiments/data/notes.txt", "").parent)
    assert analyze("../checkout.md").settings.alpha == 0.001


def test_a_collection_gives_its_overview(project):
    project.write("tests.csv", collection_rows(3))
    overview = analyze(project.write("all.md", COLLECTION))
    assert [row.id for row in overview.rows] == ["t0", "t1", "t2"]


def test_a_frame_takes_the_place_of_a_files_path(project):
    path = project.write("all.md", COLLECTION)
    frame = pd.read_csv(io.StringIO(collection_rows(3)))
    overview = analyze(path, data=frame)  # before the file exists
    project.write("tests.csv", collection_rows(3))
    assert overview == analyze(path)


def test_a_frame_gives_the_result_of_its_csv_and_claims_no_digest(tmp_path):
    frame = pd.DataFrame({"arm": ["Old", "New"], "users": [12040, 11987], "sales": [301, 372]})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    data = {"path": str(tmp_path / "rows.csv"), "variant": "arm", "size": "users"}
    keys = KEYS | {"variants": {}, "data": data}
    expected = analyze(keys)
    expected = replace(expected, provenance=replace(expected.provenance, data_digest=None))
    assert analyze(keys, data=frame) == expected


def test_a_result_can_be_pickled():
    assert pickle.loads(pickle.dumps(analyze(KEYS))) == analyze(KEYS)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: analyze(KEYS | {"contol": "Old"}), "Did you mean 'control'"),
        (lambda: analyze("absent.md"), "absent.md"),
        (lambda: analyze(KEYS, summaries={"arms": 3}), "summaries"),
        (lambda: analyze("absent.md", prior={"sd": 0.1, "tests": 50}), "do not apply to a file"),
        (lambda: analyze(KEYS, data=pd.DataFrame()), "both typed totals and data"),
        (lambda: analyze(KEYS, data=pd.DataFrame(), summaries={}), "Pass one"),
        (lambda: analyze(IN_DATABASE, data=pd.DataFrame()), "rows come from `data.database`"),
        (lambda: chart(analyze(KEYS), "pie"), "'posteriors'"),
        (lambda: chart(analyze(KEYS), "timeline"), "no 'timeline' chart"),
        (lambda: beta_chart({"A": (1, 2, 3)}), "beta_chart"),
    ],
)
def test_a_wrong_call_is_a_problem(call, words):
    with pytest.raises(ProblemError, match=words):
        call()
