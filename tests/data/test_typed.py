import pytest

from generator.data.typed import typed_evidence
from generator.model.summaries import Sample
from generator.problems import ProblemError
from tests.data.reading import definition


def typed(arm, metric):
    return typed_evidence(definition(f"variants: {{Old: {arm}}}\nmetrics: {{x: {metric}}}"))


@pytest.mark.parametrize(
    ("arm", "metric", "expected"),
    [
        ("{size: 100, x: 7}", "{type: rate}", Sample(100, 7)),
        ("{size: 5000000000, X: 4000000000}", "{type: rate}", Sample(5 * 10**9, 4e9)),
        ("{size: 100, carts: 20, x: 7}", "{type: rate, of: carts}", Sample(20, 7)),
        ("{size: 100, sales: 7}", "{type: rate, column: sales}", Sample(100, 7)),
        ("{size: 100, x: {mean: -2, sd: 3}}", "{type: mean}", Sample(100, -200, 9)),
        ("{size: 100, x: {mean: 2, variance: 3, size: 80}}", "{type: count}", Sample(80, 160, 3)),
        ("{size: 100, x: 340}", "{type: count, model: poisson}", Sample(100, 340)),
        ("{size: 1, x: {mean: 2}}", "{type: mean}", Sample(1, 2)),
    ],
)
def test_totals_become_samples(arm, metric, expected):
    assert typed(arm, metric).arms["Old"].samples == {"x": expected}


@pytest.mark.parametrize(
    ("arm", "metric", "words"),
    [
        ("{size: 8, x: 10}", "{type: rate}", "'Old' has 10 x among 8 units.*type: count"),
        ("{size: 100, carts: 5, x: 7}", "{type: rate, of: carts}", "among 5 carts"),
        ("{size: 100, x: 0.07}", "{type: rate}", "not a share"),
        ("{size: 100, x: -1}", "{type: rate}", "has -1 x"),
        ("{x: 7}", "{type: rate}", "has no 'size'"),
        ("{sise: 100, x: 7}", "{type: rate}", "Did you mean 'size'"),
        ("{size: 100, salse: 7}", "{type: rate, column: sales}", "Did you mean 'sales'"),
        ("{size: 100, x: 340}", "{type: count}", "model: poisson"),
        ("{size: 100, x: {mean: 2}}", "{type: mean}", "Add `sd`"),
        ("{size: 100, x: {mean: 2, sd: 1, size: 101}}", "{type: mean}", "only 100 units"),
        ("{size: 100, x: {mean: 2, sd: 1}}", "{type: mean, cap: 0.99}", "`cap` cannot"),
        ("{size: 100, x: 2}", "{type: quantile, q: 0.5}", "a row for each unit"),
    ],
)
def test_faulty_totals_are_refused(arm, metric, words):
    with pytest.raises(ProblemError, match=f"(?s){words}"):
        typed(arm, metric)


def test_every_arms_problems_come_together_with_their_keys():
    text = "variants: {A: {size: 1, x: 2}, B: {size: 1, x: 3}}\nmetrics: {x: {type: rate}}"
    with pytest.raises(ProblemError) as caught:
        typed_evidence(definition(text))
    assert [p.key for p in caught.value.problems] == [("variants", arm, "x") for arm in "AB"]
