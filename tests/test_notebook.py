import base64
import io
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from PIL import Image

from generator import analyze, chart
from tests.projects import COLLECTION, collection_rows

MARKUP = '<img src=x onerror="alert(1)"> & $5 <b>'


class Shown(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


def checkout(new="New", size=11987, **keys):
    variants = {"Old": {"size": 12040, "sales": 301}, new: {"size": size, "sales": 372}}
    design = {"control": "Old", "variants": variants, "metrics": {"sales": {"type": "rate"}}}
    return analyze({"title": "Checkout"} | design | keys)


def test_a_repl_shows_the_verdict_in_a_few_lines():
    result = checkout()
    lines = repr(result).splitlines()
    assert lines[0] == "Checkout"
    assert lines[1].startswith("SHIP: ")
    assert "+24%" in repr(result)  # 372 / 11987 over 301 / 12040
    assert result.verdict.next_step in " ".join(repr(result).split())
    assert len(lines) <= 12
    assert str(result) == repr(result)


def test_jupyter_shows_the_verdict_tables_and_chart():
    result = checkout()
    shown = Shown(result)
    assert all(words in shown.text for words in (result.verdict.text, "12,040", "372", "+24%"))
    (image,) = shown.all("img")
    assert image["alt"] == chart(result, "lifts").get_label()
    with Image.open(io.BytesIO(base64.b64decode(image["src"].partition(",")[2]))) as picture:
        assert picture.width >= 2 * int(image["width"])
        assert picture.convert("RGBA").getpixel((0, 0))[3] == 255  # legible on a dark page


def test_a_broken_split_shows_no_lift():
    result = checkout(size=9000, allocation={"Old": 50, "New": 50})
    for text in (repr(result), Shown(result).text):
        assert "invalid" in text.lower()
        assert "+65%" not in text  # 372 / 9000 over 301 / 12040


def test_users_text_stays_text():
    result = checkout(MARKUP, title=f"{MARKUP}\x1b[2J")
    shown = Shown(result)
    assert shown.text.count(MARKUP) >= 3
    assert (len(shown.all("img")), shown.all("b")) == (1, [])
    assert "mathjax_ignore" in shown.elements[0][1]["class"]
    assert "\x1b" not in repr(result) + shown.text


@pytest.mark.parametrize("tests", [1, 30])
def test_an_overview_shows_its_finding(project, tests):
    project.write("tests.csv", collection_rows(tests))
    overview = analyze(project.write("all.md", COLLECTION))
    assert overview.text in " ".join(repr(overview).split())
    assert len(repr(overview).splitlines()) <= 12
    shown = Shown(overview)
    assert overview.text in shown.text
    assert (len(shown.all("table")), len(shown.all("img"))) == (1, 1)
    assert chart(overview, "verdicts").get_label()


def test_data_is_read_in_a_kernel_that_lacks_ipywidgets(tmp_path):
    """DuckDB takes this for Jupyter, and then refuses any setting of its progress bar."""
    (tmp_path / "rows.csv").write_text("arm,users,sales\nOld,12040,301\nNew,11987,372\n")
    data = {"path": str(tmp_path / "rows.csv"), "variant": "arm", "size": "users"}
    keys = {"control": "Old", "data": data, "metrics": {"sales": {"type": "rate"}}}
    script = f"""import sys, types
kernel = types.SimpleNamespace(config=dict(IPKernelApp=1))
sys.modules.update(IPython=types.SimpleNamespace(get_ipython=lambda: kernel), ipywidgets=None)
from generator import analyze
print(analyze({keys}))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "SHIP: " in done.stdout, done.stderr


def test_a_plan_shows_what_is_planned():
    plan = {"rate": "2.5%", "lift": "20%", "daily": 2000}
    planned = checkout(status="planned", plan=plan, variants={"Old": {}, "New": {}})
    assert repr(planned).splitlines()[1].startswith("PLANNED: ")
    assert planned.verdict.text in Shown(planned).text
