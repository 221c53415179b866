"""Units, codes, ids and dates: cells that read cleanly but could be given the wrong meaning."""

import duckdb
import pandas as pd
import pytest

from tests.data.reading import counts

UNITS = "data: {path: data.csv, variant: arm}\nmetrics: {spend: {type: mean}}"
ROUTES = ["", "query: 'SELECT arm, spend FROM data'"]


def with_data(text, keys):
    return text.replace("variant: arm", f"variant: arm, {keys}".rstrip(", "))


def with_metric(text, keys):
    return f"{text[:-2]}, {keys}}}}}"


def column(*cells, name="spend"):
    return f"arm,{name}\n" + "".join(f'{"AB"[n % 2]},"{c}"\n' for n, c in enumerate(cells))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("other", ["€11", "11 EUR", "A$11", "11%"])
@pytest.mark.parametrize("before", [2, 3000])
def test_two_units_in_a_column_are_refused(folder, route, other, before):
    rows = column(*["$10"] * before, other)
    assert "Column 'spend' mixes '$', '" in folder.refusal(with_data(UNITS, route), rows)


def test_one_currency_may_be_spelt_in_several_ways_or_start_late(folder):
    rows = column(*["0"] * 2000, "$10", "USD 5", "2", "US$1")
    assert counts(folder.read(UNITS, rows), "spend") == {"A": (1002, 12), "B": (1002, 6)}


def test_only_the_rows_of_one_test_must_share_a_currency(folder):
    rows = "shop,arm,spend\nus,A,$1\nus,B,$2\nde,A,€4\nde,B,€8\n"
    kept = folder.read(with_data(UNITS, "keep: {shop: de}"), rows)
    assert counts(kept, "spend") == {"A": (1, 4), "B": (1, 8)}
    assert [test.fault for test in folder.read(UNITS + "\ncollection: {id: shop}")] == [None, None]


@pytest.mark.parametrize(
    ("name", "one", "other"), [("Currency", "USD", "JPY"), ("unit", "s", "ms")]
)
def test_a_column_of_units_beside_the_values(folder, name, one, other):
    rows = f"arm,spend,{name}\nA,1,{one}\nB,2,{one}\nA,1500,{other}\n"
    assert f"Column '{name}' says that 'spend' mixes" in folder.refusal(UNITS, rows)
    assert counts(folder.read(with_metric(UNITS, "converted: true")), "spend")["A"] == (2, 1501)
    assert counts(folder.read(with_data(UNITS, f"keep: {{{name}: {one}}}")), "spend")["A"] == (1, 1)


def test_a_metrics_unit_must_be_its_columns(folder):
    assert "its column is in €" in folder.refusal(with_metric(UNITS, "unit: $"), column("€1", "€2"))


def test_a_currency_column_says_nothing_of_other_metrics(folder):
    rows = "arm,seconds,revenue_usd,currency\nA,1,2,USD\nB,3,4,JPY\n"
    text = UNITS.replace("spend: {type: mean}", "seconds: {type: mean}, revenue_usd: {type: mean}")
    assert counts(folder.read(text, rows), "revenue_usd") == {"A": (1, 2), "B": (1, 4)}


def rates(folder, header, one, other, metric="label: Sales", data=""):
    text = "data: {path: data.csv, variant: arm, size: users}\n"
    text += f"metrics: {{sales: {{type: rate, mean: '{header}', {metric}}}}}"
    folder.write("data.csv", f"arm,users,{header}\nA,5000,{one}\nB,5000,{other}\n")
    return with_data(text, data)


@pytest.mark.parametrize(
    ("header", "one", "other", "sales"),
    [
        ("CTR (%)", "0.50", "0.56", [25, 28]),
        ("% bought", "0.50%", "0.56%", [25, 28]),
        ("rate_pct", "0.5", "1.2", [25, 60]),
        ("rate", "0.005", "0.012", [25, 60]),
        ("rate", "0", "1.2%", [0, 60]),
    ],
)
def test_a_header_can_say_that_a_rate_is_in_percent(folder, header, one, other, sales):
    evidence = folder.read(rates(folder, header, one, other))
    assert [total for _, total in counts(evidence, "sales").values()] == sales


