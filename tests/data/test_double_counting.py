"""Rows of totals that may count the same units: the question, and the answer's result."""

import random
from datetime import date, timedelta
from itertools import accumulate

import pytest

from tests.data.reading import counts

DAYS = [(date(2026, 3, 1) + timedelta(n)).isoformat() for n in range(70)]
USERS = [1012, 968, 1043, 991, 874, 902, 1067, 1003]  # 7,860 in all
WON = [51, 44, 58, 47, 49, 38, 61, 42]  # 390
TOTAL = {"A": (7860, 390), "B": (7860 + 8 * 7, 390 + 8 * 3)}


def text(keys="", more=""):
    data = ", ".join(filter(None, ["path: data.csv, variant: arm, size: n", keys]))
    return f"data: {{{data}}}\nmetrics: {{won: {{type: rate}}}}\n{more}"


def table(header, rows, shuffle=False):
    rows = [",".join(map(str, row)) for row in rows]
    if shuffle:
        random.Random(1).shuffle(rows)
    return "\n".join([header, *rows, ""])


def own(labels=DAYS, users=USERS, won=WON):
    """Rows that each stand alone. Arm B has 7 more users and 3 more wins in each."""
    cells = list(zip(labels, users, won, strict=False))
    return [(a, label, n + 7 * b, k + 3 * b) for b, a in enumerate("AB") for label, n, k in cells]


def running(labels=DAYS):
    rows = []
    for arm in "AB":
        _, times, users, won = zip(*(row for row in own(labels) if row[0] == arm), strict=True)
        rows += [(arm, *row) for row in zip(times, accumulate(users), accumulate(won), strict=True)]
    return rows


def both(users, won):
    return table("arm,day,n,won", own(DAYS, users, won))


@pytest.mark.parametrize(
    ("users", "won"),
    [
        ([1000, 2000], [50, 100]),
        ([90_000, 90_100, 90_150], [900, 900, 901]),
        ([1000, 1001, 5000, 5002, 5400], [50, 50, 260, 260, 281]),
        ([1000, 2000, 1999, 3000], [50, 100, 99, 150]),
        ([5000, 5000, 4999], [200, 260, 275]),
        ([1000, 2000, 3000, 2500, 3500, 4500], [50, 100, 150, 130, 180, 230]),
        ([1013, 1013, 1013], [57, 57, 57]),
    ],
    ids=["two dates", "slow", "uneven", "a dip", "closed group", "bots taken out", "ended"],
)
def test_totals_that_may_be_running_are_asked_about(folder, users, won):
    assert "`data.cumulative: true`" in folder.refusal(text("date: day"), both(users, won))
    assert "`data.date: day`" in folder.refusal(text())
    last = folder.read(text("date: day, cumulative: true"))
    assert counts(last, "won")["A"] == (users[-1], won[-1])
    for keys in ("date: day, cumulative: false", "cumulative: false"):
        assert counts(folder.read(text(keys)), "won")["A"] == (sum(users), sum(won))


@pytest.mark.parametrize(
    ("column", "labels", "keys"),
    [
        ("day", DAYS[::7], "date: day, cumulative: true"),
        ("t", [f"2026-03-01 {hour:02}:00" for hour in range(9, 17)], "date: t, cumulative: true"),
        ("week", range(1, 9), "date: week, cumulative: true"),
        ("at", [f"Day {n}" for n in range(1, 9)], "date: at, cumulative: true"),
        ("Woche", [f"KW {n}" for n in range(7, 15)], "keep: {Woche: KW 14}"),
        (
            "Monat",
            ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug"],
            "keep: {Monat: Aug}",
        ),
        ("row", [""] * 8, "duplicates: largest"),
    ],
)
def test_running_totals_along_any_column(folder, column, labels, keys):
    content = table(f"arm,{column},n,won", running(labels), shuffle=column != "Monat")
    assert f"data.{keys.partition(':')[0]}" in folder.refusal(text(), content)
    assert counts(folder.read(text(keys)), "won") == TOTAL
    if "date" in keys:
        assert "`data.cumulative: true`" in folder.refusal(text(f"date: {column}"))


def test_running_totals_by_hour_beside_the_date(folder):
    rows = [(*row, DAYS[0]) for row in running(range(8))]
    for keys in ("date: day", "date: day, cumulative: true"):
        assert "one 'hour'" in folder.refusal(text(keys), table("arm,hour,n,won,day", rows))
    assert counts(folder.read(text("date: day, duplicates: largest")), "won") == TOTAL


