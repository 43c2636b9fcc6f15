import pytest

from provenance.rows import hub
from tests.mock_hub import mock_hub  # noqa: F401


@pytest.fixture(autouse=True)
def plain_settings(monkeypatch):
    monkeypatch.delenv("FLOW_REGISTRY", raising=False)
    monkeypatch.delenv("FLOW_LOCK", raising=False)
    monkeypatch.setattr(hub, "RETRY_WAITS", (0, 0, 0))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
