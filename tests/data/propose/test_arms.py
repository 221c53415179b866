import pytest

from generator.problems import ProblemError
from tests.data.propose.proposing import AMOUNTS, ARMS, FLAG, proposed, table


@pytest.mark.parametrize(
    ("columns", "arm"),
    [
        ({"age_group": ["young", "old"], "grp": [1, 2]}, "grp"),
        ({"app_version": ["4.1.0", "4.2.0"], "x": ["Control", "Short"]}, "x"),
        ({"gender": ["F", "M"], "page": ["A", "B"]}, "page"),
        ({"device": ["ios", "web"], "segment": ["No mail", "Long mail", "Short mail"]}, "segment"),
        ({"female": [0, 1], "treat": [0, 1]}, "treat"),
        ({"prior_treatment": [0, 1], "rx": [1, 2]}, "rx"),
        ({"Land": ["DE", "AT"], "Gruppe": ["Kontrolle", "Neu"]}, "Gruppe"),
        ({"group": ARMS, "page": lambda n, row: row["group"] + "_page"}, "group"),
    ],
)
def test_the_arm_is_found_among_columns_like_it(tmp_path, columns, arm):
    _, keys = proposed(tmp_path, table(**columns, converted=FLAG))
    assert keys["data"]["variant"] == arm


def test_a_choice_says_why(tmp_path):
    proposal, _ = proposed(tmp_path, table(country=["UK", "US"], variant=ARMS, bought=FLAG))
    why = proposal.answers["data", "variant"].why
    for evidence in ("name", "the value control", "evenly", "independent of country"):
        assert evidence in why


def test_between_two_likely_columns_neither_is_taken(tmp_path):
    proposal, keys = proposed(tmp_path, table(colour=["red", "blue"], shape=["o", "x"], paid=FLAG))
    assert "variant" not in keys["data"]
    assert "control" not in keys
    offered = proposal.questions["data", "variant"].candidates
    assert {candidate.value for candidate in offered[:2]} == {"colour", "shape"}


@pytest.mark.parametrize(
    "rival",
    [["p"] * 9 + ["q"], lambda n, row: "pq"[(row["country"] == "UK") != (n % 7 == 0)]],
    ids=["uneven", "goes with a trait"],
)
def test_the_best_guess_is_split_as_chance_would_split_it(tmp_path, rival):
    rows = table(country=["UK", "US"], one=rival, two=lambda n, row: "rs"[n % 2], paid=FLAG)
    assert proposed(tmp_path, rows)[0].answers["data", "variant"].value == "two"


@pytest.mark.parametrize(
    ("column", "arms", "control"),
    [
        ("variant", ["B - Short", "A - Original"], "A - Original"),
        ("variant", ["drug", "placebo"], "placebo"),
        ("variant", ["new_page", "old_page"], "old_page"),
        ("treated", [0, 1], "0"),
        ("is_control", [0, 1], "1"),
        ("variant", ["A", "B"], None),
        ("variant", ["control_1", "control_2", "new"], None),
    ],
)
def test_the_control(tmp_path, column, arms, control):
    assert proposed(tmp_path, table(**{column: arms}, paid=FLAG))[1].get("control") == control


def test_a_long_file_sorted_by_arm(tmp_path):
    rows = "".join(f"{ARMS[n >= 45_000]},{n % 9 == 0:d}\n" for n in range(50_000))
    assert proposed(tmp_path, f"x,paid\n{rows}")[1]["control"] == "control"


def test_a_file_of_one_arm_is_said_to_be_one(tmp_path):
    rows = table(8, Campaign=["Control Campaign"], Views=range(900, 999), Orders=range(20, 24))
    with pytest.raises(ProblemError, match=r"(?s)holds one arm.*one file for each"):
        proposed(tmp_path, rows)


def test_answers_steer_what_follows(tmp_path):
    answers = ["shape", "x", "depth"]
    rows = table(colour=["red", "blue"], shape=["o", "x"], width=AMOUNTS, depth=AMOUNTS)
    proposal, keys = proposed(tmp_path, rows, ask=lambda question: answers.pop(0))
    assert (keys["data"]["variant"], keys["control"], *keys["metrics"]) == ("shape", "x", "depth")
    assert not proposal.questions
