import io

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from generator.charts.registry import PageCard
from generator.drawing.script_layout import fit
from generator.drawing.scripts import ScriptFigure
from generator.drawing.style import use_theme
from generator.model.drawings import Style
from generator.problems import ProblemError

PYPLOT = "import matplotlib.pyplot as plt\n"


def run(code, source="", **options):
    return ScriptFigure(code, **options).draw(Style(source))


def problem(code, **options):
    with pytest.raises(ProblemError) as raised:
        run(code, **options)
    (found,) = raised.value.problems
    assert found.file is None
    return found


def test_a_standalone_script_works_unchanged_and_repeats(tmp_path):
    code = f"""{PYPLOT}
import os, sys, matplotlib, numpy as np
matplotlib.use("TkAgg")

def main():
    assert os.listdir() == ["local.py"]
    from local import TITLE
    heights = np.loadtxt("../data/heights.csv")
    plt.figure(figsize=(10, 6))
    plt.plot(heights + np.random.rand(3) + np.random.default_rng().random(3))
    plt.title(TITLE)
    plt.savefig("figures/out.pdf")
    assert os.path.getsize("figures/out.pdf")
    plt.savefig({str(tmp_path / "outside.png")!r})
    plt.close()

if __name__ == "__main__":
    sys.exit(main())
"""
    inputs = {"../data/heights.csv": b"1\n4\n2\n", "local.py": b"TITLE = 'Heights rose'"}
    drawing = run(code, "Costs $5 or $6", inputs=inputs)
    svg = drawing.content.decode()
    assert (drawing.title, drawing.extension) == ("Heights rose", "svg")
    assert "#fff1e5" in svg
    assert "Source: Costs $5 or $6" in svg
    assert float(svg.split('viewBox="0 0 ')[1].split()[0]) < 420  # narrowed from 720, for phones
    assert not list(tmp_path.iterdir())
    assert run(code, "Costs $5 or $6", inputs=inputs) == drawing


def test_panels_side_by_side_are_stacked_for_a_phone():
    code = f"""{PYPLOT}
figure, panels = plt.subplots(1, 3, figsize=(12, 4), sharey=True)
for panel in panels:
    panel.bar(["a", "b"], [0, 777])
    panel.set_yticks([777])
plt.savefig("out.png")
assert len({{panel.get_position().x0 for panel in panels}}) == 3
"""
    svg = run(code).content.decode()
    width, height = map(float, svg.split('viewBox="0 0 ')[1].split('"')[0].split())
    assert width < 420 < height
    assert svg.count("<!-- 777 -->") == 3


def fitted_for_a_phone(draw, **grid):
    with matplotlib.rc_context():
        use_theme()
        figure = Figure(figsize=(12, 8))
        draw(figure.subplots(**grid))
        fit(figure, 400, stack=True)
        figure.draw_without_rendering()
        assert figure.get_tightbbox().width * 72 < 470  # so 15 points are 11 pixels on a phone
        return figure


def test_a_legend_leaves_the_curves_that_it_would_cover():
    def draw(axes):
        for shift in range(5):
            axes.plot(np.sin(np.linspace(0, 20, 200) + shift), label=f"Group {shift}")
        axes.legend()

    (axes,) = fitted_for_a_phone(draw).axes
    assert len(axes.get_legend().get_texts()) == 5
    assert axes.get_legend().get_window_extent().y1 < axes.xaxis.get_tightbbox().y0 + 1


def test_long_labels_of_bars_stand_apart():
    names = [f"Ads on the web in {where}" for where in ("Peru", "Mali", "Laos", "Iran", "Cuba")]
    (axes,) = fitted_for_a_phone(lambda axes: axes.bar(names, range(5))).axes
    labels = axes.get_xticklabels()
    assert [" ".join(label.get_text().split()) for label in labels] == names
    boxes = [label.get_window_extent() for label in labels]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    unbreakable = [name.replace(" ", "_") for name in names]
    (axes,) = fitted_for_a_phone(lambda axes: axes.bar(unbreakable, range(5))).axes
    assert {label.get_rotation() for label in axes.get_xticklabels()} == {45}


def test_a_grid_becomes_a_column_in_reading_order_but_a_colour_bar_stays_beside_its_image():
    figure = fitted_for_a_phone(lambda _: None, nrows=2, ncols=2, sharex=True)
    tops = [axes.bbox.y1 for axes in figure.axes]
    assert tops == sorted(set(tops), reverse=True)
    assert all(axes.get_xticklabels() for axes in figure.axes)
    image, bar = fitted_for_a_phone(lambda a: a.figure.colorbar(a.imshow([[1, 2], [3, 4]]))).axes
    assert bar.bbox.x0 > image.bbox.x1


def test_a_script_with_its_own_style_and_source_keeps_them():
    code = f"{PYPLOT}plt.style.use('ggplot')\nplt.plot([1, 2])\nplt.figtext(0, 0, 'Source: me')\n"
    svg = run(code + "plt.show()\nplt.close()", "The site").content.decode()
    assert "#e5e5e5" in svg
    assert "#fff1e5" not in svg
    assert "The site" not in svg


def test_a_figure_left_open_can_lead_a_card():
    script = ScriptFigure(f"{PYPLOT}plt.bar([1], [1], color='#00ff00')")
    card = Image.open(io.BytesIO(PageCard("Title", "", "Site", script).draw(Style()).content))
    assert card.convert("RGB").getpixel((880, 320)) == (0, 255, 0)


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("x = 1\ndef f(:\n", 2, "SyntaxError"),
        ("def f():\n    import json\n    json.loads('{')\nf()", 3, "JSONDecodeError"),
        ("\nopen('secret.csv')", 2, "Add this one to the figure's inputs"),
        ("print('hello')", None, "made no figure"),
        ("import os\nos._exit(3)", None, "status 3"),
    ],
)
def test_a_failure_gives_the_scripts_line(code, line, words):
    found = problem(code)
    assert found.line == line
    assert words in str(found)


def test_an_input_cannot_be_written_outside_the_scratch_folder(tmp_path):
    assert "absolute path" in problem("", inputs={str(tmp_path / "x"): b""}).cause
    assert not list(tmp_path.iterdir())


def test_a_script_is_stopped_at_its_time_limit():
    assert "within 0.2 s" in problem("while True: pass", seconds=0.2).cause


def test_a_pasted_script_can_ask_for_the_theme():
    with matplotlib.rc_context():
        use_theme()
        assert matplotlib.rcParams["figure.facecolor"] == "#FFF1E5"
        assert not matplotlib.rcParams["axes.spines.top"]
