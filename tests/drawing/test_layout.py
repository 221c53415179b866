"""No label overlaps another or leaves the picture."""

import datetime
import itertools
import math
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.analysis.experiment import analyze
from generator.charts.registry import ResultChart
from generator.drawing.axes import Scale, date_ticks, extent, round_ticks, ticks_across
from generator.drawing.canvas import LABEL, Box, Canvas, Layer
from generator.drawing.forest import interval_plot
from generator.drawing.rows import PlotRow, ReferenceLine
from generator.drawing.text import text_width, wrap
from generator.model.drawings import COMPACT_WIDTH, WIDE_WIDTH, Style
from generator.model.summaries import Arm, Evidence, Look, Sample
from generator.text import numbers
from generator.text.labels import clean
from tests import examples
from tests.drawing import cases

PHONE = 343


def assert_tidy(canvas):
    frame = Box(0, 0, canvas.style.width, canvas.height)
    for text in canvas.texts:
        assert frame.holds(text.box), text
        assert text.font.size * PHONE / COMPACT_WIDTH >= 10
    for one, other in itertools.combinations(canvas.texts, 2):
        assert not one.box.touches(other.box), (one, other)
    for run in itertools.chain(*canvas.shapes.values()):
        assert all(frame.grown(2, 2).holds(Box(x, y, x, y)) for x, y in run)


@pytest.mark.parametrize("width", [COMPACT_WIDTH, WIDE_WIDTH])
@pytest.mark.parametrize("case", [*cases.ALL, "betas"])
def test_labels_stand_apart_and_inside(case, width):
    for request in cases.BETAS.values() if case == "betas" else cases.charts(case):
        assert_tidy(request.on(Canvas(Style(cases.LONG, width))))


@settings(max_examples=40)
@given(st.lists(st.text(min_size=1, max_size=120), min_size=1, max_size=5))
def test_any_label_gives_a_tidy_and_well_formed_chart(labels):
    canvas = Canvas(Style())
    rows = [PlotRow(label, "#000000", 0.1, (-0.2, None), "+10%", note=label) for label in labels]
    interval_plot(canvas, rows, numbers.lift, ReferenceLine(0, labels[0]))
    assert_tidy(canvas)
    result = cases.result("ship")
    ElementTree.fromstring(ResultChart(result, "lifts").draw(Style(labels[0])).content)


@given(st.text(max_size=200), st.integers(40, 400))
def test_wrapping_fits_and_loses_nothing_unmarked(text, width):
    text = clean(text)
    lines = wrap(text, LABEL, width, 3)
    assert len(lines) <= 3
    assert all(text_width(line, LABEL) <= width + 1e-6 for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") or lines[-1].endswith("…")


def test_widths_are_those_of_our_font():
    # H, e, l, l, o are 652, 496, 255, 255 and 542 thousandths of the size in Source Sans.
    assert text_width("Hello", LABEL) == pytest.approx(2.2 * LABEL.size, rel=0.06)


def test_labels_that_differ_only_at_the_end_stay_distinct():
    canvas = Canvas(Style())
    interval_plot(canvas, [PlotRow(cases.LONG + end, "#000000", 1) for end in "AB"], numbers.number)
    assert [text.text[-1] for text in canvas.texts if text.text[-1] in "AB"] == ["A", "B"]


@pytest.mark.parametrize(
    ("span", "number", "labels"),
    [
        ((0.0045, 0.0142), numbers.rate, ["0.6%", "0.8%", "1.0%", "1.2%", "1.4%"]),
        ((-0.3, 0.65), numbers.lift, ["−20%", "0", "+20%", "+40%", "+60%"]),
        ((0, 90_000), numbers.number, ["0", "20k", "40k", "60k", "80k"]),
        ((1.85, 2.32), numbers.unit_format("$"), ["$1.90", "$2.00", "$2.10", "$2.20", "$2.30"]),
    ],
)
def test_ticks_are_round(span, number, labels):
    ticks = ticks_across(Canvas(Style()), Scale(*span, 60, 350), round_ticks(number))
    assert [label for _, label in ticks] == labels


@given(st.floats(-1e12, 1e12), st.floats(0, 1e12))
def test_any_range_gets_an_axis(low, width):
    scale = Scale(*extent([low, low + width]), 60, 350)
    ticks = ticks_across(Canvas(Style()), scale, round_ticks(numbers.number))
    assert all(59 <= scale(value) <= 351 for value, _ in ticks)
    assert len({label for _, label in ticks}) == len(ticks)


@pytest.mark.parametrize(
    ("days", "labels"),
    [
        (2, ["2 Mar", "3 Mar", "4 Mar"]),
        (28, ["2 Mar", "9 Mar", "16 Mar", "23 Mar", "30 Mar"]),
        (150, ["Apr 2026", "May", "Jun", "Jul"]),
        (1500, ["2027", "2028", "2029", "2030"]),
    ],
)
def test_dates_get_calendar_ticks(days, labels):
    start = datetime.date(2026, 3, 2).toordinal()
    ticks = ticks_across(Canvas(Style()), Scale(start, start + days, 60, 350), date_ticks)
    assert [label for _, label in ticks] == labels


def test_marks_stand_where_the_axis_says():
    canvas = ResultChart(cases.result("keep_control"), "estimates").on(Canvas(Style()))
    at = {text.text: text.x for text in canvas.texts}
    per_point = at["19.0%"] - at["18.0%"]
    dots = [run for ink, runs in canvas.shapes.items() if ink.layer == Layer.DOT for run in runs]
    read = [18 + ((left + right) / 2 - at["18.0%"]) / per_point for (left, _), (right, _) in dots]
    assert read == pytest.approx([100 * 8502 / 44700, 100 * 8279 / 45489], abs=1e-6)


def test_a_long_wild_timeline_stays_on_the_plot_and_small():
    def arms(day):
        counts = {"Old": day * 3 // 2, "New": round(day * 1.7 + 30 * math.exp(-day / 200))}
        size = 50 * day
        return {arm: Arm(size, {"purchases": Sample(size, float(n))}) for arm, n in counts.items()}

    design, _ = examples.rates({"Old": (1, 2), "New": (1, 2)})
    looks = tuple(Look(day / 2, arms(day)) for day in range(1, 301))
    request = ResultChart(analyze(design, Evidence(arms(300), timeline=looks)).result, "timeline")
    assert_tidy(request.on(Canvas(Style())))
    assert len(request.draw(Style()).content) < 6500
