import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.definition.documents import document, parse, site_settings
from generator.definition.schema import SiteSettings
from generator.definition.sources import SourceFile
from generator.problems import ProblemError

VALID = """\
title: Checkout
control: Old
variants:
  Old: {size: 12040, sales: 301}
  New: {size: 11987, sales: 355}
metrics:
  sales: {type: rate}
"""


def load_text(text, defaults=None):
    source = SourceFile("test.md", "experiment", text)
    return document(
        source, parse(source.file, text), SiteSettings(title="Tests", defaults=defaults or {})
    )


def load(front, defaults=None):
    return load_text(f"---\n{front}---\n", defaults).meta


def problems(front):
    with pytest.raises(ProblemError) as caught:
        load(front)
    return caught.value.problems


@pytest.mark.parametrize(
    "name", ["0", "no", "on", "1.10", "007", "50:50", "null", "1e3", "2026-01-01"]
)
def test_names_stay_as_typed(name):
    meta = load(VALID.replace("Old", name))
    assert meta.control == name
    assert list(meta.variants) == [name, "New"]


@pytest.mark.parametrize("size", ["12,040", "12 040", "12_040", "'12,040'", "12040.0", "1.204e4"])
def test_counts_as_people_type_them(size):
    assert load(VALID.replace("12040", size)) == load(VALID)


@pytest.mark.parametrize(
    "date", ["2026-03-04", "2026/3/4", "4 March 2026", "Mar 4, 2026", "2026-03-04 10:30"]
)
def test_dates_as_people_type_them(date):
    assert load(f"{VALID}date: {date}\n").date == datetime.date(2026, 3, 4)


def test_percentages_choices_and_lists_as_people_type_them():
    meta = load(f"{VALID}alpha: 1%\nalternative: One sided\ntags: web, checkout\nsubtitle:\n")
    assert (meta.alpha, meta.alternative) == (0.01, "one-sided")
    assert (meta.tags, meta.subtitle) == (("web", "checkout"), None)


def test_no_break_spaces_are_spaces():
    assert load(VALID.replace(" ", "\u00a0")) == load(VALID)


def test_anchors_and_merges_work():
    front = VALID.replace("{type: rate}", "&rate {type: rate}\n  quits: {<<: *rate, better: lower}")
    quits = load(front).metrics["quits"]
    assert (quits.type, quits.better) == ("rate", "lower")


def test_the_body_knows_its_line():
    found = load_text(f"\n--- \n{VALID}---\nProse")
    assert (found.body, found.body_line) == ("Prose", 11)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("control:", "contol:", 3, "Did you mean 'control'?"),
        ("metrics:", "metrcs:", 7, "Did you mean 'metrics'?"),
        ("type: rate", "typ: rate", 8, "Did you mean 'type'?"),
        ("type: rate", "type: rat", 8, "Did you mean 'rate'?"),
        ("type: rate", "label: Sales", 8, "one of rate, mean"),
        ("type: rate", "type: quantile", 8, "needs `q`"),
        ("type: rate", "type: rate, value: 1e300", 8, "at most"),
        ("type: rate", "type: rate, cap: 0.9", 8, "does not apply"),
        ("type: rate", "type: rate, guardrail: 2", 8, "0.05 or 5%"),
        ("type: rate", "type: rate, prior: {alpha: 1, bet: 2}", 8, "Did you mean 'beta'?"),
        ("type: rate", "type: rate, prior: {alpha: 1, beta: 1e-300}", 8, "at least 1e-15"),
        ("Checkout", "Checkout\nallocation: {Old: 1, New: 1e-300}", 3, "too small"),
        ("sales: 355", "sales: {mean: 1, sdd: 2}", 6, "Did you mean 'sd'?"),
        ("sales: 355", "sales: {mean: 1,92, sd: 2}", 6, "decimal comma"),
        ("sales: 355", "sales: 355, lable: Blue", 6, "Did you mean 'label'?"),
        ("sales: 355", "sales: many", 6, "Write a number"),
        ("sales: 355", "sales: .nan", 6, "Write a number"),
        ("11987", "0", 6, "variants.New.size"),
        ("11987", "-5", 6, "above 0"),
        ("11987", "11.000", 6, "could mean two things"),
        ("  New:", "  Old:", 6, "given twice, first on line 5"),
        ("  New:", "  OLD:", 6, "letter case"),
        ("  New:", "\tNew:", 6, "tabs"),
        ("301}", "301", 5, "brackets are closed"),
        ("Checkout", "Checkout: the sequel", 2, "quotes"),
        ("Checkout", "Test #2", 2, "comment"),
        ("Checkout", "Checkout\ndate: 2025-02-30", 3, "not in the calendar"),
        ("Checkout", "Checkout\ndate: 03/04/2026", 3, "year first"),
        ("Checkout", "Checkout\nbaseline: first", 3, "Both"),
        ("Checkout", "Checkout\nsegments: [country]", 3, "data.path"),
    ],
)
def test_a_mistake_gets_its_line_and_remedy(old, new, line, words):
    (problem,) = problems(VALID.replace(old, new))
    assert (problem.file, problem.line) == ("test.md", line)
    assert words in str(problem)


