"""A column that may be what was randomised is asked about, once."""

import numpy as np
import pandas as pd
import pytest

from generator import ProblemError
from tests.analysis.shortcuts import of_frame

BOUGHT = {"bought": {"type": "rate"}}


def users(size=3000, groups=60, new=0.5):
    random = np.random.default_rng(2)
    group = random.integers(0, groups, size)
    arm = np.where(group < new * groups, "new", "control")
    return pd.DataFrame(
        {"user": range(size), "arm": arm, "group": group, "bought": random.integers(0, 2, size)}
    )


@pytest.mark.parametrize("name", ["account_id", "Filiale", "slot"])
@pytest.mark.parametrize("data", [{}, {"unit_id": "user"}], ids=["rows", "ids"])
@pytest.mark.parametrize(
    "rows",
    [
        users(),
        users().sort_values("arm"),
        users(groups=4),
        users(groups=1200),
        users(new=0.1),
        users(60_000, 20_000),
    ],
    ids=["mixed", "sorted", "few", "small", "uneven", "many"],
)
def test_a_column_within_the_arms_is_asked_about(tmp_path, rows, data, name):
    with pytest.raises(ProblemError, match=f"`data.cluster: {name}`"):
        of_frame(tmp_path, rows.rename(columns={"group": name}), data, metrics=BOUGHT)


@pytest.mark.parametrize("data", [{}, {"unit_id": "user"}], ids=["rows", "ids"])
@pytest.mark.parametrize(("answer", "clusters"), [("account_id", 60), ("none", None)])
def test_either_answer_settles_it(tmp_path, data, answer, clusters):
    rows = users().rename(columns={"group": "account_id"})
    found = of_frame(
        tmp_path, rows, data | {"cluster": answer}, metrics=BOUGHT
    ).settings.stratification
    assert (found and found.clusters) == clusters


def test_an_empty_column_of_ids_is_named(tmp_path):
    with pytest.raises(ProblemError, match=r"Every row lacks a value in .*'user'"):
        of_frame(tmp_path, users().assign(user=None), {"unit_id": "user"}, metrics=BOUGHT)


def test_totals_by_store_are_asked_about(tmp_path):
    rows = users().groupby(["arm", "group"]).bought.agg(n="size", bought="sum").reset_index()
    with pytest.raises(ProblemError, match=r"`data\.cluster: Store`"):
        of_frame(tmp_path, rows.rename(columns={"group": "Store"}), {"size": "n"}, metrics=BOUGHT)


@pytest.mark.parametrize("new", [0.5, 0.05])
@pytest.mark.parametrize("order", ["user", "arm"])
def test_ordinary_columns_are_not(tmp_path, order, new):
    rows, random = users(new=new).drop(columns="group"), np.random.default_rng(3)
    rows = rows.assign(
        page=rows.arm.map({"new": "/b", "control": "/a"}),
        coupon=np.where(rows.arm == "new", rows.user % 7, None),
        town=random.integers(0, 900, len(rows)),
        seconds=random.normal(60, 9, len(rows)).round(3),
    )
    events = pd.concat([rows, rows]).sort_values(order)
    assert of_frame(tmp_path, events, {"unit_id": "user"}, metrics=BOUGHT).arms["new"].size
