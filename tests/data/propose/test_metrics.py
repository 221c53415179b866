import pytest

from tests.data.propose.proposing import AMOUNTS, ARMS, FLAG, proposed, table


def metrics(folder, rows, **given):
    return proposed(folder, rows, **given)[1].get("metrics")


def test_only_outcomes_are_metrics(tmp_path):
    others = {
        "": lambda n, row: n,
        "k": lambda n, row: n * 7 % 400,
        "account_no": range(10**5, 10**6),
        "ref": lambda n, row: 10**7 + n * 7919,
        "lat": AMOUNTS,
        "LocationLongitude": AMOUNTS,
        "zip_code": range(10_000, 99_999),
        "age": range(18, 80),
        "is_female": FLAG,
        "days_since_purchase": range(90),
        "credit_score": range(300, 800),
        "hour": range(24),
    }
    proposal, keys = proposed(tmp_path, table(**others, group=ARMS, wobble=AMOUNTS))
    assert keys["metrics"] == {"wobble": {"type": "mean"}}
    assert len(proposal.metrics) == 1


def test_a_survey_tools_own_columns_are_no_metrics(tmp_path):
    rows = table(
        Status=["IP Address"],
        Progress=[100, 80],
        Finished=[True, False],
        ResponseId=lambda n, row: f"R_{n}",
        Q1=range(1, 8),
        Condition=ARMS,
    )
    assert list(metrics(tmp_path, rows)) == ["Q1"]


def test_a_goal_decides_and_an_unknown_column_is_only_offered(tmp_path):
    rows = table(group=ARMS, sq_ft=AMOUNTS, bounced=FLAG, revenue=AMOUNTS, converted=FLAG)
    found = metrics(tmp_path, rows)
    assert list(found) == ["converted", "revenue", "bounced"]
    assert found["bounced"]["better"] == "lower"


@pytest.mark.parametrize("names", [("width", "depth"), ("signed_up", "ordered")])
def test_between_equals_no_metric_decides(tmp_path, names):
    proposal, keys = proposed(tmp_path, table(group=ARMS, **dict.fromkeys(names, FLAG)))
    assert "metrics" not in keys
    assert [candidate.value for candidate in proposal.deciding.candidates] == list(names)


@pytest.mark.parametrize(
    ("column", "values", "success"),
    [
        ("status", ["paid", "abandoned", "expired"], "paid"),
        ("action", ["view", "click"], "click"),
        ("result", ["no reply", "reply"], "reply"),
        ("outcome", ["0_no", "1_yes"], "1_yes"),
        ("status", ["converted", "not converted"], "converted"),
    ],
)
def test_a_text_outcome_gets_success(tmp_path, column, values, success):
    (metric,) = metrics(tmp_path, table(group=ARMS, **{column: values})).values()
    assert (metric["type"], metric["success"]) == ("rate", success)


@pytest.mark.parametrize("other", ["left", "not right"])
def test_success_is_asked_where_the_words_do_not_tell(tmp_path, other):
    rows = table(group=ARMS, outcome=[other, "right"])
    assert metrics(tmp_path, rows) is None
    assert metrics(tmp_path, rows, ask=lambda question: "right")["outcome"]["success"] == "right"


def test_a_time_that_only_some_rows_have_is_a_rate(tmp_path):
    rows = table(group=ARMS, clicked_at=["2026-03-01 07:18", "2026-03-02 09:00", None])
    _, keys = proposed(tmp_path, rows)
    assert keys["metrics"] == {"had_clicked": {"type": "rate"}}
    assert "date" not in keys["data"]


def test_columns_from_before_the_test_are_covariates(tmp_path):
    rows = table(group=ARMS, pre_spend=AMOUNTS, spend=AMOUNTS)
    assert metrics(tmp_path, rows) == {"spend": {"type": "mean", "covariate": "pre_spend"}}
    earlier = {"previous_plan": ["free", "team", "firm"], "pre_visits": range(9)}
    rows = table(group=ARMS, **earlier, pre_spend=AMOUNTS, spend=AMOUNTS)
    listed = ["pre_spend", "pre_visits", "previous_plan"]
    assert metrics(tmp_path, rows) == {"spend": {"type": "mean", "covariate": listed}}


def test_a_blank_is_zero_where_it_goes_with_a_no(tmp_path):
    rows = table(group=ARMS, bought=[0, 1, 1], value=lambda n, row: row["bought"] * 9.5 or None)
    assert metrics(tmp_path, rows)["value"]["blank"] == "zero"


def test_a_missed_measurement_is_no_zero(tmp_path):
    rows = table(
        patient=lambda n, row: n // 2,
        group=lambda n, row: ARMS[n // 2 % 2],
        week=lambda n, row: n % 2,
        outcome=[*range(1, 20), None],
    )
    found = proposed(tmp_path, rows)[0].metrics[0]
    assert found.keys.get("blank") != "zero"


def test_a_blank_that_could_be_either_is_asked_about(tmp_path):
    rows = table(group=ARMS, minutes=[*AMOUNTS, *[None] * 200])
    assert metrics(tmp_path, rows) is None
    assert metrics(tmp_path, rows, ask=lambda question: "zero")["minutes"]["blank"] == "zero"


def test_blanks_in_one_arm_are_asked_about(tmp_path):
    rows = table(group=ARMS, paid=lambda n, row: None if row["group"] == "new" and n % 3 else n % 2)
    assert ("metrics", "paid") in proposed(tmp_path, rows)[0].questions


def test_a_value_repeated_in_a_units_rows_is_not_added_up(tmp_path):
    rows = table(
        user_id=lambda n, row: n // 2,
        group=lambda n, row: ARMS[n // 2 % 2],
        page=lambda n, row: ["home", "cart"][n % 2],
        revenue=lambda n, row: n // 2 % 17 * 1.5,
    )
    assert metrics(tmp_path, rows)["revenue"]["per_unit"] == "mean"


def test_any_column_can_be_asked_for(tmp_path):
    rows = table(group=ARMS, converted=FLAG, bmi=AMOUNTS, spend=AMOUNTS)
    assert list(metrics(tmp_path, rows, metrics=["BMI", "spend"])) == ["bmi", "spend"]


def test_a_code_for_no_answer_is_asked_about(tmp_path):
    rows = table(group=ARMS, rating=[1, 2, 3, 4, 5, -99])
    assert metrics(tmp_path, rows) is None
    assert metrics(tmp_path, rows, ask=lambda question: "-99")["rating"]["missing"] == ["-99"]
