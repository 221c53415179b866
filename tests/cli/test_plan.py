import json
import math

import pytest
from click.testing import CliRunner
from statsmodels.stats.power import TTestIndPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from generator.cli import liftlog
from tests.analysis.shortcuts import metric_of
from tests.examples import rates


def run(line):
    return CliRunner().invoke(liftlog, ["plan", *line.split()])


def answer(line):
    return json.loads(run(f"{line} --json").stdout)["answer"]


def test_a_rates_size_and_days_match_statsmodels():
    size = math.ceil(samplesize_proportions_2indep_onetail(0.005, 0.05, 0.8))
    found = answer("--rate 5% --lift 10% --daily 4,000")
    assert (found["arm_sizes"], found["days"]) == ([size, size], math.ceil(size / 2000))
    assert f"{size:,} in each arm" in run("--rate 0.05 --difference 0.5%").stdout


@pytest.mark.parametrize("effect", [0.05, 0.5, 1.2])
def test_a_means_size_matches_the_noncentral_t(effect):
    size = TTestIndPower().solve_power(effect, alpha=0.01, power=0.9)
    found = answer(f"--mean 10 --sd 2 --difference {2 * effect} --alpha 0.01 --power 90%")
    assert found["arm_sizes"] == [math.ceil(size)] * 2


def test_size_effect_and_power_answer_one_another():
    test = "--mean 2.1 --sd 14 --allocation 80/10/10 --alternative one-sided"
    size = answer(f"{test} --lift -10%")["size"]
    assert answer(f"{test} --size {size} --better lower")["lift"] == pytest.approx(-0.1, 1e-4)
    days = f"--days 10 --daily {size / 10}"
    assert answer(f"{test} {days} --lift -0.1")["power"] == pytest.approx(0.8, 1e-4)


@pytest.mark.parametrize(
    ("flag", "settings"), [("", {}), ("--running", {"status": "running", "planned_size": 60_000})]
)
def test_the_plan_and_the_report_agree(flag, settings):
    arms = {"A": (1200, 40_000), "B": (310, 10_000), "C": (300, 10_000)}
    report = metric_of(rates(arms, allocation={"A": 4, "B": 1, "C": 1}, **settings)).power
    planned = answer(f"--rate 3% --size 60000 --allocation 4:1:1 {flag}")
    assert planned["lift"] == pytest.approx(report.detectable_lift)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("--lift 10%", "--rate"),
        ("--rate 5 --lift 10%", "5%"),
        ("--rate nan --lift 10%", "--rate"),
        ("--rate 5%", "--lift"),
        ("--mean 3 --lift 10%", "--sd"),
        ("--mean -3 --sd 1 --lift 10%", "--difference"),
        ("--rate 60% --lift 100%", "outside"),
        ("--rate 5% --lift 10", "10%"),
        ("--rate 5% --lift 0", "zero"),
        ("--rate 5% --days 7", "--daily"),
        ("--rate 5% --size 12.000", "12000"),
        ("--rate 5% --lift 10% --difference 1%", "not both"),
        ("--rate 5% --lift 10% --arms 3 --allocation 95/5", "--arms"),
        ("--rate 5% --lift -10% --better higher", "--better"),
    ],
)
def test_a_wrong_call_names_its_remedy(line, named):
    outcome = run(line)
    assert (outcome.exit_code, named in outcome.stderr) == (2, True)


def test_a_test_too_small_to_detect_anything_says_so():
    outcome = run("--rate 90% --size 20")
    assert (outcome.exit_code, "could not detect" in outcome.stderr) == (1, True)


def test_clusters_are_sized_as_a_t_test_on_their_means():
    spread = math.sqrt(0.05 + 0.95 / 20)
    clusters = math.ceil(TTestIndPower().solve_power(0.4 / spread, alpha=0.05, power=0.8))
    found = answer("--mean 10 --sd 1 --difference 0.4 --cluster-size 20 --icc 0.05")
    assert found["arm_sizes"] == [20 * clusters] * 2
    assert "--cluster-size" in run("--mean 10 --sd 1 --difference 0.4 --icc 0.05").output


def test_covariates_are_sized_by_the_spread_that_they_leave():
    size = TTestIndPower().solve_power(0.1 / 0.8, alpha=0.05, power=0.8)
    found = answer("--mean 10 --sd 1 --difference 0.1 --correlation 0.6")
    assert found["arm_sizes"] == [math.ceil(size)] * 2
