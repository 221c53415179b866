"""Every test is run, though pytest silently skips some names, and each class name is used once."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

RUN_BY_NAME = {"tests/data/mysql_checks.py", "tests/data/spark_checks.py"}  # see docs/databases.md


def test_every_file_of_tests_is_collected(request):
    config = request.config
    is_partial = config.args_source != config.ArgsSource.TESTPATHS or config.option.keyword
    if is_partial and os.environ.get("CI") != "true":
        pytest.skip("only some tests were asked for")
    collected = {item.path for item in request.session.items}
    collected |= {config.rootpath / item.location[0] for item in request.session.items}  # inherited
    missed = {
        file.relative_to(config.rootpath).as_posix()
        for file in (config.rootpath / "tests").rglob("*.py")
        if file not in collected
        and (file.match("test_*") or re.search(rb"(?m)^ *def test_", file.read_bytes()))
    }
    assert not missed - RUN_BY_NAME


@pytest.mark.parametrize("file", ["build/test_hidden.py", "misnamed.py"])
def test_an_uncollected_file_fails_the_suite(tmp_path, file):
    (tmp_path / "tests/build").mkdir(parents=True)
    (tmp_path / "pytest.ini").write_text("[pytest]\ntestpaths = tests\n")
    (tmp_path / "tests" / file).write_text("def test_it(): pass\n")
    shutil.copy(__file__, tmp_path / "tests")
    itself = "tests/test_suite.py::test_an_uncollected"
    names = "tests/test_suite.py::test_no_class"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "--deselect", itself, "--deselect", names],
        cwd=tmp_path,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert f"{{'tests/{file}'}}" in run.stdout


def test_no_class_name_is_defined_twice(request):
    sources = (request.config.rootpath / "generator").rglob("*.py")
    names = Counter(
        name for file in sources for name in re.findall(rb"(?m)^ *class (\w+)", file.read_bytes())
    )
    assert names[b"Problem"] == 1
    assert [name for name, count in names.items() if count > 1] == []
