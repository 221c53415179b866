"""Simulated programmes with a known truth, through the whole analysis.

`python -m tests.collection.simulated_programmes` prints the table in docs/programme.md.
"""

import numpy as np
from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.collection.programme.expectations import expectations
from generator.collection.programme.totals import Launch, add_up, launch_of
from generator.definition.design import Design
from generator.definition.validation import validate
from generator.model.life import Decided
from tests.collection.simulated import rate_test

RATE, AUDIENCE = 0.04, 1_000_000
DESIGN = validate(Design, {"metrics": {"y": {"type": "rate"}}, "audience": {"size": AUDIENCE}})
# Each way of drawing true lifts, with the number of arms. A lift's standard error is about 5%.
SCENARIOS = {
    "No change has any effect": (lambda random, n: np.zeros(n), 2),
    "Normal, mean 0, sd 5%": (lambda random, n: random.normal(0, 0.05, n), 2),
    "The same, with four arms": (lambda random, n: random.normal(0, 0.05, n), 4),
    "Normal, mean 2%, sd 4%": (lambda random, n: random.normal(0.02, 0.04, n), 2),
    "Heavy tails: 3% times t(3)": (lambda random, n: 0.03 * random.standard_t(3, n), 2),
    "A quarter gain about 8%, and the rest nothing": (
        lambda random, n: (random.random(n) < 0.25) * random.normal(0.08, 0.04, n),
        2,
    ),
}


def programme(random, scenario, tests):
    """Launches every winner. Gives the total of extra events, and its true value."""
    draw, arms = SCENARIOS[scenario]
    reports, truth = {}, 0
    for id in map(str, range(tests)):
        size, rates = int(random.lognormal(9.9, 0.5)), RATE * np.exp([0, *draw(random, arms - 1)])
        counts = [(int(events), size) for events in random.binomial(size, rates.clip(max=1))]
        report = analyze(DESIGN, rate_test(id, *counts).evidence)
        if (verdict := report.result.verdict).decision == "ship":
            decided = Decided(verdict.variant, True, "agrees", "", "")
            report = replace(report, result=replace(report.result, decided=decided))
            truth += AUDIENCE * (rates[list(report.result.arms).index(verdict.variant)] - RATE)
        reports[id] = report
    if not any(report.result.decided for report in reports.values()):
        return None, 0
    pooled = expectations(reports)
    launches = [launch_of(id, DESIGN, report, pooled[id]) for id, report in reports.items()]
    totals = add_up(launch for launch in launches if isinstance(launch, Launch))
    return next(total for total in totals if total.quantity.kind == "extra"), truth


def measure(scenario, tests, programmes, seed=0):
    """The corrected total's bias over the raw total's, its standard error, and the coverage."""
    random = np.random.default_rng(seed)
    found = [programme(random, scenario, tests) for _ in range(programmes)]
    found = [(total, truth) for total, truth in found if total]
    raw = np.array([total.observed.value - truth for total, truth in found])
    corrected = np.array([total.expected.value - truth for total, truth in found])
    covered = [t.expected.interval[0] <= truth <= t.expected.interval[1] for t, truth in found]
    ratio = corrected.mean() / raw.mean()
    return ratio, (corrected - ratio * raw).std() / raw.mean() / len(raw) ** 0.5, np.mean(covered)


if __name__ == "__main__":
    for scenario in SCENARIOS:
        cells = [measure(scenario, tests, count) for tests, count in ((20, 400), (60, 120))]
        shown = (f"{ratio:+.2f} ± {error:.2f} | {covered:.0%}" for ratio, error, covered in cells)
        print(f"| {scenario} | {' | '.join(shown)} |", flush=True)
