import math
import statistics

import pytest
from msgspec.structs import replace
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportions_ztest

from generator.collection.faults import faults_over_time
from generator.collection.members import analyze_member
from generator.collection.traits import trait_effects
from generator.model.collection import ResultRow, Trait, Wins
from generator.problems import ProblemError
from tests.benchmarks import upworthy_findings
from tests.collection.simulated import analysed, definition, mean_tests, rate_test, rate_tests


@pytest.fixture(scope="module")
def archive():
    return analysed(definition(), rate_tests(80, sd=0.12))


def test_a_member_is_an_ordinary_experiment_under_its_own_title():
    member = rate_test("007", (100, 5000), (150, 5000), (90, 5000), title="Big", date="2025-03-04")
    row, report = analyze_member(definition(), member, digest=None, prior=None)
    assert report.result.title == "Big"
    assert (row.id, row.date, row.decision, row.leader) == ("007", "2025-03-04", "ship", "B")
    assert (row.arms, row.size, row.lift) == (3, 15_000, pytest.approx(0.5))


def test_tests_that_cannot_be_analysed_are_listed_and_stop_nothing():
    members = [
        rate_test("alone", (5, 100)),
        rate_test("damaged", fault="It has no rows."),
        rate_test("uneven", (10, 1000), (90, 2000)),
        rate_test("fine", (10, 1000), (11, 1000)),
    ]
    found = analysed(definition(), members)
    alone, damaged, uneven, fine = found.rows
    assert (alone.decision, damaged.reason) == (None, "It has no rows.")
    assert "only one arm" in alone.reason
    assert (uneven.decision, uneven.leader, uneven.shrunk_lift) == ("invalid", None, None)
    assert (fine.title, found.wins, found.prior) == ("Test fine", Wins(1, 0, 0), None)


def test_a_misnamed_control_is_a_problem_of_the_definition():
    with pytest.raises(ProblemError) as raised:
        analysed(definition(control="Contrl"), [rate_test(0, (1, 9)), *rate_tests(3, sd=0)])
    (problem,) = raised.value.problems
    assert (problem.key, problem.remedy) == (("control",), "Did you mean 'Control'?")


def test_variants_may_describe_arms_that_only_some_tests_have():
    members = [rate_test(0, (5, 99), (6, 99)), rate_test(1, (5, 99), (6, 99), (7, 99))]
    assert analysed(definition(variants={"C": {"label": "Third"}}), members).wins.valid == 2
    with pytest.raises(ProblemError, match="No test has an arm 'D'"):
        analysed(definition(variants={"D": {"label": "Fourth"}}), members)


def test_wins_are_corrected_for_every_valid_test():
    events = [180, 150, 133, 131, 130, *[100] * 14, 60]
    members = [rate_test(id, (100, 5000), (x, 5000)) for id, x in enumerate(events)]
    p_values = [proportions_ztest([x, 100], [5000] * 2)[1] if x > 100 else 1 for x in events]
    kept, q_values, *_ = multipletests(p_values, method="fdr_bh")
    found = analysed(definition(), [*members, rate_test("uneven", (10, 1000), (90, 2000))])
    assert found.wins == Wins(valid=20, found=5, surviving=kept.sum()) == Wins(20, 5, 2)
    assert [row.q_value for row in found.rows[:5]] == pytest.approx(q_values[:5])


def test_uncorrected_arms_are_allowed_for_before_tests_are():
    member = rate_test(0, (100, 5000), (131, 5000), (100, 5000), (100, 5000))
    assert analysed(definition(correction="none"), [member]).wins == Wins(1, 1, 0)


def test_the_curse_is_the_geometric_mean_over_winners(archive):
    winners = [row for row in archive.rows if row.decision == "ship"]
    curse = archive.curse["ship"]
    assert curse.tests == len(winners) > 5
    assert 1 + curse.observed == pytest.approx(
        statistics.geometric_mean(1 + r.lift for r in winners)
    )
    assert 0 < curse.shrunk < curse.observed


