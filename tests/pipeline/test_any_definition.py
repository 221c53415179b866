"""Any front matter gives a report or problems with a file and line, and never anything else."""

import json
import random
import re

import pytest

from generator.problems import ProblemError
from tests.projects import Project, snapshot

SIZES = [1, 2, 3, 30, 1000, 12040, 10**6, 4 * 10**9, 10**15]
SHARES = [1e-300, 1e-12, 1e-6, 0.001, 0.05, "10%", 0.3, 0.49, 0.9, 1 - 1e-12]
MAGNITUDES = [1e-300, 1e-15, 1e-9, 0.001, 0.5, 1, 2, 40, 1e6, 1e15]
NONSENSE = [0, -1, 1e308, "1e999", "NAN", "1.2.3e4", "%", "", None, "x", [], [1], {}, {"a": {}}]
NAMES = ["Old", "New", "0", "size", "<b>", "$a$", "日本", "{{ x }}", "a. b", "x" * 200]


def some(rng, **choices):
    """Each key one time in four."""
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.25}


def metric(rng):
    kind = rng.choice(["rate", "rate", "mean", "count"])
    prior = {"alpha": rng.choice(MAGNITUDES), "beta": rng.choice(MAGNITUDES)}
    own = {"rate": {"prior": [prior]}, "count": {"model": ["poisson"]}}.get(kind, {})
    value = rng.choice([-1e300, -1e15, -3, 0, *MAGNITUDES, 1e300])
    return {"type": kind} | some(rng, better=["lower"], min_effect=SHARES, value=[value], **own)


def total(rng, kind, size, level):
    """Mostly near the other arms', so that verdicts of every kind come up."""
    level = (
        level * (1 + rng.gauss(0, 3) / size**0.5) if rng.random() < 0.8 else rng.choice([0, 1e9])
    )
    if kind["type"] == "rate":
        return min(size, round(abs(level) * size))
    if kind.get("model"):
        return min(10**15, round(abs(level) * size))
    sd = rng.choice([0, abs(level), abs(level), *MAGNITUDES, 1e30])
    return {"mean": abs(level) if kind["type"] == "count" else level, "sd": sd}


def definition(rng):
    arms, usual = rng.sample(NAMES, rng.choice([1, 2, 2, 2, 2, 3, 3, 5])), rng.choice(SIZES)
    metrics = {name: metric(rng) for name in ("sales", "quits")[: rng.choice([1, 1, 2])]}
    if "quits" in metrics:
        metrics["quits"] |= some(rng, guardrail=SHARES)
    variants = {arm: {"size": usual if rng.random() < 0.85 else rng.choice(SIZES)} for arm in arms}
    for name, kind in metrics.items():
        levels = [1e-9, 0.02, 0.5, 1] if kind["type"] == "rate" else [-1e29, -5, *MAGNITUDES]
        level = rng.choice(levels)
        for arm in variants.values():
            arm[name] = total(rng, kind, arm["size"], level)
    rule = {"rule": rng.choice(["significance", "expected-loss", "probability"])}
    start = rng.choice([{"control": arms[-1]}, {"baseline": rng.choice(["first", "lowest"])}])
    options = some(
        rng,
        allocation=["uncontrolled", "uncontrolled", {arm: rng.choice(MAGNITUDES) for arm in arms}],
        alpha=SHARES[2:8],
        alternative=["one-sided"],
        correction=["holm", "bonferroni", "none"],
        status=["running"],
        planned_size=SIZES,
        audience=[{"size": rng.choice(SIZES), "per": "month"}],
        decision=[rule | {"threshold": rng.choice(SHARES)} | some(rng, above_mean_lift=[True])],
        date=["0001-01-01", "9999-12-31"],
        tags=[NAMES],
    )
    return {"title": "Any", "variants": variants, "metrics": metrics} | start | options


def spoil(rng, keys):
    """One value, at any depth, turns to nonsense or moves to another key."""
    key = rng.choice(list(keys))
    if isinstance(keys[key], dict) and keys[key] and rng.random() < 0.8:
        spoil(rng, keys[key])
    elif rng.random() < 0.3:
        keys[rng.choice(["", "<<", "data", "type", "prior", "of", "size", "mean"])] = keys.pop(key)
    else:
        keys[key] = json.loads(json.dumps(rng.choice(NONSENSE)))


def check(project, seed):
    """Whether it gave a report."""
    rng = random.Random(seed)
    keys = definition(rng)
    if rng.random() < 0.25:
        spoil(rng, keys)
    front = f"---\n{json.dumps(keys, indent=1)}\n---\n"
    project.write("content/experiments/any.md", front)
    try:
        project.build()
    except ProblemError as error:
        problems = error.problems
    else:
        problems = None
    if problems is not None:
        assert problems
        assert all(p.file and p.line and p.remedy and len(p.cause) > 10 for p in problems), front
        return False
    fresh = snapshot(project.site / "experiments/any")
    for name, content in fresh.items():
        if not name.endswith(".png"):
            assert not re.search(rb"(?<![\w/+])(nan|inf|NaN|Infinity)\b", content), (name, front)
    (project.site / "experiments/any/index.html").unlink()
    project.build()  # from the cached result
    assert snapshot(project.site / "experiments/any") == fresh, front
    return True


@pytest.mark.filterwarnings("error")
def test_any_typed_definition(tmp_path):
    project = Project(tmp_path)
    reports = [check(project, seed) for seed in range(80)]
    assert 0.4 < sum(reports) / len(reports) < 0.9


@pytest.mark.filterwarnings("error")
def test_a_prior_that_leaves_no_doubt(project):
    keys = """
control: a
variants: {a: {size: 1, sales: 0}, b: {size: 1, sales: 1}, c: {size: 1, sales: 1}}
metrics: {sales: {type: rate, prior: {alpha: 1e15, beta: 0.001}}}
decision: {rule: expected-loss, threshold: 0.05}
"""
    project.write("content/experiments/any.md", f"---{keys}---\n")
    # Every rate is taken to be 100%, which meets the rule, but three units decide nothing.
    assert project.build().pages[0].decision == "inconclusive"
