import io
import re
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image

from generator.charts.registry import BetaChart, ReportCard, ResultChart, available_charts
from generator.drawing import lettering, outlines
from generator.drawing.portable import as_figure
from generator.model.drawings import Palette, Style
from generator.problems import ProblemError
from tests.drawing import cases


def drawn(case, name, **options):
    return ResultChart(cases.result(case), name, **options).draw(Style("Example shop"))


def texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing.content).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("case", "name", "title"),
    [
        ("ship", "traffic", "Traffic was split evenly, within chance"),
        ("ship", "estimates", "New came out at 3.21%, against 2.50% for Old"),
        ("ship", "lifts", "New beat Old by 28%"),
        ("ship", "power", "The test was large enough to detect the observed change"),
        ("keep_control", "traffic", "The split was further off than usual, but passed the check"),
        ("keep_control", "lifts", "gate_40 was 4.3% lower than gate_30, a clear loss"),
        ("promising", "lifts", "Image 4 was 46% higher than Baseline, but that could be chance"),
        ("keep_control", "effect", "The true change probably lies between −6.9% and −1.7%"),
        ("promising", "effect", "The true change for Image 4 probably lies between −11% and +139%"),
        ("promising", "estimates", "The arms ranged from 0.69% to 1.01%, with Image 4 highest"),
        (
            "inconclusive",
            "lifts",
            "Variant B was 2% higher than Variant A, but that could be chance",
        ),
        ("invalid", "traffic", "Traffic was not split evenly: New got 52.4% instead of 50.0%"),
        (
            "slight_mismatch",
            "traffic",
            "Traffic was not split evenly: New got 50.01% instead of 50.00%",
        ),
        ("tiny_beside_huge", "traffic", "The platform chose the split, so it cannot be checked"),
        ("fourteen_arms", "lifts", "2 arms beat Variant A, led by Variant F at +115%"),
        ("lower_is_better", "lifts", "Cached beat Old by 3.3%"),
        ("one_sided_lower", "estimates", "The arms ranged from 6.60% to 9.40%, with New lowest"),
        ("negative_means", "lifts", "New beat Old by $5.00"),
        ("zero_control", "lifts", "New beat Old by 2.4 points"),
        ("no_events", "lifts", "No arm recorded a single event"),
        ("all_convert", "posteriors", "Both arms are probably at 99.27% to 99.99%"),
        ("running", "timeline", "New has not yet separated from Old"),
        ("shop", "segments", "The effect did not clearly differ by device"),
        ("shop", "scorecard", "New did better on revenue and conversion"),
    ],
)
def test_the_title_states_the_finding(case, name, title):
    drawing = drawn(case, name)
    assert drawing.title == title
    assert drawing.alt.startswith(title)
    assert title in " ".join(texts(drawing))
    assert texts(drawing).count("Source: Example shop") == 1


def test_a_win_is_qualified_by_what_spoils_it():
    assert drawn("broken_guardrail", "lifts").title.endswith(", but broke a guardrail")
    assert drawn("broken_guardrail", "scorecard").title.endswith("the guardrail on load time")
    assert drawn("withheld", "lifts").title.endswith("but on too few events to judge")
    assert drawn("withheld", "posteriors").title.endswith("but on too few events to judge")
    assert drawn("unresolved_guardrail", "lifts").title.endswith("has not cleared a guardrail")


def test_alt_text_has_the_numbers():
    assert "gate_40 −4.3% (−6.9% to −1.7%)" in drawn("keep_control", "lifts").alt
    assert "Variant A: Variant F +115%" in drawn("fourteen_arms", "lifts").alt
    assert "−11% to +139%" in drawn("promising", "effect").alt


def test_the_better_side_turns_round_where_lower_is_better():
    def sides(case):
        nodes = ElementTree.fromstring(drawn(case, "effect").content).findall(".//{*}text")
        at = {node.text: float(node.get("x")) for node in nodes}
        return at["chance it is worse"] < at["chance it is better"]

    assert sides("ship")
    assert not sides("lower_is_better")


@pytest.mark.parametrize("case", ["invalid", "invalid_shop", "no_events"])
def test_no_arm_is_picked_out_where_none_leads(case):
    for request in cases.charts(case):
        drawing = request.draw(Style())
        assert Palette().treatment.lower() not in drawing.content.decode().lower()
        assert not re.search("beat|best|better than|ahead|highest", drawing.alt.lower())


