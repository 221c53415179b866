"""What a release stored still opens. record.py had that release write the expected values."""

import csv
import json
import re
import shutil
import tarfile
from io import StringIO

import feedparser
import pytest

from tests.projects import snapshot
from tests.publish.remotes import Remote, git
from tests.released.record import HERE, copy_project

SENTENCE = re.compile(r".+ .+\.")  # which may be reworded
OF_THE_RELEASE = {"/provenance/version", "/provenance/data_digest"}
CHANGED = "With a sceptical prior"  # as the changelog says
OWN_FILES = {"CNAME": b"example.org\n", "retired/mine.txt": b"Mine", "static/mine.css": b"a {}"}


@pytest.fixture(scope="module", params=sorted(HERE.glob("*.tar.xz")), ids=lambda file: file.name)
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def upgraded(released, tmp_path_factory):
    """The project, built by today's code over the release's output folder and cache."""
    project = copy_project(tmp_path_factory.mktemp("upgraded"))
    for folder in ("site", ".liftlog"):
        shutil.copytree(released / folder, project.root / folder)
    for file, content in OWN_FILES.items():
        project.write(f"site/{file}", content)
    project.build()
    return project


@pytest.fixture(scope="module")
def published(released, upgraded, tmp_path_factory):
    """The release's branch, with its tip and today's output of a publish over it."""
    remote = Remote(tmp_path_factory.mktemp("remote"))
    clone = shutil.copytree(released / "branch", remote.clone(), dirs_exist_ok=True)
    git(clone, "add", ".")
    git(clone, "commit", "--file", released / "message.txt")
    git(clone, "push", "origin", "gh-pages")
    (tip,) = remote.commits()
    result = upgraded.invoke("publish", "--remote", str(remote.bare))
    assert result.exit_code == 0, result.output
    return remote, tip, result.output


def leaves(value, path=""):
    """Every value in a JSON document by its path, and each list's length."""
    if isinstance(value, list):
        yield f"{path}/length", len(value)
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield path, value
        return
    for key, each in value.items():
        yield from leaves(each, f"{path}/{key}")


def near(value, loosely=False):
    is_number = isinstance(value, float)
    return pytest.approx(value, rel=0.1 if loosely else 1e-5) if is_number else value


def downloads(released, upgraded, name):
    files = sorted(file.relative_to(released) for file in released.glob(f"site/**/{name}"))
    assert len(files) == 28  # five reports, and a collection with its 22
    for file in files:
        yield file, *((root / file).read_text("utf-8") for root in (released, upgraded.root))


def test_results_json_keeps_every_key_verdict_and_number(released, upgraded):
    decisions = set()
    for file, *texts in downloads(released, upgraded, "results.json"):
        then, now = (dict(leaves(json.loads(text))) for text in texts)
        assert then.keys() <= now.keys(), file
        for key, value in then.items():
            if key in OF_THE_RELEASE or SENTENCE.fullmatch(str(value)):
                assert type(now[key]) is type(value), (file, key)
            else:
                row = then.get(f"{key.rpartition('/')[0]}/change")
                assert now[key] == near(value, loosely=row == CHANGED), (file, key)
        decisions.add(then.get("/verdict/decision"))
    assert decisions >= {"ship", "keep-control", "inconclusive", "invalid"}


def test_results_csv_keeps_its_columns_in_order_and_their_values(released, upgraded):
    def cells(row):
        return [float(cell) if re.fullmatch(r"-?\d+\.[\de-]+", cell) else cell for cell in row]

    for file, *texts in downloads(released, upgraded, "results.csv"):
        for then, now in zip(*(csv.reader(StringIO(text)) for text in texts), strict=True):
            assert cells(now[: len(then)]) == list(map(near, cells(then))), file


def test_the_output_folder_loses_its_stale_files_and_no_others(released, upgraded, published):
    then, now = snapshot(released / "site"), snapshot(upgraded.site)
    assert now.items() >= OWN_FILES.items()
    # The branch's files come from a build into an empty folder.
    fresh = published[0].files().keys() - {".nojekyll", "robots.txt"}
    assert now.keys() == fresh | OWN_FILES.keys() | {".liftlog-manifest.json"}
    lost = {file for file in then.keys() - now.keys() if not file.endswith(".svg")}
    assert lost == {"retired/index.html"}
    assert all(now[file] for file in now if file.endswith(".png"))


def test_the_settings_and_templates_still_apply(upgraded):
    page = upgraded.page("experiments/checkout")
    for part in ('lang="en-GB"', "| Shop tests", "static/ours.css", ">Tests</a>", "visitors"):
        assert part in page
    assert "noindex" in upgraded.page("experiments/broken-split")
    assert not (upgraded.site / "projects/next-year").exists()


def test_a_publish_goes_on_top_of_the_branch(released, published):
    remote, tip, output = published
    assert remote.commits()[1:] == [tip]
    assert "removed /retired/" in output.splitlines()
    then, now = snapshot(released / "branch"), remote.files()
    assert now["robots.txt"] == then["robots.txt"]
    assert {file for file in then.keys() - now.keys() if file[-4:] != ".svg"} == {
        "retired/index.html"
    }
    # Or a feed reader would show every page as new.
    ids = [{each.id for each in feedparser.parse(side["feed.xml"]).entries} for side in (then, now)]
    assert ids[0] == ids[1] != set()
