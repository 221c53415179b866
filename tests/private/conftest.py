import pytest

from tests.private.projects import SECRET


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setenv("LIFTLOG_SECRET", SECRET)
