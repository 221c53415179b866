"""What the reports of the gallery say, and what they leave open or folded."""

import html
import json
import re
from collections import Counter

import pytest
from PIL import Image

from generator.analysis.checks import CHECKS
from generator.model.metric_types import METRIC_TYPES
from tests import gallery
from tests.pages.reports import words

_SLIP = re.compile(r"\b(?:None\b(?! of)|nan|inf)\b| [,.;)](?!\d)|\.\.|\( |\(\)")
_PLURAL_OF_ONE = re.compile(
    r"(?<![\d.,])1 (?:more )?(?:users|points|days|arms|rows|events|count)\b"
)
_PLANS = "planned|waiting"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project, names = gallery.write(tmp_path_factory.mktemp("gallery"))
    project.build()
    return project, names


def drawn(built, name):
    """The words in a report's charts."""
    page = built[0].page(f"experiments/{name}")
    return html.unescape(" ".join(re.findall("<text[^>]*>([^<]*)", page)))


@pytest.fixture(scope="module")
def pages(built):
    """Each report's markup without its charts, and its results."""
    (project, names), found = built, {}
    for name in names:
        folder = project.site / "experiments" / name
        page = re.search("<article.*</article>", (folder / "index.html").read_text("utf-8"), re.S)
        markup = re.sub("<figure.*?</figure>", "", page[0], flags=re.DOTALL)
        found[name] = markup, json.loads((folder / "results.json").read_bytes())
    return found


def in_view(markup):
    """The words that show before any fold is opened."""
    while "<details" in markup:
        before, _, last = markup.rpartition("<details")
        markup = f"{before}<p" + re.sub("</summary>.*?</details>", " ", last, count=1, flags=re.S)
    return words(markup)


def first_screen(markup):
    return words(markup.partition("</section>")[0])


def test_it_has_every_verdict_metric_type_and_fault(pages):
    results = [result for name, (_, result) in pages.items() if not re.match(_PLANS, name)]
    assert {result["verdict"]["decision"] for result in results} == {
        "ship", "promising", "inconclusive", "keep-control", "invalid",
    }  # fmt: skip
    assert {m["type"] for r in results for m in r["metrics"].values()} == METRIC_TYPES.keys()
    faults = set()
    for name, (_, result) in pages.items():
        status, _, check = name.replace("-", "_").partition("_")
        if status in ("failed", "warning", "waived"):
            assert (check, status) in {(c["name"], c["status"]) for c in result["checks"]["all"]}
            faults.add(check)
    assert faults == CHECKS.keys()


def test_no_sentence_is_said_twice(pages):
    for name, (markup, _) in pages.items():
        untabled = re.sub("<table.*?</div>", "", markup, flags=re.DOTALL)
        prose = " ".join(re.findall("<p[ >].*?</p>", untabled, re.DOTALL))
        sentences = Counter(re.findall(r"[A-Z][^.]{30,}\.(?= |$)", words(prose)))
        assert [each for each, times in sentences.items() if times > 1] == [], name


