"""Experiments that a database must summarise exactly as it would a file."""

import pytest

from tests.data.reading import SHOP_METRICS, as_csv, shop_events

VARIABLE = "LIFTLOG_TEST_DATABASE"
EVENTS = [row | {"test": f"t{n % 3}"} for n, row in enumerate(shop_events(900))]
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
TABLES = {"events": EVENTS, "totals": TOTALS}
CASES = pytest.mark.parametrize(
    ("table", "text"),
    [
        ("events", "data: {SOURCE, variant: arm, unit_id: none}" + SHOP_METRICS),
        (
            "events",
            """segments: country
data: {SOURCE, variant: arm, unit_id: user_id, date: day, where: "spend < 200 AND arm LIKE '%'"}"""
            + SHOP_METRICS,
        ),
        (
            "events",
            """collection: {id: test, traits: {rich: spend > 300}}
data: {SOURCE, variant: arm, unit_id: user_id, keep: {country: [uk, US]}}
metrics: {british: {type: rate, column: country, success: UK}, spend: {type: mean, cap: 0.9}}""",
        ),
        (
            "totals",
            """baseline: first
data: {SOURCE, variant: arm, size: site visitors, date: day}
metrics: {sales: {type: rate}}""",
        ),
    ],
    ids=["rows", "units", "collection", "totals"],
)


def in_database(text, query):
    return text.replace("SOURCE", f'database: {VARIABLE}, query: "{query}"')


def assert_same_as_file(folder, table, text):
    expected = folder.read(text.replace("SOURCE", "path: data.csv"), as_csv(TABLES[table]))
    assert folder.read(in_database(text, f"SELECT * FROM {table}")) == expected
