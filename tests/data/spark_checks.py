"""Slow, and needs Java and the `spark` extra, so it runs only by name: see docs/databases.md."""

import sys

import pandas as pd
import pytest
from pyspark.sql import SparkSession

from tests.data.engines import AWKWARD, TABLES, VARIABLE, SameAsFiles, free_port, in_database


@pytest.fixture(scope="module")
def connect_url(tmp_path_factory):
    """Spark in local mode, which also answers Spark Connect on loopback."""
    home = tmp_path_factory.mktemp("spark")
    port = free_port()
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    awkward = [row | {"seen": str(row["seen"])} for row in AWKWARD]  # Spark keeps no offset
    for name, rows in (TABLES | {"awkward": awkward}).items():
        pd.DataFrame(rows).to_parquet(home / f"{name}.parquet")
        session.read.parquet(str(home / f"{name}.parquet")).write.saveAsTable(name)
    yield f"sc://127.0.0.1:{port}"
    session.stop()


@pytest.fixture
def database(connect_url, monkeypatch):
    monkeypatch.setenv(VARIABLE, "local[2]")


class TestSpark(SameAsFiles):
    pass


def test_spark_connect(project, connect_url):
    """In a process of its own, since one process cannot hold both kinds of session."""
    text = "control: A\ndata: {SOURCE, variant: arm, size: Site Visitors}"
    text += "\nmetrics: {sales: {type: rate}}"
    project.write("totals.md", f"---\n{in_database(text, 'SELECT * FROM totals')}\n---\n")
    done = project.run("analyze", "totals.md", env={VARIABLE: connect_url})
    assert (done.returncode, "5,010" in done.stdout) == (0, True), done.stderr
