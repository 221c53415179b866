"""Each costly feature at two sizes ten times apart, by the command and by the Python API."""

import json
import math
import sys

from tests.benchmarks import sites
from tests.benchmarks.tables import document, write_table
from tests.benchmarks.timing import LIFTLOG, run

ROWS, REPORTS = 3_000_000, 200  # the larger sizes
# As in a notebook: the tables are Polars frames, and reading them is part of the time.
API = """
import json, sys, polars, generator
keys = json.loads(sys.argv[1])
users = polars.read_csv(keys["data"].pop("path"))
logs = keys["data"].get("events", {})
events = {name: polars.read_csv(log.pop("path")) for name, log in logs.items()}
result = generator.analyze(keys, data=users, events=events)
print(result.metrics["spend"].comparisons["new"].difference)
"""
DATA = {"path": "users.csv", "variant": "arm"}


def features(folder, options):
    for write in (events, covariates, clusters):
        _time_both(folder, write, ROWS, _analyse, options.seed)
    for write in (private_site, programme):
        _time_both(folder, write, REPORTS, _build, options.seed)


def events(folder, rows, seed):
    """events, a tenth as many exposures, three windows and a lookback"""
    users, uuid = rows // 10, "md5(({})::VARCHAR)::UUID".format
    exposures = {"user_id": uuid("i"), "seen": "moment(28 * uniform(i, 1))", "arm": _arm("i")}
    orders = {
        "user_id": uuid(f"pick(i, 2, {users})"),
        "ordered": "moment(56 * uniform(i, 3) - 28)",
        "paid": "amount(i, 4)",
    }
    write_table(folder / "users.csv", users, exposures, seed)
    write_table(folder / "orders.csv", rows, orders, seed)
    log, week = {"path": "orders.csv", "date": "ordered"}, {"from": "orders", "within": "7 days"}
    return {
        "data": DATA | {"unit_id": "user_id", "date": "seen", "events": {"orders": log}},
        "metrics": {
            "spend": week | {"type": "mean", "column": "paid", "lookback": "28 days"},
            "bought": week | {"type": "rate"},
            "returned": week | {"type": "rate", "after": "7 days", "within": "14 days"},
        },
    }


def covariates(folder, rows, seed):
    """rows with six covariates, one of 150 categories"""
    before, visits, tier = "amount(i, 1)", "pick(i, 2, 20)", "pick(i, 3, 4)"
    place = "floor(150 * uniform(i, 4) ** 2)::INT"
    known = {
        "before": f"if(uniform(i, 5) < 0.9, {before}, NULL)",
        "visits": visits,
        "tenure": "i % 900",
        "member": "uniform(i, 6) < 0.3",
        "country": f"'c' || {place}",
        "plan": f"'p' || {tier}",
    }
    spend = f"round({before} / 2 + {visits} + {place} % 7 + 5 * {tier} + amount(i, 7), 2)"
    write_table(folder / "users.csv", rows, {"arm": _arm("i"), "spend": spend} | known, seed)
    return {"data": DATA, "metrics": {"spend": {"type": "mean", "covariate": list(known)}}}


def clusters(folder, rows, seed):
    """users in accounts of 20, with dates and segments"""
    account = f"pick(i, 1, {rows // 20})"
    columns = {
        "account": f"'a' || {account}",
        "arm": _arm(account),
        "day": "DATE '2026-03-01' + pick(i, 2, 28)",
        "device": "['phone', 'tablet', 'desktop'][1 + pick(i, 3, 3)]",
        "spend": f"round(amount(i, 4) + amount({account}, 5), 2)",
        "bought": "(uniform(i, 6) < 0.1)::INT",
    }
    write_table(folder / "users.csv", rows, columns, seed)
    return {
        "data": DATA | {"cluster": "account", "date": "day"},
        "segments": ["device"],
        "metrics": {"spend": {"type": "mean"}, "bought": {"type": "rate"}},
    }


def private_site(folder, count, seed):
    """reports in a private site"""
    project = sites.reports(folder, count, seed)
    project.write("content/site.yaml", "title: Tests\nprivate: true\n")
    return project


def programme(folder, count, seed):
    """launches added up on the programme page"""
    project = sites.reports(folder, count, seed)
    launch = "decided: {arm: Blue, date: 2026-03-20}\naudience: {size: 2000000, per: year}\n"
    for page in (folder / "content/experiments").iterdir():
        _edit(page, "variants:", f"{launch}variants:")
    return project


def _arm(unit):
    return f"if(uniform({unit}, 0) < 0.5, 'control', 'new')"


def _edit(page, old, new):
    page.write_text(page.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


def _analyse(folder, keys):
    (folder / "test.md").write_text(document({"title": "Large"} | keys), encoding="utf-8")
    command = run([LIFTLOG, "analyze", "test.md", "--json"], folder)
    api = run([sys.executable, "-c", API, json.dumps(keys)], folder)
    found = json.loads(command.output)["metrics"]["spend"]["comparisons"]["new"]["difference"]
    if not math.isclose(found, float(api.output), abs_tol=1e-6):
        raise SystemExit(f"The command and the API disagree: {found} and {api.output}")
    return {"`analyze`": command, "Python": api}


def _build(folder, project):
    """The Python API builds no site."""
    cold = run([LIFTLOG, "build"], folder)
    _edit(project.root / "content/experiments/7.md", "sales: ", "sales: 1")
    return {"cold `build`": cold, "one test's totals edited": run([LIFTLOG, "build"], folder)}


def _time_both(folder, write, size, measure, seed):
    folders = {count: folder / f"{write.__name__}{count}" for count in (size // 10, size)}
    small, large = (measure(own, write(own, count, seed)) for count, own in folders.items())
    for way, one in small.items():
        other = large[way]
        print(
            f"| {size:,} {write.__doc__}, {way} | {other.seconds:.1f} s, {other.megabytes:.0f} MB "
            f"| a tenth of them, {one.seconds:.1f} s "
            f"| CPU {other.cpu_seconds:.1f} s and {one.cpu_seconds:.1f} s |",
            flush=True,
        )
