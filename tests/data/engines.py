"""Experiments that a database must summarise exactly as it would a file."""

import re
import socket
import traceback
import tracemalloc
from datetime import datetime
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy

from generator.problems import ProblemError
from tests.data import event_logs
from tests.data.reading import SHOP_METRICS, as_csv, counts, shop_events

VARIABLE = "LIFTLOG_TEST_DATABASE"
PASSWORD = "hunter2secret"
SIMPLE = "data: {SOURCE, variant: arm, unit_id: none}\nmetrics: {spend: {type: mean}}"
EVENTS = [
    row
    | {
        "test": f"t{n % 3}",
        "account": int(row["user_id"][1:]) % 120,
        "whale": 9e4 if n == 7 else row["spend"],
    }
    for n, row in enumerate(shop_events(900))
]
TOTALS = [
    {
        "arm": arm,
        "day": f"{day}/3/2026",
        "Site Visitors": 1000 + 7 * day % 5,
        "sales": day,
        "note": "ok",
    }
    for day in range(10, 15)
    for arm in ("B", "A", "Total")
]
# What engines disagree on: zeros, NULLs, decimals, booleans, long ids, dates and offsets.
AWKWARD = [
    {
        "id": Decimal(2**60 + n // 2),
        "arm": "AB"[n // 2 % 2],
        "note": ['a "b",\r\nc', "ü\\", None][n // 2 % 3],
        "spend": Decimal(0) if n % 3 else Decimal(n * 1001) / 1000,
        "items": None if n % 50 == 0 else n % 4,
        "late": None if n < 2100 else n % 5 == 0,
        "seen": datetime.fromisoformat(f"2026-03-0{1 + n % 7} 20:00:00-08:00"),
        "day": datetime(2026, 3, 1 + n % 5).date(),
    }
    for n in range(2400)
]
AWKWARD_METRICS = """
segments: note
metrics: {spend: {type: mean}, items: {type: count}, late: {type: rate, blank: missing}}"""
AWKWARD_CASES = pytest.mark.parametrize(
    "text",
    [
        f"data: {{SOURCE, variant: arm, unit_id: id, date: {date}}}{AWKWARD_METRICS}"
        for date in ("seen", "day")
    ],
    ids=["offsets", "dates"],
)
EXPOSURES, ORDERS = event_logs.shop(150)
VISITS = [
    {"who": f"{user}.0", "seen": seen}
    for n, (user, at) in enumerate(zip(ORDERS["user"], ORDERS["at"], strict=True))
    for seen in [
        (
            f"{at:%Y-%m-%dT%H:%M:%S}.5-08:00",
            f"{at:%d/%m/%Y %I:%M %p}",
            f"{at.timestamp():.0f}",
            f"{at:%Y-%m-%d}",
            None,
        )[n % 5]
    ]
]
LOGS = {"orders": ORDERS.to_dict("records"), "visits": VISITS}
TABLES = {"events": EVENTS, "totals": TOTALS, "exposures": EXPOSURES.to_dict("records"), **LOGS}
CASES = pytest.mark.parametrize(
    ("table", "text"),
    [
        ("events", "data: {SOURCE, variant: arm, unit_id: none}" + SHOP_METRICS),
        (
            "events",
            """segments: country
data: {SOURCE, variant: arm, unit_id: user_id, cluster: none, date: day,
  where: "spend < 200 AND arm LIKE '%'"}"""
            + SHOP_METRICS,
        ),
        (
            "events",
            """collection: {id: test, traits: {rich: spend > 300}}
data: {SOURCE, variant: arm, unit_id: user_id, cluster: none, keep: {country: [uk, US]}}
metrics: {british: {type: rate, column: country, success: UK}, spend: {type: mean, cap: 0.9}}""",
        ),
        (
            "totals",
            """baseline: first
data: {SOURCE, variant: arm, size: site visitors, date: day, cumulative: false}
metrics: {sales: {type: rate}}""",
        ),
        (
            "events",
            """data: {SOURCE, variant: arm, unit_id: user_id, cluster: none}
metrics:
  visits: {type: mean, missing: [4, unknown], blank: missing}
  spend: {type: mean, missing: 0}
  before: {type: mean, percent: true, blank: zero, per_unit: mean}""",
        ),
        (
            "events",
            """phases: [{from: 2026-03-01}, {from: 2026-03-04}]
strata: country
data: {SOURCE, variant: arm, unit_id: user_id, cluster: account, date: day}
metrics:
  whale: {type: mean}
  spend: {type: mean, cap: 0.95, covariate: before}
  per_visit: {type: ratio, numerator: whale, denominator: visits, guardrail: 0.1}""",
        ),
        (
            "events",
            """collection: {id: test}
data: {SOURCE, variant: arm, unit_id: none, cluster: none, categories: visits}
metrics:
  clock: {type: mean, covariate: [before, country, bought, visits]}
  spend: {type: mean, covariate: [whale, country]}""",
        ),
        (
            "exposures",
            f"""segments: country
data: {{SOURCE, variant: arm, unit_id: user, date: seen, time_zone: UTC, events: {{
  orders: {{LOG orders, date: at, where: amount > 9}},
  visits: {{LOG visits, date: seen, unit_id: who}}}}}}
{event_logs.METRICS}  visits: {{type: count, from: visits, within: 60 hours, lookback: 1 week}}""",
        ),
    ],
    ids=["rows", "units", "collection", "totals", "codes", "clusters", "covariates", "logs"],
)


def in_database(text, query):
    text = text.replace("LOG orders", "table: orders").replace("LOG ", "path: ")
    return text.replace("SOURCE", f'database: {VARIABLE}, query: "{query}"')


_FROM_CSV = {}


def from_csv(folder, rows, text):
    """Every engine is held to the same files, so each is summarised only once."""
    for name in re.findall(r"LOG (\w+)", text):
        folder.write(f"{name}.csv", as_csv(LOGS[name]))
        text = text.replace(f"LOG {name}", f"path: {name}.csv")
    case = (text.replace("SOURCE", "path: data.csv"), as_csv(rows))
    if case not in _FROM_CSV:
        _FROM_CSV[case] = folder.read(*case)
    return _FROM_CSV[case]


def fill(url, late="BOOLEAN"):
    """Makes every table. The awkward time is stored as text, since no engine keeps an offset."""
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    for name, rows in TABLES.items():
        pd.DataFrame(rows).to_sql(name, engine, index=False)
    columns = f"""id DECIMAL(20, 0), arm CHAR(3), note TEXT, spend DECIMAL(30, 3), items INTEGER,
        late {late}, seen TEXT, day DATE"""
    rows = [row | {key: str(row[key]) for key in ("id", "spend", "seen", "day")} for row in AWKWARD]
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE awkward ({columns})")
        table = sqlalchemy.table("awkward", *map(sqlalchemy.column, rows[0]))
        connection.execute(table.insert(), rows)
    return engine


def assert_same_as_file(folder, table, text):
    expected = from_csv(folder, (TABLES | {"awkward": AWKWARD})[table], text)
    assert folder.read(in_database(text, f"SELECT * FROM {table}")) == expected


class SameAsFiles:
    """The tests that every engine inherits. Its module's `database` fixture sets the variable."""

    @CASES
    def test_summaries(self, folder, database, table, text):
        assert_same_as_file(folder, table, text)

    @AWKWARD_CASES
    def test_awkward_values(self, folder, database, text):
        assert_same_as_file(folder, "awkward", text)


def assert_rows_are_streamed(folder, query):
    """The query gives `{}` rows, numbered from 1 in `spend`, each with 500 characters more."""
    folder.read(in_database(SIMPLE, query.format(10)))  # imports
    tracemalloc.start()
    try:
        evidence = folder.read(in_database(SIMPLE, query.format(40_000)))  # 20 MB of text
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert counts(evidence, "spend")["1"] == (20_000, 20_000**2)
    assert peak < 6e6


def traceback_of(folder, query):
    """All that Python could show of the query's refusal."""
    with pytest.raises(ProblemError) as caught:
        folder.read(in_database(SIMPLE, query))
    return "".join(traceback.format_exception(caught.value))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