@pytest.mark.parametrize(
    ("header", "one"), [("rate", "0.4%"), ("CTR (%)", "0.4%"), ("rate_pct", "0.4")]
)
def test_a_doubtful_percentage_is_asked_about(folder, header, one):
    assert "`percent: true`" in folder.refusal(rates(folder, header, one, "0.5"))
    for answer, sales in (("true", 25), ("false", 2500)):
        evidence = folder.read(rates(folder, header, one, "0.5", f"percent: {answer}"))
        assert counts(evidence, "sales")["B"] == (5000, sales)


def test_a_query_does_not_scale_a_percentage_twice(folder):
    query = """query: 'SELECT arm, users, "CTR (%)" FROM data'"""
    assert "`percent: false`" in folder.refusal(rates(folder, "CTR (%)", "5%", "6%", data=query))
    plain = folder.read(rates(folder, "CTR (%)", "0.5", "0.6", data=query))
    assert counts(plain, "sales") == {"A": (5000, 25), "B": (5000, 30)}


@pytest.mark.parametrize("route", ROUTES)
def test_each_file_settles_its_own_decimal_mark(folder, route):
    text = with_data(UNITS.replace("data.csv", "'d*.csv'"), route)
    folder.write("d1.csv", 'arm,spend\nA,1.250\nA,"1,000.5"\n')
    folder.write("d2.csv", "arm;spend\nB;1,250\nB;1000\n")
    assert "d2.csv: '1,250' in column 'spend' could mean two things" in folder.refusal(text)
    told = folder.read(with_data(text, "decimal: ','"))
    assert counts(told, "spend") == {"A": (2, 1001.75), "B": (2, 1001.25)}
    folder.write("d2.csv", "arm;spend\n" + "B;1,250\n" * 2000 + "B;1.000,5\n")
    assert counts(folder.read(text), "spend") == {"A": (2, 1001.75), "B": (2001, 3500.5)}


def test_one_and_one_point_zero_are_one_unit_and_one_arm(folder):
    rows = "id,arm,spend\n1,0,1\n1.0,0.0,2\n7,1.0,4\n007,1,8\n1.1,1,16\n1.10,1.0,32\n"
    evidence = folder.read(with_data(UNITS, "unit_id: id"), rows)
    assert counts(evidence, "spend") == {"0": (1, 3), "1": (4, 60)}


def test_a_tests_id_may_be_written_both_ways(folder):
    text = UNITS + "\ncollection: {id: test}"
    assert [t.id for t in folder.read(text, "test,arm,spend\n1,A,1\n1.0,B,2\n")] == ["1"]
    assert [t.id for t in folder.read(text, "test,arm,spend\n1.0,A,1\n1.0,B,2\n")] == ["1.0"]


def test_an_arm_keeps_its_point_unless_the_definition_drops_it(folder):
    rows = "arm,spend\n1.0,1\n2.0,2\n"
    assert list(folder.read(UNITS, rows).arms) == ["1.0", "2.0"]
    assert list(folder.read(UNITS + "\ncontrol: 1").arms) == ["1", "2.0"]
    both = UNITS + "\nvariants: {1: {label: One}, 1.0: {label: Other}}"
    assert list(folder.read(both, "arm,spend\n1.0,1\n1,2\n").arms) == ["1", "1.0"]


@pytest.mark.parametrize("other", ["2", "u2"])
def test_a_join_matches_one_with_one_point_zero(folder, other):
    folder.write("orders.csv", f"user_id,spend\n9007199254740993.0,5\n{other},7\n")
    query = "SELECT user_id, arm, spend FROM data JOIN orders USING (user_id)"
    text = with_data(UNITS, f"unit_id: user_id, tables: {{orders: orders.csv}}, query: '{query}'")
    rows = f"user_id,arm\n9007199254740993,A\n9007199254740992,A\n{other},B\n"
    assert counts(folder.read(text, rows), "spend") == {"A": (1, 5), "B": (1, 7)}


