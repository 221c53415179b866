"""Adjusting for six covariates at two sizes: `python -m tests.benchmarks.covariates [ROWS]`."""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.big_data import report
from tests.benchmarks.timing import LIFTLOG, run

WRITE = """
import sys, duckdb
duckdb.execute("CREATE MACRO uniform(i, salt) AS (hash(i * 8 + salt) % 1000000007) / 1000000007")
duckdb.execute(f'''COPY (
    SELECT if(uniform(i, 0) < 0.5, 'control', 'treatment') AS variant,
        round(before / 2 + visits + place % 7 + 5 * tier - 20 * ln(1 - uniform(i, 1)), 2) AS spend,
        if(uniform(i, 2) < 0.9, before, NULL) AS before, visits, i % 900 AS tenure,
        uniform(i, 7) < 0.3 AS member, 'c' || place AS country, 'p' || tier AS plan
    FROM (SELECT i, round(-30 * ln(1 - uniform(i, 3)), 2) AS before,
        floor(20 * uniform(i, 4)) AS visits, floor(150 * uniform(i, 5) ** 2)::INT AS place,
        floor(4 * uniform(i, 6))::INT AS tier FROM range({int(sys.argv[1])}) AS numbers(i))
) TO 'users.csv' ''')
"""
DEFINITION = """---
title: Adjusted
data: {path: users.csv, variant: variant, cluster: none}
metrics:
  spend: {type: mean, covariate: [before, visits, tenure, member, country, plan]}
---
"""


def main(rows="10000000"):
    runs = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "adjusted.md").write_text(DEFINITION, encoding="utf-8")
        for count in (int(rows) // 10, int(rows)):
            run([sys.executable, "-c", WRITE, count], folder)
            runs.append(run([LIFTLOG, "analyze", "adjusted.md", "--json"], folder))
    if not json.loads(runs[-1].output)["metrics"]["spend"].get("variance_saved"):
        raise SystemExit("Nothing was adjusted.")
    report("CSV rows with six covariates, one of 150 categories", int(rows), *runs)


if __name__ == "__main__":
    main(*sys.argv[1:])