def test_every_lift_is_in_its_own_bin(archive):
    histogram = archive.effects.observed
    for index, edge in enumerate(histogram.edges):
        # A lift on an edge, such as 210 over 200, may fall either way.
        least, most = (sum(r.lift < edge + slack for r in archive.rows) for slack in (-1e-9, 1e-9))
        assert least <= sum(histogram.counts[:index]) <= most
    assert sum(histogram.counts) == histogram.total == 80


def test_a_freak_lift_is_left_off_the_scale():
    found = analysed(definition(), [*rate_tests(12, sd=0.1), rate_test("x", (1, 999), (900, 999))])
    histogram = found.effects.observed
    assert (sum(histogram.counts), histogram.total) == (12, 13)
    assert histogram.edges[-1] < 2


def test_too_small_means_unable_to_detect_what_is_wanted(archive):
    assert archive.sensitivity.basis == "typical"
    assert archive.sensitivity.wanted == pytest.approx(math.expm1(0.12 * 2**0.5), abs=0.04)
    # At a 5% rate, seeing a lift of a fifth takes about 8,200 units an arm.
    sizes = [7000] * 4 + [9500] * 6
    members = [rate_test(id, (n // 20, n), (n // 20, n)) for id, n in enumerate(sizes)]
    found = analysed(definition({"type": "rate", "min_effect": 0.2}), members).sensitivity
    assert (found.basis, found.wanted, found.too_small) == ("min-effect", 0.2, 4)


def dated(date, passed, times):
    return [ResultRow("t", "t", "inconclusive", date=date, sample_ratio_passed=passed)] * times


def test_failures_are_counted_in_every_period_and_their_cluster_is_named():
    rows = (
        dated("2024-11-30", True, 20)
        + dated("2025-02-01", False, 9)
        + dated("2025-10-31", True, 20)
    )
    faults = faults_over_time(rows)
    assert (faults.period, faults.starts[0], faults.starts[3]) == (
        "month",
        "2024-11-01",
        "2025-02-01",
    )
    assert faults.checked == (20, 0, 0, 9, *[0] * 7, 20)
    assert (sum(faults.failed), faults.stretch) == (9, (3, 3))


def test_there_is_no_timeline_without_dates_failures_or_a_span():
    assert faults_over_time(dated(None, False, 30)) is None
    assert faults_over_time(dated("2025-01-01", True, 30) + dated("2025-06-01", True, 30)) is None
    assert faults_over_time(dated("2025-01-01", False, 30)) is None


def test_a_planted_trait_is_recovered_for_means():
    members = mean_tests(300, sd=0.05, trait_lift=0.1)
    trait = trait_effects(definition({"type": "mean"}), members, ["last"])["last"]
    assert (trait.tests, trait.lift) == (300, pytest.approx(0.1, abs=0.02))


def test_a_trait_gets_no_credit_for_the_tests_it_appears_in():
    def marked(member, *traits):
        pairs = zip(member.evidence.arms.items(), traits, strict=True)
        arms = {name: replace(arm, traits={"t": trait}) for (name, arm), trait in pairs}
        return replace(member, evidence=replace(member.evidence, arms=arms))

    popular = marked(rate_test(0, (9000, 10**5), (9000, 10**5)), True, True)
    mixed = marked(rate_test(1, (1000, 10**5), (1000, 10**5)), True, False)
    trait = trait_effects(definition(), [popular] * 9 + [mixed] * 5, ["t"])["t"]
    assert (trait.tests, trait.lift, trait.is_clear) == (5, 0, False)
    assert trait_effects(definition(), [popular] * 9 + [mixed] * 4, ["t"]) == {"t": Trait(4)}


def test_upworthy_traits_match_an_independent_analysis(public_data):
    design, members = upworthy_findings.read(public_data("upworthy.csv"))
    sound = upworthy_findings.trusted(design, members)
    question, digit = trait_effects(design, sound, ["question mark", "digit"]).values()
    assert (len(members), len(sound), question.tests, digit.tests) == (4873, 3805, 894, 668)
    assert (question.lift, *question.interval) == pytest.approx((-0.103, -0.126, -0.08), abs=6e-4)
    assert (digit.lift, *digit.interval) == pytest.approx((0.068, 0.037, 0.1), abs=6e-4)
