"""The winner's curse and two headline traits in the Upworthy Research Archive.

    python -m tests.benchmarks.upworthy_findings FILE

Each arm's impressions are split in half at random. liftlog sees only the first halves: it fits its
prior, picks each test's leader and predicts its lift. The second halves say what then happened.
Exits with 1 if the prediction over all leaders is more than 3 points out.
"""

import csv
import math
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from generator.collection.members import analyze_member
from generator.collection.prior import fit_prior, sound_tests
from generator.collection.traits import trait_effects
from generator.data.summarise import summarise_collection
from generator.definition.schema import Experiment
from generator.definition.validation import validate
from generator.model.summaries import Arm, Evidence, Member, Sample
from generator.stats.shrinkage import LogArms, Spread, fit_common_sd, log_rate, shrink

FAULTY = ("2013-06-25", "2014-01-10")  # as the archive's authors report
TRAITS = {"question mark": "contains(headline, '?')", "digit": "regexp_matches(headline, '[0-9]')"}
SEEDS = (0, 1, 2)
TOLERANCE = 0.03


class Leader(NamedTuple):
    """A variant that led its test and the first arm. Its lifts over that arm, as logs."""

    decision: str
    observed: float
    plain: float  # predicted by one normal prior for all tests, for comparison
    predicted: float
    happened: float


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        columns = next(csv.reader(file))
    definition = {
        "title": "Upworthy",
        "baseline": "first",
        "data": {"path": path.name, "size": "impressions"},
        "collection": {
            "id": "clickability_test_id",
            "date": "created_at" if "created_at" in columns else "test_id_time_utc",
            "traits": TRAITS,
        },
        "metrics": {"clicks": {"type": "rate"}},
    }
    design = validate(Experiment, definition)
    return design, summarise_collection(design, path.parent)


def trusted(design, members):
    outside = (each for each in members if not FAULTY[0] <= each.date[:10] <= FAULTY[1])
    return [each for each in outside if any(sound_tests(design, [each]))]


def halves(member, random):
    first, second = {}, {}
    for name, arm in member.evidence.arms.items():
        clicks, size = int(arm.samples["clicks"].total), arm.size // 2
        drawn = int(random.hypergeometric(clicks, arm.size - clicks, size))
        first[name] = (drawn, size)
        second[name] = (clicks - drawn, arm.size - size)
    return first, second


def log_arms(tests):
    """Each test is {arm: (clicks, impressions)}."""
    index = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    log, variance = np.array([log_rate(*arm) for test in tests for arm in test.values()]).T
    return LogArms(index, log, variance, np.zeros(len(log)))


def as_member(id, test):
    arms = {name: Arm(n, {"clicks": Sample(n, clicks)}) for name, (clicks, n) in test.items()}
    return Member(id, Evidence(arms))


def held_out(design, members, seed):
    random = np.random.default_rng(seed)
    seen, unseen = zip(*(halves(member, random) for member in members), strict=True)
    halved = [as_member(member.id, test) for member, test in zip(members, seen, strict=True)]
    prior = fit_prior(design, halved, "upworthy")
    plain_prior = Spread(fit_common_sd(log_arms(seen)))
    print(f"split {seed}: sd {prior.sd} in the median test; {plain_prior.sd:.3f} if one for all")
    for member, first, second in zip(halved, seen, unseen, strict=True):
        row = analyze_member(design, member, digest=None, prior=prior)[0]
        if row.shrunk_lift is not None and row.lift > 0:
            place = list(first).index(row.leader)
            before, after = log_arms([first]), log_arms([second])
            yield Leader(
                row.decision,
                observed=before.log[place] - before.log[0],
                plain=shrink(before, plain_prior)[0][place - 1],
                predicted=math.log1p(row.shrunk_lift),
                happened=after.log[place] - after.log[0],
            )


def confounded_lift(members, trait):
    """What pooling clicks across tests would claim."""
    arms = [arm for member in members for arm in member.evidence.arms.values()]
    having, lacking = (
        sum(arm.samples["clicks"].total for arm in arms if arm.traits[trait] is side)
        / sum(arm.size for arm in arms if arm.traits[trait] is side)
        for side in (True, False)
    )
    return having / lacking - 1


def main(path):
    design, everything = read(path)
    members = trusted(design, everything)
    print(
        f"{len(members):,} of {len(everything):,} tests are sound and outside the faulty months\n"
    )
    for name, trait in trait_effects(design, members, list(TRAITS)).items():
        low, high = trait.interval
        print(
            f"{name}: {trait.lift:+.1%} ({low:+.1%} to {high:+.1%}; {trait.tests} tests); "
            f"pooled across tests, {confounded_lift(members, name):+.1%}"
        )
    print()
    leaders = [leader for seed in SEEDS for leader in held_out(design, members, seed)]
    print(f"\n{'leaders':14}{'a split':>10}", *(f"{name:>10}" for name in Leader._fields[1:]))
    overall = print_lifts("all", leaders)
    for decision in ("ship", "promising", "inconclusive"):
        print_lifts(decision, [leader for leader in leaders if leader.decision == decision])
    return int(abs(overall["predicted"] - overall["happened"]) > TOLERANCE)


def print_lifts(name, leaders):
    """Geometric means."""
    lifts = {
        field: math.expm1(statistics.fmean(getattr(leader, field) for leader in leaders))
        for field in Leader._fields[1:]
    }
    print(f"{name:14}{len(leaders) / len(SEEDS):10,.0f}", *(f"{x:+10.1%}" for x in lifts.values()))
    return lifts


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