def test_running_totals_that_start_again_each_day(folder):
    rows = [row for day in DAYS[:2] for row in running([f"{day} {h:02}:00" for h in range(8)])]
    assert "duplicates: largest" in folder.refusal(text("date: at"), table("arm,at,n,won", rows))
    found = folder.read(text("date: at, duplicates: largest, cumulative: false"))
    assert counts(found, "won")["A"] == (2 * 7860, 2 * 390)


def test_running_totals_of_a_segment_that_skips_dates(folder):
    rows = [(*row, "UK") for row in running()]
    rows += [(arm, day, 9 * n, 9 * k, "US") for arm, day, n, k in running()[1::2]]
    content = table("arm,day,n,won,country", rows, shuffle=True)
    for more in ("", "segments: country"):
        assert "data.cumulative" in folder.refusal(text("date: day", more), content)
    found = folder.read(text("date: day, cumulative: true", "segments: country"))
    assert counts(found, "won")["A"] == (78_600, 3900)


@pytest.mark.parametrize(
    "content",
    [
        table("arm,day,n,won", running()[:8] + own()[8:]),
        both([1000, 2000, 900, 1900, 2900], [50, 100, 45, 95, 140]),
        both([5000, 6000, 7000, 900], [250, 300, 350, 45]),
    ],
    ids=["one arm", "an early reset", "a late reset"],
)
def test_totals_that_run_in_part(folder, content):
    assert "data.cumulative" in folder.refusal(text("date: day"), content)
    assert "falls at" in folder.refusal(text("date: day, cumulative: true"))


def test_running_totals_that_start_again(folder):
    rows = [(*row, "March") for row in running()] + [(*row, "April") for row in running(DAYS[31:])]
    assert "data.cumulative" in folder.refusal(text("date: day"), table("arm,day,n,won,m", rows))
    assert "start again" in folder.refusal(text("date: day, cumulative: true"))
    found = folder.read(text("date: day, cumulative: true", "segments: m"))
    assert counts(found, "won")["A"] == (2 * 7860, 2 * 390)


@pytest.mark.parametrize(
    ("users", "won"),
    [
        ([992, 996, 1003, 1014, 992, 1002], [56, 57, 40, 53, 44, 55]),
        ([1000] * 5, [56, 47, 60, 43, 58]),
        ([1000, 1030, 1070, 1100, 1150], [56, 47, 60, 43, 58]),
    ],
)
def test_daily_totals_are_not_taken_for_running_ones(folder, users, won):
    assert "up and down" in folder.refusal(text("date: day, cumulative: true"), both(users, won))
    assert counts(folder.read(text("date: day")), "won")["A"] == (sum(users), sum(won))


def test_a_collection_is_judged_as_a_whole(folder):
    keys = text("date: day", "collection: {id: test}")
    short = [(*row, "short") for row in own(DAYS, [1000, 1100], [50, 60])]
    daily = [(*row, test) for test in "xy" for row in own()]
    members = folder.read(keys, table("arm,day,n,won,test", short + daily))
    assert [member.fault for member in members] == [None] * 3
    long = [(*row, "long") for row in running()]
    members = folder.read(keys, table("arm,day,n,won,test", long + daily))
    assert [bool(member.fault) for member in members] == [True, False, False]
    single = [("A", DAYS[0], 90, 9, "one"), ("B", DAYS[0], 80, 8, "one")]
    content = table("arm,day,n,won,test", long + short + single)
    assert "data.cumulative" in folder.refusal(keys, content)


@pytest.mark.parametrize("keys", ["", "date: day"])
@pytest.mark.parametrize("again", [own(), own()[:1], own()[6:10]])
def test_rows_pasted_twice(folder, keys, again):
    rows = [(*row, n) for n, row in enumerate(own() + again)]
    content = table("arm,day,n,won,row", rows, shuffle=True)
    assert "`data.duplicates: drop`" in folder.refusal(text(keys), content)
    found = folder.read(text(f"{keys}, duplicates: drop".strip(", ")))
    assert (counts(found, "won"), found.rows.skipped) == (TOTAL, len(again))


def test_a_collection_whose_rows_are_arms_pasted_twice(folder):
    keys = text("", "collection: {id: test}").replace("variant: arm, ", "")
    content = "test,n,won\n" + "x,2003,21\nx,2011,51\ny,1004,3\ny,1009,4\n" * 2
    assert "there twice" in folder.refusal(keys, content)
    first, _ = folder.read(keys.replace("size:", "duplicates: drop, size:"))
    assert counts(first.evidence, "won") == {"A": (2003, 21), "B": (2011, 51)}


