"""Exposures and logs whose times do not line up as they stand."""

from datetime import datetime, timedelta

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
    assert read(folder, log="time_zone: Asia/Tokyo") == {"A": (1, 1), "B": (1, 0)}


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
