import pytest

from tests.data.reading import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