def test_no_page_has_a_slip_of_the_template(pages):
    for name, (markup, _) in pages.items():
        assert not _SLIP.findall(words(markup)), name
        assert not _PLURAL_OF_ONE.findall(words(markup)), name


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("ship", ["Size 24,000 users", "All 3 checks", "Owner Checkout team", "Hypothesis A"]),
        ("phases", ["Ran 1 to 14 March 2026"]),
        ("events", ["1,008 came too recently"]),  # a week of 72 pairs a day
        ("events", ["Counts only events within 7 days of exposure"]),
        ("waiting", ["too early for a result: 4,000 users had entered", "Keep running"]),
        ("close-rivals", ["though Variant E, Variant D or 3 other variants may be as good"]),
        ("running-one-short", ["calls for 1 more of the users"]),
        ("negative-guarded", ["10% of the control’s level, and did too much harm to mood as well"]),
        ("locked", ["Analysed as planned"]),
        ("locked-changed", ["was 5%, and is now 20%", "the verdict is different"]),
        ("running", ["Began 1 March 2026"]),
        ("guardrail-cleared", ["Guardrail Cleared: load time (limit: 5% worse)"]),
        ("guardrail-broken", ["Guardrail broken: load time"]),
        (
            "harmed-segment",
            ["By device type, New did clearly worse", "for Tablet (−29%)"],
        ),  # 170 / 240 − 1
        ("failed-crossover", ["1 failed"]),
        ("waived-sample-ratio", ["1 was waived"]),
        # $5 more in the baskets of 1,000 users in 20,000, among 200,000.
        ("basket", ["+$50,000", "Only the 5.0% who have a value count"]),
        ("mean", ["Change in spending per user, added up over 200,000 users per month"]),
        ("uncontrolled", ["Assumes exposure as long as in the test (up to 14 days)"]),
        ("three-arms", ["95% interval, widened for 2 comparisons: +7% to +50%"]),
        ("safe-to-ship", ["Safe to ship"]),
        ("unlabelled", ["it raised “improved” by 111%"]),
        ("funnel", ["180,000 impressions; Clicks: 4,050"]),
        ("quantile", ["load time (90% quantile; lower is better)", "628 ms (90% quantile)."]),
        ("poisson", ["from 0.0450 to 0.0520 (average)"]),  # 900 and 1,040 calls by 20,000 users
        ("many-arms", ["In full: Free delivery on every order over £25, this week only"]),
    ],
)
def test_the_first_screen_says(pages, name, phrases):
    text = first_screen(pages[name][0])
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("rounding", "New was £3.08 higher"),  # from £40.28 to £43.36
        ("percentage", "New was 4.00 points higher"),
        ("noisy-win", "With a sceptical prior, it would be “inconclusive”."),
        ("inconclusive", "80% power"),
        ("probability-rule", "yet the test is not convinced"),
        ("rival-broke-guardrail", "Broken limit: 5% worse"),
        ("warning-outliers", "bots, test accounts"),
        ("warning-outliers", "A lopsided range allows for rare, extreme values"),
        ("events", "too little data to compare the arms on monthly sales"),
        ("waiting", "Entered so far Old control 50% 2,000 New 50% 2,000"),
        ("baseline", "No arm was marked as the control"),
        ("funnel", "Arm Clicks Events Rate"),
        ("like-segments", "No clear difference by market"),
        ("phases", "compared within phases"),
        ("ship", "Method and provenance Score test."),
        ("margin-unresolved", "Nor does it show that there is any harm."),
        ("rival-broke-guardrail", "Newer broke a guardrail"),
        ("ship", "significantly better than the control"),
        ("ship", "The chance that New beats the control"),
    ],
)
def test_in_view_is(pages, name, phrase):
    assert phrase in in_view(pages[name][0])


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("ship", "consistent with an equal split"),
        ("ship", "80% power"),
        ("warning-surprising-lift", "80% power"),
        ("guardrail-unresolved", "80% power"),
        ("ship", "They ask different questions"),
        ("large-lift", "As published"),
        ("events", "With results for 2,992 users"),  # 4,000 less the 1,008
        ("like-segments", "Market Users Change France"),
        ("funnel", "Clicks an arm"),
        ("several-metrics", "visits and load time, it is the 95% interval, widened for 2 metrics"),
        ("several-metrics", "Worse > 99.9% likely"),
    ],
)
def test_folded_away_is(pages, name, phrase):
    assert phrase in words(pages[name][0])
    assert phrase not in in_view(pages[name][0])


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("percentage", "added up"),
        ("ratio", "added up"),
        ("mean", "lopsided"),
        ("poisson", "lopsided"),
        ("quantile", "lopsided"),
        ("events", "no clear change in"),
        ("few-events", "Smallest lift"),
        ("inconclusive", "Smallest lift"),
        ("keep-control", "did clearly worse on sales rate for"),
        ("harmed-segment", "_type"),
        ("unlabelled", "than 1 points"),
        ("like-segments", "country"),
        ("ship", "Contents"),
        ("fading", "could be as small as"),
        ("uncontrolled", "could be as small as"),
        ("margin-unresolved", "arms are equal"),
    ],
)
def test_never_said_is(pages, name, phrase):
    assert phrase not in words(pages[name][0])


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("failed-split-by-segment", "The split differed by country", "Traffic was split"),
        ("warning-split-over-time", "The split varied", "Traffic was split"),
        ("failed-sample-ratio", "New got 52.4%", "Old got"),  # the arm that the check names
        ("few-events", "too few events to say how far", "probably lies"),
        ("guardrail-cleared", "+27%", "+26.67%"),
        ("guardrail-unresolved", "+40%", "off the scale"),
        ("guardrail-broken", "Tick: the most harm allowed", "the interval runs on"),
        ("inconclusive", "detecting the observed change", "detecting a change of 1%"),
        ("negative-guarded", "Difference in spending", "No dot"),
        ("promising", "New is probably at 2.52% to 3.11%", "Chance best"),  # Beta(337, 11665)
        ("running-harm", "is doing worse", "did worse"),
        ("running-win", "The test is large enough", "The test was"),
        ("quantile", "true 90% quantile", "each arm’s true value"),
    ],
)
def test_the_charts_say(built, name, said, unsaid):
    assert (said in drawn(built, name), unsaid in drawn(built, name)) == (True, False)