def test_rows_that_are_alike_are_added_when_the_definition_says_so(folder):
    assert "twice" in folder.refusal(text(), "arm,n,won\n" + "A,5000,250\nB,5000,285\n" * 2)
    found = folder.read(text("duplicates: keep"))
    assert counts(found, "won") == {"A": (10_000, 500), "B": (10_000, 570)}


@pytest.mark.parametrize("keys", ["", "date: day"])
def test_exports_that_overlap_on_a_day_that_one_has_in_part(folder, keys):
    first = own(DAYS, [*USERS[:3], 400], [*WON[:3], 20])
    folder.write("data1.csv", table("arm,day,n,won", first))
    folder.write("data2.csv", table("arm,day,n,won", own(DAYS[2:], USERS[2:], WON[2:])))
    assert "duplicates: largest" in folder.refusal(text(keys).replace("data.csv", "'data*.csv'"))
    settled = text(f"{keys}, duplicates: largest".strip(", ")).replace("data.csv", "'data*.csv'")
    assert counts(folder.read(settled), "won") == TOTAL


def test_exports_that_overlap_and_are_named(folder):
    rows = [(*row, "old" if row[1] < DAYS[4] else "new") for row in own()]
    rows += [(*row, "old") for row in own()[4::8]]
    assert "a copy" in folder.refusal(text("date: day"), table("arm,day,n,won,file", rows))
    assert "largest" in folder.refusal(text("date: day"), table("arm,day,n,won,export", rows))
    assert counts(folder.read(text("date: day, duplicates: largest")), "won") == TOTAL


def test_periods_that_overlap(folder):
    def periods(step):
        return table(
            "arm,from,to,n,won", own([f"{DAYS[n]},{DAYS[n + 6]}" for n in range(0, 56, step)])
        )

    for keys in ("", "date: from"):
        assert "'from' to 'to' overlap" in folder.refusal(text(keys), periods(4))
        assert counts(folder.read(text(keys), periods(7)), "won") == TOTAL


DEVICES = [("phone", 3011, 152), ("desktop", 1996, 97)]
COUNTRIES = [("UK", 1502, 71), ("US", 2405, 120), ("IE", 1100, 58)]
MANY = [(f"{chr(97 + n) * 2}", 300 + 2 * n * (-1) ** n, 15) for n in range(15)] + [
    ("other", 493, 24)
]


def breakdown(parts, form, short=0):
    return [
        (arm, form % name, n * m - short, k * m)
        for arm, m in (("A", 1), ("B", 2))
        for name, n, k in parts
    ]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("by,value", breakdown(DEVICES, "device,%s") + breakdown(COUNTRIES, "country,%s")),
        ("by,value", breakdown(DEVICES, "device,%s") + breakdown(COUNTRIES, "country,%s", 40)),
        ("device,country", breakdown(DEVICES, "%s,") + breakdown(COUNTRIES, ",%s", 40)),
        ("value", breakdown(DEVICES + COUNTRIES, "%s")),
        ("value", breakdown([*DEVICES, *COUNTRIES, ("new", 4000, 190), ("back", 1007, 59)], "%s")),
        ("value", breakdown(DEVICES, "device: %s") + breakdown(COUNTRIES, "country: %s", 40)),
        ("value", breakdown(DEVICES + MANY, "%s")),
        ("value", breakdown([*COUNTRIES, ("Europe", 2602, 129)], "%s")),
        ("value", breakdown([("cart", 5007, 900), ("order", 5007, 249)], "%s")),
        ("value", breakdown([("cart", 5000, 900), ("order", 5000, 249)], "%s")),
    ],
    ids=[
        "named",
        "inexact",
        "side by side",
        "unnamed",
        "three",
        "prefixed",
        "long",
        "a region",
        "goals",
        "round",
    ],
)
def test_the_same_units_broken_down_in_several_ways(folder, header, rows):
    content = table(f"arm,{header},n,won", rows, shuffle=True)
    assert "data.keep" in folder.refusal(text(), content)
    added = sum(n for arm, _, n, _ in rows if arm == "A")
    assert folder.read(text("duplicates: keep")).arms["A"].size == added


