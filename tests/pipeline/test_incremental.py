"""An incremental build equals a clean one, and redoes only what changed."""

import os
import random
import shutil

import pytest

from generator.definition.sources import read_settings, read_sources
from generator.pipeline.loading import load_content
from generator.pipeline.options import BuildOptions
from generator.problems import Problems
from tests.projects import COLLECTION, article, collection_rows, experiment, patched, snapshot

FROM_FILES = """---
title: From files
control: a
data: {path: "days/*.csv", variant: arm, size: users, duplicates: keep}
metrics:
  sales: {type: rate}
---
"""
FROM_LOGS = """---
control: a
data: {path: seen.csv, variant: arm, unit_id: user, date: at, through: 2026-04-01 18:00+01:00,
  events: {orders: {path: orders.csv, date: at}}}
metrics:
  sales: {type: rate, from: orders, within: 7 days}
---
"""
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="9"/>'
FOOTER = '{{% extends "liftlog/base.html" %}}{{% block footer %}}Footer {}{{% endblock %}}'


def versions(n):
    """The nth version of each file. Most keep their size from one version to the next."""
    flag = ["", "draft: true", "unlisted: true"][n % 3]
    return {
        "content/site.yaml": f"title: Site {n // 2}\ndefaults: {{alpha: 0.0{n % 2 + 1}}}\n",
        "content/experiments/checkout.md": experiment(sales=330 + n // 2 * 20, body=f"Words {n}"),
        "content/experiments/files.md": FROM_FILES + f"Words {n}",
        "content/experiments/days/1.csv": f"arm,users,sales\na,900,50\nb,900,5{n}\n",
        "content/experiments/days/spare.csv": f"arm,users,sales\na,800,40\nb,800,4{n}\n",
        "content/experiments/headlines.md": COLLECTION + f"Words {n}",
        "content/experiments/tests.csv": collection_rows(2 + n % 2, bonus=n),
        "content/articles/essay.md": article(
            f"Essay {n}",
            "series: Notes\ntags: [one]",
            "{{ checkout: lift }} [Checkout](../experiments/checkout.md) ![Dot](dot.svg)"
            " [Rows](/experiments/files/results.csv) [All](/experiments/results.csv)",
        ),
        "content/articles/dot.svg": PICTURE.format(n),
        "content/articles/spare.md": article(f"Part {n}", f"series: Notes\ntags: [t{n}]\n{flag}"),
        "content/pages/spare.md": article(f"About {n}", f"aliases: [old-{n}]"),
        "templates/base.html": FOOTER.format(n),
    }


@pytest.fixture
def built(project):
    for file, content in versions(0).items():
        project.write(file, content)
    project.build()
    return project


def clean_build(project, **options):
    folder = project.root.parent / "clean"
    shutil.rmtree(folder, ignore_errors=True)
    project.build(output=folder, cache=False, **options)
    return snapshot(folder)


def edit(project, rng):
    file, content = rng.choice(list(versions(rng.randrange(6)).items()))
    path = project.root / file
    action = rng.random()
    if action < 0.1:
        rng.choice(sorted(project.site.rglob("*.svg"))).unlink()
    elif action < 0.2:
        rng.choice(sorted(project.site.rglob("*.html"))).write_text("scribbled on")
    elif action < 0.5 and ("spare" in file or "templates" in file):
        path.unlink(missing_ok=True)
    else:
        project.write(file, content)
        os.utime(path, ns=(0, 0))  # the time never tells that it changed


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_edits_ends_as_a_clean_build(built, seed):
    rng = random.Random(seed)
    for _ in range(8):
        for _ in range(rng.randint(1, 3)):
            edit(built, rng)
        options = rng.choice([{}, {}, {}, {"drafts": True}, {"base_url": "https://example.org/x/"}])
        built.build(**options)
        assert snapshot(built.site) == clean_build(built, **options)


@pytest.mark.parametrize("file", [file for file in versions(0) if "spare" not in file])
def test_an_edit_of_the_same_size_and_time_changes_the_output(built, file):
    # With no glob in it, the site qualifies for the shortcut taken when nothing has changed.
    plain = lambda text: text.replace("*.csv", "1.csv")  # noqa: E731
    built.write("content/experiments/files.md", plain(versions(0)["content/experiments/files.md"]))
    built.build()
    before, was = snapshot(built.site), (built.root / file).stat()
    path = built.write(file, plain(versions(2)[file]))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert path.stat().st_size == was.st_size
    built.build()
    assert before != snapshot(built.site) == clean_build(built)


@pytest.mark.parametrize("source", ['path: "days/*.csv"', "query: \"FROM 'days/*.csv'\""])
def test_a_new_file_that_matches_a_glob_is_read(project, source):
    project.write("content/experiments/files.md", FROM_FILES.replace('path: "days/*.csv"', source))
    rows = "arm,users,sales\na,900,50\nb,900,60\n"
    for day, total in ((1, "1,800"), (2, "3,600")):
        project.write(f"content/experiments/days/{day}.csv", rows)
        project.build()
        assert f"{total} users" in project.page("experiments/files")


def write_logs(project, definition):
    seen = "".join(f"u{n},{'ab'[n % 2]},2026-03-02 09:00\n" for n in range(40))
    project.write("content/experiments/seen.csv", f"user,arm,at\n{seen}")
    project.write("content/experiments/orders.csv", "user,at\nu1,2026-03-03 10:00\n")
    project.write("content/experiments/logs.md", definition)


def test_checked_front_matter_with_a_window_and_a_zone_is_kept(project, monkeypatch):
    project.write("content/experiments/logs.md", FROM_LOGS)
    options, settings = BuildOptions(project.root, None), read_settings(project.root)
    sources = read_sources(project.root, Problems())
    (first,) = load_content(options, settings, sources, Problems()).documents
    monkeypatch.delattr("generator.pipeline.loading.parse")
    assert load_content(options, settings, sources, Problems()).documents == [first]


@pytest.mark.parametrize("file", ["seen.csv", "orders.csv"])
def test_a_filter_that_reads_the_clock_is_applied_afresh(project, monkeypatch, file):
    from generator.data import summarise

    read, original = [], summarise.summarise
    monkeypatch.setattr(
        summarise, "summarise", lambda *given, **named: read.append(1) or original(*given, **named)
    )
    write_logs(project, FROM_LOGS.replace(file, f"{file}, where: current_date > DATE '2020-01-01'"))
    project.build()
    project.build()
    assert len(read) == 2


def test_a_link_that_might_have_been_a_file_keeps_the_shortcut_until_it_is_one(
    project, monkeypatch
):
    project.write("content/articles/essay.md", article(body="[How](/methods)"))
    project.build()
    with monkeypatch.context() as patch:
        patch.delattr("generator.pipeline.pipeline.run_pipeline")
        assert project.build().written == 0
    project.write("content/methods", "A file")
    project.build()
    assert (project.site / "articles/essay/assets/methods").read_text() == "A file"


def test_a_second_build_touches_nothing(built):
    def stamps():
        return {path: path.stat().st_ctime_ns for path in built.site.rglob("*")}

    before = stamps()
    assert built.build().written == built.build(cache=False).written == 0
    assert stamps() == before


def test_one_changed_test_redoes_one_report(built, monkeypatch):
    from generator.collection import members

    analysed, original = [], members.analyze_member

    def noting(design, member, **keywords):
        analysed.append(member.id)
        return original(design, member, **keywords)

    monkeypatch.setattr(members, "analyze_member", noting)
    built.write("content/experiments/tests.csv", collection_rows(2, bonus=9))
    built.build()
    assert analysed == ["t0"]


def test_a_prose_edit_loads_no_numerical_library_and_compiles_no_schema(built):
    show = "import atexit, sys; atexit.register(lambda: print('loaded', *sys.modules))"
    built.run("build", command=patched(show))
    for file in ("checkout", "headlines"):
        path = f"content/experiments/{file}.md"
        built.write(path, versions(0)[path] + " New words.")
    result = built.run("build", command=patched(show))
    assert "New words." in built.page("experiments/checkout")
    assert "jinja2" in (loaded := result.stdout.partition("loaded")[2].split())
    assert not {"numpy", "scipy", "matplotlib", "duckdb"} & set(loaded)
    assert "pydantic.plugin._loader" not in loaded  # which compiling any schema would load


LOOKING_AHEAD = """
import os
from generator.pipeline import stamps
stamps._FILES_WORTH_A_PROCESS, stamps.usable_cores = 0, lambda: 2
os.register_at_fork(after_in_parent=lambda: print("forked"), after_in_child=lambda: {})
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("in_child", ["None", "os._exit(1)"], ids=["answers", "dies"])
def test_damage_to_the_output_is_mended_when_another_process_looks_for_it(project, in_child):
    for name in ("edited", "damaged", "deleted", "untouched"):
        project.write(f"content/articles/{name}.md", article(name))
    project.build()
    project.write("content/articles/edited.md", article("edited", body="New words."))
    page = project.site / "articles/damaged/index.html"
    was = page.stat()
    page.write_bytes(page.read_bytes().swapcase())
    os.utime(page, ns=(was.st_atime_ns, was.st_mtime_ns))
    (project.site / "articles/deleted/index.html").unlink()
    assert "forked" in project.run("build", command=patched(LOOKING_AHEAD.format(in_child))).stdout
    assert snapshot(project.site) == clean_build(project)


@pytest.mark.parametrize("damage", ["empty", "cut", "flip", "folder"])
def test_a_damaged_cache_is_a_miss(built, damage):
    entries = [path for path in (built.root / ".liftlog/cache").rglob("*") if path.is_file()]
    assert entries
    for path in entries:
        content = path.read_bytes()
        middle = len(content) // 2
        path.unlink()
        if damage == "folder":
            path.mkdir()
        else:
            flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
            path.write_bytes({"empty": b"", "cut": content[:middle], "flip": flipped}[damage])
    (built.site / "experiments/checkout/index.html").unlink()
    built.build()
    assert snapshot(built.site) == clean_build(built)


def test_a_result_whose_own_file_is_damaged_is_made_again(built):
    results = list((built.root / ".liftlog/cache/tests").iterdir())
    assert len(results) == 2
    results[0].unlink()
    results[1].write_bytes(results[1].read_bytes()[:-1])
    for file in ("content/experiments/checkout.md", "content/experiments/files.md"):
        built.write(file, versions(0)[file] + " New words.")
    built.build()
    assert snapshot(built.site) == clean_build(built)


def test_the_cache_stays_in_proportion_to_the_site(project):
    sizes = []
    for n in range(16):
        shutil.rmtree(project.root / "content/articles", ignore_errors=True)
        project.write(f"content/articles/essay-{n:02}.md", article(body=f"Words {n:02}. " * 200))
        project.build(output=project.root / f"site-{n}")
        sizes.append(sum(map(len, snapshot(project.root / ".liftlog").values())))
    assert sizes[-1] < 1.01 * sizes[7]
