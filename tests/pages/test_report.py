import html
import json
import re

import pytest
from markupsafe import Markup
from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.model.site import Link
from generator.pages.report_blocks import render_chart, render_section, render_table, render_verdict
from generator.problems import ProblemError
from tests.examples import rates
from tests.pages.reports import CASES, analysed, new_page, rendered, words
from tests.projects import experiment


def text_of(name, **options):
    return words(rendered(name, **options)["index.html"])


def first_screen(name):
    return words(render_section(new_page(), "verdict", *analysed(name)))


def ids(content):
    return re.findall(r' id="([^"]+)"', content.decode("utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_every_report_is_whole(name):
    files = rendered(name)
    page, text = files["index.html"].decode("utf-8"), words(files["index.html"])
    assert analysed(name)[1].result.verdict.text in text
    assert not re.search(r"\b(None|nan|inf)\b| [,.;)](?!\d)|\.\.|\( ", text)
    assert len(set(ids(files["index.html"]))) == len(ids(files["index.html"]))
    beside = set(re.findall(r'(?:href|src)="((?:assets/|results)[^"?]+)', page))
    assert {"results.json", "results.csv"} <= beside <= files.keys()


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        # (385/11,987 − 301/12,040) × 200,000 = 1,424 purchases, at $42 each.
        (
            "ship",
            [
                "from 2.50% to 3.21%",
                "24,027 users",
                "200,000 users +1,420",
                "worth per month +$60,000",
            ],
        ),
        (
            "valued_orders",
            [
                "Change in revenue, added up over 500,000",
                "Conversions (conversion) per",
                "month +€",
            ],
        ),
        ("promising", ["+46%", "baseline 93%", "this strong in 19% of tests", "follow-up"]),
        ("inconclusive", ["could reliably detect only a change of"]),
        ("lower_is_better", ["load time (lower is better) −3.3%"]),
        ("negative_means", ["Change in margin +$5.00"]),
        ("holm", ["95% Bonferroni interval"]),
        ("uncorrected", ["not corrected", "10%"]),
        ("uncontrolled", ["A platform chose who saw each arm"]),
        ("running", ["24,000 of a planned 60,000 users", "anytime-valid"]),
        ("running_rule", ["makes no allowance for looking early"]),
        ("stopped_early", ["Stopped early, with 30,000 of a planned 90,000"]),
        ("opt_in_rule", ["90% chance of beating the baseline", "names a winner in 6"]),
        ("expected_loss", ["expected loss of at most 0.10 points"]),
        ("withheld", ["Too few events to judge"]),
        ("broken_guardrail", ["Guardrail broken: load time"]),
        ("unresolved_guardrail", ["Guardrail unresolved: load time"]),
        ("one_sided_harm", ["Significantly worse, by a two-sided test"]),
        ("headlines", ["Lift to expect after launch", "F: This headline goes on"]),
        ("no_events", ["no arm recorded a single event"]),
    ],
)
def test_the_first_screen_gives_what_matters_in_that_case(name, phrases):
    assert [phrase for phrase in phrases if phrase not in first_screen(name)] == []


def test_the_published_figures_of_the_five_images_are_on_the_page():
    text = rendered("promising", drawn=True)["index.html"].decode()
    for figure in ("0.47% to 1.02%", "p = 0.19", "−11% to +139%", "h = 0.0346", "10,331", "44%"):
        assert figure in text


@pytest.mark.parametrize("name", ["promising", "fourteen_arms", "opt_in_rule"])
def test_a_baseline_is_never_called_the_control(name):
    assert "control" not in text_of(name).replace("No arm was marked as the control", "").lower()


def test_a_baseline_picked_by_outcome_names_the_all_pairs_correction():
    assert "10 comparisons. The p-values are corrected to match (Tukey)" in text_of("opt_in_rule")


@pytest.mark.parametrize("name", ["invalid", "invalid_shop", "crossover"])
def test_an_invalid_test_shows_no_estimate_anywhere(name):
    design, report = analysed(name)
    files, page = rendered(name), new_page()
    quoted = [
        render_verdict(page, report),
        render_table(page, report, "bayesian"),
        render_chart(page, design, report, "lifts"),
        render_section(page, "readings", design, report),
    ]
    text = words(files["index.html"]) + words("".join(quoted))
    assert not re.search(r"(?i)\b(lift|better|beats?|higher|roll out)\b|\+\d", text)
    assert {path.partition("-chart")[0] for path in files if "-chart" in path} <= {"assets/traffic"}
    assert ("allocation" in text) == (name == "invalid")


def test_only_the_sections_that_the_data_supports_are_shown():
    extras = {"metrics", "segments", "over-time"}
    assert extras <= set(ids(rendered("shop")["index.html"]))
    assert not (extras | {"arms"}) & set(ids(rendered("ship")["index.html"]))
    assert "readings" not in ids(rendered("no_events")["index.html"])