def test_one_breakdown_is_chosen_by_the_key_in_the_question(folder):
    rows = breakdown(DEVICES, "device,%s") + breakdown(COUNTRIES, "country,%s")
    content = table("arm,by,value,n,won", rows)
    assert "`data.keep: {by: 'country'}`" in folder.refusal(text(more="segments: value"), content)
    assert counts(folder.read(text("keep: {by: 'country'}")), "won")["A"] == (5007, 249)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("day", own()),
        ("", [(arm, n, k) for arm, _, n, k in own()]),
        ("country", own(["UK", "US", "IE", "FR", "DE", "ES", "IT", "NL"])),
        ("ad", [(arm, f"{arm}{ad}", n, k) for arm, ad, n, k in own(range(8))]),
        ("os,country", own([f"{os},{c}" for os in "xy" for c in ("UK", "US", "IE", "")])),
        ("region,country", own([f"{'EU' if n < 3 else 'AM'},{chr(97 + n)}" for n in range(8)])),
        ("week,day", own([f"W{n // 4},{DAYS[n]}" for n in range(8)])),
        ("day,ends", own([f"{day},{DAYS[-1]}" for day in DAYS])),
    ],
)
def test_ordinary_totals_get_no_question(folder, header, rows):
    content = table(",".join(filter(None, ["arm", header, "n,won"])), rows)
    assert counts(folder.read(text(), content), "won") == TOTAL


LATE = "arm,age,n,won\nA,young,5000,50\nA,old,4000,45\nA,unknown,0,%d\n"
LATE += "B,young,5100,80\nB,old,3900,66\n"


def test_a_success_may_come_after_its_row_if_the_arm_can_hold_it(folder):
    found = folder.read(text(more="segments: age"), LATE % 1)
    assert counts(found, "won") == {"A": (9000, 96), "B": (9000, 146)}
    assert found.segments["age"]["unknown"]["A"].samples["won"].total == 0
    assert "more than the row's 'n'" in folder.refusal(text(), LATE % 4000)
    assert "more than the row's 'n'" in folder.refusal(text(), "arm,n,won\nA,2,3\nB,5,1")


@pytest.mark.parametrize("more", ["", "allocation: uncontrolled"])
def test_a_success_may_come_a_day_late(folder, more):
    found = folder.read(text("date: day", more), both([1000, 900, 0], [50, 40, 3]))
    assert counts(found, "won")["A"] == (1900, 93)


def test_groups_of_one_planned_size_are_added(folder):
    rows = [
        (a, f"g{n}", 1000, won if n < 7 else "")
        for a, won in (("A", 9), ("B", 13))
        for n in range(9)
    ]
    found = folder.read(text().replace("rate", "rate, blank: zero"), table("arm,g,n,won", rows))
    assert counts(found, "won") == {"A": (9000, 63), "B": (9000, 91)}


def test_a_blank_count_is_asked_about_only_beside_units(folder):
    content = "arm,age,n,won\nA,young,500,9\nA,old,400,\nB,young,510,8\nB,old,390,6\n"
    assert "1 of 4 rows" in folder.refusal(text(), content)
    for meaning, expected in (("zero", (900, 9)), ("missing", (500, 9))):
        found = folder.read(text().replace("rate", f"rate, blank: {meaning}"))
        assert counts(found, "won")["A"] == expected
    assert counts(folder.read(text(), content.replace("400,", "0,")), "won")["A"] == (500, 9)


@pytest.mark.parametrize("second", [(2510, 2620), (2562, 2568)], ids=["ramped", "even"])
def test_two_days_that_rise_are_asked_about_however_the_gains_are_split(folder, second):
    keys = "data: {path: data.csv, variant: arm, size: n, date: day}\nmetrics: {won: {type: rate}}"
    rows = "day,arm,n,won\n2026-03-01,control,2497,60\n2026-03-01,new,2503,70\n"
    rows += f"2026-03-02,control,{second[0]},62\n2026-03-02,new,{second[1]},73\n"
    assert "may be running totals" in folder.refusal(keys, rows)


def test_a_stratum_of_a_segment_has_no_more_successes_than_units(folder):
    rows = ["arm,region,device,n,won"]
    for arm in "AB":
        rows += [f"{arm},N,phone,20,23", f"{arm},N,desk,900,90"]
        rows += [f"{arm},S,phone,500,40", f"{arm},S,desk,700,60"]
    text = "data: {path: data.csv, variant: arm, size: n}\nmetrics: {won: {type: rate}}"
    evidence = folder.read(f"{text}\nstrata: [region]\nsegments: [device]", "\n".join(rows) + "\n")
    phones = evidence.segments["device"]["phone"]["A"].strata.values()
    assert [(own.size, own.samples["won"].total) for own in phones] == [(20, 20), (500, 40)]
