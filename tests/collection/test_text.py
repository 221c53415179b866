import pytest

from generator.model.collection import Overview, ResultRow, Wins
from generator.text.collection.faults import reasons_skipped
from generator.text.collection.findings import finding, key_figures
from generator.text.collection.topics import topics

ALLOWED = "once the number of tests is allowed for."


@pytest.mark.parametrize(
    ("wins", "expected"),
    [
        (Wins(1, 1, 1), "1 of 1 sound test found a winner."),
        (Wins(9, 0, 0), "None of 9 sound tests found a winner."),
        (Wins(9, 1, 1), f"1 of 9 sound tests found a winner, and that win holds {ALLOWED}"),
        (Wins(9, 1, 0), f"1 of 9 sound tests found a winner, but that win does not hold {ALLOWED}"),
        (Wins(9, 3, 0), f"3 of 9 sound tests found a winner, but no win holds {ALLOWED}"),
        (Wins(9, 3, 1), f"3 of 9 sound tests found a winner, and 1 win holds {ALLOWED}"),
        (Wins(9, 3, 3), f"3 of 9 sound tests found a winner, and every win holds {ALLOWED}"),
    ],
)
def test_the_finding_reads_right_for_any_counts(wins, expected):
    assert finding(Overview(wins=wins)) == expected


def test_a_wholly_invalid_collection_claims_nothing():
    rows = (ResultRow("a", "a", "invalid", sample_ratio_passed=False),) * 3
    overview = Overview(verdicts={"invalid": 3}, rows=rows, assumed_equal=True)
    assert finding(overview).startswith("No test passed")
    assert [(each.value, each.detail) for each in key_figures(overview)] == [("100%", "3 of 3")]
    (topic,) = topics(overview)
    assert "In 3 of 3 tests the traffic was not split equally" in topic.text
    assert "“allocation”" in topic.text


def test_rare_reasons_are_gathered_after_the_commonest():
    rows = [ResultRow(str(n), "", None, f"Reason {min(n, 12)}.") for n in range(15)]
    reasons = reasons_skipped(Overview(rows=tuple(rows)))
    assert reasons[0] == ("Reason 12.", "3 tests: '12', '13', '14'")
    assert (len(reasons), reasons[-1][1]) == (11, "3 tests: '9', '10', '11'")
