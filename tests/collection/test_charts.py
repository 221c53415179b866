import pytest
from msgspec.structs import replace

from generator.charts.overview import OverviewChart, needed_for, overview_charts
from generator.drawing.canvas import Canvas, Layer
from generator.model.collection import Histogram, Overview, Sensitivity, Trait
from generator.model.drawings import Palette, Style
from generator.problems import ProblemError
from tests.collection.simulated import analysed, definition, rate_test, rate_tests
from tests.drawing.test_layout import assert_tidy


@pytest.fixture(scope="module")
def overview():
    uneven = [rate_test(n, (9, 999), (9, 1999), date=f"2025-01-2{n}") for n in range(6)]
    found = analysed(definition(traits=["last"]), rate_tests(40, sd=0.2) + uneven)
    awkward = {"Long " * 40: Trait(9, 0.3, (0.1, 0.5)), "見出し": Trait(5, -0.5, (-0.99, 40))}
    return replace(found, traits=found.traits | awkward)


def laid_out(overview, name, width=400):
    return OverviewChart(overview, name).on(Canvas(Style("A source", width)))


@pytest.mark.parametrize("width", [400, 680])
def test_every_chart_is_tidy_and_needs_only_its_own_part(overview, width):
    assert len(overview_charts(overview)) == 6
    for name in overview_charts(overview):
        whole = laid_out(overview, name, width)
        part = laid_out(needed_for(name, overview), name, width)
        assert_tidy(whole)
        assert (part.texts, part.shapes, part.alt) == (whole.texts, whole.shapes, whole.alt)


@pytest.mark.parametrize(("too_small", "grey_heights"), [(8, []), (7, [0.25]), (2, [1, 0.5])])
def test_the_grey_columns_count_the_tests_that_were_large_enough(too_small, grey_heights):
    found = Sensitivity(Histogram(0, 0.1, (4, 4), 8, 0.1), 0.05, "min-effect", too_small)
    shapes = laid_out(Overview(sensitivity=found), "sensitivity").shapes
    red, grey = [], []
    for ink, boxes in shapes.items():
        if ink.layer == Layer.AREA:
            heights = red if ink.fill == Palette().caution else grey
            heights += [box[2][1] - box[0][1] for box in boxes]
    assert [height / red[0] for height in grey] == pytest.approx(grey_heights)


def test_a_chart_that_the_data_cannot_support_is_a_problem(overview):
    with pytest.raises(ProblemError, match="no 'faults' chart"):
        laid_out(replace(overview, faults=None), "faults")