def test_every_mistake_is_reported_at_once():
    found = problems(VALID.replace("11987", "lots") + "alpha: 7\ntgs: [a]\n")
    assert sorted(problem.line for problem in found) == [6, 9, 10]


def test_defaults_apply_and_a_page_overrides_them():
    meta = load(
        f"{VALID}alpha: 0.1\n", {"alpha": "0.01", "correction": "holm", "baseline": "first"}
    )
    assert (meta.alpha, meta.correction, meta.baseline) == (0.1, "holm", None)


def test_a_collection_borrows_no_prior():
    front = "data: {path: a.csv}\ncollection: {id: test}\nmetrics: {sales: {type: rate}}\n"
    assert load(front, {"prior_from": "all"}).prior_from is None
    assert [problem.line for problem in problems(f"{front}prior_from: all\n")] == [5]


def test_a_bad_default_is_placed_in_the_settings():
    with pytest.raises(ProblemError, match=r"content/site.yaml:3: .*\n.*'alpha'"):
        site_settings(parse("content/site.yaml", "title: T\ndefaults:\n  alhpa: 0.1\n"))


@pytest.mark.parametrize(
    ("front", "words"),
    [
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(17)),
            "aliases",
        ),
        ("a: &a [*a]\n", "deep"),
        (f"a: {'[' * 1500}{']' * 1500}\n", "deep"),
        (f"title: {'x' * 100_001}\n", "100,000"),
        (
            VALID.replace(
                "metrics", "".join(f"  a{i}: {{size: 1}}\n" for i in range(50)) + "metrics"
            ),
            "at most 50",
        ),
    ],
    ids=["aliases", "loop", "nesting", "size", "arms"],
)
def test_limits(front, words):
    assert words in str(problems(front)[0])


@given(
    st.integers(0, len(VALID)),
    st.integers(0, 6),
    st.text("{}[]:,-&*!|>%@#?<'\"\\\n\t 0a\0é", max_size=6),
)
def test_any_slip_of_the_hand_gives_a_definition_or_a_placed_problem(at, cut, typed):
    try:
        outcome = [bool(load(VALID[:at] + typed + VALID[at + cut :] + "\n").metrics)]
    except ProblemError as error:
        outcome = [bool(p.file and p.line and p.remedy) for p in error.problems]
    assert set(outcome) == {True}


@pytest.mark.parametrize(
    "colours",
    [
        "colors:\n  paper: #FFFFFF  # white\n\n  # the rest\n  text: #111111\n",
        "colors: {paper: #FFFFFF, text: #111111}\n",
        "colors:\n  paper: '#FFFFFF'\n  text: \"#111111\"\n  panel: # as it was\n",
    ],
)
def test_colours_need_no_quotes(colours):
    site = site_settings(parse("site.yaml", f"{colours}title: T"))
    assert site.colors.model_dump(exclude_none=True) == {"paper": "#FFFFFF", "text": "#111111"}


def test_backslashes_in_double_quotes_are_kept_in_prose_and_refused_elsewhere():
    meta = load(VALID.replace("Checkout", r'"$\alpha \neq \tau$\nin C:\temp"'))
    assert meta.title == "$\\alpha \\neq \\tau$\nin C:\\temp"
    (problem,) = problems(f'{VALID}author: "a\\b"\n')
    assert (problem.line, "single quotes" in problem.remedy) == (9, True)
