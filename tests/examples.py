"""Small experiments for any test to use. Each function gives (design, evidence).

report = analyze(*examples.ship())
for name, example in examples.ALL.items(): ...
"""

import datetime
import math

import numpy as np

from generator.definition.design import Design
from generator.model.summaries import (
    ORDER_STEPS,
    Arm,
    Evidence,
    Look,
    Paired,
    RowCounts,
    Sample,
)


def rates(arms, metric=None, **settings):
    """From {arm: (events, size)}. The first arm is the control unless `baseline` is given."""
    named = {} if "baseline" in settings else {"control": next(iter(arms))}
    metrics = {"purchases": {"type": "rate", "label": "purchases", **(metric or {})}}
    design = Design.model_validate({"metrics": metrics, **named, **settings})
    samples = {arm: Sample(size, float(events)) for arm, (events, size) in arms.items()}
    return design, evidence_of("purchases", samples)


def means(arms, metric=None, **settings):
    """From typed totals, {arm: (mean, sd, size)}."""
    samples = {
        arm: Sample(size, mean * size, sd**2 if size > 1 else None)
        for arm, (mean, sd, size) in arms.items()
    }
    return measured(samples, metric, **settings)


def measured(samples, metric=None, **settings):
    """From {arm: Sample}, as the metric `spend`: a mean unless `metric` says otherwise."""
    named = {} if "baseline" in settings else {"control": next(iter(samples))}
    metrics = {"spend": {"type": "mean", **(metric or {})}}
    design = Design.model_validate({"metrics": metrics, **named, **settings})
    return design, evidence_of("spend", samples)


def evidence_of(metric, samples):
    return Evidence({arm: Arm(sample.size, {metric: sample}) for arm, sample in samples.items()})


def sample_of(values, paired=None, cap=None, q=None):
    """The summary of these rows. `paired` is a covariate or a denominator; `cap` is a value."""
    y, size = np.asarray(values, dtype=float), len(values)
    extras = {}
    if cap is not None:
        extras = {"cap": cap, "uncapped": sample_of(y, paired)}
        y = np.minimum(y, cap)
    dy, dof = y - y.mean(), max(1, size - 1)
    if paired is not None:
        x = np.asarray(paired, dtype=float)
        dx = x - x.mean()
        thirds = (float(each.mean()) for each in (dx * dx * dx, dx * dx * dy, dx * dy * dy))
        extras["paired"] = Paired(
            float(x.sum()), float(dx @ dx) / dof, float(dx @ dy) / dof, *thirds
        )
    if q is not None:
        ordered, spread = np.sort(y), math.sqrt(size * q * (1 - q))
        ranks = {min(size, max(1, round(size * q + 0.5 + step * spread))) for step in ORDER_STEPS}
        extras["order"] = tuple((rank, float(ordered[rank - 1])) for rank in sorted(ranks))
        extras["quantile"] = float(np.quantile(ordered, q))
    variance = float(dy @ dy) / dof if size > 1 else None
    return Sample(size, float(y.sum()), variance, float((dy * dy) @ dy) / size, **extras)


def ship():
    return rates(
        {"Old": (301, 12040), "New": (385, 11987)},
        {"value": 42, "unit": "$"},
        title="Did the new checkout sell more?",
        audience={"size": 200_000, "per": "month"},
    )


def keep_control():
    arms = {"gate_30": (8502, 44700), "gate_40": (8279, 45489)}
    return rates(arms, {"label": "day-7 retention"}, title="Moving the gate", units="players")


def promising():
    arms = {
        "Baseline": (26, 3744),
        "Image 1": (30, 3714),
        "Image 2": (31, 3767),
        "Image 3": (34, 3731),
        "Image 4": (37, 3659),
    }
    settings = {"baseline": "first", "alternative": "one-sided", "units": "impressions"}
    return rates(arms, {"label": "clicks"}, title="Five images", **settings)


def inconclusive():
    return rates({"A": (119, 2980), "B": (124, 3030)}, title="A greener button")


def invalid():
    return rates({"Old": (300, 10_000), "New": (390, 11_000)}, title="A leaky redirect")


