import pytest
from msgspec.structs import replace

from generator.definition.design import Design
from generator.model.summaries import Evidence
from generator.problems import ProblemError
from tests.analysis.shortcuts import result_of
from tests.examples import rates

ARMS = {"Old": (30, 1000), "New": (40, 1000)}
HEADLINE = "She Asked A Simple Question. What Happened Next Will Change How You See Lunch."


def unnamed(arms, **settings):
    return Design(metrics={"purchases": {"type": "rate"}}, **settings), rates(arms)[1]


def problems(example):
    with pytest.raises(ProblemError) as raised:
        result_of(example)
    return {problem.key: f"{problem.cause} {problem.remedy}" for problem in raised.value.problems}


def labelled(labels, **settings):
    design, evidence = rates(dict.fromkeys(labels, (30, 1000)), **settings)
    arms = {name: replace(arm, label=labels[name]) for name, arm in evidence.arms.items()}
    return result_of((design, Evidence(arms))).arms


def test_an_arm_named_control_is_the_control_and_comes_first():
    result = result_of(unnamed({"Test": (1, 9), "CONTROL": (1, 9)}))
    assert (result.control, list(result.arms)) == ("CONTROL", ["CONTROL", "Test"])
    assert result_of(unnamed(ARMS, control="new")).control == "New"


def test_without_a_control_the_arms_are_listed():
    assert "'Old', 'New'" in problems(unnamed(ARMS))[("control",)]


def test_every_wrong_name_is_reported_in_one_run():
    settings = {"control": "Odl", "allocation": {"Nwe": 1, "Old": 1}, "variants": {"Newe": {}}}
    found = problems(unnamed(ARMS, **settings))
    assert "Did you mean 'Old'?" in found[("control",)]
    assert "Did you mean 'New'?" in found["allocation", "Nwe"]
    assert "Did you mean 'New'?" in found["variants", "Newe"]


@pytest.mark.parametrize("allocation", [{"Old": 1}, "weight"])
def test_every_arm_needs_a_planned_weight(allocation):
    assert "'New'" in problems(rates(ARMS, allocation=allocation))[("allocation",)]


def test_one_arm_is_not_a_test():
    assert "only one arm" in problems(rates({"Old": (3, 9)}))[("variants",)]


@pytest.mark.parametrize(
    "rule",
    [
        {"rule": "probability", "threshold": 90},
        {"rule": "probability", "threshold": 0.05},
        {"rule": "expected-loss"},
        {"rule": "expected-loss", "threshold": 2},
        {"threshold": 0.9},
    ],
)
def test_a_threshold_that_makes_no_sense(rule):
    assert list(problems(rates(ARMS, decision=rule))) == [("decision", "threshold")]


def test_bare_names_become_names():
    arms = labelled({"0": None, "B": None, "gate_40": None})
    assert [arm.label for arm in arms.values()] == ["Variant 0", "Variant B", "gate_40"]


def test_headlines_move_to_the_description_together():
    arms = labelled({"A": HEADLINE, "B": "Lunch!"})
    assert [(arm.label, arm.description) for arm in arms.values()] == [
        ("Variant A", HEADLINE),
        ("Variant B", "Lunch!"),
    ]


def test_labels_are_short_and_distinct_and_the_definitions_win():
    names = {HEADLINE: None, HEADLINE + " Really.": None, "C": "Red", "D": "Blue"}
    arms = labelled(names, variants={"d": {"label": "red"}})
    labels = [arm.label for arm in arms.values()]
    assert len({label.lower() for label in labels}) == 4
    assert max(map(len, labels)) < 45
    assert arms[HEADLINE].description == HEADLINE
    assert arms["D"].label.startswith("red")
