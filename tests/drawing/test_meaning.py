"""What the marks of a chart say: their colours, order and scale, and what can be read off them."""

import numpy as np
import pytest
from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.charts.registry import ResultChart
from generator.drawing.canvas import Canvas, Layer
from generator.drawing.row_extent import row_extent
from generator.drawing.rows import PlotRow
from generator.model.drawings import WIDE_WIDTH, Palette, Style
from generator.model.summaries import Arm, Evidence, Sample
from generator.text.labels import abbreviated
from tests import examples
from tests.drawing import cases

PALETTE = Palette()


def laid_out(result, name, **options):
    result = cases.result(result) if isinstance(result, str) else result
    return ResultChart(result, name, **options).on(Canvas(Style(width=WIDE_WIDTH)))


def said(canvas):
    return " ".join(text.text for text in canvas.texts)


def dots(canvas):
    """Each dot's x, y and colour, from the top down."""
    round_inks = (ink for ink in canvas.shapes if ink.layer == Layer.DOT and ink.round_ends)
    found = [(*run[0], ink.stroke) for ink in round_inks for run in canvas.shapes[ink]]
    return sorted(found, key=lambda dot: dot[1])


def tick(canvas, label):
    return next(text.x for text in canvas.texts if text.text == label and text.anchor == "middle")


def stops(canvas):
    return [row.split("|")[1:] for row in canvas.stops.split(";")[2:]]


@pytest.mark.parametrize(
    ("case", "name", "colours"),
    [
        ("ship", "lifts", ["better"]),
        ("keep_control", "lifts", ["worse"]),
        ("inconclusive", "lifts", ["muted"]),
        ("lower_is_better", "lifts", ["better"]),
        ("broken_guardrail", "scorecard", ["better", "better", "muted", "worse"]),
        ("shop", "timeline", ["better"]),
        ("running", "timeline", ["muted"]),
        ("ship", "estimates", ["control", "treatment"]),
    ],
)
def test_a_change_is_coloured_by_its_outcome_and_an_arm_by_its_role(case, name, colours):
    assert [dot[2] for dot in dots(laid_out(case, name))] == [getattr(PALETTE, c) for c in colours]


def test_the_thresholds_that_decide_stand_at_their_values():
    canvas = laid_out("two_limits", "lifts")
    zero, percent = tick(canvas, "0"), (tick(canvas, "+10%") - tick(canvas, "0")) / 10
    lines = {ink.stroke: runs[0][0][0] for ink, runs in canvas.shapes.items() if ink.dashed}
    assert lines[PALETTE.better] == pytest.approx(zero + 2 * percent, abs=1)
    assert lines[PALETTE.worse] == pytest.approx(zero - percent, abs=1)
    assert "Most harm allowed: 1% Smallest gain worth having: 2%" in said(canvas)
    assert "chance of beating Baseline reach 90%" in said(laid_out("opt_in_rule", "lifts"))


@pytest.mark.parametrize("name", ["lifts", "estimates", "posteriors"])
def test_many_arms_run_from_the_best_down(name):
    names = ["Wild", "Variant C", "Variant A", "Variant D"]
    assert [t.text for t in laid_out("wild_arm", name).texts if t.text in names] == names


@pytest.mark.parametrize("name", ["lifts", "estimates"])
def test_one_wild_arm_leaves_the_rest_their_room(name):
    canvas = laid_out("wild_arm", name)
    across = [x for x, *_ in dots(canvas)]
    assert max(across) - min(across) > 200
    assert "off the scale" in said(canvas)
    assert "off the scale" not in said(laid_out("fourteen_arms", name))


def test_widened_intervals_say_so():
    assert "widened" not in said(laid_out("shop", "lifts"))
    assert "widened for 3 metrics" in said(laid_out("shop", "lifts", metric="bought"))
    assert "widened for several metrics" in said(laid_out("shop", "scorecard"))
    assert "widened for 13 comparisons" in said(laid_out("fourteen_arms", "lifts"))


