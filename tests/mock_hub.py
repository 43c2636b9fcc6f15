"""A stand-in for the Hugging Face Hub on loopback.

    from tests.mock_hub import mock_hub  # noqa: F401

    def test_something(mock_hub):
        commit = mock_hub.add("org/name", {"data/test.jsonl": b"..."})
        subprocess.run([...], env=os.environ | mock_hub.environment)

The fixture points this process at the server, and with it any child that inherits the environment.
"""

import hashlib
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

_API = re.compile(r"/api/(dataset|model)s/(.+?)(?:/(revision|tree|paths-info)/([^/]+)(?:/(.*))?)?")
_FILE = re.compile(r"/(?:(dataset)s/)?(.+?)/(resolve)/([^/]+)/(.+)")


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@dataclass
class Repo:
    commits: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)
    token: str | None = None
    gated: bool = False


@dataclass
class Fault:
    """`what` is an HTTP status, `cut` (half of a body, then silence) or `hang`."""

    what: int | str
    times: float
    path: str


class MockHub:
    def __init__(self):
        self.repos, self.faults, self.page_size = {}, [], 1000
        # Each as (method, path, headers).
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, name, files, *, commit=None, ref="main", kind="dataset", token=None, gated=False):
        """Publish a commit and return its hash. A `token` makes the repository private, or with `gated` gated."""
        files = {path: content.encode() if isinstance(content, str) else content for path, content in files.items()}
        commit = commit or hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()
        repo = self.repos.setdefault((kind, name), Repo())
        repo.commits[commit], repo.refs[ref], repo.token, repo.gated = files, commit, token, gated
        return commit

    def fail(self, what, *, times=float("inf"), path=""):
        """Spoil the next requests whose path contains `path`."""
        self.faults.append(Fault(what, times, path))

    @property
    def environment(self):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HUB_OFFLINE": "0",
            "HF_DATASETS_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_XET": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def point_here(self, monkeypatch, home):
        """The libraries read their settings once, at import, so the loaded values are replaced too.

        A child process that uses `datasets` must itself set `datasets.config.USE_PARQUET_EXPORT = False`.
        """
        from huggingface_hub import HfFileSystem, constants

        HfFileSystem.clear_instance_cache()
        for name, value in (self.environment | {"HF_HOME": str(home)}).items():
            monkeypatch.setenv(name, value)
        for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH"):
            monkeypatch.delenv(name, raising=False)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        loaded = {"ENDPOINT": self.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in (loaded | {"HF_TOKEN_PATH": str(home / "token")}).items():
            monkeypatch.setattr(constants, name, value)
        if config := sys.modules.get("datasets.config"):
            template = self.url + "/datasets/{repo_id}/resolve/{revision}/{path}"
            loaded = {"HF_ENDPOINT": self.url, "HUB_DATASETS_URL": template, "HF_HUB_OFFLINE": False}
            for name, value in (loaded | {"USE_PARQUET_EXPORT": False, "HF_UPDATE_DOWNLOAD_COUNTS": False}).items():
                monkeypatch.setattr(config, name, value, raising=False)


def _listing(files, folder, recursive):
    prefix = f"{folder}/" if folder else ""
    folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    return [
        {"type": "file", "path": path, "size": len(files[path]), "oid": hashlib.sha1(files[path]).hexdigest()}
        if path in files
        else {"type": "directory", "path": path, "size": 0, "oid": "0" * 40}
        for path in sorted({*files, *folders})
        if path.startswith(prefix) and (recursive or "/" not in path.removeprefix(prefix))
    ]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if self.fault == "cut" else body)

    def _json(self, value, status=200, headers=None):
        self._send(status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})})

    def _refuse(self, status, code):
        self._json({"error": code}, status, {"X-Error-Code": code, "X-Error-Message": code})

    def _next_fault(self, path):
        for fault in self.server.hub.faults:
            is_download = self.command == "GET" and "/resolve/" in path
            if fault.times > 0 and fault.path in path and (fault.what != "cut" or is_download):
                fault.times -= 1
                return fault.what
        return None

    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        self.form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        hub.requests.append((self.command, unquote(path), dict(self.headers)))
        self.fault = self._next_fault(unquote(path))
        if self.fault == "hang":
            hub.closing.wait()
        elif isinstance(self.fault, int):
            self._json({"error": "injected"}, self.fault, {"Retry-After": 0})
        elif route := _API.fullmatch(path) or _FILE.fullmatch(path):
            kind, name, action, revision, inside = (unquote(part or "") for part in route.groups())
            self._in_repo(hub.repos.get((kind or "model", name)), name, action, revision or "main", inside)
        else:
            self._refuse(404, "EntryNotFound")

    do_HEAD = do_POST = do_GET

    def _in_repo(self, repo, name, action, revision, inside):
        is_allowed = repo and (not repo.token or self.headers.get("Authorization") == f"Bearer {repo.token}")
        if not repo or not (is_allowed or repo.gated):
            return self._refuse(404 if "Authorization" in self.headers else 401, "RepoNotFound")
        commit = repo.refs.get(revision, revision)
        if commit not in repo.commits:
            return self._refuse(404, "RevisionNotFound")
        files = repo.commits[commit]
        if action == "resolve" and not is_allowed and inside != "README.md":
            return self._refuse(403 if "Authorization" in self.headers else 401, "GatedRepo")
        if action == "resolve":
            return self._file(files.get(inside), commit)
        if action == "tree":
            return self._tree(files, inside)
        if action == "paths-info":
            return self._json([part for part in _listing(files, "", True) if part["path"] in self.form["paths"]])
        siblings = [{"rfilename": path} for path in sorted(files)]
        return self._json({"id": name, "sha": commit, "siblings": siblings, "gated": repo.gated and "auto"})

    def _tree(self, files, folder):
        hub, url = self.server.hub, urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        listing = _listing(files, folder, query.get("recursive", "").lower() in ("true", "1"))
        if folder and not listing:
            return self._refuse(404, "EntryNotFound")
        start = int(query.get("cursor", 0))
        end = start + hub.page_size
        link = f'<{hub.url}{url.path}?recursive={query.get("recursive")}&cursor={end}>; rel="next"'
        return self._json(listing[start:end], headers={"Link": link} if end < len(listing) else {})

    def _file(self, content, commit):
        if content is None:
            return self._refuse(404, "EntryNotFound")
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha1(content).hexdigest()}"', "Accept-Ranges": "bytes"}
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return self._send(200, content, headers)
        start, end = int(wanted[1]), min(int(wanted[2] or len(content)) + 1, len(content))
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(content)}"
        return self._send(206, content[start:end], headers)


@pytest.fixture
def mock_hub(monkeypatch, tmp_path_factory):
    with MockHub() as hub:
        hub.point_here(monkeypatch, tmp_path_factory.mktemp("hf-home"))
        yield hub
