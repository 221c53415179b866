"""A site with a report of every verdict, metric type, design and fault, for reading.

python -m tests.gallery FOLDER    # then open FOLDER/site/experiments/index.html
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tests.projects import COLLECTION, Project, collection_rows

SALES = {"sales": {"type": "rate", "label": "sales rate"}}
SPEND = {"spend": {"type": "mean", "label": "spending per user", "unit": "£"}}
LOAD = {"load": {"type": "mean", "label": "load time", "unit": "ms", "better": "lower"}}
GUARDED = SALES | {"load": LOAD["load"] | {"guardrail": 0.05}}
NO_WORSE = {"sales": SALES["sales"] | {"margin": 0.08}}
UNLABELLED = {"improved": {"type": "rate"}}
MONTHLY = {"audience": {"size": 200_000, "per": "month"}}
DAILY = {"size": "users", "date": "day", "cumulative": False}
CLEAR, CLOSE = ((300, 12_000), (380, 12_000)), ((300, 12_000), (336, 12_000))
LEVEL, LOSS = ((300, 12_000), (304, 12_000)), ((380, 12_000), (300, 12_000))
UNEVEN_MEMBER = "uneven,5000,100\nuneven,6000,130\n"
NAMES = ("Old", "New", "Newer", "Newest")


def counts(*arms, metrics=SALES, **keys):
    """Typed totals: each arm's (sales, users), and perhaps its mean load time."""
    variants = {
        name: {"size": size, "sales": sales}
        | ({"load": {"mean": load[0], "sd": 150}} if load else {})
        for name, (sales, size, *load) in zip(NAMES, arms, strict=False)
    }
    return {"variants": variants, "metrics": metrics, **keys}


def spreads(metrics, old, new, size=20_000, **keys):
    (name,) = metrics
    variants = {"Old": {"size": size, name: old}, "New": {"size": size, name: new}}
    return {"variants": variants, "metrics": metrics, **keys}


def table(rows, data=None, metrics=SALES, **keys):
    return {"rows": rows, "data": data or {}, "metrics": metrics, **keys}


def groups(column, *rows):
    """Each row is a group's name, then (sales, users) of each arm."""
    flat = [
        (group, arm, *each) for group, *arms in rows for arm, each in zip(NAMES, arms, strict=False)
    ]
    return pd.DataFrame(flat, columns=[column, "arm", "sales", "users"])


def days(arms_on, count=14):
    return groups("day", *((f"2026-03-{day:02}", *arms_on(day)) for day in range(1, count + 1)))


def users(lift=1.08, size=3000):
    random = np.random.default_rng(0)
    arm, before = np.tile(["Old", "New"], size), random.gamma(6, 5, 2 * size)
    gain = np.where(arm == "New", lift, 1)
    columns = {
        "arm": arm,
        "before": before,
        "spend": (0.5 * before + random.gamma(6, 2, 2 * size)) * gain,
        "visits": 1 + random.poisson(2 * gain),
        "load": random.lognormal(6, 0.4, 2 * size) / gain,
    }
    return pd.DataFrame(columns).round(2)


