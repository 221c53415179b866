import pytest

from generator.analysis.experiment import analyze
from generator.definition.design import Design
from generator.model.summaries import Arm, Evidence, Sample
from generator.problems import ProblemError
from generator.text.values import NAMES, value
from tests.pages.reports import analysed


def result(name):
    return analysed(name)[1].result


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("arm", {}, "Image 4"),
        ("lift", {}, "+46%"),
        ("lift-size", {}, "46%"),
        ("lift", {"arm": "image 1"}, "+16%"),
        ("estimate", {"arm": "Baseline"}, "0.69%"),
        ("events", {"metric": "Purchases"}, "37"),
        ("prob_beats_control", {}, "93%"),
        ("credible_lift", {}, "−11% to +139%"),
        ("p_adjusted", {}, "0.19"),
        ("total_size", {}, "18,615"),
        ("sample_ratio_p", {}, "0.78"),
        ("textbook_size", {}, "10,331"),
    ],
)
def test_values_of_the_five_images(name, options, expected):
    assert value(result("promising"), name, **options) == expected


@pytest.mark.parametrize("case", ["ship", "shop", "no_events", "one_unit", "headlines"])
def test_every_name_gives_text_whatever_is_missing(case):
    texts = [value(result(case), name) for name in NAMES]
    assert all(text and "None" not in text for text in texts)


@pytest.mark.parametrize(
    ("case", "name", "options", "message"),
    [
        ("ship", "lfit", {}, "Did you mean 'lift'"),
        ("ship", "lift", {"metric": "purchase"}, "Did you mean 'purchases'"),
        ("ship", "lift", {"arm": "Neww"}, "Did you mean 'New'"),
        ("ship", "lift", {"arm": "Old"}, "Choose from 'New'"),
        ("invalid", "arm", {}, "no leading arm"),
    ],
)
def test_what_cannot_be_given_is_a_problem(case, name, options, message):
    with pytest.raises(ProblemError, match=message):
        value(result(case), name, **options)


def test_another_metric_is_quoted_for_the_arm_that_the_page_is_about():
    totals = {"Control": (100, 100), "Blue": (150, 110), "Green": (110, 160)}
    arms = {
        name: Arm(1000, {"sales": Sample(1000, sales), "shares": Sample(1000, shares)})
        for name, (sales, shares) in totals.items()
    }
    design = Design(metrics={"sales": {"type": "rate"}, "shares": {"type": "rate"}})
    assert value(analyze(design, Evidence(arms)).result, "lift", "shares") == "+10%"
