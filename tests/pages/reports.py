"""Reports of every kind, rendered without a build."""

from functools import cache
from html.parser import HTMLParser
from pathlib import Path

from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.definition.schema import FrontMatter, SiteSettings
from generator.model.drawings import Drawing
from generator.model.results import CollectionPrior
from generator.model.summaries import RowCounts
from generator.pages.outline import Outline
from generator.pages.page import Page
from generator.pages.report import render_report
from generator.pages.theme import Theme
from tests import examples
from tests.drawing.cases import ALL, LONG
from tests.examples import measured, rates, sample_of

URL = "experiments/test/"


def _headlines():
    design, evidence = examples.fourteen_arms()
    arms = {
        name: replace(arm, label=f"{name}: {LONG}"[:200]) for name, arm in evidence.arms.items()
    }
    return design, replace(evidence, arms=arms)


def _crossover():
    design, evidence = examples.ship()
    rows = RowCounts(read=25_027, analysed=24_027, in_two_arms=1000, units_in_two_arms=500)
    return design, replace(evidence, rows=rows)


def _skewed():
    samples = {
        "Old": sample_of([0] * 18_700 + [40] * 290 + [900] * 10),
        "New": sample_of([0] * 985 + [40] * 8 + [900] * 7),
    }
    return measured(samples, {"unit": "$"}, allocation={"Old": 95, "New": 5})


def _valued_orders():
    design, evidence = examples.shop()
    keys = design.model_dump(exclude_defaults=True)
    keys["metrics"]["bought"] |= {"value": 10, "unit": "€"}
    return type(design).model_validate(keys), evidence


THREE = {"Old": (300, 10_000), "Blue": (356, 10_000), "Green": (372, 10_000)}
CASES = ALL | {
    "headlines": _headlines,
    "crossover": _crossover,
    "skewed": _skewed,
    "valued_orders": _valued_orders,
    "holm": lambda: rates(THREE, correction="holm"),
    "uncorrected": lambda: rates(THREE, correction="none"),
    "running_rule": lambda: rates(THREE, status="running", decision={"rule": "probability"}),
    "stopped_early": lambda: rates(THREE, planned_size=90_000),
    "expected_loss": lambda: rates(THREE, decision={"rule": "expected-loss", "threshold": 0.001}),
    "too_small_to_matter": lambda: rates(
        {"Old": (50_000, 500_000), "New": (50_900, 500_000)}, {"min_effect": 0.05}
    ),
    "one_sided_harm": lambda: rates(
        {"Control": (400, 5000), "New": (300, 5000)}, alternative="one-sided"
    ),
    "one_sided_win": lambda: rates(
        {"Control": (300, 5000), "New": (345, 5000)},
        alternative="one-sided",
        audience={"size": 100_000, "per": "year"},
    ),
    "overruled_by_prior": lambda: rates(
        {"Old": (20, 200), "New": (40, 200)}, {"prior": {"alpha": 150, "beta": 850}}
    ),
    "uncontrolled": lambda: rates(
        {"Old": (300, 10_000), "New": (900, 21_000)}, allocation="uncontrolled"
    ),
}


class SiteView(Outline):
    def __init__(self, drawn):
        super().__init__([])
        blank = Drawing(b"", "svg", 400, 300, alt="A chart")
        self.draw = lambda request, style: request.draw(style) if drawn else blank
        self.version = lambda path: ""
        self.map_metrics = map


@cache
def theme():
    return Theme(SiteSettings(title="Tests"), Path(__file__).parent / "no-overrides")


@cache
def analysed(name):
    design, evidence = CASES[name]()
    prior = CollectionPrior(sd=0.195, tests=3800) if name == "headlines" else None
    return design, analyze(design, evidence, prior=prior)


def new_page(drawn=False):
    return Page(URL, theme(), SiteView(drawn), folder="content/experiments", source="Test data")


def rendered(name, drawn=False, **options):
    """The page's files, by their path from its folder."""
    design, report = analysed(name)
    page = new_page(drawn)
    render_report(page, FrontMatter(title=design.title), design, report, **options)
    return {path.removeprefix(URL): content for path, content in page.files.items()}


class _Words(HTMLParser):
    def __init__(self):
        super().__init__()
        self.parts, self.in_source = [], False

    def handle_starttag(self, tag, attrs):
        self.in_source = self.in_source or tag == "pre"
        self.parts.append("" if tag in ("b", "code", "span") else " ")

    def handle_endtag(self, tag):
        self.in_source = self.in_source and tag != "pre"

    def handle_data(self, data):
        self.parts.append("" if self.in_source else data)


def words(markup):
    """What a reader sees, without the folded Python."""
    parser = _Words()
    parser.feed(markup if isinstance(markup, str) else markup.decode("utf-8"))
    return " ".join("".join(parser.parts).split())
