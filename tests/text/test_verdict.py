"""The verdict's sentence and its next step, for each way that a test can end."""

import pytest

from tests import examples
from tests.analysis.shortcuts import result_of
from tests.analysis.test_rates import FIVE_IMAGES
from tests.analysis.test_verdict import with_errors
from tests.examples import means, rates


def arms(*events, size=20_000):
    return {name: (count, size) for name, count in zip(NAMES, events, strict=False)}


NAMES = ["Old", "Red", "Blue", "Green", "Pink", "Grey", "Gold", "Teal"]
SENTENCES = [
    (
        lambda: rates(arms(1000, 1200)),
        "Ship Red: it raised purchases by 20.0%, from 5.00% to 6.00%.",
        "Roll out Red. The true gain could be as small as 10.6%.",
    ),
    (
        lambda: rates(arms(1000, 800), {"better": "lower", "label": "churn"}, status="running"),
        "Ship Red: it lowered churn by 20%, from 5.00% to 4.00%.",
        "Stop the test and roll out Red.",
    ),
    (
        lambda: rates(arms(1000, 1200), {"better": "lower", "label": "churn"}),
        "Keep Old, because Red raised churn by 20.0%, from 5.00% to 6.00%.",
        "Stay with Old",
    ),
    (
        examples.negative_means,
        "Ship New: it raised margin by $5.00, from −$10.00 to −$5.00.",
        "Roll out New.",
    ),
    (
        lambda: rates(arms(1000, 1200), {"min_effect": 0.15}),
        "Ship Red: it raised purchases by 20.0%, from 5.00% to 6.00%.",
        "may be under the 15%",
    ),
    (
        lambda: rates(arms(1000, 1200), allocation="uncontrolled"),
        "Red came out 20.0% higher than Old on purchases, but that is in doubt, because there are "
        "no daily figures to show how much the platform’s split varied.",
        "Export the results by day",
    ),
    (
        lambda: rates(arms(1000, 1300, 1290, 1280, 1270, 1260, 1250)),
        "Ship Red: it raised purchases by 30%, "
        "though Blue, Green or 3 other variants may be as good.",
        "safest pick among close rivals",
    ),
    (
        lambda: rates(arms(1000, 800, 1000), {"min_effect": 0.2}),
        "Keep Old, because every other variant either did clearly worse on purchases "
        "or fell short of the 20% improvement in purchases worth having.",
        "Stay with Old",
    ),
    (
        lambda: rates(arms(100_000, 102_000, size=2_000_000), {"min_effect": 0.05}),
        "Keep Old, because Red raised purchases by 2.00%, short of the 5% worth having.",
        "Stay with Old",
    ),
    (
        lambda: with_errors((5000, 5600), (5000, 6000)),
        "Keep Variant A, because Variant B raised errors by 20.0%, past the limit of 10%.",
        "find the cause of the harm",
    ),
    (
        lambda: with_errors((5000, 5600), (50, 50), status="running"),
        "Variant B looks promising: it raised purchases by 12.0%, "
        "but may do too much harm to errors.",
        "Keep running until the effect on errors is clear",
    ),
    (
        lambda: with_errors((5000, 5600, 5000), (5000, 6000, 5000)),
        "No clear winner: Variant B did too much harm to errors, "
        "and no remaining variant clearly beat Variant A on purchases.",
        "could reliably detect only",
    ),
    (
        lambda: rates(arms(1000, 1070)),
        "Red looks promising, but its lead of 7.0% over Old on purchases could be chance.",
        "with at least 62,900 users in each arm",
    ),
    (
        lambda: rates(arms(1000, 1010, 990), baseline="first", status="running"),
        "No clear winner yet, so keep running: neither variant has clearly beaten "
        "the baseline (Old) on purchases.",
        "Keep running.",
    ),
    (
        lambda: means({"Old": (3, 0, 50), "new": (3, 0, 50)}),
        "No clear winner: there is too little data on spend, or too little variation, "
        "to compare the arms.",
        "Do not act on this result.",
    ),
    (
        lambda: rates(FIVE_IMAGES, {"label": "click rate"}, baseline="first"),
        "Image 4 looks promising, but its lead of 46% over the baseline on click rate could be "
        "chance; Image 1, Image 2 or Image 3 may be as good.",
        "Run a follow-up test of Image 4 against the baseline",
    ),
    (
        lambda: rates({"Gate 30": (8502, 44_700), "Gate 40": (8279, 45_489)}),
        "Keep Gate 30, because Gate 40 lowered purchases by 4.3%, from 19.02% to 18.20%.",
        "Stay with Gate 30",
    ),
    (
        lambda: rates({"Off": (1000, 20_000), "One page": (800, 20_000)}),
        "Keep “Off”, because “One page” lowered purchases by 20.0%, from 5.00% to 4.00%.",
        "Stay with “Off”",
    ),
    (
        lambda: with_errors((5000, 5500, 6000), (5000, 5000, 6500)),
        "Ship Variant B: it raised purchases by 10.0%, from 5.00% to 5.50%.",
        "Variant C scored better, but did not clear every guardrail.",
    ),
    (
        lambda: with_errors((5000, 5600), (5000, 6000), guardrail=None),
        "Ship Variant B: it raised purchases by 12.0%, from 5.00% to 5.60%.",
        "it did clearly worse on errors",
    ),
    (
        lambda: with_errors((5000, 5600), (0, 0)),
        "Variant B looks promising: it raised purchases by 12.0%, "
        "but may do too much harm to errors.",
        "The data says nothing of errors.",
    ),
    (
        lambda: rates(arms(1000, 1010), status="running", planned_size=40_000),
        "No clear winner yet, so keep running: the test cannot tell Red from Old on purchases.",
        "The planned size is reached",
    ),
    (
        lambda: rates(
            {"Old": (100_000, 2_000_000), "Red": (102_000, 2_000_000), "Blue": (130, 2000)},
            {"min_effect": 0.05},
            allocation={"Old": 1000, "Red": 1000, "Blue": 1},
            status="running",
        ),
        "No clear winner yet, so keep running: neither variant has clearly beaten Old on purchases "
        "by enough to matter.",
        "Keep running.",
    ),
    (
        examples.no_events,
        "No clear winner: no arm recorded a single event for purchases.",
        "being recorded",
    ),
]


@pytest.mark.parametrize(("example", "text", "step"), SENTENCES)
def test_the_sentence_and_the_next_step(example, text, step):
    verdict = result_of(example()).verdict
    assert verdict.text == text
    assert step in verdict.next_step


def test_an_invalid_test_names_no_arm():
    verdict = result_of(examples.invalid()).verdict
    assert "cannot be trusted" in verdict.text
    assert not any(arm in verdict.text + verdict.next_step for arm in ("Old", "New"))


@pytest.mark.parametrize("events", [(1000, 1200), (1000, 800), (1000, 1070), (1000, 1001), (0, 3)])
@pytest.mark.parametrize("baseline", ["first", "lowest"])
def test_a_baseline_is_never_called_a_control(events, baseline):
    result = result_of(rates(arms(*events), baseline=baseline))
    (comparison,) = result.metrics["purchases"].comparisons.values()
    said = [result.verdict.text, result.verdict.next_step, *comparison.unavailable.values()]
    assert "baseline" in result.verdict.text
    assert "control" not in " ".join(said)


def test_a_win_by_an_opt_in_rule_says_so():
    verdict = result_of(examples.opt_in_rule()).verdict
    assert verdict.text.startswith("By the rule chosen for this test, ship Image 4")
    assert "not statistically significant" in verdict.next_step
