from pathlib import Path

import pytest
from hypothesis import settings

from tests.projects import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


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
