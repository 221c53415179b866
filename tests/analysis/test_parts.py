"""Segments are computed together on arrays, and must each come out as they would alone."""

import msgspec
import numpy as np
import pandas as pd
import pytest

import generator
from generator.analysis import segments
from generator.analysis.inference import Inference
from generator.analysis.parts import Parts

METRICS = {
    "bought": {"type": "rate"},
    "adjusted": {"type": "rate", "column": "bought", "covariate": "before"},
    "spend": {"type": "mean", "better": "lower"},
    "change": {"type": "mean"},
    "visits": {"type": "count", "model": "poisson"},
    "median": {"type": "quantile", "q": 0.5, "column": "before"},
}


def untidy_rows():
    """Segments with no events, nothing but events, heavy skew, uneven arms and a missing arm."""
    random, frames = np.random.default_rng(3), []
    for place, rate in enumerate([0, 0.003, 0.05, 0.4, 0.98, 1]):
        for arm, size, lift in [("control", 900, 1), ("b", 40 * place, 1), ("c", 700, 0.5)]:
            bought = random.random(size) < rate * lift
            columns = {
                "bought": bought.astype(int),
                "before": bought + random.normal(3, 1, size),
                "spend": bought * random.lognormal(2, 1.5, size),
                "change": random.normal(place / 20, 1, size),
                "visits": random.poisson(3 * rate * lift, size),
            }
            frames.append(pd.DataFrame({"arm": arm, "place": f"p{place}", **columns}))
    return pd.concat(frames)


def leaves(value):
    if not isinstance(value, dict | list | tuple):
        return [value]
    return [
        leaf
        for own in (value.items() if isinstance(value, dict) else value)
        for leaf in leaves(own)
    ]


@pytest.mark.parametrize(
    "settings", [{}, {"alternative": "one-sided", "correction": "holm"}, {"status": "running"}]
)
def test_each_part_has_the_effects_that_it_has_alone(monkeypatch, settings):
    together, alone = [], []

    def recorded(inferences):
        for own in inferences:
            fresh = Inference(own.metric, own.model, [own.control, *own.treatments], own.criterion)
            alone.append({arm: fresh.effect(arm) for arm in own.treatments})
        together.extend((parts := Parts(inferences)).effects())
        return parts

    monkeypatch.setattr("generator.analysis.parts._FEW", 0)
    monkeypatch.setattr(segments, "Parts", recorded)
    design = {"data": {"variant": "arm"}, "metrics": METRICS, "segments": ["place"]}
    generator.analyze(design | settings, data=untidy_rows())
    found, expected = (leaves(msgspec.to_builtins(each)) for each in (together, alone))
    assert {"better", "worse", "unclear", "unavailable"} <= set(expected)
    assert found == [pytest.approx(x, rel=1e-9) if isinstance(x, float) else x for x in expected]
