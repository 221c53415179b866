"""Exposures and logs whose times do not line up as they stand."""

from datetime import UTC, datetime, timedelta

import pytest

from generator.problems import ProblemError
from tests.data.reading import as_csv, counts

DEFINITION = """data:
  {{path: seen.csv, variant: arm, unit_id: id, date: seen, {data}
   events: {{orders: {{path: orders.csv, date: at, {log}}}}}}}
metrics: {{bought: {{type: rate, from: orders, within: {within}}}}}"""


def read(folder, data="", log="", within="1 hour"):
    return counts(folder.read(DEFINITION.format(data=data, log=log, within=within)), "bought")


@pytest.fixture
def zones(folder):
    """Chicago is six hours behind UTC until 8 March 2026, and five from then on."""
    seen = [
        "1,A,2026-03-02 09:00",
        "2,A,2026-03-09 09:00",
        "3,B,2026-03-09 9:00 PM",
        "4,B,2026-03-09 08:00",
    ]
    orders = ["1,2026-03-02 16:30+01:00", "2,2026-03-09 15:30+01:00", "3,2026-03-10 03:30+01:00"]
    folder.write("seen.csv", "\n".join(["id,arm,seen", *seen]))
    folder.write("orders.csv", "\n".join(["id,at", *orders, "4,2026-03-11 12:00+01:00"]))
    return folder


def test_times_with_no_zone_beside_offsets_get_a_question(zones):
    with pytest.raises(ProblemError, match=r"(?s)'seen' has times with no zone.*`data.time_zone`"):
        read(zones)


@pytest.mark.parametrize(("zone", "buyers"), [("america/chicago", (2, 1)), ("UTC", (0, 0))])
def test_the_stated_zone_places_them_on_either_side_of_a_clock_change(zones, zone, buyers):
    assert read(zones, f"time_zone: {zone},") == {"A": (2, buyers[0]), "B": (2, buyers[1])}


@pytest.mark.parametrize(
    "times",
    [("2026-03-02 18:30", "2026-03-03 09:30"), (46083.7708, 46084.3958), (1772443800, 1772497800)],
    ids=["written", "a spreadsheet's serial numbers", "Unix times, which are in UTC"],
)
def test_a_log_has_a_zone_of_its_own(folder, times):
    folder.write("seen.csv", "id,arm,seen\n1,A,2026-03-02 09:00\n2,B,2026-03-02 09:00")
    folder.write("orders.csv", "id,at\n1,{}\n2,{}".format(*times))
    assert read(folder, "time_zone: UTC,", "time_zone: Asia/Tokyo") == {"A": (1, 1), "B": (1, 0)}


def in_utc_and_local(folder, hours_ahead, utc, delay=lambda n: n % 20 + 1, naive="orders"):
    """Each of 200 users buys some minutes after exposure, but for every third."""
    seen = [datetime(2026, 3, 2) + timedelta(minutes=37 * n) for n in range(200)]
    orders = [time + timedelta(minutes=delay(n)) for n, time in enumerate(seen)]

    def written(table, n, time):
        return time + timedelta(hours=hours_ahead(n)) if table == naive else utc(time)

    rows = [
        {"id": n, "arm": "AB"[n % 2], "seen": written("seen", n, time)}
        for n, time in enumerate(seen)
    ]
    folder.write("seen.csv", as_csv(rows))
    rows = [{"id": n, "at": written("orders", n, time)} for n, time in enumerate(orders) if n % 3]
    folder.write("orders.csv", as_csv(rows))


BOUGHT = {"A": (100, 66), "B": (100, 67)}
THROUGH = "through: 2026-04-01,"
IN_UTC = {
    "Z": lambda time: f"{time.isoformat()}Z",
    "UTC": lambda time: f"{time} UTC",
    "Unix": lambda time: int(time.replace(tzinfo=UTC).timestamp()),
}


