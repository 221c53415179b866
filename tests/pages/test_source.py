"""The source under a chart is run, and must ask for a figure that draws the same bytes."""

import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from markupsafe import Markup
from msgspec.structs import replace
from PIL import Image

from generator.analysis.experiment import analyze
from generator.charts.registry import BetaChart, ResultChart, available_charts
from generator.data.summarise import summarise
from generator.definition.schema import Experiment
from generator.model.drawings import Palette, Style
from generator.pages.source import ResultSources, beta_source
from tests import examples
from tests.analysis.test_trend import visitors
from tests.pages.reports import CASES, analysed, new_page, rendered

STYLE = Style('A "quoted" source', palette=Palette(control="#112233"))


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a source in an empty folder, and gives the SVG of the figure that it asked for."""
    figure = Mock()
    monkeypatch.setattr("generator.drawing.portable.as_figure", figure)
    monkeypatch.chdir(tmp_path)

    def run_source(source):
        exec(source, {})
        request, style = figure.call_args.args
        return request.draw(style).content

    return run_source


def assert_redrawn(run, design, report, metric=None):
    sources = ResultSources(design, report)
    for name in available_charts(report.result, metric):
        request = ResultChart(report.result, name, metric)
        source = sources.of(request, STYLE).code
        assert run(source) == request.draw(STYLE).content, source


@pytest.mark.parametrize("name", [name for name in CASES if name != "fifty_arms"])
def test_each_chart_is_drawn_again(run, name):
    assert_redrawn(run, *analysed(name))


@pytest.mark.parametrize("metric", ["bought", "order_value", "load"])
def test_charts_of_other_metrics_are_drawn_again(run, metric):
    assert_redrawn(run, *analysed("shop"), metric)


def test_a_timeline_is_written_a_line_for_each_look():
    design, report = analysed("running")
    source = ResultSources(design, report).of(ResultChart(report.result, "timeline"), STYLE).code
    assert [source.count(look.at) for look in report.evidence.timeline] == [1] * 14
    assert source.count('"at"') == 1


def test_names_that_would_break_a_literal_stay_text(run):
    names = ['"); raise SystemExit #', "back\\slash'''", "line\u2028end\x07"]
    design, evidence = examples.rates(dict.fromkeys(names, (50, 1000)))
    assert_redrawn(run, design, analyze(design, evidence))


def test_a_metric_named_like_an_arms_own_key_is_not_typed_in(run):
    design, evidence = examples.ship()
    design = design.model_copy(update={"metrics": {"label": design.metrics["purchases"]}})
    samples = {name: arm.samples["purchases"] for name, arm in evidence.arms.items()}
    assert_redrawn(run, design, analyze(design, examples.evidence_of("label", samples)))


def test_paths_queries_and_columns_are_left_out(run):
    design, evidence = examples.shop()
    keys = design.model_dump(exclude_defaults=True)
    keys["metrics"]["revenue"] |= {"column": "secret_a", "covariate": "secret_b"}
    keys["metrics"]["order_value"] |= {"numerator": "secret_c", "denominator": "secret_d"}
    data = {"path": "secret.csv", "where": "secret > 1", "variant": "secret_e"}
    experiment = Experiment.model_validate(keys | {"data": data, "allocation": "secret_f"})
    arms = {name: replace(arm, weight=1.0) for name, arm in evidence.arms.items()}
    report = analyze(experiment, replace(evidence, arms=arms))
    request = ResultChart(report.result, "scorecard")
    source = ResultSources(experiment, report).of(request, STYLE).code
    assert "secret" not in source
    assert run(source) == request.draw(STYLE).content


@pytest.mark.parametrize("show", ["densities", "difference", "histogram"])
def test_a_beta_chart_is_drawn_again(run, show):
    request = BetaChart({"Control": (24, 36), "New": (30.5, 35)}, show, "A title", 2000, 3)
    style = replace(STYLE, width=680)
    assert run(beta_source(request, style)) == request.draw(style).content


def test_pasted_into_a_file_it_saves_the_picture(tmp_path):
    design, report = analysed("promising")
    request = ResultChart(report.result, "lifts")
    source = ResultSources(design, report).of(request, Style()).code
    assert '"Image 4": {"size": 3659, "purchases": 37}' in source
    assert len(source.splitlines()) < 16
    (tmp_path / "draw.py").write_text(source, encoding="utf-8")
    subprocess.run([sys.executable, "draw.py"], cwd=tmp_path, check=True)
    with Image.open(tmp_path / "lifts.png") as picture:
        colours = {colour for _, colour in picture.convert("RGB").getcolors(1 << 24)}
    assert {(0xFF, 0xF1, 0xE5), (0x0F, 0x54, 0x99)} <= colours  # the paper, and the control


@pytest.mark.parametrize("design", [{}, {"strata": ["shop"], "data": {"cluster": "team"}}], ids=str)
def test_periods_are_drawn_again(run, tmp_path, design):
    rows = visitors((0.5, 0), size=3000).reset_index(names="user")
    rows["team"] = rows.arm + rows.shop + rows.date
    rows.to_csv(tmp_path / "rows.csv", index=False)
    later = pd.to_datetime(rows.date) + pd.to_timedelta(rows.user % 9, "D")
    rows.assign(date=later).to_csv(tmp_path / "log.csv", index=False)
    data = {"path": "rows.csv", "variant": "arm", "date": "date", "unit_id": "user"}
    data |= {"cluster": "none", "events": {"log": {"path": "log.csv", "date": "date"}}}
    metric = {"type": "mean", "from": "log", "within": "7 days", "covariate": ["before", "shop"]}
    metric |= {"margin": "5%", "cap": "99%"}
    keys = {"title": "Periods", "metrics": {"spend": metric}, **design}
    experiment = Experiment.model_validate(keys | {"data": data | design.get("data", {})})
    report = analyze(experiment, summarise(experiment, tmp_path))
    assert {"periods", "since-exposure"} <= set(available_charts(report.result))
    assert_redrawn(run, experiment, report)


def test_long_summaries_are_one_linked_file_that_the_source_reads(run, monkeypatch, tmp_path):
    monkeypatch.setattr("generator.pages.source._MOST_SHOWN_BYTES", 1000)
    files = rendered("shop")
    page = files["index.html"].decode()
    (shown,) = re.findall(
        r'<code>([^<]*<a href="([^"?]+)[^<]*</a>[^<]*"segments"[^<]*)</code>', page
    )
    code, href = Markup(shown[0]).unescape(), shown[1]
    assert '"samples"' not in code
    (tmp_path / Path(href).name).write_bytes(files[href])
    request = ResultChart(analysed("shop")[1].result, "segments")
    assert run(re.sub("</?a[^>]*>", "", code)) == request.draw(new_page().style(wide=True)).content
