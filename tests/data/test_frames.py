import io
import re
import tracemalloc
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from generator.problems import ProblemError
from tests.data.engines import AWKWARD, AWKWARD_CASES, CASES, TABLES, from_csv
from tests.data.reading import counts

LIBRARIES = pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist], ids=["pandas", "polars", "arrow"]
)
CONVERTED = pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("category"),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.table,
        lambda frame: pa.table(frame).to_reader(100),
    ],
    ids=[
        "pandas",
        "nullable",
        "arrow-backed",
        "objects",
        "categories",
        "polars",
        "lazy",
        "arrow",
        "reader",
    ],
)
SIMPLE = "data: {SOURCE, variant: arm}\nmetrics: {spend: {type: mean}}"


def read(folder, text, frame):
    return folder.read(text.replace("SOURCE, ", ""), frame=frame)


def saved(folder, text, frame, **options):
    return folder.read(text.replace("SOURCE", "path: data.csv"), frame.to_csv(**options))


def shop(size=300):
    rng = np.random.default_rng(3)
    return pd.DataFrame(
        {
            "user": np.where(rng.random(size) < 0.02, np.nan, np.arange(size)),
            "arm": pd.Categorical(rng.choice(["A", "B", None], size), ["A", "B", "unused"]),
            "bought": pd.Categorical(rng.choice(["yes", "no"], size)),
            "member": rng.random(size) < 0.5,
            "spend": np.where(rng.random(size) < 0.03, np.nan, rng.integers(0, 40, size) / 4),
            "seen": pd.date_range("2026-03-05", periods=size, freq="h", tz="America/Los_Angeles"),
            "nothing": None,
        }
    )


@LIBRARIES
@CASES
def test_summaries_equal_the_files(folder, make, table, text):
    expected = from_csv(folder, TABLES[table], text)
    assert (
        read(folder, re.sub(r"LOG (\w+)", r"path: \1.csv", text), make(TABLES[table])) == expected
    )


@pytest.mark.parametrize("make", [pd.DataFrame, pa.Table.from_pylist], ids=["pandas", "arrow"])
@AWKWARD_CASES
def test_awkward_values_equal_the_files(folder, make, text):
    assert read(folder, text, make(AWKWARD)) == from_csv(folder, AWKWARD, text)


@CONVERTED
def test_every_way_to_store_the_columns_equals_the_csv(folder, convert):
    text = """segments: member
data: {SOURCE, variant: arm, unit_id: user, date: seen}
metrics: {bought: {type: rate}, spend: {type: mean}, member: {type: rate}}"""
    frame, written = convert(shop()), shop()
    if not isinstance(frame, pd.DataFrame):  # which alone writes True with a capital
        written["member"] = written["member"].astype(str).str.lower()
    assert read(folder, text, frame) == saved(folder, text, written, index=False)


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("US/Pacific", "2026-03-01"),
        (timezone(-timedelta(hours=3.5)), "2026-03-01"),
        ("UTC", "2026-03-02"),
    ],
)
@pytest.mark.parametrize("query", ["", "query: FROM data WHERE seen < '2026-03-02 03:00:01Z', "])
def test_a_time_is_on_the_day_that_its_zone_shows(folder, zone, day, query):
    seen = pd.to_datetime(["2026-03-02 03:00Z"] * 4).tz_convert(zone)
    frame = pd.DataFrame({"arm": list("AABB"), "spend": [1, 2, 3, 5], "seen": seen})
    evidence = read(folder, SIMPLE.replace("variant", f"{query}date: seen, variant"), frame)
    assert [look.at for look in evidence.timeline] == [day]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_nan_is_blank_and_a_short_float_is_the_number_that_it_prints_as(folder, make):
    spend = np.array([0.1, np.nan, 0.4, 0.2, 0.3], "float32")
    text = SIMPLE.replace("variant", "query: FROM data WHERE spend IS NOT NULL, variant")
    expected = from_csv(
        folder, [{"arm": a, "spend": s} for a, s in zip("AAABB", spend, strict=True)], text
    )
    assert read(folder, text, make({"arm": list("AAABB"), "spend": spend})) == expected


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_zone_is_kept_at_any_precision(folder, convert, unit):
    seen = pd.to_datetime(["2026-03-01 23:59:59.9999996"] * 4).tz_localize("America/Los_Angeles")
    frame = pd.DataFrame({"arm": list("AABB"), "spend": [1, 2, 3, 5], "seen": seen.as_unit(unit)})
    evidence = read(folder, SIMPLE.replace("variant", "date: seen, variant"), convert(frame))
    assert [look.at for look in evidence.timeline] == ["2026-03-01"]
    (name,) = read(folder, SIMPLE.replace("variant: arm", "variant: seen"), convert(frame)).arms
    assert name.endswith("-08:00")