@pytest.mark.parametrize("naive", ["seen", "orders"])
@pytest.mark.parametrize("utc", IN_UTC)
def test_local_times_beside_utc_get_a_question_and_times_in_utc_get_none(folder, utc, naive):
    in_utc_and_local(folder, lambda _: 0, IN_UTC[utc], naive=naive)
    assert read(folder, THROUGH) == BOUGHT
    in_utc_and_local(folder, lambda _: 5.5, IN_UTC[utc], naive=naive)
    key = "data" if naive == "seen" else "data.events.orders"
    with pytest.raises(ProblemError, match=rf"(?s)times with no zone.*`{key}.time_zone`"):
        read(folder, THROUGH)
    assert read(folder, f"{THROUGH} time_zone: Asia/Kolkata,") == BOUGHT


@pytest.mark.parametrize(
    ("hours_ahead", "delay"),
    [(lambda n: n > 150, lambda n: n % 20), (lambda _: 0, lambda n: 7 * n)],
    ids=["summer time begins", "events do not follow at once"],
)
def test_the_question_stays_unless_events_show_that_the_clocks_agree(folder, hours_ahead, delay):
    in_utc_and_local(folder, hours_ahead, IN_UTC["Z"], delay)
    with pytest.raises(ProblemError, match="times with no zone"):
        read(folder, THROUGH)


def test_a_zone_that_could_move_no_event_across_a_window_is_not_asked_for(folder):
    in_utc_and_local(folder, lambda _: -8, IN_UTC["Z"], lambda n: 3 * 1440 + n)
    assert read(folder, THROUGH, within="7 days") == BOUGHT
    with pytest.raises(ProblemError, match="times with no zone"):
        read(folder, THROUGH, within="3 days")


def test_one_tables_stated_zone_leaves_the_others_in_doubt(folder):
    in_utc_and_local(folder, lambda _: 1, str, naive="seen")
    with pytest.raises(ProblemError, match="'seen' has times with no zone"):
        read(folder, THROUGH, "time_zone: UTC")


@pytest.mark.parametrize("late", ["", "n/a", "2026-03-02 9:30", "2026-03-02 10:30:00+01:00"])
def test_a_form_that_changes_far_down_a_log_is_still_read(folder, late):
    folder.write("seen.csv", "id,arm,seen\n1,A,2026-03-02 09:00Z\n2,B,2026-03-02 09:00Z")
    folder.write("orders.csv", "id,at\n" + "1,2026-03-02T09:59:59.5Z\n" * 1001 + f"2,{late}")
    found = read(folder, f"{THROUGH} time_zone: UTC,")
    assert found == {"A": (1, 1), "B": (1, int(":" in late))}


def test_a_misspelt_zone_is_named(project):
    text = DEFINITION.format(data="time_zone: Europe/Londn,", log="", within="1 hour")
    project.write("content/experiments/a.md", f"---\n{text}\n---\n")
    assert "like Europe/London" in " ".join(project.invoke("check").output.split())


def everyone_buys_at_once(folder, logged_days, users_a_day=24):
    """Twenty days of exposures from 1 March, of which the log has the first so many."""
    start, count = datetime(2026, 3, 1), 20 * users_a_day
    times = [start + timedelta(n / users_a_day) for n in range(count)]
    seen = [{"id": n, "arm": "AB"[n % 2], "seen": time} for n, time in enumerate(times)]
    folder.write("seen.csv", as_csv(seen))
    orders = [{"id": row["id"], "at": row["seen"] + timedelta(minutes=5)} for row in seen]
    folder.write("orders.csv", as_csv(orders[: logged_days * users_a_day]))


def test_a_log_that_was_exported_earlier_gets_a_question_whose_answer_is_right(folder):
    everyone_buys_at_once(folder, logged_days=10)
    with pytest.raises(ProblemError, match=r"(?s)stop on 2026-03-10.*`data.through: 2026-03-09`"):
        read(folder)
    assert read(folder, "through: 2026-03-09,") == {"A": (108, 108), "B": (108, 108)}


@pytest.mark.parametrize(("logged_days", "users_a_day"), [(19, 24), (10, 4)])
def test_a_short_lag_or_a_quiet_log_gets_none(folder, logged_days, users_a_day):
    everyone_buys_at_once(folder, logged_days, users_a_day)
    assert read(folder)["A"][1] == logged_days * users_a_day / 2
