"""`liftlog analyze` on large files: `python -m tests.benchmarks.big_data [--scale 0.1]`."""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.timing import LIFTLOG, compare, run

# Written in a process of its own: a child's peak memory starts from its parent's.
WRITE = """
import sys, duckdb
file, rows, users = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
duckdb.execute("CREATE MACRO uniform(i, salt) AS (hash(i * 8 + salt) % 1000000007) / 1000000007")
duckdb.execute(f'''COPY (
    SELECT user_id, if(uniform(user_id, 0) < 0.5, 'control', 'treatment') AS variant,
        CAST(uniform(i, 1) < 0.1 AS INTEGER) AS converted,
        round(before / 2 - 20 * ln(1 - uniform(i, 2)), 2) AS revenue, before
    FROM (SELECT i, i * 7919 % {users} AS user_id,
        round(-30 * ln(1 - uniform(user_id, 3)), 2) AS before FROM range({rows}) AS numbers(i))
) TO '{file}' ''')
"""
AS_EXPORTED = """
import duckdb
duckdb.execute('''COPY (SELECT md5(user_id::VARCHAR)::UUID AS user_id,
    DATE '2026-03-01' + to_seconds(hash(user_id, 1) % (28 * 86400)) AS seen,
    ['ios', 'android', 'web'][1 + (hash(user_id, 2) % 3)::INT] AS device, * EXCLUDE user_id
    FROM 'users.csv') TO 'export.csv' ''')
"""
WRITE_LOG = """
import sys, duckdb
events, users = int(sys.argv[1]), int(sys.argv[2])
duckdb.execute("CREATE MACRO uniform(i, salt) AS (hash(i * 8 + salt) % 1000000007) / 1000000007")
duckdb.execute("CREATE MACRO moment(days) AS DATE '2026-03-01' + to_seconds(days * 86400)")
duckdb.execute(f'''COPY (SELECT md5(i::VARCHAR)::UUID AS user_id,
    moment(28 * uniform(i, 1)) AS seen,
    if(uniform(i, 0) < 0.5, 'control', 'treatment') AS variant FROM range({users}) AS numbers(i)
) TO 'exposures.csv' ''')
duckdb.execute(f'''COPY (SELECT md5((hash(i) % {users})::VARCHAR)::UUID AS user_id,
    moment(56 * uniform(i, 2) - 28) AS ordered, round(-20 * ln(1 - uniform(i, 3)), 2) AS amount
    FROM range({events}) AS numbers(i)) TO 'orders.csv' ''')
"""
WITH_LOG = """---
title: Large
data:
  path: exposures.csv
  variant: variant
  unit_id: user_id
  date: seen
  events: {orders: {path: orders.csv, date: ordered}}
metrics:
  spend: {type: mean, from: orders, column: amount, within: 7 days, lookback: 28 days}
  bought: {type: rate, from: orders, within: 7 days}
  returned: {type: rate, from: orders, after: 7 days, within: 14 days}
---
"""
TEA_TASTING = """
import sys, polars, tea_tasting as tt
metrics = {"converted": tt.Proportion("converted"), "revenue": tt.Mean("revenue", "before")}
rows, column = polars.read_csv(sys.argv[1]), polars.col
if sys.argv[2:]:
    rows = rows.group_by("user_id").agg(
        column("variant", "before").first(), column("converted").max(), column("revenue").sum())
print(tt.Experiment(metrics).analyze(rows)["revenue"].effect_size)
"""
# The least that the work can take on DuckDB: liftlog's imports and plain sums, with no check.
FLOOR = """
import sys, duckdb, pydantic.main, scipy.special
rows = f"read_csv('{sys.argv[1]}', all_varchar = true)"
arm = "variant = 'control'"
values = {"c": "converted::DOUBLE", "y": "revenue::DOUBLE", "x": "before::DOUBLE"}
if sys.argv[2:]:
    arm, rows = f"min({arm})", f"{rows} GROUP BY hash(user_id)"
    values = {name: f"{'sum' if name == 'y' else 'max'}({sql})" for name, sql in values.items()}
units = f"SELECT {arm} AS arm, {', '.join(f'{v} AS {k}' for k, v in values.items())} FROM {rows}"
sums = ", ".join(f"sum({term})" for term in ("c", "y", "x", "y * y", "x * x", "x * y"))
duckdb.execute(f"SELECT {sums} FROM ({units}) GROUP BY arm").fetchall()
"""
DEFINITION = """---
title: Large
data: {{path: {file}, variant: variant{more}}}
segments: [{segments}]
metrics:
  converted: {{type: rate}}
  revenue: {{type: mean, covariate: before}}
---
"""


def write(folder, file, rows, users):
    run([sys.executable, "-c", WRITE, file, rows, users], folder)


