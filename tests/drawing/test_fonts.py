"""Letters that our fonts lack, on a machine whose own fonts change between builds."""

import sys
from pathlib import Path

import matplotlib
import pytest
from fontTools.ttLib import TTFont

from generator.drawing.fonts import undrawable

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="installs a font as Linux does")


def install_font(folder, letter):
    font = TTFont(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif.ttf"))
    for table in font["cmap"].tables:
        if table.format == 12:
            table.cmap[ord(letter)] = "W"
    folder.mkdir(parents=True)
    font.save(folder / "new.ttf")


def test_a_build_names_the_letters_it_lacks_and_finds_a_font_installed_since(project, tmp_path):
    letter = "\U00030000"  # a Chinese character so rare that few fonts have it
    home = tmp_path / "home"
    env = {"XDG_DATA_HOME": str(home / "share"), "MPLCONFIGDIR": str(home / "matplotlib")}
    project.write("content/site.yaml", f"title: Tests {letter}\n")
    if not undrawable(letter):
        pytest.skip("this machine has a font with that letter")
    assert letter in project.run("build", env=env).stderr
    card = (project.site / "static/card.png").read_bytes()
    assert letter in project.run("build", env=env).stderr
    install_font(home / "share" / "fonts", letter)
    assert list((home / "matplotlib").glob("fontlist*"))  # which is now stale
    assert letter not in project.run("build", env=env).stderr
    assert (project.site / "static/card.png").read_bytes() != card