def fourteen_arms():
    clicks = (41, 38, 52, 47, 29, 88, 44, 36, 79, 50, 18, 43, 61, 40)
    arms = {chr(65 + i): (count, 3000 + 7 * (i % 5)) for i, count in enumerate(clicks)}
    return rates(arms, {"label": "clicks"}, title="Fourteen headlines", baseline="first")


def lower_is_better():
    arms = {"Old": (412.0, 160.0, 5000), "Cached": (398.5, 151.0, 5020)}
    metric = {"label": "load time", "unit": "ms", "better": "lower"}
    return means(arms, metric, title="Caching the home page")


def no_events():
    return rates({"Old": (0, 500), "New": (0, 500)}, title="Nobody bought")


def withheld():
    arms = {"Old": (1, 1900), "New": (1, 100)}
    return rates(arms, title="A small trial", allocation={"Old": 95, "New": 5})


def negative_means():
    arms = {"Old": (-10.0, 20.0, 400), "New": (-5.0, 20.0, 400)}
    return means(arms, {"label": "margin", "unit": "$"}, title="Losing less")


def opt_in_rule():
    design, evidence = promising()
    rule = {"rule": "probability", "threshold": 0.9, "above_mean_lift": True}
    settings = design.model_dump() | {"baseline": "lowest", "decision": rule}
    return Design.model_validate(settings), evidence


def shop(lift=0.25, slowdown=0.0, users=24_000, **settings):
    """Capped revenue with CUPED, a rate, a ratio and a guardrail; with segments and a timeline."""
    random = np.random.default_rng(7)
    arm, day = random.integers(0, 2, users), random.integers(0, 14, users)
    device = random.choice(["Phone", "Desktop", "Tablet"], users, p=[0.55, 0.35, 0.1])
    keenness = random.gamma(1.0, 0.25, users)
    orders = random.poisson(keenness * (1 + lift * arm))
    revenue = orders * random.lognormal(3.3, 0.6, users)
    before = random.poisson(8 * keenness) * 30.0
    load = random.lognormal(6, 0.4, users) * (1 + slowdown * arm)
    cap = float(np.quantile(revenue[revenue > 0], 0.99))

    def arms(chosen):
        return {
            name: Arm(
                int(rows.sum()),
                {
                    "revenue": sample_of(revenue[rows], before[rows], cap),
                    "bought": Sample(int(rows.sum()), float((orders[rows] > 0).sum())),
                    "order_value": sample_of(revenue[rows], orders[rows]),
                    "load": sample_of(load[rows], q=0.9),
                },
            )
            for name, rows in (("Old", chosen & (arm == 0)), ("New", chosen & (arm == 1)))
        }

    order_value = {"type": "ratio", "numerator": "revenue", "denominator": "orders", "unit": "$"}
    load_time = {"type": "quantile", "q": 0.9, "unit": "ms", "better": "lower", "guardrail": 0.05}
    design = {
        "title": "A shorter checkout",
        "control": "Old",
        "audience": {"size": 500_000, "per": "month"},
        "metrics": {
            "revenue": {"type": "mean", "unit": "$", "cap": 0.99, "covariate": "before"},
            "bought": {"type": "rate", "label": "conversion"},
            "order_value": order_value,
            "load": load_time | {"label": "load time"},
        },
    }
    dates = [datetime.date(2026, 3, 2) + datetime.timedelta(days) for days in range(14)]
    evidence = Evidence(
        arms(day >= 0),
        {"device": {name: arms(device == name) for name in ("Phone", "Desktop", "Tablet")}},
        tuple(Look(date.isoformat(), arms(day <= days)) for days, date in enumerate(dates)),
        RowCounts(read=users + 120, analysed=users, filtered=120),
    )
    return Design.model_validate(design | settings), evidence


def unresolved_guardrail():
    return shop(slowdown=0.05)


def broken_guardrail():
    return shop(slowdown=0.12)


def running():
    return shop(lift=0.03, status="running", planned_size=60_000)


ALL = {
    example.__name__: example
    for example in (
        ship,
        keep_control,
        promising,
        inconclusive,
        invalid,
        fourteen_arms,
        lower_is_better,
        no_events,
        withheld,
        negative_means,
        opt_in_rule,
        shop,
        unresolved_guardrail,
        broken_guardrail,
        running,
    )
}
