import pytest

from provenance.rebuild import git, web
from provenance.rows import hub
from tests.mock_hub import mock_hub  # noqa: F401
from tests.rebuild.recipe import Recipe


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    for module in (hub, web, git):
        monkeypatch.setattr(module, "RETRY_WAITS", (0, 0, 0))


@pytest.fixture
def recipe(tmp_path):
    return Recipe(tmp_path)