@pytest.mark.parametrize(
    "ids",
    [
        ["1.23457E+15", "1.23458E+15", "1.23458E+15"],
        [*range(2000), "1,2E+11", "1,2E+11"],
        [f"12345678901234{n}0000" for n in range(6)],
    ],
    ids=["exponents", "far down", "zeros"],
)
@pytest.mark.parametrize("route", ["", "query: 'SELECT user_id, arm, spend FROM data'"])
def test_rounded_ids_are_refused(folder, ids, route):
    rows = "user_id,arm,spend\n" + "".join(f'"{id}",A,1\n' for id in ids)
    text = with_data(with_data(UNITS, "unit_id: user_id"), route)
    assert "has lost digits" in folder.refusal(text, rows)


def test_ids_rounded_to_floats_are_refused(folder):
    rows = "SELECT (1e18 + n)::DOUBLE AS id, 'A' AS arm, 1 AS spend FROM range(9) AS t (n)"
    duckdb.sql(rows).write_parquet(str(folder.path / "data.parquet"))
    text = with_data(UNITS.replace("csv", "parquet"), "unit_id: id")
    assert "has lost digits" in folder.refusal(text)


def test_ids_that_only_look_like_exponents_are_kept(folder):
    rows = "id,arm,spend\n1e+05,A,1\n12e45678,A,1\n1e18,A,1\n"
    assert folder.read(with_data(UNITS, "unit_id: id"), rows).arms["A"].size == 3


SCALE = [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


@pytest.mark.parametrize("codes", [[-99], [-1], [99], [9], [-9, -8], [998, 999]])
@pytest.mark.parametrize("repeats", [3, 300])
def test_a_code_for_no_answer_is_asked_about(folder, codes, repeats):
    rows = column(*SCALE * repeats, *codes * 4)
    assert f"`missing: {codes}`" in folder.refusal(UNITS, rows)
    evidence = folder.read(with_metric(UNITS, f"missing: {codes}"))
    assert counts(evidence, "spend") == dict.fromkeys("AB", (5 * repeats, 15 * repeats))
    assert evidence.rows.missing == {"spend": 4 * len(codes)}
    real = folder.read(with_metric(UNITS, "missing: []"))
    assert not real.rows.missing


@pytest.mark.parametrize(
    "values",
    [
        [0, 9, 29, 99],
        [0, 99],
        [0, 19, 99, 999],
        [-1, 0, 1],
        [-99, 0, 49, 99],
        range(100),
        range(-9, 9),
    ],
    ids=str,
)
def test_ordinary_values_are_not_taken_for_codes(folder, values):
    assert not folder.read(UNITS, column(*list(values) * 4)).rows.missing


def test_listing_codes_says_nothing_of_blanks(folder):
    rows = column(5, 7, -99, *[""] * 9)
    assert "`blank: zero`" in folder.refusal(with_metric(UNITS, "missing: -99"), rows)


def test_codes_may_be_words_and_may_stand_among_outcomes(folder):
    text = with_metric(UNITS, "missing: [-99, Refused]")
    assert counts(folder.read(text, column(1, "-99.0", "refused ", 2)), "spend")["A"] == (1, 1)
    for keys in ("rate", "rate, success: yes"):
        evidence = folder.read(text.replace("mean", keys), column("yes", "no", "Refused", -99))
        assert counts(evidence, "spend") == {"A": (1, 1), "B": (1, 0)}


DATED = with_data(UNITS, "date: at")


def days(evidence):
    return {look.at: sum(arm.size for arm in look.arms.values()) for look in evidence.timeline}


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        ("Thu, Dec 31", "Fri, Jan 1", ""),
        ("31-Dec", "1-Jan", ""),
        ("12/31", "1/1 9:30", ""),
        ("31/12", "01/01", ", date_format: DD/MM"),
    ],
)
def test_dates_without_a_year(folder, first, second, keys):
    rows = f'arm,spend,at\nA,1,"{first}"\nA,1,"{second}"\n'
    assert "which has no year" in folder.refusal(with_data(UNITS, f"date: at{keys}"), rows)
    told = folder.read(with_data(UNITS, f"date: at, year: 2026{keys}"))
    assert days(told) == {"2026-12-31": 1, "2027-01-01": 2}


