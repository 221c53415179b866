import csv
import io
import json

import msgspec
import pytest
from msgspec.structs import replace

from generator.pages.downloads import DIGITS, begin_result_files, csv_bytes, results_json
from tests.pages.reports import CASES, analysed


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def as_json(name):
    return json.loads(results_json(analysed(name)[1].result), parse_constant=refuse)


def result_files(result, digits=DIGITS):
    return begin_result_files(result, digits, map)()


def as_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8"), newline="")))


@pytest.mark.parametrize("name", CASES)
def test_every_null_in_a_comparison_has_its_reason(name):
    results = as_json(name)
    assert "curves" not in results
    for metric in results["metrics"].values():
        for record in (*metric["variants"].values(), *metric["comparisons"].values()):
            missing = {key for key, value in record.items() if value is None}
            assert missing <= record.get("unavailable", {}).keys()


def test_json_holds_fractions_and_open_sides():
    results = as_json("promising")
    best = results["metrics"]["purchases"]["comparisons"]["Image 4"]
    assert (results["schema"], results["verdict"]["variant"]) == (1, "Image 4")
    assert best["lift"] == pytest.approx((37 / 3659) / (26 / 3744) - 1, rel=1e-9)
    assert best["lift_interval"][1] is None


def test_rounding_keeps_a_narrow_interval_around_a_huge_value():
    low, high = as_json("near_a_billion")["metrics"]["spend"]["variants"]["Old"]["interval"]
    assert high - low == pytest.approx(2 * 1.9626 / 30, rel=1e-3)


def test_rounding_never_makes_a_chance_certain():
    assert as_rows(csv_bytes([[1 - 1e-9, 1e-300, 1.0]], 7)) == [["0.9999999", "1e-300", "1"]]


def test_csv_has_a_row_for_each_metric_and_arm():
    header, *rows = as_rows(result_files(analysed("keep_control")[1].result).csv)
    control, treated = (dict(zip(header, row, strict=True)) for row in rows)
    assert (control["is_control"], control["events"], control["lift"]) == ("true", "8502", "")
    assert float(treated["difference"]) == pytest.approx(8279 / 45489 - 8502 / 44700)
    assert treated["decision"] == "keep-control"
    assert len(as_rows(result_files(analysed("shop")[1].result).csv)) == 1 + 4 * 2


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-1", "@cmd", "\t=1", "\r=1", " =1", "＝1"])
def test_a_formula_stays_text_and_a_negative_number_stays_a_number(text):
    assert as_rows(csv_bytes([[text, -0.5, -3]])) == [[f"'{text}", "-0.5", "-3"]]


def test_awkward_text_comes_back_whole():
    row = ['a,"b"\nc', "購入", "007"]
    assert as_rows(csv_bytes([row])) == [row]


def test_segments_are_further_columns_of_the_same_rows():
    result = analysed("shop")[1].result
    header, *rows = as_rows(result_files(result).csv)
    plain = {key: replace(metric, segments={}) for key, metric in result.metrics.items()}
    without = as_rows(result_files(replace(result, metrics=plain)).csv)
    assert [row[: len(without[0])] for row in (header, *rows)] == without
    control, treated = (dict(zip(header, row, strict=True)) for row in rows[:2])
    ((column, breakdown),) = result.metrics[treated["metric"]].segments.items()
    phone = breakdown.segments["Phone"].effects[treated["variant"]]
    assert float(treated[f"lift[{column}=Phone]"]) == pytest.approx(phone.lift)
    assert control[f"lift[{column}=Phone]"] == ""
    sizes = (int(value) for key, value in treated.items() if key.startswith("segment_size["))
    assert sum(sizes) == 24_000


def test_effects_in_segments_and_at_each_date_are_rounded_like_the_rest():
    result = analysed("shop")[1].result
    files = result_files(result, 7)
    exact = msgspec.json.encode(replace(result, curves={}))
    expected = json.loads(exact, parse_float=lambda text: seven_digits(float(text)))
    assert expected["metrics"][result.primary]["timeline"]
    assert json.loads(files.json) == expected
    header, _, treated, *_ = as_rows(files.csv)
    ((column, breakdown),) = expected["metrics"][treated[0]]["segments"].items()
    high = breakdown["segments"]["Phone"]["effects"][treated[1]]["difference_interval"][1]
    assert float(treated[header.index(f"difference_high[{column}=Phone]")]) == high


def test_the_json_alone_is_the_same_as_beside_the_csv():
    result = analysed("shop")[1].result
    assert results_json(result) == result_files(result).json


def seven_digits(value):
    rounded = round(value, 6) if abs(value) >= 10 else float(f"{value:.7g}")
    return 0.9999999 if value < rounded == 1 else rounded
