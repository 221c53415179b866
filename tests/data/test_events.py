"""Exposures joined to event logs. Expected values come from pandas, or can be counted by eye."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import generator
from generator.analysis.experiment import analyze
from generator.analysis.life import analyze_test
from generator.definition.documents import parse
from generator.model.life import Period
from generator.problems import ProblemError
from generator.text.headline import verdict_notes
from generator.text.next_step import next_step
from generator.text.view import ResultView
from tests.data.event_logs import DATA, DAY, METRICS, START, assert_agrees, by_pandas, save, shop
from tests.data.reading import counts, definition

EXPOSURES, ORDERS = shop()
USERS = by_pandas(EXPOSURES, ORDERS)
IN_UTC = DATA.replace("  unit_id:", "  time_zone: UTC\n  unit_id:")
WEEK = "metrics: {spend: {type: mean, from: orders, column: amount, within: 7 days}}"


@pytest.fixture
def saved(folder):
    save(folder, EXPOSURES, ORDERS)
    return folder


def checks(text, evidence):
    return {
        each.name: each.status for each in analyze(definition(text), evidence).result.checks.all
    }


def test_every_kind_of_metric_and_window(saved):
    evidence = saved.read(DATA + METRICS + "segments: country")
    assert_agrees(evidence.arms, USERS)
    assert len(evidence.arms["new"].samples) == 8
    for country, arms in evidence.segments["country"].items():
        assert_agrees(arms, USERS[USERS["country"] == country])
    look = evidence.timeline[4]
    assert_agrees(look.arms, USERS[USERS["seen"] < pd.Timestamp(look.at) + DAY])
    assert evidence.period == Period("2026-03-01", "2026-03-24")


def test_open_windows_and_every_event_are_counted(saved):
    rows = saved.read(DATA + METRICS).rows
    waiting = USERS["spend"].isna().sum()
    assert (rows.open["spend"], rows.open["basket"]) == (waiting, waiting)
    assert "orders" not in rows.open
    assert rows.missing == {"basket": USERS["basket"].isna().sum() - waiting}
    own = ORDERS.join(USERS["seen"], on="user", how="inner")
    log = rows.events["orders"]
    assert (log.read, log.undated) == (len(ORDERS), 0)
    assert (log.earlier, log.since) == ((own["at"] < own.seen).sum(), (own["at"] >= own.seen).sum())


def test_a_quantile(saved):
    evidence = saved.read(DATA + WEEK.replace("type: mean", "type: quantile, q: 0.9"))
    for arm, own in USERS.groupby("arm")["spend"]:
        low, high = (own.quantile(0.9, interpolation=how) for how in ("lower", "higher"))
        assert low - 1e-9 <= evidence.arms[arm].samples["spend"].quantile <= high + 1e-9


def test_a_step_of_a_funnel(saved):
    step = (
        "  gifted: {type: rate, from: orders, column: kind, success: gift, within: 3d, of: bought}"
    )
    evidence = saved.read(DATA + METRICS + step)
    buyers = USERS[USERS["bought"] == 1].groupby("arm")["gift"]
    assert counts(evidence, "gifted") == {arm: (len(own), own.sum()) for arm, own in buyers}
    assert evidence.rows.open["gifted"] == USERS["bought"].isna().sum()
    assert "gifted" not in evidence.rows.missing


@pytest.mark.parametrize(
    ("through", "moment", "day"),
    [
        ("2026-03-18", "2026-03-18 23:59:59.9", "2026-03-18"),
        ("2026-03-18 06:00", "2026-03-18 06:00", "2026-03-18"),
        ("2026-03-18T06:00+02:00", "2026-03-18 04:00", "2026-03-18"),
        ("2026-05-01", "2026-05-02", "2026-05-01"),
    ],
)
def test_through(saved, through, moment, day):
    evidence = saved.read(f"{DATA}  through: {through}\n{METRICS}")
    assert_agrees(evidence.arms, by_pandas(EXPOSURES, ORDERS, pd.Timestamp(moment)))
    assert evidence.period.last == day


def test_a_window_includes_its_start_and_not_its_end(folder):
    seen = pd.Timestamp("2026-03-01 10:00:00.25")
    exposures = pd.DataFrame({"user": [1, 2], "arm": ["control", "new"], "seen": seen})
    tick = pd.Timedelta(microseconds=1)
    times = [seen - tick, seen, seen + 7 * DAY - tick, seen + 7 * DAY]
    save(folder, exposures, pd.DataFrame({"user": 1, "at": times, "amount": [1, 2, 4, 8]}))
    assert counts(folder.read(DATA + WEEK), "spend") == {"control": (1, 6), "new": (1, 0)}


def zoned(times):
    zones = np.resize(["America/Los_Angeles", "Asia/Kolkata", "UTC"], len(times))
    return [
        t.tz_localize("UTC").tz_convert(z).isoformat() for t, z in zip(times, zones, strict=True)
    ]


def seconds(times):
    return (times - pd.Timestamp(0)) // pd.Timedelta(seconds=1)


SPELLINGS = {
    "iso": lambda times: times.dt.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
    "offsets": zoned,
    "bigquery": lambda times: times.dt.strftime("%Y-%m-%d %H:%M:%S UTC"),
    "named": lambda times: (times - pd.Timedelta(hours=8)).dt.strftime("%d %b %Y %H:%M:%S PST"),
    "american": lambda times: times.dt.strftime("%m/%d/%Y %I:%M:%S %p").str.replace(" 0", " "),
    "german": lambda times: times.dt.strftime(" %d.%m.%Y, %H:%M:%S"),
    "unix": seconds,
    "milliseconds": lambda times: seconds(times) * 1000.0,
    "microseconds": lambda times: seconds(times) * 10**6,
    "serial": lambda times: (times - pd.Timestamp("1899-12-30")) / DAY,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_times_however_they_are_written(folder, spelling):
    has_no_zone = spelling in ("american", "german", "serial")
    spelt, data = SPELLINGS[spelling], DATA if has_no_zone else IN_UTC
    save(folder, EXPOSURES.assign(seen=spelt(EXPOSURES["seen"])), ORDERS)
    assert_agrees(folder.read(data + WEEK).arms, USERS)
    save(folder, EXPOSURES, ORDERS.assign(at=spelt(ORDERS["at"])))
    assert_agrees(folder.read(data + WEEK).arms, USERS)


@pytest.mark.parametrize("dated", ["seen", "at", "both", "midnight"])
def test_dates_with_no_time_are_compared_as_days(folder, dated):
    exposures = EXPOSURES.assign(seen=EXPOSURES["seen"].dt.normalize())
    orders = ORDERS.assign(at=ORDERS["at"].dt.normalize())
    if dated == "midnight":
        save(folder, EXPOSURES, orders.assign(at=orders["at"].dt.strftime("%Y-%m-%d 00:00:00")))
    else:
        save(
            folder, EXPOSURES if dated == "at" else exposures, ORDERS if dated == "seen" else orders
        )
    assert_agrees(folder.read(DATA + METRICS).arms, by_pandas(exposures, orders))
    assert "whole number of days" in folder.refusal(DATA + WEEK.replace("7 days", "36 hours"))


def test_a_log_as_a_spreadsheet_saves_it(folder):
    orders = ORDERS.assign(
        user=[f" {user}.0" for user in ORDERS["user"]],
        amount=[f"{amount:.2f} €".replace(".", ",") for amount in ORDERS["amount"]],
    ).rename(columns={"user": "Customer ID", "at": "At"})
    folder.write("exposures.csv", EXPOSURES.to_csv(index=False))
    table = orders.to_csv(index=False, sep=";")
    folder.write("orders.csv", f"\ufeffOrders\n\n{table};;;;\nTotal;;;;9,99 €\n")
    text = DATA.replace("date: at", "date: at, unit_id: customer_id")
    assert_agrees(folder.read(text + METRICS).arms, USERS)


@pytest.mark.parametrize("kind", [int, float, str])
def test_typed_ids_and_zoned_times_in_parquet(saved, kind):
    at = ORDERS["at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    ORDERS.assign(user=ORDERS["user"].astype(kind), at=at).to_parquet(saved.path / "orders.parquet")
    text = IN_UTC.replace("orders.csv", "orders.parquet") + METRICS
    assert_agrees(saved.read(text).arms, USERS)
    assert_agrees(saved.read(text, frame=EXPOSURES).arms, USERS)


@pytest.mark.parametrize("chosen", ["keep: {kind: Gift}", "where: kind = 'gift'"])
def test_a_filter_on_a_log(saved, chosen):
    evidence = saved.read(DATA.replace("date: at", f"date: at, {chosen}") + METRICS)
    gifts = ORDERS[ORDERS["kind"] == "gift"]
    assert_agrees(evidence.arms, by_pandas(EXPOSURES, gifts, ORDERS["at"].max()))


def test_frames_in_place_of_every_file():
    keys = parse("test.yaml", DATA + WEEK).values
    del keys["data"]["path"], keys["data"]["events"]["orders"]["path"]
    result = generator.analyze(keys, data=EXPOSURES, events={"orders": pl.from_pandas(ORDERS)})
    for arm, mean in USERS.groupby("arm")["spend"].mean().items():
        assert result.metrics["spend"].variants[arm].estimate == pytest.approx(mean)
    with pytest.raises(ProblemError, match="a frame for the log 'order'"):
        generator.analyze(keys, data=EXPOSURES, events={"order": ORDERS})


def test_a_unit_is_as_it_was_at_its_first_exposure(folder):
    later = EXPOSURES["seen"] > EXPOSURES["user"].map(USERS["seen"])
    save(folder, EXPOSURES.assign(country=EXPOSURES["country"].mask(later, "FR")), ORDERS)
    by_country = folder.read(f"{DATA}{WEEK}\nsegments: country").segments["country"]
    assert list(by_country) == ["UK", "US"]
    assert_agrees(by_country["UK"], USERS[USERS["country"] == "UK"])


def test_exposures_pasted_twice_double_nothing_and_events_pasted_twice_are_doubted(folder):
    save(folder, pd.concat([EXPOSURES] * 2), ORDERS)
    assert_agrees(folder.read(DATA + METRICS).arms, USERS)
    save(folder, EXPOSURES, pd.concat([ORDERS] * 2))
    assert "`data.events.orders.duplicates: drop`" in folder.refusal(DATA + WEEK)
    dropped = DATA.replace("date: at", "date: at, duplicates: drop")
    assert_agrees(folder.read(dropped + METRICS).arms, USERS)


def test_blanks(folder):
    folder.write(
        "exposures.csv",
        "user,arm,seen\n1,A,2026-03-01\n2,A,2026-03-01\n3,A,\n4,B,2026-03-01\n5,B,2026-03-01\n"
        "6,A,2026-03-01\n6,B,2026-03-02\n",
    )
    folder.write(
        "orders.csv",
        "user,at,amount\n1,2026-03-02,\n2,2026-03-02,5\n2,2026-03-03,n/a\n3,2026-03-02,7\n"
        "4,,11\n,2026-03-02,13\n6,2026-03-03,17\n9,2026-04-01,19\n",
    )
    evidence = folder.read(DATA + WEEK)
    assert counts(evidence, "spend") == {"A": (2, 5), "B": (2, 0)}
    assert (evidence.rows.missing, evidence.rows.units_in_two_arms) == ({"spend": 1}, 1)
    assert evidence.rows.events["orders"].undated == 2
    evidence = folder.read(DATA + WEEK.replace("within", "blank: missing, within"))
    assert counts(evidence, "spend") == {"A": (1, 5), "B": (2, 0)}


def test_each_test_of_a_collection_has_its_own_exposure(folder):
    second = EXPOSURES.assign(seen=EXPOSURES["seen"] - 9 * DAY, arm=EXPOSURES["arm"][::-1].values)
    second = second.drop_duplicates("user")
    save(folder, pd.concat([EXPOSURES.assign(test="a"), second.assign(test="b")]), ORDERS)
    one, other = folder.read(DATA + METRICS + "collection: {id: test}")
    assert_agrees(one.evidence.arms, USERS)
    assert_agrees(other.evidence.arms, by_pandas(second, ORDERS))


def ramp():
    """New gets a tenth of the users, and then half, most of whose windows are open."""
    exposures, orders = shop(4000)
    exposures = exposures.sort_values("seen").drop_duplicates("user")
    share = np.where(exposures["seen"] < START + 15 * DAY, 0.1, 0.5)
    is_new = np.random.default_rng(1).random(len(exposures)) < share
    return exposures.assign(arm=np.where(is_new, "new", "control")), orders


@pytest.mark.parametrize("within", ["7 days", "10 days"])
def test_open_windows_are_no_missing_values_in_a_ramp(folder, within):
    save(folder, *ramp())
    text = f"""{DATA}{METRICS.replace("7 days", within)}status: running
