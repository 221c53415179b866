"""What the team did, beside the verdict."""

import json

import pytest

from generator import analyze
from generator.text.life import card_words
from tests.projects import experiment

FILE = "content/experiments/a.md"
# Against 301 sales in Old, these give z = 2.8, 0.1 and -3.5.
WIN, TIE, LOSS = 372, 302, 220


def results(project):
    project.build()
    return json.loads((project.site / "experiments/a/results.json").read_bytes())


@pytest.mark.parametrize(
    ("sales", "arm", "evidence", "text"),
    [
        (WIN, "new", "agrees", "The team launched New."),
        (WIN, "Old", "disagrees", "The team kept Old, against the evidence, which favoured New."),
        (TIE, "New", "unclear", "The team launched New, without clear evidence from this test."),
        (TIE, "Old", "agrees", "The team kept Old."),
        (LOSS, "New", "disagrees", "The team launched New, against the evidence."),
    ],
)
def test_a_decision_is_set_against_the_evidence(project, sales, arm, evidence, text):
    project.write(FILE, experiment(sales=sales, more=f"decided: {{arm: {arm}}}"))
    decided = results(project)["decided"]
    assert (decided["evidence"], decided["text"]) == (evidence, text)
    assert decided["launched"] == (arm != "Old")


def test_an_unknown_arm_is_refused_at_its_line(project):
    project.write(FILE, experiment(more="decided:\n  arm: Neww"))
    (problem,) = project.problems()
    assert (problem.line, problem.cause) == (11, "The test has no arm 'Neww'.")


def test_the_decision_stands_above_the_verdict_and_in_lists(project):
    more = 'decided: {arm: Old, date: 20 March 2026, why: "Too <dear>"}\nlearned: Postage matters'
    project.write(FILE, experiment(more=more))
    project.build()
    report = project.page("experiments/a").partition("<main")[2]
    order = ["Not launched", "20 March 2026", "against the evidence", "Too &lt;dear", ">Ship<"]
    places = [report.index(each) for each in order]
    assert places == sorted(places)
    assert "What to do" not in report
    home = project.page("")
    assert all(each in home for each in (">Not launched<", "against the evidence", "Postage matt"))
    assert ">Ship<" not in home
    assert "Postage matters" in (project.site / "search/index.js").read_text(encoding="utf-8")
    assert "NOT LAUNCHED (20 March 2026)" in project.invoke("analyze", "a").output


def test_a_comma_in_an_unquoted_reason_is_explained(project):
    project.write(FILE, experiment(more="decided: {arm: New, why: cheaper, and no worse}"))
    assert "quotes" in project.problems()[0].remedy


def test_the_card_gives_the_decision_its_reason_and_any_failed_check(project):
    more = "allocation: {Old: 9, New: 1}\ndecided: {arm: New, why: It was cheap}"
    result = analyze(project.write(FILE, experiment(more=more)))
    label, lines = card_words(result, "Invalid", "")
    assert label == "Launched"
    assert (
        "without clear evidence from this test. It was cheap. Verdict: Invalid. Check fa" in lines
    )


def test_a_long_list_gives_the_reason_too(project):
    for number in range(8):
        more = f"decided: {{arm: Old, why: Reason {number}}}"
        project.write(f"content/experiments/t{number}.md", experiment(more=more))
    project.build()
    assert "Why: Reason 7" in project.page("experiments")