def middle(command, folder, times):
    return sorted((run(command, folder) for _ in range(times)), key=lambda r: r.seconds)[times // 2]


def analyze(folder, file, more="", times=1, segments=""):
    definition = DEFINITION.format(file=file, more=more, segments=segments)
    (folder / "large.md").write_text(definition, encoding="utf-8")
    return middle([LIFTLOG, "analyze", "large.md", "--json"], folder, times)


def against_tea_tasting(folder, rows, rows_per_user=None, target=1.5):
    write(folder, "users.csv", rows, rows // (rows_per_user or 1))
    ours = analyze(folder, "users.csv", ", unit_id: user_id" * bool(rows_per_user), times=3)
    script = [sys.executable, "-c", TEA_TASTING, "users.csv", *["grouped"] * bool(rows_per_user)]
    theirs = middle(script, folder, 3)
    found = json.loads(ours.output)["metrics"]["revenue"]["comparisons"]["treatment"]["difference"]
    if not math.isclose(found, float(theirs.output), abs_tol=1e-4):
        raise SystemExit(f"The two disagree: {found} and {theirs.output}")
    work = f"{rows:,} CSV rows" + (
        f" with `unit_id`, {rows_per_user} a user" if rows_per_user else ""
    )
    floor = middle([*script[:2], FLOOR, *script[3:]], folder, 3)
    print(f"{work}: bare DuckDB {floor.seconds:.1f} s, {floor.megabytes:.0f} MB")
    compare(work, ours.seconds, theirs.seconds, "tea-tasting on Polars", target)
    print(
        f"{work}: peak memory {ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB", flush=True
    )


def export(folder, rows):
    """A file as a warehouse gives it. The rival makes no segments and no timeline."""
    write(folder, "users.csv", rows, rows)
    run([sys.executable, "-c", AS_EXPORTED], folder)
    keys = ("export.csv", ", unit_id: user_id, date: seen")
    ours = analyze(folder, *keys, times=3, segments="device")
    theirs = middle([sys.executable, "-c", TEA_TASTING, "export.csv", "grouped"], folder, 3)
    work = f"{rows:,} CSV rows with UUIDs, times and a segment column"
    compare(work, ours.seconds, theirs.seconds, "tea-tasting on Polars", 1.5)
    print(f"{work}: peak memory {ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB")
    with (folder / "export.csv").open("a", encoding="utf-8") as file:
        file.write(f"({rows} rows)\n")
    noted = analyze(folder, *keys, segments="device")
    print(f"{work}, and a footnote: {noted.seconds:.1f} s, {noted.megabytes:.0f} MB", flush=True)


def quantiles(folder, rows):
    """Each metric has a column of its own. One row stands for the time of starting up."""
    seconds = []
    for count, size in ((1, 100), (5, rows), (50, rows)):
        columns = ", ".join(f"hash(i * 64 + {n}) % 99991 / 10 AS m{n}" for n in range(count))
        table = (
            f"SELECT if(hash(i) % 2 = 0, 'control', 'new') AS arm, {columns} FROM range({size}) "
            "t(i)"
        )
        run(
            [sys.executable, "-c", f"import duckdb; duckdb.execute(\"COPY ({table}) TO 'q.csv'\")"],
            folder,
        )
        metrics = {f"m{n}": {"type": "quantile", "q": 0.9} for n in range(count)}
        keys = {"data": {"path": "q.csv", "variant": "arm"}, "metrics": metrics}
        (folder / "q.md").write_text(f"---\n{json.dumps(keys)}\n---\n", encoding="utf-8")
        seconds.append(middle([LIFTLOG, "analyze", "q.md", "--json"], folder, 3).seconds)
    few, many = (each - seconds[0] for each in seconds[1:])
    print(f"50 quantile metrics of {rows:,} rows: {many:.1f} s, {many / few:.1f} times 5 of them")


def scaling(folder, work, file, rows, rows_per_user=1, more=""):
    runs = []
    for count in (rows // 10, rows):
        write(folder, file, count, count // rows_per_user)
        runs.append(analyze(folder, file, more))
    report(work, rows, *runs)


def event_log(folder, events):
    runs = []
    (folder / "log.md").write_text(WITH_LOG, encoding="utf-8")
    for count in (events // 10, events):
        run([sys.executable, "-c", WRITE_LOG, count, count // 10], folder)
        runs.append(run([LIFTLOG, "analyze", "log.md", "--json"], folder))
    report("CSV events, against a tenth as many exposures", events, *runs)


def report(work, rows, small, large):
    print(
        f"{rows:,} {work}: {large.seconds:.1f} s, {large.seconds / small.seconds:.1f} times "
        f"a tenth of them; peak memory {large.megabytes:.0f} MB; "
        f"target 1,000 MB, {'met' if large.megabytes <= 1000 else 'MISSED'}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    rows = round(10_000_000 * parser.parse_args().scale)
    with tempfile.TemporaryDirectory() as name:
        folder, by_user = Path(name), ", unit_id: user_id"
        against_tea_tasting(folder, rows)
        against_tea_tasting(folder, rows, rows_per_user=1)
        against_tea_tasting(folder, rows, rows_per_user=5, target=1)
        export(folder, rows)
        quantiles(folder, rows // 50)
        scaling(folder, "CSV rows, one a user, with `unit_id`", "users.csv", rows, 1, by_user)
        scaling(folder, "CSV rows, five a user", "users.csv", rows, 5, by_user)
        scaling(folder, "Parquet rows", "users.parquet", 10 * rows)
        event_log(folder, rows)


if __name__ == "__main__":
    main()