def test_a_date_with_a_year_keeps_it(folder):
    rows = "arm,spend,at\nA,1,2025-01-02\nA,1,Mar 3\n"
    assert list(days(folder.read(with_data(DATED, "year: 2026"), rows))) == [
        "2025-01-02",
        "2026-03-03",
    ]


def test_a_fault_is_placed_in_its_own_arms_file(folder):
    for name in "ab":
        folder.write(f"{name}.csv", "users,sales,day\n10,1,Mar 2\n")
    text = "data: {arms: {A: {path: a.csv}, B: {path: b.csv}}, size: users, date: day}\n"
    problem = folder.refusal(text + "metrics: {sales: {type: rate}}")
    assert f"{problem.split('for arm ')[1][1].lower()}.csv:2" in problem


@pytest.mark.parametrize(
    "route",
    [
        "",
        'where: "\\"at\\" > \'2026-01-01\'"',
        "query: 'SELECT arm, spend, \"at\" FROM data'",
        'query: \'SELECT arm, spend, min("at") AS "at" FROM data GROUP BY ALL\'',
    ],
)
def test_a_time_with_an_offset_is_on_the_day_as_written(folder, route):
    rows = "arm,spend,at\nA,1,2026-03-01 20:00-08:00\nB,2,2026-03-02T04:00:00Z\n"
    rows += "A,3,2026-03-03T01:00:00+05:30\n"
    evidence = folder.read(with_data(DATED, route), rows)
    assert days(evidence) == {"2026-03-01": 1, "2026-03-02": 2, "2026-03-03": 3}


@pytest.mark.parametrize(
    "route",
    [
        "query: 'SELECT arm, spend, seen::DATE AS seen FROM data'",
        "where: \"seen < '2026-03-10'\"",
    ],
)
def test_sql_sees_the_local_days_of_one_zone_across_summer_time(folder, route):
    rows = "arm,spend,seen\nA,1,2026-03-01 20:00:00 -0800\nA,1,2026-03-09T20:00-07:00\n"
    evidence = folder.read(with_data(UNITS, f"date: seen, {route}"), rows)
    assert days(evidence) == {"2026-03-01": 1, "2026-03-09": 2}


def test_a_query_compares_times_as_instants(folder):
    folder.write("orders.csv", "id,paid,spend\n1,2026-03-02T03:00Z,5\n1,2026-03-02T05:00Z,7\n")
    query = "SELECT arm, spend, seen FROM data JOIN orders USING (id) WHERE paid >= seen"
    text = with_data(UNITS, f"date: seen, tables: {{orders: orders.csv}}, query: '{query}'")
    evidence = folder.read(text, "id,arm,seen\n1,A,2026-03-01 20:00-08:00\n")
    assert (counts(evidence, "spend"), days(evidence)) == ({"A": (1, 7)}, {"2026-03-01": 1})


@pytest.mark.parametrize("route", ["", "query: 'SELECT arm, spend, \"at\" FROM data'"])
@pytest.mark.parametrize(
    ("zone", "day"),
    [("America/Los_Angeles", "2026-03-01"), ("-08:00", "2026-03-01"), ("UTC", "2026-03-02")],
)
def test_a_parquet_column_keeps_its_zone(folder, route, zone, day):
    pytest.importorskip("pyarrow")
    at = pd.to_datetime(["2026-03-02 04:00Z"]).tz_convert(zone)
    pd.DataFrame({"arm": "A", "spend": 1, "at": at}).to_parquet(folder.path / "data.parquet")
    assert days(folder.read(with_data(DATED.replace("csv", "parquet"), route))) == {day: 1}
