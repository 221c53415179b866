import pytest
from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.model.summaries import RowCounts
from tests.examples import means

BASKETS = {"Old": (50, 20, 1000), "New": (55, 20, 1000)}


def among(size, rows=None, **metric):
    """The baskets, in arms of this size."""
    design, evidence = means(BASKETS, {"unit": "$", **metric}, audience={"size": 200_000})
    arms = {name: replace(arm, size=size) for name, arm in evidence.arms.items()}
    return analyze(design, replace(evidence, arms=arms, rows=rows)).result.worth


@pytest.mark.parametrize(("size", "total"), [(1000, 1_000_000), (20_000, 50_000)])
def test_only_the_units_with_a_value_add_to_a_total(size, total):
    worth = among(size)
    assert worth.extra == pytest.approx(total)
    assert sum(worth.extra_interval) / 2 == pytest.approx(total)


def test_units_whose_window_is_open_will_have_a_value():
    rows = RowCounts(read=4000, analysed=4000, open={"spend": 2000})
    assert among(2000, rows).extra == pytest.approx(1_000_000)


@pytest.mark.parametrize("metric", [{"unit": "%"}, {"per_unit": "mean"}])
def test_percentages_and_averages_have_no_total(metric):
    assert among(1000, **metric) is None