def test_the_readings_of_two_arms_give_the_chance_of_winning_once_and_label_its_area(built, pages):
    readings = words(pages["promising"][0].partition('id="readings"')[2].partition("</section>")[0])
    assert (readings.count("93%"), drawn(built, "promising").count("93%")) == (1, 1)


def test_open_windows_do_not_swell_the_size_that_a_test_needs(pages):
    power = pages["events"][1]["metrics"]["sales"]["power"]
    assert power["needed_size"] == pytest.approx(2 * power["textbook_size"], rel=0.03)
    assert power["follow_up_size"] == pytest.approx(power["textbook_size"], rel=0.03)


def test_the_card_of_a_doubted_win_says_so(built):
    def has_caution(name):
        with Image.open(next((built[0].site / "experiments" / name).rglob("card.png"))) as card:
            return (0x80, 0x55, 0x00) in {colour for _, colour in card.convert("RGB").getcolors()}

    assert (has_caution("collection/t5"), has_caution("ship")) == (True, False)


def test_a_timeline_ends_with_the_last_entrants_whose_windows_have_closed(built):
    assert re.findall(r";\d+\|(\d+ March)", built[0].page("experiments/events"))[-1] == "21 March"


def test_a_rate_with_no_label_is_quoted_in_every_sentence(built, pages):
    for name in ("unlabelled", "unlabelled-margin", "unlabelled-arms", "planned-margin"):
        said = f"{words(pages[name][0])} {drawn(built, name)}"
        assert set(re.findall(".(?:improved|renewed).", said)) in ({"“improved”"}, {"“renewed”"})


def test_many_arms_are_in_one_order_in_every_table_and_named_once_in_full(pages):
    markup = pages["many-arms"][0]
    by_sales = ["25", "40", "20", "35", "10", "45", "15", "30"]
    orders = [re.findall(r"£(\d+)", table) for table in re.findall("(?s)<table.*?</table>", markup)]
    assert [order for order in orders if order] == [by_sales] * 3
    assert "…" not in re.search('(?s)<dl class="arms">.*?</dl>', markup)[0]


def test_the_facts_stand_under_whichever_side_of_the_first_screen_is_shorter(pages):
    names = ("ship", "locked-changed", "decided", "large-lift", "many-arms")
    assert [name for name in names if "opening tall" in pages[name][0]] == list(names[2:])


def test_only_harm_has_the_colour_of_harm(pages):
    assert '<td class="caution">Inconclusive' in pages["noisy-win"][0]
    assert 'class="worse"' not in pages["noisy-win"][0]


def test_the_programme_says_why_a_clear_gain_was_not_shipped(built):
    assert "Guardrail broken: load time." in built[0].page("experiments")


def test_a_long_report_lists_its_open_sections(pages):
    markup = pages["warning-split-over-time"][0]
    listed = re.findall('href="#([^"]+)"', re.search('<nav class="jump".*?</nav>', markup, re.S)[0])
    assert listed[:4] == ["checks", "results", "readings", "over-time"]
    assert "method" not in listed