def _logs():
    """Who saw what, and their orders. The last to come are still within their window."""
    ids = np.arange(4000)
    seen = pd.Timestamp("2026-03-01") + pd.to_timedelta(ids // 2 * 20, unit="min")
    exposures = pd.DataFrame({"user": ids, "arm": np.tile(["Old", "New"], 2000), "seen": seen})
    orders = exposures[(ids // 2 % 100 < 10 + 4 * (ids % 2)) & (seen < "2026-03-27")]
    return exposures, orders[["user"]].assign(ordered=orders.seen + pd.Timedelta(hours=30))


def _changed(rows, column, where, value):
    return rows.assign(**{column: rows[column].mask(where(rows), value)})


def _ramp(day):
    return ((54, 1800), (8, 200)) if day < 8 else ((60, 1000), (76, 1000))


def _drift(day):
    return ((21, 1025), (20, 975)) if day < 8 else ((585, 975), (615, 1025))


def _steady(gain):
    return days(lambda day: ((50 + day * 7 % 11, 1000 + day), (50 + gain + day * 5 % 13, 1010)))


def _verdicts():
    worth = {"sales": SALES["sales"] | {"value": 42, "unit": "$"}}
    life = {"owner": "Checkout team", "hypothesis": "A shorter form puts fewer people off."}
    three = (*CLEAR, (372, 12_000))
    return {
        "ship": counts(*CLEAR, metrics=worth, **MONTHLY, **life),
        "promising": counts(*CLOSE),
        "inconclusive": counts(*LEVEL, **MONTHLY),
        "keep-control": counts(*LOSS, **MONTHLY),
        "large-lift": counts((20, 2000), (72, 2000)),
        "noisy-win": counts((30, 2000), (52, 2000)),
        "no-events": counts((0, 500), (0, 500)),
        "few-events": counts((1, 1900), (1, 100), allocation={"Old": 95, "New": 5}),
        "too-small": counts(
            (50_000, 500_000),
            (50_900, 500_000),
            metrics={"sales": SALES["sales"] | {"min_effect": 0.05}},
        ),
        "guardrail-cleared": counts((*CLEAR[0], 400), (*CLEAR[1], 401), metrics=GUARDED),
        "guardrail-unresolved": counts((*CLEAR[0], 400), (*CLEAR[1], 420), metrics=GUARDED),
        "guardrail-broken": counts((*CLEAR[0], 400), (*CLEAR[1], 450), metrics=GUARDED),
        "rival-broke-guardrail": counts(
            (*CLEAR[0], 400), (*CLEAR[1], 401), (400, 12_000, 450), metrics=GUARDED
        ),
        "three-arms": counts(*three, **MONTHLY),
        "holm": counts(*three, correction="holm"),
        "baseline": counts(*three, (310, 12_000), baseline="lowest"),
        "one-sided": counts(*LOSS, alternative="one-sided"),
        "probability-rule": counts(*CLOSE, decision={"rule": "probability", "threshold": 0.9}),
        "safe-to-ship": counts((3000, 30_000), (2990, 30_000), metrics=NO_WORSE, **MONTHLY),
        "margin-unresolved": counts(*LEVEL, metrics=NO_WORSE),
        "margin-broken": counts((3000, 30_000), (2500, 30_000), metrics=NO_WORSE),
        "margin-three-arms": counts(
            *((sales, 30_000) for sales in (3000, 2990, 2800)), metrics=NO_WORSE
        ),
        "planned": {
            "status": "planned",
            "variants": ["Old", "New"],
            "metrics": GUARDED,
            "plan": {"rate": 0.04, "lift": 0.1, "daily": 8000},
            **life,
        },
        "planned-margin": {
            "status": "planned",
            "variants": ["Old", "New", "Newer"],
            "metrics": {"renewed": {"type": "rate", "margin": 0.05}},
            "plan": {"rate": 0.4},
        },
        "planned-unsized": {"status": "planned", "variants": ["Old", "New"], "metrics": SPEND},
        "loss-rule": counts(*CLOSE, decision={"rule": "expected-loss", "threshold": 0.0005}),
        "close-rivals": {
            "metrics": SALES,
            "variants": {
                arm: {"size": 12_000, "sales": sales}
                for arm, sales in zip(
                    ["Old", *"ABCDEF"], (300, 360, 365, 370, 385, 390, 395), strict=True
                )
            },
        },
        "running-one-short": counts(*LEVEL, status="running", planned_size=24_001),
        "running-win": table(_steady(20), DAILY, status="running"),
        "running-harm": counts(*LEVEL, (190, 12_000), status="running"),
        "kept": counts(*LEVEL, decided={"arm": "Old"}, learned="The form is not the obstacle."),
        "running": table(_steady(2), DAILY, status="running", planned_size=60_000),
        "stopped-early": table(_steady(20), DAILY, planned_size=60_000),
        "decided": counts(*CLEAR, decided={"arm": "New", "date": "2026-03-20"}, **life),
        "overruled": counts(*LOSS, decided={"arm": "New", "why": "The old form had to go."}),
    }


def _metric_types():
    basket = {"basket": {"type": "mean", "label": "basket size", "unit": "$"}}
    depth = {"depth": {"type": "mean", "label": "scroll depth", "unit": "%"}}
    ratio = {"type": "ratio", "numerator": "spend", "denominator": "visits", "unit": "£"}
    clicks = {"Old": (400, 2000), "New": (480, 2050)}
    return {
        "mean": table(users(), metrics=SPEND, **MONTHLY),
        "adjusted": table(
            users(), metrics={"spend": SPEND["spend"] | {"covariate": "before", "cap": 0.99}}
        ),
        "count": table(users(), metrics={"visits": {"type": "count"}}, **MONTHLY),
        "poisson": spreads({"calls": {"type": "count", "model": "poisson"}}, 900, 1040),
        "ratio": table(users(), metrics={"spend_per_visit": ratio}, **MONTHLY),
        "quantile": table(users(), metrics={"load": LOAD["load"] | {"type": "quantile", "q": 0.9}}),
        "several-metrics": table(
            users(), metrics=SPEND | {"visits": {"type": "count", "better": "lower"}} | LOAD
        ),
        "basket": spreads(
            basket, *({"mean": mean, "sd": 20, "size": 1000} for mean in (50, 55)), **MONTHLY
        ),
        "percentage": spreads(depth, {"mean": 60, "sd": 25}, {"mean": 64, "sd": 25}, **MONTHLY),
        "rounding": spreads(SPEND, {"mean": 40.276, "sd": 60}, {"mean": 43.364, "sd": 60}),
        "negative": spreads(SPEND, {"mean": -10, "sd": 20}, {"mean": -5, "sd": 20}, size=400),
        "negative-guarded": {
            "variants": {
                arm: {"size": 400, "spend": {"mean": spend, "sd": 9}}
                | {name: {"mean": score, "sd": 9} for name in ("NPS", "mood")}
                for arm, spend, score in (("Old", -3, -1), ("New", 1, -6))
            },
            "metrics": SPEND
            | {name: {"type": "mean", "guardrail": 0.1} for name in ("NPS", "mood")},
        },
        "funnel": {
            "units": "impressions",
            "variants": {
                arm: {"size": 90_000, "sales": sales, "Clicks": of}
                for arm, (sales, of) in clicks.items()
            },
            "metrics": {"sales": SALES["sales"] | {"of": "Clicks"}},
            **MONTHLY,
        },
        "unlabelled": spreads(UNLABELLED, 36, 76, size=200),
        "unlabelled-margin": spreads({"improved": {"type": "rate", "margin": 0.1}}, 4000, 3950),
        "unlabelled-arms": {
            "baseline": "first",
            "status": "running",
            "variants": {
                arm: {"size": 2000, "improved": improved}
                for arm, improved in zip(NAMES, (400, 410, 250), strict=False)
            },
            "metrics": UNLABELLED,
        },
    }


def _designs():
    phases = [
        {"from": "2026-03-01", "allocation": {"Old": 90, "New": 10}},
        {"from": "2026-03-08", "allocation": {"Old": 50, "New": 50}},
    ]
    devices = groups(
        "device_type",
        ("Phone", (600, 12_000), (840, 12_000)),
        ("Desktop", (500, 8000), (510, 8000)),
        ("Tablet", (240, 3000), (170, 3000)),
    )
    alike = groups("country", ("France", *CLEAR), ("Spain", (310, 12_000), (375, 12_000)))
    sized = {"size": "users"}
    fading = days(lambda day: ((500, 10_000), (700 - 14 * day, 10_000)))
    slogans = {
        f"Free delivery on every order over £{10 + 5 * place}, this week only": sales
        for place, sales in enumerate((310, 290, 345, 1100, 275, 330, 360, 300))
    }
    many = {
        name: {"size": 12_000, "sales": sales} for name, sales in ({"Old": 300} | slogans).items()
    }
    orders = {"orders": {"path": "orders.csv", "date": "ordered"}}
    logged = {"unit_id": "user", "date": "seen", "events": orders}
    week = {"sales": SALES["sales"] | {"from": "orders", "within": "7 days"}}
    month = {"repeat": week["sales"] | {"label": "monthly sales", "within": "30 days"}}
    return {
        "events": table(_logs()[0], logged, metrics=week | month, **MONTHLY),
        "waiting": table(_logs()[0], logged, metrics=month, status="running"),
        "locked": counts(*CLEAR),
        "locked-changed": counts(*CLOSE, alpha=0.2),
        "many-arms": {"variants": many, "metrics": SALES},
        "fading": table(fading, DAILY),
        "phases": table(days(_ramp), DAILY, phases=phases),
        "strata": table(alike, sized, strata=["country"]),
        "clusters": table(
            users().assign(shop=np.arange(6000) % 120), {"cluster": "shop"}, metrics=SPEND
        ),
        "uncontrolled": table(_steady(12), DAILY, allocation="uncontrolled", **MONTHLY),
        "harmed-segment": table(devices, sized, segments=["device_type"]),
        "like-segments": table(
            alike, sized, segments=["country"], segment_labels={"Country": "market"}
        ),
    }


def _faults():
    """Each is named after its status and its check."""
    adjusted = {"spend": SPEND["spend"] | {"covariate": "before"}}
    uneven = ((300, 10_000), (390, 11_000))
    crossed = users().assign(user=[*range(5700), *range(1, 301)])
    lopsided = groups(
        "country", ("France", (80, 8000), (16, 2000)), ("Spain", (400, 2000), (1280, 8000))
    )
    moved = users().assign(before=lambda rows: rows.before.mask(rows.arm == "New", rows.before - 2))
    bots = _changed(users(0.96), "spend", lambda rows: (rows.index < 12) & (rows.arm == "New"), 9e3)
    blanks = _changed(users(1), "spend", lambda rows: (rows.arm == "New") & (rows.spend < 20), None)
    return {
        "failed-sample-ratio": counts(*uneven),
        "failed-crossover": table(crossed, {"unit_id": "user"}, metrics=SPEND),
        "failed-split-over-time": table(days(_ramp), DAILY),
        "failed-split-by-segment": table(lopsided, {"size": "users"}, segments=["country"]),
        "failed-balance": table(moved, metrics=adjusted),
        "warning-split-over-time": table(days(_drift), DAILY),
        "warning-split-by-segment": table(
            lopsided, {"size": "users"}, segments=["country"], allocation="uncontrolled"
        ),
        "warning-missing-values": table(
            blanks, metrics={"spend": SPEND["spend"] | {"blank": "missing"}}
        ),
        "warning-outliers": table(bots, metrics=SPEND),
        "warning-cut-file": table(
            "arm,sales,users\nOld,3,12000\nNew,4,12000\nNewer,3,120",
            {"size": "users"},
            allocation={"Old": 100, "New": 100, "Newer": 1},
        ),
        "warning-surprising-lift": counts((100, 12_000), (900, 12_000)),
        "warning-uncontrolled": counts((300, 10_000), (900, 21_000), allocation="uncontrolled"),
        "waived-sample-ratio": counts(*uneven, waive={"sample_ratio": "Staff were added to New"}),
    }


def write(root):
    """Writes the gallery's project, and gives it with the names of its reports.

    The experiments index is their programme, and `collection` is the overview of two dozen more.
    """
    project, cases = Project(root), _verdicts() | _metric_types() | _designs() | _faults()
    for name, keys in cases.items():
        if (rows := keys.pop("rows", None)) is not None:
            text = rows if isinstance(rows, str) else rows.to_csv(index=False)
            project.write(f"content/experiments/{name}.csv", text)
            keys["data"] = {"path": f"{name}.csv", "variant": "arm", **keys["data"]}
        opening = {"title": name.replace("-", " ").capitalize(), "source": "Made-up numbers"}
        opening |= {} if "baseline" in keys else {"control": "Old"}
        project.write(f"content/experiments/{name}.md", f"---\n{json.dumps(opening | keys)}\n---\n")
    project.write("content/experiments/orders.csv", _logs()[1].to_csv(index=False))
    lock = {"version": 1, "date": "2026-02-20", "earlier": [], "size": 0, "arms": ["Old", "New"]}
    lock["settings"] = {"alpha": 0.05, "control": "Old", "metrics": SALES}
    for name in ("locked", "locked-changed"):
        project.write(f"content/experiments/{name}.lock.json", json.dumps(lock))
    project.write("content/experiments/collection.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(24) + UNEVEN_MEMBER)
    return project, [*cases, *(f"collection/{test}" for test in ("t0", "t5", "uneven"))]


if __name__ == "__main__":
    write(Path(sys.argv[1]).resolve())[0].build()