planned_size: 9000
strata: country
phases:
  - {{from: 2026-03-01, allocation: {{control: 90, new: 10}}}}
  - {{from: 2026-03-16, allocation: {{control: 50, new: 50}}}}"""
    evidence = folder.read(text)
    if within == "7 days":
        assert_agrees(evidence.arms, by_pandas(*ramp()))
    found = checks(text, evidence)
    assert (found["missing_values"], found["balance"]) == ("passed", "passed")
    assert not {"warning", "failed"} & set(found.values())


def test_open_windows_do_not_count_towards_the_planned_size(saved):
    text = f"{DATA}{WEEK}\nplanned_size: 600\nstatus: running"
    evidence = saved.read(text)
    result = analyze_test(definition(text), evidence).result
    settled = USERS["spend"].count()
    assert result.progress.share == settled / 600
    assert result.progress.finish == str((USERS["seen"].max() + 7 * DAY).date())
    assert "windows are still open" in next_step(ResultView(result))
    stopped = analyze_test(definition(text.replace("running", "finished")), evidence).result
    notes = " ".join(map(str, verdict_notes(ResultView(stopped))))
    assert f"Stopped early, with results for {settled} users" in notes


def test_a_collections_test_ends_with_its_last_window(folder):
    early = EXPOSURES[EXPOSURES["seen"] < START + 5 * DAY]
    save(folder, pd.concat([early.assign(test="a"), EXPOSURES.assign(test="b")]), ORDERS)
    members = folder.read(f"{DATA}{WEEK}\ncollection: {{id: test}}")
    assert [member.evidence.period.last for member in members] == ["2026-03-12", "2026-03-24"]


def test_units_with_no_date_in_one_arm_are_missing_values(folder):
    lost = (EXPOSURES["arm"] == "new") & (EXPOSURES["user"] % 4 == 0)
    save(folder, EXPOSURES.assign(seen=EXPOSURES["seen"].mask(lost)), ORDERS)
    assert checks(DATA + WEEK, folder.read(DATA + WEEK))["missing_values"] == "warning"


def test_clusters_give_what_a_table_of_units_gives(folder):
    def in_accounts(table, user):
        return table.assign(account=user % 60, arm=np.where(user % 2, "new", "control"))

    save(folder, in_accounts(EXPOSURES, EXPOSURES["user"]), ORDERS)
    text = f"{DATA}  cluster: account\n{WEEK.replace('within', 'lookback: 28 days, within')}"
    plain = """data: {path: data.csv, variant: arm, cluster: account}