def test_a_test_lies_on_its_power_curve_when_the_metric_covers_only_some_units():
    design, _ = examples.rates({"Old": (1, 2), "New": (1, 2)}, units="impressions")
    sales = {"Old": 100, "New": 130}
    arms = {arm: Arm(50_000, {"purchases": Sample(1000, n)}) for arm, n in sales.items()}
    canvas = laid_out(analyze(design, Evidence(arms)).result, "power")
    (curve,) = next(runs for ink, runs in canvas.shapes.items() if ink.stroke == PALETTE.difference)
    x, y, _ = next(dot for dot in dots(canvas) if dot[2] == PALETTE.text)
    assert y == pytest.approx(np.interp(x, *zip(*curve, strict=True)), abs=1)
    assert "100,000 impressions" in said(canvas)


def test_every_column_of_segments_has_the_same_scale():
    design, evidence = examples.rates({"Old": (1000, 20_000), "New": (1100, 20_000)})

    def part(old, new, size):
        return examples.rates({"Old": (old, size), "New": (new, size)})[1].arms

    segments = {
        "os": {"A": part(500, 550, 10_000), "B": part(500, 550, 10_000)},
        "country": {"Luxembourg": part(50, 100, 1000), "Elsewhere": part(950, 1000, 19_000)},
    }
    result = analyze(design, replace(evidence, segments=segments)).result
    first, second = (laid_out(result, "segments", segment=column) for column in segments)
    axes = [
        {text.text: text.x for text in canvas.texts if text.anchor == "middle"}
        for canvas in (first, second)
    ]
    assert len(axes[0]) > 2
    assert axes[0] == axes[1]


@pytest.mark.parametrize("counts", [((300, 10_000), (372, 10_000)), ((6, 400), (14, 400))])
def test_the_lift_curve_gives_the_chances_that_simulation_does(counts):
    result = analyze(*examples.rates(dict(zip(("Old", "New"), counts, strict=True)))).result
    a, b = result.metrics["purchases"].prior
    random = np.random.default_rng(0)
    old, new = (random.beta(a + hits, b + size - hits, 400_000) for hits, size in counts)
    found = stops(laid_out(result, "effect"))
    assert len(found) > 20
    for chance, lift in found:
        value = float(lift.strip("%").replace("−", "-")) / 100
        expected = 100 * np.mean(new / old - 1 > value)
        assert float(chance.strip("<> %")) == pytest.approx(expected, abs=0.8), lift


def test_a_timeline_gives_each_dates_figures():
    found = stops(laid_out("shop", "timeline"))
    assert [date for date, _ in found] == [f"{day} March" for day in range(2, 16)]
    last = cases.result("shop").metrics["revenue"].timeline[-1].effects["New"]
    assert found[-1][1] == "{:+.0%} ({:+.0%} to {:+.0%})".format(last.lift, *last.lift_interval)


@pytest.mark.parametrize(
    "pattern",
    [
        "Free delivery on every order that is over the amount of {}, shown at the top of the page",
        "checkout_redesign_2026_first_quarter_mobile_only_{}_button_with_the_larger_label",
        "今すぐ購入して送料無料の特典を受け取る" * 3 + "{}" + "のボタン" * 9,
    ],
)
def test_long_names_keep_the_place_where_they_differ(pattern):
    words = ("£50", "£75", "£90")
    arms = {pattern.format(word): (100, 1000) for word in words}
    labels = [arm.label for arm in analyze(*examples.rates(arms)).result.arms.values()]
    assert all(
        word in label and len(label) <= 40 for word, label in zip(words, labels, strict=True)
    )


def test_names_that_differ_in_two_places_keep_both():
    names = [f"The new {a} button at the foot of every page, take {b}" for a in "AB" for b in "12"]
    assert len({abbreviated(name, names, lambda text: len(text) <= 20) for name in names}) == 4


def test_a_lone_arm_far_past_its_threshold_stays_on_the_scale():
    low, high = row_extent([PlotRow("New", "green", 0.28, (0.11, 0.49))], lines=[0, 0.05])
    assert low <= 0 < 0.49 <= high