def test_labels_stay_text():
    found = texts(drawn("markup", "estimates"))
    assert {"$$", "50%_off", "<script>&amp;", "$x^2$ {{ 7*7 }}", "M 1 L 2: a; b"} <= set(found)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "timeline"}, "'traffic', 'estimates', 'lifts', 'posteriors', 'effect', 'power'"),
        ({"name": "lifts", "metric": "purchase"}, "Did you mean 'purchases'"),
    ],
)
def test_a_chart_that_cannot_be_drawn_names_those_that_can(options, words):
    with pytest.raises(ProblemError, match=words):
        drawn("ship", **options)


def test_the_available_charts_follow_the_data():
    assert available_charts(cases.result("shop"))[-3:] == ("segments", "timeline", "periods")
    assert "effect" not in available_charts(cases.result("invalid"))
    with pytest.raises(ProblemError, match="Did you mean 'device'"):
        drawn("shop", "segments", segment="devices")


def test_the_palette_and_width_are_followed():
    style = Style(width=680, palette=Palette(paper="#FFFFFF", treatment="#112233"))
    drawing = ResultChart(cases.result("ship"), "estimates").draw(style)
    root = ElementTree.fromstring(drawing.content)
    assert root.get("viewBox") == f"0 0 680 {drawing.height}"
    assert b"#112233" in drawing.content
    assert not re.search(b"(?i)fff1e5|990f3d", drawing.content)


def test_a_typical_chart_is_small():
    assert all(len(request.draw(Style()).content) < 4000 for request in cases.charts("promising"))


def test_the_users_settings_and_ours_stay_apart():
    def pictures():
        for cached in (outlines._pair, lettering.line_bitmap, lettering._coverage):
            cached.cache_clear()
        requests = [*cases.charts("ship"), ReportCard(cases.result("ship"), "Site")]
        saved = io.BytesIO()
        as_figure(requests[3], Style()).savefig(saved, format="png")
        return [saved.getvalue(), *(request.draw(Style()).content for request in requests)]

    theirs = {
        "figure.autolayout": True,
        "figure.dpi": 50,
        "figure.facecolor": "black",
        "font.family": "monospace",
        "font.size": 30,
        "path.simplify": False,
        "path.simplify_threshold": 1,
        "path.sketch": (1, 100, 2),
        "svg.fonttype": "path",
        "svg.id": "mine",
        "text.usetex": True,
    }
    plain = pictures()
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        assert pictures() == plain
        assert dict.__eq__(matplotlib.rcParams, before)


def test_a_figure_saves_like_any_other():
    chart = as_figure(ResultChart(cases.result("japanese"), "lifts"), Style())
    for extension, start in (("pdf", b"%PDF"), ("svg", b"<?xml")):
        saved = io.BytesIO()
        chart.savefig(saved, format=extension, bbox_inches="tight")
        assert saved.getvalue().startswith(start)
    picture = Image.open(io.BytesIO(chart._repr_png_())).convert("RGB")
    assert picture.getpixel((0, 0)) == (0xFF, 0xF1, 0xE5)
    assert (0x0A, 0x66, 0x40) in {colour for _, colour in picture.getcolors(10**5)}


@pytest.mark.parametrize("show", ["difference", "histogram"])
def test_the_difference_of_two_betas(show):
    # Exactly, P is 0.7581 and the interval is -0.111 to 0.232.
    found = texts(BetaChart(cases.PRIMER, show).draw(Style()))
    assert "P(Treatment > Control) = 75.8%" in found
    assert "95% credible interval: −11.1 to +23.2 points" in found


def test_one_beta_gives_its_interval():
    # scipy.stats.beta(2, 8).interval(0.95) is 0.028 to 0.482.
    assert cases.BETAS["prior"].draw(Style()).title.endswith("between 3% and 48%")
    assert BetaChart({"A": (2, 8)}, title="Mine").draw(Style()).title == "Mine"


def test_a_histogram_follows_its_seed():
    first, again, other = (
        BetaChart(cases.PRIMER, "histogram", draws=2000, seed=seed).draw(Style()).content
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_every_fault_of_a_beta_figure_is_reported():
    with pytest.raises(ProblemError) as raised:
        BetaChart({"A": (0, float("nan"))}, "histogram", draws=0, seed=-1).draw(Style())
    assert len(raised.value.problems) == 4
