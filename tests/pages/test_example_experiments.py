"""The example experiments rest on the figures that they claim."""

import csv
import gzip
import runpy
import statistics

import pytest

from generator import analyze
from tests.projects import REPOSITORY

FOLDER = REPOSITORY / "content" / "experiments"


@pytest.mark.parametrize(
    ("slug", "decision"),
    [
        ("upworthy-five-images", "promising"),
        ("cookie-cats", "keep-control"),
        ("shop-checkout", "ship"),
        ("signup-form", "inconclusive"),
        ("banner-ramp", "invalid"),
        ("banner-ramp-phases", "inconclusive"),
        ("bookshop-free-returns", "planned"),
    ],
)
def test_the_verdict_is_the_one_that_the_prose_discusses(slug, decision):
    assert analyze(FOLDER / f"{slug}.md").verdict.decision == decision


def test_no_running_example_has_dates_that_would_grow_old():
    running = [file for file in FOLDER.glob("*.md") if "status: running" in file.read_text("utf-8")]
    assert len(running) == 2
    assert [analyze(file).period for file in running] == [None, None]


def test_the_simulated_files_are_what_their_script_writes():
    script = runpy.run_path(str(FOLDER / "data" / "simulate.py"))
    for name, rows in script["shop_checkout"]().items():
        assert gzip.decompress((FOLDER / "data" / f"{name}.csv.gz").read_bytes()) == rows.encode()
    signups = (FOLDER / "data" / "signup-form.csv").read_text(encoding="utf-8")
    assert script["signup_form"]() == signups
    ramp = (FOLDER / "data" / "banner-ramp.csv").read_text(encoding="utf-8")
    assert script["free_delivery_banner"]() == ramp


def test_the_ramp_would_fool_a_check_of_the_totals():
    result = analyze(FOLDER / "banner-ramp.md")
    assert result.checks.sample_ratio.passed
    assert result.metrics["orders"].comparisons["Banner"].outcome == "better"


def test_the_cookie_cats_totals_are_those_of_the_public_file(public_data):
    with open(public_data("cookie_cats.csv"), encoding="utf-8", newline="") as file:
        players = list(csv.DictReader(file))
    metrics = analyze(FOLDER / "cookie-cats.md").metrics
    for arm in ("gate_30", "gate_40"):
        rows = [row for row in players if row["version"] == arm]
        for day in ("retention_1", "retention_7"):
            returned = sum(row[day].lower() == "true" for row in rows)
            assert metrics[day].variants[arm].estimate == pytest.approx(returned / len(rows))
        rounds = statistics.fmean(int(row["sum_gamerounds"]) for row in rows)
        assert metrics["rounds"].variants[arm].estimate == pytest.approx(rounds)
