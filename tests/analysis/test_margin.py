"""Non-inferiority: a `margin` on the primary metric."""

import json
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import proportion

import generator
from generator.analysis.decided import judge
from generator.charts import lifts
from generator.collection.rows import result_row, with_wins
from generator.definition.life import DecidedSpec
from generator.model.collection import Overview
from generator.problems import ProblemError
from generator.text.collection.findings import finding
from generator.text.collection.rows import featured_arm
from generator.text.view import ResultView
from tests import examples
from tests.analysis.shortcuts import assert_complete, comparison_of, metric_of, result_of
from tests.examples import means, measured, rates, sample_of

MARGIN = {"margin": 0.05}


def against_ten_percent(events, size=200_000, metric=MARGIN, **settings):
    return rates({"Old": (size // 10, size), "New": (events, size)}, metric, **settings)


@pytest.mark.parametrize(
    ("events", "size", "decision", "words"),
    [
        (19_980, 200_000, "ship", "New is safe to ship: the test rules out a fall of more than 5%"),
        (21_000, 200_000, "ship", "New is safe to ship: the test rules out"),
        (19_500, 200_000, "ship", "safe to ship: it lowered purchases by 2.5%, but the test"),
        (19_100, 200_000, "inconclusive", "by 4.5%, and the true harm may be more than the 5%"),
        (18_000, 200_000, "keep-control", "lowered purchases by 10.0%, past the margin of 5%"),
        (205, 2_000, "inconclusive", "Not shown to be safe: with New, the test cannot rule out"),
    ],
)
def test_the_verdict_follows_the_margin(events, size, decision, words):
    result = result_of(against_ten_percent(events, size))
    assert (result.verdict.decision, words in result.verdict.text) == (decision, True)
    said = f"{result.verdict.text} {result.verdict.next_step} {lifts.title(ResultView(result))}"
    assert not re.search("better|winner|beat|gain", said)
    assert_complete(result)


def test_a_rate_has_farrington_and_mannings_p_value():
    found = comparison_of(against_ten_percent(19_300, alternative="one-sided")).margin
    expected = proportion.test_proportions_2indep(
        19_300, 200_000, 20_000, 200_000, value=0.95, method="score", compare="ratio",
        alternative="larger", correction=False,
    )  # fmt: skip
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-5)
    random = np.random.default_rng(0)
    lift = random.beta(19_301, 180_701, 400_000) / random.beta(20_001, 180_001, 400_000) - 1
    assert found.probability == pytest.approx((lift > -0.05).mean(), abs=0.002)


def test_a_one_sided_test_clears_what_a_two_sided_one_does_not():
    decisions = [
        result_of(against_ten_percent(19_330, alternative=sides)).verdict.decision
        for sides in ("one-sided", "two-sided")
    ]
    assert decisions == ["ship", "inconclusive"]


def test_lower_is_better_is_welchs_test_against_the_scaled_control():
    arms = {"Old": (400, 150, 3000), "New": (408, 160, 3100)}
    example = means(arms, {"better": "lower", "unit": "ms"} | MARGIN)
    expected = stats.ttest_ind_from_stats(408, 160, 3100, 420, 157.5, 3000, equal_var=False)
    assert comparison_of(example).margin.p_value == pytest.approx(expected.pvalue, rel=1e-3)
    assert "rules out a rise of more than 5% in spend" in result_of(example).verdict.text
    assert "to be 4.0% higher" in result_of(example).verdict.next_step


@pytest.mark.parametrize(
    "metric",
    [
        {"type": "count"},
        {"type": "count", "model": "poisson"},
        {"type": "ratio", "numerator": "a", "denominator": "b"},
        {"type": "quantile", "q": 0.5},
    ],
    ids=str,
)
@pytest.mark.parametrize(("scale", "decision"), [(1, "ship"), (0.85, "keep-control")])
def test_every_type_of_metric(metric, scale, decision):
    random = np.random.default_rng(1)

    def arm(scale):
        views = random.integers(1, 4, 20_000) if "numerator" in metric else None
        return sample_of(random.poisson(80 * scale, 20_000), views, q=metric.get("q"))

    result = result_of(measured({"Old": arm(1), "New": arm(scale)}, metric | MARGIN))
    assert result.verdict.decision == decision
    assert result.metrics["spend"].power.power > 0.8


def test_several_arms():
    arms = {"Old": 20_000, "A": 19_900, "B": 20_100, "C": 18_000, "D": 19_200}
    result = result_of(rates({arm: (events, 200_000) for arm, events in arms.items()}, MARGIN))
    states = [each.margin.state for each in result.metrics["purchases"].comparisons.values()]
    assert states == ["cleared", "cleared", "broken", "unresolved"]
    assert (result.verdict.variant, result.verdict.ruled_out) == ("B", {"C": "margin"})
    assert result.verdict.next_step.endswith("A is safe too.")
    evidence = [judge(DecidedSpec(arm=arm), result).evidence for arm in arms]
    assert evidence == ["agrees", "agrees", "agrees", "disagrees", "unclear"]


def test_a_running_test_needs_more_evidence():
    assert result_of(against_ten_percent(19_450)).verdict.decision == "ship"
    running = result_of(against_ten_percent(19_450, status="running", planned_size=400_000))
    assert running.verdict.text.startswith("Not yet shown to be safe, so keep running")


def test_a_guardrail_still_holds_it_back():
    design, evidence = examples.unresolved_guardrail()
    metrics = design.metrics | {"revenue": design.metrics["revenue"].model_copy(update=MARGIN)}
    result = result_of((design.model_copy(update={"metrics": metrics}), evidence))
    assert result.verdict.decision == "promising"
    assert result.verdict.text.endswith("but it may do too much harm to load time.")
    assert not any(each.uses_prior for each in result.robustness)


def test_the_plan_and_the_report_agree_with_the_textbook(project):
    printed = project.invoke("plan", "--rate", "10%", "--margin", "5%", "--json")
    size = json.loads(printed.output)["answer"]["size"]
    # Blackwelder's formula for a ratio, which Farrington and Manning's refines.
    textbook = 2 * (1.959964 + 0.841621) ** 2 * 0.09 * (1 + 0.95**2) / 0.005**2
    assert size == pytest.approx(textbook, rel=0.005)
    power = metric_of(against_ten_percent(size // 20, size // 2)).power
    assert (power.power, power.tightest_margin) == pytest.approx((0.8, 0.05), rel=0.005)
    said = " ".join(project.invoke("plan", "--rate", "10%", "--margin", "5%").output.split())
    assert "to rule out a fall of more than 5%, from 10.00% to 9.50%, with 80% power" in said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--rate 10% --margin 5% --lift -5%", "not within the margin"),
        ("--mean -3 --sd 1 --margin 5%", "needs a mean above zero"),
        ("--rate 98% --margin 5% --better lower", "outside 0 to 100%"),
        ("--rate 10% --margin 5", "will not do"),
    ],
)
def test_plans_that_are_refused(project, options, words):
    printed = project.invoke("plan", *options.split())
    assert (printed.exit_code, words in printed.output) == (2, True)


def test_a_planned_page_is_sized_for_the_metrics_margin():
    test = generator.analyze(
        {
            "status": "planned",
            "metrics": {"load": {"type": "mean", "better": "lower", "margin": "2%"}},
            "plan": {"mean": 400, "sd": 100},
        }
    )
    textbook = 2 * (1.959964 + 0.841621) ** 2 * 100**2 * (1 + 1.02**2) / 8**2
    assert test.settings.planned_size == pytest.approx(textbook, rel=0.002)
    assert "to rule out a rise of more than 2%" in test.verdict.text


@pytest.mark.parametrize(
    ("metrics", "settings", "words"),
    [
        ({"a": {}, "b": MARGIN}, {}, "'b' is not first"),
        ({"a": MARGIN | {"min_effect": 0.1}}, {}, "`min_effect` asks for a gain"),
        ({"a": MARGIN}, {"decision": {"rule": "probability"}}, "`rule: probability` asks"),
        ({"a": MARGIN}, {"baseline": "lowest"}, "`baseline: lowest`"),
        ({"a": {}}, {"plan": {"rate": 0.1} | MARGIN}, "`margin` in the plan disagrees"),
    ],
)
def test_definitions_that_are_refused(metrics, settings, words):
    arm = {"size": 100} | dict.fromkeys(metrics, 10)
    metrics = {name: {"type": "rate"} | keys for name, keys in metrics.items()}
    with pytest.raises(ProblemError, match=words):
        generator.analyze({"metrics": metrics, "variants": {"control": arm, "B": arm}} | settings)


def test_a_safe_change_is_no_win():
    safe = result_row("safe", None, result_of(against_ten_percent(21_000)))
    won = result_row("won", None, result_of(examples.ship()))
    overview = with_wins([safe, won], Overview())
    assert (overview.wins.valid, overview.wins.found, overview.rows[0].q_value) == (1, 1, None)
    assert featured_arm(safe) == "Safe: New"
    assert finding(with_wins([safe], Overview())).endswith("found a change safe to ship.")
