import re

import pytest

from generator.analysis.experiment import analyze
from generator.text.terminal import print_result
from tests.examples import rates
from tests.pages.reports import CASES, analysed
from tests.projects import experiment


@pytest.fixture
def printed(capsys):
    def show(result):
        print_result(result)
        return " ".join(capsys.readouterr().out.split())

    return show


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("japanese", "long")])
def test_it_opens_with_the_verdict(printed, name):
    result = analysed(name)[1].result
    assert result.verdict.text in printed(result)


def test_it_gives_both_readings(printed):
    text = printed(analysed("keep_control")[1].result)
    for part in ("KEEP CONTROL", "−0.82", "0.0016", "8,502", "> 99.9%", "p = 0.0086"):
        assert part in text


def test_an_invalid_test_gives_its_traffic_and_no_estimate(printed):
    text = printed(analysed("invalid")[1].result)
    assert "52.4%" in text
    assert not re.search(r"(?i)lift|better|3\.5", text)


def test_names_are_neither_markup_nor_control_codes(printed):
    arms = {"[bold]x[/oops]": (50, 1000), "\x1b[2J\x9b:smile:": (60, 1000)}
    text = printed(analyze(*rates(arms, title="\x1b]0;title\x07")).result)
    assert "[bold]x[/oops]" in text
    assert ":smile:" in text
    assert not re.search("[\x1b\x9b\x07]", text)


def test_a_terminal_without_unicode_keeps_the_minus_sign(project):
    file = project.write("content/experiments/test.md", experiment(sales=200))
    done = project.run("analyze", str(file), env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert re.search("[-−]33%", done.stdout)
