import pytest

from tests.private.projects import SECRET


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("LIFTLOG_SECRET", SECRET)