metrics: {spend: {type: mean, covariate: spend_x, blank: missing}}"""
    table = in_accounts(USERS, USERS.index)[["arm", "account", "spend", "spend_x"]]
    found, expected = (
        analyze(definition(own), folder.read(own, table.to_csv(index=False))).result
        for own in (text, plain)
    )
    one, other = (each.metrics["spend"].comparisons["new"] for each in (found, expected))
    assert (one.lift, one.p_value) == pytest.approx((other.lift, other.p_value))


def changed(table, row, **cells):
    table = table.astype(dict.fromkeys(cells, str))
    table.loc[row, list(cells)] = list(cells.values())
    return table


OWN = int(ORDERS.index[ORDERS["user"] <= 600][-1])  # past the rows that formats are inferred from


@pytest.mark.parametrize(
    ("orders", "message"),
    [
        (ORDERS.assign(user="u" + ORDERS["user"].astype(str)), "No id in column 'user' belongs"),
        (ORDERS.assign(user=ORDERS["user"].map("{:03}".format)), "differ by leading zeros"),
        (ORDERS[:0], "no rows"),
        (ORDERS.drop(columns="at"), "In the log 'orders', the data has no column 'at'"),
        (ORDERS.assign(at=ORDERS["items"]), "Events need calendar dates"),
        (changed(ORDERS, OWN, amount="free"), f"Row {OWN + 2}, column 'amount' has 'free'"),
        (changed(ORDERS, OWN, at="soon"), f"Row {OWN + 2}, column 'at' has 'soon'"),
        (changed(ORDERS, OWN, at="2026-03-04 10:00 IST"), "unknown time zone"),
        (changed(ORDERS, OWN, at="2099-01-01 10:00"), "`data.through: 2026-03-24`"),
        (changed(changed(ORDERS, OWN, amount="€5"), 0, amount="$5"), "mixes"),
        (ORDERS.assign(amount=""), "'amount' is blank for every unit"),
        (changed(ORDERS, OWN, amount="-999"), "`missing: [-999]`"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_faulty_log(folder, orders, message):
    save(folder, EXPOSURES, orders)
    assert message.lower() in folder.refusal(DATA + WEEK).lower()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("from: orders", "from: order", "Did you mean 'orders'?"),
        ("  unit_id: user\n", "", "`data.unit_id` and `data.date`"),
        ("7 days", "90 days", "No unit's window for 'spend' had closed by 2026-03-24"),
        ("path: orders.csv", "table: orders", "Only a database has a `table`"),
        ("path: orders.csv", "path: order.csv", "No file matches 'order.csv'"),
        ("path: orders.csv", "path: orders.csv, table: orders", "A log has one source"),
    ],
)
def test_a_faulty_definition(saved, old, new, message):
    assert message in saved.refusal((DATA + WEEK).replace(old, new))