@pytest.mark.parametrize(
    ("make", "spend"),
    [
        (pd.DataFrame, np.array([1, 2, 3, 5], "float16")),
        (pd.DataFrame, np.array([1, 2, 3, 5], ">i4")),
        (pl.DataFrame, pl.Series([1, 2, 3, 5], dtype=pl.Int128)),
        (pa.table, pa.array([1, 2, 3, 5]).cast(pa.decimal256(50, 2))),
    ],
)
def test_numbers_of_a_type_that_duckdb_lacks(folder, make, spend):
    evidence = read(folder, SIMPLE, make({"arm": list("AABB"), "spend": spend}))
    assert counts(evidence, "spend") == {"A": (2, 3), "B": (2, 8)}


def test_a_frame_is_not_copied(folder):
    frame = shop(100_000).drop(columns="nothing")
    frame[[f"extra{n}" for n in range(20)]] = 1.5
    text = SIMPLE.replace("variant", "date: seen, unit_id: none, variant")
    frame["seen"] = frame["seen"].iloc[0]
    read(folder, text, frame.head(100))  # imports
    tracemalloc.start()
    try:
        read(folder, text, frame)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < frame.memory_usage().sum() / 5


def test_named_indexes_and_labels_that_are_not_text(folder):
    frame = pd.DataFrame({0: [1, 2, 3, 5], 2026: [1, 0, 1, 1], "arm": list("AABB")}, [7, 7, 3, 1])
    text = "data: {SOURCE, variant: arm}\nmetrics: {'0': {type: mean}, '2026': {type: rate}}"
    for indexed in (frame, frame.set_index("arm", append=True), frame.set_index("arm", drop=False)):
        evidence = read(folder, text, indexed)
        assert counts(evidence, "0") == {"A": (2, 3), "B": (2, 8)}
        assert counts(evidence, "2026") == {"A": (2, 1), "B": (2, 2)}


def test_totals_from_a_groupby(folder):
    frame = pd.DataFrame({"arm": list("AAABB"), "bought": [1, 0, 0, 1, 1]})
    totals = frame.groupby("arm").agg({"bought": ["size", "sum"]})
    text = "data: {SOURCE, variant: arm, size: bought_size}\nmetrics: {bought_sum: {type: rate}}"
    assert counts(read(folder, text, totals), "bought_sum") == {"A": (3, 1), "B": (2, 2)}


def test_bins_periods_and_mixed_objects_read_as_they_print(folder):
    frame = pd.DataFrame({"arm": [1, "b"] * 1500, "spend": [1] * 2998 + [2.5, "3.25"]})
    frame["age"] = pd.cut(frame.index, [-1, 999, 3000])
    frame["month"] = pd.period_range("2026-01", periods=3, freq="M").repeat(1000)
    frame["sparse"] = pd.arrays.SparseArray([0, 0, 1] * 1000)
    frame["unused"] = [[1], {"a": 2}, object()] * 1000
    text = f"segments: [age, month, sparse]\n{SIMPLE}"
    before = frame.copy()
    assert read(folder, text, frame) == saved(folder, text, frame, index=False)
    pd.testing.assert_frame_equal(frame, before)


def test_stored_numbers_ignore_the_decimal_mark_of_the_text_beside_them(folder):
    frame = pd.DataFrame({"arm": list("AABB"), "spend": [1.125, "2,5", 1, 3]})
    evidence = read(folder, SIMPLE.replace("variant", "decimal: ',', variant"), frame)
    assert counts(evidence, "spend") == {"A": (2, 3.625), "B": (2, 4)}


def test_a_query_joins_the_frame_to_a_file(folder):
    folder.write("orders.csv", "user,spend\n1,5\n2,1\n3,7\n4,9\n")
    query = "tables: {orders: orders.csv}, query: FROM data JOIN orders USING (user), variant"
    frame = pl.DataFrame({"user": [1, 2, 3, 4], "arm": list("AABB")})
    evidence = read(folder, SIMPLE.replace("variant", query), frame)
    assert counts(evidence, "spend") == {"A": (2, 6), "B": (2, 16)}


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ("users.csv", "type str"),
        (pd.Series([1, 2]), "type Series"),
        (pl.Series([1, 2]), "type Series"),
        (io.StringIO(), "type StringIO"),
        (pd.DataFrame(), "not a table with columns"),
        (pd.DataFrame({"arm": [], "spend": []}), "no rows"),
        (pd.DataFrame([["A", 1, 2]], columns=["arm", "spend", "spend"]), "more than one column"),
        (pd.DataFrame({"arm": ["A", "B"], "spend": [1, "lots"]}), "'lots', which is not a number"),
    ],
)
def test_what_cannot_be_read_is_named(folder, frame, words):
    with pytest.raises(ProblemError, match=words):
        read(folder, SIMPLE, frame)