@pytest.mark.parametrize(
    ("name", "chart"),
    [("ship", "lifts"), ("broken_guardrail", "scorecard"), ("invalid", "traffic")],
)
def test_the_verdict_has_the_one_chart_that_decided_it(name, chart):
    section = render_section(new_page(), "verdict", *analysed(name))
    assert ids(section.encode()) == ["verdict", f"{chart}-chart"]
    assert not [id for id in ids(rendered(name)["index.html"]) if id.endswith("-2")]


def test_a_placed_section_is_not_repeated():
    prose = Markup("<p>My own words</p>")
    page = rendered("ship", prose=prose, placed={"power"})["index.html"]
    assert "power" not in ids(page)
    assert page.index(b'id="verdict"') < page.index(b"My own words") < page.index(b'id="checks"')


def test_a_sign_is_kept_with_its_amount_in_text_alone():
    page = rendered("negative_means")["index.html"].decode("utf-8")
    assert '<span class="whole">−$10.00</span>' in page
    assert not re.search(r'="[^"]*<span', page)


def test_the_best_of_several_losers_is_not_said_to_have_done_well():
    design, evidence = rates({"Old": (400, 5000), "Blue": (370, 5000), "Red": (300, 5000)})
    text = words(render_section(new_page(), "results", design, analyze(design, evidence)))
    assert "Blue came closest on purchases. It was 0.6 points lower" in text


def test_one_name_cannot_reorder_or_reverse_the_sentence():
    design, evidence = rates({"قديم": (400, 5000), "New\u202e": (300, 5000)})
    text = analyze(design, evidence).result.verdict.text
    assert "قديم\u200e" in text
    assert "\u202e" not in text


def test_the_first_screen_says_how_many_units_had_a_value():
    design, evidence = rates({"Old": (40, 500), "New": (60, 500)})
    arms = {name: replace(arm, size=4000) for name, arm in evidence.arms.items()}
    report = analyze(design, replace(evidence, arms=arms))
    assert "8,000 users; 1,000 count" in render_section(new_page(), "verdict", design, report)


def test_names_stay_text():
    page = rendered("markup")["index.html"].decode("utf-8")
    assert "<script>" not in page
    assert "<script>&amp;" in words(page)
    assert "{{ 7*7 }}" in words(page)


def test_the_summary_for_chat_has_three_lines():
    page = rendered("ship")["index.html"].decode("utf-8")
    copied = html.unescape(re.search(r'data-copy="([^"]*)" hidden>Copy summary', page)[1])
    title, verdict, link = copied.split("\n")
    assert (title, link) == ("Did the new checkout sell more?", "{link}")
    assert "28%" in verdict


def test_a_member_of_a_collection_stays_small():
    parent = Link("Archive", "experiments/archive/")
    assert len(rendered("promising", parent=parent)["index.html"]) < 16_000
    files = rendered("headlines", drawn=True, parent=parent)
    assert sorted(files) == ["assets/card.png", "index.html", "results.csv", "results.json"]
    assert sum(map(len, files.values())) < 80_000


def test_a_members_downloads_keep_what_its_page_draws_to_seven_digits():
    files = rendered("shop", parent=Link("Archive", "experiments/archive/"))
    metrics, exact = json.loads(files["results.json"])["metrics"], analysed("shop")[1].result
    assert [name for name, metric in metrics.items() if "timeline" in metric] == [exact.primary]
    lift = metrics["bought"]["comparisons"]["New"]["lift"]
    assert lift == float(f"{exact.metrics['bought'].comparisons['New'].lift:.7g}")
    assert f",{lift},".encode() in files["results.csv"]


@pytest.mark.parametrize(
    ("ask", "remedy"),
    [
        (lambda page, d, r: render_section(page, "readngs", d, r), "'readings'"),
        (lambda page, d, r: render_table(page, r, "bayes"), "'bayesian'"),
        (lambda page, d, r: render_table(page, r, metric="purchase"), "'purchases'"),
        (lambda page, d, r: render_chart(page, d, r, "lift"), "'lifts'"),
        (lambda page, d, r: render_chart(page, d, r, "timeline"), "posteriors"),
    ],
)
def test_a_wrong_name_is_a_problem_with_the_nearest_right_one(ask, remedy):
    with pytest.raises(ProblemError, match=remedy):
        ask(new_page(), *analysed("ship"))


def test_an_arms_image_is_published_or_else_named_with_its_line(project):
    definition = experiment().replace("New: {", "New: {image: new.svg, ")
    project.write("content/experiments/test.md", definition)
    (problem,) = project.problems()
    assert (problem.file, problem.line) == ("content/experiments/test.md", 7)
    project.write("content/experiments/new.svg", "<svg/>")
    project.build()
    assert 'src="assets/new.svg?v=' in project.page("experiments/test")
    assert (project.site / "experiments/test/assets/new.svg").read_bytes() == b"<svg/>"


def test_a_label_for_no_segment_is_refused(project):
    project.write("content/experiments/test.md", experiment(more="segment_labels: {os: system}"))
    (problem,) = project.problems()
    assert "'os' has a label" in problem.cause
