import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.analysis.experiment import analyze
from generator.pages.report_blocks import render_section
from generator.text.readings import agreement
from generator.text.view import ResultView
from tests.examples import rates
from tests.pages.reports import analysed, new_page, words


@pytest.mark.parametrize(
    ("name", "case", "reasons", "phrase"),
    [
        ("ship", "both-clear", (), "finds New better"),
        ("keep_control", "both-clear", (), "finds gate_40 worse"),
        ("lower_is_better", "both-clear", (), "finds Cached better"),
        ("one_sided_win", "both-clear", (), "credible interval still reaches zero"),
        ("inconclusive", "both-unsure", (), "Neither settles it"),
        ("promising", "bayes-only", ("bar", "selection"), "turns p = 0.069 into p = 0.19"),
        ("running", "bayes-only", ("anytime",), "however often"),
        ("withheld", "withheld", (), "so few events"),
        ("overruled_by_prior", "test-only", (), "also weighs the prior"),
    ],
)
def test_the_paragraph_gives_the_true_reason(name, case, reasons, phrase):
    design, report = analysed(name)
    found = agreement(ResultView(report.result))
    assert (found.case, found.reasons) == (case, reasons)
    assert phrase in words(render_section(new_page(), "readings", design, report))


def test_a_high_probability_beside_an_interval_that_spans_zero_is_explained():
    design, evidence = rates({"Old": (300, 10_000), "New": (344, 10_000)})
    text = words(render_section(new_page(), "readings", design, analyze(design, evidence)))
    assert "is probably better, yet the test is not convinced" in text
    assert "a 97.5% chance, and the credible interval still includes zero" in text


@settings(max_examples=120)
@given(
    events=st.lists(st.integers(0, 60), min_size=2, max_size=4).filter(any),
    better=st.sampled_from(["higher", "lower"]),
    alternative=st.sampled_from(["two-sided", "one-sided"]),
    status=st.sampled_from(["finished", "running"]),
    alpha=st.sampled_from([0.01, 0.05, 0.2]),
)
def test_the_words_never_contradict_the_numbers(events, better, **chosen):
    arms = {f"Arm {index}": (count, 1000) for index, count in enumerate(events)}
    design, evidence = rates(arms, {"better": better}, **chosen)
    report = analyze(design, evidence)
    view = ResultView(report.result)
    text = words(render_section(new_page(), "readings", design, report))
    comparison, (low, high) = view.comparison, view.comparison.credible_difference
    if "includes zero" in text or "reaches zero" in text:
        assert low <= 0 <= high
    if "is not significant" in text:
        assert comparison.p_adjusted >= chosen["alpha"]
    if f"finds {view.arm_name} better" in text:
        assert (comparison.difference > 0) == (better == "higher")
    if "Why they agree" in text and comparison.outcome == "unclear":
        assert 0.1 < comparison.prob_beats_control < 0.9
    assert not re.search(r"\b(100|0)% chance|(at|is) (100|0)%", text)
