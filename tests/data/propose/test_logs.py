"""A file of assignments with files of events."""

import zipfile

import pytest

from generator.data.summarise import summarise
from generator.definition.schema import Experiment
from tests.data.event_logs import by_pandas, shop
from tests.data.propose.proposing import proposed
from tests.data.reading import counts

EXPOSURES, ORDERS = shop()
ASSIGNED = EXPOSURES.rename(columns={"user": "user_id", "arm": "variant"})
LOGGED = ORDERS.rename(columns={"user": "user_id", "at": "ordered_at"})


def files(**tables):
    return {f"{name}.csv": table.to_csv(index=False) for name, table in tables.items()}


def test_assignments_and_orders(tmp_path):
    proposal, keys = proposed(tmp_path, files(orders=LOGGED, assigned=ASSIGNED))
    assert not proposal.questions
    assert keys["data"] == {
        "path": "assigned.csv",
        "events": {"orders": {"path": "orders.csv", "date": "ordered_at"}},
        "variant": "variant",
        "unit_id": "user_id",
        "date": "seen",
    }
    assert keys["metrics"] == {
        "orders": {"type": "rate", "from": "orders", "lookback": "21 days"},
        "amount": {"type": "mean", "from": "orders", "column": "amount", "lookback": "21 days"},
    }
    evidence = summarise(Experiment.model_validate(keys | {"title": "Test"}), tmp_path)
    users = by_pandas(EXPOSURES, ORDERS).groupby("arm")["orders"]
    assert counts(evidence, "orders") == {arm: (len(own), (own > 0).sum()) for arm, own in users}


def test_a_log_of_several_kinds_of_event_with_its_own_name_for_the_unit(tmp_path):
    log = LOGGED[LOGGED["ordered_at"] > "2026-03"].rename(
        columns={"user_id": "customer", "kind": "event_name"}
    )
    log = log.assign(event_id=range(len(log))).replace({"gift": "purchase", "own": "add_to_cart"})
    proposal, keys = proposed(tmp_path, files(a=ASSIGNED, events=log))
    assert keys["data"]["events"]["events"]["unit_id"] == "customer"
    rate = {"type": "rate", "from": "events", "column": "event_name"}
    assert list(keys["metrics"].items()) == [
        (name, rate | {"success": name}) for name in ("purchase", "add_to_cart")
    ]
    assert "`keep`" in next(metric.why for metric in proposal.metrics if metric.name == "amount")


def test_a_log_in_monthly_files_beside_another_that_names_the_arm(tmp_path):
    early = LOGGED["ordered_at"] < "2026-03"
    clicks = LOGGED[["user_id", "ordered_at"]].merge(ASSIGNED[["user_id", "variant"]])
    tables = files(
        exposures=ASSIGNED, orders_feb=LOGGED[early], orders_mar=LOGGED[~early], clicks=clicks
    )
    _, keys = proposed(tmp_path, tables, metrics=["amount", "clicks"])
    paths = {name: log["path"] for name, log in keys["data"]["events"].items()}
    assert paths == {"orders": "orders_*.csv", "clicks": "clicks.csv"}
    assert [metric["from"] for metric in keys["metrics"].values()] == ["orders", "clicks"]


def test_both_in_one_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, text in files(users=ASSIGNED, orders=LOGGED).items():
            archive.writestr(name, text)
    _, keys = proposed(tmp_path, {"export.zip": None})
    assert keys["data"]["events"]["orders"]["path"] == "export.zip/orders.csv"


@pytest.mark.parametrize("answer", ["DD/MM/YYYY", None])
def test_a_logs_doubtful_dates_are_asked_about(tmp_path, answer):
    log = LOGGED[LOGGED["ordered_at"].between("2026-03-01", "2026-03-12")]
    log = log.assign(ordered_at=log["ordered_at"].dt.strftime("%d/%m/%Y"))
    ask = answer and (lambda _: answer)
    assigned = ASSIGNED[ASSIGNED["seen"] < "2026-03-12"]
    proposal, keys = proposed(tmp_path, files(assigned=assigned, orders=log), ask)
    assert keys["data"].get("date_format") == answer
    assert list(proposal.questions) == ([] if answer else [("data", "date_format")])
