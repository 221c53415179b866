"""Simulated tables, and definitions that read them."""

import json
import sys

from tests.benchmarks.timing import run

# In a process of its own: a child's peak memory starts from its parent's.
_WRITE = "import sys, duckdb; duckdb.execute(sys.argv[1])"
_MACROS = """
CREATE MACRO uniform(i, salt) AS hash(({seed}::BIGINT << 40) + i * 1024 + salt)
    % 1000000007 / 1000000007;
CREATE MACRO pick(i, salt, choices) AS floor(choices * uniform(i, salt))::INT;
CREATE MACRO amount(i, salt) AS round(-20 * ln(1 - uniform(i, salt)), 2);
CREATE MACRO moment(days) AS DATE '2026-03-01' + to_seconds(floor(days * 86400));
"""


def write_table(file, rows, columns, seed):
    """`columns` has SQL by name, of the row's number `i`. Each salt gives its own draws."""
    file.parent.mkdir(parents=True, exist_ok=True)
    listed = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    copy = f"COPY (SELECT {listed} FROM range({rows}) AS numbers(i)) TO '{file.name}'"
    run([sys.executable, "-c", _WRITE, _MACROS.format(seed=seed) + copy], file.parent)


def document(keys):
    return f"---\n{json.dumps(keys)}\n---\n"
