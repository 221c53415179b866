import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
import pytest
from hypothesis import settings

from generator.locations import BUILT_IN_TEMPLATES
from tests.projects import Project

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does: idle threads spin
os.environ.pop("GITHUB_ACTIONS", None)  # the tests' projects are an author's, wherever they run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _compile_built_in_templates_once():
    """Compiling them takes nearly half of a small build, and each test starts with no cache."""
    compiled, original = {}, jinja2.Environment.compile

    def compile_once(environment, source, name=None, filename=None, **options):
        if options or not Path(filename or "").is_relative_to(BUILT_IN_TEMPLATES):
            return original(environment, source, name, filename, **options)
        # Environments with the same syntax share a lexer.
        syntax = (environment.lexer, environment.autoescape, *environment.filters)
        if (key := (source, name, filename, syntax)) not in compiled:
            compiled[key] = original(environment, source, name, filename)
        return compiled[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "compile", compile_once)
        yield


@cache
def _has_symlinks():
    """Windows allows them only to administrators and in developer mode."""
    with TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("target", f"{folder}/link")
        return os.path.islink(f"{folder}/link")
    return False


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that makes a symlink skips where none can be made."""
    with pytest.MonkeyPatch.context() as patch:
        if not _has_symlinks():
            patch.setattr(Path, "symlink_to", lambda *_: pytest.skip("symlinks cannot be made"))
        return (yield)


@pytest.fixture(scope="session")
def public_data():
    """Finds a public data set, which is kept outside the repository."""

    def find(name):
        if not (PUBLIC_DATA / name).exists():
            pytest.skip(f"the public data set {name} is not beside this checkout")
        return PUBLIC_DATA / name

    return find


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
